import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seidkit import formats
from seidkit.events import Event
from seidkit.metrics import evaluate, event_scores, segment_scores

pytestmark = pytest.mark.filterwarnings("ignore:invalid escape sequence")  # in dcase_util

LABELS = ["a", "b", "c"]

# Tenths of a second put many edges exactly on a collar or a segment's border.
times = st.integers(0, 30).map(lambda tenths: tenths / 10) | st.floats(0, 3)
events = st.lists(
    st.builds(lambda label, start, length: Event(label, start, start + length), st.sampled_from(LABELS), times, times),
    max_size=12,
)
recordings = st.lists(st.tuples(events, events), min_size=1, max_size=3).map(
    lambda pairs: [{str(number): pair[side] for number, pair in enumerate(pairs)} for side in (0, 1)]
)


def assert_same_counts(scores, peer):
    for label, counts in scores.by_label.items():
        theirs = peer.class_wise[label]
        assert (counts.true_positives, counts.false_positives, counts.false_negatives) == (
            theirs["Ntp"],
            theirs["Nfp"],
            theirs["Nfn"],
        )
    assert (scores.overall.true_positives, scores.overall.references) == (peer.overall["Ntp"], peer.overall["Nref"])
    assert scores.substitutions == peer.overall.get("S", peer.overall.get("Nsubs"))
    if scores.overall.references:
        assert scores.error_rate == pytest.approx(peer.overall_error_rate()["error_rate"])


@given(recordings, st.sampled_from([0.02, 0.3, 1.0]), st.sampled_from([None, 2.5, 10.0]))
def test_segment_counts_equal_sed_evals(sed_eval, sed_eval_scores, sides, segment_s, duration):
    scores = segment_scores(*sides, segment_s=segment_s, durations_s=duration)
    scorer = sed_eval.SegmentBasedMetrics(list(scores.by_label), segment_s)
    peer = sed_eval_scores(scorer, *sides, evaluated_length_seconds=duration)
    assert_same_counts(scores, peer)
    assert scores.overall.true_negatives == peer.overall["Ntn"]


@given(recordings, st.sampled_from([0.1, 0.2, 1.0]), st.sampled_from([None, 0.2, 0.5]))
def test_event_counts_equal_sed_evals(sed_eval, sed_eval_scores, sides, collar_s, end_share):
    scorer = sed_eval.EventBasedMetrics(
        LABELS, t_collar=collar_s, evaluate_offset=bool(end_share), percentage_of_length=end_share or 0.5
    )
    assert_same_counts(event_scores(*sides, collar_s=collar_s, end_share=end_share), sed_eval_scores(scorer, *sides))


def test_crowded_events_are_matched_and_substituted_as_by_sed_eval(sed_eval, sed_eval_scores):
    dice = random.Random(0)
    for _ in range(60):
        starts = [[dice.uniform(0, 3) for _ in range(30)] for _ in range(2)]
        sides = [{"x": [Event(dice.choice("ab"), at, at + dice.uniform(0.5, 1)) for at in side]} for side in starts]
        assert_same_counts(event_scores(*sides), sed_eval_scores(sed_eval.EventBasedMetrics(["a", "b"]), *sides))


@pytest.fixture
def case(shared):
    return lambda name: formats.read(shared / "data/annotations/sed_eval/sound_event" / f"{name}.txt")


@pytest.mark.parametrize(("duration", "accuracy"), [(None, 0.84244791666), (1200, 0.9719907407407408)])
def test_the_street_recordings_give_sed_evals_published_figures(case, duration, accuracy):
    scores = segment_scores(case("street_fold1_reference"), case("street_fold1_detected"), durations_s=duration)
    assert (scores.overall.accuracy, scores.error_rate) == pytest.approx((accuracy, 1.0616698292220115))


def test_a_file_without_events_counts_its_false_alarms_as_published(case):
    reference = case("binary1") | case("binary2")
    result = evaluate(reference, {name: case(f"{name}_detected")[f"{name}_detected"] for name in reference})
    segments = result.segment.overall
    assert (segments.accuracy, segments.balanced_accuracy, segments.recall, segments.specificity) == pytest.approx(
        (2 / 3, 0.75, 1, 0.5)
    )
    assert (segments.f1, result.segment.error_rate) == pytest.approx((2 / 3, 1))
    assert (result.event.overall.f1, result.event.error_rate) == pytest.approx((2 / 3, 1))


def test_the_other_published_cases_agree(case):
    cries = event_scores(case("binary5"), case("binary5_detected"))
    assert (cries.error_rate, cries.overall.f1) == (1.5, 0)
    same = segment_scores(case("audioset1"), case("audioset1_detected"))
    assert (same.overall.accuracy, same.error_rate, same.overall.f1) == (1, 0, 1)
