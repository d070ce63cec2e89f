"""One step's frames and classes, from mixed scenes or from a lab's recordings."""

from collections.abc import Callable, Sequence

import attrs
import numpy as np
from numpy.random import Generator

from seidkit.arrays import Floats, Ints
from seidkit.events import Event
from seidkit.features import FeatureSpec, log_mel
from seidkit_cnn14.training.heads import HOP_FRAMES
from seidkit_cnn14.training.network import TOP_FRAMES
from seidkit_cnn14.training.options import Options
from seidkit_cnn14.training.targets import IGNORED, row_classes

SCENE_S = 7.68
Draw = Callable[[Generator], tuple[Floats, Sequence[Event]]]
"""Gives a clip, and its events on the clip's own clock."""


@attrs.frozen
class Batches:
    """Each batch comes from one of the `draws`, by their shares."""

    draws: Sequence[tuple[Draw, float]]
    features: FeatureSpec
    options: Options

    def __call__(self, rng: Generator) -> dict[str, np.ndarray]:
        shares = np.array([share for _, share in self.draws])
        draw, _ = self.draws[rng.choice(len(shares), p=shares / shares.sum())]
        clips = [draw(rng) for _ in range(self.options.clips)]
        step = TOP_FRAMES * self.features.hop
        count = -(-max(len(samples) for samples, _ in clips) // step) * step
        frames, classes = zip(*(self._example(samples, events, count) for samples, events in clips), strict=True)
        return {"frames": np.array([_masked(rng, clip) for clip in frames]), "classes": np.array(classes)}

    def _example(self, samples: Floats, events: Sequence[Event], count: int) -> tuple[Floats, Ints]:
        """Pads the clip to `count` samples, which are whole rows of every map."""
        row, rate = HOP_FRAMES * self.features.hop, self.features.sample_rate
        classes = row_classes(events, self.options.labels, rows=count // row, row_samples=row, rate=rate)
        classes[-(-len(samples) // row) :] = IGNORED
        return log_mel(np.pad(samples, (0, count - len(samples))), self.features)[:-1], classes


def _masked(rng: Generator, frames: Floats) -> Floats:
    """Sometimes draws a straight line through a few bands, so that no answer rests on one of them."""
    if rng.random() < 0.3:
        width = int(rng.integers(3, 9))
        low = rng.integers(frames.shape[1] - width)
        frames[:, low : low + width] = np.linspace(frames[:, low], frames[:, low + width - 1], width, axis=1)
    return frames
