"""HiSSNet's scores for labels in a tree. A label is given as its path, from the top of the tree down."""

from collections.abc import Sequence
from statistics import fmean

from seidkit.errors import EvaluationError

LabelPath = tuple[str, ...]


def level_accuracy(reference: Sequence[LabelPath], estimated: Sequence[LabelPath]) -> tuple[float, ...]:
    """For each level from the top, the share of estimates whose path is right down to that level.

    A reference that ends above a level asks for no more than its own path.
    """
    pairs = _pairs(reference, estimated)
    right = [(_shared_depth(truth, guess), len(truth)) for truth, guess in pairs]
    levels = range(1, max(map(len, reference)) + 1)
    return tuple(fmean(shared >= min(level, depth) for shared, depth in right) for level in levels)


def hierarchical_mistake(reference: Sequence[LabelPath], estimated: Sequence[LabelPath]) -> float | None:
    """Over the wrong estimates, the mean number of steps from the reference up to the lowest common ancestor.

    Mistaking a sibling costs 1, and another top-level branch the reference's depth. `None` if nothing is wrong.
    """
    heights = [len(truth) - _shared_depth(truth, guess) for truth, guess in _pairs(reference, estimated)]
    mistakes = [height for height in heights if height]
    return fmean(mistakes) if mistakes else None


def _pairs(reference: Sequence[LabelPath], estimated: Sequence[LabelPath]) -> list[tuple[LabelPath, LabelPath]]:
    if len(reference) != len(estimated) or not len(reference):
        raise EvaluationError(
            f"{len(reference)} references and {len(estimated)} estimates; give one or more of each, equally many"
        )
    check_paths([*reference, *estimated])
    return list(zip(reference, estimated, strict=True))


def check_paths(paths: Sequence[object]) -> None:
    for path in paths:
        if isinstance(path, str):  # which would pass for a path of letters
            raise EvaluationError(f"{path!r} is a label; give its path, such as ('alarm', 'emergency', 'siren')")


def _shared_depth(one: LabelPath, other: LabelPath) -> int:
    differing = (depth for depth, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))
