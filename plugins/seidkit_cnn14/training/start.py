"""What a recipe's `start` names: nothing, the shipped model, a model folder or a PANNs checkpoint."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import attrs

from seidkit.errors import TrainingError
from seidkit.features import FeatureSpec
from seidkit.folder import MANIFEST, Manifest
from seidkit.records import build
from seidkit.training.recipe import Recipe
from seidkit_cnn14 import MODEL
from seidkit_cnn14.training import panns
from seidkit_cnn14.training.export import restore
from seidkit_cnn14.training.learner import Learner
from seidkit_cnn14.training.options import FEATURES, WIDTH


@attrs.frozen
class Start:
    """The width and features that the weights fix, and what puts them into a network."""

    width: float
    features: FeatureSpec
    fill: Callable[[Learner], None]


def find_start(recipe: Recipe, width: float | None) -> Start:
    if recipe.start is None:
        if recipe.freeze_encoder:
            raise TrainingError('freeze_encoder needs a trained encoder; add start = "cnn14" to the recipe')
        return Start(width or WIDTH, FEATURES, lambda _: None)
    path = panns.download(recipe.start) if recipe.start.startswith(panns.HUB) else _local(recipe, recipe.start)
    start = _folder(path) if path.is_dir() else _checkpoint(path)
    if width not in (None, start.width):
        raise TrainingError(f"model.width is {width}, but {recipe.start} has a width of {start.width}; leave it out")
    return start


def _local(recipe: Recipe, name: str) -> Path:
    path = MODEL if name == "cnn14" else recipe.folder / Path(name).expanduser()
    if not path.exists():
        raise TrainingError(f'{path} does not exist; start is "cnn14", a model folder, a checkpoint or hf://OWNER/NAME')
    return path


def _folder(folder: Path) -> Start:
    manifest = Manifest.load(folder / MANIFEST)
    if manifest.training.get("architecture") != "cnn14":
        raise TrainingError(f"the recipe starts from {manifest.name}, which is not a cnn14 model")
    features = build(FeatureSpec, manifest.encoder.options["features"])
    return Start(manifest.training["width"], features, partial(restore, folder=folder, manifest=manifest))


def _checkpoint(path: Path) -> Start:
    return Start(1.0, panns.FEATURES, lambda learner: panns.adopt(learner.encoder, panns.read(path)))
