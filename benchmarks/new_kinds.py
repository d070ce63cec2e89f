"""Is a kind of sound that has no built-in label, enrolled from five recordings, named in others?

    python benchmarks/new_kinds.py runs/kitchen20.csv
    python benchmarks/new_kinds.py runs/kitchen20.csv --set CROWD_MARGIN=0.56

This is the scorecard's `my_sounds` on training audio, for tuning the constants of seidkit/personal/matching.py. The
corpus labels six kinds of Kitchen20 only as `other`; that data set's own table tells which is which. Each round enrols
three of them, and hears one clip of every other recording and a share of the held-back sounds that have labels.
"""

import argparse
import csv
import warnings
from collections import defaultdict
from pathlib import Path

import numpy as np
from held_back import RATE, RECIPE

import seidkit
from seidkit.personal import EnrolmentWarning, matching, tunes
from seidkit.training.material import gather
from seidkit.training.recipe import Recipe

KINDS = ("clean-dishes", "dishwasher", "eat", "fridge", "juicer", "stove-burner")
WAYS, SHOTS, LABELLED = 3, 5, 40


def set_constant(text):
    name, value = text.split("=")
    module = tunes if hasattr(tunes, name) else matching
    if not isinstance(getattr(module, name, None), int | float):
        raise argparse.ArgumentTypeError(f"seidkit.personal.matching and .tunes have no number called {name}")
    setattr(module, name, float(value))


def recordings(table, material):
    """The clips of each recording that holds one kind alone, by kind."""
    kinds, groups = defaultdict(set), defaultdict(list)
    with table.open(newline="") as file:
        for row in csv.DictReader(file):
            kinds[row["usr_id"].strip()].add(row["category"])
    for part in (material.training, material.validation):
        for clip in part.pools["other"].clips:
            groups[clip.group].append(clip)
    return {k: [groups[g] for g in sorted(groups) if kinds[g.partition(":")[2]] == {k}] for k in KINDS}


def one_round(rng, backend, read, kinds, labelled, results):
    detector, mine = seidkit.Detector(backend), set(rng.choice(KINDS, WAYS, replace=False).tolist())
    clips = {k: [rng.choice(groups[n]) for n in rng.permutation(len(groups))] for k, groups in kinds.items()}
    for kind in sorted(mine):
        detector.enroll(kind, map(read, clips[kind][:SHOTS]), RATE, parent="")

    def names(clip):
        return {event.label for event in detector.detect(read(clip), RATE)} & mine

    for kind in KINDS:
        if kind in mine:
            results["named"].append(np.mean([names(clip) == {kind} for clip in clips[kind][SHOTS:]]))
        else:
            results["other new kinds named"].append(np.mean([bool(names(clip)) for clip in clips[kind]]))
    results["built-in kinds named"] += [bool(names(clip)) for clip in rng.choice(labelled, LABELLED)]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("table", type=Path, help="Kitchen20's table of clips, with the columns usr_id and category")
    parser.add_argument("--backend", default="hissnet")
    parser.add_argument("--rounds", type=int, default=40)
    parser.add_argument("--set", type=set_constant, action="append", metavar="NAME=VALUE")
    options, rng, results = parser.parse_args(), np.random.default_rng(0), defaultdict(list)
    material, backend = gather(Recipe.load(RECIPE).data, RATE), seidkit.Detector(options.backend).backend
    kinds, held = recordings(options.table, material), material.validation
    labelled = [clip for label in held.sounds if label in held.tree for clip in held.pools[label].clips]
    warnings.simplefilter("ignore", EnrolmentWarning)
    for _ in range(options.rounds):
        one_round(rng, backend, held.waves.read, kinds, labelled, results)
    print(f"{options.rounds} rounds, {sum(map(len, kinds.values()))} recordings")
    print("\n".join(f"{name}: {np.mean(shares):.1%}" for name, shares in sorted(results.items(), reverse=True)))


if __name__ == "__main__":
    main()
