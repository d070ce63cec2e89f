"""Fits the layers that only serve the losses to a trained encoder.

A model folder does not hold them. Those of its checkpoint would not do: the view that they read is evened afterwards.
"""

import numpy as np
import torch

from seidkit.training.loop import MakeBatch
from seidkit.training.progress import tracked
from seidkit_hissnet.training.learner import Learner

_MOST_BATCHES, _STEPS_PER_BATCH, _SHOWINGS = 40, 50, 25


def prime(learner: Learner, make_batch: MakeBatch, steps: int) -> None:
    """While those layers are random, their errors undo what the encoder knows. A short run spares few batches."""
    rng, heard = np.random.default_rng(0), []
    for _ in tracked(range(min(_MOST_BATCHES, steps // _STEPS_PER_BATCH)), "Priming"):
        batch = {name: torch.from_numpy(values) for name, values in make_batch(rng).items()}
        with torch.no_grad():
            heard.append((learner.eval().encode(batch["frames"], batch["links"])[-1], batch))
    layers = (learner.classifiers, learner.speakers, learner.imitations)
    parameters = [learner.log_scale, *(parameter for layer in layers for parameter in layer.parameters())]
    optimiser = torch.optim.Adam(parameters)
    for showing in range(_SHOWINGS):
        optimiser.param_groups[0]["lr"] = 0.02 * (1 - showing / _SHOWINGS)
        for top, batch in heard:
            torch.autograd.backward(list(learner.naming_losses(top, batch).values()), inputs=parameters)
            optimiser.step()
            optimiser.zero_grad()
