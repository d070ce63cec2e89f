import itertools

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from seidkit_cnn14.voting import BREATH, FADE, SILENT, vote


def worth(path, scores, sounding, holds, fees, one):
    """The oracle: what one path gathers, less the prices of its changes."""
    pauses = itertools.accumulate(sounding, lambda pause, on: 0 if on else pause + 1, initial=0)
    prices = [
        max(0, holds[before] - FADE * pause) + fees[after] + holds[after] * (pause < BREATH)
        for before, after, pause in zip(path, path[1:], list(pauses)[1:], strict=False)
        if before != after
    ]
    return (scores[np.arange(len(path)), path] * sounding).sum() - one * (fees[path[0]] + sum(prices))


@given(
    arrays(np.int16, (8, 2), elements=st.sampled_from([0, 1, 4, 9]), fill=st.nothing()),
    arrays(np.int64, (2, 2), elements=st.integers(0, 3)),
)
def test_no_other_path_is_worth_more(scores, prices):
    holds, fees = prices
    sounding = scores.sum(1) >= 3
    found = vote(scores, sounding, holds=holds, fees=fees, one=2)
    paths = {path: worth(path, scores, sounding, holds, fees, 2) for path in itertools.product(range(2), repeat=8)}
    best = [np.where(sounding, path, SILENT).tolist() for path, value in paths.items() if value == max(paths.values())]
    assert found.tolist() in best
