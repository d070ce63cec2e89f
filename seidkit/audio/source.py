"""Opens any kind of audio as blocks of mono samples."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, Any, TypeAlias, cast

import attrs
import numpy as np
from numpy.typing import ArrayLike, NDArray

from seidkit.arrays import Floats
from seidkit.audio.decoded import Decoded, block_samples
from seidkit.audio.files import decode_file, decode_path
from seidkit.audio.limits import check_channels, checked_rate
from seidkit.audio.mono import as_samples, mix_down
from seidkit.audio.resampling import Resampler
from seidkit.errors import AudioError

Audio: TypeAlias = str | os.PathLike[str] | IO[bytes] | NDArray[Any]
"""A path, a binary file object, or an array of samples with its channels first or last."""

_ARRAY = "the array"


@attrs.frozen
class Source:
    """Open audio. `duration_s` is for progress bars only: it may be an estimate, and is None if unknown."""

    name: str
    sample_rate: int
    channels: int
    duration_s: float | None
    _blocks: Iterator[Floats] = attrs.field(repr=False)

    def blocks(self) -> Iterator[Floats]:
        """Yields the audio once, as contiguous mono float32 at `sample_rate`. Damage raises when it is reached."""
        return self._blocks


@contextmanager
def open_audio(audio: Audio, sample_rate: int | None = None, *, channel: int | None = None) -> Iterator[Source]:
    """Opens audio to be read in blocks. `channel` counts from 1, and None mixes all of them.

    An array needs its `sample_rate`. A file has its own, and this one is then not used.
    """
    name = _name_of(audio)
    with ExitStack() as stack:
        with _reading(name):
            decoded = _decode(audio, sample_rate, name, stack)
        rate = checked_rate(decoded.sample_rate, name)
        check_channels(decoded.channels, channel, name)
        blocks = _mono_blocks(decoded, channel, name, may_be_empty=not _is_file(audio))
        yield Source(name, rate, decoded.channels, decoded.duration_s, blocks)


def read_audio(audio: Audio, sample_rate: int | None = None, *, to_rate: int, channel: int | None = None) -> Floats:
    """Returns the whole of the audio as one mono float32 array at `to_rate`."""
    with open_audio(audio, sample_rate, channel=channel) as source:
        resampler = Resampler(source.sample_rate, to_rate)
        return np.concatenate([*map(resampler.feed, source.blocks()), resampler.flush()])


def _is_file(audio: Audio) -> bool:
    return isinstance(audio, str | os.PathLike) or hasattr(audio, "read")


def _name_of(audio: Audio) -> str:
    if not _is_file(audio):
        return _ARRAY
    path = audio if isinstance(audio, str | os.PathLike) else getattr(audio, "name", None)
    name = os.fsdecode(path) if isinstance(path, str | os.PathLike) else "the file object"
    return name if name and name.isprintable() else repr(name)  # a message stays one line, and can be encoded


def _decode(audio: Audio, sample_rate: int | None, name: str, stack: ExitStack) -> Decoded:
    if isinstance(audio, str | os.PathLike):
        return decode_path(audio, name, stack)
    if isinstance(audio, bytes | bytearray):
        raise AudioError("the audio is bytes; wrap a file's bytes in io.BytesIO, or raw samples in numpy.frombuffer")
    if _is_file(audio):
        return decode_file(cast(IO[bytes], audio), name, stack)
    return _decode_array(cast(ArrayLike, audio), sample_rate)


def _decode_array(array: ArrayLike, sample_rate: int | None) -> Decoded:
    samples = _channels_last(as_samples(array, _ARRAY))
    if sample_rate is None:
        raise AudioError(f"{_ARRAY} has no sample rate; pass sample_rate")
    rate = checked_rate(sample_rate, _ARRAY)
    if samples.dtype == np.int32 and samples.any() and -32768 <= samples.min() <= samples.max() <= 32767:
        raise AudioError(f"{_ARRAY} is int32 but stays within int16's range, which is silence; pass it as int16")
    step = block_samples(samples.shape[1])
    blocks = (samples[start : start + step] for start in range(0, len(samples), step))
    return Decoded(rate, samples.shape[1], len(samples) / rate, blocks)


def _channels_last(samples: NDArray[Any]) -> NDArray[Any]:
    """Takes the shorter axis for the channels, unless it is empty."""
    if samples.ndim == 1:
        return samples[:, None]
    rows, columns = samples.shape
    return samples.T if 0 < rows < columns or not columns else samples


def _mono_blocks(decoded: Decoded, channel: int | None, name: str, *, may_be_empty: bool) -> Iterator[Floats]:
    empty = True
    with _reading(name):
        for block in decoded.blocks:
            empty = False
            yield mix_down(block, channel, name)
    if empty and not may_be_empty:
        raise AudioError(f"{name} holds no samples")


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:  # a closed file, or a NUL in a path, is a ValueError
        raise AudioError(f"{name} cannot be read: {getattr(error, 'strerror', None) or error}") from error
