"""Microphones, through sounddevice and PortAudio."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import attrs
import numpy as np

from seidkit.errors import StreamError
from seidkit.live.inbox import Chunk, Inbox, Input

CHUNK_S = 0.02


@attrs.frozen
class Device:
    index: int
    name: str
    channels: int
    sample_rate: int
    default: bool


def input_devices() -> list[Device]:
    with _port_audio("the input devices cannot be listed") as sounddevice:
        default = sounddevice.default.device[0]
        return [
            Device(
                d["index"], d["name"], d["max_input_channels"], round(d["default_samplerate"]), d["index"] == default
            )
            for d in sounddevice.query_devices()
            if d["max_input_channels"]
        ]


class Microphone(Input):
    """`device` is an index or a part of a name. Without it the system's default is used, and its own rate."""

    def __init__(self, device: int | str | None = None, sample_rate: int | None = None, channels: int = 1) -> None:
        with _port_audio("no such microphone was found (`seidkit listen --list-devices` shows them)") as sounddevice:
            found = sounddevice.query_devices(device, "input")
        self._index, self.name, self.channels = found["index"], found["name"], channels
        self.sample_rate = sample_rate or round(found["default_samplerate"])

    @contextmanager
    def running(self, inbox: Inbox) -> Iterator[None]:
        with _port_audio(f"the microphone {self.name!r} cannot be opened") as sounddevice:
            stream = sounddevice.InputStream(
                device=self._index,
                samplerate=self.sample_rate,
                channels=self.channels,
                dtype="int16",
                blocksize=round(CHUNK_S * self.sample_rate),
                callback=Callback(inbox, self.sample_rate),
            )
            stream.start()
        try:
            yield
        finally:
            stream.close()


class Callback:
    """Runs on PortAudio's thread, so it only copies the samples and counts what is lost."""

    def __init__(self, inbox: Inbox, sample_rate: int) -> None:
        self._inbox, self._rate, self._lost_s, self._called = inbox, sample_rate, 0.0, time.monotonic()

    def __call__(self, samples: Any, count: int, _times: object, status: Any) -> None:
        now, seconds = time.monotonic(), count / self._rate
        if status.input_overflow:  # PortAudio does not say how much it lost, so the clock has to
            self._lost_s += max(seconds, now - self._called - seconds)
        delivered = self._inbox.put(Chunk(np.array(samples), self._lost_s), wait=False)
        self._called, self._lost_s = now, 0.0 if delivered else self._lost_s + seconds


@contextmanager
def _port_audio(failure: str) -> Iterator[Any]:
    try:
        import sounddevice
    except (ImportError, OSError) as error:
        raise StreamError(f"a microphone needs `pip install sounddevice` and PortAudio: {error}") from error
    try:
        yield sounddevice
    except (sounddevice.PortAudioError, ValueError) as error:
        raise StreamError(f"{failure}: {' '.join(str(error).split())}") from error
