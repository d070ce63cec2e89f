"""Places a sound's edges on the envelope. Levels are hundredths of a decibel, and times are ticks."""

import itertools

import numpy as np

from seidkit.arrays import Q15, Ints

RANGE = 3000
"""A sound runs from its first to its last tick within 30 dB of its loudest 50 ms."""
LOUDEST_TICKS = 10
CLEARANCE = 800
"""In noise, a tick must also stand this far above the noise's median..."""
LEAST_RANGE = 1500
"""...but any tick this near the loudest 50 ms counts."""

_LOWEST, _HIGHEST = -12_000, 1000
_POWERS = np.round(10 ** (np.arange(_HIGHEST - _LOWEST + 1) / 1000 + 3)).astype(np.int64)
"""The power of each level, so that levels can be averaged in integers."""


def loudest(levels: Q15) -> int:
    """The level of the loudest `LOUDEST_TICKS` in a row."""
    powers = _POWERS[levels.clip(_LOWEST, _HIGHEST) - _LOWEST]
    total = np.convolve(powers, np.ones(LOUDEST_TICKS, np.int64)).max()
    return int(np.searchsorted(_POWERS, total // LOUDEST_TICKS)) + _LOWEST


def place(levels: Q15, allowed: np.ndarray, *, noise: int, gap: int) -> list[tuple[int, int]]:
    """Returns the (start, end) of each sound among the `allowed` ticks. A pause of `gap` ticks parts two sounds.

    Each of those is then judged by its own loudest moment, on its side of the pause.
    """
    sounds, waiting = [], [(0, len(levels))]
    while waiting:
        first, last = waiting.pop()
        on = first + _audible(levels[first:last], allowed[first:last], noise)
        if len(pauses := np.flatnonzero(np.diff(on) > gap)):
            cuts = [first, *((on[pauses] + on[pauses + 1] + 1) // 2).tolist(), last]
            waiting += itertools.pairwise(cuts)
        elif len(on):
            sounds.append((int(on[0]), int(on[-1]) + 1))
    return sorted(sounds)


def _audible(levels: Q15, allowed: np.ndarray, noise: int) -> Ints:
    top = loudest(np.where(allowed, levels, _LOWEST))
    return np.flatnonzero(allowed & (levels > max(top - RANGE, min(noise + CLEARANCE, top - LEAST_RANGE))))
