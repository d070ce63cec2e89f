"""A store that lasts as long as its object."""

import sqlite3
import threading
from collections.abc import Hashable, Iterator
from contextlib import contextmanager

from seidkit.errors import StoreError
from seidkit.store import schema
from seidkit.store.sql import SqlStore


class MemoryStore(SqlStore):
    """Pickling it makes a copy, which then goes its own way."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None

    def __str__(self) -> str:
        return "the store"

    def __del__(self) -> None:
        if self._connection:
            self._connection.close()

    def __reduce__(self) -> tuple[object, ...]:
        with self._lock:
            return MemoryStore, (), self._connection and self._connection.serialize()

    def __setstate__(self, image: bytes) -> None:
        self._connection, self._changes = schema.connect(":memory:"), 1
        self._connection.deserialize(image)

    def revision(self, max_age_s: float = 0.0) -> Hashable:
        return self._changes or None

    @contextmanager
    def _transaction(self, *, write: bool) -> Iterator[sqlite3.Connection]:
        with self._lock:
            if self._connection is None:
                self._connection = schema.connect(":memory:")
                schema.create(self._connection)
            try:
                with self._connection:
                    self._connection.execute("BEGIN")
                    yield self._connection
            except (sqlite3.Error, ValueError) as error:
                raise StoreError(f"{self} cannot be changed: {error}") from error

    def _compact(self) -> None:
        """Nothing outlasts the process."""
