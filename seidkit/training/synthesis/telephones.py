"""Telephone ringers, in the cadences of several countries."""

from collections.abc import Callable

from numpy.random import Generator

from seidkit.arrays import Floats
from seidkit.training.synthesis.chance import count, pick, spread
from seidkit.training.synthesis.oscillator import draw_electronic_timbre, oscillate
from seidkit.training.synthesis.resonator import GONG, clatter, draw_modes, tune
from seidkit.training.synthesis.timing import arrange, between, clock, fade, repeat, square, triangle

# The length of a ring, the rings in a group, their period, and the period of the groups, in seconds.
CADENCES = (
    (2.0, 1, 0.0, 6.0),  # North America
    (0.4, 2, 0.6, 3.0),  # United Kingdom, Australia, India
    (1.0, 1, 0.0, 5.0),  # much of Europe
    (1.5, 1, 0.0, 5.0),  # France
    (1.0, 1, 0.0, 3.0),  # Japan
    (0.8, 2, 1.2, 6.0),  # a distinctive ring
)


def bell(rng: Generator, sample_rate: int) -> Floats:
    """A clapper that swings between two gongs, hitting one or the other 32 to 50 times a second."""

    def ring(duration_s: float) -> Floats:
        hz, swing_hz = spread(rng, 750, 2000), pick(rng, (16.7, 20, 20, 25)) * rng.normal(1, 0.02)
        modes = draw_modes(rng, GONG[: count(rng, 3, 5)], spread(rng, 0.12, 0.45), spread(rng, 0.8, 4))
        pitches = (hz, hz * rng.uniform(1.06, 1.3))
        gongs = [clatter(rng, tune(modes, pitch), swing_hz, duration_s, sample_rate) for pitch in pitches]
        return arrange(gongs, (0, 0.5 / swing_hz), sample_rate)

    return _in_cadence(rng, ring, sample_rate)


def trill(rng: Generator, sample_rate: int) -> Floats:
    """An electronic ringer that flips between two pitches, or warbles between them, or chops one."""

    def ring(duration_s: float) -> Floats:
        time = clock(duration_s, sample_rate)
        flip = pick(rng, (square, square, square, triangle))(time, spread(rng, 8, 28))
        step, chop = pick(rng, ((rng.uniform(0.12, 0.35), 0.0),) * 4 + ((0.0, 1.0),))
        tone = oscillate(spread(rng, 480, 2400) * between(1, 1 + step, flip), draw_electronic_timbre(rng), sample_rate)
        return fade(tone * between(1 - chop, 1, flip), sample_rate, 0.004, spread(rng, 0.004, 0.05))

    return _in_cadence(rng, ring, sample_rate)


def _in_cadence(rng: Generator, ring: Callable[[float], Floats], sample_rate: int) -> Floats:
    ring_s, rings, ring_period_s, group_period_s = pick(rng, CADENCES)
    pace = rng.uniform(0.85, 1.1)
    group = repeat(ring(ring_s * pace), rings, ring_period_s * pace, sample_rate)
    return repeat(group, count(rng, 1, 2 if group_period_s < 6 else 1), group_period_s * pace, sample_rate)
