"""Runs the manual: each page's snippets and `seidkit` commands, in order, among files of the names that it uses."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

from seidkit.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RUN_ELSEWHERE = {"plugin-tutorial.md"}  # tests/packaging follows it in a new environment
NOT_RUN = re.compile(r"seidkit (listen|train recipes/|detect --backend bird-calls)")  # a microphone, hours, an install
BLOCK = re.compile(r"^```(sh|python|toml)\n(.*?)^```", re.MULTILINE | re.DOTALL)
RATE = 16_000


@pytest.fixture
def desk(tmp_path, monkeypatch, sample, sample_path):
    speech, bell = sample[: 3 * RATE], sample[int(3.5 * RATE) : 7 * RATE]
    dialogue = np.concatenate([speech, speech, speech, sample[7 * RATE : 12 * RATE]])
    sounds = dict.fromkeys(["recording.flac", "recording.wav", "hall.wav", "door.m4a", "extra.wav"], sample)
    sounds |= dict.fromkeys(["ring1.wav", "ring2.wav", "ring3.wav", "sounds/lathe/a.wav"], bell)
    sounds |= dict.fromkeys(["alice.wav", "sounds/press/a.wav"], speech) | {"recordings/a.wav": sample}
    sounds |= {f"{device}/{n}.wav": dialogue for device in ("old", "new") for n in range(3)}
    sounds |= dict.fromkeys(["dialogue.wav", "recordings/07.wav"], dialogue)
    for name, samples in sounds.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(tmp_path / name, np.c_[samples, samples], RATE, format="FLAC" if "flac" in name else "WAV")
    labels = "filename\tonset\toffset\tevent_label\na.wav\t0.7\t2.3\tspeech\na.wav\t4\t6\tdoorbell\n"
    texts = dict.fromkeys(["labels.tsv", "labels/a.tsv", "old.txt"], labels)
    texts["lengths.tsv"] = "filename\tduration\na.wav\t16.5\n"
    texts["found.json"] = '[{"file": "a.wav", "class": "speech", "start": 1, "end": 2}]'
    for name, text in texts.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "examples").mkdir()
    shutil.copy(sample_path, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "cache")
    return {"chunks": np.array_split(np.repeat(sample, 3), 100)}


def commands(block):
    parts = (part.strip().removeprefix(".venv/bin/") for line in block.splitlines() for part in line.split("&&"))
    return [part for part in parts if part.startswith("seidkit ") and not NOT_RUN.match(part)]


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if page.name not in RUN_ELSEWHERE], ids=lambda page: page.name)
def test_the_snippets_and_commands_work(page, desk):
    import seidkit

    names = desk | {"seidkit": seidkit}
    for language, block in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            exec(compile(block, str(page), "exec"), names)
        elif language == "toml" and (output := re.match(r'output = "(\w+)"', block)):
            Path(f"{output[1]}.toml").write_text(re.sub(r"steps = \d+", "steps = 2\nworkers = 0", block))
        for command in commands(block) if language == "sh" else ():
            result = CliRunner().invoke(main, shlex.split(command, comments=True)[1:], catch_exceptions=False)
            assert result.exit_code == 0, f"{command}\n{result.output}"


def test_the_reference_pages_match_the_code():
    for path, write in runpy.run_path(str(ROOT / "docs" / "reference.py"))["PAGES"].items():
        assert path.read_text("utf-8") == write(), "run python docs/reference.py"


@pytest.mark.parametrize("page", [*PAGES, *ROOT.glob("plugins/*/*.md")], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            titles = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
