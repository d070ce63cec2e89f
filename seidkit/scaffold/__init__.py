"""Writes a new plugin's package from the files in `template`."""

import importlib.util
import os
import re
from pathlib import Path
from string import Template

from seidkit.errors import OutputError, PluginError
from seidkit.hooks import API_VERSION
from seidkit.registry import installed

_TEMPLATE = Path(__file__).with_name("template")


def new_plugin(name: str, parent: str | os.PathLike[str] = ".") -> Path:
    """Writes the package `seidkit-NAME`, whose backend is NAME, into a new folder, and returns that."""
    name = re.sub("^seidkit[-_]", "", name)
    folder, package = Path(parent, f"seidkit-{name}"), f"seidkit_{name.replace('-', '_')}"
    _check(name, package)
    try:
        folder.mkdir()
        _fill(folder, name, package)
    except OSError as error:
        raise OutputError(f"cannot make the folder {folder}: {error.strerror}; choose another name or place") from error
    return folder


def _check(name: str, package: str) -> None:
    if not re.fullmatch("[a-z0-9]+([-_][a-z0-9]+)*", name):
        raise PluginError(f"{name!r} cannot name a plugin; use a to z, digits and hyphens, as in 'bird-calls'")
    if name in installed().offers("backend") or importlib.util.find_spec(package):
        raise PluginError(f"an installed plugin has the name {name!r}; choose another")


def _fill(folder: Path, name: str, package: str) -> None:
    for source in _TEMPLATE.rglob("*.in"):
        target = folder / source.relative_to(_TEMPLATE).with_suffix("").as_posix().replace("PACKAGE", package)
        text = Template(source.read_text(encoding="utf-8")).substitute(name=name, package=package, api=API_VERSION)
        target.parent.mkdir(exist_ok=True)
        target.write_text(text, encoding="utf-8")
