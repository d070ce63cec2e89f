"""Cuts a trained hissnet down to a student's widths, and refits what remains by least squares."""

from typing import cast

import torch
from torch import Tensor, nn

from seidkit.training.regression import ridge
from seidkit_hissnet.training.learner import Learner
from seidkit_hissnet.training.mobilenet import CausalMobileNet, standardised
from seidkit_hissnet.training.narrowing import narrow

_RIDGE = 1e-3


@torch.no_grad()
def prune(wide: Learner, thin: Learner, frames: Tensor) -> None:
    """`frames` is some audio as (clips, frames, bands). `wide` is used up."""
    ours, theirs = cast(CausalMobileNet, thin.eval().encoder), cast(CausalMobileNet, wide.encoder)
    top = theirs(frames)[-1].flatten(0, 1)
    kept = (top.std(0) * wide.views.weight[:, : top.shape[1]].norm(dim=0)).topk(thin.views.in_features).indices
    for tensor in (*theirs.top.parameters(), *theirs.top.buffers()):
        tensor.data = tensor[kept] if tensor.ndim else tensor
    narrow(theirs, ours)
    _refit_blocks(theirs, ours, frames)
    _cut_pyramid(wide.pyramid, thin.pyramid)
    rows = ours(frames)[-1].flatten(0, 1)
    for name in ("coarse", "laterals.3"):
        layer = cast(nn.Linear, thin.pyramid.get_submodule(name))
        refit(layer, rows, wide.pyramid.get_submodule(name)(top)[:, : layer.out_features])


@torch.no_grad()
def refit(layer: nn.Linear, inputs: Tensor, targets: Tensor) -> None:
    layer.weight.copy_(weights := ridge(inputs, targets, _RIDGE))
    layer.bias.copy_(targets.mean(0) - weights @ inputs.mean(0))


def principal_axes(vectors: Tensor, count: int) -> Tensor:
    """The directions, as columns, that keep the most of the distances among the vectors."""
    axes: Tensor = torch.linalg.eigh(vectors.T @ vectors)[1][:, -count:]
    return axes


def _refit_blocks(wide: CausalMobileNet, thin: CausalMobileNet, frames: Tensor) -> None:
    """Each block aims at the wide block's output, so it also makes up for the errors of those before it."""
    x, y = (network.stem(network.past(standardised(frames[:, None]))) for network in (thin, wide))
    for ours, theirs in zip(thin.blocks(), wide.blocks(), strict=True):
        hidden, y = ours.depthwise(ours.expand(ours.past(x))), theirs(y)
        if len(ours.project.get_parameter("0.weight")) == y.shape[1]:
            _refit_unit(ours.project, _rows(hidden), _rows(y - x if ours.residual else y))
        x = ours(x)
    x, y = (maps.permute(0, 2, 3, 1).flatten(2).flatten(0, 1) for maps in (x, y))
    _refit_unit(thin.top, x, wide.top[:2](y[..., None, None]).flatten(1))


def _rows(maps: Tensor) -> Tensor:
    return maps.movedim(1, -1).flatten(0, 2)


def _refit_unit(unit: nn.Module, inputs: Tensor, targets: Tensor) -> None:
    """Each kernel keeps its norm, which the learning rate suits; the normalisation after it sets the scale."""
    state, weights = unit.state_dict(), ridge(inputs, targets, _RIDGE)
    kernel = nn.functional.normalize(weights) * state["0.weight"].flatten(1).norm(dim=1, keepdim=True)
    state["0.weight"].copy_(kernel[..., None, None])
    state["1.running_mean"].copy_(kernel @ inputs.mean(0))
    state["1.running_var"].copy_((inputs @ kernel.T).var(0))
    state["1.weight"].copy_((inputs @ weights.T).std(0))
    state["1.bias"].copy_(targets.mean(0))


def _cut_pyramid(wide: nn.Module, thin: nn.Module) -> None:
    """Keeps the first channels. A merge's outputs are two rows of them."""
    theirs = wide.state_dict()
    for name, ours in thin.state_dict().items():
        old = theirs[name]
        if name.startswith("merges"):
            old, ours = old.unflatten(0, (2, -1)), ours.unflatten(0, (2, -1))
        ours.copy_(old[tuple(map(slice, ours.shape))])
