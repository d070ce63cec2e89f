"""Causal networks that train on whole clips and export as streaming ONNX graphs."""

import contextlib
import io
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path

import torch
from torch import Tensor, nn

from seidkit.runtime import NEXT


class Past(nn.Module):
    """Puts the previous `frames` frames before its input, along axis 2.

    In training those are zeros, or see `link`. In the graph that `export_streaming` writes they are the stream's state.
    """

    def __init__(self, frames: int) -> None:
        super().__init__()
        self.frames = frames
        self.memory: Tensor | None = None
        self.links: Tensor | None = None
        self.shape: tuple[int, ...] = ()

    def forward(self, x: Tensor) -> Tensor:
        self.shape = (1, x.shape[1], self.frames, *x.shape[3:])
        if self.links is not None:
            joined, links = x, self.links.view(-1, *[1] * (x.ndim - 1))
            while joined.shape[2] < self.frames + x.shape[2]:  # a long past reaches over several items
                tails = joined[:, :, -self.frames :].roll(1, 0) * links
                joined = torch.cat([tails.contiguous(memory_format=_layout(x)), x], dim=2)
            return joined
        if self.memory is None:
            return nn.functional.pad(x, (0, 0) * (x.ndim - 3) + (self.frames, 0))
        joined = torch.cat([self.memory, x], dim=2)
        self.memory = joined[:, :, -self.frames :]
        return joined


def _layout(x: Tensor) -> torch.memory_format:
    return torch.channels_last if x.ndim == 4 else torch.contiguous_format


@contextlib.contextmanager
def link(network: nn.Module, links: Tensor) -> Iterator[None]:
    """Lets each item of a batch continue the one before it, where `links` is 1.

    Long scenes and short clips can then share one batch, and so one set of normalisation statistics.
    """
    pasts = [module for module in network.modules() if isinstance(module, Past)]
    for past in pasts:
        past.links = links
    yield
    for past in pasts:
        past.links = None


def by_run(values: Tensor, links: Tensor) -> Tensor:
    """Gives the items of each run of linked ones the same row of `values`, which has a row for each item."""
    return values[(links == 0).cumsum(0) - 1]


class PastRows(Past):
    """A `Past` for (rows, channels), in a network that is only exported."""

    def forward(self, x: Tensor) -> Tensor:
        self.shape = (self.frames, x.shape[1])
        if self.memory is None:
            return torch.cat([x.new_zeros(self.shape), x])
        joined = torch.cat([self.memory, x])
        self.memory = joined[-self.frames :]
        return joined


class _Streaming(nn.Module):
    """Makes what each `Past` remembers a further input and output. Those that the examples never reach are left out."""

    def __init__(self, network: nn.Module, examples: list[Tensor]) -> None:
        super().__init__()
        self.network, self.batched = network.eval(), examples[0].ndim == 3
        pasts = [module for module in network.modules() if isinstance(module, Past)]
        for past in pasts:
            past.shape = ()
        self.channels = [int(output.shape[-1]) for output in network(*examples)]
        self.pasts = [past for past in pasts if past.shape]

    def forward(self, *inputs: Tensor) -> tuple[Tensor | None, ...]:
        count = len(inputs) - len(self.pasts)
        for past, memory in zip(self.pasts, inputs[count:], strict=True):
            past.memory = memory
        outputs = (*self._unbatched(inputs[:count]), *(past.memory for past in self.pasts))
        for past in self.pasts:
            past.memory = None
        return outputs

    def _unbatched(self, inputs: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
        """Shapes that are plain numbers keep shape arithmetic out of the graph."""
        if not self.batched:
            return tuple(self.network(*inputs))
        outputs = self.network(*(x.reshape(1, -1, int(x.shape[-1])) for x in inputs))
        return tuple(output.reshape(-1, int(output.shape[-1])) for output in outputs)


def export_streaming(network: nn.Module, examples: Mapping[str, Tensor], outputs: list[str], path: Path) -> None:
    """Writes a network as the graph that `seidkit.runtime.Graph` runs, with its weights in half precision.

    The network takes the `examples` in order and returns one tensor for each name in `outputs`, all of shape
    (batch, rows, channels) or all of shape (rows, channels). The graph has no batch axis, and takes any number of rows.
    """
    import onnx

    from seidkit.training.halving import halve_weights
    from seidkit.training.streamlining import plain_residuals, unflattened

    with torch.no_grad(), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # tracing is deprecated, but needs no further packages and keeps rows dynamic
        streaming, buffer = _Streaming(network, list(examples.values())).eval(), io.BytesIO()
        state = {f"state{number}": torch.zeros(past.shape) for number, past in enumerate(streaming.pasts)}
        torch.onnx.export(
            streaming,
            (*(x[0] if streaming.batched else x for x in examples.values()), *state.values()),
            buffer,  # type: ignore[arg-type]
            input_names=[*examples, *state],
            output_names=[*outputs, *(NEXT + name for name in state)],
            dynamic_axes={name: {0: f"{name}_rows"} for name in [*examples, *outputs]},
            opset_version=17,
            do_constant_folding=False,  # keeps torch's names and layers, for `load_weights`; onnxruntime folds them
            dynamo=False,
        )
    images = {name for name, zeros in state.items() if zeros.ndim == 4}  # only these have a blocked layout
    model = plain_residuals(onnx.load_from_string(buffer.getvalue()), images)
    onnx.save(halve_weights(unflattened(model, dict(zip(outputs, streaming.channels, strict=True)))), path)


def load_weights(path: Path) -> dict[str, Tensor]:
    """Returns the state of the network that `export_streaming` wrote, so that training can go on from a model."""
    import onnx

    graph = onnx.load(path).graph
    tensors = {item.name.removesuffix(".half"): onnx.numpy_helper.to_array(item) for item in graph.initializer}
    tensors |= {
        node.output[0]: tensors[node.input[0]] for node in graph.node if _repeats(node.op_type, node.input, tensors)
    }
    return {
        name.removeprefix("network."): torch.tensor(values, dtype=torch.float32) for name, values in tensors.items()
    }


def _repeats(operation: str, inputs: list[str], tensors: Mapping[str, object]) -> bool:
    """The exporter stores equal tensors once."""
    return operation == "Identity" and inputs[0] in tensors
