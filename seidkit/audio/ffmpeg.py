"""Decodes MP3, M4A, the sound of a video and whatever else libsndfile cannot read whole."""

import errno
import itertools
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import IO, Any

import av
from av.container import InputContainer
from numpy.typing import NDArray

from seidkit.audio.decoded import Decoded, block_samples
from seidkit.audio.headers import mp3_frames
from seidkit.audio.track import Track
from seidkit.errors import AudioError

_OPTIONS = {
    # Only containers that hold their own samples, and no protocol to fetch anything else with.
    "format_whitelist": "aac,ac3,aiff,amr,ape,asf,au,avi,caf,eac3,flac,flv,matroska,mov,mp3,mpeg,mpegts,ogg,w64,wav,wv",
    "protocol_whitelist": "none",
}


def decode(file: IO[bytes], name: str, stack: ExitStack, *, past_declared_size: bool) -> Decoded:
    """Opens the file's default sound track until `stack` closes."""
    declared_frames = mp3_frames(file)
    container = stack.enter_context(_open(file, name, past_declared_size))
    track = Track(container, _default_track(container, name), name, declared_frames)
    frames = track.frames()
    first = next(frames, None)
    if first is None:
        raise AudioError(f"{name} holds no samples")
    # Only a decoded frame is sure of its rate: HE-AAC declares half of it.
    blocks = _blocks(itertools.chain([first], frames), first.layout, first.sample_rate)
    duration_s = container.duration / av.time_base if container.duration else None
    return Decoded(first.sample_rate, first.layout.nb_channels, duration_s, _reported(blocks, name))


class _Seeking:
    """A file that answers a wild offset as FFmpeg expects. PyAV would print a traceback for each one that raised."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self.read, self.tell = file, file.read, file.tell
        self.name = getattr(file, "name", "")  # its suffix settles a doubtful format

    def seek(self, offset: int, whence: int) -> int:
        try:
            return self._file.seek(offset, whence)
        except (OSError, ValueError, OverflowError):
            return -errno.EINVAL


def _open(file: IO[bytes], name: str, past_declared_size: bool) -> InputContainer:
    file.seek(0)
    options = _OPTIONS | ({"ignore_length": "1"} if past_declared_size else {})  # PyAV warns of an unused option
    try:
        return av.open(_Seeking(file), "r", container_options=options)
    except av.FFmpegError as error:
        raise AudioError(f"{name} is not audio in a known format, or its header is damaged or missing") from error


def _default_track(container: InputContainer, name: str) -> av.AudioStream:
    tracks = container.streams.audio
    if not tracks:
        raise AudioError(f"{name} has no sound track")
    track = next((track for track in tracks if track.disposition & av.stream.Disposition.default), tracks[0])
    if track.codec_context is None:
        raise AudioError(f"{name} has a sound track in an unknown codec")
    return track


def _blocks(frames: Iterable[av.AudioFrame], layout: av.AudioLayout, rate: int) -> Iterator[NDArray[Any]]:
    """Yields (samples, channels) in one layout and rate, which a broadcast or a joined file may change midway."""
    channels = layout.nb_channels
    for (sample_format, *_), run in itertools.groupby(
        frames, lambda frame: (frame.format.name, frame.layout, frame.sample_rate)
    ):
        converter = av.AudioResampler(sample_format, layout, rate)  # frames that need no change pass through
        for batch in itertools.chain(_batches(run, block_samples(channels)), [None]):
            for frame in converter.resample(batch):
                yield frame.to_ndarray().T if frame.format.is_planar else frame.to_ndarray().reshape(-1, channels)


def _batches(frames: Iterable[av.AudioFrame], samples: int) -> Iterator[av.AudioFrame | None]:
    """Joins frames inside FFmpeg, since converting each on its own costs more than decoding it."""
    queue = av.AudioFifo()
    for frame in frames:
        frame.pts = None
        queue.write(frame)
        if queue.samples >= samples:
            yield queue.read()
    if queue.samples:
        yield queue.read()


def _reported(blocks: Iterator[NDArray[Any]], name: str) -> Iterator[NDArray[Any]]:
    try:
        yield from blocks
    except av.FFmpegError as error:
        raise AudioError(f"{name} cannot be decoded: {error.strerror}") from error
