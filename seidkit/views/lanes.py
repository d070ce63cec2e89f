"""Lays events out in lanes, one for each branch of the tree."""

import itertools
from collections.abc import Iterable

import attrs

from seidkit.events import Event

COLOURS = ("#2b6cb0", "#c53030", "#2f855a", "#6b46c1", "#b45309", "#0e7490", "#b83280", "#5f6b1d", "#4a5568")
"""Each is dark enough for white text."""


@attrs.frozen
class Lane:
    """Events that overlap lie in different rows."""

    branch: str
    colour: str
    rows: list[list[Event]]


def lanes_of(events: Iterable[Event], colours: dict[str, str] | None = None) -> list[Lane]:
    """In the order in which the branches first sound. Share one `colours` to give each branch the same throughout."""
    branches: dict[str, list[list[Event]]] = {}
    for event in sorted(events, key=lambda event: (event.start, event.end)):
        rows = branches.setdefault(event.path[0], [])
        if (free := next((row for row in rows if row[-1].end <= event.start), None)) is None:
            rows.append(free := [])
        free.append(event)
    colours = {} if colours is None else colours
    unused = itertools.islice(itertools.cycle(COLOURS), len(colours), None)
    colours.update(zip([branch for branch in branches if branch not in colours], unused, strict=False))
    return [Lane(branch, colours[branch], rows) for branch, rows in branches.items()]
