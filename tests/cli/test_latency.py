import csv
import json

import numpy as np
import pytest
import soundfile
import soxr
from click.testing import CliRunner

from seidkit.cli import main

RATE = 16_000


def run(*arguments):
    return CliRunner().invoke(main, ["latency", *map(str, arguments)])


def measured(*arguments):
    result = run(*arguments, "--format", "json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


@pytest.fixture
def record(tmp_path, sample):
    """Writes sounds at the given times. A request lasts 1.6 s, and the device has a deeper voice than the user."""
    speech = sample[11_200:36_800]
    sounds = {"wake": speech[:9600], "request": speech, "answer": soxr.resample(speech, 0.72, 1)}
    sounds |= {"chime": sample[64_000:96_000], "music": sample[124_800:180_000]}

    def write(name, *turns):
        audio = np.random.default_rng(0).normal(0, 3e-4, 16 * RATE)
        for sound, start in turns:
            audio[round(start * RATE) :][: len(sounds[sound])] += sounds[sound]
        (tmp_path / name).parent.mkdir(exist_ok=True)
        soundfile.write(tmp_path / name, audio, RATE)
        return tmp_path / name

    return write


ASKING = ("wake", 0.5), ("request", 2.0)


def test_json_gives_each_files_latencies_with_their_edges_and_a_summary(record):
    path = record("a.wav", *ASKING, ("answer", 5.2), ("music", 8.6))
    result = measured(path)
    (file,) = result["files"]
    times = {"request_end_s": 3.6, "response_start_s": 5.2, "response_s": 1.6, "media_s": 5.0}
    assert {key: file[key] for key in times} == pytest.approx(times, abs=0.025)
    assert (file["file"], file["source"], file["problem"]) == (str(path), "detector", None)
    assert result["summary"]["response"]["p50"] == {"value_s": file["response_s"], "low_s": None, "high_s": None}


def test_the_voice_tells_a_pause_in_the_request_from_a_quick_answer(record):
    paused = record("paused.wav", *ASKING, ("request", 4.4), ("answer", 8))
    quick = record("quick.wav", *ASKING, ("answer", 4.4), ("answer", 8))
    assert [file["response_s"] for file in measured(paused, quick)["files"]] == pytest.approx([2, 0.8], abs=0.025)


def test_a_recording_without_a_wake_word_needs_the_option(record):
    path = record("a.wav", ("request", 1), ("chime", 3.5))
    assert "too long for a wake word" in measured(path)["files"][0]["problem"]
    assert measured(path, "--no-wake-word")["files"][0]["response_s"] == pytest.approx(0.9, abs=0.025)


def test_two_folders_are_compared_as_devices(record, tmp_path):
    record("old/1.wav", *ASKING, ("chime", 5.25))
    record("new/1.wav", *ASKING, ("chime", 5.0))
    folders = tmp_path / "old", tmp_path / "new"
    summary = measured(*folders)["summary"]
    assert list(summary["devices"]) == list(map(str, folders))
    assert summary["difference"]["response"]["p50"]["value_s"] == pytest.approx(-0.25, abs=0.0051)
    assert "response: second less first -0.25" in " ".join(run(*folders).stdout.split())


def test_corrected_labels_replace_the_detector_where_they_exist(record, tmp_path):
    for name in "abc":
        record(f"audio/{name}.wav", *ASKING, ("chime", 5))
    rows = ["a,0.5,1,speech", "a,2,3.5,speech", "a,4.75,6,chime", "c,0.5,1,speach", "z,0,1,speech"]
    (tmp_path / "fixed.csv").write_text("\n".join(["file,start,end,label", *rows]))
    result = run(tmp_path / "audio", "--labels", tmp_path / "fixed.csv", "-f", "csv")
    a, b, c = csv.DictReader(result.stdout.splitlines())
    assert (a["source"], a["response_s"], b["source"], c["response_s"]) == ("labels", "1.25", "detector", "")
    assert "the label 'speach' at 0.500 s is none of" in result.stderr
    assert "The labels of z fit no recording" in result.stderr


def test_labels_that_fit_no_recording_are_refused(record, tmp_path):
    (tmp_path / "fixed.csv").write_text("file,start,end,label\nz.wav,0,1,speech")
    result = run(record("a.wav"), "--labels", tmp_path / "fixed.csv")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "describe none of the recordings" in result.stderr


def test_no_answer_is_told_but_only_an_unreadable_file_fails(record, tmp_path):
    unanswered = run(record("a.wav", *ASKING))
    assert unanswered.exit_code == 0
    assert "a.wav is not measured: no answer follows the request" in unanswered.stderr
    assert "response 0 of 1 - - - -" in " ".join(unanswered.stdout.split())
    mixed = run(tmp_path / "missing.wav", record("b.wav", *ASKING, ("chime", 5)), "-f", "json")
    assert mixed.exit_code == 1
    assert [file["source"] for file in json.loads(mixed.stdout)["files"]] == [None, "detector"]


def test_the_output_never_replaces_a_recording(record):
    path = record("a.wav")
    assert "is also an input" in run(path, "-o", path).stderr
    assert soundfile.info(path).duration == 16


@pytest.mark.parametrize("wrong", [("--backend", "nothing"), ("--request-pause", "-1"), ("--format", "rttm")])
def test_a_wrong_call_exits_with_2(sample_path, wrong):
    assert run(sample_path, *wrong).exit_code == 2
