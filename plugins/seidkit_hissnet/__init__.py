"""The default backend, after HiSSNet (Shashaank et al. 2023): a causal MobileNetV2 with hierarchical prototypes."""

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
    register("hissnet", _backend)


@hookimpl
def register_parts(register: Register[Callable[[Path, dict[str, Any]], object]]) -> None:
    register("hissnet-prototypes", _prototype_head)
    register("hissnet-voices", _voice_head)


@hookimpl
def register_trainers(register: "Register[Callable[[Recipe], None]]") -> None:
    register("hissnet", _train)
    register("hissnet-voice", _train_voice)


def _backend() -> "Backend":
    """Sounds, music and voices, in files and live. The default."""
    from seidkit.folder import load_folder

    return load_folder(MODEL)


def _prototype_head(folder: Path, options: dict[str, Any]) -> object:
    from seidkit_hissnet.prototypes import PrototypeHead

    return PrototypeHead(folder / options.pop("file"), **options)


def _voice_head(folder: Path, options: dict[str, Any]) -> object:
    from seidkit_hissnet.voices import VoiceHead

    return VoiceHead(folder / options.pop("file"), folder / options.pop("network"), **options)


def _train_voice(recipe: "Recipe") -> None:
    from seidkit_hissnet.training.voice.trainer import train

    train(recipe)


def _train(recipe: "Recipe") -> None:
    from seidkit_hissnet.training.trainer import train

    train(recipe)
