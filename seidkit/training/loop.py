"""The training loop: seeded, resumable, on CPU or CUDA."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import attrs
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset

from seidkit.errors import TrainingError
from seidkit.training.optimiser import Optimiser
from seidkit.training.progress import console
from seidkit.training.recipe import Recipe

Batch = dict[str, Tensor]
MakeBatch = Callable[[Generator], Mapping[str, np.ndarray]]
_CHECKPOINT = "checkpoint.pt"
_REPEAT_LAG = 60
_REPORT_S = 60
_SETTLED_SHARE = 0.92


class _Batches(Dataset[Mapping[str, np.ndarray]]):
    """A batch depends only on the seed and its number, so a resumed run is the run that was stopped."""

    def __init__(self, make: MakeBatch, seed: int) -> None:
        self.make, self.seed = make, seed

    def __getitem__(self, number: int) -> Mapping[str, np.ndarray]:
        return self.make(np.random.default_rng([self.seed, number]))


def prepare(recipe: Recipe) -> torch.device:
    """Seeds torch and makes the output folder. Call it before building a network."""
    torch.manual_seed(recipe.seed)
    torch.set_num_threads(recipe.threads)
    recipe.output.mkdir(parents=True, exist_ok=True)
    name = recipe.device if recipe.device != "auto" else "cuda" if torch.cuda.is_available() else "cpu"
    try:
        return torch.zeros(1, device=name).device
    except (RuntimeError, AssertionError) as error:
        raise TrainingError(f"torch cannot use the device {name!r}: {error}") from error


def fit(network: nn.Module, make_batch: MakeBatch, recipe: Recipe, device: torch.device) -> None:
    """Minimises the sum of the named losses that `network(batch)` returns, and leaves it on the CPU, in eval mode.

    About once a minute it reports the losses and saves `checkpoint.pt`, from which the same recipe resumes.
    """
    optimiser, path = Optimiser(network.to(device), recipe), recipe.output / _CHECKPOINT
    first = _resume(path, network, optimiser, recipe)
    history, since = defaultdict(list), time.monotonic()
    for step, batch in enumerate(_batches(make_batch, recipe, first), first):
        torch.manual_seed(recipe.seed * 2**32 + step)
        _set_mode(network, settled=step >= _SETTLED_SHARE * recipe.steps)
        losses: dict[str, Tensor] = network({name: value.to(device) for name, value in batch.items()})
        optimiser.step(torch.stack(list(losses.values())).sum(), step)
        for name, loss in losses.items():
            history[name].append(loss.item())
        if (elapsed := time.monotonic() - since) > _REPORT_S or step + 1 == recipe.steps:
            _save(path, {"step": step + 1, "network": network.state_dict(), "optimiser": optimiser.state()}, recipe)
            _report(history, step + 1, recipe.steps, elapsed)
            history, since = defaultdict(list), time.monotonic()
    network.cpu().eval()


def resumes(recipe: Recipe) -> bool:
    """Whether `fit` will replace the network's weights with those of a stopped run."""
    return (recipe.output / _CHECKPOINT).exists()


def _batches(make: MakeBatch, recipe: Recipe, first: int) -> Iterator[Batch]:
    """Each batch is made once and shown `repeats` times, with other batches between."""
    places = (divmod(step, recipe.repeats) for step in range(first, recipe.steps))
    order = [number + (recipe.repeats - 1 - showing) * _REPEAT_LAG for number, showing in places]
    left, ahead, kept = Counter(order), 4 if recipe.workers else None, dict[int, Batch]()
    dataset = _Batches(make, recipe.seed)
    fresh = iter(DataLoader(dataset, None, sampler=list(left), num_workers=recipe.workers, prefetch_factor=ahead))
    for number in order:
        left[number] -= 1
        if number not in kept:  # One that waits is copied, since a worker's tensors each hold a file open.
            kept[number] = {name: x.clone() if left[number] else x for name, x in next(fresh).items()}
        yield kept[number] if left[number] else kept.pop(number)


def _set_mode(network: nn.Module, *, settled: bool) -> None:
    """The last steps, and frozen layers, use the normalisation statistics that the exported model will use."""
    network.train()
    for module in network.modules():
        if isinstance(module, nn.BatchNorm1d | nn.BatchNorm2d) and (settled or _frozen(module)):
            module.eval()


def _frozen(module: nn.Module) -> bool:
    return any(not parameter.requires_grad for parameter in module.parameters())


def _identity(recipe: Recipe) -> str:
    """What must stay the same for a checkpoint to be resumed. Paths may move, and the run may grow longer."""
    kept = {"architecture", "start", "freeze_encoder", "seed", "repeats", "model", "data"}
    table = attrs.asdict(recipe, value_serializer=lambda _, __, value: value.name if isinstance(value, Path) else value)
    return repr({key: value for key, value in table.items() if key in kept})


def _save(path: Path, state: dict[str, Any], recipe: Recipe) -> None:
    torch.save(state | {"recipe": _identity(recipe)}, path.with_suffix(".part"))
    path.with_suffix(".part").replace(path)


def _resume(path: Path, network: nn.Module, optimiser: Optimiser, recipe: Recipe) -> int:
    if not path.exists():
        return 0
    try:
        state = torch.load(path, map_location="cpu", weights_only=True)
        if state["recipe"] != _identity(recipe):
            raise ValueError("it was made by another recipe")
        network.load_state_dict(state["network"])
        optimiser.restore(state["optimiser"])
    except Exception as error:  # torch raises many kinds for a damaged file
        reason = str(error).partition("\n")[0]
        raise TrainingError(f"{path} cannot be resumed ({reason}); delete it, or choose another output") from error
    console.print(f"Resuming at step {state['step']}")
    return int(state["step"])


def _report(history: Mapping[str, list[float]], step: int, steps: int, elapsed_s: float) -> None:
    left_min = elapsed_s / max(map(len, history.values())) * (steps - step) / 60
    losses = "  ".join(f"{name} {np.mean(values):.3f}" for name, values in history.items())
    console.print(f"step {step}/{steps}  {losses}  ({left_min:.0f} min left)")
