"""The shipped model, through the public API."""

import numpy as np
import pytest
import soxr

from seidkit import Detector, Settings
from seidkit_cnn14 import MODEL

RATE = 16_000
LABELS, EDGES = ["speech", "chime", "music"], [(0.7, 2.3), (4.0, 5.96), (7.8, 11.28)]


@pytest.fixture(scope="module")
def dialogue(sample):
    return sample[: 12 * RATE]


def assert_timed(events, tolerance_s=0.0151):
    assert [event.label for event in events] == LABELS
    np.testing.assert_allclose([(event.start, event.end) for event in events], EDGES, atol=tolerance_s)


@pytest.mark.parametrize("backend", ["cnn14-fpn", "cnn14-transconv", "cnn14-interpolate"])
def test_each_head_times_speech_a_chime_and_music(backend, dialogue):
    detector = Detector(backend)
    events = detector.detect(dialogue, RATE)
    assert_timed(events)
    assert (detector.backend.name, events[1].path) == (backend, ("alarm", "alert", "chime"))


@pytest.mark.parametrize(("gain", "rate"), [(0.03, RATE), (1, 44_100), (1, 8000)])
def test_the_times_hold_at_other_levels_and_rates(dialogue, gain, rate):
    assert_timed(Detector("cnn14-fpn").detect(soxr.resample(dialogue * gain, RATE, rate), rate), 0.0251)


@pytest.mark.parametrize("chunk", [320, 7001])
def test_a_stream_ends_with_the_events_of_detect(sample, chunk):
    detector, audio = Detector("cnn14-fpn"), np.tile(sample, 2)
    stream = detector.stream(RATE)
    live = [update for at in range(0, len(audio), chunk) for update in stream.feed(audio[at : at + chunk])]
    ended = [update.event for update in live + stream.flush() if update.kind == "ended"]
    assert [(e.label, e.start, e.end) for e in ended] == [
        (e.label, e.start, e.end) for e in detector.detect(audio, RATE)
    ]
    assert [update.event.label for update in live if update.kind == "ended"][:3] == LABELS


@pytest.mark.parametrize("level", [0, 1e-3, 0.1])
@pytest.mark.parametrize("count", [100, 5 * RATE])
def test_silence_and_steady_noise_hold_no_event(level, count):
    assert Detector("cnn14-fpn").detect(np.random.default_rng(0).normal(0, level, count), RATE) == []


def test_a_sound_may_run_from_the_first_sample_to_the_last(sample):
    (event,) = Detector("cnn14-fpn").detect(sample[8 * RATE : 11 * RATE], RATE)
    assert (event.label, event.start, event.end) == ("music", 0, 3)


@pytest.mark.parametrize(
    ("settings", "labels"),
    [
        (Settings(labels="alarm"), ["chime"]),
        (Settings(level=1), ["speech", "alarm", "music"]),
        (Settings(min_durations_s={"speech": 2, "alarm": 2.5}), ["music"]),
    ],
)
def test_settings_choose_what_is_reported(dialogue, settings, labels):
    assert [event.label for event in Detector("cnn14-fpn", settings=settings).detect(dialogue, RATE)] == labels


def test_a_longer_gap_joins_two_phrases(sample):
    twice = np.tile(sample[: 3 * RATE], 2)
    counts = [len(Detector("cnn14-fpn", settings=Settings(gaps_s={"speech": s})).detect(twice, RATE)) for s in (1, 2)]
    assert counts == [2, 1]


def test_the_three_backends_share_an_encoder_and_fit_in_8_mb():
    assert len({Detector(f"cnn14-{head}").backend.encoder.id for head in ("fpn", "transconv", "interpolate")}) == 1
    assert sum(file.stat().st_size for file in MODEL.iterdir()) < 8e6


@pytest.mark.slow
def test_the_test_dialogues_are_timed_as_documented(shared):
    from seidkit import formats, metrics

    folder, detector = shared / "data/test/dialogues", Detector("cnn14-fpn")
    reference = formats.read(folder / "events.tsv")
    found = {name: detector.detect(folder / name) for name in reference}
    assert metrics.segment_scores(reference, found, segment_s=0.02).overall.f1 >= 0.985
    assert metrics.event_scores(reference, found, end_share=None).overall.f1 >= 0.97
