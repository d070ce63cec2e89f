import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from click.testing import CliRunner

import seidkit
from seidkit.cli import main


@pytest.fixture(scope="module")
def pcm(sample):
    return (sample * 32768).astype("<i2")


@contextmanager
def listening(*arguments, **options):
    command = [sys.executable, "-m", "seidkit", "listen", *map(str, arguments)]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, bufsize=0, **pipes, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def until(process, kind):
    return next(message for message in map(json.loads, process.stdout) if message["kind"] == kind)


def test_pcm_gives_the_events_of_detect(pcm):
    result = CliRunner().invoke(main, ["listen", "-"], input=pcm.tobytes())
    messages = [json.loads(line) for line in result.stdout.splitlines()]
    ended = sorted((m["start"], m["end"], m["class"]) for m in messages if m["kind"] == "ended")
    assert ended == [(round(e.start, 3), round(e.end, 3), e.label) for e in seidkit.detect(pcm, 16_000)]
    assert (result.exit_code, [m["time"] for m in messages if m["kind"] == "heartbeat"]) == (0, [5, 10, 15])


@pytest.mark.parametrize(
    ("arguments", "status"), [("- --control -", 2), ("a.wav", 2), ("- --rate 16", 2), ("- --control no", 2), ("-", 1)]
)
def test_a_wrong_call_and_an_empty_input_have_their_statuses(arguments, status):
    assert CliRunner().invoke(main, ["listen", *arguments.split()]).exit_code == status


@pytest.mark.parametrize(
    ("ending", "status"),
    [(signal.SIGTERM, 0), *(pytest.param(*x, marks=pytest.mark.slow) for x in [(signal.SIGINT, 0), (None, 1)])],
)
def test_a_signal_or_a_stall_ends_the_open_event(pcm, ending, status):
    with listening("-", "--stall", 0 if ending else 2) as process:
        process.stdin.write(pcm[:32_000].tobytes())
        started = until(process, "started")
        if ending:
            process.send_signal(ending)
        assert until(process, "ended")["id"] == started["id"]
        assert process.wait() == status
        assert process.stderr.read() == (b"Error: standard input gave no audio for 2 s\n" if status else b"")


def test_a_parent_enrols_through_a_named_pipe(pcm, tmp_path):
    os.mkfifo(control := tmp_path / "control")
    with listening("-", "--control", control, "--stall", 0) as process:
        process.stdin.write(pcm[:60_000].tobytes())
        control.write_text(json.dumps({"command": "enroll", "label": "ann", "events": [until(process, "ended")["id"]]}))
        control.write_text("\n")
        assert until(process, "reply")["path"] == ["speech", "ann"]
        process.stdin.write(pcm[:60_000].tobytes())
        assert until(process, "ended")["class"] == "ann"
        control.write_text('{"command": "stop"}\n')
        assert process.wait() == 0


@pytest.mark.slow
def test_a_closed_output_ends_it_quietly(pcm):
    with listening("-") as process:
        until(process, "ready")
        process.stdout.close()
        process.stdin.write(pcm[:32_000].tobytes())
        assert (process.wait(), process.stderr.read()) == (1, b"")


@pytest.fixture
def virtual_microphone():
    """A private PulseAudio server whose default source is what `paplay` plays, and the environment that reaches it."""
    if not (shutil.which("pulseaudio") and shutil.which("paplay")):
        pytest.skip("needs pulseaudio, pulseaudio-utils, libasound2-plugins and libportaudio2")
    with tempfile.TemporaryDirectory() as home:  # a socket's path must be short
        socket = Path(home) / "socket"
        (Path(home) / ".asoundrc").write_text("pcm.!default { type pulse }\nctl.!default { type pulse }\n")
        folders = dict.fromkeys(("HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"), home)
        environment = os.environ | folders | {"PULSE_SERVER": f"unix:{socket}"}
        modules = ["module-null-sink rate=48000", f"module-native-protocol-unix auth-anonymous=1 socket={socket}"]
        command = ["pulseaudio", "-n", "--exit-idle-time=-1", *(f"--load={module}" for module in modules)]
        with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as server:
            while not socket.exists() and server.poll() is None:
                time.sleep(0.05)
            yield environment
            server.terminate()


@pytest.mark.slow
def test_a_microphone_is_listed_picked_and_heard(virtual_microphone, sample_path):
    with listening("--list-devices", env=virtual_microphone) as process:
        assert b" pulse (" in process.stdout.read()
    with listening("--device", "nothing like it", env=virtual_microphone) as process:
        assert (b"--list-devices" in process.stderr.read(), process.wait()) == (True, 1)
    arguments = "--device pulse --rate 48000 --control - --only speech --heartbeat 15 --stall 60"
    with listening(*arguments.split(), env=virtual_microphone) as process:
        assert until(process, "ready")["sample_rate"] == 48_000
        with subprocess.Popen(["paplay", sample_path], env=virtual_microphone) as player:
            news = (m for m in map(json.loads, process.stdout) if m["kind"] in ("started", "heartbeat"))
            assert next(news).get("class") == "speech"
            player.terminate()
        process.stdin.write(b'{"command": "stop"}\n')
        assert (until(process, "stopped")["failed"], process.wait()) == (False, 0)
