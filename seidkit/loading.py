"""Turns what a caller gives as `backend` into a backend."""

import functools
import os
from collections.abc import Callable
from pathlib import Path

from seidkit.backend import Backend
from seidkit.folder import load_folder
from seidkit.registry import Registry, installed

DEFAULT_BACKEND = "hissnet"


def load_backend(
    backend: str | os.PathLike[str] | Backend = DEFAULT_BACKEND, registry: Registry | None = None
) -> Backend:
    """Loads a registered name or the path of a model folder. A name wins over a folder, and is loaded only once."""
    if isinstance(backend, Backend):
        return backend
    registry = registry or installed()
    if isinstance(backend, str) and (backend in registry.offers("backend") or not _is_path(backend)):
        return _loaded(registry.find("backend", backend))
    return load_folder(backend, registry)


def _is_path(text: str) -> bool:
    return Path(text).exists() or Path(text).name != text


@functools.cache
def _loaded(load: Callable[[], Backend]) -> Backend:
    return load()
