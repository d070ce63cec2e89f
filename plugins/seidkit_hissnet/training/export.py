"""Writes a trained network as a model folder, and reads one back to go on training."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, cast

import attrs
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from seidkit.encoder import MapSpec
from seidkit.errors import TrainingError
from seidkit.folder import Manifest, Part
from seidkit.ontology import ROOT, Ontology
from seidkit.training.streaming import Past, PastRows, export_streaming, load_weights
from seidkit_hissnet.training.batches import CHUNK_FRAMES
from seidkit_hissnet.training.learner import Learner
from seidkit_hissnet.training.mobilenet import STRIDES
from seidkit_hissnet.training.options import FEATURES, STEP_FRAMES, TRACK_FRAMES, Shape, tracks_of
from seidkit_hissnet.training.own_encoder import Windows
from seidkit_hissnet.training.pyramid import TimingPyramid
from seidkit_hissnet.training.texture import has_texture, resize_views, with_texture

MAPS = ("20ms", "40ms", "80ms", "160ms")
_TEXTURED = "textured"


class _Scores(nn.Module):
    """The pyramid's scores, with its layers as matrix products on (rows, channels).

    onnxruntime takes twice as long over a live step of one-dimensional convolutions and the transposes around them.
    """

    def __init__(self, pyramid: TimingPyramid) -> None:
        super().__init__()
        self.pyramid = pyramid
        self.originals = [module for module in pyramid.modules() if isinstance(module, Past)]
        self.pasts = nn.ModuleList(PastRows(past.frames) for past in self.originals)

    def forward(self, *maps: Tensor) -> list[Tensor]:
        pyramid, width, tracks = self.pyramid, self.pyramid.fine.in_channels, self.pyramid.fine.out_channels
        laterals = [lateral(x) for lateral, x in zip(pyramid.laterals, maps, strict=True)]
        laterals[0] = self._causal(pyramid.smooth, self._past(pyramid.delay, laterals[0])[: -pyramid.delay.frames])
        x = laterals[3].relu()
        what = pyramid.coarse(maps[-1]) + _pointwise(pyramid.recall, self._causal(pyramid.context, x))
        for level in (2, 1, 0):
            finer = _pointwise(pyramid.merges[level], x).reshape(-1, width)
            x = (self._causal(pyramid.levels[level], laterals[level]) + finer).relu()
        fine = _pointwise(pyramid.fine, x).reshape(-1, STEP_FRAMES // TRACK_FRAMES, tracks)
        return [(fine + what[:, None]).reshape(-1, tracks).sigmoid()]

    def _past(self, past: Past, x: Tensor) -> Any:
        return self.pasts[self.originals.index(past)](x)

    def _causal(self, layers: Any, x: Tensor) -> Tensor:
        past, convolution, norm, activation = layers
        joined, starts = self._past(past, x), range(0, past.frames + 1, convolution.dilation[0])
        taps = torch.cat([joined[start : start - past.frames or None] for start in starts], dim=1)
        gains = norm.weight / (norm.running_var + norm.eps).sqrt()
        weight = convolution.weight.transpose(1, 2).flatten(1) * gains[:, None]
        return cast(Tensor, activation(functional.linear(taps, weight, norm.bias - gains * norm.running_mean)))


def _pointwise(convolution: Any, x: Tensor) -> Tensor:
    return functional.linear(x, convolution.weight.flatten(1), convolution.bias)


@torch.no_grad()
def export_parts(learner: Learner, tree: Ontology, shape: Shape, scales: Mapping[str, float], folder: Path) -> Manifest:
    """Writes the graphs and the views, and returns the manifest that describes them."""
    table = torch.cat([learner.views.weight, learner.views.bias[:, None]], dim=1).half()
    if not table.isfinite().all():
        raise TrainingError("the encoder's vectors hardly differ; train for more steps, or without model.evened_view")
    encoder = export_encoder(learner, folder)
    rows = learner.encoder(torch.zeros(1, CHUNK_FRAMES, FEATURES.bands))
    examples = {name: x[0] for name, x in zip(MAPS, rows, strict=True)}
    export_streaming(_Scores(learner.pyramid), examples, ["scores"], folder / "timing.onnx")
    np.save(folder / "views.npy", table.numpy())
    maps, own = encoder.options["maps"], learner.options.encoder
    needs = {name: maps[name] for name in MAPS}
    timing = {"needs": needs, "tracks": tracks_of(tree), "hop_frames": TRACK_FRAMES, "lookahead_frames": STEP_FRAMES}
    views = {view: {"size": size, "scale": round(scales[view], 2)} for view, size in learner.sizes.items()}
    views[ROOT] |= {"radius": learner.options.radius} if learner.options.radius else {}
    naming = {"map": [*maps][-1], "stride_frames": STEP_FRAMES, "lookahead_frames": STEP_FRAMES, "views": views}
    naming |= {"distance": learner.options.distance, "alpha": learner.options.alpha}
    training = {"architecture": "hissnet", "shape": attrs.asdict(shape), "score_offsets": learner.options.score_offsets}
    return Manifest(
        name=folder.resolve().name,
        encoder=encoder,
        frame_head=Part("onnx-frame-head", {"file": "timing.onnx", **timing}),
        segment_heads={ROOT: Part("hissnet-prototypes", {"file": "views.npy", **naming})},
        training=training | ({"encoder": attrs.asdict(own)} if own else {}),
    )


def export_encoder(learner: Learner, folder: Path) -> Part:
    """A network that is not causal is written for one window, and the part's options say how to slide it."""
    network, count, windows = _graph_of(learner), CHUNK_FRAMES, {}
    if (own := learner.options.encoder) and not own.causal:
        count, windows = own.window_frames, {"kept_frames": own.kept_frames, "margin_frames": own.margin_frames}
    specs = list(zip(MAPS, STRIDES, learner.encoder.channels, strict=True))
    if has_texture(learner):
        specs.append((_TEXTURED, STEP_FRAMES, learner.views.in_features))
    maps = {name: attrs.asdict(MapSpec(stride, channels)) for name, stride, channels in specs}
    export_streaming(network, {"frames": torch.zeros(1, count, FEATURES.bands)}, list(maps), folder / "encoder.onnx")
    return Part("onnx-encoder", {"file": "encoder.onnx", "features": attrs.asdict(FEATURES), "maps": maps, **windows})


