"""The encoder and its heads as they train together."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from seidkit.training.loop import Batch
from seidkit_cnn14.training.heads import HEADS
from seidkit_cnn14.training.network import Cnn14
from seidkit_cnn14.training.options import Options
from seidkit_cnn14.training.targets import IGNORED


class Learner(nn.Module):
    """Returns each head's cross-entropy over the rows. Class 0 is no event, and the labels follow."""

    def __init__(self, width: float, options: Options) -> None:
        super().__init__()
        self.encoder, self.labels, self._bfloat16 = Cnn14(width), options.labels, options.bfloat16
        classes = 1 + len(options.labels)
        self.heads = {name: HEADS[name](self.encoder.channels, classes) for name in options.heads}
        for name, head in self.heads.items():
            self.add_module(name, head)

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        with torch.autocast(batch["frames"].device.type, torch.bfloat16, enabled=self._bfloat16):
            maps = self.encoder(batch["frames"])
            logits = {name: head(*maps[-head.levels :]) for name, head in self.heads.items()}
        return {
            name: head.weight * functional.cross_entropy(logits[name].float(), batch["classes"], ignore_index=IGNORED)
            for name, head in self.heads.items()
        }
