"""Records the inputs and output gradients of a model's linear layers, token by token.

They give each sequence's own weight gradient, Σₜ δₜaₜᵀ, where aₜ is the layer's input at token t and δₜ is the gradient
of the loss by its output.
"""

import gc
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import chain
from pathlib import Path
from threading import Event
from typing import Any, NamedTuple

import torch
from transformers.pytorch_utils import Conv1D

from attrspec.errors import RunError
from attrspec.models.budgets import default_layers, is_out_of_memory
from attrspec.models.devices import fastest_dtype, free_memory, tokens_per_batch
from attrspec.models.gradients.backward import BackwardPass
from attrspec.models.lm.tokenization import LossSequence
from attrspec.models.memory import BatchLimit, linear_shape, token_bytes
from attrspec.models.tensor_file import TensorFile
from attrspec.progress import ONE_OF_SEVERAL_PASSES, tracked

# The gradients of more sequences at once would not fit in a CPU's cache.
_STACK_SIZE = 8
# In a hybrid model, some blocks have a convolution or a state-space layer in the place of attention.
_ATTENTION = re.compile(r"att(n|ention)|\.(conv|mamba)\b", re.IGNORECASE)
# Nemotron-H calls every part of a block `mixer`, so only its class tells what it is.
_ATTENTION_CLASS = re.compile(r"(Attention|Mamba2?Mixer)$")
_LORA_MATRIX = re.compile(r"\.lora_[AB]\.")


class LayerTrace(NamedTuple):
    """One layer's inputs and output gradients, with a row for each token."""

    inputs: torch.Tensor
    gradients: torch.Tensor

    def weight_gradient(self) -> torch.Tensor:
        """Return the gradient of the layer's weight, summed over all tokens."""
        return self.gradients.T @ self.inputs


class BatchTrace(NamedTuple):
    sequences: Sequence[LossSequence]
    layers: dict[str, LayerTrace]

    def sequence_gradients(self, layer: LayerTrace) -> Iterator[tuple[slice, torch.Tensor]]:
        """Yield a few sequences' positions, and a stack of their weight gradients. The next stack overwrites it."""
        lengths = list(map(_input_length, self.sequences))
        pairs = list(zip(torch.split(layer.gradients, lengths), torch.split(layer.inputs, lengths), strict=True))
        stack = layer.inputs.new_empty(min(_STACK_SIZE, len(pairs)), layer.gradients.shape[1], layer.inputs.shape[1])
        for start in range(0, len(pairs), _STACK_SIZE):
            chunk = pairs[start : start + _STACK_SIZE]
            for (gradients, inputs), out in zip(chunk, stack, strict=False):
                torch.mm(gradients.T, inputs, out=out)
            yield slice(start, start + len(chunk)), stack[: len(chunk)]


class _SavedTrace(NamedTuple):
    sequences: Sequence[LossSequence]
    offset: int
    shapes: dict[str, list[torch.Size]]


