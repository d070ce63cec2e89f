import io
import os
import subprocess
import sys
import threading
import tracemalloc

import numpy as np
import pytest

from seidkit.audio import open_audio
from seidkit.errors import AudioError


@pytest.mark.parametrize(
    "name", ["A.WAV", "none", "wrong.mp3", "wrong.raw", "wrong.m3u8", "дверь 门 1.wav", "a:%d.wav"]
)
@pytest.mark.parametrize("container", ["WAV", "MP3"])
def test_content_decides_the_format_whatever_the_name(studio, sweep, tmp_path, name, container):
    (tmp_path / name).write_bytes(studio.written(sweep, container))
    with (tmp_path / name).open("rb") as file:
        for audio in (tmp_path / name, str(tmp_path / name), file):
            assert studio.error(studio.heard(audio), sweep) < 0.1


@pytest.mark.parametrize("container", ["WAV", "FLAC", "MP3"])
def test_a_pipe_is_read_whole(studio, sweep, tmp_path, container):
    data = studio.written(sweep, container)
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_bytes, args=[data], daemon=True).start()
    np.testing.assert_array_equal(studio.heard(tmp_path / "pipe"), studio.heard(data))


@pytest.mark.parametrize("container", ["WAV", "MP3"])
def test_a_file_object_is_read_from_its_start_and_left_open(studio, sweep, container):
    file = io.BytesIO()
    file.write(studio.written(sweep, container))
    assert len(studio.heard(file)) == len(sweep)
    assert not file.closed


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "No such file"), (b"", "is empty"), (b"0.5\t1.0\tdog\n" * 50, "is not audio"), (b"RIFF....WAVE", "header")],
)
def test_an_error_is_one_line_with_the_file_and_the_cause(studio, tmp_path, content, cause):
    path = tmp_path / "two\nlines.wav"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(AudioError, match=rf"\A.*two\\nlines\.wav.*{cause}.*\Z"):
        studio.heard(path)


def test_a_text_or_closed_file_is_an_error(studio):
    with pytest.raises(AudioError, match="mode 'rb'"):
        studio.heard(io.StringIO("RIFF"))
    with io.BytesIO() as closed:
        pass
    with pytest.raises(AudioError, match="closed file"):
        studio.heard(closed)


@pytest.mark.parametrize(("rate", "channels", "cause"), [(100, 1, "sample rate of 100"), (8000, 65, "65 channels")])
def test_a_file_beyond_the_limits_is_refused_on_opening(studio, rate, channels, cause):
    file = io.BytesIO(studio.written(np.zeros((100, channels)), rate=rate))
    with pytest.raises(AudioError, match=cause), open_audio(file):
        pass


@pytest.mark.parametrize("container", ["WAV", "W64"])
def test_memory_does_not_grow_with_length(studio, tmp_path, container):
    (tmp_path / "long").write_bytes(studio.written(np.zeros(5_000_000, np.int16), container))
    with open_audio(tmp_path / "long") as source:
        tracemalloc.start()
        samples = sum(map(len, source.blocks()))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert samples == 5_000_000
    assert peak < 3_000_000


def test_no_descriptor_stays_open(studio, sweep, tmp_path):
    wav = studio.written(sweep)
    files = {"wav": wav, "mp3": studio.written(sweep, "MP3"), "bad": wav[:20] + b"\x99\x99" + wav[22:]}
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    before = os.listdir("/dev/fd")  # noqa: PTH208
    studio.heard(tmp_path / "wav")
    with open_audio(tmp_path / "mp3") as source:
        next(source.blocks())
    with pytest.raises(AudioError):
        studio.heard(tmp_path / "bad")
    assert os.listdir("/dev/fd") == before  # noqa: PTH208


WITHOUT_AV = """
import sys
sys.modules["av"] = sys.modules["numba"] = None
from seidkit.audio import read_audio
for path in sys.argv[1:]:
    print(len(read_audio(path, to_rate=16000)))
"""


def test_only_the_formats_that_need_av_miss_it(studio, sweep, tmp_path):
    names = ["WAV", "AIFF", "FLAC", "OGG", "MP3"]
    for name in names:
        (tmp_path / name).write_bytes(studio.written(sweep, name))
    run = subprocess.run([sys.executable, "-c", WITHOUT_AV, *names], cwd=tmp_path, capture_output=True, text=True)
    assert run.stdout.split() == ["32000"] * 4
    assert "AudioError: MP3 is not plain WAV" in run.stderr
    assert run.stderr.endswith("pip install av\n")
