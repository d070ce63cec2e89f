"""Event-based scores (Mesaros et al., 2016): events pair one to one when their edges agree within a collar."""

import numpy as np

from seidkit.arrays import Ints
from seidkit.metrics.comparison import Events, Spans, compare, require
from seidkit.metrics.matching import Matching
from seidkit.metrics.neighbours import starting_within
from seidkit.metrics.scores import Scores


def event_scores(
    reference: Events, estimated: Events, *, collar_s: float = 0.2, end_share: float | None = 0.5
) -> Scores:
    """Starts must agree within `collar_s`, and ends within that or `end_share` of the reference's length.

    With `end_share=None`, ends do not matter. As many events as possible are paired.
    """
    require("collar_s", collar_s, 0)
    require("end_share", end_share or 0, 0)
    both = compare(reference, estimated)
    truth, guess = _timely_pairs(both.reference, both.estimated, collar_s, end_share)
    alike = both.reference.label[truth] == both.estimated.label[guess]
    matching = Matching(len(both.reference), len(both.estimated))
    matching.take_most(truth[alike], guess[alike])
    hits = both.count(both.reference.label[matching.of_reference >= 0])
    counts = [hits, both.count(both.estimated.label) - hits, both.count(both.reference.label) - hits]
    return Scores.from_counts(both.labels, counts, substitutions=matching.take_free(truth, guess))


def _timely_pairs(reference: Spans, estimated: Spans, collar_s: float, end_share: float | None) -> tuple[Ints, Ints]:
    """The pairs whose times agree, whatever their labels, sorted by reference and then by estimate."""
    reach = collar_s + 1e-6  # the exact test follows, and rounds differently
    truth, guess = starting_within(reference.recording, reference.start - reach, reference.start + reach, estimated)
    timely = np.abs(reference.start[truth] - estimated.start[guess]) <= collar_s
    if end_share is not None:
        slack = np.maximum(collar_s, end_share * reference.duration[truth])
        timely &= np.abs(reference.end[truth] - estimated.end[guess]) <= slack
    truth, guess = truth[timely], guess[timely]
    order = np.lexsort((guess, truth))
    return truth[order], guess[order]
