"""One look at some seconds of rows: which track sounds where, and with what edges. Times count from its start."""

import itertools
from collections.abc import Iterator, Sequence

import attrs
import numpy as np

from seidkit.arrays import Q15, Ints
from seidkit.features import LOWEST
from seidkit.postprocessing import ONE, TrackRule
from seidkit_cnn14.edges import Waveform, loudest
from seidkit_cnn14.joining import Piece
from seidkit_cnn14.voting import SILENT, vote

LOUD, LOUD_EASE = 2000, 8
"""A row within 20 dB of the loudest moment sounds at an eighth of the release, so that a doubtful sound stays whole."""
FAINT, FAINT_SAY = 3500, 8
"""A row 35 dB under it has an eighth of a vote, or a hum could outvote the chime before it."""


@attrs.frozen(eq=False, kw_only=True)
class Terms:
    """The options of `Monophonic` in rows, and how many rows around a sound tell of the noise."""

    holds: Ints
    fees: Ints
    early: int
    late: int
    surroundings: int


@attrs.frozen
class Region:
    """The rows in which one track's edges may lie."""

    track: int
    start: int
    end: int


class Decision:
    def __init__(self, scores: Q15, levels: Q15, rules: Sequence[TrackRule], terms: Terms) -> None:
        self._scores, self._levels, self._rules, self._terms = scores, levels, rules, terms
        depths = loudest(levels.ravel()) - levels.max(1).astype(np.int64)
        totals, releases = scores.sum(1, dtype=np.int64), np.array([rule.release for rule in rules])[scores.argmax(1)]
        self._heard = totals >= releases
        sounding = np.where(depths < LOUD, totals * LOUD_EASE >= releases, self._heard)
        votes = np.where(depths[:, None] > FAINT, scores // FAINT_SAY, scores)
        self._tracks = vote(votes, sounding, holds=terms.holds, fees=terms.fees, one=ONE)

    def regions(self) -> list[Region]:
        """Runs of one track with short pauses in them, widened by the slack but never into each other."""
        if not len(on := np.flatnonzero(self._tracks != SILENT)):
            return []
        tracks, gaps = self._tracks[on], np.array([rule.gap_rows for rule in self._rules])
        breaks = np.flatnonzero((np.diff(tracks) != 0) | (np.diff(on) > gaps[tracks[1:]]))
        starts, ends = on[np.r_[0, breaks + 1]], on[np.r_[breaks, -1]] + 1
        bounds = np.r_[0, (ends[:-1] + starts[1:]) // 2, len(self._tracks)]
        wide = np.maximum(starts - self._terms.early, bounds[:-1]), np.minimum(ends + self._terms.late, bounds[1:])
        return list(itertools.starmap(Region, np.c_[self._tracks[starts], *wide].tolist()))

    def pieces(self, region: Region) -> Iterator[Piece]:
        """A sound that is too weak for the track of the vote goes to the strongest track that it is enough for."""
        ticks, waveform = self._levels.shape[1], self._waveform(region)
        gap = self._rules[region.track].gap_rows * ticks
        for start, end in waveform.sounds(region.start * ticks, region.end * ticks, gap):
            rows = self._scores[start // ticks : -(-end // ticks)]
            peaks = [_peak(scores, rule.smoothing_rows) for scores, rule in zip(rows.T, self._rules, strict=True)]
            choices = [region.track, *sorted(range(len(peaks)), key=lambda track: -peaks[track])]
            track = next((track for track in choices if peaks[track] >= self._rules[track].threshold), region.track)
            yield Piece(track, start, end, peaks[track])

    def _waveform(self, region: Region) -> Waveform:
        own, ticks, terms = self._tracks == region.track, self._levels.shape[1], self._terms
        near = np.convolve(own, np.ones(terms.early + terms.late + 1, bool))[terms.early :][: len(own)]
        return Waveform(
            self._levels.ravel(), (own & self._heard).repeat(ticks), near.repeat(ticks), self._noise(region)
        )

    def _noise(self, region: Region) -> int:
        """The lower quartile of the silent rows in and around the region, since some may be a sound that was missed."""
        rows = slice(max(0, region.start - self._terms.surroundings), region.end + self._terms.surroundings)
        quiet = self._levels[rows][self._tracks[rows] == SILENT]
        return int(np.quantile(quiet, 0.25)) if len(quiet) else LOWEST


def _peak(scores: Q15, smoothing_rows: int) -> int:
    return int(np.convolve(scores, np.ones(smoothing_rows, np.int64)).max()) // smoothing_rows
