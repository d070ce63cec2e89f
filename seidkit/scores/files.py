"""Score files: tab-separated, with the columns onset, offset and one for each label, as DCASE submissions have."""

import csv
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TextIO

import numpy as np
from numpy.typing import ArrayLike

from seidkit.errors import AnnotationError
from seidkit.formats import MAX_SECONDS, label_files
from seidkit.formats.cells import guard, unguard
from seidkit.formats.fields import at_line, find_fields, is_number
from seidkit.output import open_output
from seidkit.scores.frames import FrameScores

AnyPath = str | os.PathLike[str]

SUFFIX = ".tsv"
_TIMES = ["onset", "offset"]
_TEXTS = np.array([f"{step / 1000:g}" for step in range(1001)], object)


def write_scores(scores: FrameScores, path: AnyPath) -> None:
    """Scores are written with three decimals."""
    with open_output(path) as stream:
        score_writer(scores.labels, stream)(scores)


def score_writer(labels: Iterable[str], stream: TextIO) -> Callable[[FrameScores], None]:
    """Writes the header, and returns what writes each block of frames."""
    csv.writer(stream, delimiter="\t", lineterminator="\n").writerow([*_TIMES, *map(guard, labels)])

    def write(scores: FrameScores) -> None:
        edges = [str(edge) for edge in scores.edges_s.tolist()]
        for start, end, row in zip(edges[:-1], edges[1:], scores.values, strict=True):
            stream.write("\t".join([start, end, *_TEXTS[np.rint(row * 1000).astype(int)]]) + "\n")

    return write


def read_scores(path: AnyPath) -> FrameScores:
    try:
        with Path(path).open(encoding="utf-8-sig") as file:
            return _parse(file)
    except (AnnotationError, OSError, ValueError, csv.Error) as error:
        raise AnnotationError(f"{path}: {getattr(error, 'strerror', None) or error}") from error


def _parse(file: TextIO) -> FrameScores:
    labels = _labels(next(csv.reader(file, delimiter="\t"), []))
    if not labels:
        raise at_line(1, "a score file's columns are onset, offset and the labels, with tabs between them")
    kinds = np.dtype([("times", np.float64, (2,)), ("values", np.float32, (len(labels),))])
    rows = np.loadtxt(_lines(file), kinds, delimiter="\t", comments=None, quotechar='"', ndmin=1)
    starts, ends, values = rows["times"][:, 0], rows["times"][:, 1], rows["values"]
    follows = np.append(starts[0] >= 0, abs(starts[1:] - ends[:-1]) < 1e-4)
    _require(follows & (starts < ends) & (ends <= MAX_SECONDS), "each frame must start where the one before it ends")
    _require(((values >= 0) & (values <= 1)).all(1), "scores must lie between 0 and 1")
    return FrameScores(labels, np.append(starts[0], ends), values)


def _lines(file: TextIO) -> Iterator[str]:
    lines = filter(None, map(str.rstrip, file))
    if (first := next(lines, None)) is None:
        raise AnnotationError("it holds no frames")
    yield first
    yield from lines


def _require(kept: ArrayLike, rule: str) -> None:
    if len(broken := np.flatnonzero(np.logical_not(kept))):
        raise at_line(int(broken[0]) + 2, rule)


def _labels(header: list[str]) -> tuple[str, ...]:
    cells = [unguard(cell.strip()) for cell in header if cell.strip()]
    return tuple(cells[2:]) if [cell.lower() for cell in cells[:2]] == _TIMES else ()


def are_score_files(path: AnyPath) -> bool:
    """Whether a file, or the first in a folder, has labels for headings where a table of events would have fields."""
    first = next(iter(sorted(Path(path).rglob(f"[!.]*{SUFFIX}"))), Path(path))
    if first.suffix != SUFFIX or not (first.is_file() and os.access(first, os.R_OK)):
        return False
    with first.open(encoding="utf-8-sig", errors="replace") as file:
        header, row = (file.readline(1 << 20).strip().replace('"', "").split("\t") for _ in range(2))
    labels = _labels(header)
    return bool(labels) and "label" not in find_fields(labels) and all(map(is_number, filter(None, row)))


class ScoreFiles(Mapping[str, FrameScores]):
    """A score file or a folder of them, by recording. Each is read when asked for, so one at a time is in memory."""

    def __init__(self, path: AnyPath) -> None:
        root, files = Path(path) if Path(path).is_dir() else Path(path).parent, label_files(path, format="dcase")
        self.files = {file.relative_to(root).with_suffix("").as_posix(): file for file in files}

    def __getitem__(self, name: str) -> FrameScores:
        return read_scores(self.files[name])

    def __contains__(self, name: object) -> bool:
        return name in self.files

    def __iter__(self) -> Iterator[str]:
        return iter(self.files)

    def __len__(self) -> int:
        return len(self.files)
