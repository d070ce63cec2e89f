"""Spectrograms to look at. They are made in blocks, so memory does not grow with the recording."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from seidkit.arrays import Floats
from seidkit.audio import Resampler, Source
from seidkit.features import FeatureSpec, LogMelStream

SPEC = FeatureSpec(bands=96, floor=1e-12)
COLOURS = ("#0b0b1e", "#231151", "#5f187f", "#982d80", "#d3436e", "#f8765c", "#febb81", "#fcfdbf")
"""From quiet to loud."""
TICKS_HZ = {250: "250 Hz", 1000: "1 kHz", 2000: "2 kHz", 4000: "4 kHz"}

Shades = NDArray[np.uint8]
"""(columns, bands), in steps of 0.5 dB up from the floor."""

_SHADES_PER_NEPER = 20 / np.log(10)
_RANGE = 130


def resampled(source: Source) -> Iterator[Floats]:
    resampler = Resampler(source.sample_rate, SPEC.sample_rate)
    yield from map(resampler.feed, source.blocks())
    yield resampler.flush()


def tick_heights() -> dict[str, float]:
    """How far up each tick lies, from 0 to 1."""
    centres_hz = SPEC.filters().argmax(1) * SPEC.sample_rate / SPEC.fft
    heights = (np.arange(SPEC.bands) + 0.5) / SPEC.bands
    return {name: float(np.interp(hz, centres_hz, heights)) for hz, name in TICKS_HZ.items()}


def pooled(shades: Shades, factor: int) -> Shades:
    """The loudest of every `factor` columns, so that a short sound stays visible."""
    return np.maximum.reduceat(shades, np.arange(0, len(shades), factor))


class Spectrogram:
    """The whole recording in at most `2 * width` columns: whenever there are more, pairs of them are joined."""

    def __init__(self, width: int) -> None:
        self._width, self._front_end, self._samples, self._factor = width, LogMelStream(SPEC), 0, 1
        self._columns = self._rest = np.empty((0, SPEC.bands), np.uint8)

    def feed(self, samples: Floats) -> Shades:
        """Takes samples at `SPEC`'s rate, and returns their frames at full detail."""
        self._samples += len(samples)
        frames = (self._front_end.feed(samples) - np.log(SPEC.floor)) * _SHADES_PER_NEPER
        shades: Shades = frames.clip(0, 255).astype(np.uint8)
        self._add(np.concatenate((self._rest, shades)))
        return shades

    def _add(self, shades: Shades) -> None:
        whole = len(shades) // (2 * self._factor) * 2 * self._factor
        self._columns, self._rest = (
            np.concatenate((self._columns, pooled(shades[:whole], self._factor))),
            shades[whole:],
        )
        while len(self._columns) > 2 * self._width:
            if len(self._columns) % 2:
                self._rest = np.concatenate((self._columns[-1:].repeat(self._factor, 0), self._rest))
            self._columns, self._factor = pooled(self._columns[: len(self._columns) // 2 * 2], 2), 2 * self._factor

    @property
    def duration_s(self) -> float:
        return self._samples / SPEC.sample_rate

    @property
    def column_s(self) -> float:
        return self._factor / SPEC.frame_rate

    @property
    def shades(self) -> Shades:
        shades = np.concatenate((self._columns, pooled(self._rest, self._factor)))
        return shades if len(shades) else np.zeros((1, SPEC.bands), np.uint8)

    @property
    def limits(self) -> tuple[int, int]:
        """The shades to draw darkest and brightest, so that a quiet recording shows as well as a loud one."""
        top = max(int(np.percentile(self.shades, 99.9)), _RANGE)
        return top - _RANGE, top
