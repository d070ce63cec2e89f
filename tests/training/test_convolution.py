import pytest
import torch

from seidkit.training.convolution import Convolution


@pytest.mark.parametrize("options", [{}, {"bias": False}, {"stride": 2}, {"groups": 2}, {"padding": 1}])
def test_a_convolution_gives_the_same_while_it_trains(options):
    torch.manual_seed(0)
    layer, maps = Convolution(4, 6, 1, **options), torch.randn(2, 4, 5, 3)
    torch.testing.assert_close(layer.train()(maps), layer.eval()(maps))
