"""Post-processing for one sound at a time: a vote gives each row its track, and the waveform gives the edges.

Rows wait until what follows them is known. They are decided at fixed places in the stream, so the marks do not depend
on how the rows arrive.
"""

import itertools
from collections.abc import Iterator, Sequence

import attrs
import numpy as np
from attrs.validators import deep_iterable, ge, le

from seidkit.arrays import Q15, Ints
from seidkit.errors import ModelError
from seidkit.postprocessing import ONE, PostProcessor, Tracker, TrackRule
from seidkit_cnn14.edges import Waveform, loudest
from seidkit_cnn14.joining import Joiner, Piece
from seidkit_cnn14.voting import SILENT, vote

STEP_S = 2.56
"""How often rows are decided."""
CONTEXT_S = 2.56
"""What a decision sees before and after its rows."""
LONGEST_S = 10.24
"""A sound is decided whole, so that its loudest moment is known, unless it outlasts this."""
FAINT = 3500
"""How far under the loudest moment around it a row is faint, in hundredths of a decibel."""
_NO_NOISE = -12_000


@attrs.frozen(kw_only=True)
class Monophonic(PostProcessor):
    """Each track has two prices, in seconds of certain score: `holds_s` to enter or leave it in the middle of a
    sound, and `fees_s` to enter it after a pause.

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


@attrs.frozen
class _Region:
    """The rows in which one track's edges may lie."""

    track: int
    start: int
    end: int


class _MonophonicTracker(Tracker):
    """It keeps the rows from `_first` on. Those before `_decided` are only context."""

    def __init__(self, options: Monophonic, rules: Sequence[TrackRule], row_rate: float, ticks: int) -> None:
        spans_s = STEP_S, CONTEXT_S, LONGEST_S, options.early_s, options.late_s
        self._step, self._context, self._longest, self._early, self._late = (round(s * row_rate) for s in spans_s)
        self._holds, self._fees = np.round(np.multiply([options.holds_s, options.fees_s], row_rate)).astype(np.int64)
        self._scores, self._levels = np.empty((0, len(rules)), np.int16), np.empty((0, ticks), np.int16)
        self._first = self._decided = 0
        self._ticks, self._joiner = ticks, Joiner(ticks)
        self.retune(rules)

    def retune(self, rules: Sequence[TrackRule]) -> None:
        self._rules, self._joiner.rules = rules, rules
        self._releases = np.array([rule.release for rule in rules], np.int64)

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
        tracks = self._vote(self._scores[:count], self._levels[:count])
        regions = self._regions(tracks)
        for region in regions:
            if until - self._longest < max(done, region.start) < until < region.end:
                until = max(done, region.start)
        for region in regions:
            if region.start < until and max(region.start, done) < min(region.end, until):
                for piece in self._pieces(region, tracks, done * self._ticks, until * self._ticks):
                    self._joiner.add(piece)
        self._decided, dropped = self._first + until, max(0, until - self._context)
        self._joiner.reach(self._decided * self._ticks)
        self._scores, self._levels, self._first = self._scores[dropped:], self._levels[dropped:], self._first + dropped

    def _vote(self, scores: Q15, levels: Q15) -> Ints:
        faint = levels.max(1) < loudest(levels.ravel()) - FAINT
        return vote(scores, faint, releases=self._releases, holds=self._holds, fees=self._fees, one=ONE)

    def _regions(self, tracks: Ints) -> list[_Region]:
        """Runs of one track with short pauses in them, widened by the slack but never into each other."""
        if not len(on := np.flatnonzero(tracks != SILENT)):
            return []
        gaps = np.array([rule.gap_rows for rule in self._rules])[tracks[on[1:]]]
        breaks = np.flatnonzero((np.diff(tracks[on]) != 0) | (np.diff(on) > gaps))
        starts, ends = on[np.r_[0, breaks + 1]], on[np.r_[breaks, -1]] + 1
        middles = (ends[:-1] + starts[1:]) // 2
        wide = (
            np.maximum(starts - self._early, np.r_[0, middles]),
            np.minimum(ends + self._late, np.r_[middles, len(tracks)]),
        )
        return list(itertools.starmap(_Region, np.c_[tracks[starts], *wide].tolist()))

    def _pieces(self, region: _Region, tracks: Ints, first: int, last: int) -> Iterator[Piece]:
        """The region's sounds, as far as they lie between two kept ticks."""
        rule, ticks, origin = self._rules[region.track], self._ticks, self._first * self._ticks
        sums = np.convolve(self._scores[: len(tracks), region.track], np.ones(rule.smoothing_rows, np.int64))
        waveform = self._waveform(region, tracks)
        for start, end in waveform.sounds(region.start * ticks, region.end * ticks, rule.gap_rows * ticks):
            peak = int(sums[start // ticks : (end - 1) // ticks + rule.smoothing_rows].max()) // rule.smoothing_rows
            if (start := max(first, start)) < (end := min(last, end)):
                yield Piece(region.track, origin + start, origin + end, peak)

    def _waveform(self, region: _Region, tracks: Ints) -> Waveform:
        heard = tracks == region.track
        near = np.convolve(heard, np.ones(self._early + self._late + 1, bool))[self._early :][: len(heard)]
        levels, ticks = self._levels[: len(tracks)].ravel(), self._ticks
        return Waveform(levels, heard.repeat(ticks), near.repeat(ticks), self._noise(region, tracks))

    def _noise(self, region: _Region, tracks: Ints) -> int:
        """The median level of the silent rows in and around the region."""
        rows = slice(max(0, region.start - self._context // 2), min(len(tracks), region.end + self._context // 2))
        quiet = self._levels[rows][tracks[rows] == SILENT]
        return int(np.median(quiet)) if len(quiet) else _NO_NOISE
