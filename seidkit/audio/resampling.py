"""Changes the sample rate of a stream."""

import numpy as np
import soxr

from seidkit.arrays import Floats
from seidkit.audio.limits import checked_rate
from seidkit.errors import AudioError

# Flat to 94% of the band, with aliases over 100 dB down. "LQ" holds back half as much input, but at 16 kHz it takes
# 13 dB from 7 kHz and 35 dB from 7.5 kHz, so a model would hear one sound differently at each rate.
_QUALITY = "MQ"


class Resampler:
    """Resamples mono float32 chunks of any length, with no shift in time.

    However `n` samples are cut, `feed` and `flush` together return the same `round(n * to_rate / from_rate)` samples.
    """

    def __init__(self, from_rate: int, to_rate: int) -> None:
        self.from_rate = checked_rate(from_rate, "the audio")
        self.to_rate = checked_rate(to_rate, "the resampled audio")
        same = self.from_rate == self.to_rate
        self._stream = None if same else soxr.ResampleStream(self.from_rate, self.to_rate, 1, quality=_QUALITY)
        self._taken = self._given = 0
        self._flushed = False

    def feed(self, samples: Floats) -> Floats:
        """Returns the output that is ready. At equal rates that is `samples` itself."""
        if self._flushed:
            raise AudioError("the resampler was fed after its flush; make a new one for new audio")
        if self._stream is None:
            return samples
        ready: Floats = self._stream.resample_chunk(np.ascontiguousarray(samples, np.float32))
        self._taken += len(samples)
        self._given += len(ready)
        return ready

    def flush(self) -> Floats:
        """Ends the stream and returns what was held back."""
        stream, self._stream, self._flushed = self._stream, None, True
        if stream is None:
            return np.empty(0, np.float32)
        # soxr rounds a length that ends in a half its own way; a little silence leaves the last sample to us.
        rest: Floats = stream.resample_chunk(np.zeros(self.from_rate // self.to_rate + 1, np.float32), last=True)
        return rest[: round(self._taken * self.to_rate / self.from_rate) - self._given]
