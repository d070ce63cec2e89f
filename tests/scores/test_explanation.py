import numpy as np
import pytest

from seidkit import Detector, Settings, explain
from seidkit.errors import SettingsError


def explained(label, samples, **settings):
    return explain(Detector(settings=Settings(**settings)), label, samples, 16_000)


def test_a_reported_label_shows_its_best_event(sample):
    explanation = explained("speech", sample[:56_000], thresholds={"speech": 0.6})
    (event,) = explanation.events
    assert str(explanation).splitlines()[:2] == [
        "speech: 1 event, threshold 0.60",
        f"  best score {event.score:.2f}, from {event.start:.2f} to {event.end:.2f} s",
    ]
    assert not event.start <= explanation.missed.time <= event.end


def test_a_missed_label_has_its_best_score_its_time_and_a_threshold_that_works(sample):
    slow = {"smoothing_s": {"speech": 2}}
    explanation = explained("speech", sample[:26_000], thresholds={"speech": 0.9}, **slow)
    assert (explanation.events, explanation.threshold, explanation.reason) == ((), 0.9, "that is below its threshold")
    assert (explanation.missed.score, explanation.missed.time) == pytest.approx((0.45, 1.6), abs=0.15)
    assert f"--threshold speech={explanation.remedy} would report it" in str(explanation)
    assert explained("speech", sample[:26_000], thresholds={"speech": explanation.remedy}, **slow).events


@pytest.mark.parametrize(
    ("label", "settings", "reason"),
    [
        ("speech", {"labels": ["music"]}, "the settings leave it out"),
        ("dog", {"level": 1}, "the settings leave it out"),
        ("female_speech", {}, "only on request"),
        ("speech", {"min_durations_s": {"speech": 5}}, "too briefly"),
        ("jackhammer", {}, "nothing sounded like it"),
    ],
)
def test_the_reason_names_the_hurdle(sample, label, settings, reason):
    explanation = explained(label, sample[:48_000], **settings)
    assert reason in explanation.reason
    assert (explanation.events, explanation.remedy) == ((), None)


def test_silence_scores_nothing():
    assert explained("siren", np.zeros(8000, np.float32)).missed.score == 0


def test_no_audio_has_no_best_moment():
    assert explained("siren", np.zeros(0, np.float32)).missed is None


def test_a_misspelt_label_gets_a_suggestion(sample):
    with pytest.raises(SettingsError, match="did you mean 'siren'"):
        explained("sirene", sample)
