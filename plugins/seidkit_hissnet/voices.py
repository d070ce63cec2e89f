"""The voice head: a small network of its own on the log-mel, which runs only on speech and only when voices matter."""

from pathlib import Path
from typing import Any

import numpy as np

from seidkit.arrays import Floats
from seidkit.encoder import FRAMES, MapSpec
from seidkit.runtime import Graph
from seidkit_hissnet.prototypes import PrototypeHead

PIECE_FRAMES = 96
"""The network hears about this much at a time, as it did in training."""
STRIDE_FRAMES = 4


class VoiceHead(PrototypeHead):
    """Its summary is the gated count, sum and sum of squares of the network's rows; see `moments`."""

    def __init__(self, path: Path, network: Path, **options: Any) -> None:
        super().__init__(path, map=FRAMES, stride_frames=1, lookahead_frames=0, **options)
        self._graph, self._files = Graph(network), (path, network)
        self.needs = {FRAMES: MapSpec(1, self._graph.inputs[FRAMES])}

    def summarise(self, rows: Floats, weights: Floats) -> Floats:
        count = max(1, round(len(rows) / PIECE_FRAMES))
        pieces = zip(np.array_split(rows, count), np.array_split(weights, count), strict=True)
        return np.asarray(np.sum([self._summarise(*piece) for piece in pieces], axis=0))

    def _summarise(self, frames: Floats, weights: Floats) -> Floats:
        outputs, _ = self._graph.run({FRAMES: frames}, None)
        return np.asarray(np.add.reduceat(weights, range(0, len(weights), STRIDE_FRAMES)) @ outputs["sums"])

    def project(self, summary: Floats, view: str) -> Floats:
        return super().project(moments(summary), view)


def moments(summary: Floats) -> Floats:
    """The means and deviations that a summary stands for."""
    means, squares = (summary[1:] / max(summary[0], 1e-12)).reshape(2, -1)
    return np.concatenate((means, np.sqrt(np.maximum(squares - means**2, 1e-4))))
