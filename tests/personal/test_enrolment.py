import attrs
import numpy as np
import pytest
import soundfile
from hums import (
    ALICE,
    BELL,
    BOB,
    CAROL,
    CLICK,
    KETTLE,
    OTHER_BELL,
    RATE,
    SONG,
    THIRD_BELL,
    chunks,
    heard,
    hum,
    make_detector,
    tune,
)

import seidkit
from seidkit.errors import EnrolmentError, OntologyError
from seidkit.ontology import Tree
from seidkit.personal import EnrolmentWarning, enrolment, matching, tunes
from seidkit.personal.signature import heights_and_courses
from seidkit.personal.spaces import space_of
from seidkit.personal.vectors import units

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def _no_pitches(monkeypatch):
    """A hum is as tonal as can be, so only thus is it enrolled as a kind of sound."""
    monkeypatch.setattr(tunes, "_one_source", lambda *_: False)


def labels(detector, *pitches):
    return [label for label, *_ in heard(detector, *(note for hz in pitches for note in ((hz, 1), (0, 1))))]


def test_enrolled_labels_are_named_and_strangers_keep_their_built_in_label():
    detector = make_detector(alice=ALICE, mine=BELL, kettle=KETTLE)
    found = labels(detector, ALICE, BOB, BELL, OTHER_BELL, KETTLE, CLICK)
    assert found == ["alice", "speech", "mine", "alert", "kettle", "unknown"]


def test_people_who_speak_in_turn_without_a_pause_get_an_event_each():
    events = heard(make_detector(alice=ALICE, bob=BOB), (ALICE, 3), (BOB, 3), (CAROL, 3))
    assert [label for label, *_ in events] == ["alice", "bob", "speech"]
    assert [start for _, start, _ in events] == pytest.approx([0, 3, 6], abs=0.5)


def test_a_short_sound_is_found_once_it_is_enrolled_and_other_short_sounds_stay_hidden():
    detector, notes = make_detector(), [(0, 1), (CLICK, 0.2), (0, 1), (KETTLE, 0.2), (0, 1)]
    assert heard(detector, *notes) == []
    detector.enroll("click", [hum(CLICK, 0.2)] * 3, RATE)
    assert heard(detector, *notes) == [("click", 1.0, 1.2)]


@pytest.mark.usefixtures("_no_pitches")
def test_the_first_instant_of_a_long_sound_is_not_enough_for_its_name():
    assert [label for label, *_ in heard(make_detector(mine=BELL), (BELL, 0.2), (0, 1), (BELL, 1))] == ["alert", "mine"]


def test_a_source_is_told_from_one_that_the_model_cannot_tell_from_it():
    detector = make_detector(mine=(BELL, 1400))
    assert labels(detector, (BELL + 1, 1402), (BELL + 15, 1415)) == ["mine", "alert"]


def test_a_tune_is_told_from_its_notes_in_another_order_and_known_when_it_repeats():
    detector, rising = make_detector(), [(BELL, 0.5), (BELL + 20, 0.5)]
    detector.enroll("mine", [tune(*rising)] * 3, RATE)
    found = [heard(detector, (0, 1), *notes)[0][0] for notes in (rising, rising[::-1], rising * 4)]
    assert found == ["mine", "alert", "mine"]


def test_a_tune_is_far_from_one_whose_notes_have_the_same_mean_times():
    space = space_of(make_detector().backend, "")
    mine, other = ([(BELL + 15 * n, 0.25) for n in half + half[::-1]] for half in ((0, 1, 2, 3), (2, 0, 3, 1)))
    plays = (tune(*mine), tune((0, 0.7), *mine), tune(*other))
    signatures = space.split(np.array([space.embed(play, RATE).vector for play in plays]))[1]
    known, (heights, courses) = tunes.Tune.of(signatures[:1], [2]), heights_and_courses(signatures[1:])
    later, reordered = map(known.apart, units(heights), courses)
    assert later < 0.1 < 0.6 < reordered


@pytest.mark.parametrize(("enrolled_s", "heard_s"), [(2, 0.5), (0.5, 2), (1, 3.3)])
def test_a_steady_tone_is_known_however_long_it_is_held(enrolled_s, heard_s):
    detector = make_detector()
    detector.enroll("mine", [hum(BELL, enrolled_s)] * 3, RATE)
    assert heard(detector, (0, 1), (BELL, heard_s))[0][0] == "mine"


