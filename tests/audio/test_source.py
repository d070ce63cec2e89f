import numpy as np
import pytest

from seidkit.audio import open_audio, read_audio, to_mono
from seidkit.errors import AudioError


def test_a_source_describes_its_file_and_gives_mono_blocks(studio, tmp_path):
    stereo = np.random.default_rng(0).integers(-9000, 9000, (441_000, 2), np.int16)
    (tmp_path / "a.wav").write_bytes(studio.written(stereo, rate=44_100))
    with open_audio(tmp_path / "a.wav") as source:
        blocks = list(source.blocks())
    assert source.name == str(tmp_path / "a.wav")
    assert (source.sample_rate, source.channels, source.duration_s) == (44_100, 2, 10)
    assert len(blocks) > 1
    assert all(block.dtype == np.float32 and block.flags.c_contiguous for block in blocks)
    np.testing.assert_array_equal(np.concatenate(blocks), to_mono(stereo))


def test_read_audio_resamples(studio, sweep):
    assert studio.error(read_audio(sweep, 48_000, to_rate=16_000), studio.sweep(rate=16_000)) < 0.01


LAYOUTS = {
    "float64": lambda x: x.astype(np.float64),
    "int16": lambda x: (x * 32768).astype(np.int16),
    "big-endian int16": lambda x: (x * 32768).astype(">i2"),
    "int32": lambda x: (x * 2**31).astype(np.int32),
    "list": lambda x: x.tolist(),
    "one column": lambda x: x[:, None],
    "one row": lambda x: x[None],
    "channels last": lambda x: np.stack([x, x], axis=1),
    "channels first": lambda x: np.stack([x, x]),
    "strided": lambda x: np.repeat(x, 2)[::2],
    "read-only": lambda x: np.frombuffer(x.tobytes(), np.float32),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_array_is_heard_however_it_is_laid_out(sweep, layout):
    np.testing.assert_allclose(read_audio(LAYOUTS[layout](sweep), 16_000, to_rate=16_000), sweep, atol=1 / 32768)


@pytest.mark.parametrize(("shape", "length"), [((0,), 0), ((0, 2), 0), ((2, 0), 0), ((1,), 1)])
def test_an_array_may_have_no_samples_or_one(shape, length):
    assert read_audio(np.zeros(shape), 16_000, to_rate=16_000).shape == (length,)


@pytest.mark.parametrize(
    "rate", [0, -16_000, 16, 44.1, 16_000.5, 10**9, pytest.param(10**400, id="huge"), float("nan"), True, "16000"]
)
def test_an_absurd_sample_rate_is_an_error(sweep, rate):
    with pytest.raises(AudioError, match="whole number of hertz from 4000 to 768000"):
        read_audio(sweep, rate, to_rate=16_000)


@pytest.mark.parametrize("rate", [48_000.0, np.int64(48_000), np.float32(48_000)])
def test_a_whole_rate_may_be_any_kind_of_number(sweep, rate):
    assert len(read_audio(sweep, rate, to_rate=16_000)) == 32_000


def test_an_array_needs_its_rate(sweep):
    with pytest.raises(AudioError, match="pass sample_rate"):
        read_audio(sweep, to_rate=16_000)


@pytest.mark.parametrize(
    ("audio", "cause"),
    [
        (np.array([0.0, 12_000.0]), "divide them by 32768"),
        (np.array([0, 12_000], np.int32), "pass it as int16"),
        (np.array([0, 12_000], np.int64), "of type int64"),
        (np.zeros(9, complex), "of type complex128"),
        (np.zeros((2, 2, 9)), r"shape \(2, 2, 9\)"),
        (np.zeros((100, 200)), "100 channels"),
        ([[0.0], [0.0, 0.0]], "not an array of samples"),
        (b"RIFF", "io.BytesIO"),
        (None, "of type NoneType"),
    ],
)
def test_what_cannot_be_samples_is_an_error_that_says_why(audio, cause):
    with pytest.raises(AudioError, match=cause):
        read_audio(audio, 16_000, to_rate=16_000)
