"""Chooses what each tensor's integers stand for, and rounds float layers to them."""

from collections.abc import Iterable, Mapping, Sequence

import attrs
import numpy as np
import torch
from torch import Tensor

from seidkit.encoder import FRAMES
from seidkit_mcu.arithmetic import LOGIT_STEPS
from seidkit_mcu.encoder import LOGITS, SOUNDS, VOICES
from seidkit_mcu.layers import Layer
from seidkit_mcu.spectrum import LEVEL_STEP, REST_LEVEL
from seidkit_mcu.training.tracing import COARSE, FINE, FloatLayer, run_floats

_NARROWEST = 1 / 8
"""No channel's range is less than this share of its tensor's, in case the calibration never stirred it."""
_ZEROS = {COARSE: 87, FINE: -33}
"""Coarse logits run from -21.5 to 4 and fine ones from -9.5 to 16, so that either's lowest silences a track."""


@attrs.frozen(eq=False)
class Grid:
    """An int8 `q` stands for `steps * (q - zero)`. A step for each channel costs nothing: the weights absorb it."""

    steps: Tensor
    zero: int

    def tiled(self, count: int) -> Tensor:
        return self.steps.repeat(count // len(self.steps))


def calibrate(layers: Sequence[FloatLayer], batches: Iterable[Tensor]) -> dict[str, Grid]:
    """Tensors that are added to each other share their steps."""
    peaks = _peaks(layers, batches)
    family = {layer.wiring.name: layer.wiring.name for layer in layers}
    for wiring in (layer.wiring for layer in layers if layer.wiring.residual):
        family[wiring.name] = family[str(wiring.residual)]
    grids = {FRAMES: Grid(torch.tensor([0.25 * LEVEL_STEP]), REST_LEVEL)}
    for layer in layers:
        name = layer.wiring.name
        members = [other for other in family if family[other] == family[name]]
        shared = torch.cat([peaks[other] for other in members]).view(-1, len(peaks[family[name]])).amax(0)
        zero = -128 if layer.relu else _ZEROS.get(name, 0)
        grids[name] = Grid(_steps(members, shared, 255 if layer.relu else 127), zero)
    return grids


def _peaks(layers: Sequence[FloatLayer], batches: Iterable[Tensor]) -> dict[str, Tensor]:
    peaks = {layer.wiring.name: torch.full_like(layer.biases, 1e-6) for layer in layers}
    for frames in batches:
        tensors = run_floats(layers, frames)
        peaks = {name: x.maximum(tensors[name].reshape(-1, len(x)).abs().amax(0)) for name, x in peaks.items()}
    return peaks


def _steps(names: Sequence[str], peaks: Tensor, count: int) -> Tensor:
    """A channel's range lies half way between its own peak and the tensor's, so weights and values share the loss."""
    if LOGITS in names or FINE in names:
        return torch.tensor([1 / LOGIT_STEPS])
    if SOUNDS in names or VOICES in names:
        return peaks.max()[None] / count
    return (peaks * peaks.max()).sqrt().clamp(min=_NARROWEST * float(peaks.max())) / count


def quantised(layer: FloatLayer, grids: Mapping[str, Grid]) -> Layer:
    wiring = layer.wiring
    source, output = grids[wiring.source], grids[wiring.name]
    inputs, outputs = source.tiled(layer.inputs).double(), output.tiled(len(layer.biases)).double()
    weights = layer.weights * inputs.view((-1, 1, 1, 1) if wiring.depthwise else (1, -1, 1, 1))
    factors = (weights.abs().flatten(1).amax(1) / 127 / outputs).clamp(2**-20, 0.499)
    steps, (mantissas, exponents) = factors * outputs, factors.frexp()
    weights = (weights / steps.view(-1, 1, 1, 1)).permute((1, 2, 3, 0) if wiring.depthwise else (0, 2, 3, 1))
    start = torch.zeros_like(inputs) if layer.start is None else layer.start / inputs
    return Layer(
        wiring=wiring,
        weights=_rounded(weights, -127, 127).astype(np.int8),
        biases=_rounded(layer.biases / steps, -(2**30), 2**30).astype(np.int32),
        multipliers=_rounded(mantissas * 2**31, 0, 2**31 - 1).astype(np.int32),
        shifts=(-exponents).numpy().astype(np.int8),
        start=_rounded(start + source.zero, -128, 127).astype(np.int8),
        input_zero=source.zero,
        output_zero=output.zero,
        residual_zero=grids[wiring.residual].zero if wiring.residual else 0,
    )


def _rounded(values: Tensor, low: int, high: int) -> np.ndarray:
    return values.round().clamp(low, high).contiguous().numpy()
