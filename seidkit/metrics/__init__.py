"""Scores estimated events against reference events, and embeddings against label paths.

`reference` always comes before `estimated`. Each is a mapping from a recording's name to its events, or one
recording's events. Times are seconds, and ratios run from 0 to 1. The single metrics compare names and labels exactly;
`evaluate` first pairs the names and aligns the labels.
"""

from seidkit.metrics.collars import event_scores
from seidkit.metrics.episodes import EpisodicScores, Mean, episodic_scores
from seidkit.metrics.evaluation import Criteria, Evaluation, evaluate
from seidkit.metrics.frames import evaluate_scores
from seidkit.metrics.groups import Groups, GroupScores, group_scores
from seidkit.metrics.hierarchy import hierarchical_mistake, level_accuracy
from seidkit.metrics.intersections import intersection_scores
from seidkit.metrics.labels import Alignment, align_labels
from seidkit.metrics.pairing import Pairing, pair_recordings
from seidkit.metrics.roc import Psds, psds
from seidkit.metrics.scores import Counts, Scores
from seidkit.metrics.segments import segment_scores
from seidkit.metrics.verification import equal_error_rate

__all__ = [
    "Alignment",
    "Counts",
    "Criteria",
    "EpisodicScores",
    "Evaluation",
    "GroupScores",
    "Groups",
    "Mean",
    "Pairing",
    "Psds",
    "Scores",
    "align_labels",
    "episodic_scores",
    "equal_error_rate",
    "evaluate",
    "evaluate_scores",
    "event_scores",
    "group_scores",
    "hierarchical_mistake",
    "intersection_scores",
    "level_accuracy",
    "pair_recordings",
    "psds",
    "segment_scores",
]
