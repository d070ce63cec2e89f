"""Render the synthetic part of the training data: text-to-speech, and music composed at random.

Needs the programs espeak-ng, flite and fluidsynth, a General MIDI soundfont, and the packages mido and piper-tts.
"""

import argparse
import csv
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

import attrs
import numpy as np
import performance
import soundfile
from composition import STYLES, compose
from recording import SAMPLE_RATE
from voices import LICENCES, all_voices

from seidkit.arrays import Floats

COLUMNS = ("path", "start", "end", "label", "speaker", "group", "source", "licence")
PIECES = 300
PIECE_S = 9.5


@attrs.frozen
class Clip:
    samples: Floats
    label: str
    group: str
    source: str
    licence: str


def speech(rng: np.random.Generator) -> Iterator[Clip]:
    """Utterances of each voice, until it has had its time."""
    for voice in all_voices(rng):
        spoken = 0
        while spoken < voice.total_s * SAMPLE_RATE:
            samples = voice.utter(rng)
            spoken += len(samples)
            yield Clip(samples, voice.label, f"{voice.source}:{voice.name}", voice.source, LICENCES[voice.source])


def music(rng: np.random.Generator, soundfont: Path) -> Iterator[Clip]:
    """Pieces of each style in turn."""
    for index, name in zip(range(PIECES), itertools.cycle(STYLES)):
        samples = performance.perform(rng, compose(rng, STYLES[name], PIECE_S), soundfont)
        yield Clip(samples, "music", f"{name}:{index}", "fluidsynth", performance.LICENCE)


def write(clips: Iterable[Clip], folder: Path) -> None:
    """Write a file per clip and then the manifest, so that a folder with a manifest is complete."""
    manifest = folder / "manifest.csv"
    manifest.unlink(missing_ok=True)
    rows = [_save(clip, folder, f"{clip.source}/{index:04}.flac") for index, clip in enumerate(clips)]
    with manifest.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows([COLUMNS, *rows])


def _save(clip: Clip, folder: Path, path: str) -> tuple[str, ...]:
    (folder / path).parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(folder / path, clip.samples, SAMPLE_RATE)
    end_s = len(clip.samples) * 100 // SAMPLE_RATE / 100  # Rounded down, to stay within the file.
    return path, "0.00", f"{end_s:.2f}", clip.label, "", clip.group, clip.source, clip.licence


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the FLAC files and manifest.csv go")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--soundfont", type=Path, default=performance.SOUNDFONT, help="the FluidR3 GM soundfont")
    options = parser.parse_args()
    if not options.soundfont.is_file():
        parser.error(f"{options.soundfont} is missing; install the FluidR3 GM soundfont or pass --soundfont")
    speech_rng, music_rng = np.random.default_rng(options.seed).spawn(2)
    write(itertools.chain(speech(speech_rng), music(music_rng, options.soundfont)), options.folder)


if __name__ == "__main__":
    main()
