"""Percentiles of latencies with 95% confidence intervals, which assume nothing about the distribution's shape."""

import math
from collections.abc import Iterable

import attrs
import numpy as np

CONFIDENCE = 0.95
RESAMPLES = 2000
_TAIL = (1 - CONFIDENCE) / 2


@attrs.frozen
class Estimate:
    """A value and its confidence interval. An end is `None` where there are too few recordings to bound it."""

    value_s: float
    low_s: float | None
    high_s: float | None

    @property
    def bounded(self) -> bool:
        return self.low_s is not None and self.high_s is not None


@attrs.frozen
class Summary:
    """The percentiles of `count` latencies, if there are any."""

    count: int
    p50: Estimate | None
    p90: Estimate | None


@attrs.frozen
class Difference:
    """One device's percentiles less another's, if both have any."""

    p50: Estimate | None
    p90: Estimate | None


def summarise(latencies_s: Iterable[float | None]) -> Summary:
    """Skips each `None`. Percentiles are interpolated, as by a spreadsheet's PERCENTILE."""
    values = _sorted(latencies_s)
    return Summary(len(values), _percentile(values, 0.5), _percentile(values, 0.9))


def compare(first_s: Iterable[float | None], second_s: Iterable[float | None]) -> Difference:
    """The second less the first. The interval is a seeded bootstrap's, given where both sides' own are bounded."""
    first, second = _sorted(first_s), _sorted(second_s)
    return Difference(_difference(first, second, 0.5), _difference(first, second, 0.9))


def _sorted(latencies_s: Iterable[float | None]) -> list[float]:
    return sorted(seconds for seconds in latencies_s if seconds is not None)


def _percentile(values: list[float], share: float) -> Estimate | None:
    """The count of values under the true percentile is binomial, so two of the values bound it."""
    if not values:
        return None
    low, high = _beyond(len(values), share), _beyond(len(values), 1 - share)
    value = round(float(np.quantile(values, share)), 6)
    return Estimate(value, values[low - 1] if low else None, values[-high] if high else None)


def _beyond(count: int, share: float) -> int:
    """The largest k for which fewer than k successes, in `count` tries, have a chance of `_TAIL` at most."""
    tries = np.arange(count)
    log_ratios = np.log((count - tries) / (tries + 1) * share / (1 - share))
    chances = np.exp(count * math.log1p(-share) + np.r_[0, log_ratios.cumsum()])
    return int(np.count_nonzero(chances.cumsum() <= _TAIL))


def _difference(first: list[float], second: list[float], share: float) -> Estimate | None:
    before, after = _percentile(first, share), _percentile(second, share)
    if not (before and after):
        return None
    value = round(after.value_s - before.value_s, 6)
    if not (before.bounded and after.bounded):
        return Estimate(value, None, None)
    rng = np.random.default_rng(0)
    drawn = [np.quantile(rng.choice(side, (RESAMPLES, len(side))), share, axis=1) for side in (first, second)]
    return Estimate(value, *np.quantile(drawn[1] - drawn[0], [_TAIL, 1 - _TAIL]).round(6).tolist())
