"""Ends a run part of the way back to its start (Wortsman et al. 2022). Their mean often errs less than either."""

import contextlib
import copy
from collections.abc import Iterator

from torch import nn


@contextlib.contextmanager
def retaining(network: nn.Module, share: float) -> Iterator[None]:
    """Afterwards, each weight and statistic of the network has this share of the value that it had before."""
    before = copy.deepcopy(network.state_dict())
    yield
    for name, values in network.state_dict().items():
        if values.is_floating_point():
            values.lerp_(before[name], share)
