"""How far apart the voices of held-back speakers lie, as enrolment and detection would meet them."""

from collections.abc import Callable, Sequence

import attrs
import numpy as np
from numpy.random import Generator

from seidkit.arrays import Floats
from seidkit.training.corpus import Clip
from seidkit.training.sources import Sources

ENROLLED_S, HEARD_S = 15, 3


@attrs.frozen(eq=False)
class Trials:
    """Squared distances from an enrolled voice to the same speaker's other sessions, and to strangers."""

    same: Floats
    strangers: Floats


def run_trials(rng: Generator, sources: Sources, embed: Callable[[Floats], Floats]) -> Trials:
    """Only speakers with enough audio take part. Those tend to come from one corpus, so strangers are hard to tell."""
    rate, sessions = sources.sample_rate, []
    for name, clips in sources.speakers.items():
        for group in sorted({clip.group for clip in clips}):
            samples = _joined(sources, [clip for clip in clips if clip.group == group])
            if len(samples) >= ENROLLED_S * rate:
                starts = rng.integers(len(samples) - HEARD_S * rate, size=6)
                heard = np.array([embed(samples[start : start + HEARD_S * rate]) for start in starts])
                sessions.append((name, embed(samples[: ENROLLED_S * rate]), heard))
    same, strangers = [np.empty(0, np.float32)], [np.empty(0, np.float32)]
    for name, enrolled, own in sessions:
        for other, _, heard in sessions:
            if heard is not own:
                (same if other == name else strangers).append(np.square(heard - enrolled).sum(1))
    return Trials(np.concatenate(same), np.concatenate(strangers))


def _joined(sources: Sources, clips: Sequence[Clip]) -> Floats:
    return np.concatenate([sources.waves.read(clip) for clip in clips])
