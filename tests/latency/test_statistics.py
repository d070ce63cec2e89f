import numpy as np
import pytest

from seidkit.latency import Difference, Estimate, Summary, compare, summarise


def test_a_hundred_values_are_bounded_by_the_ranks_of_the_binomial_tables():
    assert summarise([None, *range(100, 0, -1)]) == Summary(100, Estimate(50.5, 40, 61), Estimate(90.1, 84, 96))


@pytest.mark.parametrize(
    ("count", "p50", "p90"), [(5, False, False), (6, True, False), (35, True, False), (36, True, True)]
)
def test_too_few_values_give_no_interval(count, p50, p90):
    summary = summarise(range(count))
    assert (summary.p50.bounded, summary.p90.bounded) == (p50, p90)


def test_no_values_give_no_figures():
    assert (summarise([None]), compare([], [1.0])) == (Summary(0, None, None), Difference(None, None))


def test_many_values_do_not_underflow():
    assert summarise(range(1, 10_001)).p50 == Estimate(5000.5, 4902, 5099)


def test_the_intervals_hold_the_truth_of_a_skewed_distribution_95_times_in_100():
    summaries = [summarise(values) for values in np.random.default_rng(0).exponential(size=(400, 60))]
    assert 0.93 < np.mean([s.p50.low_s <= np.log(2) <= s.p50.high_s for s in summaries]) < 0.99
    assert 0.93 < np.mean([s.p90.low_s <= np.log(10) <= s.p90.high_s for s in summaries]) < 0.995


def test_a_difference_is_the_second_less_the_first_and_repeats_exactly():
    first = np.linspace(1.5, 1.74, 49)
    difference = compare(first, first + 0.25)
    assert (difference.p50.value_s, difference.p90.value_s) == (0.25, 0.25)
    assert (difference.p50.low_s, difference.p50.high_s) == pytest.approx((0.205, 0.295), abs=0.011)
    assert difference == compare(first[::-1], first + 0.25)


def test_a_difference_of_few_values_has_no_interval():
    assert compare([1, 2, 3], [2, 3, 4]).p50 == Estimate(1, None, None)
