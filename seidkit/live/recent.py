"""A stream's last half minute, in memory only."""

from collections.abc import Iterable

import attrs
import numpy as np

from seidkit.arrays import Floats
from seidkit.errors import StreamError
from seidkit.events import Event, Update

MEMORY_S = 30
MARGIN_S = 0.2


class Recent:
    """A ring of samples, and the latest update of each event that reaches into it."""

    def __init__(self, sample_rate: int) -> None:
        self.samples = 0
        """How many have gone by."""
        self._rate, self._ring = sample_rate, np.zeros(MEMORY_S * sample_rate, np.float32)
        self._updates: dict[int, Update] = {}

    def extend(self, samples: Floats) -> None:
        self.samples += len(samples)
        kept = samples[-len(self._ring) :]
        at = (self.samples - len(kept)) % len(self._ring)
        before_wrap = min(len(kept), len(self._ring) - at)
        self._ring[at : at + before_wrap] = kept[:before_wrap]
        if before_wrap < len(kept):
            self._ring[: len(kept) - before_wrap] = kept[before_wrap:]

    def skip(self, count: int) -> None:
        self.samples += max(0, count - len(self._ring))
        self.extend(np.zeros(min(count, len(self._ring)), np.float32))

    def note(self, updates: Iterable[Update]) -> None:
        latest = self._updates | {update.id: update for update in updates}
        self._updates = {id: update for id, update in latest.items() if self._holds(update)}

    def events(self) -> dict[int, Event]:
        return {id: self.event(id) for id, update in self._updates.items() if self._holds(update)}

    def event(self, id: int) -> Event:
        if (update := self._updates.get(id)) is None or not self._holds(update):
            raise StreamError(f"there is no event {id!r} in the stream's last {MEMORY_S} s")
        return update.event if update.kind == "ended" else attrs.evolve(update.event, end=self.samples / self._rate)

    def audio(self, event: Event) -> Floats:
        start = max(0, self.samples - len(self._ring), round((event.start - MARGIN_S) * self._rate))
        end = min(self.samples, round((event.end + MARGIN_S) * self._rate))
        return self._ring[np.arange(start, end) % len(self._ring)]

    def _holds(self, update: Update) -> bool:
        return update.kind != "ended" or update.event.end > self.samples / self._rate - MEMORY_S
