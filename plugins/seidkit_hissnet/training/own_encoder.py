"""A researcher's own `torch.nn.Module` in the place of MobileNetV2."""

import pkgutil
import sys
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from seidkit.errors import TrainingError
from seidkit_hissnet.training.batches import CHUNK_FRAMES
from seidkit_hissnet.training.mobilenet import STRIDES
from seidkit_hissnet.training.options import FEATURES, STEP_FRAMES, OwnEncoder

_SILENCE = float(np.log(FEATURES.floor))


class FourMaps(nn.Module):
    """Makes each map that the heads read from the module's nearest in stride, by averaging or repeating its rows."""

    def __init__(self, module: nn.Module, frames: int) -> None:
        super().__init__()
        self.module = module
        with torch.no_grad():
            maps = _listed(module.eval()(torch.zeros(2, frames, FEATURES.bands)))
        self.strides = [_stride(x, frames) for x in maps]
        last_first = range(len(maps))[::-1]
        self.sources = [min(last_first, key=lambda i: abs(np.log2(self.strides[i] / stride))) for stride in STRIDES]
        self.channels = [int(maps[index].shape[-1]) for index in self.sources]

    def forward(self, frames: Tensor) -> list[Tensor]:
        maps = _listed(self.module(frames))
        return [_restrided(maps[i], self.strides[i], stride) for i, stride in zip(self.sources, STRIDES, strict=True)]


class Windows(nn.Module):
    """Runs a network on the windows that `seidkit.windowed` will give it, so that it trains as it will be used."""

    def __init__(self, network: FourMaps, spec: OwnEncoder) -> None:
        super().__init__()
        self.network, self.channels = network, network.channels
        self.kept_frames, self.margin_frames = spec.kept_frames, spec.margin_frames

    def forward(self, frames: Tensor, links: Tensor | None = None) -> list[Tensor]:
        """An item continues the one before it where `links` is 1. Around a recording lies silence."""
        recordings = (1 - (frames.new_zeros(len(frames)) if links is None else links)).cumsum(0)
        owners = self._windows(recordings.repeat_interleave(frames.shape[1])[:, None], -1)
        heard = owners == owners[:, self.margin_frames, None]
        maps = self.network(self._windows(frames.flatten(0, 1), _SILENCE).where(heard, _SILENCE))
        first, end = self.margin_frames, self.margin_frames + self.kept_frames
        middles = [x[:, first // stride : end // stride] for x, stride in zip(maps, STRIDES, strict=True)]
        return [x.reshape(len(frames), -1, x.shape[-1]) for x in middles]

    def _windows(self, rows: Tensor, fill: float) -> Tensor:
        padded = nn.functional.pad(rows, (0, 0, self.margin_frames, self.margin_frames), value=fill)
        return padded.unfold(0, self.kept_frames + 2 * self.margin_frames, self.kept_frames).transpose(1, 2)


def build_encoder(spec: OwnEncoder, folder: Path) -> FourMaps | Windows:
    """Imports the module, from the recipe's folder or the environment, and builds it."""
    try:
        module = _imported(spec.module, folder)(FEATURES.bands, **spec.options)
        if not isinstance(module, nn.Module):
            raise TypeError(f"it must make a torch.nn.Module, not a {type(module).__name__}")
        network = FourMaps(module, CHUNK_FRAMES if spec.causal else spec.window_frames)
    except Exception as error:  # the researcher's code may raise anything
        raise TrainingError(f"the encoder {spec.module} cannot be built: {type(error).__name__}: {error}") from error
    return network if spec.causal else Windows(network, spec)


def _imported(name: str, folder: Path) -> Any:
    sys.path.insert(0, place := str(folder.resolve()))
    try:
        return pkgutil.resolve_name(name)
    finally:
        sys.path.remove(place)


def _listed(maps: Tensor | list[Tensor]) -> list[Tensor]:
    return [maps] if isinstance(maps, Tensor) else list(maps)


def _stride(rows: Tensor, frames: int) -> int:
    if rows.ndim != 3 or len(rows) != 2 or frames % rows.shape[1] or STEP_FRAMES % (frames // rows.shape[1]):
        raise ValueError(
            f"it turns {(2, frames, FEATURES.bands)} into {tuple(rows.shape)}; "
            "a map must be (batch, frames / stride, channels), with a stride of 1, 2, 4, 8 or 16"
        )
    return frames // rows.shape[1]


def _restrided(rows: Tensor, stride: int, wanted: int) -> Tensor:
    batch, channels = len(rows), int(rows.shape[-1])
    if stride < wanted:
        return rows.reshape(batch, -1, wanted // stride, channels).mean(2)
    return rows.repeat(1, 1, stride // wanted).reshape(batch, -1, channels)
