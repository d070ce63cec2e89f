"""Carries out a `hissnet-voice` recipe: it copies a `hissnet` model and gives the copy a voice head."""

import shutil
from pathlib import Path

import attrs
import numpy as np
import torch
from attrs.validators import ge, gt, le, lt

from seidkit.arrays import Floats
from seidkit.encoder import FRAMES
from seidkit.errors import TrainingError
from seidkit.features import log_mel
from seidkit.folder import MANIFEST, Manifest, Part, load_folder, save_folder
from seidkit.ontology import SPEECH
from seidkit.training.loop import fit, prepare
from seidkit.training.material import Material, gather
from seidkit.training.progress import console
from seidkit.training.recipe import Recipe
from seidkit.training.scenes import mix_window
from seidkit.training.streaming import export_streaming
from seidkit_hissnet.training.centres import DEFAULT_SCALE
from seidkit_hissnet.training.options import FEATURES
from seidkit_hissnet.training.trainer import start_folder
from seidkit_hissnet.training.voice.batches import VoiceBatches
from seidkit_hissnet.training.voice.calibration import run_trials
from seidkit_hissnet.training.voice.network import VoiceLearner, VoiceNetwork
from seidkit_hissnet.training.voice.teacher import VoiceTeacher
from seidkit_hissnet.voices import PIECE_FRAMES, VoiceHead

_FILES = {"file": "voice.npy", "network": "voice.onnx"}


@attrs.frozen(kw_only=True)
class Options:
    """`docs/training.md` describes each key."""

    width: int = attrs.field(default=256, validator=ge(16))
    top: int = attrs.field(default=512, validator=ge(16))
    size: int = attrs.field(default=96, validator=[ge(2), le(256)])
    examples: int = attrs.field(default=192, validator=ge(4))
    margin: float = 0.2
    resemblyzer: bool = False
    taught_share: float = attrs.field(default=0.5, validator=[ge(0), le(1)])
    strangers_named: float = attrs.field(default=0.0015, validator=[gt(0), lt(1)])


def train(recipe: Recipe) -> None:
    options, start = recipe.options(Options), start_folder(recipe)
    if start is None:
        raise TrainingError('a voice head is added to a trained model; add start = "hissnet" to the recipe')
    material, device = gather(recipe.data, FEATURES.sample_rate, known=load_folder(start).ontology), prepare(recipe)
    if len(material.training.speakers) < 2:
        raise TrainingError("a voice head needs a manifest with a `speaker` column, and 3 s or more of each speaker")
    batches = VoiceBatches(material.training, options.examples)
    network = VoiceNetwork(FEATURES.bands, options.width, options.top)
    learner = VoiceLearner(network, options.size, batches.classes, options.margin)
    if options.resemblyzer:
        batches.learn_from(VoiceTeacher(), options.size, recipe.output / "checkpoint-teacher.npy")
    fit(learner, batches, recipe, device)
    finish(learner, batches, material, options, start, recipe.output)


def finish(
    learner: VoiceLearner, batches: VoiceBatches, material: Material, options: Options, start: Path, folder: Path
) -> None:
    rng, backend, manifest = np.random.default_rng(0), load_folder(start), Manifest.load(start / MANIFEST)
    if start.resolve() != folder.resolve():
        shutil.copytree(start, folder, ignore=shutil.ignore_patterns("checkpoint*", MANIFEST), dirs_exist_ok=True)
    frames = torch.zeros(1, PIECE_FRAMES, FEATURES.bands)
    export_streaming(learner.network, {FRAMES: frames}, ["sums"], folder / _FILES["network"])
    table = _projection(learner, batches, rng, options.taught_share if options.resemblyzer else 0)
    np.save(folder / _FILES["file"], table.astype(np.float16))
    view = {"size": len(table), "scale": DEFAULT_SCALE}
    naming = {"views": {SPEECH: view}, "distance": "euclidean", "alpha": 1.0}
    head = VoiceHead(folder / _FILES["file"], folder / _FILES["network"], **naming)

    def embed(samples: Floats) -> Floats:
        rows = log_mel(samples, FEATURES)
        return head.embed(head.summarise(rows, np.ones(len(rows), np.float32)), SPEECH)

    if len((trials := run_trials(rng, material.validation, embed)).strangers):
        view["radius"] = round(float(np.quantile(trials.strangers, options.strangers_named)), 3)
        hits = int((trials.same < view["radius"]).sum())
        console.print(f"A radius of {view['radius']} names {hits} of {len(trials.same)} held-back trials")
    sources, types = material.training, {}
    for label in sorted({*backend.ontology.leaves(SPEECH)} & sources.pools.keys()):
        types[label] = np.mean([embed(mix_window(rng, sources, sources.draw(rng, label, 3), 2)) for _ in range(300)], 0)
    heads = {**manifest.segment_heads, SPEECH: Part("hissnet-voices", _FILES | naming)}
    prototypes = {**backend.prototypes, SPEECH: types}
    save_folder(folder, attrs.evolve(manifest, segment_heads=heads), backend.ontology, prototypes, backend.settings)


@torch.no_grad()
def _projection(learner: VoiceLearner, batches: VoiceBatches, rng: np.random.Generator, taught_share: float) -> Floats:
    """Folds the normalisation into the last layer, centres the embedding, and weighs its two halves."""
    norm, layer = learner.normalise.state_dict(), learner.project
    weights = layer.weight * norm["weight"] / (norm["running_var"] + learner.normalise.eps).sqrt()
    vectors = torch.cat([learner.moments(torch.from_numpy(batches(rng)["frames"])) for _ in range(8)]) @ weights.T
    table = torch.cat([weights, -vectors.mean(0)[:, None]], dim=1)
    spreads = [half.var(0).sum() for half in vectors.chunk(2, dim=1)]
    halves = zip(table.chunk(2), spreads, (1 - taught_share, taught_share), strict=True)
    return torch.cat([half * (100 * share / spread).sqrt() for half, spread, share in halves if share]).numpy()
