"""Unit vectors, and the centre of a label's examples."""

import math
from collections.abc import Sequence

import numpy as np

from seidkit.arrays import Floats, Ints


def unit(vector: Floats) -> Floats:
    return vector / (math.sqrt(vector.dot(vector)) + 1e-12)


def units(rows: Floats) -> Floats:
    return np.asarray(rows / (np.linalg.norm(rows, axis=1, keepdims=True) + np.float32(1e-12)))


def centre(rows: Floats, seconds: Sequence[float]) -> Floats:
    return unit(_weighted(rows, seconds).sum(0) if len(rows) > 1 else rows[0])


def distances_to_the_rest(rows: Floats, seconds: Sequence[float]) -> Floats:
    """The squared distance from each row to the centre of the others, all at unit length."""
    weighted = _weighted(rows, seconds)
    return np.asarray(2 - 2 * (units(weighted.sum(0) - weighted) * units(rows)).sum(1))


def highest(values: Floats, count: int) -> Ints:
    return values.argpartition(-min(count, len(values)))[-count:]


def _weighted(rows: Floats, seconds: Sequence[float]) -> Floats:
    """A longer example counts for more, but not in proportion: each is only one room and one occasion."""
    return np.asarray(units(rows) * np.sqrt(seconds)[:, None], np.float32)
