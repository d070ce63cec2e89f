"""Finds the events that lie near or over each other, in time that grows with the pairs found."""

import attrs
import numpy as np

from seidkit.arrays import Ints
from seidkit.errors import EvaluationError
from seidkit.kernel import kernel
from seidkit.metrics.comparison import Doubles, Spans

MAX_PAIRS = 20_000_000


def starting_within(recording: Ints, earliest: Doubles, limit: Doubles, spans: Spans) -> tuple[Ints, Ints]:
    """Each window with each span of its recording that starts in [earliest, limit), as two arrays of positions."""
    keys = spans.recording + 1j * spans.start  # complex numbers sort by their real part first
    order = np.argsort(keys, kind="stable")
    first, stop = (np.searchsorted(keys[order], recording + 1j * time) for time in (earliest, limit))
    sizes = np.maximum(stop - first, 0)
    if sizes.sum() > MAX_PAIRS:
        raise EvaluationError(f"{sizes.sum():,} pairs of events coincide, and the limit is {MAX_PAIRS:,}")
    window = np.repeat(np.arange(len(sizes)), sizes)
    return window, order[np.arange(len(window)) + (stop - np.cumsum(sizes))[window]]


def overlapping(one: Spans, other: Spans) -> tuple[Ints, Ints]:
    """The positions of each two lasting spans that share some time. One of the two starts within the other."""
    outer, inner = starting_within(one.recording, one.start, one.end, other)
    other_outer, other_inner = starting_within(other.recording, np.nextafter(other.start, np.inf), other.end, one)
    return np.concatenate([outer, other_inner]), np.concatenate([inner, other_outer])


def merge(spans: Spans) -> tuple[Spans, Ints]:
    """Joins each chain of overlapping spans of one label and recording. Also tells where each span went."""
    track = spans.recording * (spans.label.max(initial=0) + 1) + spans.label
    order = np.lexsort((spans.start, track))
    chain = np.empty(len(spans), dtype=np.int64)
    _number_chains(order, track, spans.start, spans.end, chain)
    first = np.flatnonzero(np.diff(chain[order], prepend=-1))
    return attrs.evolve(spans[order[first]], end=np.maximum.reduceat(spans.end[order], first)), chain


@kernel
def _number_chains(order: Ints, track: Ints, start: Doubles, end: Doubles, chain: Ints) -> None:
    number, current, reach = -1, -1, 0.0
    for at in order:
        if track[at] != current or start[at] >= reach:
            number, current, reach = number + 1, track[at], end[at]
        reach = max(reach, end[at])
        chain[at] = number
