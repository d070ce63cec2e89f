"""Works out what a table's columns mean, from its header or else from where its times stand."""

from collections.abc import Mapping

import attrs

from seidkit.formats.cells import DELIMITERS, first_rows
from seidkit.formats.fields import at_line, find_fields, is_number
from seidkit.formats.names import is_audio


@attrs.frozen
class Layout:
    """`columns` gives each field's position. The table begins at `line`, with its `header` if it has one."""

    delimiter: str
    line: int
    columns: Mapping[str, int]
    header: tuple[str, ...] = ()


def find_layout(text: str) -> Layout | None:
    """The layout that the earliest line shows, or `None` if no line near the top shows one."""
    candidates = [(row, delimiter) for delimiter in DELIMITERS for row in first_rows(text, delimiter)]
    candidates.sort(key=lambda candidate: (candidate[1] == " ", candidate[0][0]))  # any title splits at spaces
    for (line, cells), delimiter in candidates:
        if layout := _by_header(delimiter, line, cells) or _by_position(delimiter, line, cells):
            return layout
    return None


def is_recording(cells: list[str]) -> bool:
    """Whether a row holds just an audio file's name, which is how DCASE lists a recording without events."""
    return len(cells) == 1 and is_audio(cells[0])


def _by_header(delimiter: str, line: int, cells: list[str]) -> Layout | None:
    columns = dict(find_fields(tuple(cells)))
    if "start" not in columns or not ("end" in columns or "duration" in columns):
        return None
    if "file" not in columns:
        columns.pop("file_offset", None)
    if "label" not in columns:
        columns |= _label_column(line, cells, columns)
    return Layout(delimiter, line, columns, tuple(cells))


def _label_column(line: int, cells: list[str], columns: Mapping[str, int]) -> dict[str, int]:
    """Raven's users name this column freely, so take the only one that is neither known nor a measurement."""
    spare = [cell for at, cell in enumerate(cells) if at not in columns.values()]
    spare = [cell for cell in spare if cell and not cell.endswith(")") and cell.lower() not in ("view", "channel")]
    if len(spare) > 1:
        raise at_line(line, f"any of the columns {', '.join(spare)} may hold the labels; name one of them 'label'")
    return {"label": cells.index(spare[0])} if spare else {}


def _by_position(delimiter: str, line: int, cells: list[str]) -> Layout | None:
    """`[file [scene]] start end [label]`, where a file's name may itself be a number."""
    numeric = [is_number(cell) for cell in cells[:4]]
    order = (1, 0, 2) if len(cells) > 3 else (0, 1)
    start = next((at for at in order if numeric[at : at + 2] == [True, True]), None)
    if start is None or cells[0] == "\\" or cells[0].startswith("#"):
        return None
    columns = {"start": start, "end": start + 1, "label": start + 2}
    return Layout(delimiter, line, {**columns, "file": 0} if start else columns)
