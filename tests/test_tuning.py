import pytest
import soundfile

from seidkit import Detector, Event, Settings, metrics, tune
from seidkit.errors import EvaluationError


@pytest.fixture
def folder(tmp_path, sample):
    """Speech so brief that, smoothed over two seconds, it scores about a half."""
    soundfile.write(tmp_path / "a.wav", sample[:26_000], 16_000)
    return tmp_path


def test_a_threshold_that_misses_is_lowered_and_the_reported_f1_is_what_detect_then_gives(folder):
    reference = {"a": [Event("speech", 0.7, 1.6)]}
    settings = Settings(thresholds={"speech": 0.95}, smoothing_s={"speech": 2})
    tuning = tune(Detector(settings=settings), reference, folder)
    choice = tuning.choices["speech"]
    assert (choice.events, choice.old_threshold, choice.old_f1, choice.f1) == (1, 0.95, 0, 1)
    assert 0.1 < choice.threshold < 0.5
    assert (tuning.settings.thresholds, tuning.settings.smoothing_s) == ({"speech": choice.threshold}, {"speech": 2})
    found = Detector(settings=tuning.settings).detect(folder / "a.wav")
    assert metrics.evaluate(reference, {"a": found}, ignore_others=True).segment.overall.f1 == 1


def test_a_threshold_that_gives_false_alarms_is_raised(folder, sample):
    soundfile.write(folder / "b.wav", sample[:48_000], 16_000)
    settings = Settings(thresholds={"speech": 0.1}, smoothing_s={"speech": 2})
    tuning = tune(Detector(settings=settings), {"a": [], "b": [Event("speech", 0.7, 2.3)]}, folder)
    assert tuning.choices["speech"].old_f1 < tuning.choices["speech"].f1 == 1
    assert 0.4 < tuning.settings.thresholds["speech"] < 0.9


def test_a_threshold_that_cannot_be_bettered_is_left_alone(folder):
    assert tune(Detector(), {"a": [Event("speech", 0.7, 1.6)]}, folder).settings == Settings()


def test_labels_are_renamed_and_what_is_left_out_is_noted(folder):
    (folder / "bad.wav").write_text("not audio")
    (folder / "new.wav").write_text("never opened")
    reference = {"a": [Event("Rede", 0.7, 1.6), Event("zebra", 0, 1)], "bad": [Event("dog", 0, 1)], "gone": []}
    tuning = tune(Detector(), reference, folder, renames={"rede": "speech"})
    assert list(tuning.choices) == ["speech"]
    assert [note.split("(")[-1] for note in tuning.notes] == [f"{folder / 'new.wav'})", "gone)", "zebra)"]
    assert ["bad.wav" in error for error in tuning.errors] == [True]


@pytest.mark.parametrize(
    ("events", "message"), [([Event("zebra", 0, 1)], r"none of the labels \(zebra\)"), ([], "no labelled")]
)
def test_a_reference_with_nothing_to_tune_is_refused(folder, events, message):
    with pytest.raises(EvaluationError, match=message):
        tune(Detector(), {"a": events}, folder)
