"""HiSSNet's few-shot test: in each episode a few classes are learnt from a few examples, and others are named."""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from statistics import fmean, stdev

import attrs
import numpy as np
from numpy.typing import ArrayLike

from seidkit.arrays import Ints
from seidkit.errors import EvaluationError
from seidkit.metrics.comparison import Doubles, require
from seidkit.metrics.hierarchy import LabelPath, check_paths, hierarchical_mistake


@attrs.frozen
class Mean:
    """A mean over episodes, and its standard error."""

    value: float
    error: float

    @classmethod
    def of(cls, values: Sequence[float]) -> "Mean":
        return cls(fmean(values), stdev(values) / math.sqrt(len(values)) if len(values) > 1 else 0.0)


@attrs.frozen
class EpisodicScores:
    """`accuracy` has an entry for each level from the top. `classes` is how many had enough examples to take part."""

    accuracy: tuple[Mean, ...]
    hierarchical_mistake: Mean | None
    classes: int


def episodic_scores(
    paths: Sequence[LabelPath],
    embeddings: ArrayLike,
    *,
    recordings: Sequence[Hashable] | None = None,
    ways: int = 12,
    shots: int = 5,
    queries: int = 5,
    episodes: int = 100,
    seed: int = 0,
) -> EpisodicScores:
    """Scores `embeddings` of shape (examples, dimensions), whose true labels are `paths`.

    An episode draws `ways` classes, with `shots` examples to learn from and up to `queries` to name. At each level
    a query takes the nearest prototype by Euclidean distance. Given each example's recording, no query shares a
    recording with an example that was learnt from.
    """
    for name, value in {"ways": ways, "shots": shots, "queries": queries, "episodes": episodes}.items():
        require(name, value, 1)
    origins = range(len(paths)) if recordings is None else recordings
    vectors, classes = _checked(paths, embeddings, origins), _classes(paths, origins, shots)
    if len(classes) < ways:
        raise EvaluationError(f"{len(classes)} classes have {shots} examples and another recording; ways is {ways}")
    names, depth, random = list(classes), max(map(len, classes)), np.random.default_rng(seed)
    drawn = ([names[at] for at in random.choice(len(names), ways, replace=False)] for _ in range(episodes))
    splits = ({path: _split(classes[path], shots, queries, random) for path in chosen} for chosen in drawn)
    accuracies, mistakes = zip(*(_episode(vectors, split, depth) for split in splits), strict=True)
    made = [mistake for mistake in mistakes if mistake is not None]
    by_level = tuple(Mean.of(level) for level in zip(*accuracies, strict=True))
    return EpisodicScores(by_level, Mean.of(made) if made else None, len(classes))


def _checked(paths: Sequence[LabelPath], embeddings: ArrayLike, recordings: Sequence[Hashable]) -> Doubles:
    check_paths(paths)
    vectors = np.asarray(embeddings, dtype=np.float64)
    if vectors.ndim != 2 or not len(vectors) == len(paths) == len(recordings) or not np.isfinite(vectors).all():
        found = f"embeddings of shape {vectors.shape}, {len(paths)} paths and {len(recordings)} recordings"
        raise EvaluationError(f"{found}; give one finite vector, path and recording per example")
    return vectors


def _classes(paths: Sequence[LabelPath], recordings: Sequence[Hashable], shots: int) -> dict[LabelPath, list[Ints]]:
    """Each class's examples by recording, if it can spare some recording and still have `shots` examples."""
    members: dict[LabelPath, dict[Hashable, list[int]]] = defaultdict(lambda: defaultdict(list))
    for at, (path, recording) in enumerate(zip(paths, recordings, strict=True)):
        members[tuple(path)][recording].append(at)
    classes = {path: [np.array(examples) for examples in found.values()] for path, found in members.items()}
    return {path: found for path, found in classes.items() if sum(map(len, found)) - min(map(len, found)) >= shots}


def _split(recordings: list[Ints], shots: int, queries: int, random: np.random.Generator) -> tuple[Ints, Ints]:
    """Sets recordings aside for the queries, as long as enough remain, and draws the support from the rest."""
    spare = sum(map(len, recordings)) - shots
    asked: list[int] = []
    kept: list[int] = []
    for at in random.permutation(len(recordings)):
        can_ask = len(asked) < queries and len(asked) + len(recordings[at]) <= spare
        (asked if can_ask else kept).extend(recordings[at])
    return random.permutation(kept)[:shots], random.permutation(asked)[:queries]


def _episode(
    vectors: Doubles, split: dict[LabelPath, tuple[Ints, Ints]], depth: int
) -> tuple[list[float], float | None]:
    """The accuracy at each level from the top, and the hierarchical mistake at the lowest."""
    prototypes = {path: vectors[support].mean(axis=0) for path, (support, _) in split.items()}
    truth = [path for path, (_, asked) in split.items() for _ in asked]
    asked = vectors[np.concatenate([asked for _, asked in split.values()])]
    mistake = hierarchical_mistake(truth, _nearest(asked, prototypes))
    accuracy: list[float] = []
    for level in range(depth, 0, -1):
        prototypes = _lifted(prototypes, level)
        accuracy.insert(
            0, fmean(path[:level] == guess for path, guess in zip(truth, _nearest(asked, prototypes), strict=True))
        )
    return accuracy, mistake


def _lifted(prototypes: dict[LabelPath, Doubles], level: int) -> dict[LabelPath, Doubles]:
    """A node's prototype is the mean of its children's (HiSSNet's equation 1)."""
    children = defaultdict(list)
    for path, prototype in prototypes.items():
        children[path[:level]].append(prototype)
    return {path: np.mean(members, axis=0) for path, members in children.items()}


def _nearest(asked: Doubles, prototypes: dict[LabelPath, Doubles]) -> list[LabelPath]:
    paths, centres = list(prototypes), np.array(list(prototypes.values()))
    return [paths[at] for at in ((centres**2).sum(axis=1) - 2 * asked @ centres.T).argmin(axis=1)]
