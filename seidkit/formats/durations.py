"""Tables of recordings' lengths, which PSDS and true negatives need."""

from collections.abc import Iterator

from seidkit.errors import AnnotationError
from seidkit.formats.cells import DELIMITERS, first_rows, rows
from seidkit.formats.fields import MAX_SECONDS, at_line, find_fields, parse_number
from seidkit.formats.files import AnyPath, parse_file


def read_durations(path: AnyPath, *, encoding: str = "utf-8") -> dict[str, float]:
    """Seconds by recording, from a table with the columns `filename` and `duration`, as DCASE publishes."""
    return parse_file(path, lambda text: dict(_durations(text)), encoding)


def _durations(text: str) -> Iterator[tuple[str, float]]:
    delimiter, header_line, name_at, seconds_at = _header(text)
    for line, cells in rows(text, delimiter):
        if line > header_line:
            seconds = parse_number(cells[seconds_at]) if len(cells) > max(name_at, seconds_at) else 0
            if not 0 < seconds <= MAX_SECONDS:
                raise at_line(line, f"expected a file's name and its duration, above 0 and up to {MAX_SECONDS:,} s")
            yield cells[name_at], seconds


def _header(text: str) -> tuple[str, int, int, int]:
    for delimiter in DELIMITERS:
        for line, cells in first_rows(text, delimiter):
            if {"file", "duration"} <= (columns := find_fields(tuple(cells))).keys():
                return delimiter, line, columns["file"], columns["duration"]
    raise AnnotationError("expected columns named filename and duration")
