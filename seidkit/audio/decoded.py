"""What every decoder hands over."""

from collections.abc import Iterator
from typing import Any

import attrs
from numpy.typing import NDArray

from seidkit.errors import AudioError


@attrs.frozen
class Decoded:
    """Audio as it was stored. Each of `blocks` is (samples, channels), of any sample type."""

    sample_rate: int
    channels: int
    duration_s: float | None
    blocks: Iterator[NDArray[Any]]


def block_samples(channels: int) -> int:
    """The length of a block. It is bounded in bytes, not seconds, so that a block stays in the CPU's cache."""
    return (1 << 18) // max(channels, 2)


def damaged(name: str, time_s: float) -> AudioError:
    return AudioError(f"{name} is damaged or cut short near {time_s:.1f} s")


def incomplete(name: str, found_s: float, promised_s: float) -> AudioError:
    return AudioError(f"{name} is damaged or cut short: it holds {found_s:.2f} s of the {promised_s:.2f} s it declares")


def joined(name: str) -> AudioError:
    return AudioError(f"{name} is several files joined end to end; join their samples with an audio editor")
