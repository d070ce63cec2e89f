"""Where a user's enrolled labels, and what their reactions have taught, are kept."""

import os
from pathlib import Path

from seidkit.store.file import SqliteStore
from seidkit.store.interface import PrototypeStore
from seidkit.store.memory import MemoryStore
from seidkit.store.records import Example, Impression, Label
from seidkit.store.transfer import export, merge

__all__ = [
    "Example",
    "Impression",
    "Label",
    "MemoryStore",
    "PrototypeStore",
    "SqliteStore",
    "default_path",
    "export",
    "merge",
    "open_store",
]


def default_path() -> Path:
    """The command line's store: `SEIDKIT_STORE`, or else a file in the user's data folder. Nothing is created."""
    import platformdirs

    return Path(os.environ.get("SEIDKIT_STORE") or platformdirs.user_data_path("seidkit") / "store.db")


def open_store(store: str | os.PathLike[str] | PrototypeStore | None) -> PrototypeStore:
    """Takes a path, a store, or None for a new one in memory. A file is created only when something is written."""
    if isinstance(store, PrototypeStore):
        return store
    return MemoryStore() if store is None else SqliteStore(store)
