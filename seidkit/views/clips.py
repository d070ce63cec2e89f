"""Each event's audio as a file, for review or enrolment."""

import os
import re
import wave
from collections import deque
from collections.abc import Collection, Iterable
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from seidkit.arrays import Floats
from seidkit.audio import Audio, Source, open_audio
from seidkit.events import Event
from seidkit.formats.names import parts
from seidkit.output import make_folder, open_output

AnyPath = str | os.PathLike[str]

_UNSAFE = re.compile(r'[\x00-\x1f\x7f/\\:*?"<>|]|^[. -]|[. ]$')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def save_clips(
    audio: Audio,
    events: Iterable[Event],
    folder: AnyPath,
    *,
    sample_rate: int | None = None,
    channel: int | None = None,
    name: str | None = None,
    inputs: Collection[AnyPath] = (),
) -> list[Path]:
    """Writes `folder/LABEL/NAME_START-END.wav` for each event: mono, 16 bits, at the recording's rate.

    `name` defaults to the file's own, and may hold subfolders. No clip replaces one of the `inputs`.
    """
    name = name or (Path(audio).stem if isinstance(audio, str | os.PathLike) else "clip")
    events = sorted(events, key=lambda event: event.start)
    with open_audio(audio, sample_rate, channel=channel) as source:
        clips = {_path(folder, name, event): event for event in events}
        return _cut(source, deque(_Clip(path, event, source.sample_rate) for path, event in clips.items()), inputs)


def _path(folder: AnyPath, name: str, event: Event) -> Path:
    *above, stem = parts(name)
    file = f"{stem}_{event.start:08.3f}-{event.end:08.3f}.wav"
    return Path(folder, *map(_plain_name, (event.label, *above, file)))


def _plain_name(text: str) -> str:
    """One step of a path on any system, neither hidden nor like an option."""
    name = _UNSAFE.sub("_", text) or "_"
    return f"_{name}" if _DEVICE.match(name) else name


class _Clip:
    def __init__(self, path: Path, event: Event, rate: int) -> None:
        self.path, self.first, self.end, self._rate = path, round(event.start * rate), round(event.end * rate), rate

    def open(self, inputs: Collection[AnyPath]) -> ExitStack:
        make_folder(self.path.parent)
        with ExitStack() as stack:
            stream = stack.enter_context(open_output(self.path, inputs=inputs))
            self._wave = stack.enter_context(wave.open(stream.buffer, "wb"))
            self._wave.setparams((1, 2, self._rate, 0, "NONE", ""))
            return stack.pop_all()

    def write(self, block: Floats, position: int) -> None:
        samples = block[max(0, self.first - position) : max(0, self.end - position)]
        self._wave.writeframes(np.rint(samples * 32768).clip(-32768, 32767).astype(np.int16).tobytes())


def _cut(source: Source, waiting: deque[_Clip], inputs: Collection[AnyPath]) -> list[Path]:
    """Only the clips that span the current block are open."""
    position, running, written = 0, dict[_Clip, ExitStack](), []
    with ExitStack() as unfinished:
        for block in source.blocks() if waiting else ():
            while waiting and waiting[0].first < position + len(block):
                clip = waiting.popleft()
                running[clip] = unfinished.enter_context(clip.open(inputs))
                written.append(clip.path)
            for clip in list(running):
                clip.write(block, position)
                if clip.end <= position + len(block):
                    running.pop(clip).close()
            position += len(block)
    return written
