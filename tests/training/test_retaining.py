import pytest
import torch

from seidkit_hissnet.training.retaining import retaining


@pytest.mark.parametrize(("share", "weight", "mean"), [(0, 5, 8), (0.25, 4, 6)])
def test_weights_and_statistics_go_back_by_the_share(share, weight, mean):
    norm = torch.nn.BatchNorm1d(1)
    with retaining(norm, share), torch.no_grad():
        norm.weight.fill_(5)
        norm.running_mean.fill_(8)
    assert (norm.weight.item(), norm.running_mean.item()) == (weight, mean)
