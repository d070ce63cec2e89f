"""What a detector reports."""

from typing import Literal

import attrs

UNKNOWN = "unknown"
"""The label of a clear sound that fits no branch of the tree."""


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


@attrs.frozen
class Update:
    """News of an event in a stream. Until it has `ended`, its times and label are provisional."""

    id: int
    kind: Literal["started", "updated", "ended"]
    event: Event
