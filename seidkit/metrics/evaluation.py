"""Every metric at once, on annotations as people and detectors really name and label them."""

from collections.abc import Collection, Mapping
from typing import Any

import attrs

from seidkit.errors import EvaluationError
from seidkit.formats import Annotations
from seidkit.metrics.collars import event_scores
from seidkit.metrics.comparison import Durations
from seidkit.metrics.groups import GroupScores, group_scores
from seidkit.metrics.intersections import intersection_scores
from seidkit.metrics.labels import Alignment, align_labels, listing
from seidkit.metrics.pairing import Pairing, are_lone_files, pair_recordings
from seidkit.metrics.roc import Psds, psds
from seidkit.metrics.scores import Scores
from seidkit.metrics.segments import segment_scores

PSDS_CRITERIA = ("dtc", "gtc", "cttc", "alpha_ct", "alpha_st", "max_false_per_hour")


@attrs.frozen(kw_only=True)
class Criteria:
    """The options of `segment_scores`, `event_scores`, `intersection_scores` and `psds`."""

    segment_s: float = 1.0
    collar_s: float = 0.2
    end_share: float | None = 0.5
    dtc: float = 0.5
    gtc: float = 0.5
    cttc: float = 0.3
    alpha_ct: float = 0.0
    alpha_st: float = 0.0
    max_false_per_hour: float = 100.0

    def pick(self, *names: str) -> dict[str, Any]:
        return {name: getattr(self, name) for name in names}


@attrs.frozen
class Evaluation:
    """`psds` needs the recordings' durations, and a reference with events."""

    criteria: Criteria
    pairing: Pairing
    alignment: Alignment
    segment: Scores
    event: Scores
    intersection: Scores
    group: GroupScores
    psds: Psds | None

    def as_dict(self) -> dict[str, Any]:
        """Plain values, for JSON."""
        return {
            "recordings": {"scored": len(self.alignment.reference), **attrs.asdict(self.pairing)},
            "labels": {"counted_as": self.alignment.counted_as, "others": self.alignment.others},
            "criteria": attrs.asdict(self.criteria),
            **{name: getattr(self, name).as_dict() for name in ("segment", "event", "intersection")},
            "group": attrs.asdict(self.group),
            "psds": attrs.asdict(self.psds) if self.psds else None,
        }


def evaluate(
    reference: Annotations,
    estimated: Annotations,
    *,
    criteria: Criteria | None = None,
    durations_s: Durations | None = None,
    renames: Mapping[str, str] | None = None,
    ignore_others: bool = False,
) -> Evaluation:
    """Pairs the recordings as `pair_recordings` does, aligns the labels as `align_labels` does, and scores them.

    An estimated recording without a reference is left out. A reference without an estimate is wholly missed.
    """
    pairing = pairing_of(reference, estimated, may_miss_all=not any(estimated.values()))
    paired = {name: estimated[other] for name, other in pairing.pairs.items()}
    alignment = align_labels(reference, paired, renames=renames, ignore_others=ignore_others)
    durations_s = None if durations_s is None else paired_durations(reference, durations_s)
    return score_all(criteria or Criteria(), pairing, alignment, durations_s)


def paired_durations(reference: Annotations, durations_s: Durations) -> Durations:
    if not isinstance(durations_s, Mapping):
        return durations_s
    return {name: durations_s[other] for name, other in pair_recordings(reference, durations_s).pairs.items()}


def pairing_of(reference: Annotations, estimated: Collection[str], *, may_miss_all: bool = False) -> Pairing:
    if not reference:
        raise EvaluationError("the reference names no recording")
    if are_lone_files(reference, estimated):
        return Pairing(dict(zip(reference, estimated, strict=True)), (), ())
    pairing = pair_recordings(reference, estimated)
    if not pairing.pairs and not may_miss_all:
        sides = f"the reference's recordings ({listing(reference)}) and the estimate's ({listing(estimated)})"
        raise EvaluationError(f"{sides} share no name; name each label file after its recording")
    return pairing


def score_all(criteria: Criteria, pairing: Pairing, alignment: Alignment, durations_s: Durations | None) -> Evaluation:
    sides = alignment.reference, alignment.estimated
    segment = segment_scores(*sides, segment_s=criteria.segment_s, durations_s=durations_s)
    event = event_scores(*sides, **criteria.pick("collar_s", "end_share"))
    intersection = intersection_scores(*sides, **criteria.pick("dtc", "gtc"))
    curve = None
    if durations_s is not None and intersection.overall.references:
        curve = psds(*sides, durations_s=durations_s, **criteria.pick(*PSDS_CRITERIA))
    return Evaluation(criteria, pairing, alignment, segment, event, intersection, group_scores(*sides), curve)
