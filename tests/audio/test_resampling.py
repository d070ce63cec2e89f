import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seidkit.audio import Resampler
from seidkit.errors import AudioError

RATES = [4000, 8000, 11_025, 16_000, 22_050, 32_000, 44_100, 48_000, 96_000, 768_000]


def resampled(chunks, rate):
    resampler = Resampler(rate, 16_000)
    return np.concatenate([*map(resampler.feed, chunks), resampler.flush()])


def tone(hertz, rate):
    return np.sin(2 * np.pi * hertz * np.arange(rate) / rate).astype(np.float32)


@given(rate=st.sampled_from(RATES), length=st.integers(0, 9000), cuts=st.lists(st.integers(1, 9000)).map(sorted))
def test_the_result_is_the_same_however_the_audio_is_cut(rate, length, cuts):
    samples = np.random.default_rng(0).uniform(-1, 1, length).astype(np.float32)
    np.testing.assert_allclose(resampled(np.split(samples, [0, 1, *cuts]), rate), resampled([samples], rate), atol=1e-6)


@pytest.mark.parametrize("rate", RATES)
def test_the_length_is_rounded_to_the_nearest_sample(rate):
    for length in (0, 1, 2, 3, 5, 7, 24, 1001, 4803):
        assert len(resampled([np.ones(length, np.float32)], rate)) == round(length * 16_000 / rate)


@pytest.mark.parametrize(("rate", "hertz"), [(8000, 3400), (22_050, 7000), (44_100, 7000), (48_000, 7000)])
def test_a_high_tone_keeps_its_level_and_its_time(rate, hertz):
    np.testing.assert_allclose(resampled([tone(hertz, rate)], rate)[500:-500], tone(hertz, 16_000)[500:-500], atol=0.02)


@pytest.mark.parametrize("rate", [44_100, 48_000])
def test_a_tone_above_the_band_leaves_no_alias(rate):
    assert np.abs(resampled([tone(8200, rate)], rate)[500:-500]).max() < 1e-5


@pytest.mark.parametrize(("rate", "most_ms"), [(8000, 120), (16_000, 0), (44_100, 42), (48_000, 39)])
def test_little_input_is_held_back(rate, most_ms):
    resampler = Resampler(rate, 16_000)
    given_out = np.cumsum([len(resampler.feed(chunk)) for chunk in np.split(tone(440, rate), 50)])
    assert (20 * np.arange(1, 51) - given_out / 16).max() <= most_ms


@pytest.mark.parametrize("rate", [16_000, 48_000])
def test_a_flush_ends_the_stream(rate):
    resampler = Resampler(rate, 16_000)
    resampler.feed(tone(440, rate))
    resampler.flush()
    assert len(resampler.flush()) == 0
    with pytest.raises(AudioError, match="after its flush"):
        resampler.feed(tone(440, rate))


@pytest.mark.parametrize("rates", [(3999, 16_000), (16_000, 768_001), (None, 16_000)])
def test_a_rate_beyond_the_limits_is_an_error(rates):
    with pytest.raises(AudioError, match="from 4000 to 768000"):
        Resampler(*rates)
