"""How many held-back emergencies, and how many other sounds, each `emergency` threshold reports.

    python benchmarks/emergencies.py [--backend NAME] [THRESHOLD ...]

A faint mix is a clip played in a room, 0 to 18 dB over ambience.
"""

import argparse

import attrs
import numpy as np
from held_back import RATE, RECIPE

import seidkit
from seidkit.ontology import EMERGENCY
from seidkit.training.channel import digitise, record
from seidkit.training.material import gather
from seidkit.training.recipe import Recipe
from seidkit.training.scenes import Scene

MIXES = 300


def faint(rng, sources, clips):
    scene = Scene.empty(6, RATE)
    scene.place(sources.excerpt(rng, clips[rng.integers(len(clips))], 5), 0.5)
    return digitise(rng, record(rng, sources, scene.samples, snr_db=rng.uniform(0, 18), room_share=1))


def trials():
    sources, rng = gather(Recipe.load(RECIPE).data, RATE).validation, np.random.default_rng(0)
    others = [label for label in sources.sounds if label in sources.tree and label not in sources.emergencies]
    for name, labels in (("Emergencies", sources.emergencies), ("Other sounds", others)):
        clips = [clip for label in labels for clip in sources.pools[label].clips]
        yield name, [sources.waves.read(clip) for clip in clips]
        yield f"{name}, faint", [faint(rng, sources, clips) for _ in range(MIXES)]


def reported(detector, waves):
    return sum(any(EMERGENCY in event.path for event in detector.detect(samples, RATE)) for samples in waves)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("thresholds", type=float, nargs="*", default=[0.25, 0.15], metavar="THRESHOLD")
    parser.add_argument("--backend", default="hissnet")
    options, sets = parser.parse_args(), dict(trials())
    defaults = seidkit.Detector(options.backend).settings
    for threshold in options.thresholds:
        settings = attrs.evolve(defaults, thresholds={**defaults.thresholds, EMERGENCY: threshold})
        detector = seidkit.Detector(options.backend, settings=settings)
        print(threshold, *(f"{name}: {reported(detector, x)} of {len(x)}" for name, x in sets.items()), sep="\t")


if __name__ == "__main__":
    main()
