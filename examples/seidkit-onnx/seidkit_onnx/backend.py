"""Two heads that hand on what the model says, and the backend that holds the parts together."""

import numpy as np

import seidkit
from seidkit.ontology import ROOT, Tree
from seidkit_onnx.encoder import SlidingModel
from seidkit_onnx.model import Model


class Classes(seidkit.FrameHead):
    """Says when: each class is a track."""

    def __init__(self, spec, labels):
        self.needs, self.tracks, self.hop_frames = {"scores": spec}, labels, spec.stride_frames

    def start(self):
        return None

    def score(self, maps, state):
        return maps["scores"].clip(0, 1), state


class Embedding(seidkit.SegmentHead):
    """Gives enrolment its vectors: the mean embedding of a stretch."""

    id = "mean-1"

    def __init__(self, spec, radius):
        self.needs, self._radius = {"embedding": spec}, radius

    def embed(self, summary, under):
        vector = summary + 1e-6  # silence needs a direction too
        return vector / np.linalg.norm(vector)

    def radius(self, under, heard_s, enrolled_s):
        return self._radius


def build(path):
    model = Model(path)
    encoder, parents = SlidingModel(model), model.about.parents
    return seidkit.Backend(
        name=path.stem,
        encoder=encoder,
        frame_head=Classes(encoder.maps["scores"], model.labels),
        segment_heads={ROOT: Embedding(encoder.maps["embedding"], model.about.radius)},
        ontology=Tree(dict.fromkeys([*model.labels, *parents.values()], ROOT) | parents),
    )
