import math
import random

import pytest

from seidkit import formats
from seidkit.errors import EvaluationError
from seidkit.events import Event
from seidkit.metrics import intersection_scores, psds

pytestmark = pytest.mark.filterwarnings("ignore:::psds_eval.psds")


@pytest.mark.parametrize(
    ("reference", "estimated", "durations", "expected"),
    [
        ("test_1.gt", "test_1.det", "test.metadata", 0.9142857142857143),
        ("test_2.gt", "test_2.det", "test.metadata", 0.29047619047619044),
        ("test_3.gt", "test_3.det", "test.metadata", 0.6238095238095237),
        ("test_4.gt", "test_4.det", "test.metadata", 0.5),
        ("Y23R6_ppquxs_247.000_257000.gt", "Y23R6_ppquxs_247.000_257000.det", "test.metadata", 0.6089285714285714),
        (
            "baseline_validation_gt.csv",
            "baseline_validation_AA_0.005.csv",
            "baseline_validation_metadata.csv",
            0.0044306914546640595,
        ),
    ],
)
def test_psds_equals_psds_evals_published_figures(shared, reference, estimated, durations, expected):
    folder = shared / "data/annotations/psds_eval/tests/data"
    durations_s = formats.read_durations(folder / durations)
    # psds_eval takes every recording with a duration as part of the test, with or without events.
    truth = {name: [] for name in durations_s} | formats.read(folder / reference)
    assert psds(truth, formats.read(folder / estimated), durations_s=durations_s).score == pytest.approx(
        expected, abs=1e-12
    )


def scene(dice):
    edges = {label: sorted(dice.uniform(0, 60) for _ in range(10)) for label in "abc"}
    return [
        Event(label, *times[at : at + 2], dice.choice([0.2, 0.5, 0.9]))
        for label, times in edges.items()
        for at in range(0, 10, 2)
    ]


def table(annotations, threshold=0):
    import pandas

    rows = [
        (name, e.start, e.end, e.label) for name, events in annotations.items() for e in events if e.score >= threshold
    ]
    return pandas.DataFrame(rows, columns=["filename", "onset", "offset", "event_label"])


@pytest.mark.parametrize(
    ("dtc", "gtc", "alpha_ct", "alpha_st"), [(0.5, 0.5, 0, 0), (0.7, 0.3, 0, 0.5), (0.1, 0.1, 0.5, 1)]
)
def test_psds_and_intersection_f1_equal_psds_evals_on_random_scenes(psds_eval, dtc, gtc, alpha_ct, alpha_st):
    dice = random.Random(dtc)
    reference, estimated = ({name: scene(dice) for name in "wxyz"} for _ in range(2))
    metadata = table(reference)[["filename"]].drop_duplicates().assign(duration=60.0)
    peer = psds_eval.PSDSEval(dtc, gtc, 0.3, ground_truth=table(reference), metadata=metadata)
    for threshold in (0.2, 0.5, 0.9):
        peer.add_operating_point(table(estimated, threshold))
    options = {"dtc": dtc, "gtc": gtc, "alpha_ct": alpha_ct, "alpha_st": alpha_st, "max_false_per_hour": 1000}
    ours = psds(reference, estimated, durations_s=60, **options)
    assert 0 < ours.score == pytest.approx(peer.psds(alpha_ct, alpha_st, 1000).value)
    f1 = {
        label: counts.f1
        for label, counts in intersection_scores(reference, estimated, dtc=dtc, gtc=gtc).by_label.items()
    }
    theirs = peer.compute_macro_f_score(table(estimated))[1]
    assert f1 == pytest.approx({label: 0 if math.isnan(figure) else figure for label, figure in theirs.items()})


DOGS = [Event("dog", 0, 1), Event("dog", 10, 11)]


def test_scores_give_the_operating_points_that_separate_estimates_would():
    sure, false, unsure = Event("dog", 0, 1, 0.9), Event("dog", 5, 6, 0.4), Event("dog", 10, 11, 0.4)
    scored = psds(DOGS, [sure, false, unsure], durations_s=144)
    assert (scored.false_per_hour, scored.recall, scored.score) == ((0, 25), (0.5, 1), 0.875)
    assert psds(DOGS, DOGS[:1], [*DOGS, Event("dog", 5, 6)], durations_s=144) == scored


def test_no_estimates_score_zero():
    assert psds(DOGS, [], durations_s=60).score == 0


def test_psds_needs_reference_events_and_every_duration():
    with pytest.raises(EvaluationError, match="events of 0 labels"):
        psds([], DOGS, durations_s=60)
    with pytest.raises(EvaluationError, match="durations lack the recording 'b'"):
        psds({"a": DOGS, "b": []}, {}, durations_s={"a": 60})
