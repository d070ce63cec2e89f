"""Mixes lab dialogues from the clips that a recipe holds back, to choose settings on. Needs the `train` extra.

    python benchmarks/dialogues_validation.py recipes/cnn14.toml runs/dialogues

It writes three folders for `dialogues.py`. `plain` only adds noise; `microphone` also colours the sound; `room` also
plays it through an impulse response. The labels are those of the dry sounds, and the files are Opus.
"""

import argparse
import csv
from collections.abc import Iterator
from pathlib import Path

import attrs
import numpy as np
import soundfile
from numpy.random import Generator

from seidkit import formats
from seidkit.arrays import Floats
from seidkit.events import Event
from seidkit.features import ENVELOPE_RATE, envelope
from seidkit.training.activity import bridged, runs
from seidkit.training.channel import ambience, record
from seidkit.training.material import gather
from seidkit.training.recipe import Recipe
from seidkit.training.scenes import Scene
from seidkit.training.sources import Sound, Sources
from seidkit.training.synthesis.chance import pick
from seidkit_cnn14.training.mixing import trimmed

RATE = 16_000
TICK = RATE // ENVELOPE_RATE
CONDITIONS = ("plain", "microphone", "room")


def labelled(label: str, samples: Floats) -> Sound:
    """Marks each 5 ms that lies within 30 dB of the loudest 50 ms."""
    samples = np.pad(samples, (0, 10 * TICK))
    power = 10 ** (envelope(samples, TICK) / 1000)
    loudest = np.convolve(power, np.full(10, 0.1), "valid").max()
    return Sound(label, "", samples / np.float32(loudest**0.5), power > loudest / 1000, power > loudest / 1000)


def phrases(samples: Floats) -> Iterator[Sound]:
    """The speech between pauses of a clean clip, with no pause of 0.3 s in it."""
    whole = labelled("speech", samples)
    for start, end in runs(bridged(whole.sure, 40)):
        if start > 2 and end < len(whole.sure) - 12 and 0.3 <= (end - start) / ENVELOPE_RATE <= 5:
            sound = labelled("speech", whole.samples[max(0, start - 20) * TICK : (end + 20) * TICK])
            clean = np.quantile(envelope(whole.samples[: start * TICK], TICK), 0.3) < -3800
            if clean and len(runs(bridged(sound.sure, 59))) == 1 and np.abs(sound.samples).max() > 0.7:
                yield sound


@attrs.frozen
class Voice:
    """One speaker's phrases: those that could be a wake word, and the others."""

    short: list[Sound]
    long: list[Sound]


def voices(sources: Sources) -> Iterator[Voice]:
    for clips in sources.speakers.values():
        found = [sound for clip in clips for sound in phrases(sources.waves.read(clip))]
        voice = Voice(*([s for s in found if (len(s.samples) > 1.2 * RATE) == long] for long in (False, True)))
        if voice.short and len(voice.long) >= 3:
            yield voice


def excerpt(rng: Generator, sources: Sources, label: str, most_s: float) -> Sound:
    """Each group of recordings is as likely as any other, but rendered music is left out."""
    clips = [clip for clip in sources.pools[label].clips if "fluidsynth" not in clip.path.parts]
    group, count = pick(rng, sorted({clip.group for clip in clips})), round(most_s * RATE)
    clip = pick(rng, [clip for clip in clips if clip.group == group])
    offset = int(rng.integers(max(1, sources.waves.length(clip) - count))) * (label == "music")
    return labelled(label, sources.waves.read(clip, offset, count))


def asking(rng: Generator, user: Voice) -> Iterator[tuple[float, Sound]]:
    """Each sound, and the pause before it. One request in five has a pause in it."""
    first, second, *_ = rng.permutation(len(user.long))
    yield rng.uniform(0.5, 2), pick(rng, user.short)
    yield rng.uniform(0.4, 1.7), user.long[first]
    if rng.random() < 0.2:
        yield rng.uniform(0.35, 1), user.long[second]


def answering(rng: Generator, device: Voice, sources: Sources) -> Iterator[tuple[float, Sound]]:
    pause = rng.uniform(0.5, 2.5)
    if rng.random() < 0.5:
        yield pause, excerpt(rng, sources, "chime", 2.5)
        pause = rng.uniform(0.2, 1)
    for index in rng.permutation(len(device.long))[: rng.integers(1, 4)]:
        yield pause, device.long[index]
        pause = rng.uniform(0.35, 0.9)
    if (chance := rng.random()) < 0.75:
        label, most_s = ("music", rng.uniform(6, 15)) if chance < 0.55 else ("chime", 2.5)
        yield rng.uniform(0.2, 1.5), excerpt(rng, sources, label, most_s)


def dialogue(
    rng: Generator, turns: list[tuple[float, Sound]], sources: Sources, condition: str
) -> tuple[Floats, list[Event]]:
    scene, events, end = Scene.empty(70, RATE), [], 0.0
    for pause_s, sound in turns:
        start = round((end + pause_s) * ENVELOPE_RATE) / ENVELOPE_RATE
        end = scene.place(trimmed(sound, int(rng.integers(20)), RATE), start, rng.uniform(-8, 0))
        events.append(Event(sound.label, start, end))
    dry, snr_db = scene.samples[: round((end + rng.uniform(0.3, 2)) * RATE)], rng.uniform(38, 65)
    if condition == "plain":
        wet = dry + ambience(rng, sources, len(dry)) * 10 ** (-snr_db / 20)
    else:
        wet = record(rng, sources, dry, snr_db=snr_db, room_share=condition == "room")
    return wet * 10 ** (rng.uniform(-30, -2) / 20) / np.abs(wet).max(), events


def write(folder: Path, sources: Sources, count: int, seed: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    annotations, responses, cast = {}, [("filename", "response_s")], list(voices(sources))
    for number in range(count):
        rng, name = np.random.default_rng([seed, CONDITIONS.index(folder.name), number]), f"{number:02}.opus"
        user, device = (cast[index] for index in rng.permutation(len(cast))[:2])
        request = list(asking(rng, user))
        samples, events = dialogue(rng, [*request, *answering(rng, device, sources)], sources, folder.name)
        annotations[name] = events
        responses.append((name, f"{events[len(request)].start - events[len(request) - 1].end:.3f}"))
        soundfile.write(folder / name, samples, RATE, "OPUS", format="OGG")
    with (folder / "events.tsv").open("w", newline="") as file:
        formats.write(annotations, file, "dcase")
    with (folder / "latency.csv").open("w", newline="") as file:
        csv.writer(file).writerows(responses)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("recipe", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--count", type=int, default=64)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    held_back = gather(Recipe.load(options.recipe).data, RATE).validation
    for name in CONDITIONS:
        write(options.output / name, held_back, options.count, options.seed)
