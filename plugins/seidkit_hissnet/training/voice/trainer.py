"""Carries out a `hissnet-voice` recipe: it copies a `hissnet` model and gives the copy a voice head."""

from pathlib import Path
from typing import Any

import attrs
import numpy as np
import torch
from numpy.random import Generator

from seidkit.arrays import Floats
from seidkit.encoder import FRAMES
from seidkit.errors import TrainingError
from seidkit.folder import Part, load_folder
from seidkit.ontology import SPEECH
from seidkit.records import build
from seidkit.training.loop import fit, prepare
from seidkit.training.material import gather
from seidkit.training.recipe import Recipe
from seidkit.training.streaming import export_streaming, load_weights
from seidkit_hissnet import MODEL
from seidkit_hissnet.training.centres import DEFAULT_SCALE
from seidkit_hissnet.training.options import FEATURES
from seidkit_hissnet.training.trainer import start_folder
from seidkit_hissnet.training.voice.attaching import FILES, KIND, attach, move_head, voice_head
from seidkit_hissnet.training.voice.batches import VoiceBatches
from seidkit_hissnet.training.voice.calibration import Embed, embedder, fit_radius, run_trials, voice_types
from seidkit_hissnet.training.voice.network import VoiceLearner
from seidkit_hissnet.training.voice.options import Options, Shape
from seidkit_hissnet.training.voice.speakers import split_voices
from seidkit_hissnet.training.voice.steadying import channel_moves, steadying
from seidkit_hissnet.training.voice.teacher import VoiceTeacher
from seidkit_hissnet.voices import PIECE_FRAMES, VoiceHead


def train(recipe: Recipe) -> None:
    options, start = recipe.options(Options), start_folder(recipe)
    if start is None:
        raise TrainingError('a voice head is added to a trained model; add start = "hissnet" to the recipe')
    donor = None if options.head is None else MODEL if options.head == "hissnet" else recipe.folder / options.head
    if not (donor or recipe.steps):
        raise TrainingError('with steps = 0 a trained head is needed; add head = "hissnet" to the [model] table')
    if donor and not (recipe.steps or recipe.data.corpora):
        move_head(donor, start, recipe.output)
    else:
        _learn(recipe, options, start, donor)


def _learn(recipe: Recipe, options: Options, start: Path, donor: Path | None) -> None:
    """Trains a new head or the donor's, and measures its radius and voice types."""
    shape = _shape(options, donor)
    material, device = gather(recipe.data, FEATURES.sample_rate, known=load_folder(start).ontology), prepare(recipe)
    (training, held_back), rng = split_voices(recipe.data, material, options.held_back), np.random.default_rng(0)
    batches, learner = VoiceBatches(rng, training, material.training, options), VoiceLearner(shape, options.margin)
    if options.resemblyzer and recipe.steps:
        batches.teacher = VoiceTeacher()
    if donor:
        restore(learner, donor, pieces := _pieces(rng, batches))
        if batches.teacher:
            learner.prime(torch.from_numpy(pieces), torch.from_numpy(batches.teacher(pieces)))
    fit(learner, batches, recipe, device)
    if recipe.steps and options.imitation:
        learner.blend(torch.from_numpy(_pieces(rng, batches)), options.imitation)
    if recipe.steps and options.whitening:
        learner.whiten(torch.from_numpy(_pieces(rng, batches)), options.whitening)
    view: dict[str, float] = {"size": shape.size, "scale": DEFAULT_SCALE}
    naming = {"views": {SPEECH: view}, "distance": "euclidean", "alpha": 1.0}
    embed = _export(learner, naming, recipe.output)
    if options.steadying:
        voices = list(training.values())
        drawn = [voices[place] for place in rng.choice(len(voices), options.channels, p=batches.shares)]
        learner.turn(
            torch.from_numpy(steadying(channel_moves(rng, drawn, material.training, embed), options.steadying))
        )
        embed = _export(learner, naming, recipe.output)
    if radius := fit_radius(run_trials(held_back, material.validation.waves, embed), options.strangers_named):
        view["radius"] = radius
    types = voice_types(rng, material.training, embed)
    attach(Part(KIND, FILES | naming), attrs.asdict(shape), types, start, recipe.output)


def _shape(options: Options, donor: Path | None) -> Shape:
    if donor is None:
        return options.shape or Shape()
    shape = build(Shape, voice_head(donor)[1])
    if options.shape not in (None, shape):
        raise TrainingError(f"the recipe's model.shape differs from that of the voice head in {donor}")
    return shape


def _pieces(rng: Generator, batches: VoiceBatches) -> Floats:
    return np.concatenate([views for _ in range(12) for views in batches(rng)["frames"]])


def restore(learner: VoiceLearner, folder: Path, frames: Floats) -> None:
    """Takes over a model's voice head. `frames` are pieces like those that training will bring."""
    learner.network.load_state_dict(load_weights(folder / FILES["network"]), strict=False)
    learner.adopt(torch.from_numpy(np.load(folder / FILES["file"])).float(), torch.from_numpy(frames))


def _export(learner: VoiceLearner, naming: dict[str, Any], folder: Path) -> Embed:
    """Writes the head's files, and returns what embeds samples with them."""
    frames = torch.zeros(1, PIECE_FRAMES, FEATURES.bands)
    export_streaming(learner.network, {FRAMES: frames}, ["sums"], folder / FILES["network"])
    np.save(folder / FILES["file"], learner.table().half().numpy())
    return embedder(VoiceHead(folder / FILES["file"], folder / FILES["network"], **naming))
