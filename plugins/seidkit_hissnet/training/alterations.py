"""Changes to log-mel frames, alike within a run of linked chunks, so that each showing of a batch differs."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from seidkit.training.streaming import by_run
from seidkit_hissnet.training.options import FEATURES

_WARPED_SHARE = 0.6
_STEADY_BANDS = 12


def recoloured(frames: Tensor, links: Tensor) -> Tensor:
    """Gives each run another level and tone."""
    noise = torch.randn(len(frames), 1, 8, device=frames.device)
    gains = functional.interpolate(0.5 * noise[..., 1:] + noise[..., :1], FEATURES.bands, mode="linear")
    floor = math.log(FEATURES.floor)
    return (frames + by_run(gains, links) * (frames - floor).clamp(0, 1)).clamp(min=floor)


def warped(frames: Tensor, links: Tensor, deviation: float) -> Tensor:
    """Moves the bands of most runs up or down along a random curve. The lowest span more, so they move less."""
    bands = torch.arange(FEATURES.bands, device=frames.device)
    knots = deviation * torch.randn(len(frames), 1, 4, device=frames.device)
    knots *= torch.rand_like(knots[..., :1]) < _WARPED_SHARE
    moves = functional.interpolate(knots, FEATURES.bands, mode="linear", align_corners=True)
    places = (bands + moves * (bands / _STEADY_BANDS).clamp(max=1)).clamp(0, FEATURES.bands - 1)
    return frames @ by_run((1 - (places - bands[:, None]).abs()).clamp(min=0), links)
