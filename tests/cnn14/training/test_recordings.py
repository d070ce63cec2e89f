import attrs
import numpy as np
import pytest

from seidkit.errors import TrainingError
from seidkit.events import Event
from seidkit.training.recipe import Data
from seidkit_cnn14.training.batches import Batches
from seidkit_cnn14.training.options import FEATURES, Lab, Options
from seidkit_cnn14.training.recordings import Recordings, volume_db
from seidkit_cnn14.training.targets import IGNORED, row_classes

LABELS = ("speech", "music", "chime")
DATA = Data(validation_share=0)


def recordings(folder, data=DATA, labels=LABELS, **options):
    return Recordings(Lab(audio=folder, labels=folder, **options), labels, data, 16_000)


@pytest.mark.parametrize(("row_samples", "classes"), [(2, [0, 1, 1, 2, 0]), (10, [0])])
def test_a_row_takes_the_class_of_most_of_its_samples(row_samples, classes):
    events = [Event("speech", 3, 5), Event("music", 6, 7)]  # figure 2 of the paper
    assert row_classes(events, LABELS, rows=10 // row_samples, row_samples=row_samples, rate=1).tolist() == classes


def test_volume_is_the_90th_percentile_of_the_peaks_in_16_bit_steps():
    peaks = np.repeat([100, -10_000, 30_000], [80, 15, 5]) / 32768
    assert volume_db(np.c_[0 * peaks, peaks, 0 * peaks].ravel()) == pytest.approx(80)
    assert volume_db(np.zeros(0)) == volume_db(np.zeros(9)) == 0


def test_recordings_are_cut_into_10_s_clips_a_second_apart(lab):
    clips = [(recording.path.stem, offset / 16_000) for recording, offset in recordings(lab).clips]
    assert clips == [(name, second) for name in ("loud", "quiet") for second in (0, 1, 2)]


def test_the_volume_filter_keeps_recordings_whose_events_all_lie_within_it(lab):
    assert [recording.path.stem for recording in recordings(lab, volume_db=(60, 90)).training] == ["loud"]
    with pytest.raises(TrainingError, match="is left to train on"):
        recordings(lab, volume_db=(89, 90))


def test_a_batch_has_each_clips_classes_in_step_with_its_frames(lab):
    batch = Batches([(recordings(lab).draw, 1)], FEATURES, Options(clips=8))(np.random.default_rng(0))
    assert (batch["frames"].shape, batch["frames"].dtype) == ((8, 1024, 64), np.float32)
    onsets = (batch["classes"] == 3).argmax(1)
    assert set(onsets) == {100, 150, 200}
    for frames, onset in zip(batch["frames"], onsets, strict=True):
        assert frames[2 * onset + 2].max() > frames[2 * onset - 3].max() + 5
    assert np.all((batch["classes"] == IGNORED) == (np.arange(512) >= 500))


def test_a_label_that_the_model_lacks_is_refused_unless_it_is_renamed_or_dropped(lab):
    with pytest.raises(TrainingError, match=r"loud has the label 'chime', which is not in model\.labels"):
        recordings(lab, labels=("talk", "music"))
    renamed = recordings(lab, attrs.evolve(DATA, rename={"speech": "talk", "chime": ""}), ("talk", "music"))
    assert [event.label for event in renamed.events[renamed.training[0]]] == ["talk", "music"]


def test_labels_of_other_recordings_are_refused(lab):
    for path in lab.glob("*.txt"):
        path.rename(path.with_stem(f"old-{path.stem}"))
    with pytest.raises(TrainingError, match="labels no recording"):
        recordings(lab)
