"""Where a command's results go: standard output, or a file that is whole or absent."""

import io
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, TextIO, cast

from seidkit.errors import OutputError

# Writers choose their own line ends, and a file name that is not valid text must not stop a run.
_TEXT: dict[str, Any] = {"encoding": "utf-8", "errors": "backslashreplace", "newline": ""}


@contextmanager
def open_output(
    path: str | os.PathLike[str] | None, *, inputs: Iterable[str | os.PathLike[str]] = ()
) -> Iterator[TextIO]:
    """A UTF-8 stream to `path`, or to standard output for `None` and `-`.

    The file appears when the block ends without an error; until then an older one stays as it was.
    A `path` that is one of the `inputs`, under any name, is refused.
    """
    target = None if path in (None, "-") else Path(path or "")
    try:
        with _open(target, inputs) as stream:
            yield stream
    except BrokenPipeError:
        raise  # `| head` is no failure, and click ends quietly on it
    except OSError as error:
        raise OutputError(f"cannot write {target or 'standard output'}: {error.strerror or error}") from error


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OutputError(f"cannot make the folder {folder}: {error.strerror}") from error


def _open(target: Path | None, inputs: Iterable[str | os.PathLike[str]]) -> AbstractContextManager[TextIO]:
    if target is None:
        return _standard_output()
    if target.is_file() and any(Path(source).exists() and target.samefile(source) for source in inputs):
        raise OutputError(f"{target} is also an input; choose another name for the output")
    if target.exists() and not target.is_file():  # a device or a pipe is written to, never replaced
        return cast(TextIO, target.open("w", **_TEXT))
    return _replacement(target.resolve())


@contextmanager
def _standard_output() -> Iterator[TextIO]:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(**_TEXT)
    yield sys.stdout
    sys.stdout.flush()


@contextmanager
def _replacement(target: Path) -> Iterator[TextIO]:
    draft = target.with_name(f".seidkit-{os.urandom(8).hex()}.part")  # tempfile would make it private
    try:
        with draft.open("x", **_TEXT) as stream:
            if target.exists():
                shutil.copymode(target, draft)
            yield stream
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
