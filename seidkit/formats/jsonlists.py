"""JSON: one list of events, one event a line, or the listing that the CNN14 paper prints."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, TextIO

from seidkit.errors import AnnotationError
from seidkit.events import Event
from seidkit.formats.fields import Collector, at_line, find_fields, score_text, seconds_text
from seidkit.formats.format import UNNAMED, Annotations, Recordings

MAX_LISTING_CHARACTERS = 200_000

_LISTING = re.compile(r"\s*\[\s*\{\s*['\w]")
_BETWEEN_OBJECTS = re.compile(r"[\s,\[\]]*")


def read(text: str) -> Annotations:
    if not text.strip():
        raise AnnotationError("the file is empty; a list without events is written []")
    collector = Collector()
    for line, item in _listing(text) if _LISTING.match(text) else _objects(text):
        collector.add(line, _record(line, item))
    return collector.annotations or {UNNAMED: []}


def write_json(recordings: Recordings, stream: TextIO) -> None:
    """Every item of the list is an event, so a recording without any leaves no trace."""
    opening = "["
    for name, events in recordings:
        for event in events:
            stream.write(opening + _object(name, event))
            opening = ",\n "
    stream.write("[]\n" if opening == "[" else "]\n")


def write_lines(recordings: Recordings, stream: TextIO) -> None:
    for name, events in recordings:
        stream.writelines(f"{line}\n" for line in _lines(name, events))


def _lines(name: str, events: Sequence[Event]) -> list[str]:
    return [_object(name, event) for event in events] or [_dump(name, None, None, None, None, None)]


def _object(name: str, event: Event) -> str:
    start, end = float(seconds_text(event.start)), float(seconds_text(event.end))
    return _dump(name, event.label, start, end, float(score_text(event.score)), event.path)


def _dump(*values: object) -> str:
    keys = ("file", "class", "start", "end", "score", "path")
    return json.dumps(dict(zip(keys, values, strict=True)), ensure_ascii=False)


def _objects(text: str) -> Iterator[tuple[int, Any]]:
    """Decodes one object at a time, which tells its line, whether or not lists surround the objects."""
    decoder, line, counted, position, open_lists = json.JSONDecoder(), 1, 0, 0, 0
    while gap := _BETWEEN_OBJECTS.match(text, position):
        line, counted = line + text.count("\n", counted, gap.end()), gap.end()
        open_lists += gap[0].count("[") - gap[0].count("]")
        if gap.end() == len(text):
            break
        item, position = _decode(decoder, text, gap.end(), line)
        yield line, item
    if open_lists:
        raise at_line(line, "the list's brackets do not match; was the file cut short?")


def _decode(decoder: json.JSONDecoder, text: str, position: int, line: int) -> tuple[Any, int]:
    try:
        return decoder.raw_decode(text, position)
    except json.JSONDecodeError as error:
        raise at_line(error.lineno, f"this is not JSON: {error.msg} (column {error.colno})") from error
    except (RecursionError, ValueError) as error:
        raise at_line(line, f"this is not an event: {error}") from error


def _listing(text: str) -> list[tuple[int, Any]]:
    """The paper's `[{'class': 'speech', start: 2.02, end: 2.59}]` is not JSON, but it is YAML."""
    import yaml

    if len(text) > MAX_LISTING_CHARACTERS:
        raise AnnotationError(f"a listing holds {MAX_LISTING_CHARACTERS:,} characters at most; write it as JSON")
    try:
        loader = yaml.BaseLoader(text.replace("\t", " "))
        items: Any = loader.get_single_node()
        return [(item.start_mark.line + 1, loader.construct_document(item)) for item in items.value]
    except (yaml.YAMLError, RecursionError, AttributeError) as error:
        line = mark.line + 1 if (mark := getattr(error, "problem_mark", None)) else 1
        raise at_line(line, f"this is not a list of events: {getattr(error, 'problem', error)}") from error


def _record(line: int, item: Any) -> dict[str, Any]:
    filled = {key: value for key, value in item.items() if value not in (None, "")} if isinstance(item, dict) else {}
    values = list(filled.values())
    record = {field: values[position] for field, position in find_fields(tuple(filled)).items()}
    if not ("start" in record or "end" in record or (len(filled) == 1 and "file" in record)):
        raise at_line(line, 'an event looks like {"class": "speech", "start": 2.02, "end": 2.59}')
    return record
