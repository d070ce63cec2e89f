import os
import stat

import pytest

from seidkit.errors import OutputError
from seidkit.output import open_output


def write(path, text="new", failure=None, **options):
    with open_output(path, **options) as stream:
        stream.write(text)
        if failure:
            raise failure


@pytest.mark.parametrize("path", [None, "-"])
def test_no_file_means_standard_output(path, capsys):
    write(path, "дверь\n")
    assert capsys.readouterr().out == "дверь\n"


def test_an_interrupted_file_is_absent_and_an_older_one_stays(tmp_path):
    (tmp_path / "old").write_text("old")
    for name in ("old", "new"):
        with pytest.raises(KeyboardInterrupt):
            write(tmp_path / name, failure=KeyboardInterrupt())
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"old": "old"}


def test_a_new_file_gets_normal_permissions_and_an_old_one_keeps_its_own(tmp_path):
    (tmp_path / "normal").touch()
    (tmp_path / "private").touch(0o600)
    write(tmp_path / "new")
    write(tmp_path / "private")
    assert (tmp_path / "new").stat().st_mode == (tmp_path / "normal").stat().st_mode
    assert stat.S_IMODE((tmp_path / "private").stat().st_mode) == 0o600


def test_an_input_is_never_replaced_even_through_a_link(tmp_path):
    (tmp_path / "a.wav").write_text("sound")
    (tmp_path / "link").symlink_to("a.wav")
    with pytest.raises(OutputError, match="link is also an input"):
        write(tmp_path / "link", inputs=[tmp_path / "missing.wav", tmp_path / "a.wav"])
    assert (tmp_path / "a.wav").read_text() == "sound"


def test_links_and_pipes_are_written_through(tmp_path):
    (tmp_path / "link").symlink_to("target")
    write(tmp_path / "link")
    assert (tmp_path / "target").read_text() == "new"
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    write(tmp_path / "pipe")
    assert os.read(reader, 9) == b"new"
    os.close(reader)


@pytest.mark.parametrize(("name", "cause"), [("missing/out.csv", "No such file"), (".", "Is a directory")])
def test_a_place_that_cannot_be_written_is_named(tmp_path, name, cause):
    with pytest.raises(OutputError, match=f"cannot write .*: {cause}"):
        write(tmp_path / name)


def test_a_full_disk_is_an_error_and_leaves_nothing(tmp_path):
    with pytest.raises(OutputError, match=r"cannot write .*out\.csv: No space left"):
        write(tmp_path / "out.csv", failure=OSError(28, "No space left on device"))
    assert not list(tmp_path.iterdir())
