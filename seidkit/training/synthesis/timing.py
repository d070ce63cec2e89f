"""Envelopes, control waves and the placing of sounds in time."""

from collections.abc import Sequence

import numpy as np

from seidkit.arrays import Floats

LONGEST_S = 7.0
SHORTEST_S = 0.1


def clock(duration_s: float, sample_rate: int) -> Floats:
    """The time of each sample, in seconds."""
    return np.arange(round(min(duration_s, LONGEST_S) * sample_rate), dtype=np.float32) / np.float32(sample_rate)


def decay(time: Floats, time_constant_s: float) -> Floats:
    """A fall from one by a factor of e per time constant. It stops short of denormal numbers, which are slow."""
    fall: Floats = np.exp(np.maximum(time * (-1 / time_constant_s), -30))
    return fall


def sine(time: Floats, hz: float, phase: float = 0.0) -> Floats:
    """A sine wave. `phase` is in radians."""
    wave: Floats = np.sin(time * (2 * np.pi * hz) + phase)
    return wave


def triangle(time: Floats, hz: float, *, rise: float = 0.5, start: float = 0.0) -> Floats:
    """A wave from zero to one and back that climbs for the share `rise` of a cycle and begins at the share `start`."""
    cycle = time * hz + start
    cycle -= np.floor(cycle)
    wave: Floats = np.minimum(cycle / rise, (1 - cycle) / (1 - rise))
    return wave


def square(time: Floats, hz: float) -> Floats:
    """A wave that starts at one and changes between that and zero, with edges a fiftieth of a cycle long."""
    wave: Floats = np.clip(0.5 + 25 * (triangle(time, hz, start=0.26) - 0.5), 0, 1)
    return wave


def between(low: float, high: float, share: Floats) -> Floats:
    """`low` where `share` is zero, and `high` where it is one."""
    blend: Floats = share * (high - low) + low
    return blend


def overloaded(sound: Floats, drive: float) -> Floats:
    """As from a recorder that the sound's peak drives to `drive` times its limit."""
    return np.asarray(np.tanh(sound * np.float32(drive / (np.abs(sound).max() + 1e-9))), np.float32)


def fade(sound: Floats, sample_rate: int, attack_s: float, release_s: float) -> Floats:
    """Ramp both ends of `sound` in place, and return it."""
    for end, ramp_s in ((sound, attack_s), (sound[::-1], release_s)):
        length = min(round(ramp_s * sample_rate), len(sound) // 2)
        end[:length] *= np.arange(length, dtype=np.float32) / max(length, 1)
    return sound


def arrange(sounds: Sequence[Floats], onsets_s: Sequence[float], sample_rate: int) -> Floats:
    """Mix each sound in at its onset, leaving out those that would start too near `LONGEST_S`."""
    pairs = zip(sounds, onsets_s, strict=True)
    placed = [(sound, round(onset_s * sample_rate)) for sound, onset_s in pairs if onset_s < LONGEST_S - 0.5]
    mix = np.zeros(max(start + len(sound) for sound, start in placed), np.float32)
    for sound, start in placed:
        mix[start : start + len(sound)] += sound
    return mix


def repeat(sound: Floats, times: int, period_s: float, sample_rate: int) -> Floats:
    """`sound`, starting once every `period_s`."""
    return arrange([sound] * times, [index * period_s for index in range(times)], sample_rate)


def finish(sound: Floats, sample_rate: int) -> Floats:
    """Bring `sound` within the limits of length, and to a peak of one."""
    sound = fade(sound[: round(LONGEST_S * sample_rate)], sample_rate, 0, 0.003)
    sound /= max(sound.max(), -sound.min())
    missing = round(SHORTEST_S * sample_rate) - len(sound)
    return np.pad(sound, (0, missing)) if missing > 0 else sound
