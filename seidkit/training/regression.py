"""Fits a layer's weights by least squares."""

import torch
from torch import Tensor


def ridge(inputs: Tensor, targets: Tensor, penalty: float) -> Tensor:
    """The (outputs, inputs) weights between the centred rows. `penalty` is a share of the inputs' mean variance."""
    centred = inputs - inputs.mean(0)
    gram = (centred.T @ centred).double()
    gram += penalty * gram.diagonal().mean() * torch.eye(len(gram))
    weights: Tensor = torch.linalg.solve(gram, (centred.T @ targets).double()).T.float()
    return weights
