import importlib.util

import attrs
import numpy as np
import pytest
import torch

import seidkit
from seidkit.audio import read_audio
from seidkit.errors import TrainingError
from seidkit.features import log_mel
from seidkit.folder import Manifest
from seidkit.training import train
from seidkit.training.corpus import Clip, Waves
from seidkit.training.material import gather
from seidkit.training.recipe import Data
from seidkit.training.sources import at_speed
from seidkit_hissnet import MODEL
from seidkit_hissnet.training.options import FEATURES
from seidkit_hissnet.training.voice import acoustics
from seidkit_hissnet.training.voice.attaching import move_head
from seidkit_hissnet.training.voice.calibration import run_trials
from seidkit_hissnet.training.voice.network import TAUGHT_SIZE, VoiceLearner, prototypical_loss
from seidkit_hissnet.training.voice.options import Shape
from seidkit_hissnet.training.voice.speakers import split_voices
from seidkit_hissnet.training.voice.steadying import steadying
from seidkit_hissnet.training.voice.teacher import VoiceTeacher
from seidkit_hissnet.voices import moments

RATE = 16_000
TINY = "channels = 4\nshape = { front = 4, width = 32, blocks = 1, top = 32, size = 8 }"


def run(folder, top, model, corpora=()):
    data = f"corpora = {[path.as_posix() for path in corpora]}\nvalidation_share = 0"
    top = f'architecture = "hissnet-voice"\nstart = "hissnet"\noutput = "out"\nworkers = 0\n{top}'
    (folder / "r.toml").write_text(f"{top}\n[data]\n{data}\n[model]\n{model}")
    return train(folder / "r.toml")


def voice(folder, sample):
    return seidkit.Detector(folder).embed(sample, RATE, under="speech")


