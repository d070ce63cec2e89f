"""From one stream's samples to its scores, and to summaries of its recent stretches."""

import math
import sys
from collections.abc import Iterable, Iterator

import attrs
import numpy as np

from seidkit.arrays import Q15, Doubles, Floats
from seidkit.audio import Resampler
from seidkit.backend import Backend
from seidkit.encoder import FRAMES
from seidkit.engine.rows import Rows
from seidkit.engine.tape import Tape
from seidkit.errors import ModelError
from seidkit.features import LOWEST, envelope
from seidkit.heads import SegmentHead
from seidkit.postprocessing import ONE, to_q15

SILENCE = -9000
"""A row whose envelope stays below this (-90 dB of full scale) scores 0, whatever the model says."""
BLOCK_S = 24
"""The most audio that the network takes at once. Each block reads every weight; a longer one takes more memory."""


@attrs.frozen(eq=False)
class Scored:
    """The rows from `first` on: scores as (rows, tracks), and the envelope as (rows, ticks)."""

    first: int
    scores: Q15
    levels: Q15


@attrs.frozen(eq=False)
class Evidence:
    """A segment head's mean summary of a stretch. Evidence adds up.

    `weight` is the sum of the rows' Q15 scores. It is a whole number, so that every limit on `seconds` is exact.
    """

    head: SegmentHead
    mean: Floats
    weight: int
    row_s: float
    spectrum: Doubles | float = 0.0
    """What `Tape.spectrum` gives, where a matcher needs it."""

    def __add__(self, other: "Evidence") -> "Evidence":
        mean = self.head.blend(self.mean, other.mean, (self.weight, other.weight))
        return Evidence(self.head, mean, self.weight + other.weight, self.row_s, self.spectrum + other.spectrum)

    @property
    def seconds(self) -> float:
        """The sound that it stands for."""
        return self.weight / ONE * self.row_s


