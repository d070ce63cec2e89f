"""A backend that names pure tones by their pitch, so that the engine's logic is tested apart from any weights."""

import numpy as np
import pytest

import seidkit
from seidkit.encoder import MapSpec
from seidkit.features import FeatureSpec
from seidkit.ontology import ROOT, Tree
from seidkit_hissnet.hierarchy import Hierarchy

RATE = 16_000
FEATURES = FeatureSpec(window=160, fft=512)
TREE = Tree(
    {"speech": ROOT, "female": "speech", "male": "speech", "alarm": ROOT, "emergency": "alarm", "alert": "alarm"}
    | {"siren": "emergency", "smoke": "emergency", "bell": "alert", "phone": "alert"}
)
PITCHES = {
    "female": 400,
    "male": 900,
    "siren": 1500,
    "smoke": 2200,
    "bell": 3000,
    "phone": 4000,
    "alarm": 5200,
    ROOT: 6600,
}
BANDS = [FEATURES.filters()[:, round(hz * 512 / RATE)].argmax() for hz in PITCHES.values()]
MAPS = {"tones": MapSpec(1, len(PITCHES))}


class Tones(seidkit.Encoder):
    id, features, maps, step_frames = "tones", FEATURES, MAPS, 8

    def start(self):
        return None

    def encode(self, frames, state):
        return {"tones": (frames[:, BANDS] > -2.5).astype(np.float32)}, state


class When(seidkit.FrameHead):
    needs, tracks, hop_frames = MAPS, (ROOT, "speech", "alarm", "emergency", "alert"), 2

    def start(self):
        return None

    def score(self, maps, state):
        covered = np.array([[TREE.covers(track, label) for track in self.tracks] for label in PITCHES], np.float32)
        return 0.9 * (maps["tones"][1::2] @ covered).clip(0, 1), state


class What(seidkit.SegmentHead):
    id, needs = "what", MAPS

    def embed(self, summary, under):
        return summary / (np.linalg.norm(summary) + 1e-9)

    def scorer(self, ontology, prototypes, under):
        hierarchy = Hierarchy(ontology, prototypes[ROOT], under, distance="angular", scale=4, alpha=1)
        return lambda summary: hierarchy(self.embed(summary, under))


@pytest.fixture(scope="session")
def tone_backend():
    prototypes = {
        k: vector for k, vector in zip(PITCHES, np.eye(len(PITCHES), dtype="f"), strict=True) if k in TREE.leaves()
    }
    return seidkit.Backend(
        name="tones",
        encoder=Tones(),
        frame_head=When(),
        segment_heads={ROOT: What()},
        ontology=TREE,
        prototypes={ROOT: prototypes},
        settings=seidkit.Settings(gaps_s={"alarm": 1}, min_durations_s={"unknown": 0.5}),
    )


@pytest.fixture(scope="session")
def play():
    """Turns (label, start, end) triples into ten seconds of tones."""

    def play(*notes):
        time = np.arange(10 * RATE) / RATE
        tones = [
            0.1 * np.sin(2 * np.pi * PITCHES[k] * time) * ((start <= time) & (time < end)) for k, start, end in notes
        ]
        return np.sum(tones, axis=0, dtype=np.float32)

    return play