class Tracer:
    """Traces sequences through the chosen layers of one model."""

    def __init__(self, model: Any, layer_kind: str | None, normalized: bool, folder: Path | None) -> None:
        """`normalized` applies to training rows, and is explained at `BackwardPass.run`."""
        self.normalized = normalized
        self.layers = _choose_layers(model, layer_kind)
        self.device: torch.device = model.device
        self.dtype = torch.bfloat16 if fastest_dtype(self.device) == torch.bfloat16 else torch.float32
        self._backward = BackwardPass(model, bf16=self.device.type == "cpu" and self.dtype == torch.bfloat16)
        self._file, self._saved = TensorFile(folder, self.device), list[_SavedTrace]()
        traced_values = sum(sum(linear_shape(layer)) for layer in self.layers.values())
        self._token_bytes = token_bytes(model).plus(traced_values * self.dtype.itemsize)
        self._limit, self._always_checkpoints = BatchLimit(), False

    def traces(self, sequences: Iterable[LossSequence], save: bool = False) -> Iterator[BatchTrace]:
        """Yield the traces of training rows in any order. With `save`, later calls can read them back from disk.

        Each trace is emptied before the next is made, so that only one is in memory.
        """
        remaining = Counter(sequences)
        traces = self._traces(remaining, save)
        return tracked(traces, remaining.total(), "rows", ONE_OF_SEVERAL_PASSES, lambda trace: len(trace.sequences))

    def _traces(self, remaining: Counter[LossSequence], save: bool) -> Iterator[BatchTrace]:
        for saved in list(self._saved):
            if (counts := Counter(saved.sequences)) <= remaining:
                remaining -= counts
                yield (trace := self._read(saved))
                trace.layers.clear()
        longest_first = sorted(remaining.elements(), key=lambda sequence: (-_input_length(sequence), sequence))
        done = 0
        while done < len(longest_first):
            length = _input_length(longest_first[done])
            tokens = self._token_bytes.fitting_tokens(tokens_per_batch(self.device), free_memory(self.device))
            batch = longest_first[done : done + self._limit.rows(tokens, length)]
            with self._limit.attempt(len(batch), length):
                trace = self.trace(batch, self.normalized)
                if save:
                    self._write(trace)
                done += len(batch)
                yield trace
                trace.layers.clear()

    def trace(self, batch: Sequence[LossSequence], normalized: bool) -> BatchTrace:
        """Trace one batch, with activation checkpointing if it would not fit otherwise, or turns out not to."""
        tokens = len(batch) * max(map(_input_length, batch))
        if not (self._always_checkpoints or self._token_bytes.needs_checkpointing(tokens, free_memory(self.device))):
            try:
                return self._trace(batch, normalized, checkpointed=False)
            except Exception as error:
                if not is_out_of_memory(error):
                    raise
            self._always_checkpoints = True
            gc.collect()
        return self._trace(batch, normalized, checkpointed=True)

    def _trace(self, batch: Sequence[LossSequence], normalized: bool, checkpointed: bool) -> BatchTrace:
        lengths = torch.tensor(list(map(_input_length, batch)), device=self.device)
        is_token = (torch.arange(int(lengths.max()), device=self.device) < lengths[:, None]).flatten()
        inputs, gradients = dict[str, torch.Tensor](), dict[str, torch.Tensor]()
        forward_ended = Event()

        def record(by_layer: dict[str, torch.Tensor], name: str, values: torch.Tensor) -> None:
            if name in by_layer or values.shape[:-1].numel() != len(is_token):
                raise _unsupported(name, "it does not see each token exactly once")
            by_layer[name] = values.detach().flatten(0, -2).to(self.dtype)[is_token]

        def on_forward(name: str, _: Any, arguments: Sequence[torch.Tensor], output: torch.Tensor) -> torch.Tensor:
            # A checkpointed block runs again during the backward pass.
            if not forward_ended.is_set():
                record(inputs, name, arguments[0])
            # The backward pass ends at the first layers that are traced.
            output = output if output.requires_grad else output.detach().requires_grad_().clone()
            output.register_hook(partial(record, gradients, name))  # type: ignore[no-untyped-call]
            return output

        with ExitStack() as hooks, torch.enable_grad():
            for name, layer in self.layers.items():
                hooks.enter_context(layer.register_forward_hook(partial(on_forward, name)))
            hooks.enter_context(self._backward.model.register_forward_hook(lambda *_: forward_ended.set()))
            self._backward.run(batch, normalized, checkpointed)
        if unreached := self.layers.keys() - gradients.keys():
            raise _unsupported(min(unreached), "no gradient reaches it")
        if not next(reversed(gradients.values())).isfinite().all():
            raise RunError(None, "the model's gradient is not a number", "its training may have diverged")
        return BatchTrace(batch, {name: LayerTrace(inputs.pop(name), gradients.pop(name)) for name in self.layers})

    def _write(self, trace: BatchTrace) -> None:
        offset = self._file.size
        if self._file.write(offset, list(chain(*trace.layers.values()))):
            shapes = {name: [tensor.shape for tensor in layer] for name, layer in trace.layers.items()}
            self._saved.append(_SavedTrace(trace.sequences, offset, shapes))

    def _read(self, saved: _SavedTrace) -> BatchTrace:
        layers = {
            name: LayerTrace(*(torch.empty(shape, dtype=self.dtype) for shape in shapes))
            for name, shapes in saved.shapes.items()
        }
        self._file.read(saved.offset, list(chain(*layers.values())))
        return BatchTrace(saved.sequences, layers)


def _input_length(sequence: LossSequence) -> int:
    """Return how many tokens the model reads. The last one is only a target."""
    return len(sequence.loss_mask) - 1


def _choose_layers(model: Any, kind: str | None) -> dict[str, torch.nn.Module]:
    """Return a LoRA adapter's matrices, or else the linear layers of the blocks, of a kind: all, attention or mlp.

    Raises RunError if any other matrix was trained there, as its part of a source's influence would pass for 0. A
    depthwise convolution has only a few weights for each channel, and is left out like the scales of a normalization.
    """
    has_adapter = hasattr(model, "peft_config")
    head_modules = {id(module) for module in model.get_output_embeddings().modules()}
    has_experts = any(".experts." in name for name, _ in model.named_parameters())
    kind, layers = kind or default_layers(has_adapter, has_experts), {}
    blocks = (module for module in model.modules() if _ATTENTION_CLASS.search(type(module).__name__))
    in_attention = {module for block in blocks for module in block.modules()}
    for name, module in model.named_modules():
        if kind != "all" and bool(_ATTENTION.search(name) or module in in_attention) != (kind == "attention"):
            continue
        in_head = id(module) in head_modules
        is_linear = isinstance(module, torch.nn.Linear | Conv1D) and not in_head
        for key, parameter in module.named_parameters(prefix=name, recurse=False):
            if has_adapter:
                # PEFT files each parameter of an adapter under the adapter's name.
                if any(f".{adapter}." in f"{key}." for adapter in model.peft_config):
                    if not is_linear or not _LORA_MATRIX.search(key):
                        raise _unsupported(key, "it is not a plain LoRA matrix of a block")
                    layers[name] = module
            elif parameter.ndim > 1 and not in_head and not isinstance(module, torch.nn.Embedding):
                if isinstance(module, torch.nn.Conv1d) and module.groups == module.in_channels:
                    continue
                if not is_linear:
                    raise _unsupported(key, "it is not a linear layer")
                layers[name] = module
    if not layers:
        raise RunError(None, f"the model has no trained layers of the kind `{kind}`", "use `layers: all`")
    return layers


def _unsupported(name: str, reason: str) -> RunError:
    help = "use `counterfactual_loss`; or merge an adapter, or avoid a mixture's experts by `layers: attention`"
    return RunError(None, f"cannot take gradients through `{name}`: {reason}", help)
