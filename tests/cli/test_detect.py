import json
import os
from pathlib import Path

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

from seidkit import Detector, Settings, formats
from seidkit.cli import bar, main


@pytest.fixture
def run(tmp_path, monkeypatch, sample):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SEIDKIT_STORE", str(tmp_path / "own.db"))
    Path("in").mkdir()
    soundfile.write("in/a.wav", sample[:48_000], 16_000)
    soundfile.write("in/quiet.wav", np.zeros(8000), 16_000)
    soundfile.write("all.wav", sample, 16_000)
    return lambda line, *more: CliRunner().invoke(main, [*line.split(), *more], catch_exceptions=False)


def classes(run, options):
    return [event["class"] for event in json.loads(run(f"detect -f json {options}").stdout)]


def test_the_table_accounts_for_every_file(run):
    result = run("detect in --only speech")
    name, heading, row, *rest = result.stdout.splitlines()
    assert (name, heading.split(), row.split()[3]) == ("in/a.wav", ["start", "end", "score", "label"], "speech")
    assert list(map(float, row.split()[:2])) == pytest.approx([0.7, 2.3], abs=0.2)
    assert rest == ["", "in/quiet.wav", "  no events"]
    assert (result.exit_code, result.stderr) == (0, "Files: 2 done, 1 without events. Events: 1.\n")


def test_json_is_one_list_and_standard_error_names_the_files_that_it_leaves_out(run):
    result = run("detect in -f json --only speech")
    assert [list(event) for event in json.loads(result.stdout)] == [["file", "class", "start", "end", "score", "path"]]
    assert "in/quiet.wav: no events" in result.stderr


@pytest.mark.parametrize("format", ["json", "jsonl", "csv", "dcase", "audacity", "raven", "rttm"])
def test_every_format_is_written_by_its_suffix_and_into_a_folder(run, format):
    suffix = formats.find_format(format).suffix
    run(f"detect in/a.wav --only speech -o one{suffix}")
    run(f"detect in --only speech -f {format} -o out/")
    assert [event.label for events in formats.read(f"one{suffix}").values() for event in events] == ["speech"]
    assert Path(f"out/a{suffix}").read_text() == Path(f"one{suffix}").read_text()
    assert Path(f"out/quiet{suffix}").exists()


def test_a_bad_file_gets_one_line_and_the_others_still_run(run):
    Path("empty").mkdir()
    result = run("detect gone.wav empty in/a.wav -f csv --only speech")
    assert result.stderr.splitlines() == [
        "Error: gone.wav cannot be read: No such file or directory",
        "Error: empty is a folder that holds no audio files",
        "Files: 1 done, 2 failed. Events: 1.",
    ]
    assert (result.exit_code, result.stdout.splitlines()[1][:15]) == (1, "in/a.wav,speech")


def test_an_earlier_result_stays_if_no_file_could_be_read(run):
    Path("found.csv").write_text("earlier")
    assert (run("detect gone.wav -o found.csv").exit_code, Path("found.csv").read_text()) == (1, "earlier")


def test_options_choose_labels_level_and_thresholds_over_a_settings_file(run):
    Settings(labels=["speech"], thresholds={"speech": 0.95}, smoothing_s={"speech": 2}).save("s.toml")
    assert classes(run, "all.wav --only emergency --only music --level 2") == ["music", "emergency"]
    assert classes(run, "all.wav --settings s.toml") == []
    assert classes(run, "all.wav --settings s.toml --threshold speech=0.5") == ["speech"]
    assert classes(run, "all.wav --settings s.toml --threshold 0.5") == ["speech"]


def test_one_channel_can_be_chosen(run, sample):
    soundfile.write("two.wav", np.stack([np.zeros(48_000), sample[:48_000]], 1), 16_000)
    assert [classes(run, f"two.wav --only speech --channel {n}") for n in (1, 2)] == [[], ["speech"]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--only dorbell", "did you mean 'doorbell'?"),
        ("--explain dorbell -f json", "did you mean 'doorbell'?"),
        ("--threshold high", "0.6 for every label"),
        ("--threshold 7", "up to 1"),
        ("--format htm", "did you mean 'html'?"),
        ("--backend hisnet", "did you mean 'hissnet'?"),
        ("--store gone.db", "does not exist"),
        ("-f audacity", "give -o FOLDER/"),
        ("-o out.xlsx", "names no format"),
        ("--skip-existing", "give -o FOLDER/"),
        ("--plot a.png", "would be written twice"),
        ("-f csv -o in/a.wav", "is also an input"),
        ("-f csv -o all.wav", "is named like a recording"),
        ("-f csv --settings s.toml -o s.toml", "is also an input"),
    ],
)
def test_a_wrong_call_says_what_to_do_and_changes_nothing(run, options, message):
    Path("s.toml").touch()
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    result = run(f"detect in {options}")
    assert (result.exit_code, result.stdout, message in result.stderr) == (2, "", True)
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before


