"""Label trees as CSV and YAML files."""

import csv
import itertools
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from seidkit.errors import OntologyError, blaming
from seidkit.ontology.tree import MAX_LABELS, MAX_LEVELS, ROOT, Ontology, Tree
from seidkit.tables import read_table

MAX_BYTES = 10_000_000


def load_ontology(path: str | os.PathLike[str]) -> Tree:
    """Reads a CSV file with the columns `label` and `parent`, or a YAML file of nested mappings and lists.

    In YAML, a label that has its own name as its child is one node.
    """
    path = Path(path)
    with blaming(path, OntologyError):
        if path.stat().st_size > MAX_BYTES:
            raise OntologyError(f"a tree's file may hold {MAX_BYTES // 10**6} MB at most")
        return _tree(_yaml_pairs(path) if is_yaml(path) else _csv_pairs(path))


def is_yaml(path: Path) -> bool:
    """A tree's file under any other name is a table."""
    return path.suffix.lower() in (".yaml", ".yml")


def save_ontology(ontology: Ontology, path: str | os.PathLike[str]) -> None:
    """Writes the CSV form."""
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        rows = [("label", "parent"), *((label, ontology.parent(label)) for label in ontology.labels)]
        csv.writer(file, lineterminator="\n").writerows(rows)


def _tree(pairs: Iterable[tuple[str, str]]) -> Tree:
    parents: dict[str, str] = {}
    for count, (label, parent) in enumerate(pairs):
        if count >= MAX_LABELS:
            raise OntologyError(f"it has more than {MAX_LABELS:,} labels, which is the limit")
        if parents.setdefault(label, parent) != parent:
            places = " and ".join(f"under {p!r}" if p else "at the top" for p in (parents[label], parent))
            raise OntologyError(f"{label!r} stands both {places}; rename one of them")
    if not parents:
        raise OntologyError("it holds no labels")
    return Tree(parents)


def _csv_pairs(path: Path) -> Iterator[tuple[str, str]]:
    return ((row["label"], row["parent"]) for _, row in read_table(path, ("label", "parent")))


def _yaml_pairs(path: Path) -> Iterator[tuple[str, str]]:
    import yaml

    try:
        document = yaml.load(path.read_bytes(), yaml.BaseLoader)  # keeps `no` and `1.10` as text
    except (yaml.YAMLError, RecursionError) as error:
        raise OntologyError(" ".join(str(error).split())) from error
    return _nested_pairs(document, ROOT, 0, itertools.count())


def _nested_pairs(node: object, parent: str, depth: int, visits: Iterator[int]) -> Iterator[tuple[str, str]]:
    if next(visits) > 4 * MAX_LABELS:  # aliases of aliases can stand for billions of entries
        raise OntologyError(f"it has too many entries; the limit is {MAX_LABELS:,} labels")
    if depth > 2 * MAX_LEVELS:
        raise OntologyError(f"it is more than {MAX_LEVELS} levels deep, or contains itself")
    if isinstance(node, list):
        for item in node:
            yield from _nested_pairs(item, parent, depth + 1, visits)
    elif isinstance(node, dict):
        for label, children in node.items():
            yield from _nested_pairs(label, parent, depth + 1, visits)
            yield from _nested_pairs(children, label, depth + 1, visits)
    elif node not in (None, "", "~", "null", parent):
        yield str(node), parent
