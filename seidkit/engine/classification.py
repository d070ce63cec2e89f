"""Scores for every label of the tree, from a clip as a whole."""

from seidkit.backend import Backend
from seidkit.engine.clips import Hearing
from seidkit.engine.vocabulary import Vocabulary
from seidkit.ontology import ROOT


def nodes_to_hear(backend: Backend) -> set[str]:
    return {ROOT, *backend.segment_heads}


def class_scores(backend: Backend, vocabulary: Vocabulary, hearing: Hearing) -> dict[str, float]:
    ontology = vocabulary.ontology
    scores = dict.fromkeys(ontology.labels, 0.0)
    scores |= (
        backend.scorers[ROOT](hearing.evidence[ROOT].mean)
        if ROOT in backend.scorers
        else {k: v for k, v in hearing.peaks.items() if k}
    )
    for label in reversed(ontology.labels):
        if parent := ontology.parent(label):
            scores[parent] = max(scores[parent], scores[label])
    return scores
