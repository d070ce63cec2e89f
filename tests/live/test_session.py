import datetime
import io
import json
import os
from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np
import pytest
from hums import BELL, BOB, RATE, make_detector, tune
from rich.console import Console

from seidkit.errors import StreamError
from seidkit.live import view
from seidkit.live.inbox import CAPACITY, Chunk, Inbox, Input, Request
from seidkit.live.microphone import Callback
from seidkit.live.pipes import PcmInput
from seidkit.live.session import Session


def pcm(*notes):
    return (tune(*notes) * 32767).astype("<i2")


def sound(*notes, **fields):
    return Chunk(pcm(*notes)[:, None], **fields)


def request(**fields):
    return Request(json.dumps(fields).encode())


class Script(Input):
    name, sample_rate, channels = "the script", RATE, 1

    def __init__(self, *items):
        self.items = items

    def running(self, inbox):
        for item in self.items:
            inbox.put(item)
        inbox.end("the end")
        return nullcontext()


class Trickle(io.BytesIO):
    def read(self, size):
        return super().read(7)


def run(input, detector=None, **options):
    return list(Session(detector or make_detector(), input, **options).messages())


def pick(messages, kind, *keys):
    return [tuple(message.get(key) for key in keys) for message in messages if message["kind"] == kind]


def test_a_pipe_may_split_samples_and_channels():
    stereo = np.stack([pcm((0, 0.2), (BELL, 0.4))] * 2, 1)
    messages = run(PcmInput(Trickle(stereo.tobytes() + b"x"), RATE, 2))
    assert pick(messages, "ended", "class", "start", "end", "path") == [("alert", 0.2, 0.6, ["alarm", "alert"])]
    assert [m.get("action", m["kind"]) for m in messages] == ["ready", "started", "open", "ended", "close", "stopped"]


@pytest.mark.parametrize(("data", "message"), [(b"", "ended without any audio"), (b"RIFF" + bytes(99), "not raw")])
def test_an_empty_pipe_or_a_wav_file_is_an_error(data, message):
    with pytest.raises(StreamError, match=message):
        run(PcmInput(io.BytesIO(data), RATE))


def test_heartbeats_carry_the_level():
    messages = run(Script(sound((0, 1)), sound((BOB, 1))), heartbeat_s=1)
    assert pick(messages, "heartbeat", "time", "level_db") == [(1, -100), (2, -17)]


def test_wall_times_follow_the_arrival_of_the_audio():
    ((start, end),) = pick(
        run(Script(sound((0, 1), (BELL, 1), (0, 2), arrived=1e9))), "ended", "wall_start", "wall_end"
    )
    assert [datetime.datetime.fromisoformat(text).timestamp() for text in (start, end)] == [1e9 - 3, 1e9 - 2]


def test_lost_input_is_reported_and_skipped():
    messages = run(Script(sound((BELL, 1)), sound((BOB, 1), lost_s=2.5)))
    assert pick(messages, "dropped", "time", "seconds") == [(1, 2.5)]
    assert pick(messages, "ended", "start", "end") == [(0, 1), (3.5, 4.5)]


def test_a_stall_ends_the_open_events_and_then_fails():
    reading, writing = os.pipe()
    os.write(writing, pcm((BELL, 1)).tobytes())
    session, messages = Session(make_detector(), PcmInput(os.fdopen(reading, "rb", 0), RATE), stall_s=1), []
    with pytest.raises(StreamError, match="standard input gave no audio for 1 s"):
        messages.extend(session.messages())
    os.close(writing)
    assert (pick(messages, "ended", "end"), pick(messages, "stopped", "failed")) == ([(1,)], [(True,)])


def test_a_parent_enrols_a_recent_event_gives_feedback_and_changes_settings():
    messages = run(
        Script(
            sound((BELL, 1), (0, 1)),
            request(command="enroll", label="mine", events=[0], request="a"),
            sound((BELL, 2)),
            request(command="feedback", reaction="dismissed", event=1, request=2),
            request(command="configure", settings={"labels": ["speech"]}),
            sound((0, 1), (BELL, 1), (0, 1), (BOB, 1)),
            request(command="forget", name="mine"),
        )
    )
    assert pick(messages, "reply", "request", "ok", "label", "regard") == [
        ("a", True, "mine", None),
        (2, True, None, -1),
        *[(None, True, None, None)] * 2,
    ]
    assert pick(messages, "ended", "class") == [("alert",), ("mine",), ("speech",)]


@pytest.mark.parametrize(
    ("line", "error"),
    [
        (b"{oops", "Expecting property name"),
        (b"\xff", "decode"),
        (b"[" * 100_000, "recursion"),
        (b"[]", "must be a JSON object"),
        (b'{"command": "dance"}', "needs a command: enroll, feedback, name"),
        (b'{"command": "enroll", "lable": "x"}', "did you mean 'label'"),
        (b'{"command": "enroll", "label": "x", "files": ["no.wav"]}', "no.wav"),
        (b'{"command": "feedback", "reaction": "wink"}', "must be 'head_turn' or"),
        (b'{"command": "name", "impression": "a", "label": "b"}', "no unnamed impression"),
        (b'{"command": "configure", "settings": {"channel": 2}}', "has no channel 2"),
    ],
    ids=range(10),
)
def test_a_bad_request_is_answered_and_the_session_goes_on(line, error):
    messages = run(Script(Request(line), sound((BELL, 1))))
    ((ok, text),) = pick(messages, "reply", "ok", "error")
    assert (ok, error in text, pick(messages, "ended", "class")) == (False, True, [("alert",)])


def test_the_audio_callback_never_waits_and_counts_what_it_drops():
    inbox, buffer, fine = Inbox(), np.ones((80, 1), np.int16), SimpleNamespace(input_overflow=False)
    callback = Callback(inbox, RATE)
    for _ in range(CAPACITY + 5):
        callback(buffer, 80, None, fine)
    buffer[:] = 0
    assert [(chunk := inbox.get(0)).lost_s + chunk.samples.min() for _ in range(CAPACITY)] == [1] * CAPACITY
    callback(buffer, 80, None, fine)
    assert inbox.get(0).lost_s == pytest.approx(0.1)
    callback(buffer, 80, None, SimpleNamespace(input_overflow=True))
    assert inbox.get(0).lost_s >= 0.02


def test_the_live_view_shows_a_label_as_text():
    console = Console(file=io.StringIO(), force_terminal=True, width=100)
    view.show(run(Script(sound((BELL, 1), (0, 1))), make_detector(**{"[/red]:bell:": BELL}), heartbeat_s=1), console)
    assert "[/red]:bell:            1.0 s  0.90" in console.file.getvalue()
    assert "pass-through opens: [/red]:bell: has an importance of 1" in console.file.getvalue()
