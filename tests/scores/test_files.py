import numpy as np
import pytest

from seidkit.errors import AnnotationError
from seidkit.scores import FrameScores, ScoreFiles, read_scores, write_scores
from seidkit.scores.files import are_score_files

SCORES = FrameScores(("dog", "=1+1"), np.array([0, 0.02, 0.04]), np.array([[0, 0.12345], [1, 0.5]], np.float32))


def test_scores_are_written_as_dcase_has_them_and_read_back(tmp_path):
    write_scores(SCORES, file := tmp_path / "a.tsv")
    assert file.read_text() == "onset\toffset\tdog\t'=1+1\n0.0\t0.02\t0\t0.123\n0.02\t0.04\t1\t0.5\n"
    read = read_scores(file)
    assert (read.labels, read.edges_s.tolist()) == (SCORES.labels, [0, 0.02, 0.04])
    np.testing.assert_allclose(read.values, SCORES.values, atol=5e-4)


def test_a_file_saved_on_windows_is_read(tmp_path):
    (file := tmp_path / "a.tsv").write_bytes(b'\xef\xbb\xbfOnset\tOffset\tdog\r\n"0"\t1\t0.25\t\r\n\r\n')
    assert are_score_files(file)
    assert read_scores(file)["dog"].tolist() == [0.25]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("", "holds no frames"),
        ("0\t1\t0.5\n1\t2\t1.5\n", "line 3: scores must lie between 0 and 1"),
        ("0\t1\tnan\n", "line 2: scores must lie"),
        ("0\t1\t0.5\n3\t4\t0.5\n", "line 3: each frame must start where"),
        ("0\t1\t0,5\n", "0,5"),
        ("0\t1\n", "columns"),
        ("#REF!\t1\t0.5\n1\t2\t0.5\n", "#REF!"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, rows, message):
    (file := tmp_path / "a.tsv").write_text(f"onset\toffset\tdog\n{rows}")
    with pytest.raises(AnnotationError, match=rf"a\.tsv: .*{message}"):
        read_scores(file)


@pytest.mark.parametrize(
    "text",
    [
        "onset\toffset\tevent_label\n0\t1\t1\n",
        "filename\tonset\toffset\n",
        "onset\toffset\n",
        "onset\toffset\ttype\n0\t1\tdog\n",
    ],
)
def test_a_table_of_events_is_not_taken_for_scores(tmp_path, text):
    (tmp_path / "a.tsv").write_text(text)
    assert not are_score_files(tmp_path)


def test_a_folder_names_recordings_after_their_files(tmp_path):
    (tmp_path / "day1").mkdir()
    write_scores(SCORES, tmp_path / "day1" / "a.b.tsv")
    assert are_score_files(tmp_path)
    assert {name: scores.labels for name, scores in ScoreFiles(tmp_path).items()} == {"day1/a.b": SCORES.labels}
