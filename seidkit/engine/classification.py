"""Scores for every label of the tree, from a clip as a whole.

Two things are asked of each label: was it *heard* at some moment, and is it the clip's *main* sound? The first is its
track's peak times its probability within the track. The second weighs the view of the whole clip by the first.
"""

from collections import defaultdict
from collections.abc import Mapping

from seidkit.audio import Source
from seidkit.backend import Backend
from seidkit.engine.clips import Hearing, hear
from seidkit.engine.vocabulary import Vocabulary
from seidkit.ontology import ROOT

_HEARD_SHARE = 0.4
"""The score of a label that is surely heard, but is not the main sound."""
_FAINT = 0.01
"""A track that stays below this is not worth naming. So the voice head runs only on speech."""
_DOUBT = 0.02
"""Keeps a main sound that the tracks take for ambience."""


def class_scores(backend: Backend, vocabulary: Vocabulary, source: Source) -> dict[str, float]:
    hearing = hear(backend, source, {ROOT, *backend.frame_head.tracks}, spectra=vocabulary.matchers, least=_FAINT)
    ontology, heard = vocabulary.ontology, _heard(backend, hearing)
    scores = dict.fromkeys(ontology.labels, 0.0) | heard
    if main := _main(backend, hearing, heard):
        scores |= {k: _HEARD_SHARE * scores[k] + (1 - _HEARD_SHARE) * main.get(k, 0) for k in backend.ontology.labels}
    for track, matcher in vocabulary.matchers.items():
        for label, probability in matcher(hearing.evidence[track]).items() if track in hearing.evidence else ():
            if label in scores:
                scores[label] = max(scores[label], hearing.peaks[track] * probability)
    for label in reversed(ontology.labels):
        if parent := ontology.parent(label):
            scores[parent] = max(scores[parent], scores[label])
    return scores


def _heard(backend: Backend, hearing: Hearing) -> dict[str, float]:
    """A more specific track has the last word."""
    return {
        label: hearing.peaks[track] * probability
        for track in sorted(hearing.peaks.keys() - {ROOT}, key=backend.ontology.level)
        for label, probability in {track: 1.0, **_names(backend, hearing, track)}.items()
    }


def _main(backend: Backend, hearing: Hearing, heard: Mapping[str, float]) -> dict[str, float]:
    """Shares that add up to 1 among the top-level labels, or to less if no track is sure of anything."""
    whole, ontology = _names(backend, hearing, ROOT), backend.ontology
    ends = [label for label in whole if whole.keys().isdisjoint(ontology.children(label))]
    odds = {label: whole[label] * (heard.get(label, 0) + _DOUBT) ** 0.5 for label in ends}
    shares, factor = defaultdict[str, float](float), max(hearing.peaks.values()) ** 0.5 / (sum(odds.values()) + 1e-9)
    for label, odd in odds.items():
        for node in ontology.path(label):
            shares[node] += odd * factor
        for voice, probability in _names(backend, hearing, label).items():
            shares[voice] += odd * factor * probability
    return shares


def _names(backend: Backend, hearing: Hearing, node: str) -> Mapping[str, float]:
    scorer = backend.scorer(node) if node in hearing.evidence else None
    return scorer(hearing.evidence[node].mean) if scorer else {}
