"""Tables with named columns, as people save them: label trees and training manifests."""

import csv
import io
from collections.abc import Iterator, Sequence
from pathlib import Path


def read_table(path: Path, required: Sequence[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Yields each row with its line number, keyed by lower-case column name. Raises `ValueError` if it cannot.

    The header is the first line that names the required columns, with commas, semicolons or tabs between them.
    """
    lines = list(io.StringIO(path.read_text(encoding="utf-8-sig")))
    try:
        start, delimiter, names = _header(lines, required)
        reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]):
                yield start + reader.line_num, dict.fromkeys(names, "") | dict(zip(names, cells, strict=False))
    except csv.Error as error:
        raise ValueError(error) from error


def _header(lines: list[str], required: Sequence[str]) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines[:20], 1):
        for delimiter in ",;\t":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            if set(required) <= set(names := [cell.strip().lower() for cell in cells]):
                return number, delimiter, names
    raise ValueError(f"it needs a header line with the columns {' and '.join(required)}")
