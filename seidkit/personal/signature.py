"""The pitches of a sound and their times, which tell one doorbell from the next.

A network that knows doorbells has learnt to ignore just what sets one apart. A room changes how strong its partials
are, but not where they lie, so the peaks of a fine spectrum identify it.
"""

import numpy as np

from seidkit.arrays import Complexes, Doubles, Floats, Ints
from seidkit.engine.tape import PERIODS_S
from seidkit.kernel import kernel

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
        self._edges = np.array([*edges[:-1], bins], np.int64)
        self.bands = len(edges) - 1
        self.size = _PER_BAND * self.bands
        self._mirrored = np.pad(np.arange(self.bands), SIDE_BANDS, mode="reflect")

    def __call__(self, spectrum: Doubles) -> Floats:
        signature = np.empty(self.size, np.float32)
        heights, courses = heights_and_courses(signature)
        power = _fill_courses(spectrum, self._edges, courses)
        _fill_heights((np.log(power) * _DB).take(self._mirrored), heights)
        _turn_to_the_peaks(courses, heights)
        return signature

    def of_silence(self) -> Floats:
        return self(np.zeros((_PER_BAND, self._edges[-1])))


def heights_and_courses(signatures: Floats) -> tuple[Floats, Complexes]:
    """The parts of one signature, or of rows of them. Courses are (bands, periods)."""
    bands = signatures.shape[-1] // _PER_BAND
    heights, courses = signatures[..., :bands], signatures[..., bands:].view(np.complex64)
    return heights, courses.reshape(*heights.shape, len(PERIODS_S))


@kernel
def _fill_courses(spectrum: Doubles, edges: Ints, courses: Complexes) -> Floats:
    """Returns each band's mean power."""
    means = np.zeros((len(spectrum), len(courses)))
    for row in range(len(spectrum)):
        for band in range(len(courses)):
            for at in range(edges[band], edges[band + 1]):
                means[row, band] += spectrum[row, at]
            means[row, band] /= edges[band + 1] - edges[band]
    power, floor = np.empty(len(courses), np.float32), means[0].max() * 10 ** (-DEPTH_DB / 10) + 1e-30
    for band in range(len(courses)):
        power[band] = means[0, band] + floor
        for period in range(courses.shape[1]):
            courses[band, period] = complex(means[2 * period + 1, band], means[2 * period + 2, band]) * (
                1 / power[band]
            )
    return power


@kernel
def _fill_heights(levels: Floats, heights: Floats) -> None:
    """A peak's skirts count for less than the summit within two bands, so it is as narrow in silence as in noise."""
    sides = np.empty(len(heights) + SIDE_BANDS, np.float32)
    total = float(levels[:SIDE_BANDS].sum())
    for first in range(len(sides)):
        total += levels[first + SIDE_BANDS]
        sides[first] = total / (SIDE_BANDS + 1)
        total -= levels[first]
    for band in range(len(heights)):
        at, below, above = band + SIDE_BANDS, sides[band], sides[band + SIDE_BANDS]
        height = levels[at] - max((below + above) / 2, max(below, above) - STEP_DB)
        heights[band] = height * np.exp((levels[at] - levels[at - 2 : at + 3].max()) * 0.5 / _DB) if height > 0 else 0


@kernel
def _turn_to_the_peaks(courses: Complexes, heights: Floats) -> None:
    for period in range(courses.shape[1]):
        whole = 0j
        for band in range(len(heights)):
            whole += heights[band] ** 2 * courses[band, period]
        turn = whole.conjugate() / (abs(whole) + 1e-12)
        for band in range(len(heights)):
            courses[band, period] *= turn
