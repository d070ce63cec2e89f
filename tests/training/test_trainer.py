import numpy as np
import pytest
import soundfile
import torch
from click.testing import CliRunner

import seidkit
from seidkit.cli import main
from seidkit.engine.analysis import Analysis
from seidkit.errors import TrainingError
from seidkit.features import log_mel
from seidkit.folder import Manifest
from seidkit.ontology import load_ontology
from seidkit.postprocessing import ONE
from seidkit.records import build
from seidkit.training import loop, train
from seidkit.training.recipe import Recipe, TeacherFiles
from seidkit.training.streaming import Past, link, load_weights
from seidkit.training.teacher import Teacher
from seidkit_hissnet import MODEL
from seidkit_hissnet.training.export import export_parts, restore
from seidkit_hissnet.training.learner import Learner
from seidkit_hissnet.training.options import FEATURES, Options, Shape

SHIPPED_SHAPE = build(Shape, Manifest.load(MODEL / "model.json").training["shape"])
SMALL = "scenes = 2\nways = 3\nshots = 1\nprototype_examples = 8\n"
TINY = "shape = { hidden = [[16], [16], [16], [16], [16], [16], [16]], top = 16, pyramid = 16 }"


def recipe(folder, corpora, top, model=SMALL, more=""):
    folder.mkdir(exist_ok=True)
    paths = [path.as_posix() for path in corpora]
    (folder / "r.toml").write_text(
        f'output = "out"\nworkers = 0\n{top}\n[data]\ncorpora = {paths}\n[model]\n{model}\n{more}'
    )
    return folder / "r.toml"


@pytest.fixture(scope="module")
def shipped():
    torch.set_num_threads(1)
    tree = seidkit.Detector().backend.ontology
    learner = Learner(tree, SHIPPED_SHAPE, Options(), 0, None).eval()
    restore(learner, tree, MODEL, Manifest.load(MODEL / "model.json"))
    return learner


def test_the_streamed_onnx_model_agrees_with_the_torch_one(shipped, sample):
    with torch.no_grad():
        expected = shipped.pyramid(*shipped.encoder(torch.from_numpy(log_mel(sample, FEATURES)[None, :800])))[0][0, 8:]
    analysis = Analysis(seidkit.Detector().backend, 16_000, eager=True)
    scores = np.concatenate([scored.scores for chunk in np.array_split(sample, 50) for scored in analysis.feed(chunk)])
    np.testing.assert_allclose(scores[: len(expected)] / ONE, expected.sigmoid(), atol=2e-4)


def test_exporting_a_restored_model_changes_no_weight(shipped, tmp_path):
    tree = seidkit.Detector().backend.ontology
    manifest = export_parts(shipped, tree, SHIPPED_SHAPE, dict.fromkeys(shipped.sizes, 1), tmp_path)
    again = Learner(tree, SHIPPED_SHAPE, Options(), 0, None)
    restore(again, tree, tmp_path, manifest)
    for part in ("encoder", "pyramid", "views"):
        torch.testing.assert_close(getattr(again, part).state_dict(), getattr(shipped, part).state_dict())


@torch.no_grad()
def test_linked_chunks_are_heard_as_one_recording_and_unlinked_ones_afresh(shipped, sample):
    frames = torch.from_numpy(log_mel(sample, FEATURES)[:288]).view(3, 96, -1)
    with link(shipped.encoder, torch.tensor([0.0, 1, 0])):
        top = shipped.encoder(frames)[-1]
    torch.testing.assert_close(
        top[:2].flatten(0, 1), shipped.encoder(frames[:2].flatten(0, 1)[None])[-1][0], atol=1e-3, rtol=0
    )
    torch.testing.assert_close(top[2], shipped.encoder(frames[2:])[-1][0], atol=1e-3, rtol=0)


def test_a_past_longer_than_a_chunk_reaches_back_to_the_first_linked_one():
    past, chunks = Past(5), torch.arange(1.0, 11).view(5, 1, 2)
    with link(past, torch.tensor([0.0, 1, 1, 1, 0])):
        joined = past(chunks)[:, 0].tolist()
    assert joined[2:] == [[0, 1, 2, 3, 4, 5, 6], [2, 3, 4, 5, 6, 7, 8], [0, 0, 0, 0, 0, 9, 10]]


