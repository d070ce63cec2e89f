"""Starts the encoder from ImageNet's MobileNetV2, pruned to our widths and made causal."""

from collections.abc import Iterable, Mapping
from typing import cast

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn

from seidkit.errors import TrainingError
from seidkit_hissnet.training.mobilenet import CausalMobileNet, InvertedResidual

HUB_ID = "timm/mobilenetv2_100.ra_in1k"
Weights = Mapping[str, Tensor]


def download() -> Weights:
    try:
        return load_file(hf_hub_download(HUB_ID, "model.safetensors"))
    except OSError as error:
        raise TrainingError(f"{HUB_ID} could not be downloaded from Hugging Face: {error}") from error


@torch.no_grad()
def adopt(encoder: CausalMobileNet, weights: Weights) -> None:
    """Keeps the expanded channels that add most to each block's output."""
    for index, stage in enumerate(encoder.stages):
        for number, block in enumerate(cast(Iterable[InvertedResidual], stage)):
            prefix = f"blocks.{index}.{number}"
            if f"{prefix}.conv_dw.weight" not in weights:
                raise TrainingError(f"ImageNet's MobileNetV2 has only {number} blocks in stage {index + 1}")
            if index == 0:
                _adopt_block(block, encoder.stem, weights, prefix, ("conv_stem", "bn1"), ("bn1", "conv_pw", "bn2"))
            else:
                expand = (f"{prefix}.conv_pw", f"{prefix}.bn1")
                _adopt_block(block, block.expand, weights, prefix, expand, ("bn2", "conv_pwl", "bn3"))
    top = encoder.top.get_parameter("0.weight")
    kept = _mean_output(weights, "bn2").topk(len(top)).indices
    head = weights["conv_head.weight"][kept]
    bands = top.shape[1] // head.shape[1]
    _copy(encoder.top, head.repeat(1, bands, 1, 1) / bands, weights, "bn2", kept)


def _adopt_block(
    block: InvertedResidual,
    before: nn.Module,
    weights: Weights,
    prefix: str,
    expand: tuple[str, str],
    names: tuple[str, ...],
) -> None:
    depthwise_norm, project, project_norm = (f"{prefix}.{name}" for name in names)
    taps, projection = weights[f"{prefix}.conv_dw.weight"], weights[f"{project}.weight"]
    alive = weights[f"{depthwise_norm}.running_var"] > 1e-4
    worth = alive * weights[f"{depthwise_norm}.weight"].abs() * projection.flatten(1).norm(dim=0)
    if (count := len(block.depthwise.get_parameter("0.weight"))) > len(worth):
        raise TrainingError(f"ImageNet's MobileNetV2 has {len(worth)} channels where the recipe asks for {count}")
    kept = worth.topk(count).indices
    first = weights[f"{expand[0]}.weight"][kept]
    _copy(before, first.sum(1, keepdim=True) if expand[0] == "conv_stem" else first, weights, expand[1], kept)
    taps = taps[kept]
    if block.stride[0] == 1:  # the future tap joins the present one
        taps = torch.stack([torch.zeros_like(taps[:, :, 0]), taps[:, :, 0], taps[:, :, 1] + taps[:, :, 2]], dim=2)
    _copy(block.depthwise, taps, weights, depthwise_norm, kept)
    _copy(block.project, projection[:, kept], weights, project_norm, torch.arange(len(projection)))


def _mean_output(weights: Weights, norm: str) -> Tensor:
    return weights[f"{norm}.bias"] + weights[f"{norm}.weight"].abs()


def _copy(unit: nn.Module, kernel: Tensor, weights: Weights, norm: str, kept: Tensor) -> None:
    """Batch normalisation undoes a kernel's scale, so each gets the norm at which one learning rate suits them all."""
    target = (0.05 * kernel[0].numel() ** 0.5) if kernel.shape[1] > 1 else 0.5
    factor = target / kernel.flatten(1).norm(dim=1).clamp(min=1e-8)
    state = unit.state_dict()
    state["0.weight"].copy_(kernel * factor.view(-1, 1, 1, 1))
    for name, scale in {"weight": 1, "bias": 1, "running_mean": factor, "running_var": factor**2}.items():
        state[f"1.{name}"].copy_(weights[f"{norm}.{name}"][kept] * scale)
