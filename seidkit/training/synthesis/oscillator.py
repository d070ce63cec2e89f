"""Sustained tones of any pitch contour, read from wavetables that hold nothing above the Nyquist frequency."""

import attrs
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from seidkit.arrays import Floats
from seidkit.training.synthesis.chance import spread
from seidkit.training.synthesis.timing import clock, decay, fade, sine

TABLE_BITS = 13
MOST_TABLES = 12
MOST_HARMONICS = 96


@attrs.frozen
class Timbre:
    """A driver's harmonics, and the resonances of the horn or case that they pass through."""

    harmonics: NDArray[np.complex128]
    resonances_hz: tuple[float, ...]
    lowest_hz: float

    def response(self, hz: NDArray[np.float64]) -> NDArray[np.float64]:
        """The gain at each frequency."""
        gain: NDArray[np.float64] = hz**2 / (hz**2 + self.lowest_hz**2)
        for centre_hz in self.resonances_hz:
            gain *= 1 + 2.5 / (1 + (7 * np.log(hz / centre_hz)) ** 2)
        return gain


def draw_timbre(rng: Generator, slope: float, *, even: float = 1.0, lowest_hz: float = 0.0) -> Timbre:
    """Uneven harmonics that fall as their number to the power `slope`, the even ones times `even`."""
    gains = np.arange(1.0, MOST_HARMONICS + 1) ** -slope
    gains[1:] *= rng.lognormal(0, 0.45, MOST_HARMONICS - 1)
    gains[1::2] *= even
    phases = np.exp(2j * np.pi * rng.random(MOST_HARMONICS))
    return Timbre(gains * phases, (spread(rng, 700, 2200), spread(rng, 2000, 4500)), lowest_hz)


def draw_electronic_timbre(rng: Generator) -> Timbre:
    """Anything from a near sine to a square wave on a small loudspeaker."""
    return draw_timbre(rng, spread(rng, 0.9, 5), even=spread(rng, 0.03, 1), lowest_hz=spread(rng, 100, 900))


def oscillate(hz: Floats, timbre: Timbre, sample_rate: int) -> Floats:
    """A tone whose fundamental is `hz` at each sample. It blends the tables of the two nearest pitches."""
    low, high = float(hz.min()), float(hz.max()) * 1.001
    pitches = np.linspace(low, high, min(MOST_TABLES, 2 + int(8 * (high / low - 1))))
    tables = _tables(pitches, timbre, sample_rate).ravel()
    position = (hz - low) * ((len(pitches) - 1) / (high - low))
    row = np.floor(position)
    # The phase is a 32-bit fraction of a cycle, so that it wraps by itself and never loses precision.
    phase = np.cumsum((hz * (2**31 / sample_rate)).astype(np.int32).view(np.uint32) << 1, dtype=np.uint32)
    index = (phase >> (32 - TABLE_BITS)) + (row.astype(np.int64) << TABLE_BITS)
    below, above = tables.take(index), tables[1 << TABLE_BITS :].take(index)
    tone: Floats = below + (above - below) * (position - row)
    return tone


def beep(rng: Generator, hz: float, duration_s: float, timbre: Timbre, sample_rate: int) -> Floats:
    """One switched tone, which may settle in pitch and level as its supply sags, and may waver."""
    time = clock(duration_s, sample_rate)
    settling = decay(time, spread(rng, 0.01, 0.3))
    drift = rng.normal(0, 0.006) * settling + spread(rng, 1e-5, 3e-3) * sine(time, spread(rng, 4, 60))
    tone = oscillate(hz * (1 + drift), timbre, sample_rate) * (1 + rng.uniform(-0.3, 0.5) * settling)
    return fade(tone, sample_rate, spread(rng, 0.001, 0.01), spread(rng, 0.002, 0.03))


def _tables(pitches: NDArray[np.float64], timbre: Timbre, sample_rate: int) -> Floats:
    numbers = np.arange(1, MOST_HARMONICS + 1)
    # A table is heard up to the next table's pitch, so its harmonics must fit there too.
    reach = np.append(pitches[1:], pitches[-1])
    fits = np.outer(reach, numbers) < sample_rate / 2
    spectra = np.zeros((len(pitches), (1 << TABLE_BITS) // 2 + 1), np.complex64)
    spectra[:, numbers] = timbre.harmonics * timbre.response(np.outer(pitches, numbers)) * fits
    return np.fft.irfft(spectra).astype(np.float32, copy=False) * np.float32(1 << (TABLE_BITS - 1))
