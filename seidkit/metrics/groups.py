"""Group matching, from the CNN14 paper: several estimates may answer one reference, and the other way round."""

from collections.abc import Mapping

import attrs
import numpy as np

from seidkit.arrays import Ints
from seidkit.metrics.comparison import Doubles, Events, Spans, compare
from seidkit.metrics.neighbours import merge


@attrs.frozen
class Groups:
    """The means are over the `matched` groups, and `None` without any. The false ones count events."""

    matched: int
    mean_iou: float | None
    mean_front_miss_s: float | None
    false_positives: int
    false_negatives: int


@attrs.frozen
class GroupScores:
    overall: Groups
    by_label: Mapping[str, Groups]


def group_scores(reference: Events, estimated: Events) -> GroupScores:
    """A group is a chain of overlapping events of one label. It is matched if both sides have an event in it.

    Its IoU is the time that both sides cover, over the time that either does. Its front miss is the distance between
    the two sides' first starts. Each event of an unmatched group is a false positive or a false negative.
    """
    both = compare(reference, estimated)
    truth, guess = both.reference.lasting(), both.estimated.lasting()
    groups, group = merge(truth.followed_by(guess))
    references, first_reference, reference_s = _side(truth, group[: len(truth)], len(groups))
    estimates, first_estimate, estimated_s = _side(guess, group[len(truth) :], len(groups))
    matched = (references > 0) & (estimates > 0)
    iou = np.clip((reference_s + estimated_s) / groups.duration - 1, 0, 1)  # a chain has no gaps
    front_miss = np.where(matched, np.abs(first_estimate - first_reference), 0)
    columns = matched, iou * matched, front_miss, estimates * ~matched, references * ~matched
    sums = np.array([np.bincount(groups.label, column, len(both.labels)) for column in columns])
    by_label = {label: _summary(*column) for label, column in zip(both.labels, sums.T.tolist(), strict=True)}
    return GroupScores(_summary(*sums.sum(axis=1).tolist()), by_label)


def _side(spans: Spans, group: Ints, groups: int) -> tuple[Ints, Doubles, Doubles]:
    """For each group: how many of these spans it holds, their first start, and the time that they cover."""
    first = np.full(groups, spans.start.max(initial=0))
    np.minimum.at(first, group, spans.start)
    stretches, stretch = merge(spans)
    owner = np.empty(len(stretches), dtype=np.int64)
    owner[stretch] = group
    return (
        np.bincount(group, minlength=groups),
        first,
        np.bincount(owner, stretches.duration, groups).astype(np.float64),
    )


def _summary(matched: float, iou: float, front_miss_s: float, false_positives: float, false_negatives: float) -> Groups:
    mean_iou, mean_front_miss_s = (iou / matched, front_miss_s / matched) if matched else (None, None)
    return Groups(int(matched), mean_iou, mean_front_miss_s, int(false_positives), int(false_negatives))
