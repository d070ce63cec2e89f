"""Makes a backend of each model that a TOML file describes in the folder SEIDKIT_ONNX_MODELS."""

import functools
import os
from pathlib import Path

import seidkit

SEIDKIT_API = 1


@seidkit.hookimpl
def register_backends(register):
    if folder := os.environ.get("SEIDKIT_ONNX_MODELS"):
        for path in sorted(Path(folder).glob("*.toml")):
            register(path.stem, functools.partial(load, path))


def load(path):
    from seidkit_onnx.backend import build

    return build(Path(path))
