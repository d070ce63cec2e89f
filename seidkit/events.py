"""What a detector reports."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Literal

import attrs

from seidkit.extras import needing

if TYPE_CHECKING:
    import pandas

UNKNOWN = "unknown"
"""The label of a clear sound that fits no branch of the tree."""

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


@attrs.frozen
class Event:
    """One sound, from `start` to `end` in seconds since the recording began.

    `score` lies between 0 and 1. `path` runs from the top of the label tree down to `label`.
    """

    label: str
    start: float
    end: float
    score: float = 1.0
    path: tuple[str, ...] = attrs.field(default=attrs.Factory(lambda self: (self.label,), takes_self=True))

    @property
    def duration(self) -> float:
        """The length in seconds."""
        return self.end - self.start

    def __str__(self) -> str:
        return f"{printable(self.label)} {self.start:.2f}-{self.end:.2f} s ({self.score:.2f})"


class EventList(list[Event]):
    """A plain list of events that prints as a table."""

    def __repr__(self) -> str:
        return "\n".join(event_lines(self)) if self else "[]"


@attrs.frozen
class Update:
    """News of an event in a stream. Until it has `ended`, its times and label are provisional."""

    id: int
    kind: Literal["started", "updated", "ended"]
    event: Event


def printable(text: str) -> str:
    """Spells out whatever would steer a terminal, break a line or fail to encode, such as `\\x1b`."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def event_lines(events: Sequence[Event]) -> Iterator[str]:
    """A heading, and an aligned line for each event."""
    yield f"{'start':>9} {'end':>9}  score  label"
    width = max((len(event.label) for event in events), default=0)
    for event in events:
        above = f"({' > '.join(event.path[:-1])})" if len(event.path) > 1 else ""
        line = f"{event.start:9.2f} {event.end:9.2f}  {event.score:5.2f}  {event.label:{width}}  {above}"
        yield printable(line).rstrip()


def to_dataframe(events: Iterable[Event] | Mapping[str, Iterable[Event]]) -> "pandas.DataFrame":
    """A row for each event. Events by recording, as `formats.read` gives them, also get a `file` column."""
    with needing("a DataFrame", "pandas"):
        import pandas

    types = {"file": str, "label": str, "start": float, "end": float, "duration": float, "score": float, "path": object}
    recordings = events if isinstance(events, Mapping) else {"": events}
    rows = [(name, *(getattr(e, key) for key in list(types)[1:])) for name, found in recordings.items() for e in found]
    frame = pandas.DataFrame(rows, columns=list(types)).astype(types)
    return frame if recordings is events else frame.drop(columns="file")
