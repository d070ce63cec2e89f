"""Streams an encoder that is not causal."""

import math
from collections.abc import Callable, Mapping

import numpy as np

from seidkit.arrays import Floats
from seidkit.encoder import Encoder, Maps, MapSpec
from seidkit.errors import ModelError
from seidkit.features import FeatureSpec


class WindowedEncoder(Encoder):
    """Runs a function of (frames, bands) on overlapping windows, and keeps the middle of its maps.

    Each window is `margin_frames` of context, `kept_frames`, and context again. The windows lie at fixed places in
    the stream, so the maps do not depend on how the audio arrives. Before the start lies silence. With a margin that
    covers all that the function sees, the maps are those of one call on the whole stream.
    """

    def __init__(
        self,
        function: Callable[[Floats], Maps],
        *,
        id: str,
        features: FeatureSpec,
        maps: Mapping[str, MapSpec],
        kept_frames: int,
        margin_frames: int,
    ) -> None:
        self._function, self._kept, self._margin = function, kept_frames, margin_frames
        self.id, self.features, self.maps = id, features, maps
        self.step_frames = math.lcm(*(spec.stride_frames for spec in maps.values()))
        self.lookahead_frames = margin_frames + kept_frames - self.step_frames
        if kept_frames <= 0 or margin_frames < 0 or kept_frames % self.step_frames or margin_frames % self.step_frames:
            raise ModelError(
                f"a window keeps {kept_frames} frames within margins of {margin_frames}; it must keep some, "
                f"and both must be multiples of the maps' strides ({self.step_frames})"
            )

    def start(self) -> Floats:
        return np.full((self._margin, self.features.bands), np.log(self.features.floor), np.float32)

    def encode(self, frames: Floats, state: Floats) -> tuple[Maps, Floats]:
        joined, length = np.concatenate((state, frames)), self._kept + 2 * self._margin
        starts = range(0, len(joined) - length + 1, self._kept)
        windows = [self._function(joined[start : start + length]) for start in starts]
        maps = {name: self._middles(spec, [window[name] for window in windows]) for name, spec in self.maps.items()}
        return maps, joined[len(starts) * self._kept :]

    def _middles(self, spec: MapSpec, windows: list[Floats]) -> Floats:
        kept = slice(self._margin // spec.stride_frames, (self._margin + self._kept) // spec.stride_frames)
        return np.concatenate([np.empty((0, spec.channels), np.float32), *(rows[kept] for rows in windows)])
