import numpy as np
import pytest

from seidkit import Detector, Settings, frame_scores
from seidkit.engine import analysis
from seidkit.errors import OntologyError
from seidkit.scores.trials import Trial, with_thresholds


@pytest.fixture(scope="module")
def scores(sample):
    return frame_scores(Detector(), sample, 16_000)


def test_frames_cover_the_recording(scores):
    assert (scores.edges_s[0], scores.edges_s[-1]) == (0, pytest.approx(16.5, abs=0.02))
    assert scores.values.shape == (len(scores.times_s), len(scores.labels))
    assert 0 <= scores.values.min() <= scores.values.max() <= 1


@pytest.mark.parametrize(
    ("label", "start", "end"), [("speech", 0.7, 2.3), ("music", 7.8, 11.3), ("smoke_alarm", 12.8, 15.3)]
)
def test_a_label_scores_highest_where_it_sounds(scores, label, start, end):
    assert start - 0.1 <= scores.times_s[scores[label].argmax()] <= end + 0.1
    assert scores[label].max() > 0.5


def test_a_label_never_scores_above_the_track_that_times_it(scores):
    assert (scores["smoke_alarm"] <= scores["emergency"] + 1e-6).all()


def test_scores_do_not_depend_on_the_block_size(scores, sample, monkeypatch):
    monkeypatch.setattr(analysis, "BLOCK_S", 1)
    np.testing.assert_allclose(frame_scores(Detector(), sample, 16_000).values, scores.values, atol=0.011)


def test_settings_choose_the_labels(scores, sample):
    narrow = frame_scores(Detector(settings=Settings(labels=["alarm"], level=2)), sample[:8000], 16_000)
    assert narrow.labels == ("alarm", "emergency", "alert", "hazard")
    assert not {"unknown", "female_speech"} & set(scores.labels)


@pytest.mark.filterwarnings("ignore")
def test_an_enrolled_label_has_scores(sample):
    detector = Detector()
    detector.enroll("kitchen_alarm", sample[200_000:250_000], 16_000)
    enrolled = frame_scores(detector, sample, 16_000)
    assert enrolled["kitchen_alarm"][enrolled.times_s > 12].max() > 0.5 > enrolled["kitchen_alarm"][:100].max()


def test_no_audio_gives_no_frames():
    assert len(frame_scores(Detector(), np.zeros(0, np.float32), 16_000)["speech"]) == 0


def test_a_misspelt_label_gets_a_suggestion(scores):
    with pytest.raises(OntologyError, match="did you mean 'speech'"):
        scores["speach"]


def test_scores_become_a_dataframe(scores):
    assert scores.to_dataframe().loc[scores.times_s[70], "speech"] == scores["speech"][70]


def test_a_trial_gives_the_events_that_a_detector_with_its_settings_would(sample):
    detector, thresholds, cut = Detector(), {"alarm": 0.1, "music": 0.99}, sample[:225_003]
    detector.detect(cut, 16_000, observers=[trial := Trial(with_thresholds(detector.rules, thresholds))])
    expected = Detector(settings=Settings(thresholds=thresholds)).detect(cut, 16_000)
    assert set(trial.finish(len(cut) / 16_000)) == set(expected) != set()
