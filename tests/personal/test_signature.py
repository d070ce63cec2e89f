import numpy as np
import pytest

from seidkit.personal.signature import signature


def test_a_signature_holds_the_peaks_whatever_the_level_and_the_tilt():
    spectrum = np.ones(64, np.float32)
    spectrum[[20, 41]] = 10
    plain, coloured = signature(spectrum), signature(spectrum * np.geomspace(3e-4, 1e-4, 64, dtype=np.float32))
    assert np.flatnonzero(plain > 0.01).tolist() == [20, 41]
    assert coloured == pytest.approx(plain, abs=0.05)


def test_silence_has_no_peaks():
    assert signature(np.zeros(64, np.float32)) == pytest.approx(np.zeros(64), abs=1e-3)
