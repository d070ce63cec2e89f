"""The encoder at run time: an ONNX graph that is not causal, streamed by windows."""

from collections.abc import Mapping
from pathlib import Path

import attrs

from seidkit.encoder import Encoder, MapSpec
from seidkit.features import FeatureSpec
from seidkit.graphs import OnnxEncoder
from seidkit.windowed import WindowedEncoder


@attrs.frozen(kw_only=True)
class EncoderFile:
    """The encoder's options in a manifest. Longer windows cost less for each second, and report later."""

    file: str
    features: FeatureSpec
    maps: Mapping[str, MapSpec]
    kept_frames: int
    margin_frames: int

    def load(self, folder: Path) -> Encoder:
        graph = OnnxEncoder(folder / self.file, features=self.features, maps=self.maps)
        return WindowedEncoder(
            lambda frames: graph.encode(frames, None)[0],
            id=graph.id,
            features=self.features,
            maps=self.maps,
            kept_frames=self.kept_frames,
            margin_frames=self.margin_frames,
        )
