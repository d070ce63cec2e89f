"""The interfaces from feature maps to scores. A head works on any encoder that has the maps it needs."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from seidkit.arrays import Floats
from seidkit.encoder import Maps, MapSpec
from seidkit.ontology import Ontology

Prototypes = Mapping[str, Mapping[str, Floats]]
"""Vectors by view and then by label. A view is a space of vectors, named after the node whose labels it tells apart."""
Scorer = Callable[[Floats], Mapping[str, float]]
"""Gives the probability of each label under one node, from a stretch's mean summary."""


class Head(ABC):
    """Like an encoder, a head is shared by all streams and never changes."""

    needs: Mapping[str, MapSpec]
    lookahead_frames: int = 0
    """How far a row of its maps lies after the audio that the head judges by it."""


class FrameHead(Head):
    """Says *when*: it scores every `hop_frames` on each of its tracks."""

    tracks: Sequence[str]
    """A label of the ontology for each score, or `ROOT` for any sound at all."""
    hop_frames: int

    @abstractmethod
    def start(self) -> Any:
        """Returns a new stream's state."""

    @abstractmethod
    def score(self, maps: Maps, state: Any) -> tuple[Floats, Any]:
        """Returns the next scores from 0 to 1, as (rows, tracks), and the state.

        The engine drops the rows of the first `lookahead_frames`, which lie before the audio.
        """


class SegmentHead(Head):
    """Says *what* or *who*: it judges a stretch of one map. Summaries add up, so a stretch can grow."""

    id: str
    """Changes whenever the vectors would."""

    def radius(self, under: str, heard_s: float, enrolled_s: float) -> float:
        """The squared distance within which a stretch of `heard_s` is taken for a label enrolled from `enrolled_s`.

        For sounds it is used only if the backend has too few built-in prototypes to measure against.
        """
        return 0.5

    def summarise(self, rows: Floats, weights: Floats) -> Floats:
        """Returns the weighted sum of what the head reads from each of a stretch's (rows, channels)."""
        return weights @ rows

    @abstractmethod
    def embed(self, summary: Floats, under: str) -> Floats:
        """Turns a stretch's mean summary into a unit vector that tells any two sounds under the node apart."""

    def scorer(self, ontology: Ontology, prototypes: Prototypes, under: str) -> Scorer | None:
        """Returns what names a stretch of the node, or None if the head knows nothing that lies under it."""
        return None
