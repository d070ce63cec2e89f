"""Judges a clip as a whole."""

from collections.abc import Iterable, Iterator

import attrs
import numpy as np

from seidkit.arrays import Floats
from seidkit.audio import Source
from seidkit.backend import Backend
from seidkit.engine.analysis import Analysis, Evidence, Scored
from seidkit.errors import AudioError
from seidkit.ontology import ROOT
from seidkit.postprocessing import ONE

_QUIET_WEIGHT = 0.01
"""Lets a clip in which the model hears nothing still have a summary."""


@attrs.frozen(eq=False)
class Hearing:
    """Each track's highest score over a tenth of a second or so, and a summary of the clip for each node asked for."""

    peaks: dict[str, float]
    evidence: dict[str, Evidence]


def hear(backend: Backend, source: Source, nodes: Iterable[str]) -> Hearing:
    """A node's summary weighs each moment by the score of the node's track, so that pauses do not dilute it."""
    analysis, tracks = Analysis(backend, source.sample_rate, eager=False), list(backend.frame_head.tracks)
    heads = {node: head for node in nodes if (head := backend.head_for(node))}
    peaks, smoothed, evidence = np.zeros(len(tracks), np.float32), None, dict[str, Evidence]()
    for scored in scored_blocks(analysis, source):
        scores = scored.scores * np.float32(1 / ONE)
        smoothed = np.concatenate(
            (np.zeros((4, len(tracks)), np.float32) if smoothed is None else smoothed[-4:], scores)
        )
        peaks = np.maximum(peaks, sum(smoothed[lag : lag + len(scores)] for lag in range(5)).max(0) / 5)
        for node, head in heads.items():
            more = analysis.evidence(head, scored.first, _weights(scores, tracks, node))
            evidence[node] = evidence[node] + more if node in evidence else more
    if smoothed is None:
        raise AudioError(f"{source.name} holds no samples")
    return Hearing(dict(zip(tracks, peaks.tolist(), strict=True)), evidence)


def scored_blocks(analysis: Analysis, source: Source) -> Iterator[Scored]:
    for block in source.blocks():
        yield from analysis.feed(block)
    yield from analysis.flush()


def _weights(scores: Floats, tracks: list[str], node: str) -> Floats:
    own = scores[:, tracks.index(node)] if node != ROOT and node in tracks else scores.max(1)
    return np.asarray(own + np.float32(_QUIET_WEIGHT))
