"""Scores the enrolled labels that are near a stretch."""

import copy
import math
from collections.abc import Sequence
from statistics import fmean

import attrs
import numpy as np

from seidkit.arrays import Floats
from seidkit.engine.analysis import Evidence
from seidkit.ontology import MUSIC, ROOT, SPEECH
from seidkit.personal.cohort import Cohort
from seidkit.personal.signature import heights_and_courses
from seidkit.personal.spaces import Space
from seidkit.personal.tunes import Tune
from seidkit.personal.vectors import centre, highest, unit, units

NEAREST, NEAREST_SOURCES = 6, 3
"""How many kinds or voices a stretch is scored for, and how many sources."""
PEAKS = 16
"""So many of a stretch's highest bands pick those sources, so that little of their table is read."""
SOFTNESS = 0.1
"""The width of the score's fall at a label's radius, as a share of that radius."""
RIVALRY = 0.06
"""A label loses a factor of e for each step of this much squared distance beyond the nearest label that fits."""
CROWD_MARGIN = 0.675
"""A kind of sound must be this much nearer than the built-in kinds that lie around it and around the stretch.

New sounds bunch together where no built-in label is, so one fixed radius is too wide there and too narrow elsewhere.
The spread of the examples is taken off the margin.
"""
BUILT_IN_SLACK = 2.0
"""Nor may it be further than the nearest built-in kind by more than this many spreads: another dog stays `dog`."""
BREVITY = 0.08
"""Its radius shrinks by this much for each factor of e by which a stretch is shorter than a second."""
MUSIC_MARGIN = 0.1
"""On the track of music the radius is smaller by so much, because music plays any few notes sooner or later."""
KIND_SLACK = 1.3
"""A match by pitch is charged for the squared distance between the head's vectors beyond this."""
LEAST_HEARD_S = {SPEECH: 0.4, ROOT: 0.2}
LEAST_HEARD_SHARE = 0.25
"""A name needs this much sound, or this share of the label's usual example if that is less.

The first instant of one sound is much like that of another.
"""
LEAST_PITCHED_S = 0.05
"""Pitches need less: a spectrum reaches further back than a short stretch does."""
_UNSURE, _BRIEFEST_S = 0.49, 0.05


@attrs.frozen(eq=False)
class Prototype:
    """A label's unit mean `vector`, and its `tune` if it is one tonal source rather than a kind of sound.

    For a kind, where there is a cohort, the vector is evened, `crowd` is its mean distance to the built-in kinds
    around it, and `spread` runs from 0, where the examples are all the same, towards 1.
    """

    label: str
    vector: Floats
    seconds: float
    least_s: float
    tune: Tune | None = None
    crowd: float = 0.0
    spread: float = 0.0

    @classmethod
    def of(cls, space: Space, label: str, vectors: Sequence[Floats], seconds: Sequence[float]) -> "Prototype":
        learnt, signatures = space.split(np.array(vectors))
        least_s = min(LEAST_HEARD_S[space.node], LEAST_HEARD_SHARE * fmean(seconds))
        if tune := Tune.of(signatures, seconds):
            return cls(label, centre(learnt, seconds), sum(seconds), LEAST_PITCHED_S, tune)
        if not (cohort := _cohort(space, learnt[0])):
            return cls(label, centre(learnt, seconds), sum(seconds), least_s)
        evened = np.array([cohort.evened(row) for row in units(learnt)])
        middle, spread = centre(evened, seconds), 1 - float(np.linalg.norm(evened.mean(0)))
        return cls(label, middle, sum(seconds), least_s, crowd=fmean(cohort.around(middle)), spread=spread)


_Near = tuple[Prototype, float, float]
"""A label, its squared distance from a stretch, and its radius."""


def _cohort(space: Space, learnt: Floats) -> Cohort | None:
    """A backend's prototypes need not lie in the space that its head embeds in."""
    return space.cohort if space.cohort and space.cohort.size == len(learnt) else None


