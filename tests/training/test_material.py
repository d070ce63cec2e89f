from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seidkit.errors import TrainingError
from seidkit.features import envelope
from seidkit.ontology import Tree
from seidkit.training.activity import activity
from seidkit.training.channel import carried, compress, handling, levelled
from seidkit.training.corpus import Clip, split
from seidkit.training.material import gather
from seidkit.training.recipe import Data, Recipe
from seidkit.training.scenes import LAYOUTS, Scene, mix_scene
from seidkit.training.sources import Sound
from seidkit.training.twins import twin


@pytest.fixture
def sources(corpus):
    return gather(Data(corpora=(corpus / "sounds", corpus / "voices.csv"), synthesised={"chime": 1}), 16_000).training


@given(share=st.floats(0.1, 0.5))
def test_a_split_keeps_groups_and_speakers_whole_and_thin_labels_in_training(share):
    clips = [Clip(Path(), "dog", f"g{n % 60}") for n in range(200)] + [Clip(Path(), "rare", f"r{n}") for n in range(7)]
    clips += [Clip(Path(), "speech", f"s{n}", speaker=f"p{n % 60}") for n in range(200)]
    training, validation = split(clips, share)
    assert {clip.label for clip in validation} == {"dog", "speech"}
    assert not {c.speaker or c.group for c in training} & {c.speaker or c.group for c in validation}


def test_a_label_keeps_its_known_place_and_a_new_one_stands_at_the_top(corpus):
    known = Tree({"machine": None, "whirr": "machine", "unused": "machine"})
    assert gather(Data(corpora=(corpus / "sounds",)), 16_000, known=known).tree == Tree(
        {"machine": None, "whirr": "machine", "rattle": None}
    )


def test_activity_is_where_a_sound_is_near_its_loudest():
    samples = np.random.default_rng(0).normal(0, 1, 48_000) * np.repeat(
        [1e-4, 1, 0.05, 1e-4], [8000, 16_000, 8000, 16_000]
    )
    sure, possible, amplitude = activity(samples.astype(np.float32), 16_000, "")
    assert (np.flatnonzero(sure)[[0, -1]].tolist(), np.flatnonzero(possible)[[0, -1]].tolist()) == (
        [100, 299],
        [100, 399],
    )
    assert amplitude == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("onset_s", [-0.5, 0.35, 2.5])
def test_a_placed_sounds_labels_lie_exactly_on_its_samples(sources, onset_s):
    scene = Scene.empty(3, 16_000)
    scene.place(sources.draw(np.random.default_rng(1), "whirr", 5), onset_s)
    np.testing.assert_array_equal(scene.sounds[0].sure, envelope(scene.samples, 80) > -2000)
    assert scene.sounds[0].sure.argmax() == max(0, onset_s * 200)


@pytest.mark.parametrize("layout", sorted(LAYOUTS.keys() - {"music", "distant", "mistaken"}))
def test_scenes_are_seeded_and_within_full_scale(sources, layout):
    first, again, other = (mix_scene(np.random.default_rng(seed), sources, 4, {layout: 1}) for seed in (1, 1, 2))
    assert np.array_equal(first.samples, again.samples)
    assert not np.array_equal(first.samples, other.samples)
    assert 0 < np.abs(first.samples).max() <= 1
    assert bool(first.sounds) == (layout != "calm")


def test_a_bed_lies_under_a_whole_scene_and_is_never_sure(corpus):
    known = Tree({"machine": None, "whirr": "machine"})
    data = Data(corpora=(corpus / "sounds",), beds=("machine",))
    sources = gather(data, 16_000, known=known).training
    scenes = [mix_scene(np.random.default_rng(seed), sources, 4, {"sounds": 1}) for seed in range(60)]
    beds = [sound for scene in scenes for sound in scene.sounds if sound.possible.all() and not sound.sure.any()]
    assert {bed.label for bed in beds} == {"whirr"}
    with pytest.raises(TrainingError, match=r"data\.beds names 'machine'"):
        gather(data, 16_000)


def test_distant_sounds_are_mostly_emergencies_but_not_all(corpus, sources):
    known, rng = Tree({"emergency": None, "whirr": "emergency"}), np.random.default_rng(0)
    urgent = gather(Data(corpora=(corpus / "sounds",)), 16_000, known=known).training
    labels = [x.label for _ in range(30) for x in mix_scene(rng, urgent, 4, {"distant": 1}).sounds]
    assert labels.count("whirr") > labels.count("rattle") > 0
    assert not mix_scene(rng, sources, 4, {"distant": 99, "calm": 1}).sounds


