import attrs
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seidkit import Detector, Settings
from seidkit.encoder import MapSpec
from seidkit.errors import ModelError, SettingsError


@pytest.fixture
def heard(tone_backend, play):
    def heard(*notes, **settings):
        events = Detector(tone_backend, settings=Settings(**settings)).detect(play(*notes), 16_000)
        return [(event.label, round(event.start, 1), round(event.end, 1)) for event in events]

    return heard


def streamed(detector, samples):
    stream = detector.stream(16_000)
    return [update for chunk in samples.reshape(-1, 320) for update in stream.feed(chunk)] + stream.flush()


def test_sounds_overlap_even_within_a_branch(heard):
    notes = [("siren", 1, 6), ("bell", 2, 3), ("male", 2.5, 4)]
    assert heard(*notes) == [("siren", 1, 6), ("bell", 2, 3), ("speech", 2.5, 4)]


def test_the_pulses_of_one_alarm_are_one_event(heard):
    assert heard(("smoke", 1, 1.5), ("smoke", 2, 2.5), ("smoke", 3, 3.5), ("smoke", 5, 6)) == [
        ("smoke", 1, 3.5),
        ("smoke", 5, 6),
    ]


def test_only_a_pause_of_less_than_the_gap_is_bridged(heard):
    notes = [("male", 1, 2), ("male", 2.2, 3), ("male", 3.4, 4)]
    assert heard(*notes) == [("speech", 1, 3), ("speech", 3.4, 4)]
    assert heard(*notes, gaps_s={"speech": 0.5}) == [("speech", 1, 4)]


def test_a_stretch_splits_where_its_name_changes(heard):
    assert heard(("bell", 1, 2), ("phone", 2.4, 3.2)) == [("bell", 1, 2), ("phone", 2.4, 3.2)]
    first, second = heard(("siren", 1, 5), ("smoke", 5, 9))
    assert (first[:2], second[::2]) == (("siren", 1), ("smoke", 9))
    assert first[2] == second[1] == pytest.approx(5, abs=0.5)


def test_a_brief_doubt_does_not_split_a_stretch(heard):
    assert heard(("siren", 1, 4), ("smoke", 4, 4.8), ("siren", 4.8, 9)) == [("siren", 1, 9)]


def test_naming_stops_where_the_evidence_does(heard):
    assert heard(("siren", 1, 2), ("smoke", 1, 2)) == [("emergency", 1, 2)]
    assert heard(("alarm", 1, 2)) == [("alarm", 1, 2)]


def test_a_clear_sound_of_no_branch_is_unknown_unless_it_is_brief(heard):
    assert heard(("", 1, 2), ("", 4, 4.2)) == [("unknown", 1, 2)]


def test_a_vague_start_is_updated_under_the_same_id(tone_backend, play):
    updates = streamed(Detector(tone_backend), play(("alarm", 1, 1.5), ("smoke", 1.5, 4)))
    assert [(u.id, u.kind, u.event.label) for u in updates] == [
        (0, "started", "alarm"),
        (0, "updated", "emergency"),
        (0, "updated", "smoke"),
        (0, "ended", "smoke"),
    ]
    assert updates[-1].event.path == ("alarm", "emergency", "smoke")
    assert updates[-1].event.start == pytest.approx(1, abs=0.021)


def test_a_long_unknown_sound_is_not_renamed_by_what_follows_it(heard):
    assert heard(("", 1, 5), ("bell", 4, 5)) == [("unknown", 1, 4), ("bell", 4, 5)]


def test_wanted_labels_cover_their_children_and_level_cuts_the_path(heard):
    notes = [("siren", 1, 2), ("smoke", 4, 5), ("male", 6, 7), ("bell", 8, 9)]
    assert heard(*notes, labels=["emergency"]) == [("siren", 1, 2), ("smoke", 4, 5)]
    assert heard(*notes, labels=["smoke", "speech"]) == [("smoke", 4, 5), ("speech", 6, 7)]
    assert [label for label, *_ in heard(*notes, level=2)] == ["emergency", "emergency", "speech", "alert"]


def test_voice_types_are_reported_only_on_request(heard):
    notes = [("male", 1, 2), ("female", 4, 5)]
    assert heard(*notes, labels=["speech"]) == [("speech", 1, 2), ("speech", 4, 5)]
    assert heard(*notes, labels=["female"]) == [("female", 4, 5)]


def test_thresholds_are_inherited_and_a_label_that_misses_its_own_falls_back_to_its_parent(heard):
    notes = [("siren", 1, 2), ("smoke", 4, 5), ("male", 6, 7)]
    assert heard(*notes, thresholds={"alarm": 0.95, "unknown": 1}) == [("speech", 6, 7)]
    assert heard(*notes, thresholds={"siren": 0.95})[0] == ("emergency", 1, 2)
    assert heard(*notes, threshold=0.95, thresholds={"smoke": 0.5}) == [("smoke", 4, 5)]


NOTES = st.tuples(
    st.sampled_from(["", "alarm", "siren", "smoke", "bell", "phone", "male"]), st.floats(0, 10), st.floats(0, 4)
)


@given(
    notes=st.lists(NOTES, min_size=1, max_size=8),
    labels=st.sets(st.sampled_from(["unknown", "alert", "smoke", "male"])),
)
def test_every_started_event_ends_once_and_as_detect_gives_it(tone_backend, play, notes, labels):
    samples = play(*((label, start, start + length) for label, start, length in notes))
    detector = Detector(tone_backend, settings=Settings(labels=labels))
    updates = streamed(detector, samples)
    for number in {update.id for update in updates}:
        kinds = [update.kind for update in updates if update.id == number]
        assert kinds == ["started", *["updated"] * (len(kinds) - 2), "ended"]
    ended = sorted(
        (u.event for u in updates if u.kind == "ended"), key=lambda event: (event.start, event.end, event.label)
    )
    assert ended == detector.detect(samples, 16_000)
    assert all(0 <= event.start < event.end <= 10 and (not labels or labels & {*event.path}) for event in ended)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (Settings(labels=["sirens"]), "did you mean 'siren'"),
        (Settings(labels=["siren"], level=1), "level 1 hides it"),
        (Settings(gaps_s={"siren": 2}), "timed as 'emergency'"),
    ],
)
def test_settings_that_could_not_work_are_refused(tone_backend, settings, message):
    with pytest.raises(SettingsError, match=message):
        Detector(tone_backend, settings=settings)


def test_a_head_that_does_not_fit_the_encoder_is_refused(tone_backend):
    head = type(tone_backend.frame_head)()
    head.needs = {"tones": MapSpec(2, 8)}
    with pytest.raises(ModelError, match="a head needs 'tones'"):
        attrs.evolve(tone_backend, frame_head=head)
