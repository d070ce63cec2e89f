"""Carries out an `mcu-voice` recipe: it copies a hissnet model, and gives the copy a distilled voice branch."""

import shutil
from pathlib import Path

import attrs
import numpy as np
import torch
from attrs.validators import ge, gt, lt
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from seidkit.encoder import FRAMES
from seidkit.errors import TrainingError
from seidkit.folder import load_folder
from seidkit.ontology import SPEECH
from seidkit.training.loop import Batch, fit, prepare
from seidkit.training.material import Material, gather
from seidkit.training.recipe import Recipe
from seidkit.training.streaming import export_streaming, load_weights
from seidkit_hissnet.training.voice.calibration import embedder, fit_radius, run_trials, voice_types
from seidkit_mcu.float_voices import FILE, FloatVoices, add_branch, has_branch
from seidkit_mcu.spectrum import FEATURES
from seidkit_mcu.training.folders import folder_of
from seidkit_mcu.training.pruning import principal_axes, refit
from seidkit_mcu.training.voice_lessons import Stock, VoiceLessons
from seidkit_mcu.training.voice_network import VoiceBranch

_DEFAULT_RADIUS = 0.5
_SAMPLE_BATCHES = 12
_SHARPNESS = 16


@attrs.frozen(kw_only=True)
class VoiceOptions:
    """The `[model]` table; `docs/mcu.md` describes each key."""

    teacher: str = "hissnet"
    widths: tuple[int, ...] = attrs.field(default=(64, 112, 176, 288), validator=lambda _, __, x: _four(x))
    size: int = attrs.field(default=96, validator=ge(2))
    excerpts: int = attrs.field(default=60_000, validator=ge(1))
    examples: int = attrs.field(default=192, validator=ge(2))
    strangers_named: float = attrs.field(default=0.0025, validator=[gt(0), lt(1)])


def _four(widths: tuple[int, ...]) -> None:
    if len(widths) != 4 or min(widths) < 1:
        raise ValueError(f"model.widths is {list(widths)}; it must be four widths")


class VoiceStudent(nn.Module):
    """Learns the teacher's vectors along their principal `axes`, and to be nearer its own than the batch's others."""

    def __init__(self, branch: VoiceBranch, axes: Tensor) -> None:
        super().__init__()
        self.branch, self.axes = branch, nn.Buffer(axes)

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        vectors = functional.normalize(self.branch(batch["frames"])[0].mean(1))
        taught = functional.normalize(batch["taught"] @ self.axes)
        cosines, own = vectors @ taught.T, torch.arange(len(vectors), device=vectors.device)
        return {
            "voice": 5 * (1 - cosines.diagonal().mean()),
            "rivals": 0.3 * functional.cross_entropy(_SHARPNESS * cosines, own),
        }


def load_branch(folder: Path) -> VoiceBranch:
    weights = load_weights(folder / FILE)
    widths = tuple(len(weights[f"units.{index}.1.weight"]) for index in (0, 1, 5, 8))
    branch = VoiceBranch(FEATURES.bands, widths, len(weights["project.weight"]))
    branch.load_state_dict(weights, strict=False)
    return branch.eval()


def train(recipe: Recipe) -> None:
    options, start = recipe.options(VoiceOptions), folder_of(recipe.start, recipe)
    material, device = gather(recipe.data, FEATURES.sample_rate, known=load_folder(start).ontology), prepare(recipe)
    if len(material.training.speakers) < 2:
        raise TrainingError("a voice branch needs a manifest with a `speaker` column, and 3 s or more of each speaker")
    teacher = load_folder(folder_of(options.teacher, recipe)).segment_heads.get(SPEECH)
    rng, cache = np.random.default_rng(recipe.seed), recipe.output / "checkpoint-excerpts.npz"
    lessons = VoiceLessons(Stock.mixed(rng, material.training, options.excerpts, cache), teacher, options.examples)
    student = _student(lessons, options, start, np.random.default_rng(recipe.seed))
    fit(student, lessons, recipe, device)
    if start.resolve() != recipe.output.resolve():
        shutil.copytree(
            start, recipe.output, ignore=shutil.ignore_patterns("checkpoint*", "voice*"), dirs_exist_ok=True
        )
    frames = torch.zeros(1, 96, FEATURES.bands)
    export_streaming(student.branch, {FRAMES: frames}, ["voices"], recipe.output / FILE)
    _finish(recipe.output, material, options)


@torch.no_grad()
def _student(lessons: VoiceLessons, options: VoiceOptions, start: Path, rng: Generator) -> VoiceStudent:
    """A branch that the start has goes on, turned towards this teacher's axes."""
    batches = [{name: torch.from_numpy(x) for name, x in lessons(rng).items()} for _ in range(_SAMPLE_BATCHES)]
    taught = torch.cat([batch["taught"] for batch in batches])
    branch = load_branch(start) if has_branch(start) else VoiceBranch(FEATURES.bands, options.widths, options.size)
    axes, project = principal_axes(taught, branch.project.out_features), branch.project
    if has_branch(start):
        branch.project = nn.Identity()  # type: ignore[assignment]
        refit(project, torch.cat([branch(batch["frames"])[0].mean(1) for batch in batches]), 10 * taught @ axes)
        branch.project = project
    return VoiceStudent(branch, axes)


def _finish(folder: Path, material: Material, options: VoiceOptions) -> None:
    embed, held_back = embedder(FloatVoices(folder, {"radius": 0})), material.validation
    radius = fit_radius(run_trials(held_back.speakers, held_back.waves, embed), options.strangers_named)
    add_branch(folder, radius or _DEFAULT_RADIUS, voice_types(np.random.default_rng(0), material.training, embed))
