import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from seidkit.views.spectrogram import SPEC, Spectrogram, pooled, tick_heights


@given(cuts=st.lists(st.integers(0, 64_000), max_size=12), width=st.integers(2, 40))
def test_columns_are_bounded_and_are_the_loudest_of_their_frames_however_the_audio_is_cut(sample, cuts, width):
    spectrogram = Spectrogram(width)
    frames = np.concatenate([spectrogram.feed(part) for part in np.split(sample[:64_000], sorted(cuts))])
    assert len(spectrogram.shades) <= 2 * width + 2
    np.testing.assert_array_equal(spectrogram.shades, pooled(frames, round(spectrogram.column_s * SPEC.frame_rate)))


def test_a_tone_lies_at_its_tick():
    shades = Spectrogram(100).feed(np.sin(np.arange(4000, dtype=np.float32) * np.pi / 4) / 2)
    assert abs(shades[10].argmax() + 0.5 - tick_heights()["2 kHz"] * SPEC.bands) <= 1