class PrototypeMatcher:
    """The engine's `Matcher` for the prototypes of one space."""

    def __init__(self, space: Space, prototypes: Sequence[Prototype]) -> None:
        self._space, self._pitch_margin = space, 0.0
        self._kinds = [one for one in prototypes if not one.tune]
        self._sources = [(one, one.tune) for one in prototypes if one.tune]
        self._vectors = np.array([one.vector for one in self._kinds], np.float32)
        self._pitches = np.array([tune.pitches for _, tune in self._sources], np.float32).T.copy()
        if self._sources:  # compiles the kernels now, and not while a stream is fed
            self._near_sources(self._sources[0][0].vector, space.silent_signature())

    def on(self, track: str) -> "PrototypeMatcher":
        """The matcher for one track's stretches. It shares this one's tables."""
        matcher = copy.copy(self)
        matcher._pitch_margin = MUSIC_MARGIN if track == MUSIC else 0.0
        return matcher

    def __call__(self, evidence: Evidence) -> dict[str, float]:
        """Scores the nearest labels from 0 to 1. Only one whose radius holds the stretch reaches 0.5."""
        space = self._space
        signature = space.signature(evidence) if self._sources else None
        return self._scores(space.head.embed(evidence.mean, space.node), signature, evidence.seconds)

    def best(self, vector: Floats, heard_s: float) -> str | None:
        """The label that a vector of the space is taken for, if any."""
        learnt, signature = self._space.split(vector)
        scores = self._scores(unit(learnt), signature if self._sources else None, heard_s)
        return max((label for label in scores if scores[label] >= 0.5), key=scores.__getitem__, default=None)

    def _scores(self, learnt: Floats, signature: Floats | None, heard_s: float) -> dict[str, float]:
        """A source that fits comes before any kind, since it says more."""
        scores = {} if signature is None else _scored(self._near_sources(learnt, signature), heard_s)
        if self._kinds and max(scores.values(), default=0) < 0.5:
            scores |= _scored(self._near_kinds(learnt, heard_s), heard_s)
        return scores

    def _near_sources(self, learnt: Floats, signature: Floats) -> list[_Near]:
        heights, courses = heights_and_courses(signature)
        peaks = highest(pitches := unit(heights), PEAKS)
        shared = pitches.take(peaks).dot(self._pitches.take(peaks, 0))
        near = (self._sources[place] for place in highest(shared, NEAREST_SOURCES).tolist())
        return [
            (one, tune.apart(pitches, courses) + _unlikeness(one, learnt), tune.radius - self._pitch_margin)
            for one, tune in near
        ]

    def _near_kinds(self, learnt: Floats, heard_s: float) -> list[_Near]:
        space = self._space
        if not (cohort := _cohort(space, learnt)):
            near = _nearest(self._kinds, self._vectors.dot(learnt))
            return [(one, distance, space.head.radius(space.node, heard_s, one.seconds)) for one, distance in near]
        around = cohort.around(evened := cohort.evened(learnt))
        brevity = BREVITY * -math.log(min(1, max(heard_s, _BRIEFEST_S)))
        reach = sum(around) / len(around) / 2 - CROWD_MARGIN - brevity
        return [
            (one, distance, min(reach + one.crowd / 2 + one.spread, around[0] + BUILT_IN_SLACK * one.spread))
            for one, distance in _nearest(self._kinds, self._vectors.dot(evened))
        ]


def _nearest(prototypes: Sequence[Prototype], cosines: Floats) -> list[tuple[Prototype, float]]:
    """With their squared distances."""
    return [(prototypes[place], 2 - 2 * cosines.item(place)) for place in highest(cosines, NEAREST).tolist()]


def _scored(near: Sequence[_Near], heard_s: float) -> dict[str, float]:
    best = min((distance for _, distance, radius in near if distance <= radius), default=math.inf)
    return {
        one.label: min(
            1.0 if heard_s >= one.least_s else _UNSURE,
            _fit(distance, radius) * math.exp(min(0, best - distance) / RIVALRY),
        )
        for one, distance, radius in near
    }


def _unlikeness(source: Prototype, learnt: Floats) -> float:
    """The head has a say too: a bird that happens to sing at a doorbell's pitch is not that doorbell."""
    return max(0, 2 - 2 * float(source.vector.dot(learnt)) - KIND_SLACK)


def _fit(distance: float, radius: float) -> float:
    return 0.5 + 0.5 * math.tanh((1 - distance / max(radius, 1e-6)) / (2 * SOFTNESS))
