"""Windows of speech, each with its speaker. A voice at another speed counts as another speaker."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.random import Generator

from seidkit.arrays import Floats
from seidkit.training.corpus import Clip
from seidkit.training.progress import tracked
from seidkit.training.scenes import mix_window
from seidkit.training.sources import Sources, at_speed
from seidkit.training.teacher import PATCH_S
from seidkit_hissnet.training.batches import chunks
from seidkit_hissnet.training.voice.teacher import VoiceTeacher

SPEEDS = (0.87, 1.0, 1.14)
_TAUGHT_S = 4.8


class VoiceBatches:
    """A speaker with much audio is drawn more often, but by less than that audio's length."""

    def __init__(self, sources: Sources, examples: int) -> None:
        self.sources, self._examples = sources, examples
        self.clips = [clip for clips in sources.speakers.values() for clip in clips]
        self._speakers = np.repeat(np.arange(len(sources.speakers)), list(map(len, sources.speakers.values())))
        lengths = np.array([sources.waves.length(clip) for clip in self.clips], float)
        weights = lengths * np.bincount(self._speakers, lengths)[self._speakers] ** -0.35
        self._shares = weights / weights.sum()
        self.classes = len(SPEEDS) * len(sources.speakers)
        self.taught: Floats | None = None

    def learn_from(self, teacher: VoiceTeacher, size: int, cache: Path) -> None:
        """The targets are the teacher's vectors of the clean clips, along their `size` principal axes."""
        if not cache.exists() or len(np.load(cache)) != len(self.clips):
            groups = [self.clips[first : first + 32] for first in range(0, len(self.clips), 32)]
            np.save(cache, np.concatenate([self._teach(teacher, group) for group in tracked(groups, "Teacher")]))
        vectors = np.load(cache)
        vectors -= vectors.mean((0, 1))
        flat = vectors.reshape(-1, vectors.shape[-1])
        self.taught = vectors @ np.linalg.eigh(flat.T @ flat)[1][:, -size:]

    def _teach(self, teacher: VoiceTeacher, clips: Sequence[Clip]) -> Floats:
        clean = [self.sources.waves.read(clip, 0, round(_TAUGHT_S * self.sources.sample_rate)) for clip in clips]
        vectors: Floats = teacher([at_speed(samples, speed) for samples in clean for speed in SPEEDS])
        return vectors.reshape(len(clips), len(SPEEDS), -1)

    def __call__(self, rng: Generator) -> dict[str, np.ndarray]:
        pieces = int(rng.integers(1, 3))
        clips = rng.choice(len(self.clips), self._examples // pieces, p=self._shares)
        speeds = rng.integers(len(SPEEDS), size=len(clips))
        frames = [self._window(rng, self.clips[c], SPEEDS[s], pieces) for c, s in zip(clips, speeds, strict=True)]
        batch = {"frames": np.array(frames), "speakers": self._speakers[clips] * len(SPEEDS) + speeds}
        return batch if self.taught is None else batch | {"taught": self.taught[clips, speeds]}

    def _window(self, rng: Generator, clip: Clip, speed: float, pieces: int) -> Floats:
        sound = self.sources.excerpt(rng, clip, pieces * PATCH_S + 0.3, speed)
        return chunks(mix_window(rng, self.sources, sound, pieces * PATCH_S))
