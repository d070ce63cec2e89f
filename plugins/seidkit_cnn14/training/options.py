"""The `[model]` table of a `cnn14` recipe. `docs/cnn14.md` describes each key."""

from pathlib import Path

import attrs
from attrs.validators import and_, deep_iterable, ge, gt, in_, le, max_len, min_len, optional

from seidkit.features import FeatureSpec
from seidkit_cnn14.training.heads import HEADS

FEATURES = FeatureSpec(low_hz=50, high_hz=7800)
WIDTH = 0.125


@attrs.frozen(kw_only=True)
class Lab:
    """A lab's own recordings, and a label file or a folder of them."""

    audio: Path
    labels: Path
    volume_db: tuple[float, ...] | None = attrs.field(default=None, validator=optional(and_(min_len(2), max_len(2))))
    share: float = attrs.field(default=0.5, validator=[gt(0), le(1)])


@attrs.frozen(kw_only=True)
class Options:
    width: float | None = attrs.field(default=None, validator=optional([gt(0), le(1)]))
    heads: tuple[str, ...] = attrs.field(default=tuple(HEADS), validator=deep_iterable(in_(tuple(HEADS)), min_len(1)))
    labels: tuple[str, ...] = attrs.field(default=("speech", "music", "chime"), validator=[min_len(1), max_len(100)])
    distractors: tuple[str, ...] = ()
    clips: int = attrs.field(default=12, validator=ge(1))
    bfloat16: bool = False
    lab: Lab | None = None

    def __attrs_post_init__(self) -> None:
        if len(set(self.labels)) < len(self.labels):
            raise ValueError(f"model.labels names a label more than once: {', '.join(self.labels)}")
