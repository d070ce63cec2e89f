"""Decides every output's name before any work starts, so that a clash costs nothing."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import attrs

from seidkit.audio import find_audio
from seidkit.errors import OutputError
from seidkit.formats import Format, file_names
from seidkit.views.writing import suffix_of

AnyPath = str | os.PathLike[str]


@attrs.frozen(kw_only=True)
class Outputs:
    """What to write for each recording. Folders repeat the layout of the inputs.

    events: a folder for a file in `format`, which is a label format, `table` or `html`.
    plots: a folder for a picture; or, for one recording, the picture's own name.
    scores: a folder for a table of frame scores.
    clips: a folder for each event's audio, with a subfolder for each label.
    """

    events: AnyPath | None = None
    format: str | Format = "csv"
    plots: AnyPath | None = None
    scores: AnyPath | None = None
    clips: AnyPath | None = None


@attrs.frozen
class Task:
    """One recording. `stem` is its path within each output folder, and `files` are its outputs by kind."""

    audio: Path
    stem: str
    files: dict[str, Path]

    @property
    def is_done(self) -> bool:
        return bool(self.files) and all(map(os.path.isfile, self.files.values()))

    @property
    def is_pipe(self) -> bool:
        """Whether the audio can be read only once, and only by this process."""
        return os.path.exists(self.audio) and not (self.audio.is_file() or self.audio.is_dir())  # noqa: PTH110


def is_folder(path: AnyPath) -> bool:
    """Whether an output names a folder: one that exists, or any name that ends in a slash."""
    return os.fspath(path).endswith(("/", os.sep)) or Path(path).is_dir()


def is_picture(path: AnyPath) -> bool:
    return Path(path).suffix.lower() in {".png", ".svg", ".pdf", ".jpg", ".jpeg"} and not is_folder(path)


def plan(paths: Sequence[AnyPath], outputs: Outputs) -> list[Task]:
    recordings = _recordings(paths, outputs.clips)
    suffixes = {"events": suffix_of(outputs.format), "plots": ".png", "scores": ".tsv"}
    wanted = {kind: suffix for kind, suffix in suffixes.items() if getattr(outputs, kind) is not None}
    if not wanted and outputs.clips is None:
        return [Task(audio, "", {}) for audio in recordings]
    tasks = [
        Task(audio, stem, {kind: _file(outputs, kind, stem + suffix) for kind, suffix in wanted.items()})
        for audio, stem in zip(recordings, _stems(recordings, paths), strict=True)
    ]
    refuse_clashes([file for task in tasks for file in task.files.values()], recordings)
    return tasks


def refuse_clashes(outputs: Iterable[AnyPath], inputs: Iterable[AnyPath]) -> None:
    """Raises if an output would replace an input or another output, through links too."""
    taken = dict.fromkeys(map(os.path.realpath, inputs), "is also an input")
    for output in outputs:
        if (real := os.path.realpath(output)) in taken:
            raise OutputError(f"{output} {taken[real]}; choose another name or a folder for the output")
        taken[real] = "would be written twice"


def _recordings(paths: Sequence[AnyPath], clips: AnyPath | None) -> list[Path]:
    """Each recording once. The clips of an earlier run are not taken for recordings, unless they are asked for."""
    found: dict[str, Path] = {}
    for path in paths:
        avoided = None if lies_in(path, clips) else clips
        for audio in find_audio(path):
            if not lies_in(audio, avoided):
                found.setdefault(_whole(audio), audio)
    return list(found.values())


def lies_in(path: AnyPath, folder: AnyPath | None) -> bool:
    return folder is not None and Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


def _whole(path: AnyPath) -> str:
    return os.path.abspath(path)  # noqa: PTH100 (a link keeps its own name)


def _stems(recordings: Sequence[Path], paths: Sequence[AnyPath]) -> list[str]:
    """Names run from the folders that were given, so they stay the same when recordings are added to those."""
    anchors = [f"{_whole(path)}/.anchor" for path in paths if os.path.isdir(path)]  # noqa: PTH112 (never raises)
    names = file_names([*anchors, *map(_whole, recordings)], "")
    return [names[_whole(audio)] for audio in recordings]


def _file(outputs: Outputs, kind: str, name: str) -> Path:
    place = getattr(outputs, kind)
    return Path(place) if kind == "plots" and is_picture(place) else Path(place, name)
