"""The table of sources, and the recordings that it picks from their folders."""

import io
import re
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath

import attrs
import openpyxl

from seidkit.records import read_toml

Entry = Path | zipfile.Path

_AUDIO = re.compile(r"\.(wav|ogg|oga|mp3|flac|opus|aiff?|3gp|caf)$", re.IGNORECASE)
# An id in an address, or in a file name as Freesound, ESC-50 or UrbanSound8K writes it.
_FREESOUND_ID = re.compile(
    r"freesound\.org/\S*?(?:s/|id=)(\d+)|\b(\d+)__|\b[1-5]-(\d+)-[A-Z]\b|\b(\d+)-\d-\d+-\d+\.wav"
)
_CC_LICENCE = re.compile(r"CC(?:0|-BY)[-\w.]*")
BY_NAME, SKIP = "by name", "skip"


@attrs.frozen(kw_only=True)
class Source:
    """One entry of sound_sources.toml, whose header explains the fields."""

    name: str
    credit: str
    licence: str
    labels: Mapping[str, str]
    repository: str = ""
    commit: str = ""
    archive: str = ""
    notices: str = ""
    group: str = ""
    cited_only: bool = False


@attrs.frozen
class Recording:
    """A file of a source. `notice` is what the source's credit files say of it."""

    source: Source
    name: str
    file: Entry
    label: str
    kind: str
    notice: str

    @property
    def freesound_ids(self) -> list[str]:
        return ["".join(forms) for forms in _FREESOUND_ID.findall(f"{self.name}\n{self.notice}")]

    @property
    def licence(self) -> str:
        stated = self.source.cited_only and _CC_LICENCE.search(self.notice)
        return stated[0] if stated else self.source.licence

    @property
    def group(self) -> str:
        """What its other takes have in common with it."""
        if self.source.group and (match := re.search(self.source.group, self.name)):
            return f"{self.source.name}:{match[0]}"
        return f"fs:{ids[0]}" if (ids := self.freesound_ids) else f"{self.source.name}:{self.kind}"


@attrs.frozen
class Table:
    sources: list[Source]
    names: Mapping[str, str]
    reserved_names: str
    reserved_classes: list[str]

    @classmethod
    def read(cls, path: Path) -> "Table":
        table = read_toml(path)
        sources = [Source(name=name, **fields) for name, fields in table["sources"].items()]
        return cls(sources, table["names"], table["reserved"]["names"], table["reserved"]["classes"])

    def recordings(self, source: Source, folder: Path) -> Iterator[Recording]:
        """The files of a source that have a label, in a fixed order."""
        files = dict(_walk(folder / source.name))
        notices = list(_notices(files, source.notices))
        if source.archive:
            files = dict(_walk(zipfile.Path(folder / source.name / source.archive)))
        for name, file in files.items():
            label, _, kind = self._label(source, name).partition(": ")
            if _AUDIO.search(name) and label != SKIP:
                kind = kind or words(PurePosixPath(name).stem)
                recording = Recording(source, name, file, label, kind, _about(name, notices))
                if not source.cited_only or (recording.freesound_ids and recording.licence):
                    yield recording

    def reserves(self, recording: Recording) -> bool:
        """Whether the file's name marks it as one of the kinds that are kept for testing."""
        return recording.label != "music" and bool(re.search(self.reserved_names, words(recording.name)))

    def _label(self, source: Source, name: str) -> str:
        label = _first_match(source.labels, name, SKIP)
        return _first_match(self.names, words(PurePosixPath(name).stem), "other") if label == BY_NAME else label


def words(name: str) -> str:
    """`DoorBell_02` as `door bell`."""
    return " ".join(re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def _first_match(labels: Mapping[str, str], text: str, default: str) -> str:
    return next((label for pattern, label in labels.items() if re.search(pattern, text)), default)


def _walk(folder: Entry, prefix: str = "") -> Iterator[tuple[str, Entry]]:
    entries: list[Entry] = [*folder.iterdir()]
    for entry in sorted(entries, key=lambda entry: entry.name):
        if entry.is_file():
            yield prefix + entry.name, entry
        elif entry.is_dir() and entry.name != ".git":
            yield from _walk(entry, f"{prefix}{entry.name}/")


def _notices(files: Mapping[str, Entry], pattern: str) -> Iterator[str]:
    """The entries of the credit files: rows, sections, or else paragraphs and list items."""
    for name, file in files.items():
        if not (pattern and re.search(pattern, name)):
            continue
        if name.endswith(".xlsx"):
            yield from _sheet_rows(file.read_bytes())
        else:
            text = file.read_bytes().decode(errors="replace")
            gap = "\n" if name.endswith(".csv") else "\n### " if "\n### " in text else r"\n\s*\n|\n(?=[-|*] )"
            yield from re.split(gap, text)


def _sheet_rows(content: bytes) -> Iterator[str]:
    """The text cells of each row, with hyphens for spaces, so that `CC BY 3.0` reads as `CC-BY-3.0`."""
    for sheet in openpyxl.load_workbook(io.BytesIO(content), read_only=True):
        for row in sheet.values:
            yield ",".join("-".join(cell.split()) for cell in row if isinstance(cell, str))


def _about(name: str, notices: list[str]) -> str:
    stem = PurePosixPath(name).stem
    mention = re.compile(rf"(?<![\w-]){re.escape(stem)}(\.\w{{3,4}}\b|[,`])")
    return "\n".join(notice for notice in notices if stem in notice and mention.search(notice))
