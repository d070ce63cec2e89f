"""How well a distance tells pairs of one speaker from pairs of two."""

import numpy as np
from numpy.typing import ArrayLike

from seidkit.errors import EvaluationError


def equal_error_rate(same: ArrayLike, distances: ArrayLike) -> float:
    """The share of errors at the threshold where pairs are falsely accepted as often as falsely rejected.

    `same` tells for each pair whether it is one speaker's. A smaller distance means more alike, so negate a
    similarity. The rate is interpolated between the two nearest thresholds.
    """
    is_same, distance = np.asarray(same, dtype=bool), np.asarray(distances, dtype=np.float64)
    if is_same.shape != distance.shape or not np.isfinite(distance).all():
        raise EvaluationError(
            f"same has shape {is_same.shape} and distances {distance.shape}; give a finite distance per pair"
        )
    if is_same.all() or not is_same.any():
        raise EvaluationError("an equal error rate needs both pairs of one speaker and pairs of two")
    thresholds = np.append(-np.inf, np.unique(distance))
    genuine, impostor = np.sort(distance[is_same]), np.sort(distance[~is_same])
    accepted = np.searchsorted(impostor, thresholds, side="right") / len(impostor)
    rejected = 1 - np.searchsorted(genuine, thresholds, side="right") / len(genuine)
    return float(np.interp(0, accepted - rejected, accepted))
