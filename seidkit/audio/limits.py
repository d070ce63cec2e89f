"""What counts as audio. Each check raises an `AudioError` that begins with the `name` it is given."""

import numpy as np

from seidkit.errors import AudioError

MIN_RATE = 4_000
MAX_RATE = 768_000
MAX_CHANNELS = 64

MAX_PEAK = 64.0
"""The largest float sample: room for overs of 36 dB, and far below what integers cast to float reach."""


def checked_rate(rate: object, name: str) -> int:
    """Returns the sample rate as an int. `16000.0` and numpy's numbers are as good as `16000`."""
    if isinstance(rate, int | float | np.integer | np.floating) and MIN_RATE <= rate <= MAX_RATE and rate == int(rate):
        return int(rate)
    raise AudioError(
        f"{name} has a sample rate of {rate!r}; it must be a whole number of hertz from {MIN_RATE} to {MAX_RATE}"
    )


def check_channels(channels: int, channel: int | None, name: str) -> None:
    """Checks the number of `channels`, and that the chosen `channel` is among them."""
    if not 1 <= channels <= MAX_CHANNELS:
        raise AudioError(f"{name} has {channels} channels; it must have from 1 to {MAX_CHANNELS}")
    if channel is not None and not (isinstance(channel, int | np.integer) and 1 <= channel <= channels):
        raise AudioError(f"{name} has no channel {channel!r}: it has {channels}, counted from 1")
