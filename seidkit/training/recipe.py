"""A recipe: the TOML file that says what to train, on what, and for how long."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import attrs
from attrs.validators import ge, gt, le, lt

from seidkit.errors import TrainingError, blaming
from seidkit.records import build, load_toml, read_toml

Options = TypeVar("Options")


@attrs.frozen(kw_only=True)
class Data:
    """The audio. `docs/training.md` describes each key."""

    corpora: tuple[Path, ...] = ()
    tree: Path | None = None
    validation_share: float = attrs.field(default=0.1, validator=[ge(0), lt(1)])
    exclude_licences: tuple[str, ...] = ()
    rename: Mapping[str, str] = attrs.Factory(dict)
    unsure: Mapping[str, tuple[str, ...]] = attrs.Factory(dict)
    synthesised: Mapping[str, float] = attrs.Factory(dict)
    emphasis: Mapping[str, float] = attrs.Factory(dict)
    beds: tuple[str, ...] = ()


@attrs.frozen(kw_only=True)
class TeacherFiles:
    """A model in the form of YAMNet's ONNX export, to distil from."""

    model: Path
    front_end: Path
    classes: Path | None = None
    column: str = "yamnet"


@attrs.frozen(kw_only=True)
class Recipe:
    """`model` holds the options of the architecture, which its trainer reads with `options`."""

    output: Path
    architecture: str = "hissnet"
    start: str | None = None
    settings: Path | None = None
    freeze_encoder: bool = False
    steps: int = attrs.field(default=1000, validator=ge(0))
    repeats: int = attrs.field(default=1, validator=[ge(1), le(4)])
    learning_rate: float = attrs.field(default=1e-3, validator=gt(0))
    weight_decay: float = attrs.field(default=0.05, validator=ge(0))
    seed: int = attrs.field(default=0, validator=ge(0))
    device: str = "auto"
    threads: int = attrs.field(default=1, validator=ge(1))
    workers: int = attrs.field(default=1, validator=ge(0))
    data: Data = Data()
    teacher: TeacherFiles | None = None
    model: Mapping[str, Any] = attrs.Factory(dict)
    folder: Path = Path()

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Recipe":
        """Reads a recipe. Paths in it are relative to its own folder. `data` may name a file that holds that table."""
        with blaming(path, TrainingError):
            table, folder = read_toml(path), Path(path).parent
            if isinstance(table.get("data"), str):
                table["data"] = load_toml(Data, folder / table["data"], TrainingError)
            return attrs.evolve(build(cls, table, folder=folder), folder=folder)

    def options(self, kind: type[Options]) -> Options:
        try:
            return build(kind, self.model, name="model", folder=self.folder)
        except ValueError as error:
            raise TrainingError(f"in the recipe, {error}") from error