def test_music_must_come_nearer_to_a_source_than_other_sounds(monkeypatch):
    monkeypatch.setattr(matching, "MUSIC_MARGIN", 0.8)
    found = [labels(make_detector(mine=hz), hz, (hz, hz + 50)) for hz in (BELL, SONG)]
    assert found == [["mine", "mine"], ["mine", "music"]]


def test_plays_at_different_pitches_ask_for_the_kind():
    detector = make_detector()
    detector.enroll("mine", [hum(BELL + shift, 1) for shift in (-15, 0)], RATE)
    assert labels(detector, BELL + 15, OTHER_BELL + 50) == ["mine", "alert"]


def test_a_source_comes_before_its_kind():
    detector = make_detector()
    detector.enroll("bells", [hum(BELL + shift, 1) for shift in (-15, 15)], RATE)
    with pytest.warns(EnrolmentWarning, match="resembles 'bells'"):
        detector.enroll("mine", hum(BELL, 1), RATE)
    assert labels(detector, BELL, BELL + 15) == ["mine", "bells"]


def test_a_sound_on_two_tracks_is_named_once():
    assert labels(make_detector(jingle=(BELL, SONG)), (BELL, SONG)).count("jingle") == 1


@pytest.mark.usefixtures("_no_pitches")
def test_the_radius_decides_whatever_threshold_the_parent_has():
    detector = make_detector(mine=BELL)
    inside, outside = (hum(BELL, 1) + hum(OTHER_BELL, 1, level=level) for level in (0.16, 0.19))  # 0.44 and 0.55 away
    assert [detector.detect(sound, RATE)[0].label for sound in (inside, outside)] == ["mine", "alert"]


@pytest.mark.usefixtures("_no_pitches")
def test_a_kind_of_sound_must_be_nearer_than_the_built_in_kinds_around_it():
    backend, sound = make_detector().backend, hum(BELL, 1) + hum(THIRD_BELL, 1, level=0.1)
    at_the_sound, elsewhere = (make_detector().embed(samples, RATE) for samples in (sound, hum(KETTLE, 1)))
    parents = {label: backend.ontology.parent(label) for label in backend.ontology.labels}
    tree, found = Tree(parents | dict.fromkeys(map(str, range(12)))), []
    for nearest in (elsewhere, at_the_sound):
        prototypes = {str(number): elsewhere for number in range(12)} | {"0": nearest}
        detector = seidkit.Detector(attrs.evolve(backend, ontology=tree, prototypes={"": prototypes}))
        detector.enroll("mine", [hum(BELL, 1) + hum(hz, 1, level=0.1) for hz in (KETTLE, CLICK)], RATE)
        found.append(detector.detect(sound, RATE)[0].label)
    assert found == ["mine", "alert"]


@pytest.mark.parametrize(
    ("hz", "given", "path"),
    [
        (ALICE, None, ("speech", "x")),
        (BELL, None, ("alarm", "alert", "x")),
        (KETTLE, None, ("x",)),
        (BELL, "doorbell", ("alarm", "alert", "doorbell", "x")),
        (BELL, "", ("x",)),
    ],
)
def test_the_parent_is_the_one_given_or_else_what_the_model_hears(hz, given, path):
    detector = make_detector()
    assert detector.enroll("x", hum(hz, 2), RATE, given).path == path
    assert [event.path for event in detector.detect(hum(hz, 1), RATE)] == [path]


def test_only_the_sound_within_a_recording_is_learnt_and_kept():
    detector, recording = make_detector(), tune((0, 5), (ALICE, 3), (0, 2), (BELL, 1), (0, 5))
    result = detector.enroll("mine", recording, RATE, parent="doorbell")
    kept = detector.store.example(result.examples[0]).samples
    assert result.seconds == pytest.approx(0.9, abs=0.01)
    assert np.array_equal(kept, tune((0, 0.4), (BELL, 1), (0, 0.4)).astype(np.float16))


def test_a_long_sound_keeps_a_few_seconds():
    detector = make_detector()
    assert len(detector.store.example(detector.enroll("mine", hum(BELL, 40), RATE).examples[0]).samples) == 8 * RATE


def test_enrolling_again_adds_and_keeps_the_place():
    detector = make_detector()
    first, second = (
        detector.enroll("mine", hum(BELL, 1), RATE, "doorbell"),
        detector.enroll("mine", hum(BELL, 0.2), RATE),
    )
    assert second.parent == "doorbell"
    assert list(detector.store.labels()[0].examples) == [*first.examples, *second.examples]
    with pytest.raises(EnrolmentError, match="'mine' is enrolled as a sound"):
        detector.enroll("mine", hum(ALICE, 2), RATE, "speech")


