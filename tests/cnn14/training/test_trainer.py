import numpy as np
import pytest
import soundfile
import torch

from seidkit import Detector
from seidkit.errors import TrainingError
from seidkit.features import envelope
from seidkit.folder import load_folder
from seidkit.training import train
from seidkit.training.material import gather
from seidkit.training.recipe import Data, Recipe
from seidkit_cnn14.training.export import export
from seidkit_cnn14.training.learner import Learner
from seidkit_cnn14.training.mixing import Mixer
from seidkit_cnn14.training.network import Cnn14
from seidkit_cnn14.training.options import FEATURES, Options

LAB = {"audio": "lab", "labels": "lab"}


def trained(folder, model, **options):
    options = {"steps": 0, "workers": 0, "data": Data(validation_share=0)} | options
    return train(Recipe(architecture="cnn14", output=folder / "mine", folder=folder, model=model, **options))


@pytest.fixture
def corpus(tmp_path, sample):
    for label, (start, end) in {"speech": (0.4, 2.6), "chime": (3.9, 6.5), "music": (7.8, 11.2)}.items():
        (tmp_path / "corpus" / label).mkdir(parents=True)
        soundfile.write(tmp_path / f"corpus/{label}/0.wav", sample[round(start * 16e3) : round(end * 16e3)], 16_000)
    return Data(corpora=(tmp_path / "corpus",))


def test_the_full_width_has_the_published_networks_weights_but_for_its_classifier():
    with torch.device("meta"):
        assert sum(weights.numel() for weights in Cnn14(1).parameters()) == 80_753_615 - 527 * 2049


@torch.no_grad()
def test_each_exported_head_streams_the_scores_that_torch_gives_on_the_whole_clip(tmp_path):
    torch.manual_seed(0)
    learner, shipped = Learner(1 / 16, Options()), Detector("cnn14-fpn").backend
    frames = torch.randn(1, 1664, 64)
    for layer in learner.modules():
        layer.momentum = 1  # with these frames' own statistics, every layer matters
    learner({"frames": frames, "classes": torch.zeros(1, 832, dtype=torch.long)})
    export(learner.eval(), FEATURES, shipped.ontology, shipped.settings, tmp_path)
    for (name, head), manifest in zip(learner.heads.items(), ("model", "transconv", "interpolate"), strict=True):
        backend, expected = load_folder(tmp_path / f"{manifest}.json"), head(*learner.encoder(frames)[-head.levels :])
        maps, _ = backend.encoder.encode(frames[0].numpy(), backend.encoder.start())
        scores = backend.frame_head.score(maps, backend.frame_head.start())[0][
            backend.frame_head.lookahead_frames // 2 :
        ]
        np.testing.assert_allclose(scores[160:680], expected.softmax(1)[0, 1:, 160:680].T, atol=5e-3, err_msg=name)


def test_starting_from_the_shipped_model_keeps_its_events(lab, tmp_path, sample):
    folder = trained(tmp_path, {"heads": ["transconv"], "lab": LAB}, start="cnn14")
    assert Detector(folder).detect(sample, 16_000) == Detector("cnn14-transconv").detect(sample, 16_000)


@pytest.mark.slow
def test_a_lab_teaches_the_frozen_encoder_labels_of_its_own(lab, tmp_path):
    data = Data(validation_share=0, rename={"chime": "bell", "music": ""})
    model = {"heads": ["fpn"], "labels": ["speech", "bell"], "clips": 2, "lab": LAB}
    detector = Detector(
        trained(tmp_path, model, start="cnn14", freeze_encoder=True, steps=40, learning_rate=1e-2, data=data)
    )
    found = [(event.path, round(event.start, 1)) for event in detector.detect(lab / "loud.wav")]
    assert found == [(("speech",), 0.7), (("bell",), 4.0)]
    assert detector.backend.encoder.id == Detector("cnn14-fpn").backend.encoder.id


@pytest.mark.slow
def test_a_new_network_learns_from_mixed_clips_and_a_labs_recordings(corpus, lab, tmp_path):
    model = {"width": 1 / 16, "heads": ["fpn"], "clips": 4, "lab": LAB}
    folder = trained(tmp_path, model, steps=120, learning_rate=1e-2, data=corpus)
    assert [event.label for event in Detector(folder).detect(lab / "loud.wav")] == ["speech", "chime", "music"]


def test_mixed_scenes_are_loud_where_their_events_are(corpus):
    mixer, inside, outside = Mixer(gather(corpus, 16_000).training, ("speech", "music", "chime")), [], []
    for seed in range(10):
        samples, events = mixer.mix(np.random.default_rng(seed), 7.68)
        levels, times = envelope(samples, 80) / 100, np.arange(1536) / 200
        sounding = np.any([(event.start <= times) & (times < event.end) for event in events], axis=0)
        inside.extend(levels[sounding] - levels.max()), outside.extend(levels[~sounding] - levels.max())
    assert np.quantile(inside, 0.25) > -30 > np.quantile(outside, 0.75)


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ({}, {"freeze_encoder": True}, "needs a trained encoder"),
        ({}, {"start": "nowhere"}, "does not exist"),
        ({"width": 0.5}, {"start": "cnn14"}, "has a width of 0.125"),
        ({"heads": ["unet"]}, {}, "'heads' must be in"),
        ({"labels": ["speech", "speech"]}, {}, "more than once"),
        ({"labels": ["speech", "dog"]}, {}, "hold no clip of 'dog'"),
    ],
)
def test_a_recipe_that_cannot_work_says_why(corpus, tmp_path, model, options, message):
    with pytest.raises(TrainingError, match=message):
        trained(tmp_path, model, data=corpus, **options)
