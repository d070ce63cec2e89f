"""What sounded, who spoke and exactly when.

The names here load on first use, so that importing seidkit costs nothing.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from seidkit.backend import Backend as Backend
    from seidkit.batch import Batch as Batch
    from seidkit.batch import Outputs as Outputs
    from seidkit.detector import Detector as Detector
    from seidkit.detector import detect as detect
    from seidkit.encoder import Encoder as Encoder
    from seidkit.errors import SeidkitError as SeidkitError
    from seidkit.events import Event as Event
    from seidkit.events import Update as Update
    from seidkit.events import to_dataframe as to_dataframe
    from seidkit.heads import FrameHead as FrameHead
    from seidkit.heads import Head as Head
    from seidkit.heads import SegmentHead as SegmentHead
    from seidkit.hooks import hookimpl as hookimpl
    from seidkit.ontology import Ontology as Ontology
    from seidkit.ontology import load_ontology as load_ontology
    from seidkit.passthrough import PassThrough as PassThrough
    from seidkit.passthrough import Policy as Policy
    from seidkit.scores import explain as explain
    from seidkit.scores import frame_scores as frame_scores
    from seidkit.settings import Settings as Settings
    from seidkit.store import PrototypeStore as PrototypeStore
    from seidkit.stream import Stream as Stream
    from seidkit.tuning import tune as tune
    from seidkit.views.clips import save_clips as save_clips
    from seidkit.views.page import save_page as save_page
    from seidkit.views.picture import plot as plot

_HOMES = {
    "Backend": "backend",
    "Batch": "batch",
    "Detector": "detector",
    "Encoder": "encoder",
    "Event": "events",
    "FrameHead": "heads",
    "Head": "heads",
    "Ontology": "ontology",
    "Outputs": "batch",
    "PassThrough": "passthrough",
    "Policy": "passthrough",
    "PrototypeStore": "store",
    "SegmentHead": "heads",
    "SeidkitError": "errors",
    "Settings": "settings",
    "Stream": "stream",
    "Update": "events",
    "detect": "detector",
    "explain": "scores",
    "frame_scores": "scores",
    "hookimpl": "hooks",
    "load_ontology": "ontology",
    "plot": "views.picture",
    "save_clips": "views.clips",
    "save_page": "views.page",
    "to_dataframe": "events",
    "tune": "tuning",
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
