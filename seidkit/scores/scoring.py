"""Frame scores for any label, gathered while the detector runs.

The network scores only its tracks, such as `speech` and `emergency`. Any other label gets the score of the track above
it, times the probability of that name in the second or so around the frame.
"""

from collections.abc import Callable, Iterable

import numpy as np

from seidkit.arrays import Floats
from seidkit.audio import Audio
from seidkit.detector import Detector
from seidkit.engine.analysis import Analysis, Scored
from seidkit.engine.naming import Namer
from seidkit.engine.rules import Rules
from seidkit.events import UNKNOWN
from seidkit.ontology import ROOT, SPEECH
from seidkit.scores.frames import FrameScores

STEP_S = 0.48
"""Each step is named together with the one before and the one after it."""
_FAINT = 0.01
"""A step in which a track stays below this is not worth naming, and the labels under the track score 0."""


def frame_scores(detector: Detector, audio: Audio, sample_rate: int | None = None) -> FrameScores:
    """The scores of every label that the detector's settings let it report."""
    blocks: list[FrameScores] = []
    scorer = FrameScorer(detector.rules, reported_labels(detector.rules), blocks.append)
    detector.detect(audio, sample_rate, observers=[scorer])
    scorer.finish()
    return FrameScores.joined(scorer.labels, blocks)


def reported_labels(rules: Rules) -> list[str]:
    """`unknown` is not among them: its track hears every sound, named or not."""
    built_in = {x for x in rules.backend.reportable if rules.voice_types or SPEECH not in rules.path(x)[:-1]}
    known = built_in | rules.vocabulary.enrolled
    return [x for x in rules.vocabulary.ontology.labels if x in known and rules.shown(x) == rules.path(x)]


def track_of(rules: Rules, label: str) -> str:
    """The track that times a label: its own, or the nearest above it."""
    return next((node for node in reversed(rules.path(label)) if node in rules.backend.frame_head.tracks), ROOT)


class FrameScorer:
    """An observer of one `detect` call. It hands blocks of scores to `sink`, the last of them on `finish`."""

    def __init__(self, rules: Rules, labels: Iterable[str], sink: Callable[[FrameScores], object]) -> None:
        self.labels, self._sink, backend = tuple(labels), sink, rules.backend
        self._row_s, tracks = backend.row_samples / backend.sample_rate, list(backend.frame_head.tracks)
        self._step = max(1, int(min(STEP_S, backend.postprocessor.memory_s / 3) / self._row_s + 1e-6))
        self._timed: dict[int, int] = {}
        self._named: dict[int, dict[str, int]] = {}
        for column, label in enumerate(self.labels):
            if (own := ROOT if label == UNKNOWN else label) in tracks:
                self._timed[column] = tracks.index(own)
            for track in () if own in tracks else _naming_tracks(rules, label):
                self._named.setdefault(tracks.index(track), {})[label] = column
        self._namers = {track: Namer(rules, tracks[track]) for track in self._named}
        self._analysis: Analysis | None = None
        self._told = self._heard = 0

    def __call__(self, analysis: Analysis, scored: Scored) -> None:
        self._analysis, self._heard = analysis, scored.first + len(scored.scores)
        self._tell((self._heard // self._step - 1) * self._step)

    def finish(self) -> None:
        self._tell(self._heard)

    def _tell(self, end: int) -> None:
        if self._analysis and end > (first := self._told):
            self._told, values = end, np.zeros((end - first, len(self.labels)), np.float32)
            for column, track in self._timed.items():
                values[:, column] = self._analysis.scores(track, first, end)
            for track in self._named:
                for row in range(first, end, self._step):
                    self._name(self._analysis, track, row, values[row - first : row - first + self._step])
            self._sink(
                FrameScores(self.labels, (np.arange(first, end + 1, dtype=np.float64) * self._row_s).round(6), values)
            )

    def _name(self, analysis: Analysis, track: int, row: int, values: Floats) -> None:
        namer, scores = self._namers[track], analysis.scores(track, row, row + len(values))
        if namer.head and scores.max() >= _FAINT:
            first, end = max(0, row - self._step), min(self._heard, row + 2 * self._step)
            weights = analysis.scores(track, first, end)
            naming = namer.name(analysis.evidence(namer.head, first, weights, spectrum=namer.needs_spectrum))
            for label, column in self._named[track].items():
                values[:, column] = np.maximum(values[:, column], scores * naming.probabilities.get(label, 0))


def _naming_tracks(rules: Rules, label: str) -> set[str]:
    """An enrolled sound may turn up on any track that is searched for enrolled labels."""
    tracks = set(rules.vocabulary.matchers) if label in rules.vocabulary.enrolled else {track_of(rules, label)}
    return tracks & set(rules.backend.frame_head.tracks)
