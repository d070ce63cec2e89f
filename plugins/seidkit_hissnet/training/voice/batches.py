"""A few views of each of many voices. A voice whose pitch and formants are shifted counts as another voice."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from seidkit.arrays import Floats
from seidkit.errors import TrainingError, suggestion
from seidkit.features import log_mel
from seidkit.training.corpus import Clip, Waves
from seidkit.training.progress import tracked
from seidkit.training.sources import Sources
from seidkit_hissnet.training.options import FEATURES
from seidkit_hissnet.training.voice.acoustics import FORMANT_SPREAD, LEAD_FRAMES, PITCH_SPREAD, Channels, warped
from seidkit_hissnet.training.voice.options import Options
from seidkit_hissnet.training.voice.speakers import Voices, source_of
from seidkit_hissnet.training.voice.teacher import VoiceTeacher
from seidkit_hissnet.voices import PIECE_FRAMES

VIEWS = 3
_TAUGHT_VIEWS = 2
_UNNAMED_WEIGHT = 0.3
"""A recording without a speaker teaches less: it has one session, and its speaker may be in the batch twice."""


class VoiceBatches:
    """Keeps the log-mel of every voice in memory, at 46 MB an hour."""

    def __init__(self, rng: Generator, voices: Voices, sources: Sources, options: Options) -> None:
        self._options, self.shares = options, _shares(voices, sources.waves, options)
        self._frames = [_frames(clips, sources.waves) for clips in tracked(list(voices.values()), "Log-mel")]
        self._channels = Channels(rng, sources, options.channels)
        self.teacher: VoiceTeacher | None = None
        """It hears each altered voice anew, but not the channel, so there are no answers to learn by heart."""

    def __call__(self, rng: Generator) -> dict[str, np.ndarray]:
        options, count = self._options, min(self._options.voices, len(self._frames))
        voices = rng.choice(len(self._frames), count, replace=False, p=self.shares)
        frames = np.array([_views(rng, self._frames[voice]) for voice in voices], np.float32)
        some = rng.random(count) < options.warped
        formants = some * rng.uniform(-FORMANT_SPREAD, FORMANT_SPREAD, count)
        pitches = formants + some * rng.uniform(-PITCH_SPREAD, PITCH_SPREAD, count)
        # Nobody speaks at one pitch on every day, but most of the corpus's speakers were heard on only one.
        moods = rng.normal(0, options.wavering, (count, VIEWS))
        frames = warped(frames, np.exp(formants[:, None] + moods / 6), np.exp(pitches[:, None] + moods))
        heard = self._channels(rng, np.concatenate(frames), filtered=options.filtered, noisy=options.noisy)
        batch = {"frames": heard.reshape(count, VIEWS, PIECE_FRAMES, FEATURES.bands)}
        if self.teacher:
            batch["taught"] = self.teacher(np.concatenate(frames[:, :_TAUGHT_VIEWS])).reshape(count, _TAUGHT_VIEWS, -1)
        return batch


def _frames(clips: Sequence[Clip], waves: Waves) -> Floats:
    """One clip after another at the same level, with those of a session together."""
    parts = (log_mel(waves.read(clip), FEATURES) for clip in sorted(clips, key=lambda clip: clip.group))
    return np.concatenate([(part - part.max(initial=-np.inf)).clip(-24).astype(np.float16) for part in parts])


def _views(rng: Generator, frames: Floats) -> Floats:
    """Pieces that lie far apart, so that they share no words and as few sessions as they can."""
    spacing = len(frames) / VIEWS
    starts = (rng.random() * VIEWS + np.arange(VIEWS)) * spacing + rng.random(VIEWS) * max(0, spacing - PIECE_FRAMES)
    places = starts.astype(int)[:, None] + np.arange(LEAD_FRAMES + PIECE_FRAMES)
    return np.asarray(frames.take(places, 0, mode="wrap"))


def _shares(voices: Voices, waves: Waves, options: Options) -> Floats:
    """A voice or a source with much audio is drawn more often, but by less than that audio's length."""
    lengths = np.array([sum(map(waves.length, clips)) for clips in voices.values()], float)
    weights = lengths**0.6 * [1 if clips[0].speaker else _UNNAMED_WEIGHT for clips in voices.values()]
    names, sources = np.unique([source_of(voice) for voice in voices], return_inverse=True)
    for name in sorted(options.emphasis.keys() - {*names}):
        raise TrainingError(f"model.emphasis names {name!r}, which begins no speaker's id{suggestion(name, [*names])}")
    weights *= (np.bincount(sources, weights) ** -0.3 * [options.emphasis.get(name, 1) for name in names])[sources]
    return np.asarray(weights / weights.sum())
