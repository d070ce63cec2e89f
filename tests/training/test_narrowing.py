import attrs
import torch

from seidkit_hissnet.training.mobilenet import CausalMobileNet
from seidkit_hissnet.training.narrowing import narrow
from seidkit_hissnet.training.options import Shape


def test_narrowing_drops_the_idle_channels_and_so_changes_no_map():
    torch.manual_seed(0)
    wide, thin = (CausalMobileNet(64, [[n], *[[n, n]] * 5, [n]], 16, n).eval() for n in (32, 16))
    for name, gains in wide.named_parameters():
        if name.endswith(("depthwise.1.weight", "stages.6.0.project.1.weight")):
            gains.data[::2] = 0
    narrow(wide, thin)
    frames = torch.randn(1, 96, 64)
    for ours, theirs in zip(thin(frames), wide(frames), strict=True):
        assert theirs.std() > 0
        torch.testing.assert_close(ours, theirs, rtol=1e-3, atol=1e-3 * theirs.std().item())


def test_a_shape_holds_only_narrower_ones_of_its_own_depth():
    shape = Shape()
    assert shape.holds(attrs.evolve(shape, bottleneck=160))
    assert not shape.holds(attrs.evolve(shape, bottleneck=640))
    assert not shape.holds(attrs.evolve(shape, top=256))
    assert not shape.holds(attrs.evolve(shape, hidden=((16,),) * 7))
