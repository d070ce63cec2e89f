import re

import numpy as np
import pytest

from seidkit import Event, metrics
from seidkit.errors import EvaluationError
from seidkit.metrics.frames import THRESHOLDS
from seidkit.scores import FrameScores


def frames(step_s=1.0, **columns):
    values = np.array(list(columns.values()), np.float32).T
    return FrameScores(tuple(columns), np.arange(len(values) + 1) * step_s, values)


def test_psds_finds_the_threshold_that_separates_a_sound_from_a_false_alarm():
    result = metrics.evaluate_scores(
        {"a": [Event("dog", 1, 3)]}, {"a.wav": frames(dog=[0, 0.3, 0.3, 0, 0.2], cat=[1] * 5)}
    )
    assert (result.psds.score, result.psds.operating_points) == (1, 50)
    assert result.segment.overall == metrics.Counts(0, 0, 2, 3)


def test_a_false_alarm_that_outscores_the_sound_costs_its_rate():
    scores = {"a": frames(36, dog=[0.6, 0, 0.9, 0, 0])}
    assert metrics.evaluate_scores({"a": [Event("dog", 0, 36)]}, scores).psds.score == pytest.approx(0.8)
    assert metrics.evaluate_scores({"a": [Event("dog", 0, 36)]}, scores, durations_s=360).psds.score == pytest.approx(
        0.9
    )


def test_psds_equals_that_of_the_events_at_each_threshold():
    random = np.random.default_rng(0)
    reference = {name: [Event("dog", 30, 90), Event("cat", 60, 150)] for name in "ab"}
    scores = {name: frames(30, dog=random.random(20), cat=random.random(20)) for name in "ab"}

    def runs(table, threshold):
        marks = {label: "".join("01"[int(x >= threshold)] for x in table[label]) for label in table.labels}
        return [Event(k, 30 * m.start(), 30 * m.end()) for k, text in marks.items() for m in re.finditer("1+", text)]

    points = [{name: runs(table, threshold) for name, table in scores.items()} for threshold in THRESHOLDS]
    expected = metrics.psds(reference, *points, durations_s=600, alpha_ct=0.5, alpha_st=1).score
    criteria = metrics.Criteria(alpha_ct=0.5, alpha_st=1)
    assert metrics.evaluate_scores(reference, scores, criteria=criteria).psds.score == pytest.approx(expected)
    assert 0 < expected < 1


def test_columns_mapped_to_one_label_count_by_their_highest():
    scores = {"a": frames(dog=[0.9, 0, 0], cat=[0, 0.9, 0])}
    result = metrics.evaluate_scores({"a": [Event("Pet", 0, 2)]}, scores, renames={"dog": "pet", "cat": "pet"})
    assert result.event.by_label["Pet"].f1 == 1


def test_a_recording_without_scores_needs_a_duration():
    reference = {"a": [Event("dog", 0, 1)], "b": [Event("dog", 0, 1)]}
    with pytest.raises(EvaluationError, match="'b' has no scores"):
        metrics.evaluate_scores(reference, {"a": frames(dog=[1, 0])})
    assert metrics.evaluate_scores(reference, {"a": frames(dog=[1, 0])}, durations_s=2).psds.score == 0.5
