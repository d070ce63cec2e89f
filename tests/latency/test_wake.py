import numpy as np
import pytest

from seidkit import Event
from seidkit.latency import Pattern
from seidkit.latency.wake import measure_heard


def measured(phrases, sound=(0.5, 1.0), level=-2000, one_voice=False, pattern=None):
    levels = np.full(2400, -7000, np.int16)
    for (start, end), value in [(sound, level), *((phrase, -2000) for phrase in phrases)]:
        levels[round(start * 200) : round(end * 200)] = value
    events = [Event("speech", *phrase) for phrase in phrases]
    return measure_heard(events, levels, 0.005, pattern or Pattern(same_voice_pause_s=0), lambda *_: one_voice)


def test_an_unnamed_sound_is_the_wake_word_if_the_first_speech_is_too_long_for_one():
    assert measured([(2, 4), (5.5, 8)]).response_s == 1.5


def test_where_either_could_be_the_wake_word_there_is_a_number_only_if_the_voices_agree():
    phrases = [(2, 3), (4, 6), (7.25, 9)]
    assert measured(phrases).problem == "the wake word may be the sound at 0.500 s or the speech at 2.000 s"
    assert measured(phrases, one_voice=True).response_s == 1.25


@pytest.mark.parametrize("harmless", [{"sound": (0.5, 0.55)}, {"level": -4500}], ids=["click", "faint"])
def test_a_click_or_a_faint_sound_changes_nothing(harmless):
    assert measured([(2, 3), (4, 6), (7.25, 9)], **harmless).response_s == 1.25
    assert "too long for a wake word" in measured([(2, 4), (5.5, 8)], **harmless).problem


def test_a_sound_before_an_unanswered_request_does_not_make_up_an_answer():
    assert "no answer" in measured([(2, 3), (4, 6)]).problem


def test_without_a_wake_word_none_is_sought():
    assert measured([(2, 3), (4, 6)], pattern=Pattern(wake_word=False)).response_s == 1
