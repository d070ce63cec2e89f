import pytest
from hums import ALICE, BOB, KETTLE, RATE, heard, hum, make_detector

from seidkit.errors import EnrolmentError, StoreError
from seidkit.personal.impressions import learn
from seidkit.personal.spaces import space_of
from seidkit.store import records


def react(detector, hz, *votes, path=("speech",)):
    space = space_of(detector.backend, records.node_of(path))
    return [learn(detector.store, space, space.embed(hum(hz, 1), RATE), path, None, vote) for vote in votes][-1]


def test_reactions_to_one_voice_gather_up_to_a_limit():
    detector = make_detector()
    react(detector, ALICE, 1, 1, -1)
    react(detector, BOB, *[-1] * 8, 1)
    assert [(one.regard, one.reactions) for one in detector.store.impressions()] == [(1, 3), (-4, 9)]


def test_the_least_marked_impression_makes_room(monkeypatch):
    monkeypatch.setattr(records, "MAX_UNNAMED", 3)
    detector = make_detector()
    marked, *strays = react(detector, 100, -1, -1), *(react(detector, hz, 1) for hz in range(150, 400, 50))
    assert detector.store.impressions() == [marked, *strays[-2:]]


def test_a_named_impression_is_detected_and_has_no_audio():
    detector = make_detector()
    detector.name_impression(react(detector, ALICE, 1, 1).id, "alice")
    detector.name_impression(react(detector, KETTLE, 1, path=("unknown",)).id, "kettle")
    assert [label for label, *_ in heard(detector, (ALICE, 1), (0, 1), (BOB, 1), (0, 1), (KETTLE, 1))] == [
        "alice",
        "speech",
        "kettle",
    ]
    assert [(one.label, one.regard) for one in detector.store.impressions()] == [("alice", 2), ("kettle", 1)]
    assert [len(detector.store.example(id).samples) for x in detector.store.labels() for id in x.examples] == [0, 0]


def test_naming_refuses_a_missing_impression_and_a_voice_as_a_sound():
    detector = make_detector()
    with pytest.raises(StoreError, match="no unnamed impression 'abc'"):
        detector.name_impression("abc", "alice")
    with pytest.raises(EnrolmentError, match="must both be voices, or both be sounds"):
        detector.name_impression(react(detector, ALICE, 1).id, "alice", "doorbell")
