"""Cuts the seconds that are kept from a recording."""

import io

import attrs
import numpy as np
import soundfile
from gathering.sound_table import Recording

from seidkit.arrays import Floats
from seidkit.audio import read_audio

SAMPLE_RATE = 16_000
SOUND_S = 10
MIN_S = {"music": 6, "background": 4}
LASTING_S = {"music": 30, "background": 30}
_QUIET = 0.003


@attrs.frozen(eq=False)
class Excerpt:
    recording: Recording
    samples: Floats
    artist: str

    @property
    def group(self) -> str:
        """What must stay on one side of a validation split: an artist's music, or the takes of one sound."""
        if self.recording.label == "music":
            return f"artist:{self.artist.lower() or self.recording.source.name}"
        return self.recording.group


def cut(recording: Recording) -> Excerpt:
    """The middle of music and ambience, or the start of a sound, without silence at its ends."""
    content, count = recording.file.read_bytes(), LASTING_S.get(recording.label, SOUND_S) * SAMPLE_RATE
    samples = read_audio(io.BytesIO(content), to_rate=SAMPLE_RATE)
    first = max(0, len(samples) - count) // 2 if recording.label in LASTING_S else 0
    artist = soundfile.SoundFile(io.BytesIO(content)).artist.strip() if recording.label == "music" else ""
    return Excerpt(recording, _trimmed(samples[first : first + count]), artist)


def _trimmed(samples: Floats) -> Floats:
    peak = np.abs(samples).max(initial=0)
    heard = np.flatnonzero(np.abs(samples) > _QUIET * peak)
    return samples[heard[0] : heard[-1] + 1] * (0.7 / peak) if len(heard) else samples[:0]
