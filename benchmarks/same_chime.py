"""Is a doorbell or chime, enrolled from three plays, named in another room with noise, while all others are not?

    python benchmarks/same_chime.py                             # the corpus's, and newly synthesised: for tuning
    python benchmarks/same_chime.py --theme                     # tunes that share their key and instrument
    python benchmarks/same_chime.py --test ../shared/data/test  # the test clips: for reporting only

Each sound is enrolled alone, from one room at 25 to 35 dB over its ambience. It is then heard in other rooms at 10 to
20 dB, as is every other sound. Rooms and ambience are always those that training holds back.
`--set PITCH_RADIUS=1.1` tries another value of a constant in seidkit/personal/matching.py or tunes.py.
"""

import argparse
import csv
import warnings
from pathlib import Path

import numpy as np
from held_back import RATE, RECIPE
from new_kinds import set_constant
from scipy.signal import fftconvolve

import seidkit
from seidkit.audio import read_audio
from seidkit.errors import EnrolmentError
from seidkit.personal import EnrolmentWarning
from seidkit.training.channel import ambience
from seidkit.training.corpus import ROOM
from seidkit.training.material import gather
from seidkit.training.recipe import Recipe
from seidkit.training.synthesis import SYNTHESISERS
from seidkit.training.synthesis.resonator import HARMONIC, draw_modes, strike, tune
from seidkit.training.synthesis.timing import arrange

LABELS = ("doorbell", "chime")
REPLAYS = 5


def test_sounds(data):
    with (data / "sounds" / "clips.csv").open(newline="") as file:
        rows = {row["group"]: row for row in csv.DictReader(file) if row["label"] in LABELS}
    return [(row["label"], read_audio(data / "sounds" / row["filename"], to_rate=RATE)) for row in rows.values()]


def corpus_sounds(rng, material):
    """The held-back ones come first. They are few, and nothing that tells one pitch from another is trained."""
    pools = [part.pools[k] for part in (material.validation, material.training) for k in LABELS if k in part.pools]
    clips = list({clip.group: clip for pool in pools for clip in pool.clips}.values())[:40]
    real = [(clip.label, material.training.waves.read(clip)) for clip in clips]
    return real + [("doorbell", SYNTHESISERS["doorbell"](rng, RATE)) for _ in range(15)]


def theme_sounds(rng):
    """As a desktop's sound theme has them: short tunes on one instrument, from one pentatonic scale."""
    modes = draw_modes(rng, HARMONIC, 0.3, 0.5)
    notes = [strike(rng, tune(modes, 440 * 2 ** (step / 12)), 0.1, RATE) for step in (0, 2, 4, 7, 9, 12, 14, 16)]
    tunes = [[notes[n] for n in rng.integers(len(notes), size=rng.integers(3, 9))] for _ in range(25)]
    return [("chime", arrange(one, np.arange(len(one)) * rng.uniform(0.1, 0.35), RATE)) for one in tunes]


def play(rng, sources, sound, room, snr_db):
    """`snr_db` is that of the sound's loudest 50 ms."""
    wet = fftconvolve(np.pad(sound[: 5 * RATE], (rng.integers(RATE // 2, RATE), RATE // 2)), room[:RATE])[: 7 * RATE]
    loudest = np.sqrt(fftconvolve(wet**2, np.full(RATE // 20, 20 / RATE)).max())
    mix = wet / loudest + ambience(rng, sources, len(wet)) * 10 ** (-snr_db / 20)
    return (mix * 10 ** (rng.uniform(-25, -6) / 20) / np.abs(mix).max()).astype(np.float32)


def takes(rng, sources, sound):
    """Three plays in one room, and the replays in others."""
    clips = sources.pools[ROOM].clips
    home, *others = (sources.waves.read(clips[n]) for n in rng.permutation(len(clips)))
    others = (others * REPLAYS)[:REPLAYS]
    plays = [play(rng, sources, sound, home, rng.uniform(25, 35)) for _ in range(3)]
    return plays, [play(rng, sources, sound, room, rng.uniform(10, 20)) for room in others]


def named(detector, samples):
    return any(event.label == "mine" for event in detector.detect(samples, RATE))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--test", type=Path, metavar="FOLDER")
    parser.add_argument("--theme", action="store_true")
    parser.add_argument("--backend", default="hissnet")
    parser.add_argument("--count", type=int, help="use only this many sounds")
    parser.add_argument("--set", type=set_constant, action="append", metavar="NAME=VALUE")
    options, rng = parser.parse_args(), np.random.default_rng(0)
    material = gather(Recipe.load(RECIPE).data, RATE)
    if options.test:
        sounds = test_sounds(options.test)
    else:
        sounds = theme_sounds(rng) if options.theme else corpus_sounds(rng, material)
    sounds = sounds[: options.count]
    heard, own, others, refused = [takes(rng, material.validation, sound) for _, sound in sounds], [], [], 0
    backend = seidkit.Detector(options.backend).backend
    warnings.simplefilter("ignore", EnrolmentWarning)
    for number, ((label, _), (plays, replays)) in enumerate(zip(sounds, heard, strict=True)):
        detector = seidkit.Detector(backend)
        try:
            detector.enroll("mine", plays, RATE, parent=label)
        except EnrolmentError:
            refused += 1
        own += [named(detector, replay) for replay in replays]
        others += [named(detector, rest[number % REPLAYS]) for n, (_, rest) in enumerate(heard) if n != number]
    print(f"sounds: {len(sounds)}, of which {refused} could not be enrolled and count as missed")
    print(f"named: {np.mean(own):.1%} of {len(own)}\nothers named: {np.mean(others):.1%} of {len(others)}")


if __name__ == "__main__":
    main()
