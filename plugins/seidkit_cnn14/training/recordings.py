"""A lab's own recordings and labels, prepared as in section II-A of the paper."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import Generator
from scipy.signal import find_peaks

from seidkit import formats
from seidkit.arrays import Floats
from seidkit.audio import find_audio
from seidkit.errors import TrainingError, suggestion
from seidkit.events import Event
from seidkit.metrics import pair_recordings
from seidkit.training.corpus import Clip, Waves, split
from seidkit.training.progress import console
from seidkit.training.recipe import Data
from seidkit.training.synthesis.chance import pick
from seidkit_cnn14.training.options import Lab

CLIP_S, HOP_S = 10, 1
_GAIN_DB = 10


def volume_db(samples: Floats) -> float:
    """The paper's volume: the 90th percentile of the amplitude's local maxima, in decibels of one 16-bit step."""
    amplitude = np.abs(samples) * 32768
    peaks = amplitude[find_peaks(amplitude)[0]]
    return float(20 * np.log10(max(1, np.quantile(peaks, 0.9)))) if len(peaks) else 0.0


class Recordings:
    """`training` and `validation` are whole recordings. `clips` are the training ones' pieces, with their offsets."""

    def __init__(self, lab: Lab, labels: Sequence[str], data: Data, sample_rate: int) -> None:
        self.events = dict(_labelled(lab, labels, data))
        self.waves = Waves(list(self.events), sample_rate)
        self.training, self.validation = split(self._within_volume(lab.volume_db), data.validation_share)
        if not self.training:
            raise TrainingError(f"no recording in {lab.audio} is left to train on; see volume_db and validation_share")
        length, hop = CLIP_S * sample_rate, HOP_S * sample_rate
        spare = {recording: max(0, self.waves.length(recording) - length) for recording in self.training}
        self.clips = [(recording, at) for recording, last in spare.items() for at in range(0, last + 1, hop)]

    def _within_volume(self, limits: tuple[float, ...] | None) -> list[Clip]:
        if limits is None:
            return list(self.events)
        kept = [r for r in self.events if all(min(limits) <= volume <= max(limits) for volume in self._volumes(r))]
        console.print(f"The volume filter keeps {len(kept)} of {len(self.events)} recordings")
        return kept

    def _volumes(self, recording: Clip) -> list[float]:
        samples, rate = self.waves.read(recording), self.waves.sample_rate
        return [volume_db(samples[round(e.start * rate) : round(e.end * rate)]) for e in self.events[recording]]

    def draw(self, rng: Generator) -> tuple[Floats, list[Event]]:
        """One of the clips at a random gain, and the recording's events on that clip's clock."""
        (recording, offset), rate = pick(rng, self.clips), self.waves.sample_rate
        samples = self.waves.read(recording, offset, CLIP_S * rate) * 10 ** (rng.uniform(-_GAIN_DB, _GAIN_DB) / 20)
        shift = offset / rate
        return samples.clip(-1, 1), [Event(e.label, e.start - shift, e.end - shift) for e in self.events[recording]]


def _labelled(lab: Lab, labels: Sequence[str], data: Data) -> Iterator[tuple[Clip, list[Event]]]:
    annotations, files = formats.read(lab.labels), {str(path): path for path in find_audio(lab.audio)}
    pairing = pair_recordings(annotations, files)
    if not pairing.pairs:
        raise TrainingError(f"{lab.labels} labels no recording in {lab.audio}; name each label file after its audio")
    console.print(f"{len(pairing.pairs)} of {len(files)} recordings have labels")
    for name, file in pairing.pairs.items():
        events = [Event(data.rename.get(e.label, e.label), e.start, e.end) for e in annotations[name]]
        for label in sorted({event.label for event in events} - {*labels, ""}):
            hint = suggestion(label, labels) or "; add it there, or map it in data.rename"
            raise TrainingError(f"{name} has the label {label!r}, which is not in model.labels{hint}")
        yield Clip(files[file], "recording", name), [event for event in events if event.label]
