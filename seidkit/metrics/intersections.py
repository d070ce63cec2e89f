"""Intersection-based scores (Bilen et al., 2020): events are judged by how much of each other they cover."""

import attrs
import numpy as np

from seidkit.arrays import Ints
from seidkit.metrics.comparison import Doubles, Events, Flags, Spans, compare, require
from seidkit.metrics.neighbours import merge, overlapping
from seidkit.metrics.scores import Scores


def intersection_scores(reference: Events, estimated: Events, *, dtc: float = 0.5, gtc: float = 0.5) -> Scores:
    """An estimate is false unless references of its label cover `dtc` of it (the detection tolerance criterion).

    A reference is found when the estimates that are not false cover `gtc` of it (the ground truth criterion).
    """
    both = compare(reference, estimated)
    overlaps = Overlaps.between(both.reference, both.estimated)
    found, false = overlaps.judge(dtc, gtc)
    labels = overlaps.reference.label[found], overlaps.estimated.label[false], overlaps.reference.label[~found]
    return Scores.from_counts(both.labels, [both.count(label) for label in labels])


@attrs.frozen(eq=False)
class Overlaps:
    """Reference number `truth[i]` and estimate number `guess[i]` share `seconds[i]`."""

    reference: Spans
    estimated: Spans
    truth: Ints
    guess: Ints
    seconds: Doubles

    @classmethod
    def between(cls, reference: Spans, estimated: Spans) -> "Overlaps":
        """Overlapping events of one label and side become one, or their common time would count twice."""
        reference, estimated = merge(reference.lasting())[0], merge(estimated.lasting())[0]
        truth, guess = overlapping(reference, estimated)
        ends = np.minimum(reference.end[truth], estimated.end[guess])
        return cls(
            reference, estimated, truth, guess, ends - np.maximum(reference.start[truth], estimated.start[guess])
        )

    def judge(self, dtc: float, gtc: float) -> tuple[Flags, Flags]:
        """Which references are found, and which estimates are false."""
        require("dtc", dtc, 0, 1)
        require("gtc", gtc, 0, 1)
        alike = self.reference.label[self.truth] == self.estimated.label[self.guess]
        true = _covered(self.guess[alike], self.seconds[alike], self.estimated.duration, dtc)
        counting = alike & true[self.guess]
        return _covered(self.truth[counting], self.seconds[counting], self.reference.duration, gtc), ~true

    def cross_triggers(self, false: Flags, cttc: float) -> tuple[Ints, Ints]:
        """The two labels, wherever references of another label cover `cttc` of a false estimate."""
        require("cttc", cttc, 0, 1)
        other = self.reference.label[self.truth]
        crossing = false[self.guess] & (other != self.estimated.label[self.guess])
        width = other.max(initial=0) + 1
        cases, case = np.unique(self.guess[crossing] * width + other[crossing], return_inverse=True)
        guess, other = np.divmod(cases, width)
        triggered = _covered(case, self.seconds[crossing], self.estimated.duration[guess], cttc)
        return self.estimated.label[guess[triggered]], other[triggered]


def _covered(owner: Ints, seconds: Doubles, duration: Doubles, criterion: float) -> Flags:
    share = np.bincount(owner, seconds / duration[owner], len(duration))
    return (share > 0) & (share >= criterion)
