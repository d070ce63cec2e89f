"""Listens to an input, and tells all that happens as messages that are ready for JSON."""

import datetime
import math
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import attrs
import numpy as np

from seidkit.audio.limits import check_channels
from seidkit.detector import Detector
from seidkit.errors import StreamError
from seidkit.events import Update
from seidkit.live.commands import answer
from seidkit.live.inbox import Chunk, End, Inbox, Input, Request
from seidkit.live.pipes import deliver_requests
from seidkit.passthrough import Decision, PassThrough, Policy

Message = dict[str, Any]
"""It has a `kind`, and a `time` on the stream's clock that is the `wall_time` on the computer's."""
DRIFT_S = 0.5
"""How far the stream's clock may stray from the wall's before the two are matched again."""
FLOOR_DB = -100.0


class Session:
    """A stream with its pass-through. `requests` is a binary file of commands; a `stall_s` of 0 waits for ever."""

    def __init__(
        self,
        detector: Detector,
        input: Input,
        *,
        policy: Policy | None = None,
        requests: IO[bytes] | None = None,
        heartbeat_s: float = 5.0,
        stall_s: float = 10.0,
    ) -> None:
        check_channels(input.channels, detector.settings.channel, input.name)
        self.detector, self.input, self.stream = detector, input, detector.stream(input.sample_rate)
        self.pass_through = PassThrough(detector, self.stream, policy)
        self._requests, self._stall_s, self._inbox = requests, stall_s or math.inf, Inbox()
        self._meter, self._origin = _Meter(round(heartbeat_s * input.sample_rate)), time.time()

    def stop(self) -> None:
        """Ends the session after the audio that has arrived. Any thread or a signal handler may call it."""
        self._inbox.end("it was stopped")

    @contextmanager
    def stopping_on_signals(self) -> Iterator[None]:
        """Lets Ctrl-C and SIGTERM stop the session cleanly, and a second one end the process. For the main thread."""

        def stop(number: int, _frame: object) -> None:
            signal.signal(number, signal.SIG_DFL)  # the session may be stuck behind a reader that reads nothing
            self.stop()

        former = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
        try:
            yield
        finally:
            for number, handler in former.items():
                signal.signal(number, handler)

    def messages(self) -> Iterator[Message]:
        """Runs the session. If the input fails or stalls, it ends the open events and then raises `StreamError`."""
        source = self.input
        with source.running(self._inbox):
            if self._requests:
                deliver_requests(self._requests, self._inbox)
            yield self._message("ready", input=source.name, sample_rate=source.sample_rate, channels=source.channels)
            for item in self._items():
                if isinstance(item, Chunk):
                    yield from self._hear(item)
                elif isinstance(item, Request):
                    yield self._message("reply", **answer(self, item.line))
                    yield from self._news([])
                else:
                    yield from self._end(item)
                    return

    def _items(self) -> Iterator[Chunk | Request | End]:
        """Only time spent waiting counts as a stall: a slow reader of the messages is no fault of the input."""
        waited = 0.0
        while waited < self._stall_s:
            since = time.monotonic()
            item = self._inbox.get(min(1.0, self._stall_s - waited))  # Windows handles signals only between waits
            waited = 0.0 if isinstance(item, Chunk) else waited + min(1.0, time.monotonic() - since)
            if item:
                yield item
        yield End(f"{self.input.name} gave no audio for {self._stall_s:g} s", failed=True)

    def _hear(self, chunk: Chunk) -> Iterator[Message]:
        if chunk.lost_s:
            yield self._message("dropped", seconds=round(chunk.lost_s, 3))
            yield from self._news(self.stream.skip(chunk.lost_s))
        updates = self.stream.feed(chunk.samples)
        if abs(chunk.arrived - self.stream.time - self._origin) > DRIFT_S:
            self._origin = chunk.arrived - self.stream.time
        yield from self._news(updates)
        if (level := self._meter.add(chunk)) is not None:
            yield self._message("heartbeat", level_db=level)

    def _end(self, end: End) -> Iterator[Message]:
        yield from self._news(self.stream.flush())
        yield from self._decided(self.pass_through.flush())
        yield self._message("stopped", reason=end.reason, failed=end.failed)
        if end.failed:
            raise StreamError(end.reason)

    def _news(self, updates: list[Update]) -> Iterator[Message]:
        for update in updates:
            event = update.event
            fields = {"id": update.id, "class": event.label, "start": round(event.start, 3), "end": round(event.end, 3)}
            walls = {"wall_start": self._wall(event.start), "wall_end": self._wall(event.end)}
            yield self._message(update.kind, **fields, score=event.score, path=list(event.path), **walls)
        yield from self._decided(self.pass_through.take(updates))

    def _decided(self, decisions: list[Decision]) -> Iterator[Message]:
        for decision in decisions:
            yield self._message("pass_through", **attrs.asdict(decision, filter=attrs.filters.exclude("time")))

    def _message(self, kind: str, **fields: Any) -> Message:
        return {"kind": kind, "time": round(self.stream.time, 3), "wall_time": self._wall(self.stream.time), **fields}

    def _wall(self, seconds: float) -> str:
        moment = datetime.datetime.fromtimestamp(self._origin + seconds, datetime.UTC)
        return moment.astimezone().isoformat(timespec="milliseconds")


@attrs.define
class _Meter:
    period: int
    count: int = 0
    energy: float = 0.0

    def add(self, chunk: Chunk) -> float | None:
        """Returns the RMS level in dB of full scale, once for each `period` of samples."""
        values = chunk.samples.astype(np.float32).ravel()
        self.count += len(chunk.samples)
        self.energy += float(values @ values) / chunk.samples.shape[1]
        if self.count < max(1, self.period):
            return None
        power, self.count, self.energy = self.energy / self.count / 32768**2, 0, 0.0
        return round(10 * math.log10(max(power, 10 ** (FLOOR_DB / 10))), 1)
