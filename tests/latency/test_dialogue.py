import pytest

from seidkit.errors import SettingsError
from seidkit.events import Event
from seidkit.latency import Latency, Pattern, measure_events

WAKE, REQUEST, ANSWER = Event("speech", 2.02, 2.59), Event("speech", 4.21, 5.5), Event("speech", 7.32, 11.34)
PAPER = [WAKE, REQUEST, ANSWER, Event("speech", 11.55, 13.01), Event("music", 13.2, 30)]


def test_the_papers_dialogue_gives_both_latencies_and_their_edges():
    latency = measure_events(reversed(PAPER))
    assert latency == Latency(4.21, 5.5, 7.32, "speech", 13.2)
    assert (latency.response_s, latency.media_s) == (1.82, 7.7)


def test_a_chime_or_music_can_be_the_response_however_soon_it_comes():
    chimed = measure_events([WAKE, REQUEST, Event("chime", 5.6, 6), ANSWER])
    played = measure_events([WAKE, REQUEST, Event("music", 6.5, 9)])
    assert (chimed.response_label, chimed.response_s, chimed.media_s) == ("chime", 0.1, None)
    assert (played.response_s, played.media_s) == (1, 1)


def test_a_chime_that_says_the_device_is_listening_is_not_the_response():
    assert measure_events([*PAPER, Event("chime", 2.8, 3.1)]).response_s == 1.82


def test_events_count_by_their_paths_and_others_are_ignored():
    events = [Event("Speech", 2, 2.5), Event("ann", 4, 5.5, path=("speech", "ann")), Event("dog", 6, 7), ANSWER]
    assert measure_events(events).response_s == 1.82


def test_without_a_wake_word_the_first_speech_is_the_request():
    assert measure_events(PAPER[1:], Pattern(wake_word=False)).response_s == 1.82


def test_short_pauses_do_not_end_the_request():
    events = [WAKE, REQUEST, Event("speech", 5.9, 6.1), Event("speech", 6.5, 6.8), ANSWER]
    assert measure_events(events).request_end_s == 6.8
    assert measure_events(events, Pattern(request_pause_s=0.4)).request_end_s == 5.5


@pytest.mark.parametrize(("start", "same", "end"), [(6.3, True, 7.2), (6.3, False, 5.5), (7, True, 5.5)])
def test_a_longer_pause_does_not_end_it_if_the_same_voice_goes_on(start, same, end):
    phrase, last = Event("speech", start, 7.2), Event("speech", 9, 10)

    def same_voice(*turns):
        assert turns == (REQUEST, phrase, last)
        return same

    assert measure_events([WAKE, REQUEST, phrase, last], same_voice=same_voice).request_end_s == end


@pytest.mark.parametrize(
    ("events", "problem"),
    [
        ([], "no speech was found"),
        ([WAKE], "no request follows the wake word"),
        ([WAKE, REQUEST], "no answer follows the request, speech at 4.210-5.500 s"),
        ([WAKE, REQUEST, Event("chime", 21, 22)], "no answer comes within 15 s"),
        ([Event("music", 0, 1), *PAPER], "it starts with music at 0.000-1.000 s, not with a wake word"),
        ([Event("speech", 0, 2), REQUEST, ANSWER], "speech at 0.000-2.000 s is too long for a wake word"),
        ([WAKE, Event("music", 3, 4), REQUEST, ANSWER], "there is music at 3.000-4.000 s in place of the request"),
        ([WAKE, REQUEST, Event("chime", 5, 6)], "chime at 5.000-6.000 s starts before the request ends"),
    ],
)
def test_a_dialogue_that_does_not_fit_says_why_and_gives_no_number(events, problem):
    latency = measure_events(events)
    assert latency.problem.startswith(problem)
    assert (latency.response_s, latency.media_s) == (None, None)


@pytest.mark.parametrize("seconds", [-1, float("nan")])
def test_a_pattern_refuses_impossible_times(seconds):
    with pytest.raises(SettingsError, match="request_pause_s"):
        Pattern(request_pause_s=seconds)
