"""Which one track sounds in each row. A change of track has a price, so a few sung words do not interrupt music."""

import numpy as np

from seidkit.arrays import Q15, Ints
from seidkit.kernel import kernel

SILENT = -1
FADE = 2
"""A track's hold fades this many times faster than a pause goes on."""


@kernel
def _best_path(scores: Q15, sounding: np.ndarray, holds: Ints, one: int) -> Ints:
    rows, tracks = scores.shape
    totals, came_from = np.zeros(tracks, np.int64), np.empty((rows, tracks), np.int64)
    pause = 0
    for row in range(rows):
        leaver, left = 0, -(2**62)
        for track in range(tracks):
            total = totals[track] - one * max(0, holds[track] - FADE * pause)
            if total > left:
                leaver, left = track, total
        for track in range(tracks):
            came_from[row, track] = leaver if left > totals[track] else track
            totals[track] = max(left, totals[track]) + scores[row, track] * sounding[row]
        pause = 0 if sounding[row] else pause + 1
    path, track = np.empty(rows, np.int64), int(totals.argmax())
    for row in range(rows - 1, -1, -1):
        path[row], track = track if sounding[row] else SILENT, came_from[row, track]
    return path


def vote(scores: Q15, releases: Ints, holds: Ints, one: int) -> Ints:
    """Returns a track for each of the (rows, tracks), or `SILENT` where their sum is under the leader's release.

    The path gathers the highest sum of scores (Viterbi), less the price of each change: leaving a track costs as much
    as its `holds` rows of a certain score, `one`.
    """
    sounding = scores.sum(1, dtype=np.int64) >= releases[scores.argmax(1)]
    return _best_path(np.ascontiguousarray(scores), sounding, holds, one)
