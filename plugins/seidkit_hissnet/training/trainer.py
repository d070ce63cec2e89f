"""Carries out a `hissnet` recipe."""

from collections.abc import Mapping
from pathlib import Path

import attrs
import numpy as np
from torch import Tensor

from seidkit.arrays import Floats
from seidkit.errors import TrainingError, suggestion
from seidkit.events import UNKNOWN
from seidkit.folder import MANIFEST, Manifest, save_folder
from seidkit.ontology import ROOT, Ontology, load_ontology
from seidkit.records import build
from seidkit.settings import Settings
from seidkit.training.loop import fit, prepare, resumes
from seidkit.training.material import Material, gather
from seidkit.training.mining import mistaken
from seidkit.training.progress import console
from seidkit.training.recipe import Recipe
from seidkit.training.teacher import Teacher
from seidkit_hissnet import MODEL
from seidkit_hissnet.training import imagenet
from seidkit_hissnet.training.batches import Batches
from seidkit_hissnet.training.centres import draw_summaries, even_view, fit_scales, in_views, mean_prototypes
from seidkit_hissnet.training.export import export_parts, restore
from seidkit_hissnet.training.learner import Learner
from seidkit_hissnet.training.mobilenet import CausalMobileNet
from seidkit_hissnet.training.narrowing import narrow
from seidkit_hissnet.training.options import FEATURES, Options, OwnEncoder, Shape, tracks_of
from seidkit_hissnet.training.own_encoder import build_encoder
from seidkit_hissnet.training.priming import prime
from seidkit_hissnet.training.rehearsal import rehearse_export
from seidkit_hissnet.training.retaining import retaining
from seidkit_hissnet.training.texture import SOURCE, resize_views

IMAGENET = "imagenet"


def train(recipe: Recipe) -> None:
    options, start = recipe.options(Options), start_folder(recipe)
    manifest = Manifest.load(start / MANIFEST) if start else None
    shape = _shape(options, manifest)
    _check_encoder(recipe, options.encoder, manifest)
    material = gather(recipe.data, FEATURES.sample_rate, known=load_ontology(start / "labels.csv") if start else None)
    for label in sorted(options.score_offsets.keys() - {*(tracks := tracks_of(material.tree))}):
        raise TrainingError(f"model.score_offsets names {label!r}, which is no track{suggestion(label, tracks)}")
    _check_start(options, manifest, material.tree)
    settings = _settings(recipe, start or MODEL, material.tree)
    device, teacher = prepare(recipe), Teacher(recipe.teacher) if recipe.teacher else None
    if start and options.mining:
        material.training.mistaken = mistaken(start, material.training, options.mining)
    batches = Batches(material.training, recipe.data, options, teacher)
    own = build_encoder(options.encoder, recipe.folder) if options.encoder else None
    learner = Learner(material.tree, shape, options, len(batches.speakers), teacher.sizes if teacher else None, own)
    if own:
        rehearse_export(learner)
    if start and manifest:
        _go_on(learner, material.tree, start, manifest)
        if not (recipe.freeze_encoder or resumes(recipe)):
            prime(learner, batches, recipe.steps)
    elif recipe.start == IMAGENET and isinstance(learner.encoder, CausalMobileNet):
        imagenet.adopt(learner.encoder, imagenet.download())
    if recipe.freeze_encoder:
        learner.encoder.requires_grad_(False)
    elif isinstance(learner.encoder, CausalMobileNet):
        learner.encoder.skip_blocks(options.skipping)
        if options.frozen_stages:
            learner.encoder.freeze(options.frozen_stages)
    with retaining(learner.encoder, options.retained), retaining(learner.pyramid, options.retained):
        fit(learner, batches, recipe, device)
    finish(learner, material, shape, recipe, settings)


def _go_on(learner: Learner, tree: Ontology, start: Path, manifest: Manifest) -> None:
    """Takes the start's weights, pruned to the learner's shape."""
    if isinstance(thin := learner.encoder, CausalMobileNet):
        shape = build(Shape, manifest.training["shape"])
        learner.encoder = wide = CausalMobileNet(FEATURES.bands, shape.hidden, shape.top, shape.bottleneck)
        restore(learner, tree, start, manifest)
        narrow(wide, thin)
        learner.encoder = thin
    else:
        restore(learner, tree, start, manifest)
    resize_views(learner, learner.encoder.channels[-1])
    learner.pyramid.coarse.bias.data -= _offsets(manifest.training.get("score_offsets", {}), tree)


