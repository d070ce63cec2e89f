"""What a store holds. A *space* names the encoder and head that made a vector: no others can compare it."""

import os
import unicodedata
from collections.abc import Mapping

import attrs
import numpy as np
from numpy.typing import NDArray

from seidkit.arrays import Floats
from seidkit.errors import EnrolmentError
from seidkit.ontology import ROOT, SPEECH

MAX_LABELS = 10_000
MAX_NAME_LENGTH = 100
MAX_UNNAMED = 64

_BY_VALUE = attrs.cmp_using(eq=np.array_equal)


def new_id() -> str:
    """Ids are random, so that stores can be merged."""
    return os.urandom(6).hex()


def check_name(name: object) -> None:
    """A name is any one line of text."""
    if not isinstance(name, str) or not 0 < len(name) <= MAX_NAME_LENGTH or name != name.strip():
        raise EnrolmentError(f"{name!r} cannot be a label; give 1 to {MAX_NAME_LENGTH} characters, no space at an end")
    if any(unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp") for character in name):
        raise EnrolmentError(f"{name!r} cannot be a label; leave out line breaks and control characters")


def node_of(path: tuple[str, ...]) -> str:
    """The node under which a sound with this path is embedded: `speech` for a voice, and `ROOT` for all else."""
    return SPEECH if SPEECH in path else ROOT


@attrs.frozen
class Label:
    """An enrolled label. It keeps all its `ancestors`, from the top down, in case its parent leaves the tree.

    `examples` gives the seconds of sound in each example, by id, the oldest first.
    """

    name: str
    ancestors: tuple[str, ...] = ()
    own_voice: bool = False
    examples: Mapping[str, float] = attrs.Factory(dict)

    @property
    def node(self) -> str:
        return node_of(self.ancestors)

    @property
    def seconds(self) -> float:
        return sum(self.examples.values())


@attrs.frozen(kw_only=True)
class Example:
    """The audio from which any model can make its vector, and the vectors made so far, by space.

    An example that began as an impression has no samples.
    """

    id: str = attrs.Factory(new_id)
    seconds: float
    samples: NDArray[np.float16] = attrs.field(factory=lambda: np.empty(0, np.float16), eq=_BY_VALUE, repr=False)
    sample_rate: int = 0
    vectors: Mapping[str, Floats] = attrs.field(factory=dict, eq=False, repr=False)


@attrs.frozen(kw_only=True)
class Impression:
    """What the wearer's reactions say of one voice or sound. It never has audio.

    `vector` is the mean of the vectors of the events reacted to, and `path` is where the last of them lay.
    `regard` is the welcoming reactions less the dismissals. One that has a `label` belongs to that enrolled label.
    """

    id: str = attrs.Factory(new_id)
    space: str
    vector: Floats = attrs.field(eq=_BY_VALUE, repr=False)
    seconds: float
    path: tuple[str, ...]
    regard: int = 0
    reactions: int = 0
    last_reaction: float = 0.0
    """Seconds since 1970."""
    label: str | None = None


def most_marked(impressions: list[Impression], room: int = 0) -> list[Impression]:
    """Keeps the unnamed impressions `room` under their limit. The least marked go, and among equals the oldest."""
    unnamed = sorted((x for x in impressions if not x.label), key=lambda x: (abs(x.regard), x.last_reaction))
    dropped = {x.id for x in unnamed[: max(0, len(unnamed) + room - MAX_UNNAMED)]}
    return [x for x in impressions if x.id not in dropped]
