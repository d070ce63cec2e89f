"""Speech, music and chimes timed to 5 ms, after Luo et al.: a CNN14 encoder under three heads."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from seidkit.hooks import Register, hookimpl

if TYPE_CHECKING:
    from seidkit.backend import Backend
    from seidkit.training.recipe import Recipe

MODEL = Path(__file__).parent / "model"


@hookimpl
def register_backends(register: "Register[Callable[[], Backend]]") -> None:
    register("cnn14-fpn", _fpn)
    register("cnn14-transconv", _transconv)
    register("cnn14-interpolate", _interpolate)


@hookimpl
def register_parts(register: Register[Callable[[Path, dict[str, Any]], object]]) -> None:
    register("monophonic", _monophonic)


@hookimpl
def register_trainers(register: "Register[Callable[[Recipe], None]]") -> None:
    register("cnn14", _train)


def _fpn() -> "Backend":
    """Speech, music and chimes in turn, timed to 5 ms. For lab dialogues and latency."""
    return _load("model.json")


def _transconv() -> "Backend":
    """As cnn14-fpn, with transposed convolutions on the top map alone."""
    return _load("transconv.json")


def _interpolate() -> "Backend":
    """As cnn14-fpn, with one answer for each 320 ms: the paper's baseline."""
    return _load("interpolate.json")


def _load(manifest: str) -> "Backend":
    from seidkit.folder import load_folder

    return load_folder(MODEL / manifest)


def _monophonic(folder: Path, options: dict[str, Any]) -> object:
    from seidkit.records import build
    from seidkit_cnn14.monophonic import Monophonic

    return build(Monophonic, options)


def _train(recipe: "Recipe") -> None:
    from seidkit_cnn14.training.trainer import train

    train(recipe)
