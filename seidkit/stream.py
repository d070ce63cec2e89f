"""A live stream: audio goes in, in chunks of any length, and updates come out."""

from collections.abc import Callable, Iterable

from numpy.typing import ArrayLike

from seidkit.arrays import Floats
from seidkit.audio import to_mono
from seidkit.engine.analysis import Analysis, Scored
from seidkit.engine.assembly import Assembly
from seidkit.engine.rules import Rules
from seidkit.errors import StreamError
from seidkit.events import Update


class Stream:
    """Made by `Detector.stream`. It holds all its own state, and one thread at a time may use it."""

    def __init__(self, rules: Callable[[], Rules], sample_rate: int, *, eager: bool = True) -> None:
        self._current_rules, self._rules = rules, rules()
        backend = self._rules.backend
        self.sample_rate, self._samples, self._flushed = sample_rate, 0, False
        self._analysis = Analysis(backend, sample_rate, eager=eager)
        self._assembly = Assembly(self._rules, self._analysis)
        row_rate = backend.sample_rate / backend.row_samples
        self._tracker = backend.postprocessor.start(
            self._rules.tracks, row_rate=row_rate, ticks_per_row=backend.ticks_per_row
        )

    @property
    def time(self) -> float:
        """The seconds of audio so far, on the clock of the events."""
        return self._samples / self.sample_rate

    def feed(self, chunk: ArrayLike) -> list[Update]:
        """Takes float or int16 samples, as (samples,) or (samples, channels). The caller may reuse its buffer."""
        return self._feed_mono(to_mono(chunk, channel=self._rules.settings.channel))

    def flush(self) -> list[Update]:
        """Ends the stream, and with it every event that is still open."""
        if self._flushed:
            return []
        self._flushed = True
        return self._updates(self._analysis.flush()) + self._assembly.take(self._tracker.flush(), self.time)

    def _feed_mono(self, samples: Floats) -> list[Update]:
        if self._flushed:
            raise StreamError("this stream was flushed, which ends it; start another with detector.stream()")
        self._samples += len(samples)
        return self._updates(self._analysis.feed(samples))

    def _updates(self, blocks: Iterable[Scored]) -> list[Update]:
        updates = []
        for scored in blocks:
            if (rules := self._current_rules()) is not self._rules:
                self._rules = rules
                self._tracker.retune(rules.tracks)
                self._assembly.retune(rules)
            updates += self._assembly.take(self._tracker.feed(scored.scores, scored.levels), self.time)
        return updates
