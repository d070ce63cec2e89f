"""A classifier that draws each class's vectors together and leaves room between classes."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class MarginClassifier(nn.Module):
    """The additive-margin softmax on cosines (Wang et al. 2018)."""

    def __init__(self, size: int, classes: int, margin: float, *, scale: float) -> None:
        super().__init__()
        self.centres = nn.Parameter(0.05 * torch.randn(max(classes, 1), size))
        self.margin, self.scale = margin, scale

    def forward(self, vectors: Tensor, answers: Tensor) -> Tensor:
        """Returns the summed loss of the unit vectors whose answer is not -1."""
        cosines = vectors @ functional.normalize(self.centres, dim=1).T
        logits = self.scale * (cosines - self.margin * functional.one_hot(answers.clamp(min=0), len(self.centres)))
        return functional.cross_entropy(logits, answers, ignore_index=-1, reduction="sum", label_smoothing=0.03)
