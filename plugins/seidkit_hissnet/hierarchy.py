"""HiSSNet's equations 1 and 2: meta-prototypes, and a softmax over distances at each level of the tree."""

from collections.abc import Mapping
from typing import Literal

import numpy as np

from seidkit.arrays import Floats
from seidkit.ontology import Ontology

Distance = Literal["euclidean", "angular"]


def meta_prototypes(ontology: Ontology, prototypes: Mapping[str, Floats], under: str) -> dict[str, Floats]:
    """Returns the prototypes under a node, and for each node between them and it the mean of its children's."""
    found: dict[str, Floats] = {}
    for label in reversed(list(ontology.descendants(under))):
        if label in prototypes:
            found[label] = prototypes[label]
        elif below := [found[child] for child in ontology.children(label) if child in found]:
            found[label] = np.mean(below, axis=0)  # equation 1
    return dict(reversed(found.items()))


class Hierarchy:
    """The probability of each label under one node, given that the sound lies under it.

    A leaf competes on every level, through the ancestor that it has there. The levels' softmaxes (equation 2) are
    multiplied with the weights of the loss, exp(alpha * level), and a node gets the sum of its leaves, so that the
    levels agree with each other.
    """

    def __init__(
        self,
        ontology: Ontology,
        prototypes: Mapping[str, Floats],
        under: str,
        *,
        distance: Distance,
        scale: float,
        alpha: float,
    ) -> None:
        nodes = meta_prototypes(ontology, prototypes, under)
        self.labels = list(nodes)
        paths = [ontology.path(label)[ontology.level(under) :] for label in nodes if label in prototypes]
        levels = max(map(len, paths))
        weights = np.exp(alpha * np.arange(levels))
        blend = np.zeros((len(paths), len(nodes)), np.float32)
        for row, path in zip(blend, paths, strict=True):
            for level, weight in enumerate(weights / weights.sum()):
                row[self.labels.index(path[min(level, len(path) - 1)])] += weight
        centres = np.array(list(nodes.values()))
        if distance == "angular":
            centres /= np.linalg.norm(centres, axis=1, keepdims=True)
        # For a unit vector v, -|v - c|^2 is 2 v.c - |c|^2 but for a constant, which a softmax ignores.
        self._slopes, self._offsets = 2 * scale * blend @ centres, -scale * blend @ np.square(centres).sum(1)
        self._members = (blend.T > 0).astype(np.float32)

    def __call__(self, vector: Floats) -> dict[str, float]:
        logits = self._slopes @ vector + self._offsets
        odds = np.exp(logits - logits.max())
        return dict(zip(self.labels, np.minimum(self._members @ odds / odds.sum(), 1).tolist(), strict=True))
