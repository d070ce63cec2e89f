"""Struck objects, as sums of decaying modes and a burst of noise."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter

from seidkit.arrays import Floats
from seidkit.training.synthesis.chance import spread
from seidkit.training.synthesis.timing import clock, decay, fade, sine

# Mode frequencies over the lowest.
FREE_BAR = (1.0, 2.756, 5.404, 8.933)
MARIMBA = (1.0, 3.95, 9.6)
HARMONIC = (1.0, 2.0, 3.0, 4.0, 5.0)
HANDBELL = (1.0, 2.0, 2.4, 3.0, 4.2, 5.4)
GONG = (1.0, 2.3, 2.65, 4.1, 4.9, 6.3)
AUDIBLE_TIME_CONSTANTS = 5


class Mode(NamedTuple):
    hz: float
    gain: float
    time_constant_s: float


def draw_modes(rng: Generator, ratios: Sequence[float], time_constant_s: float, brightness: float) -> list[Mode]:
    """The modes of an object tuned to 1 Hz. The higher ones are about `brightness` as strong, and die sooner."""
    damping = rng.uniform(0.3, 1.2)
    overtones = [
        Mode(ratio * rng.normal(1, 0.004), brightness * rng.lognormal(0, 0.7) / ratio**0.5, ratio**-damping)
        for ratio in ratios[1:]
    ]
    return [Mode(hz, gain, life * time_constant_s) for hz, gain, life in (Mode(1, 1, 1), *overtones)]


def tune(modes: Iterable[Mode], hz: float) -> list[Mode]:
    """`modes`, with every frequency times `hz`."""
    return [Mode(ratio * hz, gain, time_constant_s) for ratio, gain, time_constant_s in modes]


def below_nyquist(modes: Iterable[Mode], sample_rate: int) -> list[Mode]:
    """The modes that `sample_rate` can carry."""
    return [mode for mode in modes if mode.hz < 0.49 * sample_rate]


def ring(modes: Sequence[Mode], sample_rate: int) -> Floats:
    """The sound after one stroke, until it has died away."""
    time = clock(AUDIBLE_TIME_CONSTANTS * max(mode.time_constant_s for mode in modes), sample_rate)
    sound = np.zeros_like(time)
    for hz, gain, time_constant_s in below_nyquist(modes, sample_rate):
        alive = time[: round(8 * time_constant_s * sample_rate)]
        sound[: len(alive)] += gain * sine(alive, hz) * decay(alive, time_constant_s)
    return fade(sound, sample_rate, 0, float(time[-1]) / 5)


def burst(rng: Generator, time_constant_s: float, cutoff_hz: float, sample_rate: int) -> Floats:
    """The noise of an impact, with a peak of one, falling by 12 dB an octave above `cutoff_hz`."""
    time = clock(7 * time_constant_s, sample_rate)
    pole = np.exp(-2 * np.pi * cutoff_hz / sample_rate)
    noise = lfilter([1, -1], np.poly([pole, pole, 0.97]), rng.standard_normal(len(time)) * decay(time, time_constant_s))
    sound: Floats = (noise / np.abs(noise).max()).astype(np.float32)
    return sound


def strike(rng: Generator, modes: Sequence[Mode], noise_gain: float, sample_rate: int) -> Floats:
    """The ring of `modes` with the click of the hammer."""
    sound = ring(modes, sample_rate)
    click = burst(rng, spread(rng, 0.002, 0.04), spread(rng, 800, 5000), sample_rate)[: len(sound)]
    sound[: len(click)] += noise_gain * click
    return sound


def clatter(rng: Generator, modes: Sequence[Mode], stroke_hz: float, duration_s: float, sample_rate: int) -> Floats:
    """A gong that a clapper hits `stroke_hz` times a second for `duration_s`, and that then rings out."""
    tail_s = 4 * max(mode.time_constant_s for mode in modes)
    force = np.zeros(round((duration_s + tail_s) * sample_rate), np.float32)
    strokes_s = np.arange(0, duration_s, 1 / stroke_hz)
    strokes_s[1:] += rng.uniform(0, 0.001, len(strokes_s) - 1)
    strokes = (strokes_s * sample_rate).astype(np.int64)
    force[strokes] = rng.uniform(0.6, 1, len(strokes))
    sound = np.zeros_like(force)
    for mode in below_nyquist(modes, sample_rate):
        sound += _resonate(force, mode, sample_rate)
    click = burst(rng, 0.002, 4000, sample_rate) * spread(rng, 0.5, 8)
    sound[strokes[:, None] + np.arange(len(click))] += force[strokes, None] * click
    return fade(sound, sample_rate, 0, tail_s / 4)


def _resonate(force: Floats, mode: Mode, sample_rate: int) -> Floats:
    angle, radius = 2 * np.pi * mode.hz / sample_rate, np.exp(-1 / (mode.time_constant_s * sample_rate))
    response: Floats = lfilter([mode.gain * np.sin(angle)], [1, -2 * radius * np.cos(angle), radius**2], force)
    return response
