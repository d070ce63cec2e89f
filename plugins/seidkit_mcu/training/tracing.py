"""Writes torch networks out as float layers of the firmware's one kind, with their normalisation folded in."""

from collections.abc import Iterable, Iterator
from typing import Any, cast

import attrs
import torch
from torch import Tensor, nn
from torch.nn import functional

from seidkit.encoder import FRAMES
from seidkit.ontology import ROOT
from seidkit_hissnet.training.export import MAPS
from seidkit_hissnet.training.learner import Learner
from seidkit_hissnet.training.mobilenet import TAPPED_STAGES, CausalMobileNet, InvertedResidual, standardised
from seidkit_hissnet.training.texture import SOURCE, has_texture
from seidkit_mcu.encoder import LOGITS, ROW_FRAMES, SOUNDS, STEP_FRAMES, VOICES
from seidkit_mcu.layers import Wiring
from seidkit_mcu.spectrum import FEATURES
from seidkit_mcu.training.voice_network import VoiceBranch

COARSE, FINE = "coarse", "fine"


@attrs.frozen(eq=False)
class FloatLayer:
    """`weights` are in torch's order. `start` is the input before the stream, where that is not 0."""

    wiring: Wiring
    weights: Tensor
    biases: Tensor
    relu: bool
    start: Tensor | None = None

    @property
    def inputs(self) -> int:
        return self.weights.shape[0 if self.wiring.depthwise else 1]

    def __call__(self, source: Tensor, residual: Tensor | None) -> Tensor:
        """Takes and returns (clips, values), where each clip is a stream of its own."""
        wiring, outputs = self.wiring, len(self.biases)
        rows = source.reshape(len(source), -1, wiring.bands, self.inputs)
        start = torch.zeros(self.inputs) if self.start is None else self.start
        joined = torch.cat([start.expand(len(rows), wiring.history, wiring.bands, -1), rows], dim=1).movedim(-1, 1)
        strides, padding = (wiring.stride, wiring.band_stride), (0, self.weights.shape[3] // 2)
        groups = outputs if wiring.depthwise else 1
        out = functional.conv2d(joined, self.weights, self.biases, strides, padding, (wiring.dilation, 1), groups)
        out = out[:, :, : rows.shape[1] // wiring.stride].movedim(1, -1).flatten(1)
        if residual is not None:
            repeats = out.shape[1] // residual.shape[1]
            out = out + residual.unflatten(1, (-1, outputs)).repeat_interleave(repeats, dim=1).flatten(1)
        return out.relu() if self.relu else out


def _layer(module: nn.Module, *, relu: bool, start: Tensor | None = None, **wiring: Any) -> FloatLayer:
    """From a module that holds one convolution or linear layer, and perhaps its normalisation."""
    (core,) = (m for m in module.modules() if isinstance(m, nn.Conv1d | nn.Conv2d | nn.Linear))
    weights = core.weight.detach().reshape(*core.weight.shape, *[1] * (4 - core.weight.ndim))
    biases = torch.zeros(len(weights)) if core.bias is None else core.bias.detach()
    for norm in (m for m in module.modules() if isinstance(m, nn.BatchNorm1d | nn.BatchNorm2d)):
        state = norm.state_dict()
        gains = state["weight"] / (state["running_var"] + norm.eps).sqrt()
        weights, biases = weights * gains.view(-1, 1, 1, 1), (biases - state["running_mean"]) * gains + state["bias"]
    if not isinstance(core, nn.Linear):
        reach = (weights.shape[2] - 1) * core.dilation[0] + 1
        wiring = {"history": reach - core.stride[0], "stride": core.stride[0], "dilation": core.dilation[0], **wiring}
        wiring |= {"band_stride": (*core.stride, 1)[1], "depthwise": core.groups > 1}
    return FloatLayer(Wiring(**wiring), weights, biases, relu, start)


def _after(before: FloatLayer, module: nn.Module, name: str, **options: Any) -> FloatLayer:
    wiring = before.wiring
    shape: dict[str, Any] = {"rows": wiring.rows // wiring.stride, "bands": wiring.output_bands}
    return _layer(module, name=name, source=wiring.name, **shape | options)


def trace_encoder(network: Learner) -> list[FloatLayer]:
    """torch pads a block's input. Here the history lies after the expansion, so that no row is expanded twice."""
    encoder = cast(CausalMobileNet, network.encoder)
    layers = [_layer(encoder.stem, name="stem", source=FRAMES, rows=STEP_FRAMES, bands=FEATURES.bands, relu=True)]
    for index, stage in enumerate(encoder.stages):
        blocks = list(cast(Iterable[InvertedResidual], stage))
        for block in blocks:
            prefix = f"block{index}_{blocks.index(block)}"
            name = MAPS[TAPPED_STAGES.index(index)] if index in TAPPED_STAGES and block is blocks[-1] else prefix
            layers += list(_block(block, layers[-1], prefix, name))
    layers.append(_after(layers[-1], encoder.top, MAPS[-1], bands=1, relu=True))
    return [*layers, *_view(network, layers[-1])]


def _view(network: Learner, top: FloatLayer) -> Iterator[FloatLayer]:
    """The view of everything. A texture is the mean of the two rows before the step."""
    residual = "texture" if has_texture(network) else None
    view, size = _after(top, network.views, SOUNDS, residual=residual, relu=False), network.sizes[ROOT]
    weights, early = view.weights[:size].tensor_split([len(top.biases)], dim=1)
    if residual:
        wiring = Wiring(name=residual, source=MAPS[SOURCE], rows=2, history=2, stride=2)
        yield FloatLayer(wiring, early.repeat(1, 1, 2, 1) / 2, torch.zeros(size), relu=False)
    yield attrs.evolve(view, weights=weights, biases=view.biases[:size])


def _block(block: InvertedResidual, before: FloatLayer, prefix: str, name: str) -> Iterator[FloatLayer]:
    expanded, residual = before, before.wiring.name if block.residual else None
    if not isinstance(block.expand, nn.Identity):
        yield (expanded := _after(before, block.expand, f"{prefix}_expand", relu=True))
    yield (mixed := _after(expanded, block.depthwise, f"{prefix}_depthwise", relu=True, start=expanded.biases.relu()))
    yield _after(mixed, block.project, name, relu=False, residual=residual)


def trace_timing(network: Learner) -> list[FloatLayer]:
    """A merge writes two rows of channels for each row that it reads, which is the pyramid's interleaving."""
    pyramid, rows = network.pyramid, STEP_FRAMES // ROW_FRAMES
    layers = [_layer(pyramid.laterals[3], name="merged3", source=MAPS[3], rows=1, relu=True)]
    for level in (2, 1, 0):
        above, name = layers[-1].wiring.name, f"level{level}"
        lateral = pyramid.laterals[level]
        layers.append(_layer(lateral, name=f"lateral{level}", source=MAPS[level], rows=rows >> level, relu=False))
        if level == 0:
            history = pyramid.delay.frames + cast(Any, pyramid.smooth[0]).frames
            layers.append(_after(layers[-1], pyramid.smooth, "smooth", history=history, relu=True))
        layers.append(_after(layers[-1], pyramid.levels[level], name, relu=True))
        merge, merged = pyramid.merges[level], f"merged{level}"
        layers.append(_layer(merge, name=merged, source=above, residual=name, rows=rows >> (level + 1), relu=True))
    layers.append(_after(layers[0], pyramid.context, "context", relu=True))
    # The coarse logits come last, since they alone pass the range of an int8, which would clamp them before the sum.
    layers.append(_after(layers[-1], pyramid.recall, "recalled", relu=False))
    layers.append(_layer(pyramid.coarse, name=COARSE, source=MAPS[3], residual="recalled", rows=1, relu=False))
    # The fine ones are clamped before they join them, or a sharp onset would outweigh the lowest that an int8 holds.
    layers.append(_layer(pyramid.fine, name=FINE, source="merged0", rows=rows, relu=False))
    ones, wiring = torch.ones(pyramid.fine.out_channels), layers[-1].wiring
    adding = attrs.evolve(wiring, name=LOGITS, source=FINE, residual=COARSE, depthwise=True)
    return [*layers, FloatLayer(adding, ones.view(-1, 1, 1, 1), 0 * ones, relu=False)]


def trace_voices(branch: VoiceBranch) -> list[FloatLayer]:
    layers = [_layer(branch.units[0], name=f"{VOICES}0", source=FRAMES, rows=STEP_FRAMES, relu=True)]
    for index, unit in list(enumerate(branch.units))[1:]:
        residual = layers[-1].wiring.source if index in branch.SKIPS else None
        layers.append(_after(layers[-1], unit, f"{VOICES}{index}", residual=residual, relu=True))
    return [*layers, _after(layers[-1], branch.project, VOICES, relu=False)]


def run_floats(layers: Iterable[FloatLayer], frames: Tensor) -> dict[str, Tensor]:
    """Every tensor as (clips, values), for log-mel frames of shape (clips, frames, bands)."""
    tensors = {FRAMES: standardised(frames.flatten(1))}
    for layer in layers:
        wiring = layer.wiring
        tensors[wiring.name] = layer(tensors[wiring.source], tensors[wiring.residual] if wiring.residual else None)
    return tensors
