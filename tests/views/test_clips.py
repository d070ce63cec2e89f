import numpy as np
import pytest
import soundfile

from seidkit import Event, save_clips
from seidkit.errors import OutputError

NOISE = np.random.default_rng(0).integers(-32768, 32768, (48_000 * 6, 2), np.int16)


def test_clips_hold_exactly_their_events_samples_across_blocks_and_overlaps(tmp_path):
    soundfile.write(audio := tmp_path / "street.wav", NOISE, 48_000)
    events = [Event("rain", 0, 6), Event("dog", 2.5, 3), Event("dog", 5.9, 7), Event("dog", 8, 9)]
    paths = save_clips(audio, events, tmp_path / "clips", channel=2)
    assert paths[1] == tmp_path / "clips/dog/street_0002.500-0003.000.wav"
    assert sorted(paths) == sorted((tmp_path / "clips").glob("*/*"))
    for path, event in zip(paths, events[:3], strict=True):
        samples, rate = soundfile.read(path, dtype="int16")
        np.testing.assert_array_equal(samples, NOISE[round(event.start * rate) : round(event.end * rate), 1])


@pytest.mark.parametrize(
    ("label", "folder"), [("../x", "_._x"), ("..", "__"), ("/a\\b", "_a_b"), ("NUL", "_NUL"), ("犬 1", "犬 1")]
)
def test_no_name_leads_out_of_the_folder(tmp_path, label, folder):
    (path,) = save_clips(NOISE[:100], [Event(label, 0, 0.001)], tmp_path, sample_rate=16_000, name="../up/a")
    assert path == tmp_path / folder / "up" / "a_0000.000-0000.001.wav"


def test_a_clip_never_replaces_an_input(tmp_path):
    (path,) = save_clips(NOISE[:100], [Event("dog", 0, 1)], tmp_path, sample_rate=16_000)
    with pytest.raises(OutputError, match="also an input"):
        save_clips(NOISE[:200], [Event("dog", 0, 1)], tmp_path, sample_rate=16_000, inputs=[path])
    assert soundfile.info(path).frames == 100
