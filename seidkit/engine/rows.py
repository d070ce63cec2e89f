"""The recent part of a sequence that grows without end."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


class Rows:
    """Rows addressed by their index since the stream began. `first` below 0 marks rows that lie before the audio."""

    def __init__(self, first: int = 0) -> None:
        self.end = self._first = first
        self._rows: NDArray[Any] = np.empty(0)

    def extend(self, rows: NDArray[Any]) -> None:
        self._rows = np.concatenate((self._rows, rows)) if len(self._rows) else rows
        self.end += len(rows)

    def between(self, start: int, end: int) -> NDArray[Any]:
        if start < self._first:
            raise IndexError(f"row {start} is forgotten; the post-processor's memory_s is too short")
        return self._rows[start - self._first : end - self._first]

    def forget(self, before: int) -> None:
        if (count := min(before, self.end) - self._first) > 0:
            self._rows, self._first = self._rows[count:], self._first + count
