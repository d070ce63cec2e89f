"""Scores for every label of the tree, from a clip as a whole.

A label's score is how surely its track sounded at some moment, times the probability of the label within that track.
Where several labels are heard, the view of the whole clip ranks them: one that it rejects keeps `_MINOR_SHARE`.
"""

from collections.abc import Mapping

from seidkit.backend import Backend
from seidkit.engine.clips import Hearing
from seidkit.engine.vocabulary import Vocabulary
from seidkit.ontology import ROOT

_MINOR_SHARE = 0.5


def nodes_to_hear(backend: Backend) -> set[str]:
    return {ROOT, *backend.frame_head.tracks}


def class_scores(backend: Backend, vocabulary: Vocabulary, hearing: Hearing) -> dict[str, float]:
    ontology, whole = vocabulary.ontology, _names(backend, hearing, ROOT)
    scores = dict.fromkeys(ontology.labels, 0.0)
    for track in sorted(hearing.peaks, key=ontology.level):  # a more specific track has the last word
        peak, matcher = hearing.peaks[track], vocabulary.matchers.get(track)
        if track != ROOT:
            for label, probability in {track: 1.0, **_names(backend, hearing, track)}.items():
                scores[label] = peak * probability * (_MINOR_SHARE + (1 - _MINOR_SHARE) * whole.get(label, 1))
        for label, probability in (matcher(hearing.evidence[track]) if matcher else {}).items():
            if label in scores:
                scores[label] = max(scores[label], peak * probability)
    for label in reversed(ontology.labels):
        if parent := ontology.parent(label):
            scores[parent] = max(scores[parent], scores[label])
    return scores


def _names(backend: Backend, hearing: Hearing, node: str) -> Mapping[str, float]:
    scorer = backend.scorer(node)
    return scorer(hearing.evidence[node].mean) if scorer else {}