@pytest.mark.parametrize("seed", range(8))
def test_a_twin_and_its_labels_come_equally_early(sources, seed):
    rng, scene = np.random.default_rng(seed), Scene.empty(4, 16_000)
    scene.place(sources.draw(rng, "whirr", 2), 1, -20)
    again = twin(rng, scene, 1600)
    levels = envelope(again.samples, 80)
    assert len(again.samples) == len(scene.samples)
    assert np.argmax(again.sounds[0].sure) == 180 == pytest.approx(np.argmax(levels > levels.max() - 2000), abs=3)


@pytest.mark.parametrize("seed", range(5))
def test_handling_noise_is_mostly_bass(seed):
    noise = handling(np.random.default_rng(seed), 64_001, 16_000)
    power = np.abs(np.fft.rfft(noise)) ** 2
    assert (len(noise), noise.std()) == (64_001, pytest.approx(1, abs=0.01))
    assert power[: len(power) // 8].sum() > 0.7 * power.sum()


@pytest.mark.parametrize("seed", range(5))
def test_a_carried_sound_is_duller_and_echoes_where_its_absence_is_not_taught(seed):
    rng, sure = np.random.default_rng(seed), np.arange(200) // 20 == 1
    burst = rng.standard_normal(16_000, np.float32) * sure.repeat(80)
    far = carried(rng, Sound("bang", "", burst, sure, sure), 16_000)
    power = np.abs(np.fft.rfft(far.samples)) ** 2
    assert power[6000:].sum() < 0.5 * power[:2000].sum()
    assert np.convolve(far.samples**2, np.ones(800) / 800).max() == pytest.approx(1, abs=0.01)
    assert np.abs(far.samples[3600:]).max() > 0.01
    assert far.possible.all()
    assert np.array_equal(far.sure, sure)


@pytest.mark.parametrize("seed", range(5))
def test_automatic_gain_turns_down_what_is_loud_and_recovers_slowly(seed):
    samples = np.repeat(np.float32([0.001, 1, 0.001]), [8000, 8000, 16_001])
    gains = levelled(np.random.default_rng(seed), samples, 16_000) / samples
    assert gains[0] == 1 >= gains[-1] > gains[16_400] > gains[12_000]
    assert gains[16_400] < 0.8


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        ("file,class\n", "columns path and label"),
        ("path,label\n", "no clips"),
        ("path,label,start\n0.flac,a,0\n0.flac,a,soon", "line 3"),
        ("path,label,start,end\n0.flac,a,2,1", "line 2: .* start before its end"),
        ("path,label,start\n0.flac,a,99", "no audio from 99"),
        ("path,label\ngone.wav,a", "gone.wav is not a file"),
        ("path,label,speaker\n0.flac,dog,rex", "not under 'speech'"),
    ],
)
def test_a_bad_manifest_names_its_fault(corpus, manifest, message):
    (corpus / "bad.csv").write_text(manifest)
    with pytest.raises(TrainingError, match=message):
        gather(Data(corpora=(corpus / "bad.csv",)), 16_000)


def test_a_misspelt_key_of_a_recipe_gets_a_suggestion(tmp_path):
    (tmp_path / "r.toml").write_text('output = "out"\n[data]\ncorpra = "x"')
    with pytest.raises(TrainingError, match=r"no key 'data.corpra'; did you mean 'corpora'"):
        Recipe.load(tmp_path / "r.toml")


def test_a_recipes_data_may_stand_in_a_file_whose_paths_are_its_own(tmp_path):
    (tmp_path / "r.toml").write_text('output = "out"\ndata = "audio/data.toml"')
    with pytest.raises(TrainingError, match=r"data.toml: No such file"):
        Recipe.load(tmp_path / "r.toml")
    (tmp_path / "audio").mkdir()
    (tmp_path / "audio/data.toml").write_text('corpora = ["sounds"]')
    assert Recipe.load(tmp_path / "r.toml").data == Data(corpora=(tmp_path / "audio/sounds",))


def test_each_stage_of_the_default_model_starts_from_the_output_of_the_last():
    stages = ("narrow", "more", "long", "steady", "last", "firm", "mined", "twins", "calm", "voice")
    names = ["hissnet", *(f"hissnet-{stage}" for stage in stages)]
    for first, second in pairwise(Recipe.load(Path(__file__).parents[2] / f"recipes/{name}.toml") for name in names):
        assert second.folder / second.start == first.output


@pytest.mark.parametrize("rate", [16_000, 32_000])
def test_a_codec_changes_the_samples_but_not_their_timing_or_level(rate):
    time = np.arange(rate, dtype=np.float32) / rate
    sweep = np.sin(2 * np.pi * (200 + 400 * time) * time)
    coded = compress(np.random.default_rng(0), sweep, rate)
    assert 0.8 < np.corrcoef(sweep, coded)[0, 1] < 0.99999
    assert coded.std() == pytest.approx(sweep.std(), rel=0.2)
