"""MobileNetV2 (Sandler et al. 2018), causal in time, so that it runs once over a stream.

It has ReLU where the original has ReLU6, which onnxruntime applies in a pass of its own, at 8% more time.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from seidkit.training.convolution import Convolution
from seidkit.training.streaming import Past, by_run

STAGES = ((16, (1, 1)), (24, (2, 2)), (32, (2, 2)), (64, (2, 2)), (96, (1, 1)), (160, (1, 2)), (320, (1, 1)))
"""Each stage's channels, and its stride in time and frequency."""
TAPPED_STAGES = (0, 1, 2)
STRIDES = (2, 4, 8, 16)
"""Frames per row of the maps: those of the tapped stages, then the top one."""


def standardised(frames: Tensor) -> Tensor:
    """Gives log-mel frames about zero mean and unit deviation."""
    return frames * 0.25 + 2.25


def unit(inputs: int, outputs: int, *, linear: bool = False, **options: object) -> nn.Sequential:
    convolution = Convolution(inputs, outputs, **{"kernel_size": 1, "bias": False, **options})  # type: ignore[arg-type]
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.Identity() if linear else nn.ReLU(inplace=True))


class InvertedResidual(nn.Module):
    """The stream's state sits before the expansion: there it is smallest, and onnxruntime keeps its fast layout."""

    def __init__(self, inputs: int, hidden: int, outputs: int, stride: tuple[int, int], *, first: bool = False) -> None:
        super().__init__()
        self.past = nn.Identity() if first else Past(3 - stride[0])
        self.expand = nn.Identity() if first else unit(inputs, hidden)
        self.depthwise = unit(hidden, hidden, kernel_size=3, stride=stride, padding=(0, 1), groups=hidden)
        self.project = unit(hidden, outputs, linear=True)
        self.stride = stride
        self.residual = inputs == outputs and stride == (1, 1) and not first
        self.skipping = 0.0

    def forward(self, x: Tensor) -> Tensor:
        y: Tensor = self.project(self.depthwise(self.expand(self.past(x))))
        if not self.residual:
            return y
        if self.skipping and self.project[1].training and isinstance(links := self.past.links, Tensor):
            y = y * by_run(nn.functional.dropout(y.new_ones(len(y), 1, 1, 1), self.skipping), links)
        return x + y


class CausalMobileNet(nn.Module):
    """Log-mel frames (batch, frames, bands) to four maps (batch, frames / stride, channels).

    `hidden` gives the expanded width of each block of each stage, and `bottleneck` the last stage's channels.
    """

    def __init__(self, bands: int, hidden: Sequence[Sequence[int]], top: int, bottleneck: int = STAGES[-1][0]) -> None:
        super().__init__()
        self.past = Past(5)  # for the stem and the first block together
        self.stem = unit(1, hidden[0][0], kernel_size=3, stride=2, padding=(0, 1))
        self.stages, self.channels = nn.ModuleList(), list[int]()
        inputs, bands = hidden[0][0], -(-bands // 2)
        stages = (*STAGES[:-1], (bottleneck, STAGES[-1][1]))
        for index, ((outputs, stride), widths) in enumerate(zip(stages, hidden, strict=True)):
            first = InvertedResidual(inputs, widths[0], outputs, stride, first=index == 0)
            rest = [InvertedResidual(outputs, width, outputs, (1, 1)) for width in widths[1:]]
            self.stages.append(nn.Sequential(first, *rest))
            inputs, bands = outputs, -(-bands // stride[1])
            self.channels += [outputs * bands] * (index in TAPPED_STAGES)
        self.top = unit(inputs * bands, top)
        self.channels.append(top)

    def blocks(self) -> list[InvertedResidual]:
        return [module for module in self.stages.modules() if isinstance(module, InvertedResidual)]

    def freeze(self, stages: int) -> None:
        """Keeps the first stages as they are. They have few weights, but their large maps take long to train."""
        for layers in (self.stem, self.stages[:stages]):
            layers.requires_grad_(False)

    def skip_blocks(self, chance: float) -> None:
        """A run of linked chunks bypasses each residual block by chance (Huang et al. 2016), while its norms learn."""
        for block in self.blocks():
            block.skipping = chance

    def forward(self, frames: Tensor) -> list[Tensor]:
        x = self.stem(self.past(standardised(frames[:, None])))
        if self.training:
            x = x.contiguous(memory_format=torch.channels_last)
        maps = []
        for index, stage in enumerate(self.stages):
            x = stage(x)
            maps += [x] * (index in TAPPED_STAGES)
        maps.append(self.top(x.permute(0, 2, 3, 1).reshape(len(x), -1, 1, self.top[0].in_channels).permute(0, 3, 1, 2)))
        return [x.permute(0, 2, 3, 1).reshape(len(x), -1, width) for x, width in zip(maps, self.channels, strict=True)]
