"""CNN14 (Kong et al. 2020) up to its last hidden layer. The layers bear the names of the PANNs checkpoints."""

from torch import Tensor, nn
from torch.nn import functional

BANDS = 64
FULL_CHANNELS = (64, 128, 256, 512, 1024, 2048)
STRIDES = {"20ms": 2, "40ms": 4, "80ms": 8, "160ms": 16, "320ms": 32}
"""The maps, and the frames in a row of each."""
TOP_FRAMES = STRIDES["320ms"]
REACH_FRAMES = 128
"""Two 3-tap convolutions at each of six scales see 126 frames to either side."""


class _Block(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.conv1, self.bn1 = nn.Conv2d(inputs, outputs, 3, padding=1, bias=False), nn.BatchNorm2d(outputs)
        self.conv2, self.bn2 = nn.Conv2d(outputs, outputs, 3, padding=1, bias=False), nn.BatchNorm2d(outputs)

    def forward(self, x: Tensor) -> Tensor:
        return functional.relu_(self.bn2(self.conv2(functional.relu_(self.bn1(self.conv1(x))))))


class Cnn14(nn.Module):
    """Turns (batch, frames, bands) into the maps of `STRIDES`, each as (batch, rows, channels).

    The first four are the blocks' outputs, with their bands side by side. The last is PANNs' `fc1` on each row.
    """

    def __init__(self, width: float) -> None:
        super().__init__()
        widths = [max(1, round(width * count)) for count in FULL_CHANNELS]
        self.width = width
        self.bn0 = nn.BatchNorm1d(BANDS)
        for number, (inputs, outputs) in enumerate(zip([1, *widths], widths, strict=False), 1):
            self.add_module(f"conv_block{number}", _Block(inputs, outputs))
        self.fc1 = nn.Linear(widths[-1], widths[-1])
        self.channels = [count * BANDS >> number for number, count in enumerate(widths[:4], 1)] + widths[-1:]

    def forward(self, frames: Tensor) -> list[Tensor]:
        # Built with the one channel last in memory, which is the layout that trains fastest on a CPU.
        x = self.bn0(frames.flatten(0, 1)).view(frames.shape[0], -1, BANDS, 1).permute(0, 3, 1, 2)
        *pooled, last = (block for block in self.children() if isinstance(block, _Block))
        maps = []
        for block in pooled:
            x = functional.avg_pool2d(block(x), 2)
            maps.append(x.permute(0, 2, 3, 1).flatten(2))
        x = last(x).mean(3)
        return [*maps[:4], functional.relu(self.fc1(functional.dropout(x.transpose(1, 2), 0.1, self.training)))]
