"""RTTM, the format of speaker diarisation. A label stands in the speaker's field."""

import re
from typing import TextIO
from urllib.parse import quote, unquote

from seidkit.formats.fields import Collector, at_line, score_text, seconds_text
from seidkit.formats.format import UNNAMED, Annotations, Recordings

_FIELDS = {"file": 1, "start": 3, "duration": 4, "label": 7, "score": 8}
_OTHER_LINES = re.compile(
    r";;|#|(SPKR-INFO|SEGMENT|NOSCORE|NO_RT_METADATA|LEXEME|NON-LEX|NON-SPEECH|FILLER|EDIT|IP|SU|CB|A/P)$"
)


def read(text: str) -> Annotations:
    collector = Collector()
    for line, row in enumerate(text.split("\n"), 1):
        cells = row.split()
        if cells and not _OTHER_LINES.match(cells[0]):
            collector.add(line, _record(line, cells))
    return collector.annotations or {UNNAMED: []}


def write(recordings: Recordings, stream: TextIO) -> None:
    for name, events in recordings:
        for event in events:
            times = f"{seconds_text(event.start)} {seconds_text(event.duration)}"
            who = f"{_word(event.label)} {score_text(event.score)}"
            stream.write(f"SPEAKER {_word(name)} 1 {times} <NA> <NA> {who} <NA>\n")


def _record(line: int, cells: list[str]) -> dict[str, str]:
    if cells[0].upper() != "SPEAKER" or not 8 <= len(cells) <= 10:
        raise at_line(line, "RTTM looks like 'SPEAKER meeting 1 6.69 0.43 <NA> <NA> alice <NA> <NA>'")
    return {field: unquote(cells[at]) for field, at in _FIELDS.items() if at < len(cells) and cells[at] != "<NA>"}


def _word(text: str) -> str:
    """Spaces separate RTTM's fields, so those within one are written as in a URL."""
    return re.sub(r"[\s%]|^<(?=NA>$)", lambda match: quote(match[0]), text) or "<NA>"
