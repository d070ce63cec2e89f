"""Places a sound's edges on the envelope. Levels are hundredths of a decibel, and times are ticks."""

import itertools

import attrs
import numpy as np
from numpy.typing import NDArray

from seidkit.arrays import Q15, Ints
from seidkit.features import LOWEST

RANGE = 3050
"""A sound runs from its first to its last tick within 30 dB of its loudest 50 ms. The rest is for codec loss."""
LOUDEST_TICKS = 10
CLEARANCE = 800
"""In noise, a tick must also stand this far above the noise."""
LEAST_RANGE = 1500
"""Whatever the noise, a tick this near to the loudest 50 ms counts."""
PROMINENCE = 1200
"""What never rises this far above the noise is part of it."""
ECHO_TICKS = slice(10, 24)
ECHO_RANGE = 1400
"""A room rings if, over `ECHO_TICKS` from a sound, the level is within this of the sound's threshold."""

_HIGHEST = 1000
_POWERS = np.round(10 ** (np.arange(_HIGHEST - LOWEST + 1) / 1000 + 3)).astype(np.int64)
"""The power of each level, so that levels can be averaged in integers."""


def loudest(levels: Q15) -> int:
    """The level of the loudest `LOUDEST_TICKS` in a row."""
    powers = _POWERS[levels.clip(LOWEST, _HIGHEST) - LOWEST]
    total = np.convolve(powers, np.ones(LOUDEST_TICKS, np.int64)).max()
    return int(np.searchsorted(_POWERS, total // LOUDEST_TICKS)) + LOWEST


@attrs.frozen(eq=False)
class Waveform:
    """For each tick: its level, whether the network hears the sound in it, and whether it lies near such a tick."""

    levels: Q15
    heard: NDArray[np.bool_]
    near: NDArray[np.bool_]
    noise: int

    def sounds(self, first: int, last: int, gap: int) -> list[tuple[int, int]]:
        """Returns the (start, end) of each sound between two ticks. A pause of `gap` ticks parts two sounds.

        Each of those is then judged by its own loudest moment, on its side of the pause.
        """
        top = loudest(np.where(self.near[first:last], self.levels[first:last], LOWEST))
        threshold = max(top - RANGE, min(self.noise + CLEARANCE, top - LEAST_RANGE))
        on = first + np.flatnonzero(self.near[first:last] & (self.levels[first:last] > threshold))
        if len(pauses := np.flatnonzero(np.diff(on) > gap)):
            cuts = [first, *((on[pauses] + on[pauses + 1] + 1) // 2).tolist(), last]
            return [sound for side in itertools.pairwise(cuts) for sound in self.sounds(*side, gap)]
        return [self._edges(on, threshold)] if len(on) and top > self.noise + PROMINENCE else []

    def _edges(self, on: Ints, threshold: int) -> tuple[int, int]:
        """An echo hides an edge from the waveform. The network, which has learnt to ignore rooms, then places it."""
        heard = on[self.heard[on]] if self.heard[on].any() else on
        echo = max(threshold - ECHO_RANGE, self.noise + CLEARANCE)
        starts = heard if _exceeds(self.levels[: on[0]][::-1][ECHO_TICKS], echo) else on
        ends = heard if _exceeds(self.levels[on[-1] + 1 :][ECHO_TICKS], echo) else on
        return int(starts[0]), int(ends[-1]) + 1


def _exceeds(levels: Q15, limit: int) -> bool:
    return int(levels.sum(dtype=np.int64)) > limit * len(levels)
