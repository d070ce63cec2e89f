"""Evaluates frame scores. PSDS then follows its whole curve, since events are formed anew at each threshold."""

import functools
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import attrs
import numpy as np

from seidkit.arrays import Floats
from seidkit.errors import EvaluationError
from seidkit.events import Event
from seidkit.formats import UNNAMED, Annotations
from seidkit.metrics.comparison import Comparison, Doubles, Durations, Spans, compare
from seidkit.metrics.evaluation import PSDS_CRITERIA, Criteria, Evaluation, paired_durations, pairing_of, score_all
from seidkit.metrics.labels import align_labels
from seidkit.metrics.roc import psds_of

if TYPE_CHECKING:
    from seidkit.scores import FrameScores

THRESHOLDS = tuple(step / 100 for step in range(1, 100, 2))
EVENT_THRESHOLD = 0.5


def evaluate_scores(
    reference: Annotations,
    scores: Mapping[str, "FrameScores"],
    *,
    criteria: Criteria | None = None,
    durations_s: Durations | None = None,
    renames: Mapping[str, str] | None = None,
) -> Evaluation:
    """As `evaluate`, where an event is a run of frames that reach a threshold. Only the reference's labels count.

    PSDS takes 50 thresholds, and the other metrics 0.5. Without `durations_s`, a recording ends with its last frame.
    """
    criteria, pairing = criteria or Criteria(), pairing_of(reference, scores)
    if pairing.without_estimate and durations_s is None:
        raise EvaluationError(f"{pairing.without_estimate[0]!r} has no scores; add them, or give the durations")
    alignment = align_labels(reference, {}, renames=renames)
    runs = _Runs(reference, renames, compare(alignment.reference, {}))
    lengths = {name: runs.add(name, scores[other]) for name, other in pairing.pairs.items()}
    durations_s = lengths if durations_s is None else paired_durations(reference, durations_s)
    evaluation = score_all(criteria, pairing, attrs.evolve(alignment, estimated=runs.events()), durations_s)
    points = (runs.at(threshold) for threshold in THRESHOLDS)
    return attrs.evolve(
        evaluation, psds=evaluation.psds and psds_of(points, durations_s, **criteria.pick(*PSDS_CRITERIA))
    )


class _Runs:
    """The runs at every threshold, as rows of (recording, label, start, end)."""

    def __init__(self, reference: Annotations, renames: Mapping[str, str] | None, both: Comparison) -> None:
        self._both, self._numbers = both, {name: number for number, name in enumerate(both.recordings)}
        self._columns = functools.cache(functools.partial(_columns, reference, renames))
        self._rows = {threshold: [np.empty((0, 4))] for threshold in (*THRESHOLDS, EVENT_THRESHOLD)}

    def add(self, name: str, scores: "FrameScores") -> float:
        """Returns the recording's length."""
        for label, columns in self._columns(scores.labels).items():
            values, owner = scores.values[:, columns].max(1), (self._numbers[name], self._both.labels.index(label))
            for threshold, rows in self._rows.items():
                if len(times := _run_times(values, threshold, scores.edges_s)):
                    rows.append(np.hstack((np.tile(owner, (len(times), 1)), times)))
        return float(scores.edges_s[-1])

    def at(self, threshold: float) -> Comparison:
        recording, label, start, end = np.concatenate(self._rows[threshold]).T.copy()
        spans = Spans(recording.astype(np.int64), label.astype(np.int64), start, end, np.ones(len(start)))
        return attrs.evolve(self._both, estimated=spans)

    def events(self) -> Annotations:
        events: dict[str, list[Event]] = {name: [] for name in self._numbers}
        for recording, label, start, end in np.concatenate(self._rows[EVENT_THRESHOLD]).tolist():
            events[self._both.recordings[int(recording)]].append(Event(self._both.labels[int(label)], start, end))
        return events


def _columns(reference: Annotations, renames: Mapping[str, str] | None, labels: Sequence[str]) -> dict[str, list[int]]:
    """The columns that count for each of the reference's labels. Each is aligned as an event at its own number."""
    numbered = {UNNAMED: [Event(label, column, column) for column, label in enumerate(labels)]}
    columns: dict[str, list[int]] = {}
    for event in align_labels(reference, numbered, renames=renames, ignore_others=True).estimated[UNNAMED]:
        columns.setdefault(event.label, []).append(int(event.start))
    return columns


def _run_times(values: Floats, threshold: float, edges_s: Doubles) -> Doubles:
    changes = np.flatnonzero(np.diff(values >= np.float32(threshold), prepend=False, append=False))
    return edges_s[changes].reshape(-1, 2)
