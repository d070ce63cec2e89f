"""Random draws that return plain Python values, which keep float32 arrays in float32."""

import math
from collections.abc import Sequence
from typing import TypeVar

from numpy.random import Generator

T = TypeVar("T")


def pick(rng: Generator, options: Sequence[T]) -> T:
    """One of `options`, each as likely as the next."""
    return options[int(rng.integers(len(options)))]


def spread(rng: Generator, low: float, high: float) -> float:
    """A value from `low` to `high`, even on a logarithmic scale, as suits pitches and durations."""
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def count(rng: Generator, fewest: int, most: int) -> int:
    """A whole number from `fewest` to `most`, both included."""
    return int(rng.integers(fewest, most + 1))
