"""Text-to-speech voices of piper, flite and espeak-ng."""

import functools
import json
from collections.abc import Callable
from pathlib import Path

import attrs
import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from piper import PiperConfig, PiperVoice, SynthesisConfig
from recording import conform, record
from sentences import numerals, sentence

from seidkit.arrays import Floats

FEMALE, MALE, UNKNOWN = "female_speech", "male_speech", "speech"
LICENCES = {
    "piper": "MIT (voice repository)",
    "flite": "CMU Flite licence (BSD-like)",
    "espeak-ng": "GPL-3.0-or-later (the tool)",
}
PIPER = {"en_US-ljspeech-medium": (FEMALE, 300), "en_US-john-medium": (MALE, 300), "en_GB-cori-high": (FEMALE, 50)}
FLITE = {"slt": (FEMALE, 150), "awb": (MALE, 80), "rms": (MALE, 80), "kal16": (MALE, 50)}
ESPEAK_VARIANTS = {
    FEMALE: "f1 f2 f3 f4 f5 Alicia Andrea Annie aunty belinda linda steph anika grandma",
    MALE: "m1 m2 m3 m4 m5 m6 m7 klatt klatt2 klatt4 david max paul quincy",
    UNKNOWN: "robosoft3 whisper",
}
ESPEAK_ENGLISH = ("en-us", "en-gb", "en-gb-scotland", "en-gb-x-rp", "en-029")
ESPEAK_OTHERS = "de fr-fr es it pt-br nl pl ru sv fi hu tr el cs hi ta id sw vi ko cmn ar"
ESPEAK_SECONDS = 8


@attrs.frozen
class Voice:
    """A voice, how many seconds of it the corpus takes, and the function that makes one utterance."""

    source: str
    name: str
    label: str
    total_s: float
    utter: Callable[[np.random.Generator], Floats]


def all_voices(rng: np.random.Generator) -> list[Voice]:
    """Every voice of the corpus. Each espeak-ng variant speaks one accent of English and one other language."""
    voices = [Voice("piper", name, *facts, functools.partial(_piper, name)) for name, facts in PIPER.items()]
    voices += [Voice("flite", name, *facts, functools.partial(_flite, name)) for name, facts in FLITE.items()]
    for label, variants in ESPEAK_VARIANTS.items():
        for variant in variants.split():
            for language in (rng.choice(ESPEAK_ENGLISH), rng.choice(ESPEAK_OTHERS.split())):
                utter = functools.partial(_espeak, f"{language}+{variant}")
                voices.append(Voice("espeak-ng", variant, label, ESPEAK_SECONDS, utter))
    return voices


def piper_says(name: str, text: str, *, stretch: float = 1.0) -> Floats:
    """`text` in the piper voice `name`, lasting `stretch` times as long as is natural for it."""
    chunks = list(_load_piper(name).synthesize(text, SynthesisConfig(length_scale=stretch)))
    return conform(np.concatenate([chunk.audio_float_array for chunk in chunks]), chunks[0].sample_rate)


@functools.lru_cache(maxsize=1)
def _load_piper(name: str) -> PiperVoice:
    stem = f"{name[:2]}/{name.replace('-', '/')}/{name}"
    model, config = (hf_hub_download("rhasspy/piper-voices", stem + suffix) for suffix in (".onnx", ".onnx.json"))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    onnxruntime.set_seed(0)  # The model draws its own noise.
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    return PiperVoice(session, PiperConfig.from_dict(json.loads(Path(config).read_text(encoding="utf-8"))))


def _piper(name: str, rng: np.random.Generator) -> Floats:
    return piper_says(name, sentence(rng), stretch=rng.uniform(0.8, 1.25))


def _flite(name: str, rng: np.random.Generator) -> Floats:
    stretch = f"duration_stretch={rng.uniform(0.85, 1.25):.2f}"
    return record(lambda path: ["flite", "-voice", name, "--setf", stretch, "-t", sentence(rng), "-o", path])


def _espeak(name: str, rng: np.random.Generator) -> Floats:
    text = sentence(rng) if name.startswith("en") else numerals(rng)
    options = ["-v", name, "-s", rng.integers(135, 200), "-p", rng.integers(35, 66), "-a", 60]
    return record(lambda path: ["espeak-ng", *options, "-w", path, text])
