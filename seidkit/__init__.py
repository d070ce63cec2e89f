"""What sounded, who spoke and exactly when.

The names here load on first use, so that importing seidkit costs nothing.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from seidkit.backend import Backend as Backend
    from seidkit.detector import Detector as Detector
    from seidkit.detector import detect as detect
    from seidkit.encoder import Encoder as Encoder
    from seidkit.errors import SeidkitError as SeidkitError
    from seidkit.events import Event as Event
    from seidkit.events import Update as Update
    from seidkit.heads import FrameHead as FrameHead
    from seidkit.heads import Head as Head
    from seidkit.heads import SegmentHead as SegmentHead
    from seidkit.hooks import hookimpl as hookimpl
    from seidkit.ontology import Ontology as Ontology
    from seidkit.ontology import load_ontology as load_ontology
    from seidkit.settings import Settings as Settings
    from seidkit.stream import Stream as Stream

_HOMES = {
    "Backend": "backend",
    "Detector": "detector",
    "Encoder": "encoder",
    "Event": "events",
    "FrameHead": "heads",
    "Head": "heads",
    "Ontology": "ontology",
    "SegmentHead": "heads",
    "SeidkitError": "errors",
    "Settings": "settings",
    "Stream": "stream",
    "Update": "events",
    "detect": "detector",
    "hookimpl": "hooks",
    "load_ontology": "ontology",
}
__all__ = list(_HOMES)


def __dir__() -> list[str]:
    return __all__


def _load(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'seidkit' has no attribute {name!r}")
    return getattr(importlib.import_module(f"seidkit.{_HOMES[name]}"), name)


if not TYPE_CHECKING:  # a type checker should still catch a misspelt name
    __getattr__ = _load
