"""Post-processing for one sound at a time: a vote gives each row its track, and the waveform gives the edges.

Rows wait until what follows them is known. They are decided at fixed places in the stream, so the marks do not depend
on how the rows arrive.
"""

from collections.abc import Iterable, Sequence

import attrs
import numpy as np
from attrs.validators import deep_iterable, ge, le

from seidkit.arrays import Q15, Ints
from seidkit.errors import ModelError
from seidkit.postprocessing import PostProcessor, Tracker, TrackRule
from seidkit_cnn14.decision import Decision, Terms
from seidkit_cnn14.joining import Joiner, Piece

STEP_S = 2.56
"""How often rows are decided."""
CONTEXT_S = 2.56
"""What a decision sees before and after its rows."""
LONGEST_S = 10.24
"""A sound is decided whole, so that its loudest moment is known, unless it outlasts this."""


@attrs.frozen(kw_only=True)
class Monophonic(PostProcessor):
    """Each track has two prices, in seconds of certain score: `holds_s` to enter or leave it in the middle of a
    sound, and `fees_s` to enter it at all.

    An edge may move `early_s` before the rows that sound, and `late_s` after them.
    """

    holds_s: tuple[float, ...] = attrs.field(validator=deep_iterable([ge(0), le(60)]))
    fees_s: tuple[float, ...] = attrs.field(validator=deep_iterable([ge(0), le(60)]))
    early_s: float = attrs.field(validator=[ge(0), le(1)])
    late_s: float = attrs.field(validator=[ge(0), le(1)])
    memory_s = LONGEST_S + CONTEXT_S + STEP_S

    def start(self, rules: Sequence[TrackRule], *, row_rate: float, ticks_per_row: int) -> Tracker:
        if not len(rules) == len(self.holds_s) == len(self.fees_s):
            raise ModelError(f"the post-processor needs holds_s and fees_s for each of {len(rules)} tracks")
        return _MonophonicTracker(self, rules, row_rate, ticks_per_row)


class _MonophonicTracker(Tracker):
    """It keeps the rows from `_first` on. Those before `_decided` are only context."""

    def __init__(self, options: Monophonic, rules: Sequence[TrackRule], row_rate: float, ticks: int) -> None:
        spans_s = STEP_S, CONTEXT_S, LONGEST_S, options.early_s, options.late_s
        self._step, self._context, self._longest, early, late = (round(seconds * row_rate) for seconds in spans_s)
        holds, fees = np.round(np.multiply([options.holds_s, options.fees_s], row_rate)).astype(np.int64)
        self._terms = Terms(holds=holds, fees=fees, early=early, late=late, surroundings=self._context // 2)
        self._scores, self._levels = np.empty((0, len(rules)), np.int16), np.empty((0, ticks), np.int16)
        self._first = self._decided = 0
        self._ticks, self._joiner = ticks, Joiner(rules, ticks)

    def retune(self, rules: Sequence[TrackRule]) -> None:
        self._joiner.rules = rules

    def feed(self, scores: Q15, levels: Q15) -> Ints:
        before = self._first + len(self._scores)
        self._scores, self._levels = np.concatenate((self._scores, scores)), np.concatenate((self._levels, levels))
        for end in range((before // self._step + 1) * self._step, before + len(scores) + 1, self._step):
            self._decide(end - self._first, end - self._first - self._context)
        return self._joiner.take()

    def flush(self) -> Ints:
        self._decide(len(self._scores), len(self._scores))
        self._joiner.close()
        return self._joiner.take()

    def _decide(self, count: int, until: int) -> None:
        """Looks at the first `count` kept rows, and decides those before `until` that no unfinished sound holds."""
        if until <= (done := self._decided - self._first):
            return
        decision = Decision(self._scores[:count], self._levels[:count], self._joiner.rules, self._terms)
        for region in decision.regions():
            if until - self._longest < (start := max(done, region.start)) < until < region.end:
                until = start
            elif start < min(until, region.end):
                self._join(decision.pieces(region), done * self._ticks, until * self._ticks)
        self._advance(until)

    def _join(self, pieces: Iterable[Piece], first: int, last: int) -> None:
        """Passes on what lies between two of the kept ticks."""
        origin = self._first * self._ticks
        for piece in pieces:
            if (start := max(first, piece.start)) < (end := min(last, piece.end)):
                self._joiner.add(attrs.evolve(piece, start=origin + start, end=origin + end))

    def _advance(self, until: int) -> None:
        self._decided, dropped = self._first + until, max(0, until - self._context)
        self._joiner.reach(self._decided * self._ticks)
        self._scores, self._levels, self._first = self._scores[dropped:], self._levels[dropped:], self._first + dropped
