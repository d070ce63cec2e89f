"""Joins decided pieces into stretches, one open at a time, and tells of them in marks."""

from collections.abc import Sequence

import attrs
import numpy as np

from seidkit.arrays import Ints
from seidkit.postprocessing import Mark, TrackRule


@attrs.frozen
class Piece:
    """Times are ticks, and `peak` is the highest smoothed score."""

    track: int
    start: int
    end: int
    peak: int


class Joiner:
    """Pieces come in order. A stretch is reported once it is long enough and its peak meets the threshold."""

    def __init__(self, rules: Sequence[TrackRule], ticks_per_row: int) -> None:
        self.rules, self._ticks, self._opened = rules, ticks_per_row, False
        self._stretch: Piece | None = None
        self._marks: list[tuple[int, ...]] = []

    def add(self, piece: Piece) -> None:
        self.reach(piece.start)
        if self._stretch and self._stretch.track != piece.track:
            self.close()
        so_far, rule = self._stretch or piece, self.rules[piece.track]
        stretch = self._stretch = attrs.evolve(so_far, end=piece.end, peak=max(so_far.peak, piece.peak))
        self._mark(Mark.PIECE, attrs.evolve(stretch, start=piece.start))
        enough = stretch.peak >= rule.threshold and stretch.end - stretch.start >= rule.min_rows * self._ticks
        if enough and not self._opened:
            self._opened = True
            self._mark(Mark.OPEN, stretch)

    def reach(self, tick: int) -> None:
        """Tells that no further piece starts before this tick."""
        if self._stretch and tick - self._stretch.end >= self.rules[self._stretch.track].gap_rows * self._ticks:
            self.close()

    def close(self) -> None:
        if self._stretch:
            self._mark(Mark.CLOSE, self._stretch)
        self._stretch, self._opened = None, False

    def take(self) -> Ints:
        marks, self._marks = self._marks, []
        return np.array(marks, np.int64).reshape(-1, 5)

    def _mark(self, mark: Mark, piece: Piece) -> None:
        self._marks.append((mark, piece.track, piece.start, piece.end, piece.peak))
