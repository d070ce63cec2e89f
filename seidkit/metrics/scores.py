"""Hits and misses, and the ratios made of them. A ratio of nothing is 0."""

from collections.abc import Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from seidkit.arrays import Ints


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


@attrs.frozen
class Counts:
    """Only segments have true negatives, and so an accuracy and a specificity."""

    true_positives: int
    false_positives: int
    false_negatives: int
    true_negatives: int | None = None

    @property
    def references(self) -> int:
        return self.true_positives + self.false_negatives

    @property
    def precision(self) -> float:
        return _ratio(self.true_positives, self.true_positives + self.false_positives)

    @property
    def recall(self) -> float:
        return _ratio(self.true_positives, self.references)

    @property
    def f1(self) -> float:
        return _ratio(2 * self.true_positives, self.true_positives + self.false_positives + self.references)

    @property
    def specificity(self) -> float | None:
        if self.true_negatives is None:
            return None
        return _ratio(self.true_negatives, self.true_negatives + self.false_positives)

    @property
    def accuracy(self) -> float | None:
        if self.true_negatives is None:
            return None
        right = self.true_positives + self.true_negatives
        return _ratio(right, right + self.false_positives + self.false_negatives)

    @property
    def balanced_accuracy(self) -> float | None:
        return None if self.specificity is None else (self.recall + self.specificity) / 2

    def as_dict(self) -> dict[str, Any]:
        ratios = ("precision", "recall", "f1", "accuracy", "specificity", "balanced_accuracy")
        figures = {name: getattr(self, name) for name in ratios} | attrs.asdict(self)
        return {name: figure for name, figure in figures.items() if figure is not None}


@attrs.frozen
class Scores:
    """`overall` sums the labels' counts, so its ratios are micro averages.

    A substitution is a false positive and a false negative at one time, which the error rate counts once.
    """

    overall: Counts
    by_label: Mapping[str, Counts]
    substitutions: int = 0

    @classmethod
    def from_counts(cls, labels: Sequence[str], counts: Sequence[Ints], substitutions: int = 0) -> "Scores":
        """`counts` has an array for each field of `Counts`, with an entry for each label."""
        table = np.array(counts, dtype=np.int64)
        by_label = {label: Counts(*column) for label, column in zip(labels, table.T.tolist(), strict=True)}
        return cls(Counts(*table.sum(axis=1).tolist()), by_label, int(substitutions))

    @property
    def macro_f1(self) -> float:
        """The mean F1 of the labels in the reference. One that was wholly missed counts as 0."""
        figures = [counts.f1 for counts in self.by_label.values() if counts.references]
        return _ratio(sum(figures), len(figures))

    @property
    def deletions(self) -> int:
        return self.overall.false_negatives - self.substitutions

    @property
    def insertions(self) -> int:
        return self.overall.false_positives - self.substitutions

    @property
    def error_rate(self) -> float | None:
        """Substitutions, deletions and insertions per reference, if there is any reference."""
        references = self.overall.references
        return (self.substitutions + self.deletions + self.insertions) / references if references else None

    def as_dict(self) -> dict[str, Any]:
        names = ("macro_f1", "error_rate", "substitutions", "deletions", "insertions")
        by_label = {label: counts.as_dict() for label, counts in self.by_label.items()}
        return {
            "overall": self.overall.as_dict(),
            **{name: getattr(self, name) for name in names},
            "by_label": by_label,
        }
