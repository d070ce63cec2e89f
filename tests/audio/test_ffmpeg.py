import socket

import numpy as np
import pytest

from seidkit.errors import AudioError


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("container", "codec", "picture"),
    [
        ("mp3", "libmp3lame", None),
        ("mp3", "libmp3lame", "cover"),
        ("ipod", "aac", None),
        ("mp4", "aac", "cover"),
        ("ipod", "alac", None),
        ("flac", "flac", "cover"),
        ("webm", "libopus", None),
        ("mp4", "aac", "video"),
        ("matroska", "flac", "video"),
        ("avi", "pcm_s16le", "video"),
        ("caf", "pcm_s24le", None),
        ("w64", "pcm_s16le", None),
    ],
)
def test_each_format_gives_its_samples_without_the_encoders_delay(studio, sweep, container, codec, picture):
    heard = studio.heard(studio.encoded([sweep], container, codec, picture=picture))
    assert len(heard) == len(sweep)
    assert studio.error(heard, sweep) < 0.1


def test_a_tag_that_is_not_utf_8_does_no_harm(studio, sweep):
    data = studio.encoded([sweep], "ipod", "aac")
    assert np.array_equal(studio.heard(data.replace(b"Lavf", b"Caf\xe9")), studio.heard(data))


def test_a_variable_rate_mp3_without_a_header_is_read_whole(studio, sweep):
    loud_then_silent = np.concatenate([np.random.default_rng(0).uniform(-0.5, 0.5, 48_000), np.zeros(240_000), sweep])
    data = studio.written(loud_then_silent, "MP3", bitrate_mode="VARIABLE", compression_level=0.2)
    heard = studio.heard(data[data.index(b"\xff\xfb", data.index(b"Xing") + 160) :])
    assert len(heard) / 48_000 == pytest.approx(8, abs=0.06)
    assert heard[-48_000:-4800].std() == pytest.approx(sweep.std(), rel=0.05)


def test_a_change_of_rate_midway_keeps_time_and_pitch(studio, sweep):
    tone = np.sin(2 * np.pi * 1000 * np.arange(48_000) / 24_000).astype(np.float32) / 2
    heard = studio.heard(studio.encoded([sweep], "adts", "aac") + studio.encoded([tone], "adts", "aac", rate=24_000))
    assert len(heard) / 48_000 == pytest.approx(4, abs=0.1)
    assert np.abs(np.fft.rfft(heard[-60_000:-12_000])).argmax() == 1000


def test_a_video_without_sound_is_an_error(studio):
    with pytest.raises(AudioError, match="has no sound track"):
        studio.heard(studio.encoded([], "mp4", "aac", picture="video"))


@pytest.mark.parametrize("default", [0, 1])
def test_of_several_sound_tracks_the_default_is_heard(studio, sweep, default):
    tracks = [sweep, sweep[::-1].copy()]
    heard = studio.heard(studio.encoded(tracks, "matroska", "flac", picture="video", default=default))
    assert studio.error(heard, tracks[default]) < 1e-4


@pytest.mark.parametrize("channel", [1, 4, 8])
def test_any_of_eight_channels_can_be_chosen(studio, sweep, channel):
    data = studio.written(sweep[:, None] * np.arange(1, 9) / 8, "W64")
    assert studio.error(studio.heard(data, channel=channel), sweep * channel / 8) < 1e-3


HLS = "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{target}\n#EXT-X-ENDLIST\n"
POINTERS = {
    "list.m3u8": HLS,
    "list.mp3": "ID3\4\0\0\0\0\0\0" + HLS,
    "list.ffconcat": "ffconcat version 1.0\nfile {target}\n",
    "concat.mp3": "ID3\4\0\0\0\0\0\0ffconcat version 1.0\nfile {target}\n",
    "list.pls": "[playlist]\nFile1={target}\n",
    "list.m3u": "{target}\n",
    "list.mpd": '<MPD profiles="urn:mpeg:dash:profile:isoff-on-demand:2011"><BaseURL>{target}</BaseURL></MPD>',
}


@pytest.fixture
def url():
    """The address of a listener that fails the test if anything connected to it."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/sound.mp3"
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.mark.parametrize("name", POINTERS)
def test_a_file_that_points_elsewhere_is_not_followed(studio, sweep, tmp_path, monkeypatch, url, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sound.mp3").write_bytes(studio.written(sweep[:4800], "MP3"))
    for target in ("sound.mp3", url):
        (tmp_path / name).write_text(POINTERS[name].format(target=target))
        with pytest.raises(AudioError, match=r"is a playlist|is not audio"):
            studio.heard(name)


def test_a_url_is_only_the_name_of_a_missing_file(studio, url):
    with pytest.raises(AudioError, match="No such file"):
        studio.heard(url)


@pytest.mark.parametrize("size", [2**50, 2**62])
def test_a_wild_size_in_a_header_prints_no_traceback(studio, sweep, tmp_path, capfd, size):
    data = studio.written(sweep[:4000], "CAF")
    at = data.index(b"data") + 4
    (tmp_path / "a.caf").write_bytes(data[:at] + size.to_bytes(8) + data[at + 8 :])
    with pytest.raises(AudioError, match=r"a\.caf"):
        studio.heard(tmp_path / "a.caf")
    assert capfd.readouterr() == ("", "")
