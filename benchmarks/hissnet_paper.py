"""Repeats the HiSSNet paper's experiments, each at the same small budget. Needs the `train` extra.

    python benchmarks/hissnet_paper.py runs/paper

Every variant is the default encoder from ImageNet weights, trained on the paper's episodes and loss alone: no scenes,
margins or teacher. A seed gives all variants the same episodes. Finished seeds are kept in the folder.
"""

import argparse
import csv
import json
from pathlib import Path

import attrs
import numpy as np
import torch
from scored import TEST
from torch import nn

from seidkit.audio import read_audio
from seidkit.metrics import Mean, episodic_scores, equal_error_rate
from seidkit.training.episodes import draw_episode, hierarchical_loss
from seidkit.training.material import gather
from seidkit.training.optimiser import Optimiser
from seidkit.training.recipe import Recipe
from seidkit.training.teacher import PATCH_S
from seidkit_hissnet.training import imagenet
from seidkit_hissnet.training.batches import chunks
from seidkit_hissnet.training.mobilenet import CausalMobileNet
from seidkit_hissnet.training.options import FEATURES, Shape

REPOSITORY = Path(__file__).parent.parent
WINDOW = round(PATCH_S * FEATURES.sample_rate)
JOINT = ("sounds", "sounds", "mixed", "sounds", "speakers")
WAYS, SHOTS = 12, 5


@attrs.frozen
class Variant:
    """`episodes` repeats in turn. A flat variant's loss has the lowest level alone."""

    alpha: float = 1
    flat: bool = False
    episodes: tuple[str, ...] = JOINT
    distance: str = "euclidean"


VARIANTS = {
    "alpha = 1": Variant(),
    "alpha = 0": Variant(alpha=0),
    "alpha = -1": Variant(alpha=-1),
    "Flat": Variant(flat=True),
    "Sounds only": Variant(episodes=("sounds",)),
    "Speakers only": Variant(episodes=("speakers",)),
    "Angular": Variant(distance="angular"),
}


class Embedder(nn.Module):
    """As in the paper, a Euclidean embedding has any length. An angular one has length 1, and a learnt scale."""

    def __init__(self, variant, weights):
        super().__init__()
        self.variant, shape = variant, Shape()
        self.encoder = CausalMobileNet(FEATURES.bands, shape.hidden, shape.top)
        self.view, self.log_scale = nn.Linear(shape.top, shape.embedding), nn.Parameter(torch.tensor(2.0))
        imagenet.adopt(self.encoder, weights)

    def forward(self, frames):
        vectors = self.view(self.encoder(frames)[-1].mean(1))
        return nn.functional.normalize(vectors) if self.variant.distance == "angular" else vectors / 8

    def loss(self, frames, nodes):
        variant, vectors = self.variant, self(frames).unflatten(0, (WAYS, -1))
        levels = nodes[-1:] if variant.flat else nodes
        scale = self.log_scale.exp()
        return hierarchical_loss(vectors, levels, alpha=variant.alpha, scale=scale, distance=variant.distance)


def train(sources, recipe):
    rng, weights, networks = np.random.default_rng(recipe.seed), imagenet.download(), {}
    for name, variant in VARIANTS.items():
        torch.manual_seed(recipe.seed)
        networks[name] = Embedder(variant, weights)
    optimisers = {name: Optimiser(network, recipe) for name, network in networks.items()}
    for step in range(recipe.steps):
        kinds = {name: variant.episodes[step % len(variant.episodes)] for name, variant in VARIANTS.items()}
        batches = {kind: episode(rng, sources, kind) for kind in sorted(set(kinds.values()))}
        for name, network in networks.items():
            optimisers[name].step(network.loss(*batches[kinds[name]]), step)
    return {name: network.eval() for name, network in networks.items()}


def episode(rng, sources, kind):
    drawn = draw_episode(rng, sources, {kind: 1}, ways=WAYS, shots=SHOTS, seconds=PATCH_S)
    return frames_of(drawn.windows.reshape(-1, WINDOW)), torch.from_numpy(drawn.nodes(3))


def frames_of(windows):
    return torch.from_numpy(np.concatenate([chunks(window) for window in windows]))


def test_set(name, path_of, windows_each):
    """Each clip's loudest windows, with their paths and recordings."""
    windows, paths, recordings = [], [], []
    with (TEST / name / "clips.csv").open(newline="") as file:
        for row in csv.DictReader(file):
            samples = read_audio(TEST / name / row["filename"], to_rate=FEATURES.sample_rate)
            cut = np.pad(samples, (0, -len(samples) % WINDOW)).reshape(-1, WINDOW)
            loudness = np.sort(cut.std(1))[::-1][:windows_each]
            for window in cut[cut.std(1) >= max(loudness[-1], loudness[0] / 3)]:
                windows.append(window)
                paths.append(path_of(row))
                recordings.append(row.get("group", row["filename"]))
    return frames_of(windows), paths, np.array(recordings)


@torch.no_grad()
def figures(network, sounds, speakers):
    found = {}
    for name, (frames, paths, recordings) in {"Sounds": sounds, "Speakers": speakers}.items():
        vectors = torch.cat([network(batch) for batch in frames.split(32)])
        scores = episodic_scores(paths, vectors.numpy(), recordings=recordings.tolist(), episodes=300)
        levels = range(name == "Speakers", 3)
        found |= {f"{name} L{level + 1}": 100 * scores.accuracy[level].value for level in levels}
        found[f"{name} mistake"] = scores.hierarchical_mistake.value
    who, apart = np.array([path[-1] for path in paths]), recordings[:, None] < recordings
    same, distances = who[:, None] == who, torch.cdist(vectors, vectors).numpy()
    return found | {"EER": 100 * equal_error_rate(same[apart], distances[apart])}


def print_table(runs):
    columns = list(runs[0][next(iter(VARIANTS))])
    print("| Variant |", " | ".join(columns), "|\n" + "|---" * (1 + len(columns)) + "|")
    for name in VARIANTS:
        means = {column: Mean.of([run[name][column] for run in runs]) for column in columns}
        digits = {column: 2 if "mistake" in column else 1 for column in columns}
        print(
            f"| {name} |",
            " | ".join(f"{m.value:.{digits[c]}f} ± {m.error:.{digits[c]}f}" for c, m in means.items()),
            "|",
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--steps", type=int, default=250)
    parser.add_argument("--seeds", type=int, default=2)
    options, recipe = parser.parse_args(), Recipe.load(REPOSITORY / "recipes" / "hissnet.toml")
    torch.set_num_threads(1)
    options.folder.mkdir(parents=True, exist_ok=True)
    material = gather(recipe.data, FEATURES.sample_rate)
    sounds = test_set("sounds", lambda row: material.tree.path(row["label"]), 2)
    speakers = test_set("speakers", lambda row: (*material.tree.path(row["label"]), row["speaker"]), 10)
    files = [options.folder / f"{options.steps}-steps-seed-{seed}.json" for seed in range(options.seeds)]
    for seed, file in enumerate(files):
        if not file.exists():
            networks = train(material.training, attrs.evolve(recipe, steps=options.steps, seed=seed))
            file.write_text(json.dumps({name: figures(net, sounds, speakers) for name, net in networks.items()}))
    print_table([json.loads(file.read_text()) for file in files])


if __name__ == "__main__":
    main()
