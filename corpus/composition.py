"""Compose short pieces for General MIDI instruments. Times are in sixteenth notes."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import attrs
import numpy as np

T = TypeVar("T")

MODES = (
    (0, 2, 4, 5, 7, 9, 11),  # major, twice as likely as the others
    (0, 2, 4, 5, 7, 9, 11),
    (0, 2, 3, 5, 7, 8, 10),  # minor
    (0, 2, 3, 5, 7, 8, 11),  # harmonic minor
    (0, 2, 3, 5, 7, 9, 10),  # dorian
    (0, 2, 4, 5, 7, 9, 10),  # mixolydian
    (0, 1, 3, 5, 7, 8, 10),  # phrygian
)
PROGRESSIONS = ((0, 4, 5, 3), (0, 3, 4, 0), (1, 4, 0, 0), (0, 5, 3, 4), (0, 6, 5, 6), (0, 0, 3, 3), (5, 3, 0, 4))
ARPEGGIOS = ((0, 2, 4, 7), (0, 4, 2, 4), (0, 2, 4, 7, 4, 2), (7, 4, 2, 0), (0, 4, 7, 9))
KICK, SNARES, CYMBALS, PERCUSSION = 36, (37, 38, 39, 40), (42, 42, 44, 51, 54, 70), (45, 47, 60, 62, 63, 64, 75)
DRUM_KITS = (0, 8, 16, 24, 25, 32, 40)
BASSES = range(32, 40)
PITCHED = range(112)


@attrs.frozen
class Style:
    """The General MIDI programs that a kind of piece draws on, and how it uses them."""

    leads: Sequence[int]
    backing: Sequence[int]
    basses: Sequence[int]
    tempo_bpm: tuple[int, int]
    note_lengths: Sequence[int]
    lead_octaves: Sequence[int]
    drum_chance: float
    bend_chance: float


# All but the first three share timbres with alarms, so that a detector has to listen for more than a bright tone.
STYLES = {
    "band": Style(PITCHED, range(32), BASSES, (80, 160), (1, 2, 2, 4, 6), (0, 1), 0.9, 0.2),
    "anything": Style(PITCHED, PITCHED, BASSES, (60, 170), (1, 2, 3, 4, 8), (0, 1), 0.5, 0.2),
    "acoustic": Style((0, 1, 6, 24, 25, 46), (0, 4, 24, 25, 46), (0, 32), (60, 140), (2, 2, 4, 6), (0, 1), 0.15, 0),
    "chiptune": Style((80, 80, 81), (80, 81, 87), (38, 39, 80), (110, 180), (1, 1, 2, 2, 4), (1, 2), 0.7, 0.35),
    "electronic": Style(range(80, 104), range(80, 96), (38, 39), (90, 150), (1, 2, 3, 8), (0, 1), 0.85, 0.5),
    "bells": Style(range(8, 15), (0, 8, 10, 11, 46, 89), (32, 46), (70, 140), (2, 2, 4), (1, 2), 0.2, 0),
    "strings": Style((40, 41, 42, 48, 110), (44, 48, 49, 50), (42, 43), (55, 120), (2, 4, 8), (0, 1, 2), 0.1, 0.35),
    "organ": Style(range(16, 24), range(16, 22), (19, 32), (60, 130), (2, 4, 8), (0, 1), 0.3, 0.1),
    "brass": Style(range(56, 68), range(56, 64), (32, 58), (70, 150), (2, 3, 4, 8), (0, 1), 0.5, 0.3),
    "winds": Style(range(68, 80), (0, 24, 46, 48, 71), (32, 70), (60, 140), (1, 2, 4, 8), (1, 2), 0.2, 0.4),
    "choir": Style((52, 53, 54, 85, 91), (52, 53, *range(88, 96)), (43, 89), (55, 100), (4, 8), (0, 1), 0.15, 0.35),
}


class Note(NamedTuple):
    start: float
    length: float
    pitch: int


@attrs.frozen
class Part:
    """What one instrument plays. A part that `bends` slides into its notes and has vibrato."""

    program: int
    notes: Sequence[Note]
    velocity: int
    bends: bool = False
    drums: bool = False


@attrs.frozen
class Piece:
    tempo_bpm: int
    parts: Sequence[Part]


@attrs.frozen
class Harmony:
    """A key, a metre, and the scale degree of each bar's chord."""

    tonic: int
    mode: Sequence[int]
    bar_length: int
    roots: Sequence[int]

    def pitch(self, degree: int, octave: int = 0) -> int:
        return self.tonic + self.mode[degree % 7] + 12 * (degree // 7 + octave)

    def bars(self) -> Iterator[tuple[int, int]]:
        """Each bar's start and root."""
        return ((index * self.bar_length, root) for index, root in enumerate(self.roots))


def compose(rng: np.random.Generator, style: Style, duration_s: float) -> Piece:
    """A melody over chords, usually with bass, in whole bars that come close to `duration_s`."""
    tempo_bpm = int(rng.integers(*style.tempo_bpm))
    harmony = _harmony(rng, duration_s * tempo_bpm / 15)
    backing: Callable[..., Iterator[Note]] = _pick(rng, (_chords, _arpeggio))
    parts = [
        _part(rng, style.leads, _melody(rng, harmony, style), 95, bends=rng.random() < style.bend_chance),
        _part(rng, style.backing, backing(rng, harmony), 70),
    ]
    if rng.random() < 0.75:
        parts.append(_part(rng, style.basses, _bass(rng, harmony), 85))
    if rng.random() < style.drum_chance:
        parts.append(_part(rng, DRUM_KITS, _drums(rng, harmony), 90, drums=True))
    return Piece(tempo_bpm, parts)


def _pick(rng: np.random.Generator, options: Sequence[T]) -> T:
    return options[rng.integers(len(options))]


def _part(rng: np.random.Generator, programs: Sequence[int], notes: Iterator[Note], level: int, **kind: bool) -> Part:
    return Part(_pick(rng, programs), list(notes), level + int(rng.integers(-15, 16)), **kind)


def _harmony(rng: np.random.Generator, length: float) -> Harmony:
    bar_length = _pick(rng, (16, 16, 16, 12))
    roots = np.resize(_pick(rng, PROGRESSIONS), max(2, round(length / bar_length)))
    return Harmony(int(rng.integers(53, 65)), _pick(rng, MODES), bar_length, roots.tolist())


def _rhythm(rng: np.random.Generator, bar_length: int, lengths: Sequence[int]) -> list[tuple[int, int]]:
    """Starts and lengths that fill one bar."""
    edges = np.unique(np.minimum(np.cumsum([0, *rng.choice(lengths, bar_length)]), bar_length))
    return list(zip(edges[:-1].tolist(), np.diff(edges).tolist(), strict=True))


def _melody(rng: np.random.Generator, harmony: Harmony, style: Style) -> Iterator[Note]:
    """Two rhythms in turn, walking through the scale from a note of each bar's chord."""
    rhythms = [_rhythm(rng, harmony.bar_length, style.note_lengths) for _ in range(2)]
    octave, legato = _pick(rng, style.lead_octaves), _pick(rng, (0.6, 0.9, 1.0))
    for index, (bar, root) in enumerate(harmony.bars()):
        degree = (root + _pick(rng, (0, 2, 4))) % 7
        for start, length in rhythms[index % 2]:
            if start == 0 or rng.random() < 0.9:
                yield Note(bar + start, length * legato, harmony.pitch(degree, octave))
            degree = min(max(degree + _pick(rng, (-3, -2, -1, -1, 0, 1, 1, 2, 3)), -2), 9)


def _chords(rng: np.random.Generator, harmony: Harmony) -> Iterator[Note]:
    rhythm = _rhythm(rng, harmony.bar_length, _pick(rng, ((16,), (16,), (4,), (2, 4, 6))))
    voicing = _pick(rng, ((0, 2, 4), (0, 2, 4, 6), (0, 4, 7), (-3, 0, 2)))
    for bar, root in harmony.bars():
        for start, length in rhythm:
            yield from (Note(bar + start, length * 0.95, harmony.pitch((root + 3) % 7 - 3 + step)) for step in voicing)


def _arpeggio(rng: np.random.Generator, harmony: Harmony) -> Iterator[Note]:
    figure, length, octave = _pick(rng, ARPEGGIOS), _pick(rng, (1, 2, 2)), _pick(rng, (-1, 0))
    for bar, root in harmony.bars():
        for index, start in enumerate(range(0, harmony.bar_length, length)):
            yield Note(bar + start, length, harmony.pitch(root + figure[index % len(figure)], octave))


def _bass(rng: np.random.Generator, harmony: Harmony) -> Iterator[Note]:
    rhythm = _rhythm(rng, harmony.bar_length, _pick(rng, ((16,), (8,), (4,), (2,), (2, 3, 6))))
    steps = [0, *rng.choice((0, 0, 2, 4, 7), len(rhythm) - 1).tolist()]
    for bar, root in harmony.bars():
        for (start, length), step in zip(rhythm, steps, strict=True):
            yield Note(bar + start, length * 0.9, harmony.pitch(root + step, -2))


def _drums(rng: np.random.Generator, harmony: Harmony) -> Iterator[Note]:
    length = harmony.bar_length
    pattern = {
        KICK: _pick(rng, ((0, 8), (0, 4, 8, 12), (0, 6, 10), (0, 3, 8, 11))),
        _pick(rng, SNARES): _pick(rng, ((4, 12), (4, 12), (8,), (4, 7, 12))),
        _pick(rng, CYMBALS): range(0, length, _pick(rng, (1, 2, 2, 4))),
        _pick(rng, PERCUSSION): rng.choice(length, rng.integers(4), replace=False).tolist(),
    }
    for bar, _ in harmony.bars():
        yield from (Note(bar + start, 1, drum) for drum in pattern for start in pattern[drum] if start < length)
