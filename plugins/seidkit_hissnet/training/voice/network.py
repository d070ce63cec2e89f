"""A network that tells voices apart, with gated mean and deviation pooling."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from seidkit.training.convolution import Convolution
from seidkit.training.loop import Batch
from seidkit.training.muon import fastest_type
from seidkit.training.regression import ridge
from seidkit_hissnet.training.options import FEATURES
from seidkit_hissnet.training.voice.options import Shape
from seidkit_hissnet.voices import STRIDE_FRAMES

TAUGHT_SIZE = 256
_SCALE = 15
_TEACHER_WEIGHT = 12
_RIDGE = 0.1
Pair = tuple[int, int]


def _unit(inputs: int, outputs: int, taps: Pair = (1, 1), stride: Pair = (1, 1), groups: int = 1) -> nn.Sequential:
    convolution = Convolution(inputs, outputs, taps, stride, (taps[0] // 2, taps[1] // 2), groups=groups, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class VoiceNetwork(nn.Module):
    """Log-mel frames (batch, frames, bands) to the rows that `VoiceHead` adds up, one for every four frames.

    The front slides over time and frequency, as harmonics do. The rest sees all bands at once.
    """

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        front, width = shape.front, shape.width
        self.front = nn.Sequential(_unit(1, front, (5, 7), (STRIDE_FRAMES, 2)), _unit(front, front, (3, 3), (1, 2)))
        self.residuals = nn.ModuleList(_unit(front, front, (3, 3)) for _ in range(shape.residuals))
        self._flat = front * FEATURES.bands // 4
        self.join = _unit(self._flat, width)
        self.blocks = nn.ModuleList(
            nn.Sequential(_unit(width, width), _unit(width, width, (3, 1), groups=width)[:2], _unit(width, width))
            for _ in range(shape.blocks)
        )
        self.top = _unit(width, shape.top)
        self.gate = nn.Linear(shape.top, 1)

    def rows(self, frames: Tensor) -> tuple[Tensor, Tensor]:
        """Returns features (batch, rows, top) and their gates (batch, rows, 1)."""
        # A voice is the same at any level, and what lies 70 dB under it is not the voice.
        relative = frames - frames.amax(dim=(1, 2), keepdim=True)
        # Channels stay last in memory, where training is fastest.
        x = self.front((0.3 * relative.clamp(min=-16) + 2.5)[..., None].permute(0, 3, 1, 2))
        for residual in self.residuals:
            x = x + residual(x)
        x = self.join(x.permute(0, 2, 3, 1).reshape(len(frames), -1, 1, self._flat).permute(0, 3, 1, 2))
        for block in self.blocks:
            x = x + block(x)
        features = self.top(x).flatten(2).transpose(1, 2)
        return features, self.gate(features).sigmoid()

    def forward(self, frames: Tensor) -> list[Tensor]:
        features, gates = self.rows(frames)
        return [torch.cat([gates, gates * features, gates * features * features], dim=-1)]


class VoiceLearner(nn.Module):
    """It has no weights for single speakers, so training can go on from a model's folder."""

    def __init__(self, shape: Shape, margin: float) -> None:
        super().__init__()
        self.network, self._margin = VoiceNetwork(shape), margin
        self.normalise = nn.BatchNorm1d(2 * shape.top, affine=False)
        self.project = nn.Linear(2 * shape.top, shape.size)
        self.imitate = nn.Linear(2 * shape.top, TAUGHT_SIZE)

    def moments(self, frames: Tensor) -> Tensor:
        """Takes (pieces, frames, bands). It is `seidkit_hissnet.voices.moments`, in torch."""
        halved = self.training and fastest_type(frames) == torch.bfloat16
        with torch.autocast(frames.device.type, torch.bfloat16, enabled=halved):
            features, gates = self.network.rows(frames)
        features, weights = features.float(), functional.normalize(gates.float(), p=1, dim=1)
        weighted = weights * features
        means, squares = weighted.sum(1), (weighted * features).sum(1)
        return torch.cat([means, (squares - means.square()).clamp(min=1e-4).sqrt()], dim=1)

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        frames = batch["frames"]
        moments = self.normalise(self.moments(frames.flatten(0, 1))).unflatten(0, frames.shape[:2])
        losses = {"voice": prototypical_loss(functional.normalize(self.project(moments), dim=2), self._margin)}
        if (taught := batch.get("taught")) is not None:
            imitated = self.imitate(moments[:, : taught.shape[1]])
            cosines = functional.cosine_similarity(imitated, taught - taught.mean((0, 1)), dim=2)
            losses["teacher"] = _TEACHER_WEIGHT * (1 - cosines.mean())
        return losses

    def table(self) -> Tensor:
        """The normalisation and the last layer as one matrix, whose last column is the offset."""
        means, deviations = self._statistics()
        weights = self.project.weight / deviations
        return torch.cat([weights, (self.project.bias - weights @ means)[:, None]], dim=1).detach()

    @torch.no_grad()
    def adopt(self, table: Tensor, frames: Tensor) -> None:
        """The reverse of `table`. The normalisation is measured anew on these (pieces, frames, bands)."""
        moments, saved = self.eval().moments(frames), self.normalise.state_dict()
        saved["running_mean"].copy_(moments.mean(0))
        saved["running_var"].copy_(moments.var(0))
        means, deviations = self._statistics()
        self.project.weight.copy_(table[:, :-1] * deviations)
        self.project.bias.copy_(table[:, -1] + table[:, :-1] @ means)

    @torch.no_grad()
    def prime(self, frames: Tensor, taught: Tensor) -> None:
        """Fits the imitation, which a model's folder lacks, to the teacher's vectors for these pieces."""
        weights = ridge(self.normalise(self.moments(frames)), taught, _RIDGE)
        self.imitate.weight.copy_(weights * self.imitate.weight.norm() / weights.norm())
        self.imitate.bias.zero_()

    @torch.no_grad()
    def blend(self, frames: Tensor, weight: float) -> None:
        """Makes the vectors the main axes of themselves and, at that weight, of the imitation of the teacher."""
        moments, layers = self.normalise(self.moments(frames)), (self.project, self.imitate)
        gains = [share / layer(moments).norm(dim=1).mean() for layer, share in zip(layers, (1, weight), strict=True)]
        tables = (torch.column_stack([layer.weight, layer.bias]) for layer in layers)
        joined = torch.cat([gain * table for gain, table in zip(gains, tables, strict=True)])
        axes = torch.linalg.eigh((moments @ joined[:, :-1].T).T.cov())[1][:, -self.project.out_features :]
        kept = axes.T @ joined / gains[0]
        self.project.weight.copy_(kept[:, :-1])
        self.project.bias.copy_(kept[:, -1])

    @torch.no_grad()
    def whiten(self, frames: Tensor, share: float) -> None:
        """Centres the vectors of these pieces and evens out their axes, of which training favours a few."""
        vectors = self.project(self.normalise(self.moments(frames)))
        variances, axes = torch.linalg.eigh(vectors.T.cov())
        self.project.bias.sub_(vectors.mean(0))
        self.turn((axes * (variances / variances.mean() + 0.1) ** (-share / 2)).T)

    @torch.no_grad()
    def turn(self, matrix: Tensor) -> None:
        """From now on, the vectors are multiplied by the matrix."""
        for parameter in self.project.parameters():
            parameter.copy_(matrix @ parameter)

    def _statistics(self) -> tuple[Tensor, Tensor]:
        saved = self.normalise.state_dict()
        return saved["running_mean"], (saved["running_var"] + self.normalise.eps).sqrt()


def prototypical_loss(vectors: Tensor, margin: float) -> Tensor:
    """Each unit vector of (voices, views, size) must lie nearer its voice's other views than any stranger's.

    It is the angular prototypical loss (Chung et al. 2020), with a margin, and every view as the query in turn.
    """
    centres = functional.normalize(vectors.sum(1, keepdim=True) - vectors, dim=2)
    cosines = torch.einsum("avd,bwd->avbw", vectors, centres)
    same = torch.eye(len(vectors), dtype=torch.bool, device=vectors.device)[:, None, :, None]
    strangers = (_SCALE * cosines).masked_fill(same, -torch.inf).flatten(2).logsumexp(2)
    return functional.softplus(strangers - _SCALE * ((vectors * centres).sum(2) - margin)).mean()
