"""What is measured with a trained voice head: its radius among held-back speakers, and the voice types."""

from collections.abc import Callable, Iterator

import attrs
import numpy as np
from numpy.random import Generator

from seidkit.arrays import Floats
from seidkit.features import log_mel
from seidkit.heads import SegmentHead
from seidkit.ontology import SPEECH
from seidkit.training.corpus import Waves
from seidkit.training.progress import console
from seidkit.training.scenes import mix_window
from seidkit.training.sources import Sources
from seidkit_hissnet.training.options import FEATURES
from seidkit_hissnet.training.voice.speakers import Voices, source_of

ENROLLED_S, HEARD_S = 15, 3
_LEAST_S = 9
_TYPE_EXAMPLES = 300
Embed = Callable[[Floats], Floats]


def embedder(head: SegmentHead) -> Embed:
    """Embeds samples as a whole with a head that reads the log-mel."""

    def embed(samples: Floats) -> Floats:
        rows = log_mel(samples, FEATURES)
        return head.embed(head.summarise(rows, np.ones(len(rows), np.float32)), SPEECH)

    return embed


def voice_types(rng: Generator, sources: Sources, embed: Embed) -> dict[str, Floats]:
    """The prototypes of the labels under `speech`."""
    labels = sorted({*sources.tree.leaves(SPEECH)} & sources.pools.keys())

    def example(label: str) -> Floats:
        return embed(mix_window(rng, sources, sources.draw(rng, label, 3), 2))

    return {label: np.mean([example(label) for _ in range(_TYPE_EXAMPLES)], 0) for label in labels}


@attrs.frozen(eq=False)
class Trials:
    """Squared distances from an enrolled voice to the same speaker's other sessions, and to strangers of its source."""

    same: Floats
    strangers: Floats


def run_trials(voices: Voices, waves: Waves, embed: Embed) -> Trials:
    """Strangers from another source would flatter the head, and so would the session that was enrolled."""
    count, embedded = HEARD_S * waves.sample_rate, []
    for name, samples in sessions(voices, waves):
        pieces = samples[: len(samples) // count * count].reshape(-1, count)
        embedded.append((name, embed(samples), np.array([embed(piece) for piece in pieces])))
    same, strangers = [np.empty(0, np.float32)], [np.empty(0, np.float32)]
    for name, enrolled, own in embedded:
        for other, _, heard in embedded:
            if heard is not own and source_of(other) == source_of(name):
                (same if other == name else strangers).append(np.square(heard - enrolled).sum(1))
    return Trials(np.concatenate(same), np.concatenate(strangers))


def fit_radius(trials: Trials, strangers_named: float) -> float | None:
    if not len(trials.strangers):
        console.print("Too few speakers are held back to measure a radius, so a default applies")
        return None
    radius = round(float(np.quantile(trials.strangers, strangers_named)), 3)
    console.print(f"A radius of {radius} names {(trials.same < radius).sum()} of {len(trials.same)} held-back trials")
    return radius


def sessions(voices: Voices, waves: Waves) -> Iterator[tuple[str, Floats]]:
    """The start of each session that is long enough to enrol from."""
    for name, clips in voices.items():
        for group in sorted({clip.group for clip in clips if clip.speaker}):
            samples = np.concatenate([waves.read(clip) for clip in clips if clip.group == group])
            if len(samples) >= _LEAST_S * waves.sample_rate:
                yield name, samples[: ENROLLED_S * waves.sample_rate]
