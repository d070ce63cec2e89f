"""The pitches of a sound and their times, which tell one doorbell from the next.

A network that knows doorbells has learnt to ignore just what sets one apart. A room changes how strong its partials
are, but not where they lie, so the peaks of a fine spectrum identify it.
"""

import numpy as np

from seidkit.arrays import Complexes, Doubles, Floats
from seidkit.engine.tape import PERIODS_S

VERSION = "pitches4"
"""Part of a space's id: it must change whenever the signatures would."""
TOLERANCE = 0.004
"""A band is this share of its frequency wide, or one bin if that is more, so that a pitch may drift a little."""
DEPTH_DB = 60
"""Peaks are sought this far below the highest."""
SIDE_BANDS = 48
"""A band is measured against the mean level of this many on either side."""
STEP_DB = 2.6
"""That mean lies no further than this below the louder side's, or the edge of a telephone's band would be a peak."""

_PER_BAND = 1 + 2 * len(PERIODS_S)
_DB = 10 / np.log(10).item()


class Signer:
    """Takes a `Tape`'s spectrum of `bins` bins, at any level.

    It gives the dB by which each band stands out, and then each band's *course*: its Fourier terms over its power.
    Their angles say how much later than the peaks as a whole it sounds, and their lengths how briefly.
    """

    def __init__(self, bins: int) -> None:
        edges = [0.0]
        while edges[-1] < bins:
            edges.append(edges[-1] + max(1, edges[-1] * TOLERANCE))
        self._starts = np.array(edges[:-1], int)
        self._widths = np.diff(self._starts, append=bins).astype(np.float32)
        self.bands, self.size = len(self._starts), _PER_BAND * len(self._starts)
        self._mirrored = np.pad(np.arange(self.bands), (SIDE_BANDS + 1, SIDE_BANDS), mode="reflect")

    def __call__(self, spectrum: Doubles) -> Floats:
        sums = np.add.reduceat(spectrum, self._starts, axis=1) / self._widths
        power = sums[0] + (sums[0].max() * 10 ** (-DEPTH_DB / 10) + 1e-30)
        heights = self._heights(power.astype(np.float32))
        courses = (sums[1:] / power).T.astype(np.float32, order="C").view(np.complex64)
        whole = (heights * heights).dot(courses)
        courses *= whole.conj() / (np.abs(whole) + 1e-12)
        return np.concatenate((heights, courses.view(np.float32).ravel()))

    def _heights(self, power: Floats) -> Floats:
        levels = (np.log(power) * _DB).take(self._mirrored)
        own = levels[SIDE_BANDS + 1 : -SIDE_BANDS]
        heights: Floats = np.maximum(own - _floor(levels), 0) * np.exp((own - _summits(levels)) * (0.5 / _DB))
        return heights


def heights_and_courses(signatures: Floats) -> tuple[Floats, Complexes]:
    """The parts of one signature, or of rows of them. Courses are (bands, periods)."""
    bands = signatures.shape[-1] // _PER_BAND
    heights, courses = signatures[..., :bands], signatures[..., bands:].view(np.complex64)
    return heights, courses.reshape(*heights.shape, len(PERIODS_S))


def _floor(levels: Floats) -> Floats:
    sums = np.add.accumulate(levels)
    halves = (sums[SIDE_BANDS + 1 :] - sums[: -SIDE_BANDS - 1]) * (0.5 / (SIDE_BANDS + 1))
    below, above = halves[:-SIDE_BANDS], halves[SIDE_BANDS:]
    floor: Floats = np.maximum(below + above, 2 * np.maximum(below, above) - STEP_DB)
    return floor


def _summits(levels: Floats) -> Floats:
    """The highest level within two bands. A peak's skirts count for less, so it is as narrow in silence as in noise."""
    near = levels[SIDE_BANDS - 1 : 2 - SIDE_BANDS]
    pairs = np.maximum(near[:-1], near[1:])
    summits: Floats = np.maximum(np.maximum(pairs[:-3], pairs[2:-1]), near[4:])
    return summits
