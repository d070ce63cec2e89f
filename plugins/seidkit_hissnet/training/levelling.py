"""Measures the log-mel against its own last two seconds, so that the encoder hears the same at any gain."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from seidkit.training.streaming import Past
from seidkit_hissnet.training.options import FEATURES, STEP_FRAMES

_STEPS = 12
_TELEPHONE_BANDS = 44
"""The level is that of these bands, which a recording at 8 kHz has too."""
_RANGE = -10, 12


class Leveller(nn.Module):
    """(batch, 1, frames, bands) to two channels: each band above the recent level of all, and above its own.

    The first keeps a sound's colour. The second drops the microphone's, and shows what is new against steady noise.
    Digital silence has no level, so it is left out of the means, as is the time before a stream.
    """

    def __init__(self) -> None:
        super().__init__()
        self.past = Past(_STEPS)
        # A step's weight in each frame's mean rises and falls gradually, or the level would jump between steps.
        ages = (torch.arange(STEP_FRAMES)[:, None] + 1) / STEP_FRAMES + torch.arange(_STEPS, -1, -1) - 0.5
        weights = ages.clamp(0.05, 1) * (1 - ages / (_STEPS + 0.5))
        self.weights = nn.Buffer(weights[:, None, :, None], persistent=False)

    def forward(self, frames: Tensor) -> Tensor:
        heard = (frames.mean(3, keepdim=True) - math.log(FEATURES.floor)).clamp(0, 1)
        steps = torch.cat([frames * heard, heard], 3).reshape(len(frames), 1, -1, STEP_FRAMES, FEATURES.bands + 1)
        recent = functional.conv2d(self.past(steps.mean(3)), self.weights).transpose(1, 2)
        sums, counts = recent.reshape(len(frames), 1, -1, FEATURES.bands + 1).split([FEATURES.bands, 1], dim=3)
        usual = sums / (counts + 1e-5)
        level = usual[..., :_TELEPHONE_BANDS].mean(3, keepdim=True)
        return torch.cat([frames - level, frames - usual], 1).clamp(*_RANGE)
