"""Label files and folders of them, in any registered format."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TextIO, TypeVar

from seidkit.errors import AnnotationError, OutputError
from seidkit.events import Event
from seidkit.formats.fields import at_line
from seidkit.formats.format import UNNAMED, Annotations, Format, Recordings
from seidkit.formats.names import file_names
from seidkit.output import make_folder, open_output
from seidkit.registry import installed

MAX_BYTES = 200_000_000

AnyPath = str | os.PathLike[str]

_Parsed = TypeVar("_Parsed")
_TOOL_SUFFIX = re.compile(r"\.(Table\.\d+|audacity)$")


def find_format(format: str | Format) -> Format:
    """The format that a plugin has registered under a name."""
    found: Format = installed().find("format", format) if isinstance(format, str) else format
    return found


def format_of(path: AnyPath) -> Format | None:
    """The format with the longest suffix that ends the file's name, if any does."""
    name = Path(path).name
    fitting = [format for format in installed().offers("format").values() if format.suffix_of(name)]
    return max(fitting, key=lambda format: len(format.suffix_of(name)), default=None)


def read(path: AnyPath, *, format: str | Format | None = None, encoding: str = "utf-8") -> dict[str, list[Event]]:
    """The events in a label file, or in all the label files below a folder, by recording.

    Without a `format` the suffix tells it, and a file with an unknown suffix is read as a table.
    A recording that its file does not name is named after the file: `day1/a.txt` in a folder gives `day1/a`.
    """
    annotations: dict[str, list[Event]] = {}
    sources: dict[str, Path] = {}
    for file in label_files(path, format=format):
        parser = find_format(format or format_of(file) or "csv")
        for name, events in parse_file(file, parser.read, encoding).items():
            name = _named_after(file, Path(path), parser) if name == UNNAMED else name
            if sources.setdefault(name, file) != file:
                raise AnnotationError(f"{sources[name]} and {file} both describe {name!r}; keep one in the folder")
            annotations.setdefault(name, []).extend(events)
    return annotations


def label_files(path: AnyPath, *, format: str | Format | None = None) -> list[Path]:
    """The files that `read` reads: the path itself, or a folder's files with a format's suffix, hidden ones aside."""
    folder = Path(path)
    if not folder.is_dir():
        return [folder]
    is_wanted = find_format(format).suffix_of if format else format_of
    files = [file for file in sorted(folder.rglob("*")) if is_wanted(file.name) and file.is_file()]
    files = [file for file in files if not any(step.startswith(".") for step in file.relative_to(folder).parts)]
    if not files:
        raise AnnotationError(f"{folder} holds no label files{' of that format' if format else ''}")
    return files


def write(annotations: Annotations | Recordings, stream: TextIO, format: str | Format) -> None:
    """Writes a mapping, or (name, events) pairs as they arrive. The stream is flushed after each recording."""
    writer = find_format(format)
    recordings = annotations.items() if isinstance(annotations, Mapping) else annotations
    writer.write(_paced(recordings, stream, writer), stream)


def write_folder(
    annotations: Annotations, folder: AnyPath, format: str | Format, *, inputs: Iterable[AnyPath] = ()
) -> None:
    """Writes a file for each recording. If any would replace one of the `inputs`, none is written."""
    writer = find_format(format)
    files = {name: Path(folder, file) for name, file in file_names(annotations, writer.suffix).items()}
    if taken := {Path(source).resolve() for source in inputs} & {file.resolve() for file in files.values()}:
        raise OutputError(f"{min(taken)} is also an input; choose another folder for the output")
    for name, file in files.items():
        make_folder(file.parent)
        with open_output(file) as stream:
            write({name: annotations[name]}, stream, writer)


def _paced(recordings: Recordings, stream: TextIO, writer: Format) -> Recordings:
    for count, (name, events) in enumerate(recordings):
        if count and writer.one_recording:
            raise AnnotationError(f"a {writer.suffix} file holds one recording, and {name} is a second; write a folder")
        yield name, events
        stream.flush()


def parse_file(file: AnyPath, parse: Callable[[str], _Parsed], encoding: str) -> _Parsed:
    """Hands a file's text to `parse`, and adds the file's name to any complaint."""
    try:
        return parse(_text(Path(file), encoding))
    except AnnotationError as error:
        raise AnnotationError(f"{file}: {error}") from error


def _text(file: Path, encoding: str) -> str:
    """A label file's text, with plain line ends and without a byte-order mark."""
    try:
        if file.stat().st_size > MAX_BYTES:
            raise AnnotationError(f"a label file may hold {MAX_BYTES // 10**6} MB at most; split it")
        return file.read_text(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        advice = "save it as UTF-8 text, or give its encoding, such as cp1252 or utf-16"
        raise at_line(
            error.object.count(b"\n", 0, error.start) + 1, f"this is not {encoding} text; {advice}"
        ) from error
    except (OSError, LookupError, UnicodeError) as error:
        raise AnnotationError(getattr(error, "strerror", None) or error) from error


def _named_after(file: Path, root: Path, parser: Format) -> str:
    name = file.name if file == root else file.relative_to(root).as_posix()
    suffix = parser.suffix_of(name) or file.suffix
    return _TOOL_SUFFIX.sub("", name[: len(name) - len(suffix)])
