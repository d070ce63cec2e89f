"""The polyphonic sound detection score, PSDS (Bilen et al., 2020): the area under a ROC of intersections."""

from collections.abc import Iterable, Iterator

import attrs
import numpy as np

from seidkit.errors import EvaluationError
from seidkit.metrics.comparison import Comparison, Doubles, Durations, Events, Spans, compare, require
from seidkit.metrics.intersections import Overlaps

MAX_LABELS = 2_000
MAX_THRESHOLDS = 50


@attrs.frozen
class Psds:
    """The score, and its curve: from each effective rate of false positives on, the effective recall."""

    score: float
    operating_points: int
    false_per_hour: tuple[float, ...] = attrs.field(repr=False)
    recall: tuple[float, ...] = attrs.field(repr=False)


def psds(
    reference: Events,
    *estimated: Events,
    durations_s: Durations,
    dtc: float = 0.5,
    gtc: float = 0.5,
    cttc: float = 0.3,
    alpha_ct: float = 0.0,
    alpha_st: float = 0.0,
    max_false_per_hour: float = 100.0,
) -> Psds:
    """Each of `estimated` is an operating point, and gives more where its events' scores differ: 50 at most.

    `dtc` and `gtc` are those of `intersection_scores`. A false estimate is also a cross-trigger where another label
    covers `cttc` of it. `alpha_ct` weighs cross-triggers, and `alpha_st` the spread of recall between labels.
    Only the reference's labels count.
    """
    require("the number of estimates", len(estimated), 1)
    comparisons = (compare(reference, events) for events in estimated)
    return psds_of(comparisons, durations_s, dtc, gtc, cttc, alpha_ct, alpha_st, max_false_per_hour)


def psds_of(
    comparisons: Iterable[Comparison],
    durations_s: Durations,
    dtc: float,
    gtc: float,
    cttc: float,
    alpha_ct: float,
    alpha_st: float,
    max_false_per_hour: float,
) -> Psds:
    require("alpha_ct", alpha_ct, 0, 1)
    require("alpha_st", alpha_st, 0)
    require("max_false_per_hour", max_false_per_hour, 1e-6)
    points = [
        _rates(Overlaps.between(both.reference, spans), both.seconds(durations_s).sum(), dtc, gtc, cttc, alpha_ct)
        for both in comparisons
        for spans in _operating_points(both, durations_s)
    ]
    rates, recalls = np.array(points).transpose(1, 2, 0)
    steps, recall = _curve(rates, recalls, alpha_st, max_false_per_hour)
    area = np.diff(steps, append=max_false_per_hour) @ recall
    return Psds(float(area / max_false_per_hour), len(points), tuple(steps.tolist()), tuple(recall.tolist()))


def _operating_points(both: Comparison, durations_s: Durations) -> Iterator[Spans]:
    """The estimates that reach each threshold. Thresholds are spread evenly over the distinct scores."""
    labels = np.unique(both.reference.lasting().label)
    if not 1 <= len(labels) <= MAX_LABELS:
        raise EvaluationError(f"the reference has events of {len(labels)} labels; PSDS needs 1 to {MAX_LABELS:,}")
    within = both.estimated.start < both.seconds(durations_s)[both.estimated.recording]
    spans = both.estimated[within & np.isin(both.estimated.label, labels)]
    scores = np.unique(spans.score) if len(spans) else np.zeros(1)
    for at in np.linspace(0, len(scores) - 1, min(len(scores), MAX_THRESHOLDS)).round().astype(int):
        yield spans[spans.score >= scores[at]]


def _rates(overlaps: Overlaps, seconds: float, dtc: float, gtc: float, cttc: float, alpha_ct: float) -> Doubles:
    """Two rows, with an entry for each of the reference's labels: effective false positives per hour, and recall."""
    found, false = overlaps.judge(dtc, gtc)
    label = overlaps.reference.label
    events, label_seconds = np.bincount(label), np.bincount(label, overlaps.reference.duration)
    size, present = len(events), events > 0
    own, other = overlaps.cross_triggers(false, cttc)
    crossing = np.bincount(own, 3600 / label_seconds[other], size) / max(present.sum() - 1, 1)
    rate = np.bincount(overlaps.estimated.label[false], minlength=size) * 3600 / seconds + alpha_ct * crossing
    return np.array([rate[present], np.bincount(label, found)[present] / events[present]])


def _curve(rates: Doubles, recalls: Doubles, alpha_st: float, limit: float) -> tuple[Doubles, Doubles]:
    """The labels' mean recall less `alpha_st` deviations, at each rate where any label's recall may step up."""
    steps = np.unique(np.append(rates[rates < limit], 0.0))
    labels = list(zip(rates, recalls, strict=True))
    mean = sum((_best_recall(*label, steps) for label in labels), np.zeros_like(steps)) / len(labels)
    variance = sum((_best_recall(*label, steps) - mean) ** 2 for label in labels) / len(labels)
    return steps, np.maximum(mean - alpha_st * np.sqrt(variance), 0)


def _best_recall(rates: Doubles, recalls: Doubles, steps: Doubles) -> Doubles:
    """At each step, the best recall of one label's operating points that stay within that rate."""
    best = np.zeros(len(steps) + 1)
    np.maximum.at(best, np.searchsorted(steps, rates), recalls)
    return np.maximum.accumulate(best[:-1])
