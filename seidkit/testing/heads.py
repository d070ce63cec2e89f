"""The contracts of the two kinds of `Head`. They run on random maps, since a head must suit any encoder that fits."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from hypothesis import strategies as st

from seidkit.arrays import Floats
from seidkit.encoder import Maps
from seidkit.heads import FrameHead, SegmentHead
from seidkit.testing import strategies
from seidkit.testing.contract import Contract, assert_floats
from seidkit.testing.streams import Streamer, check_cuts, check_isolation

SegmentHeads = Mapping[str, SegmentHead]


class FrameHeadContract(Contract):
    """Needs the fixture `frame_head`."""

    def test_the_frame_head_declares_distinct_tracks_and_a_lookahead_of_whole_rows(self, frame_head: FrameHead) -> None:
        assert frame_head.needs
        assert len(set(frame_head.tracks)) == len(frame_head.tracks) > 0
        assert frame_head.lookahead_frames % frame_head.hop_frames == 0

    def test_each_hop_has_a_score_from_0_to_1_on_each_track(self, frame_head: FrameHead) -> None:
        streamer = _streamer(frame_head)

        @self.for_all(streamer.pieces())
        def _(pieces: list[Maps]) -> None:
            scores = streamer.run(pieces)[0]["scores"]
            assert_floats(scores, (streamer.frames // frame_head.hop_frames, len(frame_head.tracks)), "the scores")
            assert 0 <= scores.min() <= scores.max() <= 1 + 1e-6, "scores must lie from 0 to 1"

    def test_the_scores_do_not_depend_on_how_the_maps_are_cut(self, frame_head: FrameHead) -> None:
        check_cuts(self, _streamer(frame_head))

    def test_streams_share_the_frame_head_without_meeting(self, frame_head: FrameHead) -> None:
        check_isolation(self, _streamer(frame_head))


class SegmentHeadContract(Contract):
    """Needs the fixture `segment_heads`: each head by the node that it serves, as in a `Backend`."""

    def test_a_segment_head_declares_an_id_one_map_and_a_radius(self, segment_heads: SegmentHeads) -> None:
        for node, head in segment_heads.items():
            assert isinstance(head.id, str)
            assert head.id
            assert len(head.needs) == 1
            for seconds in (0.1, 1, 100):
                assert 0 < head.radius(node, seconds, seconds) < 4, "unit vectors lie at squared distances of 0 to 4"

    def test_summaries_add_up_over_their_weights(self, segment_heads: SegmentHeads) -> None:
        for head in segment_heads.values():
            self._check_sums(head)

    def test_any_stretch_embeds_as_a_unit_vector_of_one_size(self, segment_heads: SegmentHeads) -> None:
        for node, head in segment_heads.items():
            self._check_vectors(head, node)

    def _check_sums(self, head: SegmentHead) -> None:
        @self.for_all(_stretches(head))
        def _(rows: Floats) -> None:
            rising = np.linspace(0, 0.1, len(rows), dtype=np.float32)
            first, second, both = (head.summarise(rows, w) for w in (rising, 0.1 - rising, np.full_like(rising, 0.1)))
            self.assert_close(first + second, both, "a summary must be a weighted sum")

    def _check_vectors(self, head: SegmentHead, node: str) -> None:
        @self.for_all(st.tuples(_stretches(head), _stretches(head)))
        def _(stretches: tuple[Floats, Floats]) -> None:
            first, second, again = (head.embed(_mean_summary(head, rows), node) for rows in (*stretches, stretches[0]))
            assert_floats(second, (first.size,), "a vector")
            assert abs(np.linalg.norm(first) - 1) < self.tolerance, "a vector must have length 1, also for maps of 0"
            self.assert_close(again, first, "a vector must depend on its stretch alone")


def _mean_summary(head: SegmentHead, rows: Floats) -> Floats:
    return head.summarise(rows, np.full(len(rows), 1 / len(rows), np.float32))


@st.composite
def _stretches(draw: st.DrawFn, head: SegmentHead) -> Floats:
    ((name, spec),) = head.needs.items()
    return draw(strategies.maps(head.needs, draw(st.integers(1, 200)) * spec.stride_frames))[name]


def _streamer(head: FrameHead) -> Streamer:
    def advance(maps: Maps, state: Any) -> tuple[Maps, Any]:
        scores, state = head.score(maps, state)
        return {"scores": scores}, state

    strides = {name: spec.stride_frames for name, spec in head.needs.items()}
    return Streamer(
        start=head.start,
        advance=advance,
        inputs=lambda count: strategies.maps(head.needs, count),
        strides=strides,
        step_frames=math.lcm(head.hop_frames, *strides.values()),
        lookahead_frames=head.lookahead_frames,
    )
