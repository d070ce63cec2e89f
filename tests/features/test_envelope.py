import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from seidkit.features import envelope


@given(count=st.integers(0, 2000), length=st.integers(8, 200), db=st.floats(-90, 0), offset=st.floats(-0.01, 0.01))
def test_the_envelope_is_each_ticks_variance_in_hundredths_of_a_decibel(count, length, db, offset):
    samples = (np.random.default_rng(count).normal(0, 10 ** (db / 20), count) + offset).astype(np.float32)
    expected = 1000 * np.log10(samples[: count // length * length].astype(float).reshape(-1, length).var(1))
    np.testing.assert_allclose(envelope(samples, length), expected, atol=1.5)


def test_a_constant_is_as_quiet_as_silence():
    assert envelope(np.full(160, 0.9, np.float32), 80).tolist() == [-12000, -12000]
