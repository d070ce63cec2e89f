import numpy as np
import pytest

from seidkit.personal.signature import Signer

BINS = 1281
SIGNER = Signer(BINS)


def sign(power):
    return SIGNER(np.array([power, power], float))[: SIGNER.bands]


def peaks_at(*bins):
    spectrum = np.ones(BINS, np.float32)
    spectrum[list(bins)] = 1000
    return spectrum


def test_a_signature_holds_the_peaks_whatever_the_level_and_the_tilt():
    spectrum = peaks_at(100, 203)
    plain, coloured = sign(spectrum), sign(spectrum * np.geomspace(3e-8, 1e-8, BINS, dtype=np.float32))
    assert np.flatnonzero(plain > 0.01).tolist() == [100, 203]
    assert plain[100] == pytest.approx(30, abs=1)
    assert coloured == pytest.approx(plain, abs=0.2)


def test_the_edge_of_a_narrow_band_is_no_peak():
    assert sign(np.where(np.arange(BINS) < 560, 1, 1e-9).astype(np.float32)).max() < 3


@pytest.mark.parametrize("now_s", [0, 1e6])
def test_a_signature_holds_the_time_between_two_pitches_whenever_they_sound(now_s):
    power, seconds = peaks_at(100, 203).astype(float), np.where(np.arange(BINS) == 203, now_s + 0.4, now_s)
    times_s = SIGNER(np.array([power, power * seconds]))[SIGNER.bands :]
    assert times_s[[100, 203]] == pytest.approx([-0.2, 0.2], abs=0.01)


def test_silence_has_no_peaks():
    assert sign(np.zeros(BINS, np.float32)) == pytest.approx(np.zeros(SIGNER.bands), abs=0.01)