def _graph_of(learner: Learner) -> nn.Module:
    return with_texture(learner, learner.encoder.network if isinstance(learner.encoder, Windows) else learner.encoder)


@torch.no_grad()
def restore(learner: Learner, tree: Ontology, folder: Path, manifest: Manifest) -> None:
    """Takes over a model's weights. Tracks and views that the new tree adds keep their fresh ones."""
    if _TEXTURED in manifest.encoder.options["maps"]:
        resize_views(learner, manifest.encoder.options["maps"][_TEXTURED]["channels"])
    _graph_of(learner).load_state_dict(load_weights(folder / "encoder.onnx"), strict=False)
    timing = {name.removeprefix("pyramid."): values for name, values in load_weights(folder / "timing.onnx").items()}
    old, fresh = manifest.frame_head.options["tracks"], learner.pyramid.state_dict()
    for name in [name for name in timing if name.startswith(("fine.", "coarse.", "recall."))]:
        rows = [timing[name][old.index(t)] if t in old else fresh[name][i] for i, t in enumerate(tracks_of(tree))]
        timing[name] = torch.stack(rows)
    learner.pyramid.load_state_dict(timing, strict=False)
    views = manifest.segment_heads[ROOT].options["views"]
    tables = torch.from_numpy(np.load(folder / "views.npy")).split([view["size"] for view in views.values()])
    known, sizes = dict(zip(views, tables, strict=True)), list(learner.sizes.values())
    for view, weight, bias in zip(
        learner.sizes, learner.views.weight.split(sizes), learner.views.bias.split(sizes), strict=True
    ):
        if view in known:
            weight.copy_(known[view][:, :-1])
            bias.copy_(known[view][:, -1])
