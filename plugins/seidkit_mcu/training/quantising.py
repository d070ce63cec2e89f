"""Carries out an `mcu-quantise` recipe: any float hissnet folder becomes a folder in integers."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import attrs
import numpy as np
import torch
from attrs.validators import ge
from torch import Tensor

from seidkit.arrays import Floats
from seidkit.backend import Backend
from seidkit.encoder import MapSpec
from seidkit.errors import TrainingError
from seidkit.features import log_mel
from seidkit.folder import MANIFEST, Manifest, Part, load_folder, save_folder
from seidkit.ontology import ROOT, SPEECH, Ontology
from seidkit.settings import Settings
from seidkit.training.loop import prepare
from seidkit.training.material import gather
from seidkit.training.progress import console
from seidkit.training.recipe import Recipe
from seidkit.training.scenes import mix_scene
from seidkit.training.sources import Sources
from seidkit_hissnet.hierarchy import Hierarchy
from seidkit_hissnet.training.options import Options
from seidkit_mcu import FLOAT_MODEL
from seidkit_mcu.arithmetic import Lines
from seidkit_mcu.encoder import SOUNDS, STEP_FRAMES, VOICES
from seidkit_mcu.float_voices import TYPES_SCALE, has_branch
from seidkit_mcu.head import save_head
from seidkit_mcu.network import save_layers
from seidkit_mcu.recognising import NEIGHBOURS
from seidkit_mcu.spectrum import FEATURES
from seidkit_mcu.training.folders import folder_of, load_network
from seidkit_mcu.training.scales import calibrate, quantised
from seidkit_mcu.training.tracing import trace_encoder, trace_timing, trace_voices
from seidkit_mcu.training.voices import load_branch

_SCENE_S, _SCENES_AT_ONCE = 7.68, 4


@attrs.frozen(kw_only=True)
class Quantising:
    """The `[model]` table: how many mixed `scenes` show the range of each tensor."""

    scenes: int = attrs.field(default=200, validator=ge(1))


@torch.no_grad()
def quantise(recipe: Recipe) -> None:
    options, start, folder = recipe.options(Quantising), folder_of(recipe.start, recipe), recipe.output
    if start.resolve() == folder.resolve():
        raise TrainingError(f"the output {folder} would replace the float model; choose another")
    network, source = load_network(start), load_folder(start)
    sources, voiced = gather(recipe.data, FEATURES.sample_rate, known=source.ontology).training, _voiced(source, start)
    prepare(recipe)
    encoder, timing = trace_encoder(network), trace_timing(network)
    encoder += trace_voices(load_branch(voiced)) if voiced else []
    grids = calibrate(encoder + timing, _scenes(sources, options.scenes, recipe.seed))
    for name, layers in {"encoder.npz": encoder, "timing.npz": timing}.items():
        save_layers([quantised(layer, grids) for layer in layers], folder / name)
    sizes = {layer.wiring.name: len(layer.biases) for layer in encoder}
    prototypes = {ROOT: source.prototypes.get(ROOT, {})}
    heads = {ROOT: _sound_head(source, Manifest.load(start / MANIFEST), sizes[SOUNDS], folder)}
    if voiced:
        lender = load_folder(voiced)
        types = lender.prototypes.get(SPEECH, {})
        prototypes[SPEECH] = {k: types[k] for k in source.ontology.children(SPEECH) if k in types}
        heads[SPEECH] = _voice_head(lender, source.ontology, prototypes[SPEECH], sizes[VOICES], folder)
    settings = Settings.load(recipe.settings) if recipe.settings else source.settings
    save_folder(folder, _manifest(source, heads, folder), source.ontology, prototypes, settings)


def _voiced(source: Backend, start: Path) -> Path | None:
    """The folder whose voice branch to take, if the model hears speech."""
    if SPEECH not in source.frame_head.tracks:
        return None
    if not has_branch(start):
        console.print(f"{source.name} has no voice branch of the chip's kind, so it gets the shipped one")
    return start if has_branch(start) else FLOAT_MODEL


def _scenes(sources: Sources, count: int, seed: int) -> Iterator[Tensor]:
    rng, layouts = np.random.default_rng(seed), Options().layouts
    for first in range(0, count, _SCENES_AT_ONCE):
        scenes = [mix_scene(rng, sources, _SCENE_S, layouts) for _ in range(min(_SCENES_AT_ONCE, count - first))]
        yield torch.from_numpy(np.array([log_mel(scene.samples, FEATURES)[:-1] for scene in scenes]))


def _sound_head(source: Backend, manifest: Manifest, size: int, folder: Path) -> Part:
    """Only the view of everything is kept. The branches' views count for a tenth of it, and would double the state."""
    options, prototypes, tree = manifest.segment_heads[ROOT].options, source.prototypes.get(ROOT, {}), source.ontology
    naming = {"distance": options["distance"], "alpha": options["alpha"], "scale": options["views"][ROOT]["scale"]}
    below = {node: [k for k in tree.descendants(node) if k in prototypes] for node in (ROOT, *source.frame_head.tracks)}
    logits = {
        k: _lines(Hierarchy(tree, prototypes, k, **naming), leaves, size) for k, leaves in below.items() if leaves
    }
    units = [vector / np.linalg.norm(vector) for vector in prototypes.values()]
    crowd = Lines.nearest_to(tuple(prototypes), units, np.zeros(len(units))) if len(units) > 2 * NEIGHBOURS else None
    save_head(folder / "sounds.npz", logits, crowd)
    radius = source.segment_heads[ROOT].radius(ROOT, 1, 1)
    return Part("mcu-prototypes", {"file": "sounds.npz", "map": SOUNDS, "size": size, "radius": radius})


def _voice_head(lender: Backend, tree: Ontology, types: Mapping[str, Floats], size: int, folder: Path) -> Part:
    logits = {}
    if types:
        hierarchy = Hierarchy(tree, types, SPEECH, distance="euclidean", scale=TYPES_SCALE, alpha=1)
        logits[SPEECH] = _lines(hierarchy, list(types), size)
    save_head(folder / "voices.npz", logits, None)
    radius = lender.segment_heads[SPEECH].radius(SPEECH, 3, 15)
    return Part("mcu-prototypes", {"file": "voices.npz", "map": VOICES, "size": size, "radius": radius})


def _lines(hierarchy: Hierarchy, leaves: Sequence[str], size: int) -> Lines:
    """The leaves' logits are linear in the vector, so its axes and the origin give them whole."""
    answers = [hierarchy(vector) for vector in np.eye(size + 1, size, dtype=np.float32)]
    logits = np.log([[answer[leaf] for answer in answers] for leaf in leaves])
    logits -= logits.mean(0)
    return Lines.nearest_to(tuple(leaves), logits[:, :-1] - logits[:, -1:], logits[:, -1])


def _manifest(source: Backend, heads: Mapping[str, Part], folder: Path) -> Manifest:
    needs = {name: attrs.asdict(spec) for name, spec in source.frame_head.needs.items()}
    channels = {
        x["map"]: x["size"] + FEATURES.bands * (x["map"] == SOUNDS) for x in (h.options for h in heads.values())
    }
    maps = needs | {name: attrs.asdict(MapSpec(STEP_FRAMES, count)) for name, count in channels.items()}
    return Manifest(
        name=folder.resolve().name,
        encoder=Part("mcu-encoder", {"file": "encoder.npz", "maps": maps}),
        frame_head=Part("mcu-timing", {"file": "timing.npz", "needs": needs, "tracks": list(source.frame_head.tracks)}),
        segment_heads=heads,
    )
