import librosa
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seidkit.errors import ModelError
from seidkit.features import FeatureSpec, Filterbank, LogMelStream, log_mel


def noise(count, seed=0):
    return np.random.default_rng(seed).normal(0, 0.1, count).astype(np.float32)


@pytest.mark.parametrize(
    "spec",
    [
        FeatureSpec(),
        FeatureSpec(low_hz=40, high_hz=7800),
        FeatureSpec(window=400, bands=80),
        FeatureSpec(window=401, fft=512, scale="htk", power=1, low_hz=125, high_hz=7500, floor=1e-3),
        FeatureSpec(sample_rate=32_000, window=1024, hop=320, low_hz=50, high_hz=14_000, floor=1e-10),
    ],
)
def test_log_mel_is_within_a_thousandth_of_librosas(spec, sample):
    samples = sample[: 6 * 16_000]
    energies = np.abs(librosa.stft(samples.astype(float), n_fft=spec.fft, win_length=spec.window, hop_length=spec.hop))
    htk = spec.scale == "htk"
    filters = librosa.filters.mel(
        sr=spec.sample_rate,
        n_fft=spec.fft,
        n_mels=spec.bands,
        fmin=spec.low_hz,
        fmax=spec.high_hz,
        htk=htk,
        norm=None if htk else "slaney",
    )
    expected = np.log(filters @ energies**spec.power + spec.floor).T
    np.testing.assert_allclose(log_mel(samples, spec), expected, atol=1e-3)


@given(
    half=st.integers(1, 150),
    unused=st.integers(0, 40),
    hop=st.integers(1, 50),
    power=st.sampled_from([1, 2]),
    frames=st.integers(1, 40),
)
def test_the_kernels_equal_numpy_for_any_even_transform_size(half, unused, hop, power, frames):
    rng = np.random.default_rng(half)
    window, filters = rng.random(max(1, 2 * half - unused)), rng.random((3, half + 1)) * (rng.random(half + 1) < 0.7)
    samples = noise(len(window) + (frames - 1) * hop)
    pieces = np.lib.stride_tricks.sliding_window_view(samples, len(window))[::hop]
    expected = np.log(np.abs(np.fft.rfft(pieces * window, 2 * half)) ** power @ filters.T + 1e-3)
    np.testing.assert_allclose(Filterbank(window, hop, filters, power=power, floor=1e-3)(samples), expected, atol=1e-3)


@given(cuts=st.lists(st.integers(0, 5000), max_size=12))
def test_a_stream_gives_the_clips_frames_bit_for_bit(cuts):
    samples, stream = noise(5000), LogMelStream(FeatureSpec())
    frames = np.concatenate([stream.feed(chunk) for chunk in np.split(samples, sorted(cuts))])
    assert len(frames) == 30
    np.testing.assert_array_equal(frames, log_mel(samples, FeatureSpec())[:30])


def test_silence_lies_at_the_floor():
    np.testing.assert_allclose(log_mel(np.zeros(999, np.float32), FeatureSpec(floor=1e-6)), np.log(1e-6), rtol=1e-6)


@pytest.mark.parametrize(
    "options", [{"hop": 0}, {"fft": 256}, {"fft": 513}, {"high_hz": 9000}, {"floor": 0}, {"power": 3}]
)
def test_impossible_features_are_refused(options):
    with pytest.raises(ModelError, match="needs"):
        FeatureSpec(**options)
