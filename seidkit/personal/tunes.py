"""One tonal source, such as a doorbell, known by its pitches and by the order in which they sound."""

from collections.abc import Sequence

import attrs
import numpy as np

from seidkit.arrays import Complexes, Floats, Ints
from seidkit.kernel import kernel
from seidkit.personal.signature import heights_and_courses
from seidkit.personal.vectors import centre, highest, units

TONAL_DB, TONAL_ALONE_DB = 10, 22
"""The peak from which a signature has pitches to go by: where several examples confirm it, and for a single one."""
PITCH_AGREEMENT = 0.48
"""Tonal examples whose pitches have this mean cosine are plays of one source."""
PITCH_RADIUS = 1.05
"""The distance within which a stretch is of the same source."""
DULL_SLACK, DULL_DB, CLEAR_DB = 0.3, 14, 28
"""Low peaks vary more from room to room, so the radius grows by up to this much as they fall from clear to dull."""
TIMED_BANDS = 48
MISTIMED = 0.6
"""A pitch whose course lies this far from the expected one, squared, counts half."""


@attrs.frozen(eq=False)
class Tune:
    """The unit `pitches` of a source, and the mean `courses` of its strongest `bands`."""

    pitches: Floats
    bands: Ints
    courses: Complexes
    radius: float

    @classmethod
    def of(cls, signatures: Floats, seconds: Sequence[float]) -> "Tune | None":
        """Returns None unless the examples are plays of one tonal source."""
        heights, courses = heights_and_courses(signatures)
        if not _one_source(heights, peak_db := float(heights.mean(0).max(initial=0))):
            return None
        bands = highest(pitches := centre(heights, seconds), TIMED_BANDS)
        radius = PITCH_RADIUS + float(np.interp(peak_db, (DULL_DB, CLEAR_DB), (DULL_SLACK, 0)))
        return cls(pitches, bands, courses.take(bands, 1).mean(0), radius)

    def apart(self, pitches: Floats, courses: Complexes) -> float:
        """The squared distance from a stretch's unit pitches, of which those that come at the wrong time count less."""
        shared = self.pitches.take(self.bands) * pitches.take(self.bands)
        lost = _mistimed(courses.take(self.bands, 0), self.courses, shared, MISTIMED)
        return 2 - 2 * (float(self.pitches.dot(pitches)) - lost)


@kernel
def _mistimed(heard: Complexes, known: Complexes, shared: Floats, half: float) -> float:
    """What is lost of the `shared` pitches, once each period's longer courses are fitted to the shorter by a factor.

    A delay, a room's echo, a repeat and holding a chord for longer each multiply all the courses by such a factor.
    """
    squares, lost = np.zeros(len(shared)), 0.0
    for period in range(heard.shape[1]):
        heard_size, known_size, both = 1e-12, 1e-12, 0j
        for band in range(len(shared)):
            one, other = shared[band] * heard[band, period], shared[band] * known[band, period]
            heard_size += (one * one.conjugate()).real
            known_size += (other * other.conjugate()).real
            both += one * other.conjugate()
        for band in range(len(shared)):
            error = heard[band, period] - both * (1 / known_size) * known[band, period]
            squares[band] += (error * error.conjugate()).real * min(1.0, known_size / heard_size)
    for band in range(len(shared)):
        lost += shared[band] * squares[band] / (squares[band] + half)
    return lost


def _one_source(heights: Floats, peak_db: float) -> bool:
    if (count := len(heights)) == 1:
        return peak_db >= TONAL_ALONE_DB
    total = units(heights).sum(0)
    return peak_db >= TONAL_DB and float(total @ total - count) / (count * (count - 1)) >= PITCH_AGREEMENT
