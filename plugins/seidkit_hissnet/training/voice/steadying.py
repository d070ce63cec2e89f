"""Shrinks the directions in which a room and a microphone move a voice's vector.

Training sees single seconds, in which the words move it further than the channel does. Over several, the words average
out and the channel remains.
"""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from seidkit.arrays import Floats
from seidkit.training.channel import record
from seidkit.training.corpus import Clip
from seidkit.training.progress import tracked
from seidkit.training.sources import Sources
from seidkit_hissnet.training.voice.calibration import HEARD_S, Embed

_ROOM_SHARE = 0.8


def channel_moves(rng: Generator, voices: Sequence[Sequence[Clip]], sources: Sources, embed: Embed) -> Floats:
    """For each voice, how a random channel changes the vector of a few seconds of it."""
    moves = []
    for clips in tracked(voices, "Channels"):
        samples = np.concatenate([sources.waves.read(clips[place]) for place in rng.permutation(len(clips))[:6]])
        dry = np.roll(samples, rng.integers(len(samples)))[: HEARD_S * sources.sample_rate]
        dry /= 2 * np.abs(dry).max() + 1e-9
        wet = record(rng, sources, dry, snr_db=rng.uniform(35, 55), room_share=_ROOM_SHARE)
        moves.append(embed(wet) - embed(dry))
    return np.array(moves)


def steadying(moves: Floats, strength: float) -> Floats:
    """The matrix that turns vectors. An axis with the mean share of the moves shrinks by √(1 + strength)."""
    spreads, axes = np.linalg.eigh(moves.T @ moves)
    return np.asarray((axes / np.sqrt(1 + strength * spreads / spreads.mean())).T, np.float32)
