"""One tonal source, such as a doorbell, known by its pitches and by the order in which they sound."""

from collections.abc import Sequence
from statistics import fmean

import attrs
import numpy as np

from seidkit.arrays import Floats, Ints
from seidkit.personal.signature import heights_and_times
from seidkit.personal.vectors import centre, highest, units

TONAL_DB, TONAL_ALONE_DB = 10, 22
"""The peak from which a signature has pitches to go by: where several examples confirm it, and for a single one."""
PITCH_AGREEMENT = 0.48
"""Tonal examples whose pitches have this mean cosine are plays of one source."""
PITCH_RADIUS = 0.92
"""The distance within which a stretch is of the same source."""
DULL_SLACK, DULL_DB, CLEAR_DB = 0.3, 14, 28
"""Low peaks vary more from room to room, so the radius grows by up to this much as they fall from clear to dull."""
TIMED_BANDS = 48
TIMING_S, TIMING_SHARE = 0.1, 0.15
"""A pitch may come this much early or late, and by this share of what the stretch's length differs from the usual.

A tune that repeats or is cut short moves its pitches' mean times.
"""


@attrs.frozen(eq=False)
class Tune:
    """The unit `pitches` of a source, and the mean `times_s` of its strongest `bands`."""

    pitches: Floats
    bands: Ints
    times_s: Floats
    usual_s: float
    radius: float

    @classmethod
    def of(cls, signatures: Floats, seconds: Sequence[float]) -> "Tune | None":
        """Returns None unless the examples are plays of one tonal source."""
        heights, times_s = heights_and_times(signatures)
        if not _one_source(heights, peak_db := float(heights.mean(0).max(initial=0))):
            return None
        bands = highest(pitches := centre(heights, seconds), TIMED_BANDS)
        radius = PITCH_RADIUS + float(np.interp(peak_db, (DULL_DB, CLEAR_DB), (DULL_SLACK, 0)))
        return cls(pitches, bands, times_s[:, bands].mean(0), fmean(seconds), radius)

    def apart(self, pitches: Floats, times_s: Floats, heard_s: float) -> float:
        """The squared distance from a stretch's unit pitches. A pitch that comes at the wrong time counts half."""
        shared = self.pitches.take(self.bands) * pitches.take(self.bands)
        late_s = times_s.take(self.bands) - self.times_s
        late_s -= (shared * shared).dot(late_s) / (shared.dot(shared) + 1e-12)
        squares = np.square(late_s, out=late_s)
        wrong = squares / (squares + (TIMING_S + TIMING_SHARE * abs(heard_s - self.usual_s)) ** 2)
        return 2 - 2 * float(self.pitches.dot(pitches)) + float(shared.dot(wrong))


def _one_source(heights: Floats, peak_db: float) -> bool:
    if (count := len(heights)) == 1:
        return peak_db >= TONAL_ALONE_DB
    total = units(heights).sum(0)
    return peak_db >= TONAL_DB and float(total @ total - count) / (count * (count - 1)) >= PITCH_AGREEMENT