class Analysis:
    """All the state between samples and scores. An `eager` one scores each step as soon as it has its samples."""

    def __init__(self, backend: Backend, sample_rate: int, *, eager: bool) -> None:
        self._backend, encoder, head = backend, backend.encoder, backend.frame_head
        self._resampler, self._front_end = Resampler(sample_rate, backend.sample_rate), encoder.front_end()
        self._encoder_state, self._head_state = encoder.start(), head.start()
        self._hop, self._step = encoder.features.hop, encoder.step_frames * encoder.features.hop
        self._block = max(1, BLOCK_S * backend.sample_rate // self._step) * self._step
        self._least = self._step if eager else self._block
        self._overhang = max(0, encoder.features.window // 2 - encoder.features.hop)  # of a step's last frame
        self._waiting: list[Floats] = []
        self._unmeasured: Floats = np.empty(0, np.float32)
        self._received = self._taken = self._framed = self._told = self._forgotten = 0
        self._due = self._least + self._overhang
        self._frames, self._levels, self._scores = Rows(), Rows(), Rows(-head.lookahead_frames // head.hop_frames)
        self._tape = Tape(backend)
        self._maps = {head: _Read(head) for head in backend.segment_heads.values()}
        self.row_s = backend.row_samples / backend.sample_rate
        self._memory_rows = math.ceil(backend.postprocessor.memory_s / self.row_s) + 1

    def feed(self, samples: Floats) -> Iterable[Scored]:
        """Takes mono samples at the stream's rate. Each result must be used before the next is asked for."""
        self._receive(self._resampler.feed(samples))
        if self._received < self._due:
            return ()
        return self._push(self._due + (self._received - self._due) // self._least * self._least, sys.maxsize)

    def flush(self) -> Iterator[Scored]:
        """Follows the audio with silence until every row that holds any of it is scored."""
        self._receive(self._resampler.flush())
        backend, rows = self._backend, -(-self._received // self._backend.row_samples)
        lag = backend.encoder.lookahead_frames + max(h.lookahead_frames for h in (backend.frame_head, *self._maps))
        if rows > self._told:
            goal = -(-(rows * backend.row_samples + lag * self._hop) // self._step) * self._step + self._overhang
            self._waiting.append(np.zeros(goal - self._received, np.float32))
            yield from self._push(goal, rows)
        if rows > self._told:
            raise ModelError(f"{backend.name} lags further behind its input than its lookahead_frames declare")

    def _receive(self, samples: Floats) -> None:
        self._waiting.append(samples)
        self._received += len(samples)

    def _push(self, goal: int, last_row: int) -> Iterator[Scored]:
        """Advances the network to the sample `goal`, which completes a step."""
        samples = np.concatenate(self._waiting)
        while self._taken < goal:
            count = min(goal, self._frames.end * self._hop + self._block + self._overhang) - self._taken
            if self._told - self._forgotten >= self._memory_rows:
                self._forget()
            end = min(last_row, self._run(self._backend.encoder.as_heard(samples[:count])))
            self._waiting = [samples := samples[count:]]
            self._taken += count
            self._due = self._taken + self._least
            if end > self._told:
                first, self._told = self._told, end
                yield self._scored(first, end)

    def _run(self, samples: Floats) -> int:
        """Returns how many rows are then complete."""
        backend, frames = self._backend, self._front_end.feed(samples)
        self._measure(samples)
        self._tape.extend(samples)
        maps, self._encoder_state = backend.encoder.encode(frames, self._encoder_state)
        self._frames.extend(frames)
        name, spec = next(iter(backend.encoder.maps.items()))
        first, self._framed = self._framed, self._framed + len(maps[name]) * spec.stride_frames
        if self._framed == first:
            return self._told
        maps = {FRAMES: self._frames.between(first, self._framed), **maps}
        scores, self._head_state = backend.frame_head.score(maps, self._head_state)
        self._scores.extend(to_q15(scores))
        end = min(self._scores.end, self._levels.end)
        for read in self._maps.values():
            read.extend(maps[read.name])
            end = min(end, read.end * read.stride // backend.frame_head.hop_frames)
        return end

    def _measure(self, samples: Floats) -> None:
        row, ticks = self._backend.row_samples, self._backend.ticks_per_row
        samples = np.concatenate((self._unmeasured, samples))
        whole = len(samples) // row * row
        self._levels.extend(envelope(samples[:whole], row // ticks).reshape(-1, ticks))
        self._unmeasured = samples[whole:]

    def _scored(self, first: int, end: int) -> Scored:
        scores, levels = self._scores.between(first, end), self._levels.between(first, end)
        if end * self._backend.row_samples > self._received:  # the step to the silence after the audio is no sound
            whole = self._received * self._backend.ticks_per_row // self._backend.row_samples
            levels.flat[whole - first * levels.shape[1] :] = LOWEST
        if levels.item(levels.argmin()) < SILENCE:  # on so few values argmin costs a fraction of min
            scores[levels.max(1) < SILENCE] = 0
        return Scored(first, scores, levels)

    def _forget(self) -> None:
        self._forgotten, oldest = self._told, self._told - self._memory_rows
        self._tape.forget_rows(oldest)
        self._frames.forget(self._framed)
        self._levels.forget(self._told)
        self._scores.forget(oldest)
        for read in self._maps.values():
            read.forget(oldest * self._backend.frame_head.hop_frames // read.stride)

    def scores(self, track: int, first: int, end: int) -> Floats:
        """One track's recent scores, from 0 to 1."""
        scores: Q15 = self._scores.between(first, end)[:, track]
        return scores.astype(np.float32) / np.float32(ONE)

    def peak(self, track: int, first: int, end: int) -> int:
        """The highest of one track's recent scores, in Q15."""
        return int(self._scores.between(first, end)[:, track].max(initial=0))

    def evidence(self, head: SegmentHead, first: int, weights: Floats, *, spectrum: bool = False) -> Evidence:
        """Summarises the recent score rows from `first` on, each by its weight."""
        hop, stride = self._backend.frame_head.hop_frames, self._maps[head].stride
        start, skipped = divmod(first * hop, stride)
        by_frame = np.zeros(-(-(skipped + len(weights) * hop) // stride) * stride, np.int64)
        by_frame[skipped : skipped + len(weights) * hop].reshape(-1, hop)[:] = weights[:, None] * ONE + 0.5
        by_row = by_frame.reshape(-1, stride).sum(1)
        mean = head.average(self._maps[head].between(start, start + len(by_row)), by_row)
        power = self._tape.spectrum(first, weights) if spectrum else 0.0
        return Evidence(head, mean, int(by_row.sum()) // hop, self.row_s, power)


class _Read(Rows):
    """The recent rows of the map that a segment head reads."""

    def __init__(self, head: SegmentHead) -> None:
        ((self.name, spec),) = head.needs.items()
        self.stride = spec.stride_frames
        super().__init__(-head.lookahead_frames // self.stride)
