"""Scores the enrolled labels that are near a stretch."""

import math
from collections.abc import Sequence
from statistics import fmean

import attrs
import numpy as np

from seidkit.arrays import Floats
from seidkit.engine.analysis import Evidence
from seidkit.personal.spaces import Space

NEAREST = 6
"""How many labels a stretch is scored for."""
SOFTNESS = 0.1
"""The width of the score's fall at a label's radius, as a share of that radius."""
RIVALRY = 0.06
"""A label loses a factor of e for each step of this much squared distance beyond the nearest label that fits."""
CROWD_MARGIN = 0.08
"""A kind of sound must be this much nearer than the built-in kinds that lie around it and around the stretch.

New sounds bunch together where no built-in label is, so one fixed radius is too wide there and too narrow elsewhere.
"""
BUILT_IN_SLACK = 0.08
"""Nor may it be further than the nearest built-in kind by more than this: another dog stays `dog`."""
PITCH_RADIUS = 0.85
"""The squared distance between two unit signatures within which they are of the same source."""
TONAL, TONAL_ALONE = 1.5, 3.0
"""The length from which a signature has pitches to go by: where several examples confirm it, and for a single one."""
PITCH_AGREEMENT = 0.35
"""Tonal examples whose signatures spread less than this are plays of one source, which is then matched by pitch."""
KIND_SLACK = 0.9
"""A match by pitch is charged for the squared distance between the head's vectors beyond this."""
LEAST_HEARD_S = 0.4
LEAST_HEARD_SHARE = 0.25
"""A name needs this much sound, or this share of the label's usual example if that is less."""
_UNSURE = 0.49


@attrs.frozen(eq=False)
class Prototype:
    """A label's unit mean `vector`, and its unit `pitches` if it is one tonal source rather than a kind of sound.

    `crowd` is the mean squared distance from the vector to the nearest built-in prototypes, if there are any.
    """

    label: str
    vector: Floats
    pitches: Floats | None
    seconds: float
    examples: int
    crowd: float | None

    @classmethod
    def of(cls, space: Space, label: str, vectors: Sequence[Floats], seconds: Sequence[float]) -> "Prototype":
        learnt, signatures = space.split(np.array(vectors))
        tonal = bool(np.linalg.norm(signatures, axis=1).mean() >= (TONAL if len(vectors) > 1 else TONAL_ALONE))
        pitches = _centre(signatures, seconds) if tonal and _spread(signatures, seconds) <= PITCH_AGREEMENT else None
        around = space.neighbours(centre := _centre(learnt, seconds))
        return cls(label, centre, pitches, sum(seconds), len(vectors), fmean(around) if around else None)

    def ceiling(self, heard_s: float) -> float:
        """The highest score for so little sound: the first instant of one sound is much like that of another."""
        return 1.0 if heard_s >= min(LEAST_HEARD_S, LEAST_HEARD_SHARE * self.seconds / self.examples) else _UNSURE


def distances_to_the_rest(rows: Floats, seconds: Sequence[float]) -> Floats:
    """The squared distance from each row to the centre of the others, all at unit length."""
    weighted = _weighted(rows, seconds)
    return np.asarray(2 - 2 * (_units(weighted.sum(0) - weighted) * _units(rows)).sum(1))


def _spread(rows: Floats, seconds: Sequence[float]) -> float:
    return float(distances_to_the_rest(rows, seconds).mean()) if len(rows) > 1 else 0.0


def _centre(rows: Floats, seconds: Sequence[float]) -> Floats:
    return _unit(_weighted(rows, seconds).sum(0) if len(rows) > 1 else rows[0])


def _weighted(rows: Floats, seconds: Sequence[float]) -> Floats:
    """A longer example counts for more, but not in proportion: each is only one room and one occasion."""
    return np.asarray(_units(rows) * np.sqrt(seconds)[:, None], np.float32)


def _units(rows: Floats) -> Floats:
    return np.asarray(rows / (np.linalg.norm(rows, axis=1, keepdims=True) + np.float32(1e-12)))


def _unit(vector: Floats) -> Floats:
    return vector / np.float32(math.sqrt(vector @ vector) + 1e-12)


class PrototypeMatcher:
    """The engine's `Matcher` for the prototypes of one space."""

    def __init__(self, space: Space, prototypes: Sequence[Prototype]) -> None:
        self._space, self._prototypes = space, sorted(prototypes, key=lambda one: one.pitches is not None)
        self._vectors = np.array([one.vector for one in prototypes if one.pitches is None], np.float32)
        self._pitches = np.array([one.pitches for one in prototypes if one.pitches is not None], np.float32)

    def __call__(self, evidence: Evidence) -> dict[str, float]:
        return self.scores(self._space.vector(evidence), evidence.seconds)

    def scores(self, vector: Floats, heard_s: float) -> dict[str, float]:
        """Scores the nearest labels from 0 to 1. Only one whose radius holds the vector reaches 0.5."""
        around = self._space.neighbours(_unit(self._space.split(vector)[0])) if len(self._vectors) else []
        near = [(one, distance, self._radius(one, heard_s, around)) for one, distance in self._nearest(vector)]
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
        learnt, signature = self._space.split(vector)
        pairs = (self._vectors, learnt := _unit(learnt)), (self._pitches, signature)
        cosines = np.concatenate([centres @ _unit(part) for centres, part in pairs if len(centres)])
        places = cosines.argpartition(-min(NEAREST, len(cosines)))[-NEAREST:].tolist()
        near = ((self._prototypes[place], 2 - 2 * cosines.item(place)) for place in places)
        return [(one, distance + _charge(one, learnt)) for one, distance in near]

    def _radius(self, prototype: Prototype, heard_s: float, around: Sequence[float]) -> float:
        if prototype.pitches is not None:
            return PITCH_RADIUS
        if prototype.crowd is None:
            return self._space.head.radius(self._space.node, heard_s, prototype.seconds)
        return min((prototype.crowd + fmean(around)) / 2 - CROWD_MARGIN, around[0] + BUILT_IN_SLACK)


def _charge(prototype: Prototype, learnt: Floats) -> float:
    """A bird that happens to sing at a doorbell's pitch is not that doorbell."""
    return 0.0 if prototype.pitches is None else max(0.0, 2 - 2 * float(prototype.vector @ learnt) - KIND_SLACK)


def _fit(distance: float, radius: float) -> float:
    return 0.5 + 0.5 * math.tanh((1 - distance / max(radius, 1e-6)) / (2 * SOFTNESS))
