"""The contract of an `Encoder`."""

import numpy as np
from hypothesis import strategies as st

from seidkit.arrays import Floats
from seidkit.encoder import FRAMES, Encoder, Maps
from seidkit.testing import strategies
from seidkit.testing.contract import Contract, assert_floats
from seidkit.testing.streams import Streamer, check_cuts, check_isolation


class EncoderContract(Contract):
    """Needs the fixture `encoder`."""

    def test_the_encoder_declares_an_id_and_maps_that_fit_its_step(self, encoder: Encoder) -> None:
        assert isinstance(encoder.id, str)
        assert encoder.id
        assert encoder.maps
        assert FRAMES not in encoder.maps, "that name is taken by the encoder's input"
        assert all(encoder.step_frames % spec.stride_frames == 0 for spec in encoder.maps.values())

    def test_the_front_end_gives_a_frame_for_each_hop_however_the_audio_is_cut(self, encoder: Encoder) -> None:
        spec = encoder.features
        count = 50 * spec.hop + max(0, spec.window // 2 - spec.hop)  # frame 49 is centred on its hop's first sample

        @self.for_all(st.tuples(strategies.sounds(spec.sample_rate, count), strategies.cuts(count)))
        def _(case: tuple[Floats, list[slice]]) -> None:
            (samples, parts), front_end = case, encoder.front_end()
            frames = np.concatenate([front_end.feed(samples[part]) for part in parts])
            assert_floats(frames, (50, spec.bands), f"the frames of {count} samples")
            self.assert_close(frames, encoder.front_end().feed(samples), "frames must not depend on the cuts")

    def test_the_maps_are_as_declared_and_lag_no_more_than_the_lookahead(self, encoder: Encoder) -> None:
        streamer = _streamer(encoder)

        @self.for_all(streamer.pieces())
        def _(pieces: list[Maps]) -> None:
            state, lag = encoder.start(), 0
            for piece in pieces:
                maps, state = streamer.advance(piece, state)
                lag += len(piece[FRAMES]) - _frames_in(maps, encoder)
                assert 0 <= lag <= encoder.lookahead_frames, "the maps lag more than lookahead_frames, or run ahead"

    def test_the_maps_do_not_depend_on_how_the_frames_are_cut(self, encoder: Encoder) -> None:
        check_cuts(self, _streamer(encoder))

    def test_streams_share_the_encoder_without_meeting(self, encoder: Encoder) -> None:
        check_isolation(self, _streamer(encoder))


def _frames_in(maps: Maps, encoder: Encoder) -> int:
    assert set(maps) == set(encoder.maps)
    count = max(len(maps[name]) * spec.stride_frames for name, spec in encoder.maps.items())
    assert count % encoder.step_frames == 0, "the maps must span a whole number of steps"
    for name, spec in encoder.maps.items():
        assert_floats(maps[name], (count // spec.stride_frames, spec.channels), f"the map {name!r}")
    return count


def _streamer(encoder: Encoder) -> Streamer:
    return Streamer(
        start=encoder.start,
        advance=lambda maps, state: encoder.encode(maps[FRAMES], state),
        inputs=lambda count: st.fixed_dictionaries({FRAMES: strategies.frames(encoder, count)}),
        strides={FRAMES: 1},
        step_frames=encoder.step_frames,
        lookahead_frames=encoder.lookahead_frames,
    )
