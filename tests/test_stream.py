import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from hums import ALICE, BELL, BOB, RATE, SONG, chunks, hum, make_detector, tune

import seidkit
from seidkit import Settings
from seidkit import detector as detector_module
from seidkit.errors import SettingsError, StreamError
from seidkit.passthrough import PassThrough

COMPILES = """
import sys, numba.extending, numpy as np, seidkit, soundfile

def signatures():
    modules = [module for name, module in list(sys.modules.items()) if name.startswith("seidkit")]
    things = {x for module in modules for x in vars(module).values() if numba.extending.is_jitted(x)}
    return sum(len(thing.signatures) for thing in things)

samples, detector = soundfile.read(sys.argv[1], dtype="int16")[0], seidkit.Detector(store=sys.argv[2])
streams, before = [detector.stream(rate) for rate in (16_000, 48_000)], signatures()
for stream in streams:
    for chunk in np.split(samples, [0, 1, 320, 2600, 5200, 9000, 200_000]):
        stream.feed(chunk)
    stream.skip(0.1), stream.skip(5), stream.flush()
print(before > 0, signatures() - before)
"""


def brief(updates):
    return [(u.id, u.kind, u.event.label, round(u.event.start, 2)) for u in updates]


def test_an_event_starts_is_named_and_ends_as_detect_has_it():
    detector, samples = make_detector(alice=ALICE), tune((0, 1), (ALICE, 2), (0, 1))
    stream = detector.stream(RATE)
    updates = [update for chunk in chunks(samples, 37) for update in stream.feed(chunk)]
    assert brief(updates) == [(0, "started", "speech", 1), (0, "updated", "alice", 1), (0, "ended", "alice", 1)]
    assert ([updates[-1].event], stream.time) == (detector.detect(samples, RATE), 4)


def test_a_sound_that_never_stops_takes_a_label_enrolled_meanwhile():
    detector = make_detector()
    stream = detector.stream(RATE)
    assert brief(stream.feed(hum(BELL, 3))) == [(0, "started", "alert", 0)]
    detector.enroll("mine", stream.audio(0), RATE)
    assert brief(stream.feed(hum(BELL, 1))) == [(0, "updated", "mine", 0)]
    detector.store.forget("mine")
    assert brief(stream.feed(hum(BELL, 1)) + stream.flush())[-1] == (0, "ended", "alert", 0)


def test_a_stream_sees_what_another_process_enrols_at_its_next_look(tmp_path, monkeypatch):
    monkeypatch.setattr(detector_module, "POLL_S", 3600)
    stream = make_detector(tmp_path / "store.db").stream(RATE)
    make_detector(tmp_path / "store.db", mine=BELL)
    assert stream.feed(tune((BELL, 1), (0, 1)))[-1].event.label == "alert"
    monkeypatch.setattr(detector_module, "POLL_S", 1e-9)
    assert stream.feed(tune((BELL, 1), (0, 1)))[-1].event.label == "mine"


def test_a_long_gap_ends_events_and_keeps_the_clock_and_the_ids_going():
    stream = make_detector().stream(RATE)
    stream.feed(hum(BELL, 1))
    assert [(u.kind, u.event.end) for u in stream.skip(3600)] == [("ended", 1)]
    assert brief(stream.feed(tune((0, 1), (BOB, 1)))) == [(1, "started", "speech", 3602)]
    assert (stream.time, list(stream.recent)) == (3603, [1])
    assert np.array_equal(stream.audio(1), tune((0, 0.2), (BOB, 1)))


def test_a_short_gap_does_not_end_an_event():
    stream = make_detector().stream(RATE)
    updates = stream.feed(hum(BELL, 1)) + stream.skip(0.1) + stream.feed(hum(BELL, 1)) + stream.flush()
    assert ([u.kind for u in updates], updates[-1].event.end) == (["started", "ended"], 2.1)


@pytest.mark.parametrize("seconds", [-1, float("nan"), float("inf")])
def test_an_impossible_gap_is_refused(seconds):
    with pytest.raises(StreamError, match="cannot skip"):
        make_detector().stream(RATE).skip(seconds)


def test_new_settings_change_one_stream_while_it_runs():
    detector = make_detector()
    stream, other = detector.stream(RATE), detector.stream(RATE)
    stream.settings = Settings(labels=["music", "alarm"], level=1)
    with pytest.raises(SettingsError, match="did you mean 'music'"):
        stream.settings = Settings(labels=["musik"])
    detector.enroll("bob", hum(BOB, 2), RATE)
    notes = tune((BOB, 1), (0, 1), (SONG, 1), (0, 1), (BELL, 1), (0, 1))
    ended = [[u.event.label for u in one.feed(notes) if u.kind == "ended"] for one in (stream, other)]
    assert ended == [["music", "alarm"], ["bob", "music", "alert"]]


def test_recent_audio_survives_a_reused_buffer_and_is_then_forgotten():
    stream, buffer = make_detector().stream(RATE), np.empty(400, np.float32)
    for chunk in chunks(tune((0, 29.5), (BELL, 1), (0, 1)), 400):
        buffer[:] = chunk
        stream.feed(buffer)
    assert np.array_equal(stream.audio(0), tune((0, 0.2), (BELL, 1), (0, 0.2)))
    stream.feed(hum(0, 31))
    with pytest.raises(StreamError, match="no event 0 in the stream's last 30 s"):
        stream.audio(0)


def test_a_flushed_stream_refuses_more():
    stream = make_detector().stream(RATE)
    assert stream.flush() == stream.flush() == []
    for attempt in (lambda: stream.feed(hum(0, 1)), lambda: stream.skip(1)):
        with pytest.raises(StreamError, match="was flushed"):
            attempt()


def test_nothing_compiles_during_a_feed(sample_path, sample, tmp_path):
    seidkit.Detector(store=(store := tmp_path / "store.db")).enroll("mine", sample[57_600:115_200], 16_000)
    assert subprocess.check_output([sys.executable, "-c", COMPILES, sample_path, store], text=True) == "True 0\n"


@pytest.mark.slow
def test_memory_and_times_hold_over_a_day():
    detector, minute = make_detector(alice=ALICE), tune((0, 10), (ALICE, 2), (0, 20), (BELL, 1), (0, 27))
    stream, used = detector.stream(RATE), []
    gate = PassThrough(detector, stream)
    for number in range(24 * 60):
        if number == 20 * 60:
            tracemalloc.start()
        updates = stream.feed(minute)
        gate.take(updates)
        times = [(u.event.start - 60 * number, u.event.end - 60 * number) for u in updates if u.kind == "ended"]
        assert times == [(10, 12), (32, 33)]
        if number % 60 == 59:
            used.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert stream.time == 86_400
    assert used[-1] - used[-3] < 30_000
