import torch

from seidkit.training.muon import Muon


def test_a_convolution_moves_as_torchs_muon_moves_the_same_matrix():
    torch.manual_seed(0)
    start = torch.randn(48, 32)
    matrix, kernel = torch.nn.Parameter(start.clone()), torch.nn.Parameter(start.clone().view(48, 16, 2, 1))
    theirs, ours = torch.optim.Muon([matrix], weight_decay=0.1, adjust_lr_fn="match_rms_adamw"), Muon([kernel], 0.1)
    for gradient in torch.randn(4, 48, 32):
        matrix.grad, kernel.grad = gradient.clone(), gradient.view_as(kernel)
        theirs.step()
        ours.step()
    assert (kernel.flatten(1) - matrix).norm() < 0.05 * (matrix - start).norm()
