import importlib
import importlib.util
import sys

import numpy as np
import pytest
import soxr
import torch
from safetensors.torch import save_file

from seidkit import Detector
from seidkit.errors import TrainingError
from seidkit.features import log_mel
from seidkit.training import train
from seidkit.training.recipe import Recipe
from seidkit_cnn14.training import panns
from seidkit_cnn14.training.network import Cnn14


@pytest.fixture(scope="module")
def audio(sample):
    """Padded with zeros, since PANNs mirrors a clip at its ends and a stream cannot."""
    return np.pad(soxr.resample(sample[11_200:36_000], 16_000, 32_000), 800)


@pytest.fixture(scope="module")
def official(audio):
    """panns-inference's own network, with random weights and the normalisation statistics of the audio."""
    if not (spec := importlib.util.find_spec("panns_inference")):
        pytest.skip("needs panns-inference")
    sys.modules["panns_inference"] = importlib.util.module_from_spec(spec)  # its __init__ would download a file
    torch.manual_seed(0)
    network = importlib.import_module("panns_inference.models").Cnn14_DecisionLevelMax(
        32_000, 1024, 320, 64, 50, 14_000, 527
    )
    with torch.no_grad():
        for layer in network.eval().modules():
            if isinstance(layer, torch.nn.BatchNorm2d):
                layer.train().momentum = 1
                layer.weight.uniform_(0.5, 1.5), layer.bias.normal_(0, 0.2)
        network(torch.from_numpy(audio)[None])
    return network.eval()


@pytest.mark.slow
@torch.no_grad()
def test_an_imported_encoder_computes_what_panns_does_from_the_same_samples(official, audio):
    noisy, theirs = audio + np.pad(np.random.default_rng(0).normal(0, 3e-3, len(audio) - 1200), 600).astype("f"), {}
    for number in (1, 4, 6):
        block = getattr(official, f"conv_block{number}")
        block.register_forward_hook(lambda _, __, out, number=number: theirs.update({number: out}))
    official(torch.from_numpy(noisy)[None])
    panns.adopt(encoder := Cnn14(1).eval(), official.state_dict())
    ours = encoder(torch.from_numpy(log_mel(noisy, panns.FEATURES))[None])
    top = official.fc1(2 * theirs[6].mean(3).transpose(1, 2)).relu()
    for found, expected in ((ours[0], theirs[1]), (ours[3], theirs[4]), (ours[4], top)):
        expected = expected.permute(0, 2, 3, 1).flatten(2) if expected.ndim == 4 else expected
        assert (found - expected).norm() < 2e-3 * expected.norm()


@pytest.mark.slow
def test_a_recipe_trains_a_full_width_32_khz_model_from_a_checkpoint(official, lab, tmp_path):
    torch.save({"iteration": 1, "model": official.state_dict()}, tmp_path / "Cnn14.pth")
    model = {"heads": ["fpn"], "clips": 1, "lab": {"audio": "lab", "labels": "lab"}}
    options = {"start": "Cnn14.pth", "freeze_encoder": True, "steps": 1, "workers": 0, "model": model}
    backend = Detector(train(Recipe(architecture="cnn14", output=tmp_path / "out", folder=tmp_path, **options))).backend
    assert (backend.sample_rate, backend.encoder.maps["320ms"].channels) == (32_000, 2048)


@pytest.mark.slow
def test_a_checkpoint_with_another_front_end_is_refused(official):
    weights = official.state_dict() | {"logmel_extractor.melW": torch.ones(257, 64)}
    with pytest.raises(TrainingError, match="other mel filters"):
        panns.adopt(Cnn14(1), weights)


def test_weights_are_found_in_old_checkpoints_and_under_a_prefix(tmp_path):
    sampler = {"indexes": [np.arange(3)], "queue": [np.int64(2)]}
    saved = {"model": {"module.bn0.weight": torch.ones(2)}, "sampler": sampler}
    torch.save(saved, tmp_path / "a.pth", _use_new_zipfile_serialization=False)
    (tmp_path / "b.pth").write_bytes((tmp_path / "a.pth").read_bytes().replace(b"numpy._core", b"numpy.core"))
    save_file({"backbone.bn0.weight": torch.ones(2)}, tmp_path / "c.safetensors")
    for name in ("a.pth", "b.pth", "c.safetensors"):
        assert panns.read(tmp_path / name)["bn0.weight"].tolist() == [1, 1]


def test_code_in_a_checkpoint_is_not_run(tmp_path):
    class Payload:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    torch.save({"model": Payload()}, tmp_path / "a.pth")
    with pytest.raises(TrainingError, match="not a checkpoint of plain tensors"):
        panns.read(tmp_path / "a.pth")
    assert not (tmp_path / "ran").exists()


def test_another_networks_weights_are_refused(tmp_path):
    torch.save({"layer.weight": torch.ones(2)}, tmp_path / "a.pth")
    with pytest.raises(TrainingError, match="no layer bn0"):
        panns.read(tmp_path / "a.pth")
    with pytest.raises(TrainingError, match=r"no conv_block1.conv1.weight of shape \(2, 1, 3, 3\)"):
        panns.adopt(Cnn14(1 / 32), Cnn14(1 / 64).state_dict())


@pytest.mark.parametrize(("address", "file"), [("hf://a/b", "model.safetensors"), ("hf://a/b/c/d.pth", "c/d.pth")])
def test_a_hub_address_names_a_repository_and_a_file(monkeypatch, address, file):
    monkeypatch.setattr(panns, "hf_hub_download", lambda repository, name: f"{repository}:{name}")
    assert panns.download(address).as_posix() == f"a/b:{file}"
