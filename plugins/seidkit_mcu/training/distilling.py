"""Carries out an `mcu-distil` recipe: a narrow hissnet learns to answer as a wider one does."""

from pathlib import Path

import attrs
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from seidkit.backend import Backend
from seidkit.errors import TrainingError
from seidkit.folder import load_folder
from seidkit.ontology import ROOT
from seidkit.settings import Settings
from seidkit.training.loop import Batch, fit, prepare
from seidkit.training.material import gather
from seidkit.training.recipe import Recipe
from seidkit.training.streaming import link
from seidkit_hissnet.training.batches import Batches
from seidkit_hissnet.training.learner import Learner, divergence
from seidkit_hissnet.training.mobilenet import CausalMobileNet
from seidkit_hissnet.training.options import FEATURES, Options, Shape
from seidkit_hissnet.training.trainer import finish
from seidkit_mcu.float_voices import carry_over
from seidkit_mcu.training.folders import folder_of, load_network, shape_of
from seidkit_mcu.training.lessons import Lessons
from seidkit_mcu.training.pruning import principal_axes, prune, refit

_SAMPLE_BATCHES = 10
_SHARPNESS = 14
"""About what the teacher multiplies its cosines by when it names a sound."""


@attrs.frozen(kw_only=True)
class Distilling:
    """The `[model]` table; `docs/mcu.md` describes each key."""

    teacher: str = "hissnet"
    student: Options = attrs.Factory(Options)


class Student(Learner):
    """It has one view: the teacher's view of everything, along that view's principal `axes`."""

    def __init__(self, teacher: Backend, shape: Shape, options: Options) -> None:
        super().__init__(teacher.ontology, shape, options, 1, None)
        self.steady = False
        self.sizes, self.views = {ROOT: shape.embedding}, nn.Linear(shape.top, shape.embedding)
        self.prototypes = nn.Buffer(torch.tensor(np.array(list(teacher.prototypes[ROOT].values()))))
        self.axes = nn.Buffer(torch.zeros(self.prototypes.shape[1], shape.embedding))
        self.emphasis = nn.Buffer(torch.tensor([options.track_weights.get(t, 1.0) for t in teacher.frame_head.tracks]))

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        maps = self.encode(batch["frames"], batch["links"])
        with link(self.pyramid, batch["links"]):
            (logits,) = self.pyramid(*maps)
        scores, heard, steps = batch["scores"].clamp(0, 1), batch["heard"], self.views(maps[-1])
        errors = divergence(logits, scores)
        whole, weights = functional.normalize((heard[..., None] * steps).sum(1)), heard.amax(1) + 0.1
        return {
            "tracks": 2 * (errors @ self.emphasis).mean(),
            "steps": 3 * (self._apart(steps, batch["steps"]) * (heard + 0.1)).mean(),
            "whole": 5 * (self._apart(whole, batch["whole"]) * weights).mean(),
            "names": (self._misnamed(whole, batch["whole"]) * weights).mean(),
        }

    def train(self, mode: bool = True) -> "Student":
        """A student that is `steady` keeps its normalisation statistics. Those of one batch blur what it imitates."""
        super().train(mode)
        for module in self.modules():
            if self.steady and isinstance(module, nn.BatchNorm1d | nn.BatchNorm2d):
                module.eval()
        return self

    @torch.no_grad()
    def align(self, batch: Batch) -> None:
        """Takes its axes from the teacher's vectors, and turns its view towards them."""
        taught = batch["steps"].flatten(0, 1)
        self.axes.copy_(principal_axes(taught, self.axes.shape[1]))
        refit(
            self.views, self.eval().encode(batch["frames"], batch["links"])[-1].flatten(0, 1), 10 * taught @ self.axes
        )

    def _apart(self, ours: Tensor, theirs: Tensor) -> Tensor:
        return 1 - functional.cosine_similarity(ours, theirs @ self.axes, dim=-1)

    def _misnamed(self, ours: Tensor, theirs: Tensor) -> Tensor:
        offsets = self.prototypes.square().sum(1) / 2
        said, taught = (_SHARPNESS * (x @ self.prototypes.T - offsets) for x in (ours @ self.axes.T, theirs))
        return functional.kl_div(said.log_softmax(1), taught.softmax(1), reduction="none").sum(1)


def train(recipe: Recipe) -> None:
    options, start = recipe.options(Distilling), folder_of(recipe.start, recipe)
    teacher, shape = folder_of(options.teacher, recipe), options.student.shape or shape_of(start)
    _check_shape(shape, start)
    known = load_folder(teacher).ontology
    material, device = gather(recipe.data, FEATURES.sample_rate, known=known), prepare(recipe)
    if any(list(tree.labels) != list(known.labels) for tree in (material.tree, load_folder(start).ontology)):
        raise TrainingError(f"the recipe's data, its start and the teacher {teacher} must all have the same labels")
    lessons = Lessons(Batches(material.training, recipe.data, options.student, None), teacher)
    student = Student(lessons.teacher, shape, options.student)
    _begin(student, shape, start, sample := _sample(lessons, recipe.seed))
    student.align(sample)
    if options.student.frozen_stages and isinstance(student.encoder, CausalMobileNet):
        student.encoder.freeze(options.student.frozen_stages)
    fit(student, lessons, recipe, device)
    finish(student, material, shape, recipe, Settings.load(recipe.settings or teacher / "settings.toml"))
    carry_over(start, recipe.output)


def _check_shape(shape: Shape, start: Path) -> None:
    wide, free = shape_of(start), ("top", "pyramid", "embedding")
    same = attrs.evolve(wide, hidden=shape.hidden, bottleneck=shape.bottleneck)
    if not wide.holds(same) or any(getattr(shape, name) > getattr(wide, name) for name in free):
        raise TrainingError(f"the student needs as many blocks as {start} has, and nothing in it may be wider")


def _sample(lessons: Lessons, seed: int) -> Batch:
    rng = np.random.default_rng(seed)
    batches = [lessons(rng) for _ in range(_SAMPLE_BATCHES)]
    return {name: torch.from_numpy(np.concatenate([batch[name] for batch in batches])) for name in batches[0]}


def _begin(student: Student, shape: Shape, start: Path, sample: Batch) -> None:
    network = load_network(start)
    if shape == shape_of(start):
        student.encoder, student.pyramid, student.steady = network.encoder, network.pyramid, True
    else:
        prune(network, student, sample["frames"].reshape(_SAMPLE_BATCHES, -1, FEATURES.bands))
