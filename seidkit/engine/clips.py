"""Judges a clip as a whole."""

from collections.abc import Container, Iterable, Iterator

import attrs
import numpy as np

from seidkit.arrays import Floats
from seidkit.audio import Source
from seidkit.backend import Backend
from seidkit.engine.analysis import Analysis, Evidence, Scored
from seidkit.errors import AudioError
from seidkit.ontology import ROOT
from seidkit.postprocessing import ONE

_PEAK_S = 0.1
_QUIET_WEIGHT = 0.001
"""Lets a clip in which the model hears nothing still have a summary."""


@attrs.frozen(eq=False)
class Hearing:
    """Each track's highest score over a tenth of a second, and a summary of the clip for each node asked for."""

    peaks: dict[str, float]
    evidence: dict[str, Evidence]


def hear(
    backend: Backend, source: Source, nodes: Iterable[str], *, spectra: Container[str] = (), least: float = 0
) -> Hearing:
    """A node's summary weighs each moment by the score of the node's track, so that pauses do not dilute it.

    A node other than `ROOT` has no summary of the blocks in which its track stays below `least`.
    """
    analysis, tracks = Analysis(backend, source.sample_rate, eager=False), list(backend.frame_head.tracks)
    heads = {node: head for node in nodes if (head := backend.head_for(node))}
    span = max(1, round(_PEAK_S / analysis.row_s))
    peaks, recent, evidence = np.zeros(len(tracks)), np.zeros((span, len(tracks))), dict[str, Evidence]()
    empty = True
    for scored in scored_blocks(analysis, source):
        scores, empty = scored.scores * np.float32(1 / ONE), False
        recent = np.concatenate((recent[-span:], scores))
        sums = recent.cumsum(0)
        peaks = np.maximum(peaks, (sums[span:] - sums[:-span]).max(0) / span)
        for node, head in heads.items():
            if (weights := _weights(scores, tracks, node)).max() >= least or node == ROOT:
                more = analysis.evidence(head, scored.first, weights, spectrum=node in spectra)
                evidence[node] = evidence[node] + more if node in evidence else more
    if empty:
        raise AudioError(f"{source.name} holds no samples")
    return Hearing(dict(zip(tracks, peaks.clip(0, 1).tolist(), strict=True)), evidence)


def scored_blocks(analysis: Analysis, source: Source) -> Iterator[Scored]:
    for block in source.blocks():
        yield from analysis.feed(block)
    yield from analysis.flush()


def _weights(scores: Floats, tracks: list[str], node: str) -> Floats:
    own = scores[:, tracks.index(node)] if node != ROOT and node in tracks else scores.max(1)
    return np.asarray(own + np.float32(_QUIET_WEIGHT))
