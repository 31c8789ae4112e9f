"""Each layer's inputs and output gradients, token by token. A sequence's gradient is the product of the two."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import torch

from attrspec.errors import RunError
from attrspec.models.devices import fastest_dtype, tokens_per_batch
from attrspec.models.gradients.backward import Backward
from attrspec.models.gradients.layers import gradient_layers, unsupported
from attrspec.models.gradients.tensor_file import TensorFile
from attrspec.models.lm.tokenization import Tokens

# More sequences' gradients at once would fall out of a CPU's cache.
_STACK = 8


class Signals(NamedTuple):
    """One layer's, with a row for each token."""

    inputs: torch.Tensor
    gradients: torch.Tensor

    def gradient(self) -> torch.Tensor:
        """The layer's, summed over the tokens."""
        return self.gradients.T @ self.inputs


class Trace(NamedTuple):
    sequences: Sequence[Tokens]
    layers: dict[str, Signals]

    def gradients(self, signals: Signals) -> Iterator[tuple[slice, torch.Tensor]]:
        """Each sequence's gradient of one layer, a few at a time. A stack is overwritten by the next."""
        lengths = [len(own.learnt) - 1 for own in self.sequences]
        pairs = list(zip(torch.split(signals.gradients, lengths), torch.split(signals.inputs, lengths), strict=True))
        stack = signals.inputs.new_empty(min(_STACK, len(pairs)), signals.gradients.shape[1], signals.inputs.shape[1])
        for start in range(0, len(pairs), _STACK):
            own = pairs[start : start + _STACK]
            for (gradients, inputs), out in zip(own, stack, strict=False):
                torch.mm(gradients.T, inputs, out=out)
            yield slice(start, start + len(own)), stack[: len(own)]


class _Spooled(NamedTuple):
    sequences: Sequence[Tokens]
    offset: int
    shapes: dict[str, list[torch.Size]]


class Tracer:
    def __init__(self, model: Any, which: str | None, levelled: bool, folder: Path | None) -> None:
        self.levelled = levelled
        self.layers = gradient_layers(model, which)
        self.device: torch.device = model.device
        self.dtype = torch.bfloat16 if fastest_dtype(self.device) == torch.bfloat16 else torch.float32
        self._backward = Backward(model, rounded=self.device.type == "cpu" and self.dtype == torch.bfloat16)
        self._spool, self._spooled = TensorFile(folder, self.device), list[_Spooled]()

    def traces(self, sequences: Iterable[Tokens], keep: bool = False) -> Iterator[Trace]:
        """Of training rows, in no set order. Only what is asked to be kept is spooled."""
        wanted = Counter(sequences)
        for spooled in list(self._spooled):
            if (own := Counter(spooled.sequences)) <= wanted:
                wanted -= own
                yield self._read(spooled)
        for batch in _batches(sorted(wanted.elements(), key=lambda own: (-len(own.learnt), own)), self.device):
            trace = self.trace(batch, self.levelled)
            if keep:
                self._write(trace)
            yield trace

    def trace(self, batch: Sequence[Tokens], levelled: bool) -> Trace:
        lengths = torch.tensor([len(own.learnt) - 1 for own in batch], device=self.device)
        real = (torch.arange(int(lengths.max()), device=self.device) < lengths[:, None]).flatten()
        inputs, gradients = dict[str, torch.Tensor](), dict[str, torch.Tensor]()

        def keep(found: dict[str, torch.Tensor], name: str, values: torch.Tensor) -> None:
            if name in found or values.shape[:-1].numel() != len(real):
                raise unsupported(name, "it does not see each token exactly once")
            found[name] = values.detach().flatten(0, -2).to(self.dtype)[real]

        def watch(name: str, _: Any, arguments: Sequence[torch.Tensor], output: torch.Tensor) -> torch.Tensor:
            keep(inputs, name, arguments[0])
            # The backward pass ends at the first layers that are watched.
            output = output if output.requires_grad else output.detach().requires_grad_().clone()
            output.register_hook(partial(keep, gradients, name))  # type: ignore[no-untyped-call]
            return output

        with ExitStack() as hooks, torch.enable_grad():
            for name, layer in self.layers.items():
                hooks.enter_context(layer.register_forward_hook(partial(watch, name)))
            self._backward(batch, levelled)
        if unused := self.layers.keys() - gradients.keys():
            raise unsupported(min(unused), "no gradient reaches it")
        if not next(reversed(gradients.values())).isfinite().all():
            raise RunError(None, "the model's gradient is not a number", "its training may have diverged")
        return Trace(batch, {name: Signals(inputs[name], gradients[name]) for name in self.layers})

    def _write(self, trace: Trace) -> None:
        offset = self._spool.size
        if self._spool.write(offset, list(chain(*trace.layers.values()))):
            shapes = {name: [own.shape for own in signals] for name, signals in trace.layers.items()}
            self._spooled.append(_Spooled(trace.sequences, offset, shapes))

    def _read(self, spooled: _Spooled) -> Trace:
        layers = {
            name: Signals(*(torch.empty(shape, dtype=self.dtype) for shape in shapes))
            for name, shapes in spooled.shapes.items()
        }
        self._spool.read(spooled.offset, list(chain(*layers.values())))
        return Trace(spooled.sequences, layers)


def _batches(longest_first: Sequence[Tokens], device: torch.device) -> Iterator[Sequence[Tokens]]:
    start = 0
    while start < len(longest_first):
        size = max(1, tokens_per_batch(device) // (len(longest_first[start].learnt) - 1))
        yield longest_first[start : start + size]
        start += size
