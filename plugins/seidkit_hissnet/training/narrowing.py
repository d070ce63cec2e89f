"""Hands a trained encoder's weights to a narrower one, which then trains to make up for what it lost."""

import torch
from torch import Tensor, nn

from seidkit_hissnet.training.mobilenet import CausalMobileNet


@torch.no_grad()
def narrow(wide: CausalMobileNet, thin: CausalMobileNet) -> None:
    """Keeps the channels that add most to the next layer. The two may differ in `hidden` and `bottleneck`."""
    blocks = wide.blocks(), thin.blocks()
    last = blocks[0][-1].project
    bands = _kernel(wide.top).shape[1] // len(_kernel(last))
    worth = _gains(last) * _strengths(wide.top).reshape(bands, -1).norm(dim=0)
    neck = _best(worth, len(_kernel(blocks[1][-1].project)))
    for old, new in zip(*blocks, strict=True):
        kept = _best(_gains(old.depthwise) * _strengths(old.project), len(_kernel(new.depthwise)))
        first = isinstance(old.expand, nn.Identity)
        _copy(wide.stem if first else old.expand, thin.stem if first else new.expand, outputs=kept)
        _copy(old.depthwise, new.depthwise, outputs=kept)
        _copy(old.project, new.project, outputs=neck if old.project is last else slice(None), inputs=kept)
    _copy(wide.top, thin.top, inputs=torch.cat([neck + band * len(worth) for band in range(bands)]))


def _kernel(unit: nn.Module) -> Tensor:
    return unit.get_parameter("0.weight")


def _gains(unit: nn.Module) -> Tensor:
    """How widely each output varies."""
    return unit.get_parameter("1.weight").abs()


def _strengths(unit: nn.Module) -> Tensor:
    """How much each input moves the outputs."""
    scales = _gains(unit) / (unit.get_buffer("1.running_var") + 1e-5).sqrt()
    return (_kernel(unit).flatten(1) * scales[:, None]).square().sum(0).sqrt()


def _best(worth: Tensor, count: int) -> Tensor:
    return worth.topk(count).indices.sort().values


def _copy(
    old: nn.Module, new: nn.Module, *, outputs: Tensor | slice = slice(None), inputs: Tensor | slice = slice(None)
) -> None:
    state = {name: values[outputs] if values.ndim else values for name, values in old.state_dict().items()}
    new.load_state_dict(state | {"0.weight": state["0.weight"][:, inputs]})