def test_too_little_is_refused_with_the_amount_needed(tmp_path):
    detector = make_detector()
    soundfile.write(path := tmp_path / "door.wav", tune((0, 2), (BELL, 0.36), (0, 2)), RATE)
    with pytest.raises(EnrolmentError, match=r"door\.wav has 0\.3 s of sound; enrolling needs 0\.5 s or more"):
        detector.enroll("mine", path)
    with pytest.raises(EnrolmentError, match=r"the 2 recordings have 0\.0 s of speech; enrolling needs 1 s"):
        detector.enroll("alice", [hum(BELL, 2), np.empty(0, np.float32)], RATE, "speech")
    with pytest.raises(EnrolmentError, match="no recording"):
        detector.enroll("mine", [])
    assert detector.store.labels() == []


def test_a_recording_beyond_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(enrolment, "MAX_RECORDING_S", 60)
    with pytest.raises(EnrolmentError, match="clip 1 is over 1 minutes long"):
        make_detector().enroll("mine", hum(BELL, 61), RATE)


@pytest.mark.parametrize(
    ("pitches", "message"),
    [
        ([BOB, BOB, CAROL], "the examples of 'bob' disagree, clip 3 the most"),
        ([ALICE], "'bob' resembles 'alice'"),
        ([BOB, 0], "clip 2 has no speech and was left out"),
    ],
)
def test_doubtful_examples_draw_a_warning(pitches, message):
    with pytest.warns(EnrolmentWarning, match=message):
        result = make_detector(alice=ALICE).enroll("bob", [hum(hz, 2) for hz in pitches], RATE)
    assert len(result.warnings) == 1


@pytest.mark.parametrize(
    ("name", "instead"), [("doorbell", "my_doorbell"), ("Music", "my_music"), ("unknown", "my_unk")]
)
def test_a_built_in_name_is_refused_with_a_suggestion(name, instead):
    detector = make_detector(mine=BELL)
    for attempt in (lambda: detector.enroll(name, hum(BELL, 1), RATE), lambda: detector.rename("mine", name)):
        with pytest.raises(EnrolmentError, match=f"is a built-in label; call yours '{instead}"):
            attempt()


def test_a_misspelt_parent_is_refused():
    with pytest.raises(OntologyError, match="did you mean 'doorbell'"):
        make_detector().enroll("mine", hum(BELL, 1), RATE, "dorbell")


@pytest.mark.parametrize("plays", [1, 3])
def test_the_default_model_tells_a_doorbell_from_the_same_tune_at_other_pitches(sample, plays):
    detector, bell = seidkit.Detector(), sample[56_000:112_000]
    noise = np.random.default_rng(0).normal(0, 0.002, len(bell)).astype(np.float32)
    echoing = 0.3 * bell + 0.15 * np.roll(bell, 701) + noise
    detector.enroll("mine", [bell] * plays, 16_000, "doorbell")
    rates = (16_000, 13_500, 18_500)
    assert ["mine" in [event.label for event in detector.detect(echoing, rate)] for rate in rates] == [
        True,
        False,
        False,
    ]
    assert [detector.classify(echoing, rate)["mine"] > 0.3 for rate in rates] == [True, False, False]


@pytest.mark.filterwarnings("ignore:the examples of")
def test_a_stream_names_a_source_and_a_kind_as_a_file_does(sample):
    detector = seidkit.Detector()
    detector.enroll("mine", sample[56_000:112_000], 16_000, "doorbell")
    detector.enroll("tunes", [sample[124_800:176_000], sample[124_800:176_000:2]], 16_000, "music")
    stream = detector.stream(16_000)
    updates = [update for chunk in chunks(sample, 333) for update in stream.feed(chunk)] + stream.flush()
    live, whole = [u.event for u in updates if u.kind == "ended"], detector.detect(sample, 16_000)
    assert {"mine", "tunes"} <= {event.label for event in whole}
    assert sorted((e.start, e.end, e.label) for e in live) == [(e.start, e.end, e.label) for e in whole]


def test_the_default_model_names_the_voice_and_the_doorbell_that_it_was_taught(sample):
    detector, rate = seidkit.Detector(), 16_000
    detector.enroll("ann", sample[: 7 * rate // 2], rate, "speech")
    detector.enroll("my doorbell", sample[7 * rate // 2 : 7 * rate], rate, "doorbell")
    assert [event.label for event in detector.detect(sample / 4, rate)][:2] == ["ann", "my doorbell"]