@pytest.mark.skipif(os.name == "nt", reason="Windows allows no such name")
def test_a_files_name_stays_text(run):
    Path("in/quiet.wav").rename(name := "=1+1[red]\x1b[2J.wav")
    assert run("detect", name).stdout.splitlines()[0] == "=1+1[red]\\x1b[2J.wav"
    assert run("detect -f csv", name).stdout.splitlines()[1].startswith("'=1+1")


def test_skip_existing_resumes_a_folder(run):
    Path("out").mkdir()
    Path("out/a.csv").write_text("earlier")
    assert "1 done, 1 without events, 1 skipped" in run("detect in -o out --skip-existing").stderr
    assert (Path("out/a.csv").read_text(), Path("out/quiet.csv").exists()) == ("earlier", True)
    assert run("detect in -o out --skip-existing -j 2").stderr == "Files: 0 done, 2 skipped. Events: 0.\n"


def test_explanations_go_to_standard_error(run):
    result = run("detect in/quiet.wav --explain siren --threshold 0.6 -f json")
    assert (result.stdout, "in/quiet.wav: siren: no events, threshold 0.60\n" in result.stderr) == ("[]\n", True)


def test_a_folder_becomes_one_page(run):
    run("detect in -o report.html")
    assert Path("report.html").read_text().count('<div class="recording"') == 2


def test_evaluate_reads_the_frame_scores_for_psds(run):
    Path("a.txt").write_text("0.7\t2.3\tspeech\n")
    run("detect in --scores scores")
    psds = json.loads(run("evaluate a.txt scores -f json").stdout)["psds"]
    assert (psds["score"], psds["operating_points"]) == (1, 50)


@pytest.mark.filterwarnings("ignore")
def test_the_users_store_is_used_if_it_exists_and_is_never_created(run, sample):
    assert ("my_alarm" in run("labels").stdout + run("detect all.wav").stdout, Path("own.db").exists()) == (
        False,
        False,
    )
    Detector(store="own.db").enroll("my_alarm", sample[200_000:250_000], 16_000)
    assert "my_alarm" in classes(run, "all.wav")
    assert [line.split()[-1] for line in run("labels").stdout.splitlines() if "my_alarm" in line] == ["enrolled"]
    Path("own.db").rename("other.db")
    assert "my_alarm" in classes(run, "all.wav --store other.db")


def test_labels_shows_the_tree_with_thresholds(run):
    Settings(thresholds={"alarm": 0.25}).save("s.toml")
    lines = [" ".join(line.split()) for line in run("labels --settings s.toml").stdout.splitlines()]
    assert lines[lines.index("alarm 0.25") :][1:3] == ["├─ emergency 0.25", "│ ├─ siren 0.25"]
    assert lines[-1].startswith("unknown")


def test_tune_saves_settings_that_detect_takes(run):
    Path("a.txt").write_text("0.7\t2.3\tSpeech\n")
    Settings(labels=["speech"], thresholds={"speech": 0.95}, smoothing_s={"speech": 2}).save("s.toml")
    row = run("tune a.txt in --settings s.toml -o tuned.toml").stdout.splitlines()[1].split()
    assert row[:3] + row[5:8] == ["speech", "1", "0.95", "0.0", "->", "100.0"]
    assert classes(run, "in --settings tuned.toml") == ["speech"]
    assert "is also an input" in run("tune a.txt in -o a.txt").stderr


@pytest.mark.parametrize(("terminal", "delay_s", "drawn"), [(True, 0, True), (False, 0, False), (True, 3600, False)])
def test_the_bar_is_drawn_only_for_long_work_on_a_terminal(monkeypatch, capsys, terminal, delay_s, drawn):
    monkeypatch.setattr("sys.stderr.isatty", lambda: terminal)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(bar, "DELAY_S", delay_s)
    with bar.Bar("Detecting") as show:
        show(0.5)
    assert ("50%" in capsys.readouterr().err) == drawn
