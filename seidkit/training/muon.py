"""Muon (Jordan et al. 2024): momentum that is made orthogonal, so that every direction of a layer learns alike.

torch's own always computes in bfloat16, which takes some twenty times as long on a processor that must emulate it.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

_MOMENTUM = 0.95
_QUINTIC = (3.4445, -4.775, 2.0315)
_ADAM_RMS = 0.2
"""Steps are scaled to the usual size of AdamW's (Liu et al. 2025), so that the two share a learning rate."""


class Muon(torch.optim.Optimizer):
    """A parameter's first axis is its outputs, and all the others its inputs."""

    def __init__(self, parameters: Iterable[Tensor], weight_decay: float) -> None:
        super().__init__(parameters, {"lr": 1e-3, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for parameter in [parameter for parameter in group["params"] if parameter.grad is not None]:
            gradient = parameter.grad.flatten(1)
            mean = self.state[parameter].setdefault("mean", torch.zeros_like(gradient)).lerp_(gradient, 1 - _MOMENTUM)
            direction = _orthogonal(gradient.lerp(mean, _MOMENTUM)).reshape(parameter.shape)
            parameter.mul_(1 - group["lr"] * group["weight_decay"])
            parameter.sub_(direction, alpha=group["lr"] * _ADAM_RMS * max(gradient.shape) ** 0.5)


def _orthogonal(matrix: Tensor) -> Tensor:
    """Brings the singular values near 1, by five Newton-Schulz steps."""
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    x: Tensor = (matrix / matrix.norm().clamp(min=1e-7)).to(fastest_type(matrix))
    linear, cubic, quintic = _QUINTIC
    for _ in range(5):
        square = x @ x.T
        x = x.addmm(square.addmm(square, square, beta=cubic, alpha=quintic), x, beta=linear)
    return x


def fastest_type(x: Tensor) -> torch.dtype:
    """bfloat16 if the tensor's device has instructions for it, or else float32."""
    native = torch.cuda.is_bf16_supported(False) if x.is_cuda else torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32
