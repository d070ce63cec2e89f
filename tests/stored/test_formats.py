"""What users stored with a release opens in every later one. Never remake these files; add one for each new format.

`model-1` is a toy that `seidkit train` fitted to the sample's own sounds. `store-1.db` was filled through it.
"""

import shutil
from pathlib import Path

import attrs
import numpy as np
import pytest

import seidkit
from seidkit.store import SqliteStore

HERE = Path(__file__).parent
RATE = 16_000


@pytest.fixture
def store(tmp_path):
    return SqliteStore(shutil.copy(HERE / "store-1.db", tmp_path))


def heard_at(events, *moments):
    return [[event.label for event in events if event.start < moment < event.end] for moment in moments]


def test_a_model_folder_of_format_1_hears_what_it_did(sample):
    events = seidkit.Detector(HERE / "model-1").detect(sample, RATE)
    assert heard_at(events, 1.5, 3.2, 5, 14) == [["speech"], [], ["doorbell"], ["smoke_alarm"]]


def test_a_store_of_format_1_opens_whole(store):
    voice, bell = store.labels()
    assert (voice.name, voice.ancestors, voice.seconds) == ("Zoë", ("speech",), pytest.approx(1.787, abs=1e-3))
    assert (bell.name, bell.ancestors) == ("my doorbell", ("alarm", "alert", "doorbell"))
    example = store.example(*bell.examples)
    assert (example.sample_rate, len(example.samples)) == (RATE, 39_360)
    assert np.abs(example.samples).sum(dtype=float) == pytest.approx(1352.873, abs=1e-3)
    assert [(x.label, x.path[-1], x.regard, len(x.vector)) for x in store.impressions()] == [
        ("Zoë", "speech", 1, 8),
        (None, "smoke_alarm", 1, 3308),
    ]


def test_its_labels_are_still_given_even_the_voice_that_has_no_audio(store, sample):
    events = seidkit.Detector(HERE / "model-1", store).detect(sample, RATE)
    assert heard_at(events, 1.5, 5) == [["Zoë"], ["my doorbell"]]


def test_that_voice_outlives_the_encoder_while_the_voice_head_stays(store, sample):
    old, new = seidkit.Detector(HERE / "model-1").backend, seidkit.Detector().backend
    heads = {**new.segment_heads, "speech": old.segment_heads["speech"]}
    backend = attrs.evolve(new, segment_heads=heads, prototypes={**new.prototypes, "speech": {}})
    assert heard_at(seidkit.Detector(backend, store).detect(sample, RATE), 1.5) == [["Zoë"]]


def test_another_model_embeds_the_audio_again_and_keeps_the_rest(store, sample):
    with pytest.warns(UserWarning, match="Zoë"):
        events = seidkit.Detector(store=store).detect(sample, RATE)
    assert heard_at(events, 1.5, 5) == [["speech"], ["my doorbell"]]
    assert len(store.labels()) == len(store.impressions()) == 2
