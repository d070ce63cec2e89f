"""From events to a class for each row, by majority vote (section II-B of the paper)."""

from collections.abc import Iterable, Sequence

import numpy as np

from seidkit.arrays import Ints
from seidkit.events import Event

IGNORED = -1
"""The class of rows that only pad a clip."""


def row_classes(events: Iterable[Event], labels: Sequence[str], *, rows: int, row_samples: int, rate: int) -> Ints:
    """Each row takes the class of most of its samples: 0 for no event, else 1 + the label's index.

    Where events overlap the later one counts, and a tie between an event and none goes to the event.
    """
    samples = np.zeros(rows * row_samples, np.int8)
    for event in sorted(events, key=lambda event: event.start):
        samples[max(0, round(event.start * rate)) : max(0, round(event.end * rate))] = 1 + labels.index(event.label)
    votes = [np.count_nonzero(samples.reshape(rows, -1) == index, axis=1) for index in range(len(labels), -1, -1)]
    return np.asarray(len(labels) - np.argmax(votes, axis=0), np.int64)
