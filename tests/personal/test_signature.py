import numpy as np
import pytest

from seidkit.engine.tape import PERIODS_S
from seidkit.personal.signature import Signer, heights_and_courses

BINS = 1281
SIGNER = Signer(BINS)


def spectrum_of(power, seconds):
    angles = [2 * np.pi * seconds / period for period in PERIODS_S]
    return np.array([power, *(power * wave(angle) for angle in angles for wave in (np.cos, np.sin))], float)


def sign(power):
    return SIGNER(spectrum_of(power, 0))[: SIGNER.bands]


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
    _, courses = heights_and_courses(SIGNER(spectrum_of(power, seconds)))
    times_s = np.angle(courses[[100, 203]]) / (2 * np.pi) * PERIODS_S
    assert times_s == pytest.approx(np.array([[-0.2, -0.2], [0.2, 0.2]]), abs=0.01)


def test_silence_has_no_peaks():
    assert sign(np.zeros(BINS, np.float32)) == pytest.approx(np.zeros(SIGNER.bands), abs=0.01)
