"""The tutorial's plugin, handed to a detector. tests/packaging installs it, by following the tutorial."""

import importlib
import shutil
from pathlib import Path

import numpy as np
import pytest

import seidkit
from seidkit.errors import ModelError
from seidkit.testing import BackendContract

EXAMPLE = Path(__file__).parents[2] / "examples" / "seidkit-onnx"
RATE, WINDOW, PITCHES = 8000, 2010, (400, 1200, 2000)
TONES = f"""
file = "tones.onnx"
classes = "tones.txt"
scores = "strengths"
embedding = "strengths"
activation = "none"
window = {WINDOW}
sample_rate = {RATE}
hop_frames = 4
"""


@pytest.fixture
def detector(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLE)
    monkeypatch.setenv("SEIDKIT_ONNX_MODELS", str(tmp_path))
    return lambda name: seidkit.Detector(name, plugins=[importlib.import_module("seidkit_onnx")])


@pytest.fixture
def tones(tmp_path):
    """A model of the waveform, which measures the amplitude of three pitches."""
    onnx = pytest.importorskip("onnx")
    model = onnx.parser.parse_model(f"""
        <ir_version: 8, opset_import: ["": 17]>
        tones (float[1, {WINDOW}] waveform) => (float[3, 1] strengths) {{
            parts = MatMul(waveform, waves)
            lengths = ReduceL2 <axes = [2], keepdims = 0> (parts)
            strengths = Tanh(lengths)
        }}""")
    waves = np.exp(2j * np.pi * np.outer(PITCHES, np.arange(WINDOW)) / RATE)[..., None].view(float) * 2 / WINDOW
    model.graph.initializer.append(onnx.numpy_helper.from_array(waves.astype("f"), "waves"))
    onnx.save(model, tmp_path / "tones.onnx")
    (tmp_path / "tones.txt").write_text("Low tone\nMiddle tone\nHigh tone\n")
    (tmp_path / "tones.toml").write_text(TONES)
    return tmp_path / "tones.toml"


def tone(hz):
    return np.pad(0.9 * np.sin(2 * np.pi * hz * np.arange(RATE) / RATE), RATE)


class TestAModelOfTheWaveform(BackendContract):
    examples = 3

    @pytest.fixture
    def backend(self, detector, tones):
        return detector("tones").backend

    def test_its_windows_are_centred_and_its_sounds_can_be_enrolled(self, backend):
        detector = seidkit.Detector(backend)
        detector.enroll("kettle", tone(2000), RATE)
        events = detector.detect(np.concatenate([tone(400), tone(2000)]), RATE)
        assert [event.label for event in events] == ["low_tone", "kettle"]
        assert [(event.start + event.end) / 2 for event in events] == pytest.approx([1.5, 4.5], abs=0.021)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("window", "windw", "did you mean 'window'"), (str(WINDOW), "99", "does not fit"), (".txt", ".csv", "tones.csv")],
)
def test_a_wrong_description_says_what_is_wrong(detector, tones, old, new, message):
    tones.write_text(TONES.replace(old, new))
    with pytest.raises(ModelError, match=message):
        detector("tones")


def test_yamnet_offers_its_classes_times_them_and_learns_a_sound(detector, shared, tmp_path, sample):
    for path in (EXAMPLE / "yamnet.toml", shared / "yamnet/yamnet.onnx", shared / "yamnet/classes.txt"):
        shutil.copy(path, tmp_path)
    yamnet = detector("yamnet")
    assert len(yamnet.ontology.labels) == 521
    yamnet.enroll("front_door", sample[57_600:115_200], 16_000)
    events = yamnet.detect(sample, 16_000)
    expected = {"speech": 0.7, "music": 7.8, "smoke_detector_smoke_alarm": 12.8}
    assert {x.label: x.start for x in events if x.label in expected} == pytest.approx(expected, abs=0.6)
    assert {3.5 < event.start < 6 for event in events if event.label == "front_door"} == {True}
