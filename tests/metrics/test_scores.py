import pytest

from seidkit.errors import EvaluationError
from seidkit.events import Event
from seidkit.metrics import Counts, Groups, event_scores, group_scores, intersection_scores, segment_scores

COUNTING = [segment_scores, event_scores, intersection_scores]


def speech(*spans):
    return [Event("speech", *span) for span in spans]


@pytest.mark.parametrize("metric", COUNTING)
def test_a_wholly_missed_label_counts_as_zero(metric):
    assert metric([Event("cat", 0, 1), Event("dog", 2, 3)], [Event("cat", 0, 1)]).macro_f1 == 0.5


@pytest.mark.parametrize("metric", COUNTING)
def test_a_recording_without_events_counts_its_false_alarms(metric):
    scores = metric({"calm": []}, {"calm": [Event("dog", 0, 1)]})
    assert (scores.overall.false_positives, scores.overall.f1, scores.error_rate) == (1, 0, None)


@pytest.mark.parametrize("metric", [*COUNTING, group_scores])
def test_nothing_against_nothing_has_no_labels(metric):
    assert metric({}, {}).by_label == metric([], []).by_label == {}


@pytest.mark.parametrize("metric", COUNTING)
def test_events_of_different_recordings_never_meet(metric):
    scores = metric({"a": speech((0, 1)), "b": []}, {"b": speech((0, 1))}).overall
    assert (scores.true_positives, scores.false_positives, scores.false_negatives) == (0, 1, 1)


def test_matching_is_optimal_where_first_come_would_lose_a_pair():
    assert event_scores(speech((1.0, 3), (1.5, 3)), speech((1.25, 3), (0.8, 3)), collar_s=0.3).overall == Counts(
        2, 0, 0
    )


def test_the_right_time_with_a_wrong_label_is_one_error():
    scores = event_scores([Event("cat", 0, 1)], [Event("dog", 0, 1)])
    assert (scores.substitutions, scores.deletions, scores.insertions, scores.error_rate) == (1, 0, 0, 1)


def test_a_month_of_millisecond_segments_needs_no_memory():
    assert segment_scores(speech((0, 2e6)), speech((1e6, 3e6)), segment_s=1e-3).overall == Counts(
        10**9, 10**9, 10**9, 0
    )


def test_fragments_add_up_to_an_intersection_but_repeats_do_not():
    assert intersection_scores(speech((0, 10)), speech((0, 3), (4, 7))).overall == Counts(1, 0, 0)
    assert intersection_scores(speech((0, 10)), speech((0, 3), (0, 3))).overall == Counts(0, 0, 1)


def test_a_split_reference_is_one_group():
    scores = group_scores(speech((1, 5)), speech((1.25, 3), (3.5, 6)))
    assert scores.by_label == {"speech": Groups(1, pytest.approx(3.25 / 5), 0.25, 0, 0)}


def test_merged_references_are_one_group_and_an_early_start_is_a_front_miss():
    assert group_scores(speech((1, 2), (3, 4)), speech((0, 4))).overall == Groups(1, 0.5, 1, 0, 0)


def test_events_that_only_touch_or_differ_in_label_are_not_grouped():
    scores = group_scores(speech((0, 1)), [*speech((1, 2)), Event("music", 0, 1)])
    assert scores.by_label == {"speech": Groups(0, None, None, 1, 1), "music": Groups(0, None, None, 1, 0)}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: event_scores({"a": []}, {"b": []}), "'b' has no reference"),
        (lambda: event_scores({"a": speech((2, 1))}, {}), "'a' has speech 2.00-1.00 s.*times must rise"),
        (lambda: event_scores(speech((0, float("nan"))), []), "times must rise"),
        (lambda: event_scores([], [], collar_s=-1), "collar_s is -1; it must be 0 or more"),
        (lambda: segment_scores([], [], segment_s=0), "segment_s is 0"),
        (lambda: intersection_scores([], [], dtc=50), "dtc is 50; it must be from 0 to 1"),
        (lambda: event_scores(*[speech((0, 1)) * 5000] * 2), "25,000,000 pairs of events coincide"),
        (lambda: event_scores(dict.fromkeys(map(str, range(1001)), speech((0, 1)) * 5000), {}), "5,005,000 events"),
    ],
)
def test_bad_or_oversized_input_is_refused_with_its_cause(call, message):
    with pytest.raises(EvaluationError, match=message):
        call()
