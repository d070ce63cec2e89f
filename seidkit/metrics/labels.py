"""Brings estimated labels into the reference's vocabulary."""

import re
from collections.abc import Collection, Mapping

import attrs

from seidkit.errors import EvaluationError
from seidkit.events import Event
from seidkit.formats import Annotations

_Steps = tuple[str, ...]


@attrs.frozen
class Alignment:
    """Both sides in one vocabulary.

    `counted_as` gives the reference's label for each estimated one that changed. `others` found none.
    """

    reference: Annotations = attrs.field(repr=False)
    estimated: Annotations = attrs.field(repr=False)
    counted_as: Mapping[str, str]
    others: tuple[str, ...]


def align_labels(
    reference: Annotations,
    estimated: Annotations,
    *,
    renames: Mapping[str, str] | None = None,
    ignore_others: bool = False,
) -> Alignment:
    """An estimate counts for the most specific node of its path that the reference uses: `siren` for `alarm`.

    Case, and spaces against underscores or hyphens, do not matter. `renames` applies first, on both sides, to a node
    and all below it; an empty new name drops those events. The other estimates are false alarms, unless ignored.
    """
    new_names = {_plain(old): new for old, new in (renames or {}).items()}
    truths = {steps: _renamed(steps, new_names)[-1] for steps in _paths(reference)}
    known = set(truths.values()) - {""}
    spellings = {_plain(label): label for label in sorted(known)}
    labels = {steps: _nearest(_renamed(steps, new_names), known, spellings) for steps in _paths(estimated)}
    others = set(labels.values()) - known - {""}
    if known and others and known.isdisjoint(labels.values()):
        sides = f"the reference's labels ({listing(known)}) and the estimate's ({listing(others)})"
        raise EvaluationError(f"{sides} share nothing; map one set to the other")
    changes = {steps[-1]: label for steps, label in sorted(labels.items()) if label in known and label != steps[-1]}
    labels = {steps: "" if ignore_others and label in others else label for steps, label in labels.items()}
    return Alignment(_relabelled(reference, truths), _relabelled(estimated, labels), changes, tuple(sorted(others)))


def listing(names: Collection[str]) -> str:
    """The first few names, for a message."""
    return ", ".join(sorted(names)[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")


def _plain(label: str) -> str:
    return re.sub(r"[\s_-]+", "_", label.casefold())


def _steps(event: Event) -> _Steps:
    return event.path if event.path[-1:] == (event.label,) else (event.label,)


def _paths(annotations: Annotations) -> set[_Steps]:
    return {_steps(event) for events in annotations.values() for event in events}


def _renamed(steps: _Steps, new_names: Mapping[str, str]) -> _Steps:
    """The lowest node with a new name takes the place of all below it."""
    for depth in reversed(range(len(steps))):
        if (name := new_names.get(_plain(steps[depth]))) is not None:
            return (*steps[:depth], name) if name else ("",)
    return steps


def _nearest(steps: _Steps, known: set[str], spellings: Mapping[str, str]) -> str:
    matches = (node if node in known else spellings.get(_plain(node)) for node in reversed(steps))
    return next(filter(None, matches), steps[-1])


def _relabelled(annotations: Annotations, labels: Mapping[_Steps, str]) -> Annotations:
    def relabel(event: Event) -> Event:
        label = labels[_steps(event)]
        return event if label == event.label else Event(label, event.start, event.end, event.score)

    return {name: [event for event in map(relabel, events) if event.label] for name, events in annotations.items()}
