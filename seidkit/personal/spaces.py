"""Finds a voice or a sound within a recording, and embeds it as the engine would embed its stretch."""

import functools
from collections.abc import Collection, Iterator

import attrs
import numpy as np

from seidkit.arrays import Floats
from seidkit.audio import open_audio
from seidkit.backend import Backend
from seidkit.encoder import FRAMES
from seidkit.engine.analysis import Analysis, Evidence, Scored
from seidkit.engine.clips import scored_blocks
from seidkit.engine.tape import spectrum_bins
from seidkit.errors import ModelError, StoreError
from seidkit.heads import SegmentHead
from seidkit.ontology import ROOT, SPEECH
from seidkit.personal.cohort import LEAST, Cohort
from seidkit.personal.signature import VERSION, Signer
from seidkit.postprocessing import ONE

PRESENT = 0.3
"""The score from which a row is part of the sound."""
RANGE_DB = 30
"""What lies further than this below the loudest of the sound is background."""
MARGIN_S = 0.4
KEPT_S = {SPEECH: 15.0, ROOT: 8.0}
"""The most audio that an example keeps."""

_signer = functools.cache(Signer)


@attrs.frozen(eq=False)
class Embedding:
    """A vector of a space, the seconds of sound behind it, and the highest score of each track."""

    vector: Floats
    seconds: float
    peaks: dict[str, float]


def spaces_of(backend: Backend) -> dict[str, "Space"]:
    """The space of sounds and the space of voices, as far as the backend has them."""
    nodes = (ROOT, SPEECH) if SPEECH in backend.frame_head.tracks else (ROOT,)
    return {node: Space(backend, node, head) for node in nodes if (head := backend.head_for(node))}


def space_of(backend: Backend, node: str) -> "Space":
    if (space := spaces_of(backend).get(node)) is None:
        raise ModelError(f"{backend.name} cannot tell {'voices' if node else 'sounds'} apart; use the default backend")
    return space


class Space:
    """The vectors of one backend under one node: `speech` for voices, `ROOT` for all other sounds.

    A vector is the head's unit vector, followed for a sound by its signature.
    """

    def __init__(self, backend: Backend, node: str, head: SegmentHead) -> None:
        self.backend, self.node, self.head = backend, node, head
        self._sign = None if node == SPEECH else _signer(spectrum_bins(backend))
        self._signed = self._sign.size if self._sign else 0
        self._spoken = np.array([SPEECH in backend.ontology.path(track) for track in backend.frame_head.tracks])

    @functools.cached_property
    def id(self) -> str:
        return f"{self._makers}/{self.node or VERSION}"

    @property
    def _makers(self) -> str:
        """A head that reads only the frames outlives the encoder, and with it the vectors that have no audio."""
        encoder = self.backend.encoder
        source = attrs.astuple(encoder.features) if {*self.head.needs} == {FRAMES} else encoder.id
        return f"{source}/{self.head.id}"

    @property
    def tracks(self) -> list[str]:
        """Where its labels may sound. The model can take a new sound for anything, but a voice is always speech."""
        tracks = zip(self.backend.frame_head.tracks, self._spoken, strict=True)
        return [t for t, spoken in tracks if spoken == bool(self.node) and self.backend.head_for(t) is self.head]

    @functools.cached_property
    def cohort(self) -> Cohort | None:
        """There is none for voices, or if the backend has too few prototypes to go by."""
        vectors = self.backend.prototypes.get(ROOT, {}).values() if self.node == ROOT else ()
        return Cohort(vectors) if len(vectors) >= LEAST else None

    @functools.cached_property
    def size(self) -> int:
        """The length of a vector. A head declares none, so it hears a moment of noise."""
        analysis = Analysis(self.backend, rate := self.backend.sample_rate, eager=False)
        scored = next(_blocks(analysis, np.sin(np.arange(rate // 4, dtype=np.float32) ** 2), rate))
        return len(self.vector(analysis.evidence(self.head, scored.first, np.ones(len(scored.scores), np.float32))))

    def check(self, vectors: Collection[Floats], owner: object) -> None:
        if any(len(vector) != self.size for vector in vectors) or not np.isfinite(list(vectors)).all():
            raise StoreError(f"{owner} has damaged vectors")

    def vector(self, evidence: Evidence) -> Floats:
        return np.concatenate((self.head.embed(evidence.mean, self.node), self.signature(evidence)))

    def signature(self, evidence: Evidence) -> Floats:
        if self._sign and isinstance(evidence.spectrum, np.ndarray):
            return self._sign(evidence.spectrum)
        return np.zeros(self._signed, np.float32)

    def silent_signature(self) -> Floats:
        return self._sign.of_silence() if self._sign else np.zeros(0, np.float32)

    def split(self, vectors: Floats) -> tuple[Floats, Floats]:
        """The head's part and the signature, of one vector or of rows of them."""
        at = vectors.shape[-1] - self._signed
        return vectors[..., :at], vectors[..., at:]

    def embed(self, samples: Floats, sample_rate: int) -> Embedding | None:
        """Returns None if the recording holds nothing of this kind."""
        tracks, analysis = self.backend.frame_head.tracks, Analysis(self.backend, sample_rate, eager=False)
        parts, peaks = list[Evidence](), np.zeros(len(tracks))
        for scored in _blocks(analysis, samples, sample_rate):
            peaks = np.maximum(peaks, scored.scores.max(0) / ONE)
            if (weights := self._presence(scored)).any():
                parts.append(analysis.evidence(self.head, scored.first, weights, spectrum=bool(self._signed)))
        if not parts:
            return None
        evidence = sum(parts[1:], parts[0])
        return Embedding(self.vector(evidence), evidence.seconds, dict(zip(tracks, peaks.tolist(), strict=True)))

    def extract(self, samples: Floats) -> Floats:
        """Cuts samples at the backend's rate down to the parts that hold the sound, each with a margin."""
        rate, row = self.backend.sample_rate, self.backend.row_samples
        blocks = _blocks(Analysis(self.backend, rate, eager=False), samples, rate)
        levels = np.concatenate([[], *(np.where(self._presence(s) > 0, s.levels.max(1), -np.inf) for s in blocks)])
        if not np.isfinite(levels).any():
            return samples[:0]
        margin, loud = round(MARGIN_S * rate / row), levels >= levels.max() - 100 * RANGE_DB
        near = np.convolve(loud, np.ones(2 * margin + 1))[margin : margin + len(loud)] > 0
        return samples[np.repeat(near, row)[: len(samples)]][: round(KEPT_S[self.node] * rate)]

    def _presence(self, scored: Scored) -> Floats:
        """Each row's weight. Speech is no part of a sound, although the track for any sound hears it."""
        scores = scored.scores * np.float32(1 / ONE)
        weights = speech = scores[:, self._spoken].max(1, initial=0)
        if self.node == ROOT:
            general = np.array(self.backend.frame_head.tracks) == ROOT
            specific = scores[:, ~(self._spoken | general)].max(1, initial=0)
            weights = np.maximum(specific, scores[:, general].max(1, initial=0) * (speech < 0.5))
        return np.asarray(weights * (weights >= PRESENT), np.float32)


class Summaries(Space):
    """The mean summaries themselves, from which a `RecognisingHead` makes its own prototypes."""

    @functools.cached_property
    def id(self) -> str:
        return f"{self._makers}/summaries"

    def vector(self, evidence: Evidence) -> Floats:
        return evidence.mean


def _blocks(analysis: Analysis, samples: Floats, sample_rate: int) -> Iterator[Scored]:
    with open_audio(samples, sample_rate) as source:
        yield from scored_blocks(analysis, source)
