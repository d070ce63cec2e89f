"""A trivial backend that hears hums by their pitch, so that personalisation is tested apart from any weights.

A hum's vector is its spectrum: two pitches lie 2 apart, and the radius is 0.5.
"""

import numpy as np

import seidkit
from seidkit.encoder import MapSpec
from seidkit.features import FeatureSpec
from seidkit.ontology import ROOT, Tree

RATE, HOP, BINS = 4000, 80, 41
TREE = Tree({"speech": ROOT, "music": ROOT, "alarm": ROOT, "emergency": "alarm", "alert": "alarm", "doorbell": "alert"})
RANGES = {ROOT: (1, 41), "speech": (2, 12), "alert": (12, 20), "emergency": (20, 24), "music": (24, 28)}
ALICE, BOB, CAROL, WEARER = 150, 250, 350, 450
BELL, OTHER_BELL, THIRD_BELL, SIREN, SONG, KETTLE, CLICK = 650, 750, 850, 1050, 1250, 1500, 1700
MAPS = {"spectrum": MapSpec(1, BINS)}


def hum(hz, seconds, rate=RATE, level=0.2):
    """A pitch or a chord of them. A pitch of 0 is silence."""
    time = np.arange(round(seconds * rate)) / rate
    return sum(level * np.sin(2 * np.pi * pitch * time) for pitch in np.atleast_1d(hz)).astype(np.float32)


def tune(*notes, rate=RATE):
    """(pitch, seconds) pairs, one after the other."""
    return np.concatenate([hum(hz, seconds, rate) for hz, seconds in notes])


def chunks(samples, size=HOP):
    return (samples[at : at + size] for at in range(0, len(samples), size))


def heard(detector, *notes):
    return [(e.label, round(e.start, 2), round(e.end, 2)) for e in detector.detect(tune(*notes), RATE)]


class Spectra:
    rest = np.empty(0, np.float32)

    def feed(self, samples):
        joined = np.concatenate((self.rest, samples))
        whole, self.rest = np.split(joined, [len(joined) // HOP * HOP])
        return np.abs(np.fft.rfft(whole.reshape(-1, HOP))) / np.float32(HOP / 2)


class Ear(seidkit.Encoder):
    features, maps, step_frames = FeatureSpec(sample_rate=RATE, window=2 * HOP, hop=HOP, bands=BINS), MAPS, 4

    def __init__(self, id):
        self.id = id

    def front_end(self):
        return Spectra()

    def start(self):
        return None

    def encode(self, frames, state):
        return {"spectrum": frames}, state


class When(seidkit.FrameHead):
    needs, tracks, hop_frames = MAPS, tuple(RANGES), 1
    covered = np.array([[low <= bin < high for low, high in RANGES.values()] for bin in range(BINS)], np.float32)

    def start(self):
        return None

    def score(self, maps, state):
        return np.float32(0.9) * ((maps["spectrum"] > 0.05) @ self.covered > 0), state


class What(seidkit.SegmentHead):
    id, needs = "what", MAPS

    def __init__(self, shift):
        self.shift = shift

    def embed(self, summary, under):
        return np.roll(summary / np.linalg.norm(summary), self.shift)


def make_backend(version=0, tree=TREE):
    """Each version has vectors that mean nothing to the others."""
    return seidkit.Backend(
        name="hums",
        encoder=Ear(f"ear{version}"),
        frame_head=When(),
        segment_heads={ROOT: What(version)},
        ontology=tree,
        settings=seidkit.Settings(min_durations_s={"unknown": 0.6}, thresholds={"alarm": 0.85}),
    )


BACKEND = make_backend()


def make_detector(store=None, settings=None, **pitches):
    """A detector that knows each keyword as a label, from two seconds of its pitch."""
    detector = seidkit.Detector(BACKEND, store, settings)
    for label, hz in pitches.items():
        detector.enroll(label, hum(hz, 2), RATE)
    return detector


@seidkit.hookimpl
def register_backends(register):
    register("hums", make_backend)
