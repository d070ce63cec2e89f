"""Sirens and horns."""

import numpy as np
from numpy.random import Generator

from seidkit.arrays import Floats
from seidkit.training.synthesis.chance import count, pick, spread
from seidkit.training.synthesis.oscillator import Timbre, draw_timbre, oscillate
from seidkit.training.synthesis.timing import arrange, between, clock, decay, fade, sine, square, triangle

SPEED_OF_SOUND_M_S = 343


def wail(rng: Generator, sample_rate: int) -> Floats:
    """A slow rise and fall."""
    return _swept(rng, 1 / rng.uniform(2.2, 6), rng.uniform(3, 7), sample_rate)


def yelp(rng: Generator, sample_rate: int) -> Floats:
    """A rise and fall several times a second."""
    return _swept(rng, pick(rng, (spread(rng, 2, 6), spread(rng, 1, 14))), rng.uniform(1.5, 5), sample_rate)


def hi_lo(rng: Generator, sample_rate: int) -> Floats:
    """Two alternating tones, up to a fourth apart, as in Europe and Japan."""
    time = clock(rng.uniform(2.5, 6), sample_rate)
    low_hz, ratio = spread(rng, 380, 850), pick(rng, (9 / 8, 6 / 5, 5 / 4, 4 / 3, 4 / 3))
    hz = between(low_hz, low_hz * ratio, square(time, spread(rng, 0.4, 1.6)))
    return _drive_past(rng, time, hz, _horn(rng, rng.uniform(0.5, 1.6)), sample_rate)


def air_raid(rng: Generator, sample_rate: int) -> Floats:
    """A rotor that winds up and coasts down, often with a second row of ports a minor third lower."""
    time = clock(rng.uniform(4, 7), sample_rate)
    slack = between(1, 0, triangle(time, 1 / rng.uniform(6, 14), rise=0.4, start=rng.random()))
    speed = between(1, rng.uniform(0.35, 0.7), slack * slack)
    hz, timbre = spread(rng, 400, 1100) * speed, draw_timbre(rng, rng.uniform(1.2, 2.5), even=spread(rng, 0.2, 1))
    sound = oscillate(hz, timbre, sample_rate)
    if rng.random() < 0.5:
        sound += oscillate(hz * (5 / 6), timbre, sample_rate)
    return fade(sound * speed, sample_rate, spread(rng, 0.03, 0.4), 0.4)


def honk(rng: Generator, sample_rate: int) -> Floats:
    """One long blast or a few toots, from one horn or from two that are about a third apart."""
    blasts = pick(rng, (1, 1, 1, 2, 2, count(rng, 3, 5)))
    lengths_s = [spread(rng, 0.18, 2.5) if blasts == 1 else spread(rng, 0.1, 0.6) for _ in range(blasts)]
    steady = _horn_chord(rng, max(lengths_s), sample_rate)
    steady *= 1 + spread(rng, 0.01, 0.2) * rng.standard_normal(len(steady), np.float32)  # The rasp of the contact.
    attack_s, release_s = spread(rng, 0.004, 0.03), spread(rng, 0.015, 0.07)
    toots = [fade(steady[: int(toot_s * sample_rate)].copy(), sample_rate, attack_s, release_s) for toot_s in lengths_s]
    onsets_s = np.cumsum([0, *(toot_s + spread(rng, 0.05, 0.3) for toot_s in lengths_s[:-1])])
    return arrange(toots, onsets_s.tolist(), sample_rate)


def _horn(rng: Generator, slope: float) -> Timbre:
    return draw_timbre(rng, slope, even=pick(rng, (1, spread(rng, 0.05, 1))), lowest_hz=spread(rng, 250, 900))


def _horn_chord(rng: Generator, duration_s: float, sample_rate: int) -> Floats:
    time = clock(duration_s, sample_rate)
    # A diaphragm takes a moment to reach its pitch, and never holds it perfectly.
    contour = between(1, rng.normal(0.98, 0.025), decay(time, spread(rng, 0.01, 0.05)))
    contour += spread(rng, 3e-4, 4e-3) * sine(time, spread(rng, 5, 50)) + rng.normal(0, 0.004) * time
    ratios = pick(rng, ((1.0,), (1.0, rng.uniform(1.17, 1.28)), (1.0, rng.uniform(1.17, 1.28))))
    hz = rng.uniform(300, 550 / ratios[-1])
    timbres = [draw_timbre(rng, rng.uniform(0.6, 1.7), lowest_hz=spread(rng, 150, 900)) for _ in ratios]
    tones = [
        oscillate(hz * ratio * contour, timbre, sample_rate) for ratio, timbre in zip(ratios, timbres, strict=True)
    ]
    return arrange(tones, [0] * len(tones), sample_rate)


def _swept(rng: Generator, sweep_hz: float, duration_s: float, sample_rate: int) -> Floats:
    time = clock(duration_s, sample_rate)
    sweep = triangle(time, sweep_hz, rise=rng.uniform(0.3, 0.7), start=rng.random())
    sweep += rng.uniform(0, 1) * sweep * (1 - sweep)  # The curve of a charging capacitor.
    low_hz, high_hz = rng.uniform(480, 800), rng.uniform(1200, 1800)
    return _drive_past(rng, time, between(low_hz, high_hz, sweep), _horn(rng, rng.uniform(1, 3)), sample_rate)


def _drive_past(rng: Generator, time: Floats, hz: Floats, timbre: Timbre, sample_rate: int) -> Floats:
    """The tone `hz` from a passing vehicle: its Doppler shift, and its level by the distance."""
    speed_m_s, nearest_m = rng.uniform(0, 22), spread(rng, 15, 100)
    along_m = speed_m_s * (time - rng.uniform(0.1, 0.9) * float(time[-1]))
    nearness = 1 / np.sqrt(along_m * along_m + nearest_m**2)
    heard_hz = hz / (1 + speed_m_s / SPEED_OF_SOUND_M_S * along_m * nearness)
    sound = oscillate(heard_hz, timbre, sample_rate) * nearness
    return fade(sound, sample_rate, spread(rng, 0.005, 0.1), spread(rng, 0.02, 0.3))
