"""A stream's recent samples, from which a matcher gets a finer spectrum than the encoder's frames hold."""

import functools

import numpy as np

from seidkit.arrays import Doubles, Floats
from seidkit.backend import Backend
from seidkit.engine.rows import Rows

HOP_S = 0.12
"""A window is a third longer than its hop, so bins lie about 6 Hz apart."""
PERIODS_S = (2.0, 1.0)
"""A bin's course in time is kept as its Fourier terms with these periods."""
_TURNS = 2j * np.pi / np.array(PERIODS_S)
_FEW, _FAINT = 16, 0.01
"""Among more than a few windows, one with less than this share of the greatest weight is skipped."""


def spectrum_bins(backend: Backend) -> int:
    """The length of a spectrum, which runs from 0 Hz to half the sample rate."""
    return _hop_rows(backend) * backend.row_samples * 2 // 3 + 1


class Tape(Rows):
    """Samples, with silence before the first. Nothing is computed or copied until a spectrum is asked for."""

    def __init__(self, backend: Backend) -> None:
        self._row, self._hop_rows, self._rate = backend.row_samples, _hop_rows(backend), backend.sample_rate
        self._window = _hann(2 * (spectrum_bins(backend) - 1))
        super().__init__(-len(self._window))
        self.extend(np.zeros(len(self._window), np.float32))

    def forget_rows(self, before: int) -> None:
        self.forget(before * self._row - len(self._window))

    def spectrum(self, first: int, weights: Floats) -> Doubles:
        """The power by bin of the rows from `first` on, summed by their weights. It reads no sample after them.

        For each of `PERIODS_S` two more rows hold that sum with each power times the cosine and the sine of its moment
        in the stream, so spectra add up.
        """
        shares = np.add.reduceat(weights[::-1], np.arange(0, len(weights), self._hop_rows))[::-1]
        hop, size, end = self._hop_rows * self._row, len(self._window), (first + len(weights)) * self._row
        samples = np.ascontiguousarray(self.between(end - (len(shares) - 1) * hop - size, end), np.float32)
        windows = np.ndarray((len(shares), size), np.float32, samples, strides=(4 * hop, 4))
        times_s = np.arange(end - (len(shares) - 1) * hop, end + 1, hop) / self._rate
        if len(shares) > _FEW:
            used = shares >= _FAINT * shares.max()
            shares, windows, times_s = shares[used], windows[used], times_s[used]
        parts = np.fft.rfft(windows * self._window, norm="ortho").view(np.float32)  # by default it works in doubles
        waves = np.exp(times_s[:, None] * _TURNS).view(np.float64).T
        squares = np.concatenate((shares[None], shares * waves), dtype=np.float32).dot(np.square(parts, out=parts))
        spectrum: Doubles = (squares[:, ::2] + squares[:, 1::2]).astype(np.float64)
        return spectrum


def _hop_rows(backend: Backend) -> int:
    return max(1, round(HOP_S * backend.sample_rate / backend.row_samples))


@functools.cache
def _hann(size: int) -> Floats:
    return np.hanning(size).astype(np.float32)
