import numpy as np
import pytest

from seidkit.errors import AudioError

FORMATS = [("mp3", "libmp3lame"), ("adts", "aac"), ("ipod", "aac"), ("matroska", "flac"), ("avi", "pcm_s16le")]


@pytest.fixture(scope="module", params=FORMATS, ids=lambda pair: pair[0])
def recording(request, studio):
    return studio.encoded([studio.sweep(8, 16_000)], *request.param, rate=16_000)


@pytest.mark.parametrize(("container", "codec"), [("mp4", "aac"), ("matroska", "flac"), ("mov", "pcm_s16le")])
def test_a_delayed_sound_track_keeps_the_videos_time(studio, sweep, container, codec):
    heard = studio.heard(studio.encoded([sweep], container, codec, picture="video", delay_s=0.75))
    assert not heard[:33_600].any()
    assert np.argmax(np.abs(heard) > 0.1) / 48_000 == pytest.approx(0.75, abs=0.002)
    padding = 1024 if codec == "aac" else 0  # after a delay, FFmpeg does not tell where the last frame's sound ends
    assert 132_000 - 96 <= len(heard) <= 132_000 + 96 + padding


def test_a_pause_in_the_recording_is_silence(studio, sweep):
    heard = studio.heard(studio.encoded([sweep], "matroska", "pcm_s16le", pause_s=1.5))
    assert studio.error(heard, np.concatenate([sweep[:48_000], np.zeros(72_000), sweep[48_000:]])) < 1e-4


def test_a_clock_that_jumps_by_days_is_an_error(studio, sweep):
    with pytest.raises(AudioError, match=r"damaged or cut short near 1\.0 s"):
        studio.heard(studio.encoded([sweep], "matroska", "pcm_s16le", pause_s=200_000))


def test_a_whole_file_is_not_taken_for_damaged(studio, recording):
    assert len(studio.heard(recording)) / 16_000 == pytest.approx(8, abs=0.1)


def test_a_truncated_file_is_an_error(studio, recording):
    with pytest.raises(AudioError, match="damaged"):
        studio.heard(recording[: len(recording) // 2])


@pytest.mark.parametrize("fill", [bytes, np.random.default_rng(0).bytes], ids=["zeros", "noise"])
def test_damage_in_the_middle_is_an_error(studio, recording, fill):
    third = len(recording) // 3
    with pytest.raises(AudioError, match="damaged"):
        studio.heard(recording[:third] + fill(third) + recording[2 * third :])


@pytest.mark.parametrize(
    "trailer", [b"TAG" + bytes(125), b"APETAGEX" + bytes(9000), bytes(1000)], ids=["id3", "ape", "zeros"]
)
def test_what_taggers_append_to_an_mp3_is_passed_over(studio, sweep, trailer):
    heard = studio.heard(studio.encoded([sweep], "mp3", "libmp3lame") + trailer)
    assert len(heard) - len(sweep) < 1152
    assert studio.error(heard[: len(sweep)], sweep) < 0.1


def test_joined_mp3_files_are_read_whole(studio, sweep):
    assert len(studio.heard(studio.encoded([sweep], "mp3", "libmp3lame") * 2)) / 48_000 == pytest.approx(4, abs=0.1)


def test_an_mp3_capture_may_start_inside_a_frame(studio, sweep):
    data = studio.encoded([sweep], "mp3", "libmp3lame")
    assert len(studio.heard(data[len(data) // 2 + 7 :])) / 48_000 == pytest.approx(1, abs=0.1)
