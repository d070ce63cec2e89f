import numpy as np
import pytest

from seidkit.errors import EvaluationError
from seidkit.metrics import Mean, episodic_scores, equal_error_rate, hierarchical_mistake, level_accuracy

SIREN, SMOKE = ("alarm", "emergency", "siren"), ("alarm", "emergency", "smoke_alarm")
BELL, MUSIC = ("alarm", "home", "doorbell"), ("music",)


def test_accuracy_falls_with_each_level():
    assert level_accuracy([SIREN] * 4, [SIREN, SMOKE, BELL, MUSIC]) == (0.75, 0.5, 0.25)


def test_a_shallow_reference_asks_for_no_more_than_itself():
    assert level_accuracy([("alarm",), SIREN], [SIREN, ("alarm",)]) == (1, 0.5, 0.5)


def test_a_mistake_costs_the_height_of_the_common_ancestor():
    assert [hierarchical_mistake([SIREN], [guess]) for guess in (SIREN, SMOKE, BELL, MUSIC)] == [None, 1, 2, 3]
    assert hierarchical_mistake([SIREN] * 3, [SIREN, SMOKE, BELL]) == 1.5


@pytest.mark.parametrize(
    ("genuine", "impostor", "rate"),
    [([1, 2], [3, 4], 0), ([3, 4], [1, 2], 1), ([1, 2, 3, 5], [4, 6, 7, 8], 0.25), ([1, 1], [1, 1, 1], 0.5)],
)
def test_the_equal_error_rate_is_where_the_two_errors_cross(genuine, impostor, rate):
    assert equal_error_rate([True] * len(genuine) + [False] * len(impostor), genuine + impostor) == rate


def test_siblings_that_look_alike_fail_only_at_the_lowest_level():
    centres = {SIREN: [0, 0], SMOKE: [0, 0], BELL: [1, 0], MUSIC: [9, 9]}
    paths = list(centres) * 10
    scores = episodic_scores(paths, [centres[path] for path in paths], ways=4, episodes=5)
    assert scores.accuracy == (Mean(1, 0), Mean(1, 0), Mean(0.75, 0))
    assert (scores.hierarchical_mistake, scores.classes) == (Mean(1, 0), 4)


def test_queries_come_from_other_recordings_than_the_support():
    # Each recording looks like itself, and its class's other recording looks like the other class.
    recordings = np.repeat([0, 1, 2, 3], 6)
    vectors = np.array([[1, 0], [-1, 0], [0, 1], [0, -1]])[recordings]
    paths = [(SIREN, MUSIC)[recording // 2] for recording in recordings]
    assert episodic_scores(paths, vectors, recordings=list(recordings), ways=2).accuracy[0] == Mean(0, 0)
    assert episodic_scores(paths, vectors, ways=2).accuracy[0].value > 0.2


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: level_accuracy(["siren"], ["siren"]), "'siren' is a label; give its path"),
        (lambda: level_accuracy([SIREN], []), "1 references and 0 estimates"),
        (lambda: equal_error_rate([True], [0.5]), "needs both"),
        (lambda: equal_error_rate([True, False], [0.5, np.nan]), "a finite distance"),
        (lambda: episodic_scores([SIREN] * 6, np.zeros((6, 2))), "1 classes have 5 examples"),
        (lambda: episodic_scores([SIREN] * 6, np.zeros(6)), r"shape \(6,\)"),
    ],
)
def test_input_that_cannot_be_scored_is_refused(call, message):
    with pytest.raises(EvaluationError, match=message):
        call()
