"""Products of units' gradients with those of training rows, with or without the curvature between them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import torch

from attrspec.models.devices import working_memory
from attrspec.models.gradients import ekfac
from attrspec.models.gradients.traces import Signals, Tracer
from attrspec.models.lm.tokenization import Tokens
from attrspec.models.lm.variants import key_of
from attrspec.models.tensor_cache import Tensors, kept

Query: TypeAlias = Sequence[tuple[Tokens, int]]
"""A sum of losses, each with its sign."""
Sources: TypeAlias = Sequence[Sequence[Tokens]]
Add: TypeAlias = Callable[[torch.Tensor, str, torch.Tensor], object]


class Gradients:
    """One model, and the training data whose curvature it has."""

    def __init__(self, tracer: Tracer, data: Iterable[Tokens], folder: Path | None, identity: Any) -> None:
        """`identity` tells the model from every other in `folder`."""
        self.tracer, self.folder, self.sample = tracer, folder, ekfac.sample(data)
        self.key = key_of(identity, list(tracer.layers), tracer.levelled, tracer.dtype, digest(self.sample))

    @cached_property
    def curvatures(self) -> dict[str, ekfac.Curvature]:
        factors = kept(self.folder, f"factors-{self.key}", lambda: ekfac.fit(self.tracer, self.sample))
        return ekfac.curvatures(factors, self.tracer)

    def in_steps(self, queries: Sequence[int], besides: int) -> Iterator[list[int]]:
        """As many at a time as fit in memory, each with these bytes `besides`. A step reads the sources once."""
        size = sum(layer.get_parameter("weight").numel() for layer in self.tracer.layers.values())
        step = max(1, working_memory(self.tracer.device) // (size * self.tracer.dtype.itemsize + besides))
        return (list(queries[start : start + step]) for start in range(0, len(queries), step))

    def directions(
        self, queries: Sequence[Query], curved: bool, see: Callable[[int, str, torch.Tensor], object] | None = None
    ) -> Tensors:
        """For each layer, a row for each query: what a source's gradient is multiplied by.

        `see(query, layer, gradient)` is shown each whitened gradient on the way.
        """
        curvatures, found = self.curvatures if curved else {}, dict[str, torch.Tensor]()
        for at, query in enumerate(queries):
            for name, signals in self._of_query(query):
                if layer := curvatures.get(name):
                    whitened = layer.whitened(layer.rotated(signals).gradient())
                    direction = layer.solved(whitened)
                    if see:
                        see(at, name, whitened.flatten())
                else:
                    direction = signals.gradient()
                if name not in found:
                    found[name] = direction.new_empty(len(queries), direction.numel())
                found[name][at] = direction.flatten()
        return found

    def products(self, directions: Tensors, sources: Sources) -> torch.Tensor:
        """A row for each query, and a column for each source."""

        def add(rows: torch.Tensor, name: str, stack: torch.Tensor) -> None:
            rows += stack.flatten(1) @ directions[name].T

        return self._summed(sources, len(next(iter(directions.values()))), {}, add).T

    def whitened(self, sources: Sources, width: int, add: Add) -> torch.Tensor:
        """A row for each source, to which `add(row, layer, gradient)` adds each of its whitened gradients."""

        def add_each(rows: torch.Tensor, name: str, stack: torch.Tensor) -> None:
            for row, gradient in zip(rows, stack, strict=True):
                add(row, name, self.curvatures[name].whitened(gradient).flatten())

        return self._summed(sources, width, self.curvatures, add_each)

    def self_influences(self, sources: Sources) -> torch.Tensor:
        return self.whitened(sources, 1, lambda row, _, gradient: row.add_(gradient @ gradient))[:, 0]

    def _of_query(self, query: Query) -> Iterator[tuple[str, Signals]]:
        traces = [(self.tracer.trace([tokens], levelled=False), sign) for tokens, sign in query]
        for name in self.tracer.layers:
            inputs = torch.cat([trace.layers[name].inputs for trace, _ in traces])
            yield name, Signals(inputs, torch.cat([trace.layers[name].gradients * sign for trace, sign in traces]))

    def _summed(self, sources: Sources, width: int, bases: Mapping[str, ekfac.Curvature], add: Add) -> torch.Tensor:
        """A row for each source. `add(rows, layer, stack)` gets its sequences' gradients, in `bases` if there are any.

        Equal sequences get exactly the same value, so that they tie.
        """
        owners, totals = defaultdict(list), torch.zeros(len(sources), width)
        for number, sequences in enumerate(sources):
            for sequence in sequences:
                owners[sequence].append(number)
        for trace in self.tracer.traces(self._to_trace(owners)):
            rows = torch.zeros(len(trace.sequences), width, device=self.tracer.device)
            for name, signals in trace.layers.items():
                for part, stack in trace.gradients(bases[name].rotated(signals) if bases else signals):
                    add(rows[part], name, stack)
            for sequence, row in zip(trace.sequences, rows.cpu(), strict=True):
                for number in owners.pop(sequence, ()):
                    totals[number] += row
        return totals

    def _to_trace(self, owners: Mapping[Tokens, Any]) -> list[Tokens]:
        """Each once, but with the copies that the fit read, so that its spooled batches serve."""
        sampled = set(self.sample)
        return [*(own for own in self.sample if own in owners), *(own for own in owners if own not in sampled)]


def digest(sequences: Iterable[Tokens]) -> str:
    return key_of([key_of(own.ids.hex(), own.learnt.hex()) for own in sequences])
