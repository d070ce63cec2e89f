"""Do reactions let wanted voices through more, and unwanted voices less?

    python benchmarks/feedback.py                             # held-back speakers: for tuning
    python benchmarks/feedback.py --test ../shared/data/test  # the test speakers: for reporting only

A simulated wearer has two wanted voices, two unwanted ones, and two bystanders to whom they never react. They hear
five utterances of each of the first four, turn their head to the wanted and dismiss the unwanted; one reaction in ten
is the wrong one. Before and after that, utterances of 1 to 3 s from another recording of each speaker are played
under the default policy. Most held-back speakers have only one recording, which is cut in two.
"""

import argparse
import csv
from collections import defaultdict
from pathlib import Path

import numpy as np
from held_back import RATE, RECIPE

import seidkit
from seidkit.audio import read_audio
from seidkit.training.material import gather
from seidkit.training.recipe import Recipe

ROLES = ("wanted", "unwanted", "bystander") * 2
LESSONS, TRIALS, STRAY = 5, 5, 0.1
CHUNK = RATE * 4 // 50


def test_speakers(data):
    files = defaultdict(list)
    with (data / "speakers" / "clips.csv").open(newline="") as file:
        for row in csv.DictReader(file):
            files[row["speaker"]].append(data / "speakers" / row["filename"])
    return [[read_audio(path, to_rate=RATE) for path in paths[:2]] for paths in files.values() if len(paths) > 1]


def held_back_speakers():
    sources = gather(Recipe.load(RECIPE).data, RATE).validation
    waves = (np.concatenate([sources.waves.read(clip) for clip in clips]) for clips in sources.speakers.values())
    return [np.array_split(wave, 2) for wave in waves if len(wave) >= 16 * RATE]


def utterance(rng, wave, least_s):
    count = int(rng.uniform(least_s, 3) * RATE)
    return wave[rng.integers(len(wave) - count) :][:count]


class Wearer:
    def __init__(self, backend):
        detector = seidkit.Detector(backend)
        self.stream = detector.stream(RATE)
        self.gate = seidkit.PassThrough(detector, self.stream)

    def hear(self, samples, reaction=None):
        """Returns whether pass-through opened, and the share of the utterance that it was open for."""
        passing = []
        for at in range(0, len(samples), CHUNK):
            self.gate.take(self.stream.feed(samples[at : at + CHUNK]))
            passing.append(self.gate.is_open)
        self.gate.take(self.stream.skip(1))
        opened = any(passing) or self.gate.is_open
        if reaction:
            self.gate.react(reaction)
        self.gate.take(self.stream.skip(60))
        return opened, np.mean(passing)


def simulate(rng, backend, speakers, results):
    wearer, cast = Wearer(backend), list(zip(ROLES, speakers, strict=True))
    trials = [(role, utterance(rng, later, 1)) for role, (_, later) in cast for _ in range(TRIALS)]
    for role, samples in trials:
        results[role, "before"].append(wearer.hear(samples))
    for role, (first, _) in cast * LESSONS:
        if role != "bystander":
            welcome = (role == "wanted") != (rng.random() < STRAY)
            wearer.hear(utterance(rng, first, 2), "head_turn" if welcome else "dismissed")
    for role, samples in trials:
        results[role, "after"].append(wearer.hear(samples))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--test", type=Path, metavar="FOLDER")
    parser.add_argument("--backend", default="hissnet")
    parser.add_argument("--wearers", type=int, default=20)
    options, rng, results = parser.parse_args(), np.random.default_rng(0), defaultdict(list)
    speakers = test_speakers(options.test) if options.test else held_back_speakers()
    backend = seidkit.Detector(options.backend).backend
    for _ in range(options.wearers):
        simulate(rng, backend, [speakers[n] for n in rng.choice(len(speakers), len(ROLES), replace=False)], results)
    print(f"{options.wearers} wearers, {len(speakers)} speakers\n{'':12}{'utterances passed':>20}{'time passed':>20}")
    for role in ROLES[:3]:
        before, after = (np.mean(results[role, when], axis=0) for when in ("before", "after"))
        print(f"{role:12}" + "".join(f"{f'{a:.0%} to {b:.0%}':>20}" for a, b in zip(before, after, strict=True)))


if __name__ == "__main__":
    main()
