"""Writes events in any style: a label format, or one of the two that are only for people."""

from pathlib import Path
from typing import TextIO

from seidkit import formats
from seidkit.errors import PluginError, suggestion
from seidkit.events import event_lines, printable
from seidkit.formats import Format, Recordings
from seidkit.registry import installed

_SUFFIXES = {"table": ".text", "html": ".html"}


def styles() -> list[str]:
    return [*_SUFFIXES, *installed().offers("format")]


def suffix_of(style: str | Format) -> str:
    if isinstance(style, str) and style not in styles():
        hint = suggestion(style, styles()) or f"; the choices are {', '.join(styles())}"
        raise PluginError(f"there is no format {style!r}{hint}")
    return _SUFFIXES[style] if isinstance(style, str) and style in _SUFFIXES else formats.find_format(style).suffix


def style_of(path: str) -> str | None:
    """The style that a file's suffix stands for."""
    if format := formats.format_of(path):
        return next(name for name, offered in installed().offers("format").items() if offered is format)
    return {"": "table", ".text": "table", ".html": "html", ".htm": "html"}.get(Path(path).suffix.lower())


def holds_one_recording(style: str) -> bool:
    return style not in _SUFFIXES and formats.find_format(style).one_recording


def write_events(recordings: Recordings, stream: TextIO, style: str | Format, *, channel: int | None = None) -> None:
    """Writes (name, events) pairs as they arrive. For `html`, each name is the path of the audio."""
    if style == "html":
        from seidkit.views.page import write_page

        write_page(recordings, stream, channel=channel)
    elif style == "table":
        _write_table(recordings, stream)
    else:
        formats.write(recordings, stream, style)


def _write_table(recordings: Recordings, stream: TextIO) -> None:
    for count, (name, events) in enumerate(recordings):
        lines = [printable(name), *(event_lines(events) if events else ["  no events"])]
        print("\n" * bool(count) + "\n".join(lines), file=stream, flush=True)
