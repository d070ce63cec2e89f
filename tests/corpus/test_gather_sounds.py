import csv
import importlib
from pathlib import Path
from types import SimpleNamespace

import av
import numpy as np
import openpyxl
import pytest
import soundfile

ROOT = Path(__file__).parents[2]
RATE = 16_000
TABLE = """
reserved = { names = "frog", classes = [] }
names = { "door bell" = "doorbell" }

[sources.pack]
credit = "A pack"
licence = "CC0-1.0"
notices = "credits"
labels = { songs = "music", rocket = "other: fireworks", effects = "by name" }
"""
NOTICES = """- `taken.wav`: https://freesound.org/people/someone/sounds/4711/
- `DoorBell_2.wav`: https://freesound.org/s/815/
- `hit.wav` by The Band
"""


def tune(seed, seconds=7):
    """Notes of random pitch, so that each seed has its own fingerprint."""
    pitches = np.random.default_rng(seed).uniform(500, 1100, (seconds * 8, 2, 1))
    notes = np.sin(2 * np.pi * pitches * np.arange(RATE // 8) / RATE).mean(1) * np.hanning(RATE // 8)
    return 0.5 * notes.ravel()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            (folder / name).write_text(content)
        else:
            soundfile.write(folder / name, content, RATE)


@pytest.fixture
def program(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "corpus")
    return importlib.import_module("gather_sounds")


@pytest.fixture
def gathered(program, tmp_path, monkeypatch):
    """Gathers from a pack of the given files, and returns the manifest's rows and the reasons by file."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    scene = tune(1) + np.random.default_rng(0).normal(0, 0.02, 7 * RATE)
    data = {
        "credits.csv": "credit\nsomeone (freesound 4711)\nThe Band - Another Song\n",
        "train/manifest.csv": "path,label,group\ndog.wav,dog,fs:5\n",
        "train/dog.wav": tune(2),
        "test/sounds/clips.csv": "group\nfs:12345\n",
        "test/novel/clips.csv": "group\nfs:6\npack:same baby\n",
        "test/scenes/00.wav": scene,
        **{f"test/{name}/00.wav": tune(3, 1) for name in ("sounds", "novel", "calm", "dialogues")},
    }
    write(tmp_path / "data", data)

    def gather(files):
        write(tmp_path, {"table.toml": TABLE})
        write(tmp_path / "pack", {"credits.md": NOTICES, **files})
        table, check = program.Table.read(tmp_path / "table.toml"), SimpleNamespace(objection=lambda *_: None)
        program.gather(table, tmp_path, program.Sieve(table, tmp_path / "data", check), tmp_path / "out")
        rows, dropped = (
            list(csv.DictReader((tmp_path / "out" / name).read_text().splitlines()))
            for name in ("manifest.csv", "dropped.csv")
        )
        return rows, {row["file"]: row["reason"] for row in dropped}

    return gather


def test_files_get_their_label_group_and_kind_and_are_cut_to_length(gathered, tmp_path):
    files = {"effects/DoorBell_2.wav": tune(10, 12), "rocket.wav": tune(11), "songs/a.wav": tune(12, 32)}
    rows, dropped = gathered({**files, "unlisted.wav": tune(13)})
    assert [(row["label"], row["group"], row["kind"], round(float(row["end"]))) for row in rows] == [
        ("doorbell", "fs:815", "door bell", 10),
        ("other", "pack:fireworks", "fireworks", 7),
        ("music", "artist:pack", "a", 30),
    ]
    assert all(soundfile.info(tmp_path / "out" / row["path"]).duration >= float(row["end"]) for row in rows)
    assert not dropped


def test_what_the_data_already_holds_is_dropped_with_its_reason(gathered):
    unfit = {
        "effects/taken.wav": (tune(10), "a credited Freesound id"),
        "effects/1-12345-A-0.wav": (tune(11), "a credited Freesound id"),
        "effects/SameBaby3.wav": (tune(16), "a listed group"),
        "songs/hit.wav": (tune(12), "a credited artist"),
        "effects/TreeFrog1.wav": (tune(13), "a reserved kind, by its name"),
        "effects/2-777-A-0.wav": (tune(1)[12_345:60_000], "the fingerprint of test audio"),
        "effects/2-777-B-0.wav": (tune(15), "the fingerprint of test audio"),
        "effects/in_training.wav": (0.1 * tune(2)[777:], "the fingerprint of training audio"),
        "effects/new_again.wav": (tune(14)[99:], "the fingerprint of gathered audio"),
        "effects/silent.wav": (np.zeros(RATE), "too short"),
        "effects/broken.wav": ("no audio", "unreadable"),
        "effects/broken.3gp": ("no audio", "unreadable"),
    }
    rows, dropped = gathered({"effects/new.wav": tune(14), **{name: file for name, (file, _) in unfit.items()}})
    assert [row["kind"] for row in rows] == ["new"]
    assert dropped == {name: reason for name, (_, reason) in unfit.items()}


def test_a_phone_recording_is_decoded_and_cut_to_length(gathered, tmp_path):
    (tmp_path / "pack/effects").mkdir(parents=True)
    frame = av.AudioFrame.from_ndarray(tune(10, 12)[None].astype(np.float32), format="fltp", layout="mono")
    frame.sample_rate = RATE
    with av.open(tmp_path / "pack/effects/call.3gp", "w") as file:
        stream = file.add_stream("aac", RATE, layout="mono")
        file.mux([*stream.encode(frame), *stream.encode()])
    rows, _ = gathered({})
    assert [(row["kind"], round(float(row["end"]))) for row in rows] == [("call", 10)]


def test_a_spreadsheet_of_credits_gives_each_file_its_id_and_licence(program, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["rain-1", "CC BY-NC 3.0", 7, "https://freesound.org/s/42/"])
    book.active.append(["rain-2", "All rights reserved", None, "https://freesound.org/s/42/"])
    table = TABLE.replace('"CC0-1.0"', '""') + "cited_only = true"
    write(tmp_path, {"table.toml": table, "pack/effects/rain-1.wav": "", "pack/effects/rain-2.wav": ""})
    book.save(tmp_path / "pack/credits.xlsx")
    table = program.Table.read(tmp_path / "table.toml")
    found = [(item.name, item.group, item.licence) for item in table.recordings(table.sources[0], tmp_path)]
    assert found == [("effects/rain-1.wav", "fs:42", "CC-BY-NC-3.0")]


def test_the_table_gives_only_labels_that_the_recipe_knows(program):
    table, recipe = (
        program.Table.read(ROOT / "corpus/sound_sources.toml"),
        program.Recipe.load(ROOT / "recipes/hissnet.toml"),
    )
    tree = {row["label"] for row in csv.DictReader(recipe.data.tree.read_text().splitlines())}
    given = [*table.names.values(), *(label for source in table.sources for label in source.labels.values())]
    known = {*tree, *recipe.data.unsure, "background", "room", "by name", "skip"}
    assert {label.partition(":")[0] for label in given} <= known


def test_the_teacher_objects_to_speech_that_is_called_ambience(program, shared):
    check = program.LabelCheck(program.Recipe.load(ROOT / "recipes/hissnet.toml"), ["Frog"])
    clip = next(
        row for row in csv.DictReader((shared / "data/train/manifest.csv").read_text().splitlines()) if row["speaker"]
    )
    speech, _ = soundfile.read(shared / "data/train" / clip["path"], 3 * RATE, dtype="float32")
    assert check.objection(speech, "background")
    assert not check.objection(speech, "speech")
