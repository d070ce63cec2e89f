"""Events as aligned text."""

from collections.abc import Iterator, Sequence
from typing import NoReturn, TextIO

from seidkit.errors import AnnotationError
from seidkit.events import Event, event_lines, printable
from seidkit.formats import Format, Recordings


def write_table(recordings: Recordings, stream: TextIO) -> None:
    for count, (name, events) in enumerate(recordings):
        stream.writelines(f"{line}\n" for line in _lines(name, events, first=not count))


def _lines(name: str, events: Sequence[Event], *, first: bool) -> Iterator[str]:
    if not first:
        yield ""
    yield printable(name)
    yield from event_lines(events) if events else ["  no events"]


def unreadable(text: str) -> NoReturn:
    raise AnnotationError("tables and pages are for people; write a label format, such as csv, to read it back")


TABLE = Format(".table", unreadable, write_table)
