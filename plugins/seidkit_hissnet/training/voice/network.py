"""A 1-D network that tells voices apart, with gated mean and deviation pooling."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from seidkit.training.loop import Batch
from seidkit.training.margins import MarginClassifier


def _unit(inputs: int, outputs: int, taps: int = 1, stride: int = 1, groups: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, (taps, 1), (stride, 1), (taps // 2, 0), groups=groups, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class VoiceNetwork(nn.Module):
    """Log-mel frames (batch, frames, bands) to the rows that `VoiceHead` adds up, one for every four frames."""

    def __init__(self, bands: int, width: int, top: int) -> None:
        super().__init__()
        self.front = nn.Sequential(_unit(bands, 3 * width // 4, 5, 2), _unit(3 * width // 4, width, 3, 2))
        self.blocks = nn.ModuleList(
            nn.Sequential(_unit(width, width), _unit(width, width, 3, groups=width)[:2], _unit(width, width))
            for _ in range(3)
        )
        self.top = _unit(width, top)
        self.gate = nn.Linear(top, 1)

    def rows(self, frames: Tensor) -> tuple[Tensor, Tensor]:
        """Returns features (batch, rows, top) and their gates (batch, rows, 1)."""
        # A voice is the same at any level, and what lies 70 dB under it is not the voice.
        relative = frames - frames.amax(dim=(1, 2), keepdim=True)
        x = self.front((0.3 * relative.clamp(min=-16) + 2.5).transpose(1, 2)[..., None])
        for block in self.blocks:
            x = x + block(x)
        features = self.top(x).flatten(2).transpose(1, 2)
        return features, self.gate(features).sigmoid()

    def forward(self, frames: Tensor) -> list[Tensor]:
        features, gates = self.rows(frames)
        return [torch.cat([gates, gates * features, gates * features * features], dim=-1)]


class VoiceLearner(nn.Module):
    """The embedding has two halves: one that a speaker classifier shapes, and one that imitates a teacher."""

    def __init__(self, network: VoiceNetwork, size: int, speakers: int, margin: float) -> None:
        super().__init__()
        self.network, top = network, network.gate.in_features
        self.normalise = nn.BatchNorm1d(2 * top, affine=True)
        self.project = nn.Linear(2 * top, 2 * size)
        self.speakers = MarginClassifier(size, speakers, margin, scale=24)

    def moments(self, frames: Tensor) -> Tensor:
        """Takes (examples, pieces, frames, bands). It is `seidkit_hissnet.voices.moments`, in torch."""
        with torch.autocast(frames.device.type, torch.bfloat16, enabled=self.training and _has_bfloat16(frames)):
            rows = self.network.rows(frames.flatten(0, 1))
        features, gates = (x.float().reshape(len(frames), -1, x.shape[-1]) for x in rows)
        weights = (gates / gates.sum(1, keepdim=True)).mT
        means, squares = (weights @ features)[:, 0], (weights @ features.square())[:, 0]
        return torch.cat([means, (squares - means.square()).clamp(min=1e-4).sqrt()], dim=1)

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        moments = functional.dropout(self.normalise(self.moments(batch["frames"])), 0.15, self.training)
        own, imitated = self.project(moments).chunk(2, dim=1)
        losses = {"speaker": 0.3 * self.speakers(functional.normalize(own), batch["speakers"]) / len(own)}
        if "taught" in batch:
            losses["teacher"] = 6 * (1 - functional.cosine_similarity(imitated, batch["taught"]).mean())
        return losses


def _has_bfloat16(x: Tensor) -> bool:
    return torch.cuda.is_bf16_supported() if x.is_cuda else bool(torch.cpu._is_avx512_bf16_supported())
