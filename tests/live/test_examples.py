import json
import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture
def run(sample_path, monkeypatch, capsys):
    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, str(sample_path), *arguments])
        runpy.run_path(str(sample_path.with_name(name)), run_name="__main__")
        return [line[8:] for line in capsys.readouterr().out.splitlines()]

    return run


def test_the_companion_learns_a_doorbell_and_a_voice_and_opens_for_the_alarm(run):
    reactions = ["--react", "3", "head_turn", "--react", "19.6", "head_turn"]
    lines = run("companion.py", "--name", "7.5", "my doorbell", *reactions, "--repeat", "2")
    assert lines.count("my doorbell ended") >= 1
    assert "head_turn: speech now has a regard of +2" in lines
    assert {line.split(":")[0] for line in lines} >= {"OPEN", "CLOSE"}


def test_the_asyncio_consumer_hears_the_sample(run):
    assert {"speech ended", "smoke_alarm ended"} <= set(run("asyncio_consumer.py"))


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")
def test_ffmpeg_feeds_listen(sample_path):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = [sample_path.with_name("camera.sh"), sample_path, "--only", "emergency"]
    messages = map(json.loads, subprocess.check_output(command, env=os.environ | {"PATH": path}).splitlines())
    assert [message["class"] for message in messages if message["kind"] == "ended"] == ["smoke_alarm"]
