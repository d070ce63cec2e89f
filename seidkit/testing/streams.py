"""The promises that encoders and frame heads both make about streams."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import attrs
import numpy as np
from hypothesis import strategies as st

from seidkit.encoder import Maps
from seidkit.testing import strategies
from seidkit.testing.contract import Contract

SPAN_FRAMES = 200


@attrs.frozen(kw_only=True)
class Streamer:
    """Something that turns maps into maps, step by step. `strides` are those of its inputs."""

    start: Callable[[], Any]
    advance: Callable[[Maps, Any], tuple[Maps, Any]]
    inputs: Callable[[int], st.SearchStrategy[Maps]]
    strides: Mapping[str, int]
    step_frames: int
    lookahead_frames: int

    @property
    def frames(self) -> int:
        """A length that gets some output past the look-ahead."""
        return (2 + (SPAN_FRAMES + self.lookahead_frames) // self.step_frames) * self.step_frames

    def pieces(self) -> st.SearchStrategy[list[Maps]]:
        """One stream's input, cut at some steps."""
        return st.builds(self._cut, self.inputs(self.frames), strategies.cuts(self.frames, self.step_frames))

    def run(self, *streams: Sequence[Maps]) -> list[Maps]:
        """Feeds the streams in turn, piece by piece, and returns all that each gave."""
        states, outputs = [self.start() for _ in streams], [list[Maps]() for _ in streams]
        for turn in range(max(map(len, streams))):
            for index, pieces in enumerate(streams):
                if turn < len(pieces):
                    output, states[index] = self.advance(pieces[turn], states[index])
                    outputs[index].append(output)
        return [joined(pieces) for pieces in outputs]

    def _cut(self, maps: Maps, parts: list[slice]) -> list[Maps]:
        return [{name: maps[name][p.start // n : p.stop // n] for name, n in self.strides.items()} for p in parts]


def joined(pieces: Sequence[Maps]) -> Maps:
    return {name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}


def check_cuts(contract: Contract, streamer: Streamer) -> None:
    @contract.for_all(streamer.pieces())
    def _(pieces: list[Maps]) -> None:
        actual, expected = streamer.run(pieces)[0], streamer.run([joined(pieces)])[0]
        _assert_same(contract, actual, expected, "must not depend on how the input is cut")


def check_isolation(contract: Contract, streamer: Streamer) -> None:
    @contract.for_all(st.tuples(streamer.pieces(), streamer.pieces()))
    def _(streams: tuple[list[Maps], list[Maps]]) -> None:
        before = joined(streams[0])
        actual, expected = streamer.run(*streams)[0], streamer.run(streams[0])[0]
        _assert_same(contract, joined(streams[0]), before, "is input, which others read too, and must not be changed")
        _assert_same(contract, actual, expected, "must not depend on other streams; keep all that changes in the state")


def _assert_same(contract: Contract, actual: Maps, expected: Maps, rule: str) -> None:
    for name in expected:
        contract.assert_close(actual[name], expected[name], f"{name!r} {rule}")
