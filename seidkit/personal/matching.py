"""Scores the enrolled labels that are near a stretch."""

import math
from collections.abc import Sequence

import attrs
import numpy as np

from seidkit.arrays import Floats
from seidkit.engine.analysis import Evidence
from seidkit.ontology import SPEECH
from seidkit.personal.spaces import Space, unit

NEAREST = 6
"""How many labels a stretch is scored for."""
SOFTNESS = 0.1
"""The width of the score's fall at a label's radius, as a share of that radius."""
RIVALRY = 0.06
"""A label loses a factor of e for each step of this much squared distance beyond the nearest label that fits."""
SPREAD_GAIN = 0.5
MAX_WIDENING = 0.3
"""A sound's radius grows by `SPREAD_GAIN` times the spread of its examples, up to this.

Three plays of one doorbell ask for that doorbell alone, and five different kettles ask for any kettle.
"""
LEAST_HEARD_S = 0.4
LEAST_HEARD_SHARE = 0.25
"""A name needs this much sound, or this share of the label's usual example if that is less."""
_UNSURE = 0.49


@attrs.frozen(eq=False)
class Prototype:
    """A label's unit mean vector. `spread` is the mean squared distance from an example to the rest of them."""

    label: str
    vector: Floats
    seconds: float
    spread: float = 0.0
    examples: int = 1

    @classmethod
    def of(cls, label: str, vectors: Sequence[Floats], seconds: Sequence[float]) -> "Prototype":
        if len(vectors) == 1:
            return cls(label, unit(vectors[0]), seconds[0])
        spread = float(distances_to_the_rest(vectors, seconds).mean())
        return cls(label, unit(_weighted(vectors, seconds).sum(0)), sum(seconds), spread, len(vectors))

    def ceiling(self, heard_s: float) -> float:
        """The highest score for so little sound: the first instant of one sound is much like that of another."""
        return 1.0 if heard_s >= min(LEAST_HEARD_S, LEAST_HEARD_SHARE * self.seconds / self.examples) else _UNSURE


def distances_to_the_rest(vectors: Sequence[Floats], seconds: Sequence[float]) -> Floats:
    """The squared distance from each of several unit vectors to the prototype of the others."""
    weighted = _weighted(vectors, seconds)
    rest = weighted.sum(0) - weighted
    return np.asarray(2 - 2 * (rest * vectors).sum(1) / (np.linalg.norm(rest, axis=1) + 1e-12))


def _weighted(vectors: Sequence[Floats], seconds: Sequence[float]) -> Floats:
    """A longer example counts for more, but not in proportion: each is only one room and one occasion."""
    return np.asarray(np.array(vectors) * np.sqrt(seconds)[:, None], np.float32)


class PrototypeMatcher:
    """The engine's `Matcher` for the prototypes of one space."""

    def __init__(self, space: Space, prototypes: Sequence[Prototype]) -> None:
        self._head, self._node, self._prototypes = space.head, space.node, prototypes
        self._centres = np.array([prototype.vector for prototype in prototypes], np.float32)

    def __call__(self, evidence: Evidence) -> dict[str, float]:
        return self.scores(self._head.embed(evidence.mean, self._node), evidence.seconds)

    def scores(self, vector: Floats, heard_s: float) -> dict[str, float]:
        """Scores the nearest labels from 0 to 1. Only one whose radius holds the vector reaches 0.5."""
        near = [(one, distance, self._radius(one, heard_s)) for one, distance in self._nearest(vector)]
        best = min((distance for _, distance, radius in near if distance <= radius), default=math.inf)
        return {
            one.label: min(one.ceiling(heard_s), _fit(distance, radius) * math.exp(min(0, best - distance) / RIVALRY))
            for one, distance, radius in near
        }

    def best(self, vector: Floats, heard_s: float) -> str | None:
        """The label that the vector is taken for, if any."""
        scores = self.scores(vector, heard_s)
        return max((label for label in scores if scores[label] >= 0.5), key=scores.__getitem__, default=None)

    def _nearest(self, vector: Floats) -> list[tuple[Prototype, float]]:
        if not self._prototypes:
            return []
        cosines = self._centres @ vector
        places = cosines.argpartition(-min(NEAREST, len(cosines)))[-NEAREST:].tolist()
        return [(self._prototypes[place], 2 - 2 * cosines.item(place)) for place in places]

    def _radius(self, prototype: Prototype, heard_s: float) -> float:
        widening = 0 if self._node == SPEECH else min(MAX_WIDENING, SPREAD_GAIN * prototype.spread)
        return self._head.radius(self._node, heard_s, prototype.seconds) + widening


def _fit(distance: float, radius: float) -> float:
    return 0.5 + 0.5 * math.tanh((1 - distance / max(radius, 1e-6)) / (2 * SOFTNESS))
