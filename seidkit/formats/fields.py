"""The fields of an event in any format: what they are called, how they are spelt, and what they may hold."""

import functools
import math
import re
import reprlib
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

from seidkit.errors import AnnotationError
from seidkit.events import UNKNOWN, Event
from seidkit.formats.format import UNNAMED
from seidkit.formats.names import is_audio

MAX_SECONDS = 10_000_000

# For each field, its names in order of preference, without case, spaces or punctuation.
_NAMES = {
    "file": "file filename beginfile beginpath filepath audiofile audiofilename soundfiles recording audio uri",
    "start": "start onset begin starttime begintime onsettime eventonset tmin from",
    "end": "end offset stop endtime stoptime offsettime eventoffset tmax to",
    "duration": "duration deltatime length",
    "label": "class eventlabel label annotation commonname species event sound classname category speaker tag tags",
    "score": "score confidence probability",
    "path": "path",
    "selection": "selection",
    "file_offset": "fileoffset",
}
_UNIT = re.compile(r"[\s_(\[]+(s|secs?|seconds)[)\]]?$")
_GROUPED = re.compile(r"\d{1,3}([,.\xa0\u202f'])\d{3}(?:\1\d{3})?(?!\1)[.,]\d+")  # two marks leave no doubt
_CLOCK = re.compile(r"(?:(\d{1,4}):)?(\d{1,6}):([0-5]?\d(?:\.\d*)?)")


@functools.lru_cache(maxsize=64)
def find_fields(headings: tuple[str, ...]) -> Mapping[str, int]:
    """The position of each field among a table's headings or an object's keys."""
    plain = [re.sub(r"[\W_]", "", _UNIT.sub("", heading[:64].strip().lower())) for heading in headings]
    found = {}
    for field, names in _NAMES.items():
        name = next((name for name in names.split() if name in plain), None)
        if name:
            found[field] = plain.index(name)
    return found


def at_line(line: int, problem: object) -> AnnotationError:
    return AnnotationError(f"line {line}: {problem}")


def seconds_text(seconds: float) -> str:
    """To the microsecond, without the zeros after the millisecond."""
    return f"{seconds:.6f}".removesuffix("000")


def score_text(score: float) -> str:
    return f"{score:.3f}"


def path_text(path: tuple[str, ...]) -> str:
    """`alarm/emergency/siren`. A slash within a label is written as in a URL."""
    return "/".join(step.replace("%", "%25").replace("/", "%2F") for step in path)


def parse_number(text: str) -> float:
    """A number like `62.5`, `62,5`, `1,234.5` or `62.5 s`, or a time like `1:02.5`. NaN for anything else."""
    if grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
    text = text.replace(",", ".").removesuffix("s")
    if ":" in text and (clock := _CLOCK.fullmatch(text)):
        hours, minutes, seconds = clock.groups("0")
        return round(3600 * int(hours) + 60 * int(minutes) + float(seconds), 9)
    try:
        return float(text)
    except ValueError:
        return math.nan


def is_number(text: str) -> bool:
    return not math.isnan(parse_number(text))


class Collector:
    """Checks the records of one file, each a mapping from field to value, and gathers their events."""

    def __init__(self) -> None:
        self.annotations: dict[str, list[Event]] = {}
        self._has_points = False
        self._maybe_thousands: AnnotationError | None = None
        self._line = 0

    def add(self, line: int, record: Mapping[str, Any]) -> None:
        """Takes the fields that are not empty. A record with only a file is a recording without events."""
        self._line = line
        naming = "path" if "file" not in record and is_audio(record.get("path")) else "file"
        events = self.annotations.setdefault(self._text(record, naming) or UNNAMED, [])
        if "start" in record or "end" in record or "label" in record:
            events.append(self._event(record))
        if self._has_points and self._maybe_thousands:
            raise self._maybe_thousands

    def _event(self, record: Mapping[str, Any]) -> Event:
        start, end = self._span(record)
        label = self._text(record, "label") or UNKNOWN
        return Event(label, start, end, self._score(record.get("score", 1.0)), _path(record.get("path"), label))

    def _span(self, record: Mapping[str, Any]) -> tuple[float, float]:
        start = self._seconds(record, "start")
        if "duration" in record and "end" not in record:
            end = round(start + self._seconds(record, "duration"), 9)
        else:
            end = self._seconds(record, "end")
        if end < start:
            raise at_line(self._line, f"the event ends at {end} s, before its start at {start} s")
        if "file_offset" in record:  # Raven's times run on through a sequence of files
            offset = self._seconds(record, "file_offset")
            return offset, round(offset + end - start, 9)
        return start, end

    def _seconds(self, record: Mapping[str, Any], field: str) -> float:
        if field not in record:
            raise at_line(self._line, f"the event has no {field}")
        seconds = self._number(record[field])
        if not 0 <= seconds <= MAX_SECONDS:
            rule = f"it must be seconds from 0 to {MAX_SECONDS:,}, like 62.5 or 1:02.5"
            raise at_line(self._line, f"the {field} is {reprlib.repr(record[field])}; {rule}")
        return float(seconds)

    def _score(self, value: Any) -> float:
        is_percent = isinstance(value, str) and value.endswith("%")
        score = round(self._number(value[:-1]) / 100, 9) if is_percent else self._number(value)
        if not 0 <= score <= 1:
            raise at_line(self._line, f"the score is {reprlib.repr(value)}; it must be from 0 to 1")
        return float(score)

    def _number(self, value: Any) -> float:
        if not isinstance(value, str):
            return value if type(value) in (int, float) else math.nan
        if "." in value:
            self._has_points = True
        elif "," in value and not self._maybe_thousands and re.fullmatch(r"[1-9]\d{0,2},\d{3}", value):
            problem = f"{value!r} may be thousands, since other numbers have a decimal point; write them all alike"
            self._maybe_thousands = at_line(self._line, problem)
        return parse_number(value)

    def _text(self, record: Mapping[str, Any], field: str) -> str:
        value = record.get(field, "")
        if type(value) not in (str, int):
            raise at_line(self._line, f"the {field} is {reprlib.repr(value)}; it must be text")
        return str(value)


def _path(steps: Any, label: str) -> tuple[str, ...]:
    """A path that does not end at the label is left over from before someone corrected the label."""
    steps = [unquote(step) for step in steps.split("/")] if isinstance(steps, str) else steps
    fits = isinstance(steps, list) and steps[-1:] == [label] and all(isinstance(step, str) for step in steps)
    return tuple(steps) if fits else (label,)
