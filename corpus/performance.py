"""Play a composed piece on fluidsynth."""

from collections.abc import Iterator
from pathlib import Path

import mido
import numpy as np
from composition import Note, Part, Piece
from recording import SAMPLE_RATE, record

from seidkit.arrays import Floats

SOUNDFONT = Path("/usr/share/sounds/sf2/FluidR3_GM.sf2")
LICENCE = "MIT (FluidR3 GM soundfont)"
TICKS_PER_SIXTEENTH = 120
DRUM_CHANNEL = 9
MODULATION, REVERB = 1, 91
# Rendering at twice the final rate keeps the aliases of high notes out.
OPTIONS = ("-niq", "-r", 2 * SAMPLE_RATE, "-O", "float", "-C", 0, "-o", "synth.dynamic-sample-loading=1")

Timed = tuple[float, mido.Message]


def perform(rng: np.random.Generator, piece: Piece, soundfont: Path = SOUNDFONT) -> Floats:
    """The audio of `piece`, with a player's unevenness, up to half a second after its last note."""

    def command(path: Path) -> list[object]:
        midi.save(path.with_suffix(".mid"))
        return ["fluidsynth", *OPTIONS, "-F", path, soundfont, path.with_suffix(".mid")]

    midi = _midi(rng, piece)
    samples = record(command)[: round((midi.length + 0.5) * SAMPLE_RATE)]
    samples[-SAMPLE_RATE // 10 :] *= np.linspace(1, 0, SAMPLE_RATE // 10)
    return samples


def _midi(rng: np.random.Generator, piece: Piece) -> mido.MidiFile:
    timed = [message for channel, part in enumerate(piece.parts) for message in _messages(rng, part, channel)]
    timed.sort(key=lambda pair: pair[0])
    waits = np.diff([round(time * TICKS_PER_SIXTEENTH) for time, _ in timed], prepend=0).tolist()
    track = mido.MidiTrack([mido.MetaMessage("set_tempo", tempo=mido.bpm2tempo(piece.tempo_bpm))])
    track.extend(message.copy(time=wait) for wait, (_, message) in zip(waits, timed, strict=True))
    return mido.MidiFile(ticks_per_beat=4 * TICKS_PER_SIXTEENTH, tracks=[track])


def _messages(rng: np.random.Generator, part: Part, channel: int) -> Iterator[Timed]:
    channel = DRUM_CHANNEL if part.drums else channel
    yield 0, mido.Message("program_change", channel=channel, program=part.program)
    for control in (REVERB, MODULATION) if part.bends else (REVERB,):
        yield 0, mido.Message("control_change", channel=channel, control=control, value=int(rng.integers(110)))
    for note in part.notes:
        velocity = part.velocity + int(rng.integers(-10, 11))
        yield (
            note.start + rng.uniform(0, 0.08),
            mido.Message("note_on", channel=channel, note=note.pitch, velocity=velocity),
        )
        yield note.start + note.length, mido.Message("note_off", channel=channel, note=note.pitch)
        if part.bends and note.length >= 2 and rng.random() < 0.6:
            yield from _slide(rng, note, channel)


def _slide(rng: np.random.Generator, note: Note, channel: int) -> Iterator[Timed]:
    """Reach the note's pitch from up to a whole tone away."""
    depth, length = rng.choice((-8000, -4000, 8000)), note.length * rng.uniform(0.2, 0.8)
    for done in np.linspace(0, 1, 16):
        yield note.start + done * length, mido.Message("pitchwheel", channel=channel, pitch=int(depth * (1 - done)))
