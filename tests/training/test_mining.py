import numpy as np
import soundfile

from seidkit.ontology import load_ontology
from seidkit.training.material import gather
from seidkit.training.mining import mistaken
from seidkit.training.recipe import Data
from seidkit.training.scenes import mix_scene
from seidkit.training.synthesis import SYNTHESISERS
from seidkit_hissnet import MODEL

RATE = 16_000


def sources_of(folder, samples, labels):
    """The same recording under each label."""
    for label in labels:
        (folder / label).mkdir()
        soundfile.write(folder / label / "a.wav", samples, RATE)
    return gather(Data(corpora=(folder,)), RATE, known=load_ontology(MODEL / "labels.csv")).training


def test_an_alarm_in_a_clip_of_another_branch_is_mined_and_played_under_the_clips_label(tmp_path):
    rng = np.random.default_rng(0)
    siren = SYNTHESISERS["siren"](rng, RATE)
    sources = sources_of(tmp_path, np.pad(0.3 * siren / abs(siren).max(), (6 * RATE, 0)), ["dog", "doorbell"])
    sources.mistaken = mistaken(MODEL, sources, {"alarm": 0.3})
    first = sources.mistaken.clips[0]
    assert 3 < first.start_s < 6 < first.end_s
    assert {clip.label for clip in sources.mistaken.clips} == {"dog"}
    assert {sound.label for sound in mix_scene(rng, sources, 4, {"mistaken": 1}).sounds} == {"dog"}
    assert mistaken(MODEL, sources, {"nature": 0.9}) is None


def test_speech_is_a_mistake_only_in_music(tmp_path, sample):
    sources = sources_of(tmp_path, sample, ["dog", "music"])
    assert {clip.label for clip in mistaken(MODEL, sources, {"speech": 0.5}).clips} == {"music"}
