import os
from pathlib import Path

import pytest

from seidkit.audio import find_audio
from seidkit.errors import AudioError


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def make(*names):
    for path in map(Path, names):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()


def found(*paths):
    return [path.as_posix() for path in find_audio(paths)]


def test_a_folder_gives_its_audio_sorted_and_from_every_depth():
    make("in/c.mp4", "in/b/z.FLAC", "in/b/y.wav/x.mp3", "in/a.wav", "in/a.flac")
    assert found("in") == ["in/a.flac", "in/a.wav", "in/b/y.wav/x.mp3", "in/b/z.FLAC", "in/c.mp4"]


def test_hidden_files_labels_playlists_and_pipes_are_passed_over():
    make("in/a.wav", "in/._a.wav", "in/.trash/b.wav", "in/a.txt", "in/a.csv", "in/a.wav.json", "in/all.m3u")
    os.mkfifo("in/pipe.wav")
    assert found("in") == ["in/a.wav"]


def test_named_files_are_kept_in_their_order_whatever_they_are():
    make("notes.txt", ".hidden/._a.wav", ".hidden/b.wav")
    names = ["notes.txt", "missing", ".hidden/._a.wav"]
    assert found(*names, ".hidden") == [*names, ".hidden/b.wav"]


def test_one_path_needs_no_list():
    make("in/a.wav")
    assert find_audio("in") == [Path("in/a.wav")]


def test_links_are_followed_and_loops_end():
    make("in/a.wav", "other/b.wav")
    for link, target in {"in/loop": ".", "in/other": "../other", "other/back": "../in", "in/self": "self"}.items():
        Path(link).symlink_to(target)
    assert found("in") == ["in/a.wav", "in/other/b.wav"]


def test_a_broken_link_is_kept_to_fail_when_opened(studio):
    make("in/a.wav")
    Path("in/gone.wav").symlink_to("nowhere")
    assert found("in") == ["in/a.wav", "in/gone.wav"]
    with pytest.raises(AudioError, match=r"gone\.wav cannot be read: No such file"):
        studio.heard("in/gone.wav")


def test_a_folder_without_audio_is_kept_to_fail_when_opened(studio):
    make("labels/a.txt", "in/a.wav")
    assert found("labels", "in") == ["labels", "in/a.wav"]
    with pytest.raises(AudioError, match="labels is a folder that holds no audio"):
        studio.heard("labels")
    with pytest.raises(AudioError, match="in is a folder; find_audio lists"):
        studio.heard("in")
