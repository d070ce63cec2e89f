import shutil
import sys
from pathlib import Path

import attrs
import numpy as np
import pytest
import soundfile
import torch

import seidkit
from seidkit.errors import TrainingError
from seidkit.features import log_mel
from seidkit.testing import BackendContract
from seidkit.training import train
from seidkit.training.recipe import Data, Recipe
from seidkit_hissnet.training.options import FEATURES, OwnEncoder
from seidkit_hissnet.training.own_encoder import build_encoder

EXAMPLE = Path(__file__).parents[2] / "examples" / "crnn"
SMALL = {"scenes": 2, "ways": 3, "shots": 1, "prototype_examples": 8}
NETWORKS = """
import torch
from torch import nn
from seidkit.training.streaming import Past

class Causal(nn.Module):
    def __init__(self, bands, padding=0, stride=4):
        super().__init__()
        self.layers = nn.Sequential(nn.Identity() if padding else Past(4), nn.Conv1d(bands, 8, 5, stride, padding))

    def forward(self, frames):
        return self.layers(frames.transpose(1, 2)).transpose(1, 2)

class Unexportable(Causal):
    def forward(self, frames):
        return torch.special.i0(super().forward(frames))
"""


@pytest.fixture
def recipe(corpus, tmp_path):
    (tmp_path / "own_networks.py").write_text(NETWORKS)

    def recipe(encoder, output="out", **keys):
        model = SMALL | ({"encoder": encoder} if encoder else {})
        data = Data(corpora=(corpus / "sounds",))
        return Recipe(output=tmp_path / output, folder=tmp_path, steps=2, workers=0, data=data, model=model, **keys)

    yield recipe
    sys.modules.pop("own_networks", None)


def maps_of(folder, frames):
    encoder = seidkit.Detector(folder).backend.encoder
    return encoder.encode(frames, encoder.start())[0]


@torch.no_grad()
def test_linked_chunks_share_their_margins_and_others_have_silence(sample):
    encoder = build_encoder(OwnEncoder(module="crnn:DilatedCRNN", kept_frames=48), EXAMPLE)
    frames = torch.from_numpy(log_mel(sample, FEATURES)[:288]).view(3, 96, -1)
    top = encoder(frames, torch.tensor([0.0, 1, 0]))[-1]
    torch.testing.assert_close(top[:2].flatten(0, 1), encoder(frames[:2].flatten(0, 1)[None])[-1][0])
    torch.testing.assert_close(top[2], encoder(frames[2:])[-1][0])
    assert not torch.allclose(top[1], encoder(frames[1:2])[-1][0], atol=1e-4)


def test_a_causal_module_with_one_map_streams_without_lookahead(recipe):
    encoder = seidkit.Detector(train(recipe({"module": "own_networks:Causal", "causal": True}))).backend.encoder
    assert encoder.lookahead_frames == 0
    assert [attrs.astuple(spec) for spec in encoder.maps.values()] == [(2, 8), (4, 8), (8, 8), (16, 8)]


@pytest.mark.parametrize(
    ("encoder", "keys", "message"),
    [
        ({"module": "absent:Net"}, {}, "No module named 'absent'"),
        ({"module": "builtins:str"}, {}, "torch.nn.Module, not a str"),
        ({"options": {"width": 3}}, {}, "unexpected keyword argument 'width'"),
        ({"options": {"stride": 5}}, {}, r"turns \(2, 160, 64\) into \(2, 32, 8\)"),
        ({"options": {"padding": 2}, "causal": True}, {}, "other maps than the torch one"),
        ({"module": "own_networks:Unexportable"}, {}, "cannot be exported to ONNX"),
        ({"kept_frames": 64}, {}, "16, 32, 48 or 96"),
        ({"margin_frames": 10}, {}, "margin_frames is 10"),
        ({}, {"start": "imagenet"}, "leave out start"),
        ({}, {"start": "hissnet"}, "model.encoder must be left out"),
    ],
)
def test_an_encoder_that_cannot_work_is_refused_before_training(recipe, tmp_path, encoder, keys, message):
    with pytest.raises(TrainingError, match=message):
        train(recipe({"module": "own_networks:Causal"} | encoder, **keys))
    assert not (tmp_path / "out" / "checkpoint.pt").exists()


@pytest.mark.slow
class TestTheExampleCrnn(BackendContract):
    @pytest.fixture(scope="class")
    @staticmethod
    def trained(corpus, tmp_path_factory):
        folder = shutil.copytree(EXAMPLE, tmp_path_factory.mktemp("example") / "crnn")
        shutil.copytree(corpus / "sounds", folder / "sounds")
        recipe = Recipe.load(folder / "recipe.toml")
        recipe = attrs.evolve(recipe, steps=120, workers=0, model={**recipe.model, **SMALL})
        train(recipe)
        return recipe

    @pytest.fixture
    def backend(self, trained):
        return seidkit.Detector(trained.output).backend

    def test_it_names_and_times_the_sounds_that_it_learnt(self, backend, corpus):
        clips = [soundfile.read(corpus / "sounds" / label / "0.wav")[0] for label in ("whirr", "rattle")]
        events = seidkit.detect(np.concatenate(clips), 16_000, backend=backend)
        assert [(event.label, event.start) for event in events] == [
            ("whirr", pytest.approx(0.5, abs=0.2)),
            ("rattle", pytest.approx(2.5, abs=0.2)),
        ]

    def test_training_goes_on_from_its_folder_if_the_recipe_names_it_again(self, trained, tmp_path, sample):
        again = attrs.evolve(trained, output=tmp_path, start="model", freeze_encoder=True, steps=2, seed=1)
        with pytest.raises(TrainingError, match=r"model\.encoder must be .*crnn:DilatedCRNN"):
            train(attrs.evolve(again, model=SMALL))
        frames = log_mel(sample, FEATURES)[:320]
        np.testing.assert_array_equal(*(maps_of(x, frames)["160ms"] for x in (train(again), trained.output)))
