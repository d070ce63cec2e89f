"""Draws dry sounds from a corpus and from the synthesisers, with the labels in balance."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import attrs
import numpy as np
import soxr
from numpy.random import Generator
from scipy.signal import lfilter

from seidkit.arrays import Floats
from seidkit.ontology import EMERGENCY, MUSIC, SPEECH, Ontology
from seidkit.training.activity import Mask, activity
from seidkit.training.corpus import BACKGROUND, ROOM, Clip, Waves
from seidkit.training.recipe import Data
from seidkit.training.synthesis import SYNTHESISERS
from seidkit.training.synthesis.timing import overloaded

_FULL_SOURCE = 80
"""No source counts for more recordings than this."""


@attrs.frozen(eq=False)
class Sound:
    """Samples whose loudest 50 ms have an amplitude of 1, and where they sound; see `activity`."""

    label: str
    speaker: str
    samples: Floats
    sure: Mask
    possible: Mask


class Pool:
    """Clips to draw from. A recording that was cut into many clips gains less than their number.

    So does a source of many recordings, which are alike in ways that the label is not. Given `waves`, long clips are
    drawn more often instead, as suits speech and music.
    """

    def __init__(self, clips: Sequence[Clip], waves: Waves | None) -> None:
        self.clips, sizes = clips, Counter(clip.group for clip in clips)
        counts = Counter(source for source, _ in {(clip.source, clip.group) for clip in clips})
        worth = {source: 1 / (1 + count / _FULL_SOURCE) for source, count in counts.items()}
        self.variety = sum(count * worth[source] for source, count in counts.items())
        self._shares = np.cumsum(
            [
                waves.length(c) * sizes[c.group] ** -0.2 if waves else worth[c.source] * sizes[c.group] ** -0.5
                for c in clips
            ]
        )

    def draw(self, rng: Generator) -> Clip:
        return self.clips[int(np.searchsorted(self._shares, rng.random() * self._shares[-1]))]


class Sources:
    """`speech` and `music` draw on everything under those labels. `sounds` are all the other labels."""

    def __init__(self, clips: Sequence[Clip], waves: Waves, tree: Ontology, data: Data) -> None:
        self.clips, self.waves, self.tree, self.sample_rate = clips, waves, tree, waves.sample_rate
        self.mistaken: Pool | None = None
        """Excerpts that the start model got wrong; see `mining`."""
        self._synthesised = data.synthesised
        by_label, by_speaker = defaultdict(list), defaultdict(list)
        for clip in clips:
            for label in {clip.label, self.kind(clip.label) or clip.label}:
                by_label[label].append(clip)
            if clip.speaker:
                by_speaker[clip.speaker].append(clip)
        self.pools = {label: Pool(members, waves if self.kind(label) else None) for label, members in by_label.items()}
        self.speakers = {name: members for name, members in by_speaker.items() if self._seconds(members) >= 3}
        self.sounds = sorted(k for k in {*self.pools, *data.synthesised} - {BACKGROUND, ROOM} if not self.kind(k))
        weights = np.array([self._weight(label, data) for label in self.sounds])
        self.shares = weights / weights.sum()
        self.beds, self.emergencies = self._under(data.beds), self._under([EMERGENCY])

    def _under(self, nodes: Sequence[str]) -> list[str]:
        return [label for label in self.sounds if label in self.tree and {*nodes} & {*self.tree.path(label)}]

    def _seconds(self, clips: Sequence[Clip]) -> float:
        return sum(map(self.waves.length, clips)) / self.sample_rate

    def _weight(self, label: str, data: Data) -> float:
        groups = (self.pools[label].variety if label in self.pools else 0) + 45 * data.synthesised.get(label, 0)
        nodes = self.tree.path(label) if label in self.tree else (label,)
        return float(groups**0.35 * np.prod([data.emphasis.get(node, 1) for node in nodes]))

    def kind(self, label: str) -> str:
        """`speech`, `music`, or nothing for any other sound."""
        top = self.tree.path(label)[0] if label in self.tree else ""
        return top if top in (SPEECH, MUSIC) else ""

    def any_sound(self, rng: Generator) -> str:
        return self.sounds[rng.choice(len(self.sounds), p=self.shares)]

    def draw(self, rng: Generator, label: str, most_s: float) -> Sound:
        """A sound of the label, of at most about `most_s` seconds, at another speed and in another colour."""
        if label not in self.pools or rng.random() < self._synthesised.get(label, 0):
            return self._sound(label, "", _coloured(rng, _overloaded(rng, SYNTHESISERS[label](rng, self.sample_rate))))
        return self.play(rng, self.pools[label].draw(rng), most_s)

    def play(self, rng: Generator, clip: Clip, most_s: float) -> Sound:
        """A part of the clip, mostly at another speed."""
        spread = 0.1 if self.kind(clip.label) == SPEECH else 0.25
        speed = np.exp(rng.uniform(-spread, spread)) if rng.random() < 0.7 else 1
        return self.excerpt(rng, clip, most_s, speed, altered=not self.kind(clip.label))

    def excerpt(self, rng: Generator, clip: Clip, most_s: float, speed: float = 1, *, altered: bool = False) -> Sound:
        """A part of one clip, which is quiet only if all of the clip is. A voice at another speed is nobody's."""
        count = round(most_s * speed * self.sample_rate)
        spare = max(0, self.waves.length(clip) - count)
        offsets = rng.integers(spare + 1, size=2 if spare and not self.kind(clip.label) else 1)
        samples = max((self.waves.read(clip, int(offset), count) for offset in offsets), key=lambda x: float(x @ x))
        samples = at_speed(_altered(rng, samples, self.sample_rate) if altered else samples, speed)
        return self._sound(clip.label, clip.speaker if abs(speed - 1) < 0.03 else "", _coloured(rng, samples))

    def _sound(self, label: str, speaker: str, samples: Floats) -> Sound:
        samples = np.pad(samples, (0, self.sample_rate // 20))
        sure, possible, amplitude = activity(samples, self.sample_rate, self.kind(label))
        audible = amplitude > 1e-5
        return Sound(label, speaker, samples * np.float32(audible / amplitude), sure & audible, possible)


def at_speed(samples: Floats, speed: float) -> Floats:
    """Plays the samples faster or slower, pitch and all."""
    return samples if speed == 1 else soxr.resample(samples, round(speed * 1000), 1000, "LQ" if speed < 1 else "MQ")


def _altered(rng: Generator, samples: Floats, sample_rate: int) -> Floats:
    """Makes more of few recordings: sometimes the speed wanders, and sometimes the recorder was overloaded."""
    if rng.random() < 0.25:
        knots = np.arange(0, len(samples) + sample_rate, sample_rate * rng.uniform(0.2, 1))
        places = np.interp(np.arange(len(samples)), knots, np.exp(rng.normal(0, 0.08, len(knots)))).cumsum()
        finer = at_speed(samples, 0.5)  # so that straight lines between samples dull the highs less
        samples = np.interp(2 * places[places < len(samples)], np.arange(len(finer)), finer).astype(np.float32)
    return _overloaded(rng, samples)


def _overloaded(rng: Generator, samples: Floats) -> Floats:
    return samples if rng.random() < 0.85 else overloaded(samples, rng.uniform(1.5, 8))


def _coloured(rng: Generator, samples: Floats) -> Floats:
    """Half the time, applies a random second-order filter."""
    if rng.random() < 0.5:
        return samples
    zeros, poles = np.c_[np.ones(2), rng.uniform(-0.375, 0.375, (2, 2))].astype(np.float32)
    return np.asarray(lfilter(zeros, poles, samples), np.float32)
