"""Segment-based scores (Mesaros et al., 2016): which labels are active in each slice of time."""

import numpy as np

from seidkit.arrays import Ints
from seidkit.kernel import kernel
from seidkit.metrics.comparison import Comparison, Durations, Events, Spans, compare, require
from seidkit.metrics.scores import Scores


def segment_scores(
    reference: Events, estimated: Events, *, segment_s: float = 1.0, durations_s: Durations | None = None
) -> Scores:
    """A label is active in every segment that one of its events touches.

    Without `durations_s` a recording ends with its last event, which lowers the count of true negatives.
    """
    require("segment_s", segment_s, 1e-4)
    both = compare(reference, estimated)
    spans = both.reference.followed_by(both.estimated)
    lengths = _lengths(both, spans, segment_s, durations_s)
    track = 2 * spans.label + (np.arange(len(spans)) >= len(both.reference))
    counts, substitutions = _count(_edges(spans, segment_s, lengths), track, len(both.labels))
    _, false_negatives, false_positives, true_positives = counts.T
    true_negatives = lengths.sum() - true_positives - false_positives - false_negatives
    return Scores.from_counts(
        both.labels, [true_positives, false_positives, false_negatives, true_negatives], substitutions
    )


def _lengths(both: Comparison, spans: Spans, segment_s: float, durations_s: Durations | None) -> Ints:
    """Each recording's number of segments."""
    if durations_s is None:
        seconds = np.zeros(len(both.recordings))
        np.maximum.at(seconds, spans.recording, spans.end)
    else:
        seconds = both.seconds(durations_s)
    return np.ceil(seconds / segment_s).astype(np.int64)


def _edges(spans: Spans, segment_s: float, lengths: Ints) -> Ints:
    """The segments where events begin, then those after their ends, with the recordings laid end to end."""
    edges = np.array([np.floor(spans.start / segment_s), np.ceil(spans.end / segment_s)], dtype=np.int64)
    placed: Ints = np.minimum(edges, lengths[spans.recording]) + (np.cumsum(lengths) - lengths)[spans.recording]
    return placed.ravel()


def _count(edges: Ints, track: Ints, labels: int) -> tuple[Ints, int]:
    order = np.argsort(edges, kind="stable")
    steps = np.repeat([1, -1], len(track))
    counts = np.zeros((labels, 4), dtype=np.int64)
    depth, since = np.zeros(2 * labels, dtype=np.int64), np.zeros(labels, dtype=np.int64)
    return counts, _sweep(edges[order], np.tile(track, 2)[order], steps[order], depth, since, counts)


@kernel
def _sweep(edges: Ints, track: Ints, steps: Ints, depth: Ints, since: Ints, counts: Ints) -> int:
    """Visits edges, not segments, so that 20 ms costs no more than 1 s. Returns the substitutions.

    A label's state is 1 while only the reference has it, 2 while only the estimate has it, and 3 while both do.
    `counts[label, state]` receives the segments spent in each.
    """
    missed = extra = substitutions = previous = 0
    for at in range(len(edges)):
        substitutions += min(missed, extra) * (edges[at] - previous)
        label, previous = track[at] // 2, edges[at]
        before = (depth[2 * label] > 0) + 2 * (depth[2 * label + 1] > 0)
        counts[label, before] += edges[at] - since[label]
        since[label] = edges[at]
        depth[track[at]] += steps[at]
        after = (depth[2 * label] > 0) + 2 * (depth[2 * label + 1] > 0)
        missed += int(after == 1) - int(before == 1)
        extra += int(after == 2) - int(before == 2)
    return substitutions
