"""`seidkit enroll` and `seidkit store`."""

import json
from pathlib import Path

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

from seidkit.cli import main
from seidkit.store import Impression, default_path, open_store


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def listed(*options):
    labels = json.loads(run("store", "list", "-f", "json", *options).stdout)["labels"]
    return {" > ".join(label["path"]): [example["id"] for example in label["examples"]] for label in labels}


@pytest.fixture(autouse=True)
def recordings(tmp_path, monkeypatch, sample):
    monkeypatch.chdir(tmp_path)
    for name, part in {"voice": sample[:56_000], "bell": sample[56_000:112_000], "silence": sample[:8000] * 0}.items():
        soundfile.write(f"{name}.wav", part, 16_000)


def test_an_enrolled_voice_shows_in_detect():
    assert run("enroll", "[b]ann", "voice.wav").stdout.startswith("speech > [b]ann: 1 new example, ")
    assert [row["class"] for row in json.loads(run("detect", "voice.wav", "--format", "json").stdout)] == ["[b]ann"]
    assert "Warning: 'eve' resembles '[b]ann'" in run("enroll", "eve", "voice.wav", "--own-voice").stderr
    assert "speech > eve, own voice\n" in run("store", "list").stdout


def test_labels_are_renamed_exported_forgotten_and_imported():
    run("enroll", "mine", "bell.wav", "bell.wav", "--parent", "doorbell")
    run("store", "rename", "mine", "front door")
    ((path, (first, second)),) = listed().items()
    assert path == "alarm > alert > doorbell > front door"
    assert run("store", "export", "backup.db").stderr == "Examples exported: 2\n"
    run("store", "forget", first)
    assert listed() == {path: [second]}
    run("store", "forget", "front door")
    assert listed() == {}
    assert run("store", "import", "backup.db", "--store", "other.db").stderr == "Examples imported: 2\n"
    assert listed("--store", "other.db") == {path: [first, second]}


@pytest.mark.filterwarnings("ignore:'bob' will not be reported")
def test_an_impression_is_listed_and_named():
    one = Impression(id="abc", space="x", vector=np.float32([1]), seconds=3.0, path=("speech",), regard=2, reactions=4)
    open_store(default_path()).revise_impressions(lambda _: [one])
    assert run("store", "list").stdout == "abc  unnamed speech, regard +2, reactions 4\n"
    run("store", "rename", "abc", "bob")
    assert run("store", "list").stdout.startswith("speech > bob, regard +2\n")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("enroll x silence.wav", 1, "silence.wav has 0.0 s of sound; enrolling needs 0.5 s or more"),
        ("enroll x bell.wav missing.wav", 1, "missing.wav"),
        ("enroll doorbell bell.wav", 1, "call yours 'my_doorbell'"),
        ("enroll x bell.wav --parent dorbell", 2, "did you mean 'doorbell'"),
        ("enroll x", 2, "Missing argument"),
        ("store forget x", 1, "has no label, example or impression 'x'"),
        ("store rename x y", 1, "has no label 'x'"),
        ("store export bell.wav", 1, "bell.wav exists"),
        ("store import bell.wav", 1, "file is not a database"),
        ("store list", 0, "is empty"),
    ],
)
def test_a_failure_names_its_cause_and_leaves_no_store(arguments, status, message):
    result = run(*arguments.split())
    assert (result.exit_code, result.stdout, message in result.stderr) == (status, "", True)
    assert sorted(path.name for path in Path().iterdir()) == ["bell.wav", "silence.wav", "voice.wav"]
