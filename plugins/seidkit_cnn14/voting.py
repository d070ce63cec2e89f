"""Which one track sounds in each row. A change of track has a price, so a few sung words do not interrupt music."""

import numpy as np
from numpy.typing import NDArray

from seidkit.arrays import Q15, Ints
from seidkit.kernel import kernel

SILENT = -1
FADE = 2
"""The price of leaving a track falls this many times faster than a pause goes on."""
BREATH = 5
"""After a pause of this many rows, entering a track costs only its fee."""


@kernel
def _best_path(scores: Q15, sounding: NDArray[np.bool_], holds: Ints, fees: Ints, one: int) -> Ints:
    rows, tracks = scores.shape
    totals, came_from = -one * fees, np.empty((rows, tracks), np.int64)
    pause = 0
    for row in range(rows):
        leaver, left = 0, -(2**62)
        for track in range(tracks):
            total = totals[track] - one * max(0, holds[track] - FADE * pause)
            if total > left:
                leaver, left = track, total
        for track in range(tracks):
            entered = left - one * (fees[track] + holds[track] * (pause < BREATH))
            came_from[row, track] = leaver if entered > totals[track] else track
            totals[track] = max(entered, totals[track]) + scores[row, track] * sounding[row]
        pause = 0 if sounding[row] else pause + 1
    path, track = np.empty(rows, np.int64), int(totals.argmax())
    for row in range(rows - 1, -1, -1):
        path[row], track = track if sounding[row] else SILENT, came_from[row, track]
    return path


def vote(scores: Q15, sounding: NDArray[np.bool_], *, holds: Ints, fees: Ints, one: int) -> Ints:
    """Returns a track for each of the (rows, tracks) that is `sounding`, and `SILENT` for the others.

    The path gathers the highest sum of scores (Viterbi), less the price of each change, in rows of a certain score,
    `one`. Entering a track costs its `fees`. Entering and leaving also cost its `holds`, unless there is a pause.
    """
    return _best_path(np.ascontiguousarray(scores), sounding, holds, fees, one)
