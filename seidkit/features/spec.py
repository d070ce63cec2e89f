"""The features that an encoder asks for."""

from typing import Literal

import attrs
import numpy as np
from numpy.typing import ArrayLike, NDArray

from seidkit.errors import ModelError


@attrs.frozen(kw_only=True)
class FeatureSpec:
    """A log-mel spectrogram: `ln(mel + floor)`, with librosa's conventions for the window and the filters.

    `window`, `hop` and `fft` count samples. Frame i is centred on sample `i * hop`, with zeros before the start.
    `power` is 2 for energy and 1 for magnitude. `slaney` filters have unit area and `htk` filters unit height.
    """

    sample_rate: int = 16_000
    window: int = 512
    hop: int = 160
    bands: int = 64
    fft: int = attrs.field(default=attrs.Factory(lambda self: self.window + self.window % 2, takes_self=True))
    low_hz: float = 0.0
    high_hz: float = attrs.field(default=attrs.Factory(lambda self: self.sample_rate / 2, takes_self=True))
    scale: Literal["slaney", "htk"] = "slaney"
    power: Literal[1, 2] = 2
    floor: float = 1e-9

    def __attrs_post_init__(self) -> None:
        rules = {
            "0 < hop <= window <= fft <= 65536, with an even fft": 0 < self.hop <= self.window <= self.fft <= 65_536
            and self.fft % 2 == 0,
            "0 <= low_hz < high_hz <= sample_rate / 2": 0 <= self.low_hz < self.high_hz <= self.sample_rate / 2,
            "1 to 1024 bands and a floor above 0": 0 < self.bands <= 1024 and self.floor > 0,
            "a power of 1 or 2 and the scale 'slaney' or 'htk'": self.power in (1, 2) and self.scale in _SCALES,
        }
        for rule, kept in rules.items():
            if not kept:
                raise ModelError(f"{self} needs {rule}")

    @property
    def frame_rate(self) -> float:
        """Frames per second."""
        return self.sample_rate / self.hop

    def filters(self) -> NDArray[np.float64]:
        """The triangular filters, of shape (bands, fft / 2 + 1)."""
        to_mel, to_hz = _SCALES[self.scale]
        edges = to_hz(np.linspace(to_mel(self.low_hz), to_mel(self.high_hz), self.bands + 2))[:, None]
        hz = np.fft.rfftfreq(self.fft, 1 / self.sample_rate)
        low, middle, high = edges[:-2], edges[1:-1], edges[2:]
        triangles: NDArray[np.float64] = np.minimum((hz - low) / (middle - low), (high - hz) / (high - middle)).clip(0)
        return triangles * 2 / (high - low) if self.scale == "slaney" else triangles


_SLANEY_STEP = np.log(6.4) / 27  # linear up to 1 kHz, which is mel 15; from there on this many nepers per mel


def _slaney_mel(hz: float) -> float:
    return float(hz * 0.015 if hz < 1000 else 15 + np.log(hz / 1000) / _SLANEY_STEP)


def _slaney_hz(mel: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.where(mel < 15, mel / 0.015, 1000 * np.exp((mel - 15) * _SLANEY_STEP))


def _htk_mel(hz: float) -> float:
    return float(np.log1p(hz / 700))


def _htk_hz(mel: ArrayLike) -> NDArray[np.float64]:
    return np.asarray(700 * np.expm1(mel))


_SCALES = {"slaney": (_slaney_mel, _slaney_hz), "htk": (_htk_mel, _htk_hz)}
