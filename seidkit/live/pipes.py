"""Raw PCM and lines of JSON, from pipes and files."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import numpy as np

from seidkit.audio.limits import check_channels, checked_rate
from seidkit.live.inbox import Chunk, Inbox, Input, Request

READ_S = 0.1
MAX_LINE_BYTES = 1 << 20
_CONTAINERS = (b"RIFF", b"RF64", b"FORM", b"fLaC", b"OggS", b"ID3\x03", b"ID3\x04")


class PcmInput(Input):
    """Signed 16-bit little-endian samples with interleaved channels. A slow listener holds the writer up."""

    def __init__(self, file: IO[bytes], sample_rate: int, channels: int = 1, name: str = "standard input") -> None:
        check_channels(channels, None, name)
        self._file, self.name, self.sample_rate, self.channels = file, name, checked_rate(sample_rate, name), channels

    @contextmanager
    def running(self, inbox: Inbox) -> Iterator[None]:
        threading.Thread(target=self._deliver, args=(inbox,), daemon=True).start()
        yield

    def _deliver(self, inbox: Inbox) -> None:
        try:
            for data in self._whole_samples():
                inbox.put(Chunk(np.frombuffer(data, "<i2").reshape(-1, self.channels)))
            inbox.end(f"{self.name} ended")
        except (OSError, ValueError) as error:
            inbox.end(f"{self.name} cannot be read: {getattr(error, 'strerror', None) or error}", failed=True)

    def _whole_samples(self) -> Iterator[bytes]:
        """A pipe may split a sample between two reads."""
        width, rest, started = 2 * self.channels, b"", False
        for data in _reads(self._file, width * round(READ_S * self.sample_rate)):
            rest += data
            if not started and rest.startswith(_CONTAINERS):
                raise ValueError("it is an audio file, not raw samples; use `seidkit detect`, or ffmpeg with -f s16le")
            if (whole := len(rest) - len(rest) % width) and (started := started or len(rest) >= 4):
                yield rest[:whole]
                rest = rest[whole:]
        if not started:
            raise ValueError("it ended without any audio")


def deliver_requests(file: IO[bytes], inbox: Inbox) -> None:
    """Puts the file's lines into the inbox from another thread. The session goes on when they end."""

    def deliver() -> None:
        rest = b""
        for data in _reads(file, 1 << 16):
            *lines, rest = (rest[:MAX_LINE_BYTES] + data).split(b"\n")
            for line in filter(bytes.strip, lines):
                inbox.put(Request(line))
        if rest.strip():
            inbox.put(Request(rest))

    threading.Thread(target=deliver, daemon=True).start()


def _reads(file: IO[bytes], size: int) -> Iterator[bytes]:
    raw = getattr(file, "raw", file)  # a buffered read waits to be full, and its lock would abort Python's exit
    while (data := raw.read(size)) != b"":
        if data is None:  # the parent made the pipe non-blocking
            time.sleep(0.01)
        else:
            yield data
