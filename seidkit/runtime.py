"""Runs ONNX graphs, on one thread each and without telemetry."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from seidkit.arrays import Floats
from seidkit.errors import ModelError

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # onnxruntime reads this as it is imported


def open_session(path: Path) -> Any:
    """Returns an `onnxruntime.InferenceSession` without a thread pool, which spins when idle and hangs after fork."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    try:
        return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors share no other base
        raise ModelError(f"{path} is missing, or is not an ONNX model: {' '.join(str(error).split())}") from error


class Graph:
    """An ONNX graph over rows of time. If it remembers the past, it takes `state` and gives `next_state`."""

    def __init__(self, path: Path) -> None:
        self._path, self._session = path, open_session(path)
        inputs = {item.name: item.shape for item in self._session.get_inputs()}
        self._state_shape = inputs.pop("state", None)
        self.inputs: dict[str, int] = {name: shape[-1] for name, shape in inputs.items()}
        """The channels of each input."""
        self._wanted = [item.name for item in self._session.get_outputs()]
        self.outputs = set(self._wanted) - {"next_state"}

    def fingerprint(self) -> str:
        return hashlib.sha256(self._path.read_bytes()).hexdigest()[:16]

    def start(self) -> Floats | None:
        return None if self._state_shape is None else np.zeros(self._state_shape, np.float32)

    def run(self, inputs: Mapping[str, Floats], state: Floats | None) -> tuple[dict[str, Floats], Floats | None]:
        feed = {name: inputs[name] for name in self.inputs}
        if state is not None:
            feed["state"] = state
        outputs = dict(zip(self._wanted, self._session.run(self._wanted, feed), strict=True))
        return outputs, outputs.pop("next_state", None)
