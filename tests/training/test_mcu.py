"""The recipes that make a model for the chip."""

import shutil

import numpy as np
import pytest
import soundfile
import torch
from rig import FINISH, RATE, TRACE, Rig, expected, noted, push, to_pcm, updates

import seidkit
from seidkit.errors import TrainingError
from seidkit.features import log_mel
from seidkit.training import train
from seidkit_hissnet import MODEL
from seidkit_hissnet.training.texture import with_texture
from seidkit_mcu import FLOAT_MODEL
from seidkit_mcu.firmware import export_c
from seidkit_mcu.spectrum import FEATURES
from seidkit_mcu.training.folders import load_network
from seidkit_mcu.training.tracing import run_floats, trace_encoder, trace_timing, trace_voices
from seidkit_mcu.training.voices import load_branch

SMALL = "scenes = 2\nways = 2\nshots = 1\nprototype_examples = 8\n"


def carry_out(folder, name, corpora, top, model=""):
    paths = [path.as_posix() for path in corpora]
    text = f'output = "{name}"\nworkers = 0\n{top}\n[data]\ncorpora = {paths}\n{model}'
    (folder / f"{name}.toml").write_text(text)
    return train(folder / f"{name}.toml")


def quantise(folder, corpora, start):
    return carry_out(
        folder, "int", corpora, f'architecture = "mcu-quantise"\nstart = "{start}"', "[model]\nscenes = 12"
    )


def assert_c_agrees(detector, samples, folder):
    if shutil.which("gcc"):
        export_c(detector, folder)
        lines, scores = Rig(folder).real(TRACE, push(samples), FINISH), []
        detector.detect(samples, RATE, observers=[lambda _, scored: scores.extend(scored.scores.tolist())])
        assert (noted(lines, "scores"), updates(lines)) == (scores, expected(detector, samples))


@torch.no_grad()
@pytest.mark.parametrize("folder", [FLOAT_MODEL, MODEL])
def test_the_traced_layers_compute_what_torch_does(sample, folder):
    network, branch = load_network(folder), load_branch(FLOAT_MODEL)
    frames = torch.from_numpy(log_mel(sample, FEATURES)[None, 64:576])
    tensors = run_floats(trace_encoder(network) + trace_timing(network) + trace_voices(branch), frames)
    maps = with_texture(network, network.encoder)(frames)
    wanted = {"logits": network.pyramid(*maps[:4])[0], "voices": branch(frames)[0]}
    for name, values in (wanted | {"sounds": network.views(maps[-1])[..., : network.sizes[""]]}).items():
        torch.testing.assert_close(tensors[name], values.flatten(1), atol=5e-3, rtol=1e-3)


def test_a_folder_that_is_not_a_float_hissnet_is_refused(tmp_path, corpus):
    with pytest.raises(TrainingError, match="is not a float hissnet model"):
        quantise(tmp_path, [corpus / "sounds"], (FLOAT_MODEL.parent / "model").as_posix())


@pytest.mark.slow
def test_the_default_model_quantises_and_borrows_the_voice_branch(tmp_path, corpus, sample, sample_path):
    (tmp_path / "own.csv").write_text(f"path,label\n{sample_path.as_posix()},music")
    corpora = [corpus / "sounds", corpus / "voices.csv", tmp_path / "own.csv"]
    detector = seidkit.Detector(quantise(tmp_path, corpora, MODEL.as_posix()))
    assert [e.path[0] for e in detector.detect(sample, RATE)] == [e.path[0] for e in seidkit.detect(sample, RATE)]
    ours, shipped = (x.embed(sample[: 3 * RATE], RATE, "speech") for x in (detector, seidkit.Detector("mcu")))
    assert ours @ shipped > 0.97


@pytest.mark.slow
def test_a_users_own_model_without_speech_goes_through_distilling_to_c(tmp_path, corpus):
    corpora, clips = [corpus / "sounds"], [corpus / "sounds" / label / "0.wav" for label in ("whirr", "rattle")]
    carry_out(
        tmp_path,
        "own",
        corpora,
        'start = "hissnet"\nfreeze_encoder = true\nsteps = 60\nlearning_rate = 0.01',
        f"[model]\n{SMALL}",
    )
    hidden = "[[13], [18, 16], [32, 32, 32], [32, 32, 32, 32], [64, 64, 64], [64, 64, 64], [70]]"
    shape = f"shape = {{ hidden = {hidden}, bottleneck = 50, top = 61, pyramid = 18, embedding = 23 }}"
    model = f'[model]\nteacher = "own"\n[model.student]\n{SMALL}{shape}'
    carry_out(
        tmp_path, "thin", corpora, 'architecture = "mcu-distil"\nstart = "own"\nsteps = 80\nlearning_rate = 4e-3', model
    )
    detector = seidkit.Detector(quantise(tmp_path, corpora, "thin"))
    scores = [detector.classify(clip) for clip in clips]
    assert [max(x, key=x.get) for x in scores] == ["whirr", "rattle"]
    detector.enroll("mine", clips[0], parent="whirr")
    assert_c_agrees(detector, to_pcm(np.concatenate([soundfile.read(clip)[0] for clip in clips])), tmp_path / "c")


@pytest.mark.slow
def test_a_fresh_voice_branch_learns_to_tell_voices_apart(tmp_path, corpus):
    model = "validation_share = 0\n[model]\nwidths = [16, 16, 16, 32]\nsize = 8\nexcerpts = 100\nexamples = 32"
    top = 'architecture = "mcu-voice"\nstart = "hissnet"\nsteps = 150\nlearning_rate = 0.01'
    detector = seidkit.Detector(carry_out(tmp_path, "voiced", [corpus / "voices.csv"], top, model))
    low, near, high = (detector.embed(corpus / f"{number}.flac", under="speech") for number in (0, 1, 3))
    assert len(low) == 8
    assert low @ near > low @ high + 0.1
