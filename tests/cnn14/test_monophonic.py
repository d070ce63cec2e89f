from itertools import pairwise

import attrs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seidkit.errors import ModelError
from seidkit.postprocessing import ONE, Mark, TrackRule
from seidkit_cnn14.monophonic import Monophonic

SPEECH, MUSIC, CHIME = range(3)
RULE = TrackRule(threshold=ONE // 2, release=ONE // 4, smoothing_rows=3, gap_rows=15, min_rows=3, parent=-1)
RULES = [RULE, attrs.evolve(RULE, gap_rows=75), RULE]
MONOPHONIC = Monophonic(holds_s=(0.2, 1.2, 0.2), fees_s=(0, 1, 0), early_s=0.1, late_s=0.1)


def heard(*sounds, seconds=12, late_s=0.0, score=1.0):
    """Scores and levels of (track, start, end) sounds, where the scores come `late_s` after the waveform."""
    scores, levels = np.zeros((50 * seconds, 3), np.int16), np.full(200 * seconds, -7000, np.int16)
    for track, start, end in sounds:
        scores[round(50 * (start + late_s)) : round(50 * (end + late_s))] = np.eye(3)[track] * score * ONE
        levels[round(200 * start) : round(200 * end)] = -2000
    return scores, levels.reshape(-1, 4)


def marks(scores, levels, cuts=(), rules=RULES):
    tracker = MONOPHONIC.start(rules, row_rate=50, ticks_per_row=4)
    fed = map(tracker.feed, np.split(scores, sorted(cuts)), np.split(levels, sorted(cuts)))
    return np.concatenate([*fed, tracker.flush()]).tolist()


def events(scores, levels, rules=RULES):
    told = [row for row in marks(scores, levels, rules=rules) if row[0] != Mark.PIECE]
    closed = [after for before, after in pairwise(told) if before[0] == Mark.OPEN]
    return [(track, start / 200, end / 200) for _, track, start, end, _ in closed]


@pytest.mark.parametrize("late_s", [-0.06, 0, 0.08])
def test_edges_fall_on_the_waveform_to_5_ms_wherever_the_scores_rise(late_s):
    sounds = [(SPEECH, 1.005, 2.315), (CHIME, 3.015, 3.335), (MUSIC, 4.555, 9.985)]
    assert events(*heard(*sounds, late_s=late_s)) == sounds


@pytest.mark.parametrize("sung", [(4, 6), (2, 3), (9.2, 10)])
def test_words_that_are_sung_within_music_are_music(sung):
    assert events(*heard((MUSIC, 2, 10), (SPEECH, *sung))) == [(MUSIC, 2, 10)]


@pytest.mark.parametrize(
    "sounds",
    [
        [(SPEECH, 1, 1.6), (MUSIC, 1.8, 8)],
        [(CHIME, 1, 1.16), (SPEECH, 1.36, 4)],
        [(MUSIC, 1, 5), (CHIME, 5.8, 6)],
        [(MUSIC, 1, 5), (SPEECH, 5, 9)],
    ],
)
def test_a_true_change_of_sound_is_kept(sounds):
    assert events(*heard(*sounds)) == sounds


def test_a_short_tune_that_may_be_either_is_a_chime_and_a_long_one_is_music():
    scores, levels = heard((MUSIC, 1, 2.4), (MUSIC, 5, 11), score=0.7)
    scores[:, CHIME] = scores[:, MUSIC] // 7 * 3
    assert events(scores, levels, [attrs.evolve(RULE, threshold=ONE // 4)] * 3) == [(CHIME, 1, 2.4), (MUSIC, 5, 11)]


def test_a_short_sound_that_can_only_be_music_is_not_lost():
    assert events(*heard((MUSIC, 1, 1.8))) == [(MUSIC, 1, 1.8)]


def test_a_loud_sound_stays_whole_where_the_network_doubts_it():
    scores, levels = heard((SPEECH, 1, 4))
    scores[50:120] //= 20
    assert events(scores, levels) == [(SPEECH, 1, 4)]


def test_a_faint_hum_that_scores_as_music_does_not_take_over_the_chime_before_it():
    scores, levels = heard((CHIME, 1, 1.8), (MUSIC, 1.8, 4))
    levels[90:] = -7000
    assert events(scores, levels) == [(CHIME, 1, 1.8)]


def test_speech_that_pauses_for_less_than_the_gap_is_one_event():
    assert events(*heard((SPEECH, 1, 2), (SPEECH, 2.295, 3))) == [(SPEECH, 1, 3)]
    assert events(*heard((SPEECH, 1, 2), (SPEECH, 2.3, 3))) == [(SPEECH, 1, 2), (SPEECH, 2.3, 3)]


def test_a_gap_longer_than_the_rows_that_are_kept_is_bridged():
    patient = [attrs.evolve(RULE, gap_rows=1500)] * 3
    assert events(*heard((SPEECH, 1, 2), (SPEECH, 28, 29), seconds=30), patient) == [(SPEECH, 1, 29)]


def test_unsure_or_brief_sounds_are_dropped():
    assert events(*heard((SPEECH, 1, 2), score=0.4)) == events(*heard((CHIME, 1, 1.04))) == []


def test_long_music_is_one_event_that_is_told_of_before_it_ends():
    scores, levels = heard((MUSIC, 1, 120), seconds=120)
    tracker, opened = MONOPHONIC.start(RULES, row_rate=50, ticks_per_row=4), []
    for first in range(0, len(scores), 50):
        told = tracker.feed(scores[first : first + 50], levels[first : first + 50])
        assert all(told[told[:, 0] == Mark.PIECE, 2] / 200 >= first / 50 - MONOPHONIC.memory_s)
        opened += [first / 50] * int(np.sum(told[:, 0] == Mark.OPEN))
    assert (opened, events(scores, levels)) == ([15], [(MUSIC, 1, 120)])


SOUNDS = st.tuples(st.integers(0, 2), st.floats(0, 30), st.floats(0.02, 14)).map(lambda s: (s[0], s[1], s[1] + s[2]))


@given(st.lists(SOUNDS, max_size=8), st.lists(st.integers(0, 1600), max_size=8))
def test_events_never_overlap_and_do_not_depend_on_how_the_rows_arrive(sounds, cuts):
    scores, levels = heard(*sounds, seconds=32)
    assert marks(scores, levels, cuts) == marks(scores, levels)
    edges = [edge for _, *both in events(scores, levels) for edge in both]
    assert edges == sorted(edges)


def test_a_head_with_other_tracks_is_refused():
    with pytest.raises(ModelError, match="for each of 2 tracks"):
        MONOPHONIC.start(RULES[:2], row_rate=50, ticks_per_row=4)
