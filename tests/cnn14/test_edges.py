import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seidkit_cnn14.edges import Waveform, loudest


def levels(*runs):
    """From pairs of a count of ticks and their decibels."""
    return np.concatenate([np.full(count, 100 * db, np.int16) for count, db in runs])


def placed(envelope, noise_db=-90, heard=slice(None)):
    waveform = Waveform(envelope, np.zeros(len(envelope), bool), np.ones(len(envelope), bool), 100 * noise_db)
    waveform.heard[heard] = True
    return waveform.sounds(0, len(envelope), gap=60)


@given(st.lists(st.integers(-9000, 0), min_size=10, max_size=60))
def test_the_loudest_moment_is_the_highest_mean_power_over_50_ms(values):
    expected = 1000 * np.log10(np.convolve(10 ** (np.array(values) / 1000), np.full(10, 0.1), "valid").max())
    assert loudest(np.array(values, np.int16)) == pytest.approx(expected, abs=1.01)


def test_a_sound_spans_what_lies_within_30_db_of_its_loudest_moment():
    assert placed(levels((5, -90), (3, -51), (2, -49), (20, -20), (7, -49), (9, -51))) == [(8, 37)]


def test_a_pause_as_long_as_the_gap_parts_two_sounds():
    assert placed(levels((20, -20), (59, -80), (20, -20))) == [(0, 99)]
    assert placed(levels((20, -20), (60, -80), (20, -20))) == [(0, 20), (80, 100)]


def test_each_side_of_a_pause_is_judged_by_its_own_loudest_moment():
    assert placed(levels((20, -10), (5, -50), (90, -80), (5, -50), (20, -30))) == [(0, 20), (115, 140)]


def test_noise_within_30_db_of_a_sound_does_not_widen_it():
    assert placed(levels((10, -45), (20, -20), (10, -43)), noise_db=-45) == [(10, 30)]


def test_the_network_places_an_edge_only_where_an_echo_hides_it():
    ringing = levels((30, -90), (20, -20), *((2, -40 - db) for db in range(25)))
    dry = levels((30, -90), (20, -20), (20, -45), (30, -90))
    assert placed(ringing, heard=slice(34, 52)) == [(30, 52)]
    assert placed(ringing[::-1], heard=slice(48, 66)) == [(48, 70)]
    assert placed(dry, heard=slice(34, 52)) == [(30, 70)]


def test_what_hardly_rises_above_the_noise_is_no_sound():
    assert placed(levels((10, -45), (20, -38), (10, -45)), noise_db=-45) == []