@pytest.fixture(scope="module")
def trained(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("voice")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("platformdirs.user_cache_path", lambda name: folder / "cache")
        return run(folder, "steps = 12", f"{TINY}\nwhitening = 0", [corpus / "voices.csv"])


def test_a_voice_head_is_added_to_a_model_and_agrees_with_torch(trained, sample):
    detector, learner = seidkit.Detector(trained), VoiceLearner(Shape(front=4, width=32, blocks=1, top=32, size=8), 0)
    assert detector.detect(sample, RATE) == seidkit.detect(sample, RATE)
    learner.eval().load_state_dict(torch.load(trained / "checkpoint.pt")["network"])
    frames, head = log_mel(sample, FEATURES)[50:146], detector.backend.segment_heads["speech"]
    summary, expected = head.summarise(frames, np.ones(96, "f")), learner.moments(torch.from_numpy(frames)[None])
    np.testing.assert_allclose(moments(summary), expected.detach()[0], atol=2e-3)
    vector = torch.nn.functional.normalize(learner.project(learner.normalise(expected)))
    np.testing.assert_allclose(head.embed(summary, "speech"), vector.detach()[0], atol=0.02)


def test_a_head_moves_to_another_model_without_any_audio(trained, tmp_path, sample):
    moved = run(tmp_path, "steps = 0", f"head = '{trained}'")
    np.testing.assert_array_equal(voice(moved, sample), voice(trained, sample))
    move_head(moved, moved, moved)
    np.testing.assert_array_equal(voice(moved, sample), voice(trained, sample))


def test_training_goes_on_from_a_head_without_its_checkpoint(trained, corpus, tmp_path, sample):
    move_head(trained, MODEL, tmp_path / "donor")
    model = "head = 'donor'\nchannels = 4\nwhitening = 0"
    again = run(tmp_path, "steps = 1\nlearning_rate = 1e-9", model, [corpus / "voices.csv"])
    assert voice(again, sample) @ voice(trained, sample) > 0.9


@torch.no_grad()
def test_priming_lets_the_imitation_predict_the_teacher():
    torch.manual_seed(0)
    learner, frames = VoiceLearner(Shape(front=4, width=32, blocks=0, top=32, size=8), 0).eval(), torch.randn(99, 8, 64)
    learner.adopt(learner.table(), frames)
    moments = learner.normalise(learner.moments(frames))
    wanted = moments @ torch.randn(64, TAUGHT_SIZE)
    learner.prime(frames, wanted + 5)
    assert torch.cosine_similarity(learner.imitate(moments), wanted).mean() > 0.9


def test_a_model_without_a_voice_head_has_none_to_give(trained, tmp_path):
    manifest = Manifest.load(trained / "model.json")
    attrs.evolve(manifest, segment_heads={}).save(tmp_path / "model.json")
    with pytest.raises(TrainingError, match="has no voice head"):
        move_head(tmp_path, MODEL, tmp_path / "out")


@pytest.mark.parametrize(
    ("top", "model", "message"),
    [
        ("steps = 0", "", "a trained head is needed"),
        ("", "held_back = ['nobody']", "'nobody', who is no speaker"),
        ("", "held_back = ['voice0', 'voice1', 'voice2']", "two speakers or more"),
        ("", "emphasis = { radio = 2 }", "'radio', which begins no speaker's id"),
    ],
)
def test_a_recipe_that_cannot_work_says_why(corpus, tmp_path, top, model, message):
    with pytest.raises(TrainingError, match=message):
        run(tmp_path, top, model, [corpus / "voices.csv"])


def test_later_corpora_add_recordings_but_no_speakers_and_held_back_ones_stay_out(corpus, tmp_path):
    rows = [f"{corpus / '0.flac'},speech,{name}" for name in ("voice0", "voice3", "alias")]
    (tmp_path / "more.csv").write_text("\n".join(["path,label,speaker", *rows]))
    data = Data(corpora=(corpus / "voices.csv", tmp_path / "more.csv"), validation_share=0)
    sides = split_voices(data, gather(data, RATE), ["voice3"])
    counts = [{name: len(clips) for name, clips in side.items()} for side in sides]
    assert counts == [{"voice0": 3, "voice1": 2, "voice2": 2}, {"voice3": 3}]


def test_trials_cross_sessions_and_keep_to_one_source(corpus):
    sessions = {"a:1": "xy", "a:2": "x", "b:1": "x"}
    voices = {k: [Clip(corpus / "2.flac", "speech", g, speaker=k) for g in 2 * some] for k, some in sessions.items()}
    trials = run_trials(voices, Waves(voices["a:1"], RATE), lambda samples: samples[:1])
    assert (len(trials.same), len(trials.strangers)) == (2 * 3, 4 * 3)


@torch.no_grad()
def test_whitening_centres_the_vectors_and_evens_out_their_axes():
    torch.manual_seed(0)
    learner, frames = VoiceLearner(Shape(front=4, width=32, blocks=0, top=32, size=8), 0).eval(), torch.randn(99, 8, 64)
    before = learner.project(learner.normalise(learner.moments(frames)))
    learner.whiten(frames, 1)
    after = learner.project(learner.normalise(learner.moments(frames)))
    assert after.mean(0).abs().max() < 0.01 * after.std()
    assert torch.linalg.cond(after.T.cov()) < torch.linalg.cond(before.T.cov()) / 2


def test_steadying_shrinks_only_the_direction_in_which_channels_move_a_vector():
    moved, other = np.array([[0.6, 0.8], [0.8, -0.6]], "f")
    turn = steadying(np.array([moved, -moved]), 1.5)
    assert np.linalg.norm([turn @ moved, turn @ other], axis=1) == pytest.approx([0.5, 1], abs=1e-4)


def test_a_trained_head_is_steadied_without_training(trained, corpus, tmp_path):
    steadied = run(tmp_path, "steps = 0", f"head = '{trained}'\nchannels = 20\nsteadying = 3", [corpus / "voices.csv"])
    assert (steadied / "voice.onnx").read_bytes() == (trained / "voice.onnx").read_bytes()
    assert np.linalg.norm(np.load(steadied / "voice.npy").astype("f")) < np.linalg.norm(
        np.load(trained / "voice.npy").astype("f")
    )


@torch.no_grad()
@pytest.mark.parametrize(("weight", "layer"), [(0.001, "project"), (1000, "imitate")])
def test_blending_keeps_the_distances_of_whichever_vectors_weigh_more(weight, layer):
    torch.manual_seed(0)
    learner, frames = VoiceLearner(Shape(front=4, width=32, blocks=0, top=32, size=8), 0).eval(), torch.randn(9, 8, 64)
    moments = learner.normalise(learner.moments(frames))
    wanted = torch.pdist(getattr(learner, layer)(moments))
    learner.blend(frames, weight)
    distances = torch.pdist(learner.project(moments))
    torch.testing.assert_close(distances / distances.mean(), wanted / wanted.mean(), atol=0.02, rtol=0)


def test_the_loss_is_low_only_when_the_views_of_each_voice_agree():
    apart = torch.eye(3)[:, None].expand(3, 3, 3)
    assert prototypical_loss(apart, 0.1) < 0.01 < 2 < prototypical_loss(apart.transpose(0, 1), 0.1)


@pytest.mark.parametrize("factor", [0.88, 1.13])
def test_warping_the_log_mel_is_like_playing_the_sound_at_another_speed(factor):
    time = np.arange(RATE) / RATE
    vowel = sum(np.sin(2 * np.pi * 210 * n * time) * (1.2 + np.cos(n)) / n for n in range(1, 36)).astype("f")
    vowel += np.random.default_rng(0).normal(0, 0.3, RATE).astype("f")
    plain, expected = (log_mel(at_speed(vowel, speed), FEATURES)[10:80].mean(0) for speed in (1, factor))
    warped = acoustics.warped(plain[None, None], np.array([factor]), np.array([factor])).ravel()
    assert np.abs(warped - expected)[:56].mean() < 0.3 * np.abs(plain - expected)[:56].mean()


def test_a_channel_adds_echoes_after_a_sound_and_none_before(corpus):
    rng, sources = np.random.default_rng(0), gather(Data(corpora=(corpus / "voices.csv",)), RATE).training
    frames, channels = np.full((50, 112, 64), -20, np.float32), acoustics.Channels(rng, sources, 20)
    frames[:, acoustics.LEAD_FRAMES + 40] = 0
    np.testing.assert_allclose(channels(rng, frames, filtered=0, noisy=0), frames[:, 16:], atol=0.01)
    levels = np.exp(channels(rng, frames, filtered=1, noisy=0)).mean((0, 2))
    assert levels[40] > levels[42] > levels[70] > 100 * levels[:40].max()


@pytest.mark.skipif(not importlib.util.find_spec("resemblyzer"), reason="needs the teacher's weights")
def test_the_teacher_hears_a_voice_played_faster_as_the_higher_one_at_any_level(corpus):
    low, high = (read_audio(corpus / f"{number}.flac", to_rate=RATE) for number in (2, 3))
    takes = [high, high / 30, *(at_speed(low, speed) for speed in (0.87, 1, 1.15))]
    vectors = VoiceTeacher()(np.array([log_mel(samples[: 2 * RATE], FEATURES) for samples in takes]))
    _, quieter, slower, same, faster = vectors @ vectors[0]
    assert slower < same < faster < 0.99 < quieter
