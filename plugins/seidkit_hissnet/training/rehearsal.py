"""Tries the export of a researcher's encoder before training, so that a fault costs seconds and not the run."""

import tempfile
from pathlib import Path

import numpy as np
import torch

from seidkit.arrays import Floats
from seidkit.encoder import Encoder
from seidkit.errors import TrainingError
from seidkit.registry import installed
from seidkit_hissnet.training.batches import CHUNK_FRAMES
from seidkit_hissnet.training.export import MAPS, export_encoder
from seidkit_hissnet.training.learner import Learner
from seidkit_hissnet.training.options import FEATURES, STEP_FRAMES

_TOLERANCE = 0.01
"""As a share of how much a map varies. Weights are exported in half precision."""
_ADVICE = "with causal = true, all that it remembers must pass through seidkit.training.streaming.Past"


@torch.no_grad()
def rehearse_export(learner: Learner) -> None:
    """Raises unless the exported encoder, fed step by step, gives the maps that torch gives for the whole."""
    frames = np.random.default_rng(0).normal(-8, 4, (8 * CHUNK_FRAMES, FEATURES.bands)).astype(np.float32)
    try:
        streamed = _streamed(_exported(learner), frames)
    except Exception as error:  # the exporter's and onnxruntime's errors share no other base
        reason = str(error).partition("\n")[0]
        raise TrainingError(f"the encoder cannot be exported to ONNX and streamed: {reason}") from error
    for rows, whole in zip(streamed, learner.encoder(torch.from_numpy(frames)[None]), strict=True):
        expected = whole[0, : len(rows)].numpy()
        if rows.shape != expected.shape or not np.std(rows - expected) <= _TOLERANCE * np.std(expected):
            raise TrainingError(f"the exported encoder gives other maps than the torch one; {_ADVICE}")


def _exported(learner: Learner) -> Encoder:
    with tempfile.TemporaryDirectory() as folder:
        part = export_encoder(learner, Path(folder))
        encoder: Encoder = installed().find("part", part.kind)(Path(folder), dict(part.options))
    return encoder


def _streamed(encoder: Encoder, frames: Floats) -> list[Floats]:
    state, pieces = encoder.start(), []
    for step in frames.reshape(-1, STEP_FRAMES, FEATURES.bands):
        maps, state = encoder.encode(step, state)
        pieces.append(maps)
    return [np.concatenate([maps[name] for maps in pieces]) for name in MAPS]
