"""A scene once more, changed in ways that should change none of its events."""

import attrs
import numpy as np
import soxr
from numpy.random import Generator

from seidkit.features import ENVELOPE_RATE
from seidkit.training.channel import compress
from seidkit.training.scenes import Scene, shifted

_TELEPHONE_RATE = 8000


def twin(rng: Generator, scene: Scene, early: int) -> Scene:
    """It comes `early` samples sooner, and perhaps over a telephone line, through a codec, or up to 35 dB quieter."""
    samples, rate = shifted(scene.samples, -early, len(scene.samples)), scene.sample_rate
    if rng.random() < 0.3:
        narrow = soxr.resample(samples, rate, _TELEPHONE_RATE)
        samples = np.resize(soxr.resample(narrow, _TELEPHONE_RATE, rate), len(samples))
    peak = np.abs(samples).max()
    if rng.random() < 0.12:
        samples = compress(rng, samples, rate)
    if rng.random() < 0.65 and peak > 0:
        samples = samples * np.float32(max(10 ** rng.uniform(-1.75, 0), min(1, 1e-3 / peak)))  # never under -60 dB
        samples = np.round(samples * 32768) / np.float32(32768) if rng.random() < 0.5 else samples
    ticks = round(early * ENVELOPE_RATE / rate)
    sounds = [
        attrs.evolve(x, sure=shifted(x.sure, -ticks, len(x.sure)), possible=shifted(x.possible, -ticks, len(x.sure)))
        for x in scene.sounds
    ]
    return Scene(samples, rate, sounds)
