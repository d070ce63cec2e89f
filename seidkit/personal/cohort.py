"""The built-in kinds of sound, as the yardstick for a kind that a user enrols.

Training stretches the space along the differences between its own labels, and a new kind is spread widely along
those. So they are shrunk again, which brings out what the labels never asked about.
"""

from collections.abc import Collection

import numpy as np

from seidkit.arrays import Floats
from seidkit.personal.vectors import unit

LEAST = 11
"""With fewer built-in prototypes than this there is no cohort."""
RIDGE = 1.0
"""Directions in which the prototypes vary more than this many times their mean variance are shrunk."""
NEIGHBOURS = 3


class Cohort:
    def __init__(self, prototypes: Collection[Floats]) -> None:
        rows = np.array([vector / np.linalg.norm(vector) for vector in prototypes], np.float32)
        self.size, self._mean = rows.shape[1], rows.mean(0)
        _, lengths, self._axes = np.linalg.svd(rows - self._mean, full_matrices=False)
        usual = RIDGE * (lengths @ lengths) / self.size + 1e-12
        self._excess = np.asarray(1 - 1 / np.sqrt(1 + lengths**2 / usual), np.float32)
        self._members = np.array([self.evened(row) for row in rows])

    def evened(self, vector: Floats) -> Floats:
        """Takes a head's unit vector, and returns it centred and whitened, at unit length."""
        centred: Floats = vector - self._mean
        centred -= (self._axes.dot(centred) * self._excess).dot(self._axes)
        return unit(centred)

    def around(self, evened: Floats) -> list[float]:
        """The squared distances to the nearest built-in kinds, ascending."""
        (cosines := self._members.dot(evened)).sort()
        return [2 - 2 * cosine for cosine in cosines[: -NEIGHBOURS - 1 : -1].tolist()]
