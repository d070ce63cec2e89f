"""Each contract fails for a part with the fault that it is there to find."""

import numpy as np
import pytest
from hypothesis import Phase, given, settings

import seidkit
from seidkit import testing
from seidkit.encoder import MapSpec
from seidkit.features import FeatureSpec
from seidkit.ontology import ROOT
from seidkit.store import MemoryStore

MAPS = {"map": MapSpec(1, 8)}


class Sound(seidkit.Encoder):
    id, features, maps, step_frames = "sound", FeatureSpec(bands=8), MAPS, 1

    def start(self):
        return 0

    def encode(self, frames, state):
        return {"map": frames}, state


class Normalising(Sound):
    def encode(self, frames, state):
        return {"map": frames - frames.mean()}, state


class Remembering(Sound):
    def start(self):
        self.count = 0

    def encode(self, frames, state):
        self.count += len(frames)
        return {"map": frames + np.arange(self.count - len(frames), self.count, dtype="f")[:, None]}, state


class Overwriting(Sound):
    def encode(self, frames, state):
        return {"map": np.abs(frames, out=frames)}, state


class Late(Sound):
    def encode(self, frames, state):
        return {"map": frames if state else frames[1:]}, 1


class Wide(Sound):
    def encode(self, frames, state):
        return {"map": frames.astype(float)}, state


class Logits(seidkit.FrameHead):
    needs, tracks, hop_frames = MAPS, ("a",), 1

    def start(self):
        return None

    def score(self, maps, state):
        return maps["map"][:, :1], state


class Unscaled(seidkit.SegmentHead):
    id, needs = "unscaled", MAPS

    def embed(self, summary, under):
        return summary


class Averaging(Unscaled):
    def summarise(self, rows, weights):
        return rows.mean(0)

    def embed(self, summary, under):
        return np.float32([1])


class UpsideDown(seidkit.Ontology):
    labels = ("dog", "pet")

    def parent(self, label):
        return {"dog": "pet", "pet": ROOT}[label]


class Unforgetting(MemoryStore):
    def forget(self, name):
        pass


def run(kind, part):
    """Runs a contract's tests, without the shrinking that makes a failure slow."""
    contract = kind()
    quick = settings(contract.settings(), phases=[Phase.generate], report_multiple_bugs=False)
    contract.settings = lambda: quick
    for name in filter(lambda name: name.startswith("test_"), vars(kind)):
        getattr(contract, name)(part)


@pytest.mark.parametrize(
    ("kind", "part", "message"),
    [
        (testing.EncoderContract, Normalising(), "how the input is cut"),
        (testing.EncoderContract, Remembering(), "other streams"),
        (testing.EncoderContract, Overwriting(), "must not be changed"),
        (testing.EncoderContract, Late(), "lag more than lookahead_frames"),
        (testing.EncoderContract, Wide(), "not float64"),
        (testing.FrameHeadContract, Logits(), "from 0 to 1"),
        (testing.SegmentHeadContract, {ROOT: Unscaled()}, "length 1"),
        (testing.SegmentHeadContract, {ROOT: Averaging()}, "weighted sum"),
        (testing.OntologyContract, UpsideDown(), "'dog' must come after its parent"),
        (testing.StoreContract, Unforgetting, "DID NOT RAISE"),
    ],
)
def test_a_faulty_part_breaks_its_contract(kind, part, message):
    with pytest.raises((AssertionError, pytest.fail.Exception), match=message):
        run(kind, part)


def test_the_encoder_that_the_faults_were_added_to_keeps_it():
    run(testing.EncoderContract, Sound())


@settings(max_examples=8)
@given(testing.strategies.ontologies())
def test_a_tree_of_any_shape_keeps_the_contract(tree):
    contract = testing.OntologyContract()
    contract.test_each_label_is_listed_once_and_after_its_parent(tree)
    contract.test_children_paths_and_levels_agree_with_the_parents(tree)
    contract.test_a_label_outside_the_tree_is_refused(tree)
