"""Sounds that are many small impulses or one large one: applause, gunshots and the song of crickets."""

import numpy as np
from numpy.random import Generator
from scipy.signal import butter, lfilter, oaconvolve

from seidkit.arrays import Floats
from seidkit.training.synthesis.chance import count, pick, spread
from seidkit.training.synthesis.timing import arrange, clock, decay, fade, overloaded, sine, triangle

_COARSE = 8
"""Samples for each value of an envelope."""


def applause(rng: Generator, sample_rate: int) -> Floats:
    """A few people or a hall. Each of several sizes of hands has a resonance of its own."""
    time, people = clock(rng.uniform(2.5, 6.5), sample_rate), round(spread(rng, 1, 14))
    room = decay(clock(0.5, sample_rate // _COARSE), spread(rng, 0.01, 0.06)) * spread(rng, 0.003, 0.06)
    sound = sum((_claps(rng, len(time), people, room, sample_rate) for _ in range(5)), np.zeros_like(time))
    return fade(sound, sample_rate, 0.001, spread(rng, 0.1, 2))


def gunshots(rng: Generator, sample_rate: int) -> Floats:
    """Single shots or a burst: a blast, then its echoes, which lose their highs first. Most overload the recorder."""
    life_s = spread(rng, 0.05, 0.45)
    blast = _noise(rng, spread(rng, 0.004, 0.04), spread(rng, 40, 300), spread(rng, 1500, 7000), sample_rate)
    near = _noise(rng, life_s / 2.5, 150, spread(rng, 1200, 6000), sample_rate) * spread(rng, 0.1, 0.7)
    far = _noise(rng, life_s, 40, spread(rng, 250, 1500), sample_rate) * spread(rng, 0.04, 0.4)
    shot = arrange(
        [blast, near, far, near * spread(rng, 0.02, 0.4)], [0, 0.002, 0.01, rng.uniform(0.05, 0.4)], sample_rate
    )
    automatic = rng.random() < 0.25
    waits_s = [spread(rng, 0.06, 0.14)] * count(rng, 2, 14) if automatic else rng.uniform(0.2, 1.4, count(rng, 0, 3))
    onsets_s = np.cumsum([0, *waits_s]).tolist()
    sound = arrange([shot * rng.uniform(0.7, 1) for _ in onsets_s], onsets_s, sample_rate)
    return overloaded(sound, spread(rng, 0.5, 8))


def crickets(rng: Generator, sample_rate: int) -> Floats:
    """One cricket or a chorus. Tree crickets sing at a smoke alarm's pitch, but in pulses that waver and overlap."""
    time, hz, chirp_hz = clock(rng.uniform(3, 7), sample_rate), spread(rng, 2200, 5500), spread(rng, 1, 6)
    pulse_hz, duty = spread(rng, 20, 90), rng.uniform(0.15, 0.65) if rng.random() < 0.85 else 1
    sound = np.zeros_like(time)
    for index in range(pick(rng, (1, 2, 3, 5))):
        wander = time + spread(rng, 0.003, 0.03) * sine(time, spread(rng, 0.2, 1), rng.uniform(0, 6))
        chirp = triangle(wander, chirp_hz * rng.normal(1, 0.05), start=rng.random() if index else 0.5)
        own_hz = pulse_hz * rng.normal(1, 0.05)
        pulses = triangle(wander, own_hz, rise=0.4) ** 2 * np.clip(8 * (chirp - 1 + 1.05 * duty), 0, 1)
        glide = rng.uniform(0.5, 4) * sine(wander, own_hz)  # The pitch falls within each stroke of the wing.
        carrier = np.sin(time * (2 * np.pi * min(hz * rng.normal(1, 0.04), 0.45 * sample_rate)) + glide)
        sound += pulses * carrier * (spread(rng, 0.1, 1) if index else 1)
    return sound


def _claps(rng: Generator, length: int, people: int, room: Floats, sample_rate: int) -> Floats:
    """Noise whose energy jumps at each clap, so that no two claps are alike. `room` is the energy of the echoes."""
    rate, steps = sample_rate // _COARSE, length // _COARSE + 1
    beats_s = rng.uniform(0.18, 0.36, (people, 1)) * rng.normal(1, 0.12, (people, 42))
    places = ((beats_s.cumsum(1) - rng.uniform(0.2, 0.5, (people, 1))) * rate).astype(int).clip(0, steps)
    energies = np.zeros(steps + 1, np.float32)
    energies[places] = rng.lognormal(0, 1, (people, 1)) * rng.lognormal(0, 0.6, places.shape)
    energies = oaconvolve(energies[:-1], decay(clock(0.5, rate), spread(rng, 0.0015, 0.004)) + room)[:steps]
    noise, hz = rng.standard_normal(length, np.float32), spread(rng, 700, 2600)
    noise *= np.sqrt(energies.clip(0)).repeat(_COARSE)[:length]
    return _band(noise, hz / 1.25, hz * rng.uniform(1.2, 2), sample_rate)


def _noise(rng: Generator, time_constant_s: float, low_hz: float, high_hz: float, sample_rate: int) -> Floats:
    """A band of noise that starts at an amplitude of one and dies away."""
    time = clock(6 * time_constant_s, sample_rate)
    noise = _band(rng.standard_normal(len(time), np.float32), low_hz, high_hz, sample_rate)
    return np.asarray(noise / noise.std() * decay(time, time_constant_s), np.float32)


def _band(noise: Floats, low_hz: float, high_hz: float, sample_rate: int) -> Floats:
    band = butter(1, (low_hz, min(high_hz, 0.47 * sample_rate)), "bandpass", fs=sample_rate)
    return np.asarray(lfilter(*band, noise), np.float32)
