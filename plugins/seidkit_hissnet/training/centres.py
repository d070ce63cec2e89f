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
from seidkit_hissnet.training.texture import has_texture, with_texture

Summaries = dict[str, torch.Tensor]
"""Mean vectors of shape (examples, channels), by label."""
Examples = dict[str, dict[str, Floats]]
"""Unit vectors of shape (examples, size), by view and then by label."""
DEFAULT_SCALE = 6.0
_SHRINKAGE, _TEXTURE_SHRINKAGE = 4, 1
BRANCH_SHARE = 0.1
"""A branch's view counts this much beside the view of everything. Alone, it fits new recordings worse."""


@torch.no_grad()
def draw_summaries(rng: Generator, learner: Learner, sources: Sources, count: int) -> Summaries:
    """Each example is two seconds around a loud moment of a sound, through a random channel."""
    labels = {label for view in learner.sizes for label in classes_of(sources.tree, view)}
    summaries = {}
    for label in tracked(sorted(labels & {*sources.pools, *sources.sounds}), "Prototypes"):
        windows = [mix_window(rng, sources, sources.draw(rng, label, 5), 2 * PATCH_S) for _ in range(count)]
        frames = torch.from_numpy(np.array([np.concatenate(chunks(window)) for window in windows]))
        summaries[label] = torch.cat([_pooled(learner, batch) for batch in frames.split(16)])
    return summaries


@torch.no_grad()
def even_view(learner: Learner, summaries: Summaries) -> None:
    """Replaces the view of everything by the top vectors' main axes, with the spread within each label evened out.

    Training squeezes out of that view whatever its labels do not need, but new kinds of sound differ in just that.
    """
    vectors, top = torch.cat(list(summaries.values())), learner.encoder.channels[-1]
    within, centred = torch.cat([rows - rows.mean(0) for rows in summaries.values()]), vectors - vectors.mean(0)
    evening = _evening(within[:, :top], _SHRINKAGE)
    if has_texture(learner):
        early = _evening(within[:, top:], _TEXTURE_SHRINKAGE)
        gain = learner.options.texture * (centred[:, :top] @ evening).norm() / (centred[:, top:] @ early).norm()
        evening = torch.block_diag(evening, gain * early)
    weights = (evening @ torch.linalg.eigh((centred @ evening).T.cov())[1]).T[-learner.sizes[ROOT] :]
    learner.views.weight[: len(weights)], learner.views.bias[: len(weights)] = weights, -weights @ vectors.mean(0)


def _evening(deviations: torch.Tensor, shrinkage: float) -> torch.Tensor:
    spreads, axes = torch.linalg.eigh(deviations.T.cov())
    evening: torch.Tensor = axes / (spreads + shrinkage * spreads.mean()).sqrt()
    return evening


@torch.no_grad()
def in_views(learner: Learner, tree: Ontology, summaries: Summaries) -> Examples:
    vectors = {label: learner.project(rows) for label, rows in summaries.items()}
    labels = {view: sorted(vectors.keys() & classes_of(tree, view)) for view in learner.sizes}
    return {view: {label: vectors[label][view].numpy() for label in found} for view, found in labels.items() if found}


def _pooled(learner: Learner, frames: torch.Tensor) -> torch.Tensor:
    """Weighs the steps as the engine does, by how surely anything sounds in them."""
    maps = with_texture(learner, learner.encoder)(frames)
    weights = (
        learner.pyramid(*maps[:4])[0].sigmoid().amax(-1).unflatten(1, (maps[-1].shape[1], -1)).mean(-1)[:, 1:] + 0.01
    )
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
