"""Doorbells and knocks."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from seidkit.arrays import Floats
from seidkit.training.synthesis.chance import count, pick, spread
from seidkit.training.synthesis.oscillator import beep, draw_electronic_timbre, draw_timbre, oscillate
from seidkit.training.synthesis.resonator import FREE_BAR, Mode, burst, draw_modes, ring, strike, tune
from seidkit.training.synthesis.timing import arrange, clock, decay, fade, repeat

# Semitones from the highest note.
WESTMINSTER = ((0, -4, -2, -9), (-4, 0, -2, -9), (0, -4, -2, -9, -9, -2, 0, -4), (0, -4, -7))
# The waits between knocks, in beats. The last is "shave and a haircut".
KNOCK_RHYTHMS = ((1,), (1, 1), (1, 1), (1, 1, 1), (1, 1, 1, 1), (1,) * 6, (1, 1, 5, 1, 1), (2, 1, 1, 2, 4, 2))


def ding_dong(rng: Generator, sample_rate: int) -> Floats:
    """A plunger that hits one bar as the button goes down, and one a third lower as it comes up."""
    return _bars(rng, (0, _falling_third(rng)), spread(rng, 0.22, 0.95), sample_rate)


def ding(rng: Generator, sample_rate: int) -> Floats:
    """The one bar of a back door."""
    return _bars(rng, (0,), 0, sample_rate)


def repeated_ding_dong(rng: Generator, sample_rate: int) -> Floats:
    """An impatient visitor."""
    return repeat(ding_dong(rng, sample_rate), count(rng, 2, 3), rng.uniform(1.3, 2.4), sample_rate)


def westminster(rng: Generator, sample_rate: int) -> Floats:
    """A phrase of the Westminster quarters, on bars or from a chip."""
    return pick(rng, (_bars, _chip))(rng, pick(rng, WESTMINSTER), rng.uniform(0.35, 0.65), sample_rate)


def electronic_two_tone(rng: Generator, sample_rate: int) -> Floats:
    """A chip's imitation of the ding-dong, once or twice."""
    return _chip(rng, (0, _falling_third(rng)) * count(rng, 1, 2), spread(rng, 0.3, 0.8), sample_rate)


def buzzer(rng: Generator, sample_rate: int) -> Floats:
    """An armature that rattles at a multiple of the mains frequency."""
    timbre = draw_timbre(rng, rng.uniform(0.3, 1), lowest_hz=spread(rng, 300, 1200))
    buzz_s = spread(rng, 0.35, 1.8)
    buzz = beep(rng, pick(rng, (50, 60, 100, 120, 100, 120, spread(rng, 130, 350))), buzz_s, timbre, sample_rate)
    buzz *= 1 + spread(rng, 0.05, 0.5) * rng.standard_normal(len(buzz), np.float32)
    return repeat(buzz, pick(rng, (1, 1, 2)), buzz_s + rng.uniform(0.15, 0.6), sample_rate)


def knocks(rng: Generator, sample_rate: int) -> Floats:
    """Knuckles or a fist on a wooden panel, each blow a little different in time and force."""
    hardness_hz = spread(rng, 150, 1100)
    thud = _thud(rng, hardness_hz, sample_rate)
    waits_s = np.array(pick(rng, KNOCK_RHYTHMS)) * spread(rng, 0.13, 0.3)
    onsets_s = np.cumsum([0, *rng.normal(waits_s, 0.012)]).tolist()
    return arrange([_knock(rng, thud, hardness_hz, sample_rate) for _ in onsets_s], onsets_s, sample_rate)


def _falling_third(rng: Generator) -> float:
    return pick(rng, (-4, -4, -4, -3, -3, -5)) + rng.normal(0, 0.2)


def _bars(rng: Generator, semitones: Sequence[float], wait_s: float, sample_rate: int) -> Floats:
    modes = draw_modes(rng, FREE_BAR, spread(rng, 0.25, 0.9), spread(rng, 0.08, 1.5))
    modes.append(Mode(1 + spread(rng, 0.001, 0.008), rng.uniform(0, 0.35), modes[0].time_constant_s))  # It beats.
    hz, noise_gain = rng.triangular(480, 720, 1250), spread(rng, 0.05, 1.2)
    bars = {step: strike(rng, tune(modes, hz * 2 ** (step / 12)), noise_gain, sample_rate) for step in set(semitones)}
    notes = [bars[step] * rng.uniform(0.6, 1) for step in semitones]
    return arrange(notes, [index * wait_s for index in range(len(notes))], sample_rate)


def _chip(rng: Generator, semitones: Sequence[float], wait_s: float, sample_rate: int) -> Floats:
    """One voice, so that each note cuts off the one before."""
    hz, timbre, time_constant_s = spread(rng, 550, 1400), draw_electronic_timbre(rng), spread(rng, 0.2, 0.7)
    notes = []
    for index, step in enumerate(semitones, 1):
        time = clock(wait_s if index < len(semitones) else 4 * time_constant_s, sample_rate)
        tone = oscillate(np.full_like(time, hz * 2 ** (step / 12)), timbre, sample_rate)
        notes.append(fade(tone * decay(time, time_constant_s), sample_rate, 0.002, 0.005))
    return np.concatenate(notes)


def _knock(rng: Generator, thud: Floats, hardness_hz: float, sample_rate: int) -> Floats:
    click = burst(rng, 0.004, 2 * hardness_hz, sample_rate) * rng.uniform(0.1, 0.6)
    return arrange([thud * rng.uniform(0.5, 1), click], [rng.uniform(0, 0.001), 0], sample_rate)


def _thud(rng: Generator, hardness_hz: float, sample_rate: int) -> Floats:
    """A panel's few low modes, and noise for the higher ones, which are too dense to hear apart."""
    lowest_hz, life_s, slope = spread(rng, 70, 260), spread(rng, 0.012, 0.04), rng.uniform(0, 0.9)
    ratios = np.cumprod([1, *rng.uniform(1.1, 1.5, 8)]).tolist()
    modes = [Mode(lowest_hz * ratio, rng.normal() * ratio**-slope, life_s / ratio**0.5) for ratio in ratios]
    low, high = ring(modes, sample_rate), burst(rng, spread(rng, 0.015, 0.06), hardness_hz, sample_rate)
    return arrange([low * (spread(rng, 0.4, 2) / np.abs(low).max()), high], [0, 0], sample_rate)
