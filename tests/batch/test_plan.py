from pathlib import Path

import pytest

from seidkit.batch.plan import Outputs, plan
from seidkit.errors import OutputError


@pytest.fixture
def make(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def make(*names):
        for path in map(Path, names):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()

    return make


def written(*paths, **outputs):
    return [file.as_posix() for task in plan(paths, Outputs(**outputs)) for file in task.files.values()]


def test_recordings_that_share_a_stem_keep_their_suffixes(make):
    make("in/a.wav", "in/a.flac", "in/b.wav", "in/._b.wav", "in/b.txt")
    assert written("in", events="out") == ["out/a.flac.csv", "out/a.wav.csv", "out/b.csv"]


def test_names_stay_the_same_when_a_folder_gains_recordings(make):
    make("in/day1/a.wav")
    assert written("in", events="out") == ["out/day1/a.csv"]
    make("in/day2/a.wav")
    assert written("in", events="out") == ["out/day1/a.csv", "out/day2/a.csv"]


def test_a_recording_above_the_working_folder_stays_within_the_output(make, monkeypatch):
    make("x/a.wav", "here/x/a.wav")
    monkeypatch.chdir("here")
    assert written("../x/a.wav", "x/a.wav", events="out") == ["out/x/a.csv", "out/here/x/a.csv"]


def test_a_recording_named_twice_or_reached_by_a_link_loop_is_heard_once(make):
    make("in/a.wav")
    Path("in/loop").symlink_to(".")
    assert [task.audio for task in plan(["in", "./in/a.wav"], Outputs())] == [Path("in/a.wav")]


def test_earlier_clips_are_not_taken_for_recordings_unless_named(make):
    make("a.wav", "clips/dog/a_1.wav")
    assert [task.audio.name for task in plan(["."], Outputs(clips="clips"))] == ["a.wav"]
    assert [task.audio.name for task in plan(["clips"], Outputs(clips="clips"))] == ["a_1.wav"]


@pytest.mark.parametrize("outputs", [{"plots": "all.png"}, {"events": "out", "format": "dcase", "scores": "out"}])
def test_two_outputs_never_share_a_name(make, outputs):
    make("a.wav", "b.wav")
    with pytest.raises(OutputError, match="would be written twice"):
        written(".", **outputs)


def test_an_output_that_links_to_a_recording_is_refused(make):
    make("a.wav")
    Path("a.csv").symlink_to("a.wav")
    with pytest.raises(OutputError, match="is also an input"):
        written("a.wav", events=".")
