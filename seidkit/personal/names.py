"""Where an enrolled label may stand in a backend's tree."""

import re

import attrs

from seidkit.errors import EnrolmentError, OntologyError, suggestion
from seidkit.events import UNKNOWN
from seidkit.ontology import ROOT, Ontology
from seidkit.store import Label
from seidkit.store.records import check_name


def check_free(name: str, ontology: Ontology) -> None:
    """Refuses a name that a reader would take for a built-in label."""
    check_name(name)
    if (plain := re.sub(r"[ -]", "_", name.casefold())) in ontology or plain == UNKNOWN or name in ontology:
        under = f" with the parent {plain!r}" if plain in ontology else ""
        raise EnrolmentError(f"{name!r} is a built-in label; call yours {'my_' + plain!r}{under}")


def placed(label: Label, parent: str | None, ontology: Ontology) -> Label:
    """Puts the label under the parent, if one is given. Once it has examples, a voice cannot become a sound."""
    if parent is None:
        return label
    if parent != ROOT and parent not in ontology:
        hint = suggestion(parent, ontology.labels) or "; `seidkit labels` lists them"
        raise OntologyError(f"the parent {parent!r} is not a built-in label{hint}")
    moved = attrs.evolve(label, ancestors=ontology.path(parent))
    if label.examples and moved.node != label.node:
        kind = "a voice" if label.node else "a sound"
        raise EnrolmentError(f"{label.name!r} is enrolled as {kind}; forget it first, or choose another name")
    return moved


def parent_in(label: Label, ontology: Ontology) -> str:
    """The nearest of the label's ancestors that the tree still has."""
    return next((ancestor for ancestor in reversed(label.ancestors) if ancestor in ontology), ROOT)
