"""The built-in prototypes: each label's mean vector in each view."""

import numpy as np
import torch
from numpy.random import Generator

from seidkit.arrays import Floats
from seidkit.heads import Prototypes
from seidkit.ontology import ROOT, SPEECH, Ontology
from seidkit.training.progress import tracked
from seidkit.training.scenes import mix_window
from seidkit.training.sources import Sources
from seidkit.training.teacher import PATCH_S
from seidkit_hissnet.hierarchy import Hierarchy
from seidkit_hissnet.training.batches import chunks
from seidkit_hissnet.training.learner import Learner
from seidkit_hissnet.training.options import classes_of

Examples = dict[str, dict[str, Floats]]
"""Unit vectors of shape (examples, size), by view and then by label."""
DEFAULT_SCALE = 6.0
BRANCH_SHARE = 0.1
"""A branch's view counts this much beside the view of everything. Alone, it fits new recordings worse."""


@torch.no_grad()
def draw_examples(rng: Generator, learner: Learner, sources: Sources, count: int) -> Examples:
    """Each example is two seconds around a loud moment of a sound, through a random channel."""
    classes = {view: classes_of(sources.tree, view) for view in learner.sizes}
    labels = sorted({label for names in classes.values() for label in names} & {*sources.pools, *sources.sounds})
    examples: Examples = {view: {} for view in classes}
    for label in tracked(labels, "Prototypes"):
        windows = [mix_window(rng, sources, sources.draw(rng, label, 5), 2 * PATCH_S) for _ in range(count)]
        frames = torch.from_numpy(np.array([np.concatenate(chunks(window)) for window in windows]))
        pooled = torch.cat([_pooled(learner, batch) for batch in frames.split(16)])
        for view, vectors in learner.project(pooled).items():
            if label in classes[view]:
                examples[view][label] = vectors.numpy()
    return {view: found for view, found in examples.items() if found}


def _pooled(learner: Learner, frames: torch.Tensor) -> torch.Tensor:
    """Weighs the steps as the engine does, by how surely anything sounds in them."""
    maps = learner.encoder(frames)
    weights = learner.pyramid(*maps)[0].sigmoid().amax(-1).unflatten(1, (maps[-1].shape[1], -1)).mean(-1)[:, 1:] + 0.01
    return torch.einsum("bt,btc->bc", weights / weights.sum(1, keepdim=True), maps[-1][:, 1:])


def mean_prototypes(examples: Examples) -> Prototypes:
    return {view: {label: vectors.mean(0) for label, vectors in found.items()} for view, found in examples.items()}


def fit_scales(learner: Learner, tree: Ontology, prototypes: Prototypes, held_back: Examples) -> dict[str, float]:
    """Gives the views the softmax scale at which their probabilities best fit recordings that training never saw."""
    options = learner.options

    def surprise(view: str, scale: float) -> float:
        hierarchy = Hierarchy(tree, prototypes[view], view, distance=options.distance, scale=scale, alpha=options.alpha)
        pairs = [(label, vector) for label, vectors in held_back[view].items() for vector in vectors]
        return -float(sum(np.log(hierarchy(vector).get(label, 0) + 1e-3) for label, vector in pairs))

    def fitted(view: str) -> float:
        if view not in prototypes or len(held_back.get(view, ())) < 3:
            return DEFAULT_SCALE
        return float(min(np.geomspace(1.5, 16, 12), key=lambda scale: surprise(view, scale)))

    whole = fitted(ROOT)
    return dict.fromkeys(learner.sizes, BRANCH_SHARE * whole) | {ROOT: whole, SPEECH: fitted(SPEECH)}
