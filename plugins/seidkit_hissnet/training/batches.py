"""One step's audio and targets: some scenes and one episode, cut into chunks of 0.96 s."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from seidkit.arrays import Floats
from seidkit.features import ENVELOPE_RATE, log_mel
from seidkit.ontology import MUSIC, ROOT
from seidkit.training.episodes import draw_episode
from seidkit.training.recipe import Data
from seidkit.training.scenes import Scene, mix_scene
from seidkit.training.sources import Sound, Sources
from seidkit.training.teacher import PATCH_S, Teacher
from seidkit.training.twins import twin
from seidkit_hissnet.training.options import FEATURES, STEP_FRAMES, TRACK_FRAMES, Options, tracks_of

CHUNKS_PER_SCENE = 8
CHUNK_FRAMES = round(PATCH_S * FEATURES.frame_rate)
ROWS_PER_STEP = STEP_FRAMES // TRACK_FRAMES
_TICKS_PER_ROW = round(TRACK_FRAMES * ENVELOPE_RATE / FEATURES.frame_rate)
_DOUBT = 0.2
_ONSET_ROWS = np.arange(-3, 14)
"""The rows, around a sound's first, on which it depends whether a stream announces it in time."""


class Batches:
    """Makes the batch that `Learner` takes. A *stretch* is a window of the episode or a sound within a scene."""

    def __init__(self, sources: Sources, data: Data, options: Options, teacher: Teacher | None) -> None:
        self.sources, self.options, self.teacher = sources, options, teacher
        tree = sources.tree
        self.tracks = tracks_of(tree)
        self.track_weights = np.array([options.track_weights.get(track, 1) for track in self.tracks], np.float32)
        self.labels = {label: index for index, label in enumerate(tree.labels)}
        self.speakers = {name: index for index, name in enumerate(sources.speakers)}
        self.levels = max(3, *map(tree.level, tree.labels))
        self.sounding = {label: [tree.covers(track, label) for track in self.tracks] for label in tree.labels}
        self.sounding |= {label: [track == ROOT for track in self.tracks] for label in data.unsure}
        unsure = {label: tree.children(label) for label in tree.labels} | dict(data.unsure)
        self.unsure = {k: [any(tree.covers(n, t) for n in nodes) for t in self.tracks] for k, nodes in unsure.items()}
        self.rivals = np.array([not sources.kind(track) for track in self.tracks])
        """The tracks that a labelled sound rules out. When the teacher hears one there, it is mostly mistaken."""
        self.taught = teacher.classes_under(self.tracks, tree, data.tree) > 0 if teacher else None

    def __call__(self, rng: Generator) -> dict[str, np.ndarray]:
        options = self.options
        scenes = [
            mix_scene(rng, self.sources, CHUNKS_PER_SCENE * PATCH_S, options.layouts) for _ in range(options.scenes)
        ]
        early = rng.integers(STEP_FRAMES * FEATURES.hop, size=options.twins)
        scenes += [twin(rng, scene, int(samples)) for scene, samples in zip(scenes, early, strict=False)]
        episode = draw_episode(
            rng, self.sources, options.episodes, ways=options.ways, shots=options.shots, seconds=PATCH_S
        )
        audio = [np.array([scene.samples for scene in scenes]), episode.windows.reshape(-1, episode.windows.shape[-1])]
        frames = np.concatenate([chunks(samples) for part in audio for samples in part])
        count = len(scenes) * CHUNKS_PER_SCENE
        batch = {"frames": _masked(rng, frames), "nodes": episode.nodes(self.levels)}
        batch["links"] = np.array([index % CHUNKS_PER_SCENE > 0 and index < count for index in range(len(frames))], "f")
        batch["early_rows"] = np.round(early / (TRACK_FRAMES * FEATURES.hop)).astype(np.int64)
        logits: Sequence[Floats | None] = [None] * len(scenes)
        if self.teacher:
            batch["embeddings"], batch["logits"] = map(np.concatenate, zip(*map(self.teacher, audio), strict=True))
            logits = np.split(batch["logits"][:count], len(scenes))
        batch["targets"], batch["weights"] = map(np.array, zip(*map(self.targets, scenes, logits), strict=True))
        ways = [
            (label, name)
            for label, name in zip(episode.labels, episode.speakers, strict=True)
            for _ in range(options.shots + 1)
        ]
        return batch | self._stretches(rng, scenes, ways)

    def targets(self, scene: Scene, logits: Floats | None = None) -> tuple[Floats, Floats]:
        """Returns the tracks' targets and their weights in the loss, as (rows, tracks)."""
        targets = np.zeros((round(scene.seconds * FEATURES.frame_rate) // TRACK_FRAMES, len(self.tracks)), np.float32)
        doubted, labelled = np.zeros((2, *targets.shape), bool)
        music = np.zeros(len(targets), bool)
        emphasis = np.ones((len(targets), 1), np.float32)
        for sound in scene.sounds:
            sure, possible, tracks = _rows(sound.sure), _rows(sound.possible) > 0, np.array(self.sounding[sound.label])
            targets = np.maximum(targets, sure[:, None] * tracks)
            doubted |= (possible & (sure == 0))[:, None] & tracks | possible[:, None] & np.array(
                self.unsure[sound.label]
            ) & ~tracks
            labelled |= tracks & sound.sure.any()
            if sound.label in self.labels and not self.sources.kind(sound.label):
                labelled |= (sure > 0)[:, None] & self.rivals
            if first := np.argmax(sure > 0):
                emphasis[(first + _ONSET_ROWS).clip(0, len(targets) - 1)] = self.options.onset_weight
            music |= possible & (self.sources.kind(sound.label) == MUSIC)
        if logits is not None and self.taught is not None:
            # Recordings hold more than their label says. Where the teacher hears it, its absence is not taught.
            heard = (logits > np.log(_DOUBT / (1 - _DOUBT))).astype("f") @ self.taught.T > 0
            doubted |= heard.repeat(len(targets) // len(heard), 0) & ~labelled & ~music[:, None]
        weights = (~doubted | (targets > 0)) * np.where(music[:, None] & (targets == 0), 2, 1)
        return targets, weights.astype(np.float32) * emphasis * self.track_weights

    def _stretches(self, rng: Generator, scenes: list[Scene], ways: list[tuple[str, str]]) -> dict[str, np.ndarray]:
        """`pooling` weighs all the batch's top vectors for each stretch; the episode's stretches come first."""
        per_chunk = CHUNK_FRAMES // STEP_FRAMES
        per_scene = CHUNKS_PER_SCENE * per_chunk
        spans = [(len(scenes) * per_scene + index * per_chunk, np.ones(per_chunk, "f")) for index in range(len(ways))]
        names, alone = list(ways), [True] * len(ways)
        for index, scene in enumerate(scenes):
            for sound in scene.sounds:
                weights = _heard_so_far(rng, sound)
                if sound.label in self.labels and weights.sum() > 0.1:
                    others = sum(_steps(other.sure) for other in scene.sounds if other is not sound)
                    spans.append((index * per_scene + 1, weights))  # a vector describes the step before it
                    names.append((sound.label, sound.speaker))
                    alone.append((weights * others).sum() < 0.25 * weights.sum())
        pooling = np.zeros((len(spans), len(scenes) * per_scene + len(ways) * per_chunk), np.float32)
        for row, (first, weights) in zip(pooling, spans, strict=True):
            row[first : first + len(weights)] = weights / weights.sum()
        labels = np.array([self.labels[label] for label, _ in names])
        speakers = np.array([self.speakers.get(name, -1) for _, name in names])
        return {"pooling": pooling, "labels": labels, "speakers": speakers, "alone": np.array(alone)}


def chunks(samples: Floats) -> Floats:
    """Log-mel frames as (chunks, frames, bands)."""
    return log_mel(samples, FEATURES)[:-1].reshape(-1, CHUNK_FRAMES, FEATURES.bands)


def _rows(mask: np.ndarray) -> Floats:
    return np.asarray(mask.reshape(-1, _TICKS_PER_ROW).mean(1), np.float32)


def _steps(mask: np.ndarray) -> Floats:
    return np.asarray(_rows(mask).reshape(-1, ROWS_PER_STEP).mean(1)[:-1])


def _heard_so_far(rng: Generator, sound: Sound) -> Floats:
    """A stream names a sound while it grows, so a third of the stretches end early."""
    weights = _steps(sound.sure)
    if rng.random() < 0.33:
        weights[np.argmax(weights > 0) + rng.integers(2, 7) :] = 0
    return weights


def _masked(rng: Generator, frames: Floats) -> Floats:
    """Flattens a few neighbouring bands in some runs of chunks, so that no answer rests on one band."""
    for first in range(0, len(frames), CHUNKS_PER_SCENE):
        if rng.random() < 0.25:
            low = rng.integers(FEATURES.bands - 6)
            bands = frames[first : first + CHUNKS_PER_SCENE, :, low : low + rng.integers(2, 7)]
            bands[:] = bands.mean(2, keepdims=True)
    return frames
