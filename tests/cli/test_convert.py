from pathlib import Path

import pytest
from click.testing import CliRunner

from seidkit.cli import main

LABELS = "filename\tonset\toffset\tevent_label\nin/a.wav\t1\t2.5\tdog\nin/calm.wav\n"


@pytest.fixture
def convert(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("labels.tsv").write_text(LABELS)
    return lambda arguments: CliRunner().invoke(main, ["convert", *arguments.split()])


def test_the_format_comes_from_the_option_or_the_outputs_suffix(convert):
    expected = "file,class,start,end,score,path\nin/a.wav,dog,1.000,2.500,1.000,dog\nin/calm.wav,,,,,\n"
    assert convert("labels.tsv --format csv").stdout == expected
    assert convert("labels.tsv -o out.csv").stdout == ""
    assert Path("out.csv").read_text() == expected


def test_a_folder_gets_a_file_per_recording_and_converts_back(convert):
    convert("labels.tsv -f audacity -o out/")
    assert {file.name: file.read_text() for file in Path("out").iterdir()} == {
        "a.txt": "1.000000\t2.500000\tdog\n",
        "calm.txt": "",
    }
    assert convert("out -f dcase").stdout.splitlines()[1:] == ["a\t1.000\t2.500\tdog", "calm\t\t\t"]


def test_the_sources_format_and_encoding_can_be_named(convert):
    Path("found.txt").write_text('[{"class": "é", "start": 1, "end": 2}]', "utf-16")
    assert convert("found.txt --from json --encoding utf-16 -f audacity").stdout == "1.000000\t2.000000\té\n"


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("labels.tsv", 2, "give --format"),
        ("labels.tsv -f cvs", 2, "there is no format 'cvs'"),
        ("labels.tsv -f raven", 2, "give -o FOLDER/"),
        ("labels.tsv --from rttm -o out.csv", 1, "labels.tsv: line 1"),
        ("labels.tsv --encoding klingon -o out.csv", 1, "unknown encoding"),
        (". -o labels.tsv", 1, "is also an input"),
    ],
)
def test_a_failure_is_explained_and_changes_no_file(convert, arguments, status, message):
    result = convert(arguments)
    assert (result.exit_code, result.stdout) == (status, "")
    assert message in result.stderr
    assert [file.read_text() for file in Path().iterdir()] == [LABELS]
