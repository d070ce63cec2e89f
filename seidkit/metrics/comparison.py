"""Lays two sets of events out as arrays, which is where every metric on events begins."""

import math
from collections.abc import Mapping, Sequence
from itertools import chain
from operator import attrgetter
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from seidkit.arrays import Ints
from seidkit.errors import EvaluationError
from seidkit.events import Event
from seidkit.formats import MAX_SECONDS, UNNAMED, Annotations

MAX_EVENTS = 5_000_000

Doubles = NDArray[np.float64]
Flags = NDArray[np.bool_]
Events = Annotations | Sequence[Event]
"""Events by recording, or those of one recording."""

Durations = Mapping[str, float] | float
"""Each recording's length in seconds, or one length for all."""


@attrs.frozen(eq=False)
class Spans:
    """One entry per event. Recordings and labels are numbered."""

    recording: Ints
    label: Ints
    start: Doubles
    end: Doubles
    score: Doubles

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, chosen: Flags | Ints) -> "Spans":
        return Spans(*(column[chosen] for column in attrs.astuple(self)))

    def followed_by(self, other: "Spans") -> "Spans":
        pairs = zip(attrs.astuple(self), attrs.astuple(other), strict=True)
        return Spans(*(np.concatenate(pair) for pair in pairs))

    @property
    def duration(self) -> Doubles:
        return self.end - self.start

    def lasting(self) -> "Spans":
        """Without the events of no length, which can overlap nothing."""
        return self[self.end > self.start]


@attrs.frozen(eq=False)
class Comparison:
    """`labels` lists the reference's labels first, so that their numbers do not depend on the estimate."""

    recordings: tuple[str, ...]
    labels: tuple[str, ...]
    reference: Spans
    estimated: Spans

    def count(self, label: Ints) -> Ints:
        """How often each label's number occurs."""
        return np.bincount(label, minlength=len(self.labels))

    def seconds(self, durations_s: Durations) -> Doubles:
        """Each recording's length."""
        known = durations_s if isinstance(durations_s, Mapping) else dict.fromkeys(self.recordings, durations_s)
        for name in self.recordings:
            if name not in known:
                raise EvaluationError(f"the durations lack the recording {name!r}")
            require(f"the duration of {name!r}", known[name], 1e-6, MAX_SECONDS)
        return np.array([known[name] for name in self.recordings], dtype=np.float64)


def compare(reference: Events, estimated: Events) -> Comparison:
    """A recording that `estimated` lacks has no estimated events. One that `reference` lacks is an error."""
    sides = [side if isinstance(side, Mapping) else {UNNAMED: side} for side in (reference, estimated)]
    names = tuple(sides[0])
    if strays := sides[1].keys() - sides[0].keys():
        raise EvaluationError(f"the recording {min(strays)!r} has no reference; call pair_recordings first")
    if (size := max(sum(map(len, side.values())) for side in sides)) > MAX_EVENTS:
        raise EvaluationError(f"{size:,} events are more than the {MAX_EVENTS:,} that can be compared at once")
    numbers: dict[str, int] = {}
    spans = [_spans(names, [side.get(name, ()) for name in names], numbers) for side in sides]
    return Comparison(names, tuple(numbers), *spans)


def require(name: str, value: float, low: float, high: float = math.inf) -> None:
    if not (low <= value <= high and math.isfinite(value)):
        rule = f"{low:g} or more" if high == math.inf else f"from {low:g} to {high:g}"
        raise EvaluationError(f"{name} is {value}; it must be {rule}")


def _spans(names: Sequence[str], recordings: Sequence[Sequence[Event]], numbers: dict[str, int]) -> Spans:
    """Adds the labels that it meets to `numbers`."""
    events = list(chain.from_iterable(recordings))
    for label in sorted({event.label for event in events}):
        numbers.setdefault(label, len(numbers))
    recording = np.repeat(np.arange(len(names)), [len(events) for events in recordings]).astype(np.int64)
    labels = np.array([numbers[event.label] for event in events], dtype=np.int64)
    spans = Spans(recording, labels, *(_column(events, field) for field in ("start", "end", "score")))
    for at in np.flatnonzero(~((spans.start >= 0) & (spans.start <= spans.end) & (spans.end <= MAX_SECONDS)))[:1]:
        raise EvaluationError(f"{names[recording[at]]!r} has {events[at]}; times must rise from 0 to {MAX_SECONDS:,}")
    return spans


def _column(events: Sequence[Event], field: str) -> NDArray[Any]:
    return np.fromiter(map(attrgetter(field), events), np.float64, len(events))
