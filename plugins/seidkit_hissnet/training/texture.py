"""The early map that the view of everything can read beside the top one.

The top vector keeps what training asked for. The 80 ms map keeps the colour and grain in which new kinds differ.
"""

import torch
from torch import Tensor, nn

from seidkit.training.streaming import Past
from seidkit_hissnet.training.learner import Learner

SOURCE = 2
"""Its place among the encoder's maps."""


class Textured(nn.Module):
    """An encoder with a fifth map: each top vector, and the early map's mean over the step that it describes."""

    def __init__(self, encoder: nn.Module) -> None:
        super().__init__()
        self.encoder, self.past = encoder, Past(1)

    def forward(self, frames: Tensor) -> list[Tensor]:
        maps = self.encoder(frames)
        means = maps[SOURCE].reshape(len(frames), -1, 2, int(maps[SOURCE].shape[-1])).mean(2)
        return [*maps, torch.cat([maps[-1], self.past(means.transpose(1, 2))[:, :, :-1].transpose(1, 2)], dim=2)]


def has_texture(learner: Learner) -> bool:
    return learner.views.in_features > learner.encoder.channels[-1]


def with_texture(learner: Learner, encoder: nn.Module) -> nn.Module:
    """The encoder whose last map is what the learner's views read."""
    return Textured(encoder) if has_texture(learner) else encoder


@torch.no_grad()
def resize_views(learner: Learner, inputs: int) -> None:
    """Gives the views room for the texture, or takes it away. Training needs them without."""
    weights = nn.functional.pad(learner.views.weight, (0, inputs - learner.views.in_features))
    learner.views.weight, learner.views.in_features = nn.Parameter(weights), inputs
