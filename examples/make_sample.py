"""Write sample.flac beside this script, and print when each of its events truly sounds.

It needs what corpus/render.py needs, but shares no sentence or seed with the training corpus.
"""

import sys
from pathlib import Path

import numpy as np
import soundfile
from numpy.random import default_rng
from scipy.signal import lfilter

from seidkit.arrays import Floats
from seidkit.training.synthesis import doors, sounders
from seidkit.training.synthesis.timing import fade

sys.path.insert(0, str(Path(__file__).parent.parent / "corpus"))

from composition import STYLES, compose
from performance import perform
from recording import SAMPLE_RATE
from voices import piper_says

DURATION_S = 16.5
SENTENCE = "That must be the parcel I ordered."
NOISE_RMS = 0.001


def events() -> list[tuple[str, float, Floats]]:
    """Each event's label, start in seconds, and sound."""
    rng = default_rng(7003)
    music = perform(rng, compose(rng, STYLES["band"], 4))
    return [
        ("female_speech", 0.7, piper_says("en_US-ljspeech-medium", SENTENCE)),
        ("doorbell", 4.0, cut(doors.ding_dong(default_rng(7001), SAMPLE_RATE), 2.5, 1.0)),
        ("music", 7.8, cut(music, 3.5, 0.3)),
        ("smoke_alarm", 12.8, cut(sounders.three_pulse(default_rng(7002), SAMPLE_RATE), 3.0, 0.0)),
    ]


def cut(sound: Floats, duration_s: float, release_s: float) -> Floats:
    return fade(sound[: round(duration_s * SAMPLE_RATE)], SAMPLE_RATE, 0, release_s)


def span_s(sound: Floats) -> tuple[float, float]:
    """From the first to the last 5 ms that are within 30 dB of the loudest 50 ms."""
    hop = SAMPLE_RATE // 200
    power = np.square(sound[: len(sound) // hop * hop]).reshape(-1, hop).mean(axis=1)
    loud = np.flatnonzero(power > np.convolve(power, np.full(10, 0.1)).max() / 1000)
    return loud[0] / 200, (loud[-1] + 1) / 200


def main() -> None:
    noise = lfilter([1], [1, -0.95], default_rng(7000).standard_normal(round(DURATION_S * SAMPLE_RATE)))
    mix = noise * (NOISE_RMS / noise.std())
    for label, start_s, sound in events():
        mix[round(start_s * SAMPLE_RATE) :][: len(sound)] += sound * (0.4 / np.abs(sound).max())
        onset_s, offset_s = span_s(sound)
        print(f"{start_s + onset_s:.3f}\t{start_s + offset_s:.3f}\t{label}")
    soundfile.write(Path(__file__).with_name("sample.flac"), mix, SAMPLE_RATE)


if __name__ == "__main__":
    main()
