"""Starts the encoder from a CNN14 checkpoint of PANNs (Kong et al. 2020), as the paper's transfer learning does."""

import math
import pickle
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor

from seidkit.errors import TrainingError
from seidkit.features import FeatureSpec
from seidkit_cnn14.training.network import Cnn14

FEATURES = FeatureSpec(sample_rate=32_000, window=1024, hop=320, low_hz=50, high_hz=14_000, floor=1e-10)
HUB = "hf://"
_DB_PER_NEPER = 10 / math.log(10)
_FILTERS = "logmel_extractor.melW"
Weights = Mapping[str, Tensor]


def download(address: str) -> Path:
    """Fetches `hf://OWNER/NAME/FILE`. Without a file, it is `model.safetensors`."""
    parts = address.removeprefix(HUB).split("/")
    try:
        return Path(hf_hub_download("/".join(parts[:2]), "/".join(parts[2:]) or "model.safetensors"))
    except (OSError, ValueError) as error:
        raise TrainingError(f"{address} could not be downloaded from Hugging Face: {error}") from error


def read(path: Path) -> Weights:
    """Reads a `.pth` or `.safetensors` file. It may hold tensors, arrays and plain values, and no code is run."""
    try:
        with torch.serialization.safe_globals(_array_builders()):
            table = load_file(path) if path.suffix == ".safetensors" else torch.load(path, "cpu", weights_only=True)
    except pickle.UnpicklingError as error:
        raise TrainingError(f"{path} is not a checkpoint of plain tensors, so it was not loaded") from error
    except Exception as error:  # torch raises many kinds for a damaged file
        raise TrainingError(f"{path} cannot be read as a checkpoint: {error}") from error
    found = table.get("model", table) if isinstance(table, Mapping) else None
    weights = {str(key): value for key, value in found.items()} if isinstance(found, Mapping) else {}
    if not (first := next((key for key in weights if key.endswith("bn0.weight")), None)):
        raise TrainingError(f"{path} is not a CNN14 checkpoint of PANNs: it has no layer bn0")
    return {key.removeprefix(first.removesuffix("bn0.weight")): value for key, value in weights.items()}


def _array_builders() -> list[Any]:
    """PANNs' training script saves its sampler's numpy arrays beside the weights, under numpy 1's names."""
    builders: list[Any] = [np.empty(0).__reduce__()[0], np.int64(0).__reduce__()[0]]
    renamed = [(builder, f"numpy.core.multiarray.{builder.__name__}") for builder in builders]
    return [*builders, *renamed, np.ndarray, np.dtype, *(type(np.dtype(code)) for code in "?hilqfd")]


def adopt(encoder: Cnn14, weights: Weights) -> None:
    """Copies the weights into a full-width encoder, whose features must be `FEATURES`."""
    shapes = {key: value.shape for key, value in encoder.state_dict().items() if value.ndim}
    for key, shape in shapes.items():
        if getattr(weights.get(key), "shape", None) != shape:
            raise TrainingError(f"the checkpoint is not PANNs' CNN14: it has no {key} of shape {tuple(shape)}")
    if _FILTERS in weights and not _same(weights[_FILTERS].numpy().T, FEATURES.filters()):
        raise TrainingError("the checkpoint has other mel filters than PANNs' 32 kHz models; use one of those")
    state = {key: weights[key] for key in shapes}
    # PANNs' frames are decibels and ours are natural logarithms; bn0 takes up the factor.
    state["bn0.running_mean"] = weights["bn0.running_mean"] / _DB_PER_NEPER
    state["bn0.running_var"] = (weights["bn0.running_var"] + encoder.bn0.eps) / _DB_PER_NEPER**2 - encoder.bn0.eps
    # PANNs gives fc1 the maximum plus the mean over time, which for a single row is twice that row.
    state["fc1.weight"] = 2 * weights["fc1.weight"]
    encoder.load_state_dict(state, strict=False)


def _same(theirs: np.ndarray, ours: np.ndarray) -> bool:
    return theirs.shape == ours.shape and np.allclose(theirs, ours, atol=1e-4)
