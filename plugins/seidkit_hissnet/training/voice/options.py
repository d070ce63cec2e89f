"""The `[model]` table of a `hissnet-voice` recipe. `docs/training.md` describes each key."""

from collections.abc import Mapping

import attrs
from attrs.validators import deep_mapping, ge, gt, instance_of, le, lt

_SHARE = [ge(0.0), le(1.0)]


@attrs.frozen(kw_only=True)
class Shape:
    """The size of the network. Widths are multiples of 16, which is what onnxruntime's fast layout needs."""

    front: int = attrs.field(default=32, validator=ge(1))
    residuals: int = attrs.field(default=0, validator=ge(0))
    width: int = attrs.field(default=256, validator=ge(16))
    blocks: int = attrs.field(default=2, validator=ge(0))
    top: int = attrs.field(default=512, validator=ge(16))
    size: int = attrs.field(default=128, validator=[ge(2), le(256)])


@attrs.frozen(kw_only=True)
class Options:
    head: str | None = None
    shape: Shape | None = None
    voices: int = attrs.field(default=64, validator=ge(2))
    margin: float = 0.15
    resemblyzer: bool = False
    imitation: float = attrs.field(default=0.0, validator=ge(0))
    warped: float = attrs.field(default=0.6, validator=_SHARE)
    wavering: float = attrs.field(default=0.0, validator=[ge(0.0), le(0.1)])
    filtered: float = attrs.field(default=0.9, validator=_SHARE)
    noisy: float = attrs.field(default=0.6, validator=_SHARE)
    whitening: float = attrs.field(default=0.5, validator=_SHARE)
    steadying: float = attrs.field(default=0.0, validator=ge(0))
    channels: int = attrs.field(default=2000, validator=ge(1))
    emphasis: Mapping[str, float] = attrs.field(factory=dict, validator=deep_mapping(instance_of(str), gt(0)))
    held_back: tuple[str, ...] = ()
    strangers_named: float = attrs.field(default=0.007, validator=[gt(0), lt(1)])

    def __attrs_post_init__(self) -> None:
        if self.imitation and not self.resemblyzer:
            raise ValueError("model.imitation needs model.resemblyzer")
