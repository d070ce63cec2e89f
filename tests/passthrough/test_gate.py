import pytest
from hums import ALICE, BELL, BOB, KETTLE, RATE, SIREN, SONG, WEARER, chunks, hum, make_detector, tune

from seidkit import Settings
from seidkit.errors import StoreError, StreamError
from seidkit.passthrough import PassThrough, Policy


class Wearer:
    def __init__(self, detector=None, policy=None):
        self.detector = detector or make_detector()
        self.stream = self.detector.stream(RATE)
        self.gate = PassThrough(self.detector, self.stream, policy)

    def hears(self, *notes):
        """Each decision's action and its time since the first note."""
        start = self.stream.time
        self.decisions = [x for chunk in chunks(tune(*notes), 320) for x in self.gate.take(self.stream.feed(chunk))]
        return [(decision.action, round(decision.time - start, 1)) for decision in self.decisions]

    def reacts(self, hz, reaction, times):
        for _ in range(times):
            self.hears((hz, 2), (0, 0.48))
            self.gate.react(reaction)
            self.hears((0, 6))

    def opens_after(self, hz):
        return next((time for action, time in self.hears((hz, 2.4), (0, 4)) if action == "open"), None)


def test_an_alarm_opens_at_once_and_the_hold_runs_out_in_silence():
    wearer = Wearer()
    assert wearer.hears((BELL, 1), (0, 5)) == [("open", 0.1), ("close", 4.4)]
    assert [x.reason for x in wearer.decisions] == ["alert has an importance of 0.8", "the hold after alert ran out"]
    assert (wearer.decisions[0].event_id, wearer.decisions[0].hold_s) == (0, 3)


def test_events_within_the_hold_keep_it_open():
    assert Wearer().hears((BELL, 1), (0, 2), (BELL, 5), (0, 5)) == [("open", 0.1), ("close", 11.4)]


def test_an_event_that_comes_whole_in_one_chunk_still_opens():
    wearer = Wearer()
    assert [x.action for x in wearer.gate.take(wearer.stream.feed(tune((BELL, 1), (0, 1))))] == ["open"]


def test_a_stranger_must_persist_an_enrolled_voice_need_not_and_music_stays_out():
    wearer = Wearer(make_detector(alice=ALICE))
    assert [wearer.opens_after(hz) for hz in (BOB, ALICE, SONG)] == [1.5, 1.0, None]
    assert wearer.hears((BOB, 0.5), (0, 3)) == []


def test_a_policy_changes_what_passes():
    wearer = Wearer(policy=Policy(importance={"music": 0.9, "alert": 0}, hold_s=0))
    assert wearer.hears((BELL, 1), (0, 1), (SONG, 1), (0, 1)) == [("open", 2.1), ("close", 3.4)]


@pytest.mark.parametrize(("times", "bob"), [(1, 1.5), (2, None)])
def test_repeated_dismissals_keep_one_voice_out_and_a_stray_one_does_not(times, bob):
    wearer = Wearer()
    wearer.reacts(BOB, "dismissed", times)
    assert [wearer.opens_after(hz) for hz in (BOB, ALICE)] == [bob, 1.5]
    assert wearer.detector.store.labels() == []


def test_repeated_head_turns_let_a_voice_in_sooner_and_an_unknown_sound_in_at_all():
    wearer = Wearer()
    wearer.reacts(BOB, "head_turn", 2)
    wearer.reacts(KETTLE, "head_turn", 3)
    assert [wearer.opens_after(hz) for hz in (ALICE, KETTLE, BOB)] == [1.5, 1.5, 0.8]
    assert wearer.decisions[0].reason == "speech has an importance of 0.65, raised by reactions"


def test_naming_a_dismissed_voice_does_not_let_it_back_in():
    wearer = Wearer()
    wearer.reacts(BOB, "dismissed", 2)
    wearer.detector.name_impression(wearer.detector.store.impressions()[0].id, "tv")
    assert wearer.opens_after(BOB) is None


def test_a_dismissal_closes_at_once_and_counts_once():
    wearer = Wearer()
    wearer.hears((BELL, 1))
    assert (wearer.gate.react("dismissed").regard, wearer.gate.react("dismissed")) == (-1, None)
    assert wearer.hears((BELL, 2), (0, 5)) == [("close", 0.1)]
    assert wearer.decisions[0].reason == "alert was dismissed"


@pytest.mark.parametrize("disguise", ["none", "level", "enrolled"])
def test_feedback_never_silences_an_emergency(disguise):
    detector = make_detector(settings=Settings(level=1) if disguise == "level" else None)
    if disguise == "enrolled":
        detector.enroll("toy", hum(SIREN, 1), RATE, "doorbell")
    wearer = Wearer(detector)
    wearer.reacts(SIREN, "dismissed", 5)
    assert detector.store.impressions()[0].regard == -5
    assert wearer.hears((SIREN, 1)) == [("open", 0.1)]
    wearer.gate.react("dismissed")
    assert wearer.hears((SIREN, 4)) == []


def test_the_wearers_voice_opens_nothing_and_answers_the_voice_before():
    wearer = Wearer()
    wearer.detector.enroll("me", hum(WEARER, 2), RATE, own_voice=True)
    assert wearer.hears((SONG, 1), (WEARER, 4), (0, 6)) == []
    assert wearer.detector.store.impressions() == []
    wearer.hears((BOB, 2), (0, 1), (WEARER, 2), (0, 6))
    assert [(one.path, one.regard) for one in wearer.detector.store.impressions()] == [(("speech",), 1)]


def test_a_reaction_to_nothing_does_nothing_and_a_wrong_one_is_refused():
    gate = Wearer().gate
    assert gate.react("head_turn") is None
    with pytest.raises(StreamError, match="no event 7"):
        gate.react("spoke", 7)
    with pytest.raises(StreamError, match="did you mean 'dismissed'"):
        gate.react("dismiss")


def test_a_failing_store_does_not_keep_an_alarm_out(monkeypatch):
    def fail():
        raise StoreError("the disk is gone")

    wearer = Wearer()
    monkeypatch.setattr(wearer.detector.store, "impressions", fail)
    with pytest.warns(UserWarning, match="the disk is gone; going by the policy alone"):
        assert wearer.opens_after(BELL) == 0.1
