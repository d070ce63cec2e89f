"""The pitches of a sound, which tell one doorbell from the next.

A network that knows doorbells has learnt to ignore just what sets one apart. Its partials, though, stay where they are
in any room, so the peaks of its mean spectrum identify it.
"""

import functools

import numpy as np

from seidkit.arrays import Floats

VERSION = "pitches1"
"""Part of a space's id: it must change whenever the signatures would."""
DEPTH = 9.0
"""Peaks are sought within this many natural-log units of power (39 dB) below the highest."""
WIDTH_BANDS = 1.5


def signature(spectrum: Floats) -> Floats:
    """Takes magnitudes by band, at any level, and returns how far each stands above its neighbours."""
    levels = 2 * np.log(np.maximum(spectrum, spectrum.max() * np.float32(np.exp(-DEPTH / 2)) + np.float32(1e-30)))
    return np.asarray(np.maximum(levels - _smoothing(len(levels)) @ levels, 0), np.float32)


@functools.cache
def _smoothing(bands: int) -> Floats:
    bell = np.exp(-0.5 * ((np.arange(bands) - np.arange(bands)[:, None]) / WIDTH_BANDS) ** 2)
    return np.asarray(bell / bell.sum(1, keepdims=True), np.float32)
