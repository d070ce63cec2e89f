"""Rows of cells as spreadsheets save them, and as they must be written for a spreadsheet to leave them alone."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

from seidkit.formats.fields import at_line

Row = tuple[int, list[str]]
"""A line number and the cells that start on it."""

DELIMITERS = "\t;,| "

_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_AUDACITY_ROW = re.compile(r"\d+[.,]\d{6}\t\d+[.,]\d{6}\t")


def guard(text: str) -> str:
    """Puts an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def rows(text: str, delimiter: str) -> Iterator[Row]:
    """The rows that hold anything, without the spaces around each cell or the empty cells at the end."""
    quoting = csv.QUOTE_NONE if _AUDACITY_ROW.match(text) else csv.QUOTE_MINIMAL  # Audacity's quotes are just text
    lines = io.StringIO(text, newline=None)
    reader = csv.reader(lines, delimiter=delimiter, quoting=quoting, skipinitialspace=True, strict=True)  # type: ignore[arg-type]
    line = 1
    try:
        for row in reader:
            if cells := _trimmed(row):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise at_line(line, f"{error}; is a quotation mark missing?") from error


def first_rows(text: str, delimiter: str) -> Iterator[Row]:
    """Each of the top lines by itself, so that one odd line does not hide the next."""
    for line, content in enumerate(islice(io.StringIO(text[:100_000], newline=None), 50), 1):
        if cells := _trimmed(next(csv.reader([content], delimiter=delimiter, skipinitialspace=True))):
            yield line, cells


def _trimmed(row: list[str]) -> list[str]:
    cells = [cell.strip() for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells
