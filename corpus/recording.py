"""Bring the output of the rendering tools to one rate and level."""

import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import soundfile
import soxr

from seidkit.arrays import Floats

SAMPLE_RATE = 16_000
PEAK = 0.7


def conform(samples: Floats, sample_rate: int) -> Floats:
    """Resample, set the peak, and cut off what lies 50 dB under it at either end."""
    samples = soxr.resample(samples, sample_rate, SAMPLE_RATE)
    peak = np.abs(samples).max()
    audible = np.flatnonzero(np.abs(samples) > peak * 10 ** (-50 / 20))
    return samples[audible[0] : audible[-1] + 1] * (PEAK / peak)


def record(command: Callable[[Path], list[object]]) -> Floats:
    """Run the command that `command` builds for a temporary WAV path, and return the audio that it writes there."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "take.wav"
        subprocess.run([str(word) for word in command(path)], check=True, stdout=subprocess.DEVNULL)
        channels, sample_rate = soundfile.read(path, dtype="float32", always_2d=True)
    return conform(channels.mean(axis=1), sample_rate)
