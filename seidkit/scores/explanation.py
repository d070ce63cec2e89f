"""Why a label was, or was not, reported."""

from collections.abc import Sequence

import attrs
import numpy as np

from seidkit.arrays import Floats
from seidkit.audio import Audio
from seidkit.detector import Detector
from seidkit.engine.analysis import Analysis, Scored
from seidkit.engine.naming import SURE
from seidkit.engine.rules import Rules
from seidkit.events import UNKNOWN, Event, printable
from seidkit.ontology import SPEECH
from seidkit.postprocessing import ONE
from seidkit.scores.frames import FrameScores
from seidkit.scores.scoring import FrameScorer, track_of
from seidkit.scores.trials import Trial, with_thresholds

_MARGIN_S = 0.5
"""Scores this near to a reported event belong to it."""
_NOTHING = 0.05
_LOWERINGS = (1, 0.85, 0.7, 0.55, 0.4, 0.25, 0.1)
"""The shares of its threshold that are tried. Even the whole may help: a user's threshold opens the track too."""


@attrs.frozen
class Moment:
    """A label's score at one time, the score of the track that times it, and the labels that were reported then."""

    time: float
    score: float
    track_score: float
    reported: tuple[str, ...]


@attrs.frozen
class Explanation:
    """`events` bear the label or one under it. `missed` is the best moment outside them, and `reason` is about that.

    `remedy` is the highest threshold, of a few that were tried, at which that moment is reported.
    """

    label: str
    threshold: float
    events: tuple[Event, ...]
    missed: Moment | None
    reason: str
    remedy: float | None

    def __str__(self) -> str:
        return "\n".join(map(printable, self._lines()))

    def _lines(self) -> list[str]:
        count, lines = len(self.events), []
        if best := max(self.events, key=lambda event: event.score, default=None):
            lines.append(f"best score {best.score:.2f}, from {best.start:.2f} to {best.end:.2f} s")
        if self.missed and (self.missed.score >= _NOTHING or not best):
            instead = f" (reported there: {', '.join(self.missed.reported)})" if self.missed.reported else ""
            where = f"{self.missed.score:.2f} at {self.missed.time:.2f} s{instead}"
            lines += [f"best score {'elsewhere ' if best else ''}{where}", self.reason]
            lines += [f"--threshold {self.label}={self.remedy:g} would report it"] if self.remedy else []
        head = f"{self.label}: {count or 'no'} event{'s' * (count != 1)}, threshold {self.threshold:.2f}"
        return [head, *(f"  {line}" for line in lines)]


def explain(detector: Detector, label: str, audio: Audio, sample_rate: int | None = None) -> Explanation:
    """Answers "why was it missed?" with the label's best score, its time and its threshold."""
    explainer = Explainer(detector.rules, label)
    return explainer.finish(detector.detect(audio, sample_rate, observers=[explainer]))


class Explainer:
    """An observer of one `detect` call. It scores the label even where the settings hide it."""

    def __init__(self, rules: Rules, label: str) -> None:
        asked = attrs.evolve(rules.settings, labels=[label], level=None)
        self._rules, self._label, self._track = rules, label, track_of(rules, label)
        self._blocks: list[FrameScores] = []
        rules = Rules(rules.backend, asked, rules.vocabulary).check()
        self._scorer = FrameScorer(rules, [label, self._track or UNKNOWN], self._blocks.append)
        self._timing = self._rules.tracks[list(rules.backend.frame_head.tracks).index(self._track)]
        lowered = (max(0.01, round(share * rules.threshold(label), 2)) for share in _LOWERINGS)
        self._trials = {threshold: Trial(with_thresholds(self._rules, {label: threshold})) for threshold in lowered}

    def __call__(self, analysis: Analysis, scored: Scored) -> None:
        self._scorer(analysis, scored)
        for trial in self._trials.values():
            trial(analysis, scored)

    def finish(self, events: Sequence[Event]) -> Explanation:
        self._scorer.finish()
        own = tuple(event for event in events if self._label in event.path)
        frames = FrameScores.joined(self._scorer.labels, self._blocks)
        missed = self._best_outside(events if self._label == UNKNOWN else own, events, frames)
        remedy = self._remedy(missed.time, float(frames.edges_s[-1])) if missed else None
        reason = (self._hidden() or self._reason(missed, helped=remedy is not None)) if missed else ""
        return Explanation(self._label, self._rules.threshold(self._label), own, missed, reason, remedy)

    def _remedy(self, time: float, length_s: float) -> float | None:
        for threshold, trial in self._trials.items():
            if any(self._label in event.path and event.start <= time <= event.end for event in trial.finish(length_s)):
                return threshold
        return None

    def _best_outside(self, own: Sequence[Event], events: Sequence[Event], frames: FrameScores) -> Moment | None:
        free = np.ones(len(frames.values), bool)
        for event in own:
            free[slice(*frames.times_s.searchsorted([event.start - _MARGIN_S, event.end + _MARGIN_S]))] = False
        if not free.any():
            return None
        scores, track = (_smoothed(column, self._timing.smoothing_rows) for column in frames.values.T)
        time = float(frames.times_s[at := np.where(free, scores, -1).argmax()])
        reported = dict.fromkeys(event.label for event in events if event.start <= time < event.end)
        return Moment(time, round(float(scores[at]), 4), round(float(track[at]), 4), tuple(reported))

    def _hidden(self) -> str:
        rules, path = self._rules, self._rules.path(self._label)
        if SPEECH in path[:-1] and not rules.voice_types and self._label not in rules.vocabulary.enrolled:
            return "voice types are reported only on request: name it with --only"
        return "" if rules.shown(self._label) == path else "the settings leave it out: see --only and --level"

    def _reason(self, moment: Moment, *, helped: bool) -> str:
        """The hurdle that the moment did not clear. `helped` tells whether a lower threshold clears it."""
        track, opening = self._track or "any sound", self._timing.threshold / ONE
        if moment.score < _NOTHING:
            return "nothing sounded like it; if you can hear it, teach it with `seidkit enroll`"
        if not helped and (any(map(self._is_rival, moment.reported)) or moment.score <= SURE * moment.track_score):
            return "another name fitted better, and no lower threshold changes that; teach it with `seidkit enroll`"
        if moment.score < self._rules.threshold(self._label):
            return "that is below its threshold"
        if moment.track_score < opening:
            return f"it is timed as {track}, which scored {moment.track_score:.2f} there and needs {opening:.2f}"
        return "that passes its threshold, but too briefly for an event"

    def _is_rival(self, other: str) -> bool:
        """A label above this one only stands in for it, and one of another branch can sound at the same time."""
        path = self._rules.path(self._label)
        return other not in path and self._rules.path(other)[0] == path[0]


def _smoothed(scores: Floats, rows: int) -> Floats:
    """The mean of each row and those before it, which is what meets a threshold."""
    return np.convolve(scores, np.ones(rows, np.float32) / rows)[: len(scores)].astype(np.float32)
