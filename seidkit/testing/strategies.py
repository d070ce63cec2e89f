"""Hypothesis strategies for what each interface takes."""

import string
from collections.abc import Mapping
from itertools import pairwise

import numpy as np
from hypothesis import strategies as st

from seidkit.arrays import Floats
from seidkit.encoder import Encoder, Maps, MapSpec
from seidkit.ontology import ROOT, SPEECH, Tree
from seidkit.store import Example, Impression, Label

AWKWARD_NAMES = ("alice", "Alice", "'; DROP TABLE labels; --", "门铃 %")
_generators = st.integers(0, 2**16).map(np.random.default_rng)


@st.composite
def sounds(draw: st.DrawFn, sample_rate: int, count: int) -> Floats:
    """`count` mono samples: tones and bursts of noise, from faint to clipped, with digital silence between them."""
    samples = np.zeros(count)
    for part in draw(cuts(count)):
        hz, length = draw(st.sampled_from([440, 0, 100, 3100])), part.stop - part.start
        wave = np.sin(2 * np.pi * hz * np.arange(length) / sample_rate) if hz else draw(_generators).normal(size=length)
        samples[part] = wave * draw(st.sampled_from([0.3, 0, 0.001, 2]))
    return samples.clip(-1, 1).astype(np.float32)


@st.composite
def cuts(draw: st.DrawFn, count: int, step: int = 1) -> list[slice]:
    """Two to six slices that cover `count` items in order, each a whole number of steps. It needs two steps or more."""
    places = draw(st.sets(st.integers(1, count // step - 1), min_size=1, max_size=5))
    return [slice(*edges) for edges in pairwise([0, *(step * place for place in sorted(places)), count])]


def frames(encoder: Encoder, count: int) -> st.SearchStrategy[Floats]:
    """`count` frames of `sounds`, from the encoder's own front end."""
    features = encoder.features
    audio = sounds(features.sample_rate, count * features.hop + features.window)
    return audio.map(lambda samples: encoder.front_end().feed(samples)[:count])


@st.composite
def maps(draw: st.DrawFn, needs: Mapping[str, MapSpec], frames: int) -> Maps:
    """Random feature maps that span `frames` frames."""
    rng, scale = draw(_generators), draw(st.sampled_from([1, 0, 0.1, 3]))
    shapes = {name: (frames // spec.stride_frames, spec.channels) for name, spec in needs.items()}
    return {name: rng.normal(0, scale, shape).astype(np.float32) for name, shape in shapes.items()}


def names() -> st.SearchStrategy[str]:
    """Names that a label may have."""
    return st.sampled_from(AWKWARD_NAMES) | st.text(string.ascii_letters + "_,é", min_size=1, max_size=12)


@st.composite
def ontologies(draw: st.DrawFn, max_labels: int = 12) -> Tree:
    """Label trees of any shape."""
    labels = draw(st.lists(names(), min_size=1, max_size=max_labels, unique=True))
    return Tree({label: draw(st.sampled_from([ROOT, *labels[:index]])) for index, label in enumerate(labels)})


@st.composite
def labels(draw: st.DrawFn, names: st.SearchStrategy[str]) -> Label:
    """Enrolled sounds and voices, without their examples."""
    ancestors = draw(st.sampled_from([(), ("alarm", "alert"), (SPEECH,)]))
    return Label(draw(names), ancestors, own_voice=SPEECH in ancestors and draw(st.booleans()))


def vectors(size: int = 2) -> st.SearchStrategy[Floats]:
    return _generators.map(lambda rng: rng.standard_normal(size, np.float32))


def examples(ids: st.SearchStrategy[str], spaces: st.SearchStrategy[str]) -> st.SearchStrategy[Example]:
    """Examples with a little audio, and vectors in some of the spaces."""
    return st.builds(
        Example,
        id=ids,
        seconds=st.floats(0.1, 10),
        samples=vectors(9).map(lambda samples: samples.astype(np.float16)),
        sample_rate=st.sampled_from([8000, 16_000]),
        vectors=st.dictionaries(spaces, vectors(), max_size=2),
    )


def impressions(ids: st.SearchStrategy[str], labels: st.SearchStrategy[str]) -> st.SearchStrategy[Impression]:
    """Impressions, of which some belong to one of the labels."""
    return st.builds(
        Impression,
        id=ids,
        space=st.just("space"),
        vector=vectors(),
        seconds=st.floats(0.1, 10),
        path=st.sampled_from([(SPEECH,), ("alarm", "alert")]),
        regard=st.integers(-9, 9),
        label=st.none() | labels,
    )
