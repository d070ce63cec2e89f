"""The `[model]` table of a `hissnet` recipe, and the tracks and views that follow from a tree."""

from collections.abc import Mapping
from typing import Any, Literal

import attrs
from attrs.validators import ge, in_, lt

from seidkit.features import FeatureSpec
from seidkit.ontology import ROOT, SPEECH, Ontology
from seidkit.training.scenes import LAYOUTS

FEATURES = FeatureSpec(low_hz=40, high_hz=7800)
STEP_FRAMES = 16
TRACK_FRAMES = 2


@attrs.frozen(kw_only=True)
class Shape:
    """The size of the network. Widths are multiples of 16, which is what onnxruntime's fast layout needs."""

    hidden: tuple[tuple[int, ...], ...] = (
        (16,),
        (48, 64),
        (80, 96, 96),
        (128, 192, 192, 192),
        (256, 320, 320),
        (384, 480, 480),
        (640,),
    )
    bottleneck: int = 320
    top: int = 512
    pyramid: int = 48
    embedding: int = 192
    voice: int = 96
    branch: int = 16

    def holds(self, other: "Shape") -> bool:
        """Whether the other is this one, but for fewer channels in `hidden` or `bottleneck`."""
        if list(map(len, self.hidden)) != list(map(len, other.hidden)):
            return False
        pairs = zip(sum(self.hidden, (self.bottleneck,)), sum(other.hidden, (other.bottleneck,)), strict=True)
        rest = attrs.evolve(other, hidden=self.hidden, bottleneck=self.bottleneck)
        return rest == self and all(ours >= theirs for ours, theirs in pairs)


@attrs.frozen(kw_only=True)
class OwnEncoder:
    """The `[model.encoder]` table, which `docs/plugins.md` describes. Windows must tile a chunk of a batch."""

    module: str
    options: Mapping[str, Any] = attrs.Factory(dict)
    causal: bool = False
    kept_frames: int = 96
    margin_frames: int = 32

    def __attrs_post_init__(self) -> None:
        if self.kept_frames not in (16, 32, 48, 96):
            raise ValueError(f"model.encoder.kept_frames is {self.kept_frames}; it must be 16, 32, 48 or 96")
        if self.margin_frames < 0 or self.margin_frames % STEP_FRAMES:
            raise ValueError(f"model.encoder.margin_frames is {self.margin_frames}; it must be 0, 16, 32 and so on")

    @property
    def window_frames(self) -> int:
        return self.kept_frames + 2 * self.margin_frames


@attrs.frozen(kw_only=True)
class Options:
    """`docs/training.md` describes each key."""

    shape: Shape | None = None
    encoder: OwnEncoder | None = None
    alpha: float = 1.0
    distance: Literal["euclidean", "angular"] = "euclidean"
    ways: int = attrs.field(default=12, validator=ge(2))
    shots: int = attrs.field(default=5, validator=ge(1))
    episodes: Mapping[str, float] = attrs.field(
        factory=lambda: {"sounds": 60, "mixed": 20, "speakers": 20},
        validator=attrs.validators.deep_iterable(in_(("sounds", "mixed", "speakers"))),
    )
    scenes: int = attrs.field(default=16, validator=ge(1))
    layouts: Mapping[str, float] = attrs.field(
        factory=lambda: {"sounds": 46, "lasting": 10, "talk": 12, "dialogue": 10, "music": 17, "calm": 5},
        validator=attrs.validators.deep_iterable(in_(tuple(LAYOUTS))),
    )
    mining: Mapping[str, float] = attrs.Factory(dict)
    track_weights: Mapping[str, float] = attrs.Factory(dict)
    onset_weight: float = attrs.field(default=1.0, validator=ge(0))
    twins: int = attrs.field(default=0, validator=ge(0))
    twin_weight: float = attrs.field(default=8.0, validator=ge(0))
    peak_weight: float = attrs.field(default=0.0, validator=ge(0))
    frozen_stages: int = attrs.field(default=0, validator=ge(0))
    skipping: float = attrs.field(default=0.0, validator=[ge(0), lt(1)])
    warp: float = attrs.field(default=0.0, validator=ge(0))
    teacher_weight: float = attrs.field(default=1.0, validator=ge(0))
    retained: float = attrs.field(default=0.0, validator=[ge(0), lt(1)])
    class_margin: float = 0.1
    speaker_margin: float = 0.15
    score_offsets: Mapping[str, float] = attrs.Factory(dict)
    evened_view: bool = False
    texture: float = attrs.field(default=0.0, validator=ge(0))
    radius: float | None = attrs.field(default=None, validator=attrs.validators.optional(ge(0)))
    prototype_examples: int = attrs.field(default=150, validator=ge(1))

    def __attrs_post_init__(self) -> None:
        if self.twins > self.scenes:
            raise ValueError(f"model.twins is {self.twins}; it may be no more than model.scenes, {self.scenes}")
        if bool(self.mining) != bool(self.layouts.get("mistaken")):
            raise ValueError("model.mining and a weight for mistaken in model.layouts need each other")
        if self.texture and (self.encoder or not self.evened_view):
            raise ValueError("model.texture needs model.evened_view, and the MobileNet encoder")


def tracks_of(tree: Ontology) -> list[str]:
    """Any sound, each top-level label and each middle-level one. Voice types share the track of speech."""
    return [ROOT, *(label for label in tree.labels if tree.level(label) <= 2 and tree.parent(label) != SPEECH)]


def views_of(tree: Ontology, shape: Shape) -> dict[str, int]:
    """The size of each node's view: one of everything, one of voices, and one for each track with leaves to name."""
    branches = [label for label in tree.labels if tree.level(label) == 2 and len(tree.leaves(label)) > 1]
    return (
        {ROOT: shape.embedding}
        | ({SPEECH: shape.voice} if SPEECH in tree else {})
        | dict.fromkeys(branches, shape.branch)
    )


def classes_of(tree: Ontology, view: str) -> list[str]:
    """The labels that a view tells apart. In the view of everything, all voices are one class."""
    if view == ROOT and SPEECH in tree:
        return [SPEECH, *(leaf for leaf in tree.leaves() if not tree.covers(SPEECH, leaf))]
    return list(tree.leaves(view))
