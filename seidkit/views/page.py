"""One HTML page that holds its recordings' sound, spectrograms and events, and loads nothing."""

import base64
import hashlib
import io
import json
import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files
from string import Template
from typing import IO, Any, TextIO

import numpy as np
import soundfile

from seidkit.arrays import Floats
from seidkit.audio import Audio, Source, open_audio
from seidkit.events import Event, printable
from seidkit.extras import needing
from seidkit.output import open_output
from seidkit.views.lanes import Lane, lanes_of
from seidkit.views.spectrogram import COLOURS, SPEC, Shades, Spectrogram, pooled, resampled, tick_heights

with needing("an HTML page", "pillow"):
    from PIL import Image

_TILE_FRAMES, _TILE_POOLING = 6000, 2
# MP3 plays in every browser, and at a constant 24 kbit/s it seeks exactly. Its encoder puts 1,105 samples in front.
_MP3: dict[str, Any] = {"format": "MP3", "bitrate_mode": "CONSTANT", "compression_level": 0.89}
_LEAD_S = 1105 / SPEC.sample_rate


def save_page(
    audio: Audio,
    events: Sequence[Event],
    path: str | os.PathLike[str],
    *,
    sample_rate: int | None = None,
    channel: int | None = None,
) -> None:
    """Writes the page of one recording."""
    with open_output(path, inputs=[audio] if isinstance(audio, str | os.PathLike) else []) as stream:
        write_page([(audio, events)], stream, sample_rate=sample_rate, channel=channel)


def write_page(
    recordings: Iterable[tuple[Audio, Sequence[Event]]],
    stream: TextIO,
    *,
    sample_rate: int | None = None,
    channel: int | None = None,
) -> None:
    """Writes one page of any number of (audio, events) pairs, each as it arrives."""
    (head, tail), colours = _frame().split("<!-- recordings -->"), dict[str, str]()
    stream.write(head)
    for audio, events in recordings:
        with open_audio(audio, sample_rate, channel=channel) as source:
            _write_recording(source, lanes_of(events, colours), stream)
    stream.write(tail)


def _frame() -> str:
    page, style, *scripts = (
        files("seidkit.views").joinpath("assets", name).read_text(encoding="utf-8")
        for name in ("page.html", "page.css", "timeline.js", "page.js")
    )
    look = {"colours": COLOURS, "ticks": tick_heights(), "bands": SPEC.bands, "lead": _LEAD_S}
    script = "\n".join(['"use strict";', f"const LOOK = {json.dumps(look)};", *scripts])
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return Template(page).substitute(style=style, script=script, digest=digest)


def _write_recording(source: Source, lanes: list[Lane], stream: TextIO) -> None:
    spectrogram = Spectrogram(2048)
    stream.write('<div class="recording" hidden>\n')
    with tempfile.TemporaryFile() as sound:
        with soundfile.SoundFile(sound.fileno(), "w", SPEC.sample_rate, 1, closefd=False, **_MP3) as encoder:
            for tile in _tiles(spectrogram.feed(_encoded(samples, encoder)) for samples in resampled(source)):
                _write_data("tile", _jpeg(pooled(tile, _TILE_POOLING)), stream)
        _write_data("sound", sound, stream)
    _write_data("overview", _jpeg(spectrogram.shades), stream)
    facts = json.dumps(_facts(source.name, spectrogram, lanes), separators=(",", ":")).replace("<", "\\u003c")
    stream.write(f'<script type="application/json" class="facts">{facts}</script></div>\n')


def _encoded(samples: Floats, encoder: Any) -> Floats:
    try:
        encoder.write(samples.clip(-1, 1))
    except (soundfile.SoundFileError, AssertionError) as error:  # soundfile asserts that all was written
        raise OSError(f"its sound does not fit into the temporary folder {tempfile.gettempdir()}") from error
    return samples


def _tiles(blocks: Iterable[Shades]) -> Iterator[Shades]:
    waiting = np.empty((0, SPEC.bands), np.uint8)
    for block in blocks:
        waiting = np.concatenate((waiting, block))
        while len(waiting) >= _TILE_FRAMES:
            yield waiting[:_TILE_FRAMES]
            waiting = waiting[_TILE_FRAMES:]
    if len(waiting):
        yield waiting


def _jpeg(shades: Shades) -> IO[bytes]:
    """In grey, which is smaller. The page adds the colours."""
    Image.fromarray(np.ascontiguousarray(shades.T[::-1])).save(file := io.BytesIO(), "JPEG", quality=80)
    return file


def _write_data(kind: str, file: IO[bytes], stream: TextIO) -> None:
    file.seek(0)
    stream.write(f'<script type="text/plain" class="{kind}">')
    while chunk := file.read(3 << 16):  # whole groups of three bytes, so that the pieces of base64 join
        stream.write(base64.b64encode(chunk).decode())
    stream.write("</script>\n")


def _facts(name: str, spectrogram: Spectrogram, lanes: list[Lane]) -> dict[str, object]:
    def fields(event: Event) -> list[object]:
        return [event.start, event.end, event.score, printable(event.label), printable(" > ".join(event.path))]

    return {
        "name": name,
        "duration": spectrogram.duration_s,
        "limits": spectrogram.limits,
        "overviewColumn": spectrogram.column_s,
        "tileColumn": _TILE_POOLING / SPEC.frame_rate,
        "tileSpan": _TILE_FRAMES / SPEC.frame_rate,
        "lanes": [
            {"branch": printable(lane.branch), "colour": lane.colour, "rows": [[*map(fields, r)] for r in lane.rows]}
            for lane in lanes
        ],
    }
