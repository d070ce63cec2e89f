"""Names the stretches of one track, by walking down the tree and stopping where the evidence does."""

from collections.abc import Mapping

import attrs

from seidkit.engine.analysis import Evidence
from seidkit.engine.rules import Rules
from seidkit.ontology import SPEECH

SURE = 0.5
"""The probability that a name needs."""
REFUTED = 0.05
"""Below this probability, a stretch is taken not to be that label."""


@attrs.frozen
class Naming:
    """The labels that a stretch may bear, the most specific first, and the probability of each that was weighed."""

    choices: tuple[str, ...]
    probabilities: Mapping[str, float]

    def contradicts(self, other: "Naming") -> bool:
        """Whether the two are different sounds, rather than one that is named more surely than the other."""
        ours, theirs = self.choices[0], other.choices[0]
        return ours != theirs and min(self.probabilities.get(theirs, 0), other.probabilities.get(ours, 0)) < REFUTED


class Namer:
    def __init__(self, rules: Rules, track: str) -> None:
        self._track, self._ontology = track, rules.backend.ontology
        self._scorer = rules.backend.scorer(track) if rules.shows_under(track) else None
        self._matcher = rules.vocabulary.matchers.get(track)
        self.head = rules.backend.head_for(track) if self._scorer or self._matcher else None
        """The head whose evidence it needs, if it needs any."""
        self.needs_spectrum = self._matcher is not None and track != SPEECH
        self.plain = Naming((track,), {track: 1.0})

    def name(self, evidence: Evidence) -> Naming:
        choices, probabilities = [self._track], {self._track: 1.0}
        if self._scorer:
            probabilities |= self._scorer(evidence.mean)
            while child := next(
                (c for c in self._ontology.children(choices[0]) if probabilities.get(c, 0) > SURE), None
            ):
                choices.insert(0, child)
        if self._matcher and (matches := self._matcher(evidence)):
            probabilities |= matches
            if matches[best := max(matches, key=matches.__getitem__)] >= SURE:
                choices.insert(0, best)
        return Naming(tuple(choices), probabilities)
