"""What a plugin registers to add an annotation format."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TextIO

import attrs

from seidkit.events import Event

Annotations = Mapping[str, Sequence[Event]]
"""Each recording's events, by the recording's name."""

Recordings = Iterable[tuple[str, Sequence[Event]]]
"""Pairs of a name and its events, which may still be arriving."""

UNNAMED = ""
"""What a reader calls a recording that the text does not name. It is then named after the label file."""


@attrs.frozen
class Format:
    """A kind of label file.

    `read` parses a file's text, and raises `AnnotationError("line 3: ...")` where it cannot.
    `write` writes each recording as it arrives. With `one_recording` it is never handed a second.
    Files are written with `suffix`, and recognised by `other_suffixes` too.
    """

    suffix: str
    read: Callable[[str], Annotations]
    write: Callable[[Recordings, TextIO], None]
    one_recording: bool = attrs.field(default=False, kw_only=True)
    other_suffixes: tuple[str, ...] = attrs.field(default=(), kw_only=True)

    def suffix_of(self, file_name: str) -> str:
        """The suffix of this format that `file_name` ends with, in any case, or nothing."""
        suffixes = (self.suffix, *self.other_suffixes)
        return next((suffix for suffix in suffixes if file_name.lower().endswith(suffix)), "")
