"""CSV, DCASE, Audacity and Raven files. All four are tables, and one reader serves them whatever their suffix."""

import csv
import re
from collections.abc import Iterator
from typing import TextIO

from seidkit.formats.cells import Row, first_rows, guard, rows, unguard
from seidkit.formats.fields import Collector, at_line, is_number, path_text, score_text, seconds_text
from seidkit.formats.format import UNNAMED, Annotations, Recordings
from seidkit.formats.layout import Layout, find_layout, is_recording

_NO_VALUE = {"", "NA", "N/A", "NaN", "nan", "NULL", "null", "None", "-"}
_TWO_NUMBERS = re.compile(r"([\t;,|])\d[\d.,]{0,20}\1\d")
_RAVEN_HEADER = "Selection,View,Channel,Begin Time (s),End Time (s),Low Freq (Hz),High Freq (Hz),Annotation,Score"


def read(text: str) -> Annotations:
    layout = find_layout(text) or _without_events(text)
    collector, selections = Collector(), set()
    for line, cells in _body(text, layout):
        record = _record(line, cells, layout)
        # Raven repeats a selection for each view of it.
        selection = tuple(record.get(field) for field in ("selection", "file", "start", "end", "label"))
        if record and selection not in selections:
            collector.add(line, record)
        if "selection" in record:
            selections.add(selection)
    return collector.annotations or ({} if layout.header and "file" in layout.columns else {UNNAMED: []})


def write_csv(recordings: Recordings, stream: TextIO) -> None:
    table = csv.writer(stream, lineterminator="\n")
    table.writerow(["file", "class", "start", "end", "score", "path"])
    for name, events in recordings:
        for event in events:
            path = path_text(event.path)
            times = seconds_text(event.start), seconds_text(event.end)
            table.writerow([guard(name), guard(event.label), *times, score_text(event.score), guard(path)])
        if not events:
            table.writerow([guard(name), "", "", "", "", ""])


def write_dcase(recordings: Recordings, stream: TextIO) -> None:
    table = csv.writer(stream, delimiter="\t", lineterminator="\n")
    table.writerow(["filename", "onset", "offset", "event_label"])
    for name, events in recordings:
        body = [(seconds_text(event.start), seconds_text(event.end), guard(event.label)) for event in events]
        table.writerows([guard(name), *cells] for cells in body or [("", "", "")])


def write_audacity(recordings: Recordings, stream: TextIO) -> None:
    for _, events in recordings:
        for event in events:
            label = re.sub(r"[\t\r\n]", " ", event.label)  # the format has no quoting
            stream.write(f"{event.start:.6f}\t{event.end:.6f}\t{label}\n")


def write_raven(recordings: Recordings, stream: TextIO) -> None:
    """Raven needs a band for each selection, and an event has none: all get the 8 kHz that the models hear."""
    table = csv.writer(stream, delimiter="\t", lineterminator="\n")
    table.writerow(_RAVEN_HEADER.split(","))
    for _, events in recordings:
        for number, event in enumerate(events, 1):
            box = seconds_text(event.start), seconds_text(event.end), 0, 8000
            table.writerow([number, "Spectrogram 1", 1, *box, guard(event.label), score_text(event.score)])


def _without_events(text: str) -> Layout:
    """Text that shows no layout may still be empty, or list recordings without events."""
    for line, cells in first_rows(text, "\t"):
        if not is_recording(cells) and not _is_comment(cells):
            raise at_line(line, "expected columns named start and end (in seconds), or rows like '2.02  2.59  speech'")
    return Layout("\t", 1, {"file": 0, "start": 1, "end": 2, "label": 3})


def _body(text: str, layout: Layout) -> Iterator[Row]:
    """The rows of data, without titles, comments, headers and the frequencies that Audacity adds after a `\\`."""
    for line, cells in rows(text, layout.delimiter):
        if _is_comment(cells) or cells[0] == "\\" or tuple(cells) == layout.header:
            continue
        if line >= layout.line or (not layout.header and _is_data_above(line, cells, layout)):
            yield line, cells


def _is_comment(cells: list[str]) -> bool:
    """A label, a file's name or a spreadsheet's `#DIV/0!` may begin with # too."""
    return cells[0].startswith("#") and not is_recording(cells) and not any(map(is_number, cells))


def _is_data_above(line: int, cells: list[str], layout: Layout) -> bool:
    """Above a table without a known header, only a title may be skipped: anything else could change its meaning."""
    if len(cells) > 1 and not any(character.isdigit() for character in "".join(cells)):
        raise at_line(line, f"the columns are {', '.join(cells)}; name them start, end (in seconds) and label")
    return len(cells) > 1 or (is_recording(cells) and "file" in layout.columns)


def _record(line: int, cells: list[str], layout: Layout) -> dict[str, str]:
    cells = _fitted(line, cells, layout)
    record = {field: cells[at] for field, at in layout.columns.items() if at < len(cells) and cells[at]}
    if record.get("start", "") in _NO_VALUE and record.get("end", "") in _NO_VALUE:
        record = {field: value for field, value in record.items() if value not in _NO_VALUE}
    if layout.header:
        record = {field: unguard(value) for field, value in record.items()}
    return record


def _fitted(line: int, cells: list[str], layout: Layout) -> list[str]:
    width = len(layout.header) or layout.columns["label"] + 1
    is_dcase = layout.delimiter == "\t" and not layout.header and "file" in layout.columns  # may add a source and id
    if len(cells) == 1 and not is_recording(cells) and _TWO_NUMBERS.search(cells[0]):
        raise at_line(line, f"the other rows separate their cells with {layout.delimiter!r}, and this one does not")
    if len(cells) <= width or is_dcase:
        return cells
    if layout.delimiter == " " and layout.columns.get("label") == width - 1:
        return [*cells[: width - 1], " ".join(cells[width - 1 :])]
    advice = f"name every column in a header, and quote text that holds {layout.delimiter!r}"
    raise at_line(line, f"{len(cells)} cells where {width} were expected; {advice}")
