"""Mixes scenes whose labels are exact, because every sound in them was placed."""

from collections.abc import Callable, Mapping

import attrs
import numpy as np
from numpy.random import Generator

from seidkit.arrays import Floats
from seidkit.features import ENVELOPE_RATE
from seidkit.ontology import CHIME, MUSIC, SPEECH
from seidkit.training.channel import carried, compress, digitise, handling, levelled, record
from seidkit.training.sources import Sound, Sources
from seidkit.training.synthesis.chance import pick

_COMPRESSED_SHARE = 0.25
_HANDLED_SHARE = 0.22
_LEVELLED_SHARE = 0.15


@attrs.define(eq=False)
class Scene:
    """Samples, and each sound in them with masks that span the whole scene."""

    samples: Floats
    sample_rate: int
    sounds: list[Sound] = attrs.Factory(list)

    @classmethod
    def empty(cls, seconds: float, sample_rate: int) -> "Scene":
        return cls(np.zeros(round(seconds * sample_rate), np.float32), sample_rate)

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.sample_rate

    def place(self, sound: Sound, onset_s: float, gain_db: float = 0) -> float:
        """Adds a sound so that it begins at `onset_s`, which may be negative. Returns when it ends."""
        if not len(on := np.flatnonzero(sound.sure)):
            return onset_s
        shift, ticks = round(onset_s * ENVELOPE_RATE) - int(on[0]), round(self.seconds * ENVELOPE_RATE)
        samples = shifted(sound.samples, shift * self.sample_rate // ENVELOPE_RATE, len(self.samples))
        self.samples += samples * np.float32(10 ** (gain_db / 20))
        sure, possible = (shifted(mask, shift, ticks) for mask in (sound.sure, sound.possible))
        self.sounds.append(attrs.evolve(sound, sure=sure, possible=possible))
        return float(shift + on[-1] + 1) / ENVELOPE_RATE


def shifted(values: np.ndarray, shift: int, count: int) -> np.ndarray:
    out, kept = np.zeros(count, values.dtype), values[max(0, -shift) : max(0, count - shift)]
    out[max(0, shift) : max(0, shift) + len(kept)] = kept
    return out


Channel = tuple[float, float]
"""What a layout asks of the channel: dB above the ambience, and the chance of a room."""


def _sounds(rng: Generator, sources: Sources, scene: Scene) -> Channel:
    """Sounds one after another, some overlapping, with speech among them."""
    at = rng.uniform(-1, 1.5)
    while at < scene.seconds - 0.3:
        label = SPEECH if SPEECH in sources.pools and rng.random() < 0.2 else sources.any_sound(rng)
        end = scene.place(sources.draw(rng, label, rng.uniform(1.2, 5)), at, rng.uniform(-12, 0))
        at = rng.uniform(at, end) + 0.2 if rng.random() < 0.33 else end + rng.uniform(0.1, 1.6)
    if sources.beds and rng.random() < 0.35:
        _lay_bed(rng, sources, scene, rng.uniform(-30, -12))
    return (rng.uniform(14, 42) if rng.random() < 0.85 else rng.uniform(42, 100)), 0.5


def _lay_bed(rng: Generator, sources: Sources, scene: Scene, gain_db: float) -> None:
    """Puts rain, traffic or the like under the whole scene. Whether that counts as an event is left open."""
    sound = sources.draw(rng, pick(rng, sources.beds), scene.seconds)
    if len(on := np.flatnonzero(sound.sure) * (scene.sample_rate // ENVELOPE_RATE)) > ENVELOPE_RATE:
        scene.samples += np.resize(sound.samples[on[0] : on[-1]], len(scene.samples)) * 10 ** (gain_db / 20)
        throughout = np.ones(round(scene.seconds * ENVELOPE_RATE), bool)
        scene.sounds.append(attrs.evolve(sound, sure=~throughout, possible=throughout))


def _lasting(rng: Generator, sources: Sources, scene: Scene) -> Channel:
    """One sound that goes on for longer than a network remembers, often with another over it."""
    sound, at, covered = (
        sources.draw(rng, sources.any_sound(rng), scene.seconds),
        rng.uniform(-2, 0.5),
        rng.random() < 0.6,
    )
    pause = 0 if sound.sure.sum() > 2 * ENVELOPE_RATE else rng.uniform(0.2, 1)
    while at < scene.seconds:
        at = max(at + 0.2, scene.place(sound, at, -8 if covered else 0) + pause)
    if covered:
        label = SPEECH if SPEECH in sources.pools and rng.random() < 0.3 else sources.any_sound(rng)
        scene.place(sources.draw(rng, label, 3), rng.uniform(1, scene.seconds - 1), rng.uniform(-6, 6))
    return rng.uniform(22, 70), 0.3


def _distant(rng: Generator, sources: Sources, scene: Scene) -> Channel:
    """A sound or two of one kind, far away and no louder than what lies around them.

    Half are emergencies, whose tones still stand out. Without the other half, any faint tone would be taken for one.
    """
    label = pick(rng, sources.emergencies) if rng.random() < 0.5 else sources.any_sound(rng)
    for gain_db in (0, rng.uniform(-10, 0))[: 1 + (rng.random() < 0.3)]:
        sound = sources.draw(rng, label, scene.seconds)
        heard = carried(rng, sound, scene.sample_rate) if rng.random() < 0.6 else sound
        scene.place(heard, rng.uniform(-2, 3), gain_db)
    if sources.beds and rng.random() < 0.6:
        _lay_bed(rng, sources, scene, rng.uniform(-10, 3))
    return rng.uniform(0, 18), 0.85


def _mistaken(rng: Generator, sources: Sources, scene: Scene) -> Channel:
    """What the start model took for something else, one excerpt after another."""
    at = rng.uniform(-0.5, 0.5)
    while sources.mistaken and at < scene.seconds - 1:
        sound = sources.play(rng, sources.mistaken.draw(rng), scene.seconds)
        at = scene.place(sound, at, rng.uniform(-6, 0)) + rng.uniform(0.05, 1)
    return rng.uniform(15, 60), 0.4


def _talk(rng: Generator, sources: Sources, scene: Scene) -> Channel:
    """Near and far voices, with a stray sound now and then."""
    at = rng.uniform(-1.5, 2)
    while at < scene.seconds:
        at = scene.place(sources.draw(rng, SPEECH, rng.uniform(1, 6)), at, rng.uniform(-16, 0))
        at += rng.uniform(-0.6, 1.8)
    if sources.sounds and rng.random() < 0.4:
        scene.place(sources.draw(rng, sources.any_sound(rng), 4), rng.uniform(0, scene.seconds), rng.uniform(-14, 0))
    return rng.uniform(16, 48), 0.75


def _meeting(rng: Generator, sources: Sources, scene: Scene) -> Channel:
    """Turns and short remarks, some barely above the room's noise. A turn goes on through its hesitations."""
    at = rng.uniform(-2, 2)
    while at < scene.seconds:
        gain_db, phrases = rng.uniform(-22, 0), rng.integers(1, 5)
        for left in reversed(range(phrases)):
            phrase = sources.draw(rng, SPEECH, 0.3 * 10 ** rng.random())
            end = scene.place(phrase, at, gain_db + rng.normal(0, 3))
            at = end + (rng.uniform(0.05, 0.6) if left else rng.uniform(-0.8, 2.5))
            if left and scene.sounds:
                pause = slice(*(max(0, round(s * ENVELOPE_RATE)) for s in (end, at)))
                scene.sounds[-1].sure[pause] = scene.sounds[-1].possible[pause] = True
    if sources.sounds and rng.random() < 0.5:
        scene.place(sources.draw(rng, sources.any_sound(rng), 2), rng.uniform(0, scene.seconds), rng.uniform(-20, 0))
    return rng.uniform(20, 45), 0.8


def _dialogue(rng: Generator, sources: Sources, scene: Scene) -> Channel:
    """Speech, chimes and music in turn, in a quiet place."""
    labels = [label for label in (SPEECH, SPEECH, SPEECH, SPEECH, CHIME, CHIME, MUSIC) if label in sources.pools]
    at = rng.uniform(-0.5, 1.5)
    while at < scene.seconds:
        label = labels[rng.integers(len(labels))]
        sound = sources.draw(rng, label, scene.seconds if label == MUSIC else rng.uniform(0.6, 4))
        at = scene.place(sound, at, rng.uniform(-10, 0)) + rng.uniform(0.15, 1.3)
    return rng.uniform(30, 65), 0.35


def _music(rng: Generator, sources: Sources, scene: Scene) -> Channel:
    """Music throughout, sometimes under a voice or another sound."""
    at, covered = max(0, rng.uniform(-2, 1.5)), rng.random() < 0.3
    while at < scene.seconds - 1:
        sound = sources.draw(rng, MUSIC, scene.seconds)
        at = scene.place(sound, at, rng.uniform(-16, -4) if covered else 0) + rng.uniform(0.01, 1)
    if covered and (SPEECH in sources.pools or sources.sounds):
        speaks = SPEECH in sources.pools and (not sources.sounds or rng.random() < 0.5)
        scene.place(sources.draw(rng, SPEECH if speaks else sources.any_sound(rng), 4), rng.uniform(0, 5))
    return rng.uniform(22, 75), 0.35


def _calm(rng: Generator, sources: Sources, scene: Scene) -> Channel:
    return 40, 0


LAYOUTS: Mapping[str, Callable[[Generator, Sources, Scene], Channel]] = {
    "sounds": _sounds,
    "lasting": _lasting,
    "distant": _distant,
    "mistaken": _mistaken,
    "talk": _talk,
    "meeting": _meeting,
    "dialogue": _dialogue,
    "music": _music,
    "calm": _calm,
}


def mix_scene(rng: Generator, sources: Sources, seconds: float, layouts: Mapping[str, float]) -> Scene:
    """Draws one of the `LAYOUTS` by the given weights, among those that the corpus can fill."""
    lacks = {"sounds": not sources.sounds, "lasting": not sources.sounds, "music": MUSIC not in sources.pools}
    lacks["talk"] = lacks["meeting"] = lacks["dialogue"] = SPEECH not in sources.pools
    lacks["distant"], lacks["mistaken"] = not sources.emergencies, not sources.mistaken
    weights = np.array([weight * (not lacks.get(name)) for name, weight in layouts.items()], float)
    layout = LAYOUTS[list(layouts)[rng.choice(len(weights), p=weights / weights.sum())]]
    scene = Scene.empty(seconds, sources.sample_rate)
    snr_db, room_share = layout(rng, sources, scene)
    heard = record(rng, sources, scene.samples, snr_db=snr_db, room_share=room_share)
    if rng.random() < _HANDLED_SHARE:
        heard += handling(rng, len(heard), sources.sample_rate) * 10 ** (min(-14, rng.uniform(0, 20) - snr_db) / 20)
    if rng.random() < _LEVELLED_SHARE:
        heard = levelled(rng, heard, sources.sample_rate)
    coded = compress(rng, heard, sources.sample_rate) if rng.random() < _COMPRESSED_SHARE else heard
    scene.samples = digitise(rng, coded)
    if rng.random() < 0.12:
        _silence(scene, slice(round(rng.uniform(0.4, 1) * seconds * ENVELOPE_RATE), None))
    if rng.random() < 0.06:
        _silence(scene, slice(0, round(rng.uniform(0, 0.4) * seconds * ENVELOPE_RATE)))
    return scene


def _silence(scene: Scene, ticks: slice) -> None:
    """Files are padded with zeros, and every stream ends in them."""
    scene.samples.reshape(-1, scene.sample_rate // ENVELOPE_RATE)[ticks] = 0
    for sound in scene.sounds:
        sound.sure[ticks] = sound.possible[ticks] = False


def mix_window(rng: Generator, sources: Sources, sound: Sound, seconds: float) -> Floats:
    """A short window around a loud moment of the sound, through a random channel."""
    count, tick = round(seconds * sources.sample_rate), sources.sample_rate // ENVELOPE_RATE
    energy = np.square(sound.samples[: len(sound.samples) // tick * tick].reshape(-1, tick)).sum(1).cumsum()
    start = int(np.searchsorted(energy, rng.random() * energy[-1])) * tick - int(rng.uniform(0.05, 0.8) * count)
    if rng.random() < 0.7:
        start = max(0, min(start, len(sound.samples) - count))
    snr_db = rng.uniform(12, 35) if rng.random() < 0.6 else rng.uniform(35, 100)
    return digitise(rng, record(rng, sources, shifted(sound.samples, -start, count), snr_db=snr_db, room_share=0.45))
