"""Times the cnn14 backends beside PANNs' `Cnn14_DecisionLevelMax`, each on one thread, from samples in memory.

It needs torch and `panns-inference`. PANNs' weights are random, which changes nothing in its cost.
"""

import importlib
import importlib.util
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from seidkit import Detector
from seidkit.audio import read_audio

SAMPLE = Path(__file__).parent.parent / "examples" / "sample.flac"
RATE, SECONDS = 32_000, 30


def panns_network() -> Any:
    """Skips the package's `__init__`, which downloads a file."""
    sys.modules["panns_inference"] = importlib.util.module_from_spec(importlib.util.find_spec("panns_inference"))
    models = importlib.import_module("panns_inference.models")
    return models.Cnn14_DecisionLevelMax(RATE, 1024, 320, 64, 50, 14_000, 527).eval()


def cost_ms(work: Callable[[], object], repeats: int) -> float:
    """The least CPU time for a second of audio, after a first run that warms up."""
    clock = [time.process_time()]
    for _ in range(1 + repeats):
        work()
        clock.append(time.process_time())
    return float(1000 * np.diff(clock)[1:].min() / SECONDS)


if __name__ == "__main__":
    torch.set_num_threads(1)
    samples = np.resize(read_audio(SAMPLE, to_rate=RATE), SECONDS * RATE)
    with torch.inference_mode():
        peer = cost_ms(partial(panns_network(), torch.from_numpy(samples)[None]), 3)
    print(f"| {SECONDS} s at 32 kHz | CPU ms for each second | Times faster |\n|---|---|---|")
    print(f"| `Cnn14_DecisionLevelMax` | {peer:.1f} | 1 |")
    for name in ("cnn14-interpolate", "cnn14-transconv", "cnn14-fpn"):
        ours = cost_ms(partial(Detector(name).detect, samples, RATE), 10)
        print(f"| `{name}` | {ours:.2f} | {peer / ours:.0f} |")
