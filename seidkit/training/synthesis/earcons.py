"""The short chimes of notifications and voice assistants."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from seidkit.arrays import Floats
from seidkit.training.synthesis.chance import pick, spread
from seidkit.training.synthesis.oscillator import draw_timbre, oscillate
from seidkit.training.synthesis.resonator import FREE_BAR, HANDBELL, HARMONIC, MARIMBA, Mode, draw_modes, strike, tune
from seidkit.training.synthesis.timing import arrange, between, clock, decay, fade

# Mostly upwards, and never only a falling third, which is a doorbell's.
STEPS_SEMITONES = (2, 3, 4, 5, 5, 7, 7, 12, -5, -7)
HIGHEST_HZ = 3500


def mallets(rng: Generator, sample_rate: int) -> Floats:
    """Notes on a bell, a glockenspiel, a marimba or a plucked string."""
    ratios = pick(rng, (FREE_BAR, HANDBELL, HARMONIC, MARIMBA))
    modes, noise_gain = draw_modes(rng, ratios, spread(rng, 0.04, 0.4), spread(rng, 0.05, 1)), spread(rng, 0.005, 0.3)
    return _motif(rng, lambda hz: strike(rng, tune(modes, hz), noise_gain, sample_rate), sample_rate)


def fm_bell(rng: Generator, sample_rate: int) -> Floats:
    """The sidebands of frequency modulation with a falling index, as modes, so that none folds over."""
    ratio, index, life_s = pick(rng, (1, 1.4, 2, 3, 3.5)), spread(rng, 0.3, 1.8), spread(rng, 0.06, 0.35)
    orders = [order for order in range(-3, 4) if 1 + order * ratio]
    # For a small index, sideband n has the gain (index / 2) ** n / n!, so it also dies n times as fast as the index.
    gains = (1, index / 2, index**2 / 8, index**3 / 48)
    modes = [Mode(abs(1 + order * ratio), gains[abs(order)], life_s / (1 + abs(order))) for order in orders]
    return _motif(rng, lambda hz: strike(rng, tune(modes, hz), 0, sample_rate), sample_rate)


def soft_tones(rng: Generator, sample_rate: int) -> Floats:
    """Near sines with a gentle attack, which may glide into their pitch like a bubble."""
    life_s, attack_s, timbre = spread(rng, 0.04, 0.25), spread(rng, 0.003, 0.04), draw_timbre(rng, spread(rng, 2.5, 7))
    time = clock(5 * life_s, sample_rate)
    glide = between(1, pick(rng, (1, 1, rng.uniform(0.6, 1.1))), decay(time, spread(rng, 0.01, 0.05)))
    envelope = fade(decay(time, life_s), sample_rate, attack_s, life_s)
    return _motif(rng, lambda hz: oscillate(hz * glide, timbre, sample_rate) * envelope, sample_rate)


def _motif(rng: Generator, note: Callable[[float], Floats], sample_rate: int) -> Floats:
    """One to seven notes in quick succession."""
    semitones = np.cumsum([0, *rng.choice(STEPS_SEMITONES, pick(rng, (0, 0, 1, 1, 1, 2, 2, 3, 3, 4, 5, 6)))])
    pitches = spread(rng, 380, 2200) * 2 ** (semitones / 12)
    pitches /= max(1, pitches.max() / HIGHEST_HZ)
    wait_s = spread(rng, 0.05, 0.22)
    notes = [note(hz) * rng.uniform(0.6, 1) for hz in pitches.tolist()]
    return arrange(notes, [index * wait_s for index in range(len(notes))], sample_rate)
