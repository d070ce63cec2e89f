import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from seidkit.cli import main

FOUND = """file,class,start,end,score,path
audio/a.wav,siren,1.1,6,0.9,alarm/emergency/siren
audio/a.wav,[bold],8,9,0.5,[bold]
audio/new.wav,dog,0,1,0.8,animal/dog
"""


@pytest.fixture
def evaluate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("labels").mkdir()
    Path("labels/a.txt").write_text("1\t3\talarm\n")
    Path("labels/b.txt").write_text("1\t3\talarm\n")
    Path("found.csv").write_text(FOUND)
    return lambda options="": CliRunner().invoke(main, ["evaluate", "labels", "found.csv", *options.split()])


def test_tables_go_to_standard_output_and_remarks_to_standard_error(evaluate):
    result = evaluate("--starts-only --duration 10")
    rows = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert {"alarm 66.7 100.0 50.0 1 0 1", "[bold] 0.0 0.0 0.0 0 1 0", "alarm 0.380 0.100 1 0 1"} <= set(rows)
    assert rows[-1].startswith("PSDS 0.0000")
    assert result.stderr.splitlines() == [
        "Recordings scored: 2",
        "Recordings without a reference, left out: 1 (audio/new.wav)",
        "Recordings without an estimate, counted as missed: 1 (b)",
        "Estimated labels counted as the reference's: 1 (siren as alarm)",
        "Estimated labels that the reference lacks: 1 ([bold])",
    ]


@pytest.mark.parametrize(
    ("options", "metric", "f1"),
    [
        ("", "event", 0),
        ("--end-share 2", "event", 0.5),
        ("--starts-only --ignore-others", "event", 2 / 3),
        ("--starts-only --map [bold]=", "event", 2 / 3),
        ("--starts-only --collar 0.05", "event", 0),
        ("--segment 10", "segment", 0.5),
        ("--dtc 0.3", "intersection", 0.5),
    ],
)
def test_options_change_the_criteria(evaluate, options, metric, f1):
    assert json.loads(evaluate(f"--format json {options}").stdout)[metric]["overall"]["f1"] == pytest.approx(f1)


def test_a_table_of_durations_brings_psds_to_a_json_file(evaluate):
    Path("lengths.csv").write_text("filename,duration\na.wav,10\nb.wav,10\n")
    assert evaluate("--durations lengths.csv --dtc 0.3 -f json -o out.json").stdout == ""
    result = json.loads(Path("out.json").read_text())
    assert (result["psds"]["score"], result["recordings"]["without_reference"]) == (0.5, ["audio/new.wav"])


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ("--map horn", 2, "OLD=NEW"),
        ("--dtc 50", 2, "--dtc"),
        ("--duration 1 --durations found.csv", 2, "not both"),
        ("--map siren=", 1, "share nothing"),
        ("--estimate-format json", 1, "found.csv: line 1"),
        ("-o labels/a.txt", 1, "is also an input"),
    ],
)
def test_a_failure_is_explained_and_prints_no_scores(evaluate, options, status, message):
    result = evaluate(options)
    assert (result.exit_code, result.stdout) == (status, "")
    assert message in result.stderr
