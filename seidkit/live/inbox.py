"""The one queue from a session's inputs, each on a thread of its own, to the thread that runs the model."""

import queue
import threading
import time
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager

import attrs
import numpy as np
from numpy.typing import NDArray

CAPACITY = 256
"""Items that may wait, which is five seconds of a microphone's chunks."""


@attrs.frozen(eq=False)
class Chunk:
    """Samples as (samples, channels), and the seconds of input that were lost just before them."""

    samples: NDArray[np.int16]
    lost_s: float = 0.0
    arrived: float = attrs.Factory(time.time)


@attrs.frozen
class Request:
    """A line of JSON from the parent process."""

    line: bytes


@attrs.frozen
class End:
    reason: str
    failed: bool = False


Item = Chunk | Request | End


class Inbox:
    def __init__(self) -> None:
        self._items: queue.SimpleQueue[Item] = queue.SimpleQueue()
        self._room = threading.Semaphore(CAPACITY)

    def put(self, item: Chunk | Request, *, wait: bool = True) -> bool:
        """Returns whether there was room."""
        if taken := self._room.acquire(blocking=wait):
            self._items.put(item)
        return taken

    def end(self, reason: str, *, failed: bool = False) -> None:
        """Never waits and takes no lock, so a signal handler may call it."""
        self._items.put(End(reason, failed))

    def get(self, timeout_s: float) -> Item | None:
        try:
            item = self._items.get(timeout=max(0.0, timeout_s))
        except queue.Empty:
            return None
        self._room.release()
        return item


class Input(ABC):
    """A source of live 16-bit audio."""

    name: str
    sample_rate: int
    channels: int

    @abstractmethod
    def running(self, inbox: Inbox) -> AbstractContextManager[None]:
        """Puts chunks into the inbox from another thread while the block lasts, and ends it if the audio does."""
