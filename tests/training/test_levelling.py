import numpy as np
import pytest
import torch

from seidkit.features import log_mel
from seidkit.training.streaming import link
from seidkit_hissnet.training.levelling import Leveller
from seidkit_hissnet.training.options import FEATURES

COUNT = 480


@pytest.fixture
def frames():
    return torch.randn(1, 1, COUNT, FEATURES.bands, generator=torch.Generator().manual_seed(0)) - 8


def test_the_gain_changes_nothing_and_a_microphones_colour_only_the_first_channel(frames):
    torch.testing.assert_close(Leveller()(frames - 7), Leveller()(frames), atol=0.01, rtol=0)
    plain, coloured = (Leveller()(frames + tilt * torch.linspace(0, 1, FEATURES.bands))[0] for tilt in (0, 4))
    torch.testing.assert_close(coloured[1], plain[1], atol=0.01, rtol=0)
    assert (coloured[0] - plain[0]).abs().max() > 2


def test_digital_silence_before_a_recording_is_as_no_audio(frames):
    silence = torch.from_numpy(log_mel(np.zeros(16_000, np.float32), FEATURES))[None, None, :96]
    padded = Leveller()(torch.cat([silence, frames], 2))
    torch.testing.assert_close(padded[:, :, 96:], Leveller()(frames), atol=0.01, rtol=0)
    assert padded[:, :, :96].max() < -5


def test_linked_chunks_are_levelled_as_the_whole_is(frames):
    with link(leveller := Leveller(), torch.tensor([0.0, 1, 1, 1, 1])):
        chunks = leveller(frames.reshape(5, 1, -1, FEATURES.bands))
    torch.testing.assert_close(torch.cat(list(chunks), 1), Leveller()(frames)[0], atol=1e-4, rtol=0)


def test_a_new_steady_sound_stands_out_and_then_fades_into_the_level_without_a_jump():
    frames = torch.where(torch.arange(COUNT) < 205, -12.0, -6.0)[None, None, :, None].expand(1, 1, -1, FEATURES.bands)
    heights = Leveller()(frames)[0, 1, 205:, 0]
    assert heights[0] > 5.5
    assert heights[-1].abs() < 0.01
    assert heights.diff().abs().max() < np.log(10) / 20  # half a decibel
