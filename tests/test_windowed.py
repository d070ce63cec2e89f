import numpy as np
import pytest

from seidkit.encoder import MapSpec
from seidkit.errors import ModelError
from seidkit.features import FeatureSpec
from seidkit.testing import EncoderContract
from seidkit.windowed import WindowedEncoder

FEATURES = FeatureSpec(bands=3)
SILENCE = np.float32(np.log(FEATURES.floor))


def both_ways(frames):
    """Each row depends on the frames four before and three after it."""
    mixed = np.roll(frames, 4, axis=0) + 2 * np.roll(frames, -3, axis=0)
    return {"fine": mixed[::2], "coarse": mixed.reshape(-1, 12)}


def windowed(kept=8, margin=4):
    maps = {"fine": MapSpec(2, 3), "coarse": MapSpec(4, 12)}
    return WindowedEncoder(both_ways, id="a", features=FEATURES, maps=maps, kept_frames=kept, margin_frames=margin)


class TestWindowedEncoder(EncoderContract):
    @pytest.fixture(params=[(8, 4), (4, 12), (16, 0)])
    def encoder(self, request):
        return windowed(*request.param)


@pytest.mark.parametrize(("kept", "margin"), [(4, 4), (8, 4), (4, 12), (24, 8)])
def test_the_maps_are_those_of_one_call_on_the_stream_with_silence_before_it(kept, margin):
    encoder, frames = windowed(kept, margin), np.random.default_rng(0).standard_normal((48 + margin, 3), np.float32)
    maps, _ = encoder.encode(frames, encoder.start())
    whole = both_ways(np.concatenate((np.full((4, 3), SILENCE), frames)))
    np.testing.assert_array_equal(maps["fine"], whole["fine"][2:26])
    np.testing.assert_array_equal(maps["coarse"], whole["coarse"][1:13])


def test_a_window_runs_as_soon_as_its_margin_has_arrived():
    encoder, rows = windowed(), []
    state = encoder.start()
    for _ in range(6):
        maps, state = encoder.encode(np.zeros((encoder.step_frames, 3), np.float32), state)
        rows.append(len(maps["coarse"]))
    assert (rows, encoder.lookahead_frames) == ([0, 0, 2, 0, 2, 0], 8)


@pytest.mark.parametrize(("kept", "margin"), [(6, 4), (8, 2), (0, 4), (8, -4)])
def test_a_window_that_would_cut_a_row_is_refused(kept, margin):
    with pytest.raises(ModelError, match=f"keeps {kept} frames within margins of {margin}"):
        windowed(kept, margin)
