"""The paper's three heads. Each turns maps into logits as (batch, classes, rows), with a row every 20 ms."""

from collections.abc import Mapping, Sequence

from torch import Tensor, nn
from torch.nn import functional

from seidkit_cnn14.training.network import STRIDES, TOP_FRAMES

HOP_FRAMES = 2


class Head(nn.Module):
    """Reads the top `levels` maps, and `reach` rows of the topmost to either side. Its loss counts by `weight`."""

    levels, reach, weight = 1, 0, 1.0
    slack_s: tuple[float, float]
    """How far before its starts, and after its ends, the true edge may lie."""


class Interpolate(Head):
    """Section III-A, the baseline: each 320 ms is classified, and the answer repeated."""

    weight, slack_s = 0.2, (0.2, 0.24)

    def __init__(self, channels: Sequence[int], classes: int) -> None:
        super().__init__()
        self.classify = nn.Conv1d(channels[-1], classes, 1)

    def forward(self, top: Tensor) -> Tensor:
        return _repeated(self.classify(top.transpose(1, 2)), TOP_FRAMES // HOP_FRAMES)


class TransConv(Head):
    """Section III-B: two transposed convolutions of stride 4 and padding 2. Eight taps make each exactly fourfold."""

    reach, weight, slack_s = 1, 0.6, (0.1, 0.12)

    def __init__(self, channels: Sequence[int], classes: int, width: int = 64) -> None:
        super().__init__()
        first = nn.ConvTranspose1d(channels[-1], width, 8, stride=4, padding=2, bias=False)
        self.hidden = nn.Sequential(first, nn.BatchNorm1d(width), nn.ReLU())
        self.classify = nn.ConvTranspose1d(width, classes, 8, stride=4, padding=2)

    def forward(self, top: Tensor) -> Tensor:
        logits: Tensor = self.classify(self.hidden(top.transpose(1, 2)))
        return logits


class Pyramid(Head):
    """Section III-C, after Lin et al. 2017: top-down and lateral paths along time, read at the finest level."""

    levels, reach, slack_s = len(STRIDES), 5, (0.1, 0.12)

    def __init__(self, channels: Sequence[int], classes: int, width: int = 48) -> None:
        super().__init__()
        self.laterals = nn.ModuleList(nn.Linear(count, width) for count in channels)
        self.context = nn.ModuleList(_smoothing(width, dilation) for dilation in (1, 2))
        self.merges = nn.ModuleList(_smoothing(width, 1) for _ in channels[1:])
        self.classify = nn.Conv1d(width, classes, 1)

    def forward(self, *maps: Tensor) -> Tensor:
        *finer, x = (lateral(rows).transpose(1, 2) for lateral, rows in zip(self.laterals, maps, strict=True))
        for layer in self.context:
            x = x + layer(x)
        for merge, lateral in zip(self.merges, reversed(finer), strict=True):
            x = _repeated(x, 2)
            x = x + merge(x + lateral)
        logits: Tensor = self.classify(x)
        return logits


def _smoothing(width: int, dilation: int) -> nn.Module:
    convolution = nn.Conv1d(width, width, 3, padding=dilation, dilation=dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm1d(width), nn.ReLU())


def _repeated(x: Tensor, times: int) -> Tensor:
    return functional.interpolate(x, scale_factor=float(times))


HEADS: Mapping[str, type[Interpolate | TransConv | Pyramid]] = {
    "fpn": Pyramid,
    "transconv": TransConv,
    "interpolate": Interpolate,
}