def test_a_folder_for_each_label_teaches_a_frozen_encoder_new_sounds(corpus, tmp_path, sample):
    path = recipe(
        tmp_path, [corpus / "sounds"], 'start = "hissnet"\nfreeze_encoder = true\nsteps = 60\nlearning_rate = 0.01'
    )
    result = CliRunner().invoke(main, ["train", str(path)])
    assert (result.exit_code, result.stdout) == (0, f"{tmp_path / 'out'}\n")
    detector = seidkit.Detector(tmp_path / "out")
    clips = [soundfile.read(corpus / "sounds" / label / "0.wav")[0] for label in ("whirr", "rattle")]
    events = detector.detect(np.concatenate(clips), 16_000)
    assert [(event.label, event.start) for event in events] == [
        ("whirr", pytest.approx(0.5, abs=0.1)),
        ("rattle", pytest.approx(2.5, abs=0.1)),
    ]
    frames, encoders = log_mel(sample, FEATURES)[:160], (detector.backend.encoder, seidkit.Detector().backend.encoder)
    np.testing.assert_array_equal(*(encoder.encode(frames, encoder.start())[0]["160ms"] for encoder in encoders))


@pytest.mark.parametrize("repeats", [1, 2])
def test_a_stopped_run_resumes_to_the_very_same_weights(corpus, tmp_path, monkeypatch, repeats):
    monkeypatch.setattr(loop, "_REPEAT_LAG", 1)
    corpora = [corpus / "sounds", corpus / "voices.csv"]
    whole, stopped = (
        recipe(tmp_path / name, corpora, f"steps = 4\nrepeats = {repeats}", SMALL + TINY) for name in "ab"
    )
    with monkeypatch.context() as patch:
        patch.setattr(loop, "_REPORT_S", 0)
        patch.setattr(loop, "_report", lambda history, step, *_: 1 / (2 - step))
        with pytest.raises(ZeroDivisionError):
            train(stopped)
    assert torch.load(tmp_path / "b/out/checkpoint.pt")["step"] == 2
    first, second = (torch.load(train(path) / "checkpoint.pt")["network"] for path in (whole, stopped))
    torch.testing.assert_close(first, second, atol=0, rtol=0)
    with pytest.raises(TrainingError, match="another recipe"):
        train(recipe(tmp_path / "a", corpora, "steps = 4\nseed = 1", SMALL + TINY))


def test_an_offset_lowers_the_scores_of_its_track_alone(corpus, tmp_path):
    models = {"a": SMALL + TINY, "b": f"{SMALL}{TINY}\nscore_offsets = {{ whirr = -1 }}"}
    folders = [train(recipe(tmp_path / name, [corpus / "sounds"], "steps = 0", text)) for name, text in models.items()]
    plain, lowered = (load_weights(folder / "timing.onnx")["pyramid.coarse.bias"] for folder in folders)
    tracks = seidkit.Detector(folders[0]).backend.frame_head.tracks
    assert dict(zip(tracks, (lowered - plain).tolist(), strict=True)) == {"": 0, "rattle": 0, "whirr": -1}


def test_going_on_from_a_model_does_not_apply_its_offsets_twice(corpus, tmp_path):
    model = f"{SMALL}{TINY}\nscore_offsets = {{ whirr = -1 }}"
    first = train(recipe(tmp_path / "a", [corpus / "sounds"], "steps = 0", model))
    second = train(recipe(tmp_path / "b", [corpus / "sounds"], 'steps = 0\nstart = "../a/out"', model))
    torch.testing.assert_close(*(load_weights(out / "timing.onnx")["pyramid.coarse.bias"] for out in (first, second)))


def test_going_on_from_a_model_gives_the_same_weights_with_or_without_its_checkpoint(corpus, tmp_path):
    model, corpora, top = SMALL + TINY, [corpus / "sounds"], 'steps = 1\nstart = "../a/out"'
    start = train(recipe(tmp_path / "a", corpora, "steps = 1\nseed = 1", model))
    first = train(recipe(tmp_path / "b", corpora, top, model))
    (start / "checkpoint.pt").unlink()
    second = train(recipe(tmp_path / "c", corpora, top, model))
    torch.testing.assert_close(*(torch.load(out / "checkpoint.pt")["network"] for out in (first, second)))


