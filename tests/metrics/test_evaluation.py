import pytest

from seidkit.errors import EvaluationError
from seidkit.events import Event
from seidkit.metrics import Counts, align_labels, evaluate, pair_recordings

SIREN = Event("siren", 0, 1, 0.9, ("alarm", "emergency", "siren"))
DOG = Event("dog", 2, 3, 0.8, ("animal", "dog"))


@pytest.mark.parametrize(
    ("reference", "estimated", "pairs"),
    [
        (["a"], ["audio/a.wav", "audio/b.wav"], {"a": "audio/a.wav"}),
        (["C:\\data\\A.WAV"], ["a.flac"], {"C:\\data\\A.WAV": "a.flac"}),
        (["x/a", "y/a"], ["in/y/a.wav", "in/x/a.wav"], {"x/a": "in/x/a.wav", "y/a": "in/y/a.wav"}),
        (["a.wav", "a.flac"], ["in/a.flac", "in/a.wav"], {"a.wav": "in/a.wav", "a.flac": "in/a.flac"}),
        (["x/a", "y/a"], ["z/a.wav"], {}),
        (["x/a", "y/a"], ["x/a", "z/a"], {"x/a": "x/a"}),
        (["take.1", "take.2"], ["take.2.wav"], {"take.2": "take.2.wav"}),
        (["caf\u00e9"], ["cafe\u0301.wav"], {"caf\u00e9": "cafe\u0301.wav"}),
    ],
)
def test_recordings_pair_despite_folders_suffixes_and_case(reference, estimated, pairs):
    assert pair_recordings(reference, estimated).pairs == pairs


def test_a_name_that_fits_two_recordings_is_refused():
    with pytest.raises(EvaluationError, match=r"'a' could be 'x/a\.wav' or 'y/a\.wav'"):
        pair_recordings(["a"], ["x/a.wav", "y/a.wav"])


def test_no_reference_means_left_out_and_no_estimate_means_missed():
    result = evaluate({"a": [DOG], "b": [DOG]}, {"a.wav": [DOG], "c.wav": [DOG]})
    assert (result.pairing.without_reference, result.pairing.without_estimate) == (("c.wav",), ("b",))
    assert result.event.overall == Counts(1, 0, 1)


def test_two_lone_files_pair_unless_they_name_different_recordings():
    assert evaluate({"labels": [DOG]}, {"street.wav": [DOG]}).event.overall.f1 == 1
    with pytest.raises(EvaluationError, match="share no name"):
        evaluate({"park.wav": [DOG]}, {"street.wav": [DOG]})


def test_a_detector_that_found_nothing_scores_zero():
    assert evaluate({"a.wav": [DOG], "b.wav": [DOG]}, {"found": []}).event.overall == Counts(0, 0, 2)


def aligned(labels, **options):
    alignment = align_labels({"a": [Event(label, 0, 1) for label in labels]}, {"a": [SIREN, DOG]}, **options)
    return [[event.label for event in side["a"]] for side in (alignment.reference, alignment.estimated)]


@pytest.mark.parametrize(
    ("labels", "options", "expected"),
    [
        (["alarm"], {}, [["alarm"], ["alarm", "dog"]]),
        (["alarm", "emergency"], {}, [["alarm", "emergency"], ["emergency", "dog"]]),
        (["Siren", "DOG"], {}, [["Siren", "DOG"], ["Siren", "DOG"]]),
        (["alarm"], {"ignore_others": True}, [["alarm"], ["alarm"]]),
        (["Hund"], {"renames": {"Hund": "dog"}}, [["dog"], ["siren", "dog"]]),
        (["pet"], {"renames": {"animal": "pet", "alarm": ""}}, [["pet"], ["pet"]]),
        (["dog", "SIL"], {"renames": {"SIL": ""}}, [["dog"], ["siren", "dog"]]),
    ],
)
def test_an_estimate_counts_for_the_lowest_node_that_the_reference_uses(labels, options, expected):
    assert aligned(labels, **options) == expected


def test_label_sets_that_share_nothing_are_refused():
    with pytest.raises(EvaluationError, match=r"\(Hund\) and the estimate's \(dog, siren\) share nothing"):
        aligned(["Hund"])


def test_durations_are_paired_by_name_and_bring_psds():
    result = evaluate({"a": [DOG]}, {"a.wav": [DOG]}, durations_s={"in/a.wav": 10, "in/b.wav": 5})
    assert (result.psds.score, result.segment.overall.true_negatives) == (1, 9)
    assert evaluate({"a": [DOG]}, {"a.wav": [DOG]}).psds is None
