"""One tonal source, such as a doorbell, known by its pitches and by the order in which they sound."""

from collections.abc import Sequence

import attrs
import numpy as np

from seidkit.arrays import Complexes, Floats, Ints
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
        return cls(pitches, bands, courses[:, bands].mean(0), radius)

    def apart(self, pitches: Floats, courses: Complexes) -> float:
        """The squared distance from a stretch's unit pitches, of which those that come at the wrong time count less."""
        shared = self.pitches.take(self.bands) * pitches.take(self.bands)
        squares = _misfits(courses.take(self.bands, 0), self.courses, shared * shared)
        return 2 - 2 * float(self.pitches.dot(pitches) - shared.dot(squares / (squares + MISTIMED)))


def _misfits(heard: Complexes, known: Complexes, weights: Floats) -> Floats:
    """Each band's squared distance, once each period's longer courses are fitted to the shorter by one factor.

    A delay, a room's echo, a repeat and holding a chord for longer each multiply all the courses by such a factor.
    """
    heard_size, known_size = (weights.dot(np.abs(courses) ** 2) + 1e-12 for courses in (heard, known))
    factors = weights.dot(heard * known.conj()) / known_size
    squares: Floats = (np.abs(heard - factors * known) ** 2).dot(np.minimum(1, known_size / heard_size))
    return squares


def _one_source(heights: Floats, peak_db: float) -> bool:
    if (count := len(heights)) == 1:
        return peak_db >= TONAL_ALONE_DB
    total = units(heights).sum(0)
    return peak_db >= TONAL_DB and float(total @ total - count) / (count * (count - 1)) >= PITCH_AGREEMENT
