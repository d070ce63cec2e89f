"""Moves labels and impressions between stores."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from seidkit.errors import StoreError
from seidkit.store.file import SqliteStore
from seidkit.store.interface import PrototypeStore
from seidkit.store.records import Impression, check_name, most_marked


def merge(source: PrototypeStore, target: PrototypeStore, check: Callable[[str], None] = check_name) -> int:
    """Adds what the target lacks, and returns how many examples that was. Doing it twice changes nothing more.

    A label that both have keeps its place in the target. Every name must pass `check` before anything is written.
    """
    labels, existing = source.labels(), {label.name: label for label in target.labels()}
    for label in labels:
        check(label.name)
        if existing.get(label.name, label).node != label.node:
            raise StoreError(f"{label.name!r} is a voice in one store and a sound in the other; rename one of them")
    known, count = {id for label in existing.values() for id in label.examples}, 0
    for label in labels:
        if examples := [found for id in label.examples if id not in known and (found := source.example(id))]:
            target.add(existing.get(label.name, label), examples)
            count += len(examples)
    theirs = source.impressions()
    target.revise_impressions(lambda ours: _joined(ours, theirs))
    return count


def _joined(ours: list[Impression], theirs: list[Impression]) -> list[Impression]:
    ids, labels = {one.id for one in ours}, {one.label for one in ours if one.label}
    return most_marked([*ours, *(one for one in theirs if one.id not in ids and one.label not in labels)])


def export(store: PrototypeStore, path: str | os.PathLike[str]) -> int:
    """Writes all of a store to a new store file, which is whole or absent. Returns how many examples it holds."""
    path = Path(path)
    if os.path.lexists(path):
        raise StoreError(f"{path} exists; export to a new file")
    try:
        with tempfile.TemporaryDirectory(prefix=".seidkit-", dir=path.parent) as folder:
            count = merge(store, draft := SqliteStore(Path(folder) / "export"))
            draft.path.rename(path)
    except OSError as error:
        raise StoreError(f"cannot write {path}: {error.strerror}") from error
    return count