def test_a_label_without_audio_leaves_the_settings_and_the_teachers_classes(shared, corpus, tmp_path):
    (tmp_path / "tree.csv").write_text("label;parent;yamnet\nwhirr;;Whir\nrattle;;Rattle\ndog;;Dog\n")
    (tmp_path / "s.toml").write_text("[thresholds]\nwhirr = 0.2\ndog = 0.2")
    files = {"model": "yamnet.onnx", "front_end": "front_end.npz", "classes": "classes.txt"}
    teacher = "[teacher]\n" + "".join(f"{key} = '{shared}/yamnet/{name}'\n" for key, name in files.items())
    path = recipe(tmp_path, [corpus / "sounds"], 'steps = 1\nsettings = "s.toml"', SMALL + TINY, teacher)
    path.write_text(path.read_text().replace("[data]", '[data]\ntree = "tree.csv"'))
    assert seidkit.Detector(train(path)).backend.settings.thresholds == {"whirr": 0.2}


@pytest.mark.parametrize("name", ["tree.csv", "tree.txt"])
def test_the_teachers_classes_are_read_from_a_table_under_any_name(shared, tmp_path, name):
    (path := tmp_path / name).write_text("label,parent,yamnet\ndog,,Dog|Bark\n")
    folder = shared / "yamnet"
    files = TeacherFiles(
        model=folder / "yamnet.onnx", front_end=folder / "front_end.npz", classes=folder / "classes.txt"
    )
    assert Teacher(files).classes_under(["dog"], load_ontology(path), path).sum() == 2


def test_a_misspelt_label_in_the_settings_is_refused_before_training(corpus, tmp_path):
    (tmp_path / "s.toml").write_text("[thresholds]\nwhir = 0.2")
    with pytest.raises(TrainingError, match="did you mean 'whirr'"):
        train(recipe(tmp_path, [corpus / "sounds"], 'settings = "s.toml"', SMALL + TINY))
    assert not (tmp_path / "out").exists()


def test_twins_add_a_loss_of_their_own(corpus, tmp_path, monkeypatch):
    histories = []
    monkeypatch.setattr(loop, "_report", lambda history, *_: histories.append(history))
    train(recipe(tmp_path, [corpus / "sounds"], "steps = 1", f"{SMALL}{TINY}\ntwins = 2"))
    assert histories[0]["twins"][0] > 0


def test_a_repeated_batch_is_made_once_and_shown_again_later(tmp_path):
    made, plan = [], Recipe(output=tmp_path, steps=400, repeats=2, workers=0)

    def make(rng):
        made.append(rng.random())
        return {"number": np.array(len(made))}

    shown = [batch["number"].item() for batch in loop._batches(make, plan, 0)]
    assert len(set(made)) == len(made) == len(set(shown)) < 270
    assert (len(shown), np.bincount(shown).max()) == (400, 2)
    assert np.diff(shown).all()


@pytest.mark.slow
def test_distilling_from_imagenet_weights_lowers_the_teachers_losses(shared, corpus, tmp_path, monkeypatch):
    histories = []
    monkeypatch.setattr(loop, "_report", lambda history, *_: histories.append(history["embedding"]))
    teacher = f"[teacher]\nmodel = '{shared}/yamnet/yamnet.onnx'\nfront_end = '{shared}/yamnet/front_end.npz'"
    train(recipe(tmp_path, [corpus / "sounds"], 'start = "imagenet"\nsteps = 30\nlearning_rate = 0.003', more=teacher))
    assert np.mean(histories[-1][-5:]) < 0.8 * histories[0][0]


@pytest.mark.parametrize(
    ("top", "model", "message"),
    [
        ("freeze_encoder = true", "", 'start = "hissnet"'),
        ('start = "hissnet"', TINY, "model.shape differs"),
        ("", "retained = 0.5", "need a trained model"),
        ('start = "hissnet"', "retained = 0.5", "what is learnt of 'rattle'"),
        ("", "mining = { whirr = 0.2 }", "need each other"),
        ("", "twins = 17", "no more than model.scenes"),
        ("steps = 0", f"{SMALL}{TINY}\nevened_view = true", "train for more steps"),
        ("", "alfa = 1", "did you mean 'alpha'"),
        ("", "score_offsets = { whir = -1 }", "did you mean 'whirr'"),
        ('device = "abacus"', "", "cannot use the device"),
    ],
)
def test_a_recipe_that_cannot_work_says_why(corpus, tmp_path, top, model, message):
    with pytest.raises(TrainingError, match=message):
        train(recipe(tmp_path, [corpus / "sounds"], top, model))
