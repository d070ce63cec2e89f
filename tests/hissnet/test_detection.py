"""The shipped model, through the public API."""

import io
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import soundfile
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st

import seidkit
from seidkit.engine.analysis import Analysis
from seidkit.postprocessing import ONE

RATE = 16_000
TRUTH = [("speech", 0.7, 2.3), ("doorbell", 4.0, 5.96), ("music", 7.8, 11.28), ("smoke_alarm", 12.8, 15.29)]
CUTS = st.lists(
    st.integers(0, 8 * RATE).flatmap(lambda at: st.sampled_from([[at], [at, at], [at, at + 1]])), max_size=8
)


@pytest.fixture(scope="module")
def detector():
    return seidkit.Detector()


def spans(events):
    return sorted((event.start, event.end, event.label) for event in events)


def scores(detector, chunks, rate, eager):
    analysis = Analysis(detector.backend, rate, eager=eager)
    blocks = [scored.scores for chunk in chunks for scored in analysis.feed(chunk)]
    return np.concatenate(blocks + [scored.scores for scored in analysis.flush()]) / ONE


@pytest.mark.parametrize(("rate", "gain"), [(16_000, 1), (16_000, 0.03), (8_000, 1), (44_100, 1)])
def test_the_sample_is_named_and_timed_at_any_rate_and_level(detector, sample, rate, gain):
    events = detector.detect(soxr.resample(sample, RATE, rate) * gain, rate)
    assert [event.label for event in events] == [label for label, *_ in TRUTH]
    assert [event.start for event in events] == pytest.approx([start for _, start, _ in TRUTH], abs=0.08)
    assert [event.end for event in events] == pytest.approx([end for *_, end in TRUTH], abs=0.7)


def test_paths_file_objects_and_arrays_give_the_same_events(sample, sample_path):
    expected = seidkit.detect(sample_path)
    assert seidkit.detect(io.BytesIO(sample_path.read_bytes())) == seidkit.detect(sample, RATE) == expected
    assert seidkit.detect(soundfile.read(sample_path, dtype="int16")[0], RATE) == expected


@settings(max_examples=15)
@given(cuts=CUTS, rate=st.sampled_from([16_000, 48_000]))
def test_any_split_into_chunks_gives_the_scores_and_events_of_detect(detector, sample, cuts, rate):
    samples = soxr.resample(sample[: 6 * RATE], RATE, rate)
    chunks = np.split(samples, sorted(at * rate // RATE for cut in cuts for at in cut))
    np.testing.assert_allclose(
        scores(detector, chunks, rate, True), scores(detector, [samples], rate, False), atol=1e-4
    )
    stream = detector.stream(rate)
    updates = [update for chunk in chunks for update in stream.feed(chunk)] + stream.flush()
    assert spans(u.event for u in updates if u.kind == "ended") == spans(detector.detect(samples, rate))


@settings(max_examples=5)
@given(turns=st.randoms(use_true_random=False))
def test_streams_that_share_a_detector_do_not_disturb_each_other(detector, sample, turns):
    clips = [sample[: 6 * RATE], sample[-6 * RATE :]]
    streams, chunks, updates = [detector.stream(RATE) for _ in clips], [np.split(c, 12) for c in clips], [[], []]
    for which in turns.sample([0, 1] * 12, 24):
        updates[which] += streams[which].feed(chunks[which].pop(0))
    for clip, stream, found in zip(clips, streams, updates, strict=True):
        assert spans(u.event for u in found + stream.flush() if u.kind == "ended") == spans(detector.detect(clip, RATE))


def test_threads_can_share_a_detector(detector, sample):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(detector.detect, [sample] * 4, [RATE] * 4)) == [detector.detect(sample, RATE)] * 4


@given(count=st.integers(1, 2 * RATE), offset=st.floats(-1, 1))
def test_silence_and_a_constant_give_no_event_and_finite_results(detector, count, offset):
    for samples in (np.zeros(count, np.float32), np.full(count, offset, np.float32)):
        assert detector.detect(samples, RATE) == []
        assert all(score == 0 for score in detector.classify(samples, RATE).values())
        assert np.linalg.norm(detector.embed(samples, RATE)) == pytest.approx(1)


@given(
    start=st.integers(0, 15 * RATE),
    count=st.integers(1, 3 * RATE),
    gain=st.sampled_from([1, 30, 1e4]),
    rate=st.sampled_from([8000, 16_000, 22_050]),
)
def test_clipping_gives_finite_scores_and_no_event_leaves_the_audio(detector, sample, start, count, gain, rate):
    samples = (sample[start : start + count] * gain).clip(-1, 1)
    assert all(0 <= score <= 1 for score in detector.classify(samples, rate).values())
    for event in detector.detect(samples, rate):
        assert 0 <= event.start < event.end <= len(samples) / rate
        assert 0 < event.score <= 1


def test_empty_audio_has_no_events_and_cannot_be_classified(detector):
    assert detector.detect(np.zeros(0), RATE) == []
    with pytest.raises(seidkit.SeidkitError, match="no samples"):
        detector.classify(np.zeros(0), RATE)


def test_classify_scores_every_label_and_none_above_its_parent(detector, sample):
    found, tree = detector.classify(sample[12 * RATE :], RATE), detector.ontology
    assert list(found) == list(tree.labels)
    assert max(tree.leaves(), key=found.get) == "smoke_alarm"
    assert all(found[label] <= found.get(tree.parent(label), 1) for label in found)


def test_classify_finds_every_sound_of_a_mixed_clip(detector, sample):
    found = detector.classify(sample, RATE)
    assert min(found[label] for label in ("speech", "music", "smoke_alarm")) > 0.3 > found["dog"]


def test_embeddings_of_one_sound_lie_nearer_than_those_of_two(detector, sample):
    pulse, later, music = (detector.embed(sample[int(at * RATE) :][:RATE], RATE) for at in (12.7, 14.5, 9))
    assert 2 * np.linalg.norm(pulse - later) < np.linalg.norm(pulse - music)
