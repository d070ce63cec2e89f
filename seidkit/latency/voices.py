"""Tells a pause within the request from a quick answer, by who speaks after it."""

from pathlib import Path

import attrs
import numpy as np

from seidkit.arrays import Floats
from seidkit.audio import read_audio
from seidkit.detector import Detector
from seidkit.events import Event
from seidkit.ontology import SPEECH

NEARER = 0.6
"""How much nearer to the request's voice than to the device's a phrase must be, as a ratio of squared distances."""


@attrs.frozen
class Voices:
    """Compares the voices of one recording by the default backend. Nothing is loaded until that is needed."""

    path: Path
    channel: int | None = None

    def __call__(self, request: Event, phrase: Event, device: Event) -> bool:
        """Only distances within the recording are compared, so no threshold depends on the room or the model."""
        detector = Detector()
        rate = detector.backend.sample_rate
        samples = read_audio(self.path, to_rate=rate, channel=self.channel)
        spoken = (samples[round(turn.start * rate) : round(turn.end * rate)] for turn in (request, phrase, device))
        asker, speaker, answerer = (detector.embed(part, rate, under=SPEECH) for part in spoken)
        return _distance(asker, speaker) < NEARER * min(_distance(speaker, answerer), _distance(asker, answerer))


def _distance(one: Floats, other: Floats) -> float:
    return float(np.square(one - other).sum())