def finish(learner: Learner, material: Material, shape: Shape, recipe: Recipe, settings: Settings) -> None:
    """Makes the prototypes, and writes the model folder."""
    rng, count = np.random.default_rng(recipe.seed), learner.options.prototype_examples
    if learner.options.texture:
        resize_views(learner, learner.encoder.channels[-1] + learner.encoder.channels[SOURCE])
    summaries = draw_summaries(rng, learner, material.training, count)
    if learner.options.evened_view:
        even_view(learner, summaries)
    prototypes = mean_prototypes(in_views(learner, material.tree, summaries))
    held_back = in_views(learner, material.tree, draw_summaries(rng, learner, material.validation, -(-count // 4)))
    scales = fit_scales(learner, material.tree, prototypes, held_back)
    learner.pyramid.coarse.bias.data += _offsets(learner.options.score_offsets, material.tree)
    manifest = export_parts(learner, material.tree, shape, scales, recipe.output)
    save_folder(recipe.output, manifest, material.tree, prototypes, settings)
    for label, share in _named_shares(prototypes.get(ROOT, {}), held_back.get(ROOT, {})).items():
        console.print(f"{share:4.0%} of held-back {label} is named rightly")


def _offsets(offsets: Mapping[str, float], tree: Ontology) -> Tensor:
    """For each track. An event's score is its highest row's, which promises too much if the rows are calibrated."""
    return Tensor([sum(offsets.get(node, 0) for node in tree.path(track)) for track in tracks_of(tree)])


def _named_shares(prototypes: Mapping[str, Floats], held_back: Mapping[str, Floats]) -> dict[str, float]:
    labels, centres = list(prototypes), np.array(list(prototypes.values()))
    nearest = {label: np.square(vectors[:, None] - centres).sum(-1).argmin(1) for label, vectors in held_back.items()}
    return {label: float(np.mean([labels[index] == label for index in found])) for label, found in nearest.items()}


def start_folder(recipe: Recipe) -> Path | None:
    if recipe.freeze_encoder and recipe.start in (None, IMAGENET) and "encoder" not in recipe.model:
        raise TrainingError('freeze_encoder needs a trained encoder; add start = "hissnet" to the recipe')
    if recipe.start is None or recipe.start == IMAGENET:
        return None
    return MODEL if recipe.start == "hissnet" else recipe.folder / recipe.start


def _shape(options: Options, manifest: Manifest | None) -> Shape:
    if manifest is None:
        return options.shape or Shape()
    if manifest.training.get("architecture") != "hissnet":
        raise TrainingError(f"the recipe starts from {manifest.name}, which is not a hissnet model")
    shape = build(Shape, manifest.training["shape"])
    if options.shape and not shape.holds(options.shape):
        raise TrainingError(
            f"the recipe's model.shape differs from that of {manifest.name}, which it starts from; "
            "it may only have fewer channels in hidden and bottleneck"
        )
    return options.shape or shape


def _check_start(options: Options, manifest: Manifest | None, tree: Ontology) -> None:
    if not manifest and (options.mining or options.retained):
        raise TrainingError('model.mining and model.retained need a trained model; add start = "hissnet" to the recipe')
    if manifest and options.retained:
        for label in sorted({*tracks_of(tree)} - {*manifest.frame_head.options["tracks"]}):
            raise TrainingError(f"model.retained would undo what is learnt of {label!r}, which {manifest.name} lacks")


def _check_encoder(recipe: Recipe, own: OwnEncoder | None, manifest: Manifest | None) -> None:
    """A model folder never causes an import, so a recipe that goes on from one names its encoder again."""
    if own and recipe.start == IMAGENET:
        raise TrainingError(f"the ImageNet weights do not fit {own.module}; leave out start")
    if manifest and (theirs := manifest.training.get("encoder")) != (own and attrs.asdict(own)):
        wanted = f"must be {theirs}" if theirs else "must be left out"
        raise TrainingError(f"to start from {manifest.name}, the recipe's model.encoder {wanted}")


def _settings(recipe: Recipe, start: Path, tree: Ontology) -> Settings:
    """The recipe's own, or those of the model that it starts from, for the labels that remain."""
    settings = Settings.load(recipe.settings or start / "settings.toml")
    if recipe.settings:
        known = (load_ontology(recipe.data.tree) if recipe.data.tree else tree).labels
        for label in sorted(settings.named_labels() - {*known, UNKNOWN}):
            raise TrainingError(f"{recipe.settings} names {label!r}, which is no label{suggestion(label, known)}")
    return settings.restricted({*tree.labels, UNKNOWN})
