"""A dilated CRNN, the kind of network that the HiSSNet paper takes as its baseline. It knows nothing of seidkit."""

from torch import nn


def block(inputs, outputs, dilation, pooling):
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, padding=(dilation, 1), dilation=(dilation, 1), bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(),
        nn.MaxPool2d(pooling),
    )


class DilatedCRNN(nn.Module):
    """Convolutions that reach ever further in time, and then a GRU in both directions."""

    def __init__(self, bands, channels=32, hidden=96):
        super().__init__()
        self.scale = nn.BatchNorm1d(bands)
        self.near = block(1, channels, 1, (2, 4))
        self.far = nn.Sequential(block(channels, channels, 2, (2, 2)), block(channels, channels, 4, (2, 2)))
        self.gru = nn.GRU(channels * (bands // 16), hidden, batch_first=True, bidirectional=True)

    def forward(self, frames):
        """Log-mel frames (batch, frames, bands) to a map every 2 frames, for timing, and one every 8, for naming."""
        near = self.near(self.scale(frames.transpose(1, 2)).transpose(1, 2)[:, None])
        return [rows(near), self.gru(rows(self.far(near)))[0]]


def rows(x):
    """(batch, channels, time, bands) to (batch, time, channels * bands)."""
    return x.transpose(1, 2).flatten(2)
