import numpy as np
import pytest
import soundfile
from PIL import Image

from seidkit import Event, plot
from seidkit.errors import OutputError
from seidkit.views.lanes import lanes_of

KNOCK, FAN = (Event(label, start, 3, 0.5, ("household", label)) for label, start in [("knock", 1), ("fan", 0)])
SPEECH = Event("speech", 0.5, 2, 0.9)


def test_each_branch_has_a_lane_and_overlaps_get_rows_of_their_own():
    later = Event("fan", 3, 4, 1, FAN.path)
    lanes = lanes_of([SPEECH, KNOCK, FAN, later])
    assert [(lane.branch, lane.rows) for lane in lanes] == [
        ("household", [[FAN, later], [KNOCK]]),
        ("speech", [[SPEECH]]),
    ]
    assert lanes[0].colour != lanes[1].colour


def test_a_bar_is_drawn_at_its_events_time(sample, tmp_path):
    lanes = plot(sample[:64_000], [SPEECH, KNOCK], tmp_path / "a.png", sample_rate=16_000).axes[1]
    pixels = np.asarray(Image.open(tmp_path / "a.png").convert("RGB"))
    columns = np.flatnonzero((pixels == (0x2B, 0x6C, 0xB0)).all(2).sum(0) > 20)
    times = lanes.transData.inverted().transform([(columns[0], 0), (columns[-1], 0)])[:, 0]
    assert times == pytest.approx([0.5, 2], abs=0.02)
    assert {text.get_text() for text in lanes.texts} == {"speech", "household", "speech  0.90", "knock  0.50"}


@pytest.mark.filterwarnings("error::UserWarning")
def test_names_are_drawn_as_they_are_and_never_typeset(sample, tmp_path):
    soundfile.write(audio := tmp_path / "$^$ 犬.wav", sample[:16_000], 16_000)
    plot(audio, [Event(r"$\bad{$", 0, 1)], tmp_path / "a.svg")
    assert r"$\bad{$  1.00" in (tmp_path / "a.svg").read_text()


def test_one_sample_without_events_still_gives_a_picture():
    assert plot(np.zeros(1, np.float32), [], sample_rate=16_000).axes[1].texts[0].get_text() == "no events"


def test_a_picture_never_replaces_its_recording(sample, tmp_path):
    soundfile.write(audio := tmp_path / "a.png", sample[:1600], 16_000, format="WAV")
    with pytest.raises(OutputError, match="also an input"):
        plot(audio, [], audio)
