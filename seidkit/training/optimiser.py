"""How gradients become steps."""

from typing import Any

import torch
from torch import Tensor, nn

from seidkit.errors import TrainingError
from seidkit.training.muon import Muon
from seidkit.training.recipe import Recipe


class Optimiser:
    """Muon for the 2-D convolutions that mix channels and AdamW for the rest, with a warm-up and a linear decay."""

    def __init__(self, network: nn.Module, recipe: Recipe) -> None:
        self._recipe = recipe
        self._parameters = [parameter for parameter in network.parameters() if parameter.requires_grad]
        matrices = [parameter for parameter in self._parameters if _mixes_channels(parameter)]
        rest = [parameter for parameter in self._parameters if not _mixes_channels(parameter)]
        groups = [
            {"params": [parameter for parameter in rest if parameter.ndim > 1], "weight_decay": recipe.weight_decay},
            {"params": [parameter for parameter in rest if parameter.ndim <= 1], "weight_decay": 0},
        ]
        self._optimisers: list[torch.optim.Optimizer] = [torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)]
        if matrices:
            self._optimisers.append(Muon(matrices, recipe.weight_decay))

    def step(self, loss: Tensor, step: int) -> None:
        if not loss.isfinite():
            raise TrainingError(f"the loss is {loss.item()} at step {step}; try a lower learning_rate")
        loss.backward()
        nn.utils.clip_grad_norm_(self._parameters, 10)
        steps = self._recipe.steps
        share = min(1, (step + 1) / min(60, 1 + steps / 10), 0.005 + (steps - step) / (0.75 * steps))
        for optimiser in self._optimisers:
            for group in optimiser.param_groups:
                group["lr"] = share * self._recipe.learning_rate
            optimiser.step()
        for parameter in self._parameters:
            parameter.grad = None

    def state(self) -> list[dict[str, Any]]:
        return [optimiser.state_dict() for optimiser in self._optimisers]

    def restore(self, state: list[dict[str, Any]]) -> None:
        for optimiser, saved in zip(self._optimisers, state, strict=True):
            optimiser.load_state_dict(saved)


def _mixes_channels(parameter: Tensor) -> bool:
    return parameter.ndim == 4 and min(parameter.shape[:2]) >= 16
