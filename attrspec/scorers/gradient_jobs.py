"""The jobs that take gradients over training data, and what they cost."""

import base64
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from attrspec.cost.hardware import Matrix, ModelShape, dimensions, lora_of, weight_count
from attrspec.cost.meter import BATCH_TOKENS, CostMeter, example_tokens, token_bytes
from attrspec.models import budgets
from attrspec.models.budgets import EXACT_TOP_K, FIT_TOKENS, SNAPSHOTS, WORKING_BYTES, batch_tokens, curvature_blocks
from attrspec.models.lm.recipes import Example, Variant, content_hash
from attrspec.scorers.job import Result
from attrspec.scorers.lm_jobs import PromptedOutput, TargetModelJob

if TYPE_CHECKING:
    import torch

    from attrspec.models.gradients.influence import GradientProducts, Query, Sources
    from attrspec.models.tensor_cache import Tensors

# An eigendecomposition of an n × n matrix takes about as long as this many times n³ FLOPs.
_EIGEN_FLOPS = 15
_TRAININGS_PER_METAGRADIENT = 4


@dataclass(frozen=True, eq=False)
class TrainingData:
    """The examples whose gradients are taken. It is hashed once, and its digest represents it in job keys."""

    examples: tuple[Example, ...]
    """All the examples that the curvature is fitted on."""
    sources: tuple[tuple[int, ...], ...]
    """For each source, the indices of its examples."""
    loss_on: str
    layers: str | None
    normalized: bool
    """Whether gradients are rescaled, so that those of well-learned rows do not vanish. `plain` turns it off."""
    max_length: int | None = None
    rejected: frozenset[int] = frozenset()
    """The indices of the examples that preference training makes less likely. Their gradients are subtracted."""

    @cached_property
    def digest(self) -> str:
        settings = self.loss_on, self.layers, self.normalized, self.max_length
        return content_hash(self.examples, self.sources, *settings, sorted(self.rejected))

    def __hash__(self) -> int:
        return hash(self.digest)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TrainingData) and self.digest == other.digest


class SpanLoss(NamedTuple):
    """The loss of a span of an output, with its sign in a sum."""

    text: PromptedOutput
    start: int
    end: int
    sign: int


LossSum: TypeAlias = tuple[SpanLoss, ...]
Derivatives: TypeAlias = NDArray[np.float64]


class RowDerivatives(NamedTuple):
    """A loss's derivative by the weight of each training example."""

    values: Derivatives
    is_stable: bool
    """Whether the training is stable enough for the whole derivative. Otherwise it lacks the Hessian terms."""


def _to_base64(values: Derivatives) -> str:
    return base64.b64encode(values.astype("<f4").tobytes()).decode()


def _from_base64(text: str) -> Derivatives:
    return np.frombuffer(base64.b64decode(text), "<f4").astype(float)


@dataclass(frozen=True)
class GradientJob(TargetModelJob[LossSum, Result]):
    """For each sum of losses, gives one number for each source or row of the training data."""

    variant: Variant
    device: str | None

    def _tokenized(self, losses: LossSum, folder: Path | None) -> "Query":
        from attrspec.models.lm.tokenization import load_tokenizer
        from attrspec.models.lm.weights import after_command

        tokenizer = load_tokenizer(after_command(self.variant, folder).checkpoint)
        return [
            (tokens, loss.sign)
            for loss in losses
            for tokens in loss.text.encoded(tokenizer).span_sequences(loss.start, loss.end)
        ]


@dataclass(frozen=True)
class _GradientPass(GradientJob[Derivatives]):
    """A pass over the training data. A source's value is a sum over its sequences, so workers can divide them."""

    data: TrainingData
    part: int = field(default=0, kw_only=True)
    parts: int = field(default=1, kw_only=True)

    def divide(self, workers: int) -> list[Self]:
        # The user's command need not be deterministic, and each node would have a model of its own.
        if self.variant.recipe and self.variant.recipe.command:
            return [self]
        parts = max(1, min(workers, len(self.data.sources) // budgets.SHARD_SOURCES))
        return [replace(self, part=part, parts=parts) for part in range(parts)]

    def to_json(self, result: Derivatives) -> str:
        return _to_base64(result)

    def from_json(self, value: Any) -> Derivatives:
        return _from_base64(value)

    def combine(self, parts: Sequence[Derivatives]) -> Derivatives:
        total: Derivatives = np.sum(parts, axis=0)
        return total

    def open_part(self, folder: Path | None) -> "tuple[GradientProducts, Sources, Sources]":
        """Like `_open`, with only this part's sequences. Equal ones are in the same part, so that they still tie."""
        gradients, *sides = _open(self.variant, self.device, self.data, folder)
        distinct = list(dict.fromkeys(chain.from_iterable(chain(*sides))))
        assigned = set(distinct[self.part :: self.parts])
        taught, rejected = ([[tokens for tokens in source if tokens in assigned] for source in side] for side in sides)
        return gradients, taught, rejected


@dataclass(frozen=True)
class Influences(_GradientPass):
    """The product of each item's gradient with each source's."""

    preconditioned: bool
    """Whether the inverse curvature goes between the two gradients. Without it the product is TracIn."""
    index: tuple[int, float | None] | None
    """The sign of the wanted scores and their cutoff, to search the compressed gradient index. None is exact."""

    def run(self, items: Sequence[LossSum], folder: Path | None) -> list[Derivatives]:
        queries = [self._tokenized(item, folder) for item in items]
        products = np.zeros((len(items), len(self.data.sources)))
        nonempty = [position for position, query in enumerate(queries) if query]
        if self.index:
            self._search_index(queries, nonempty, products, folder)
        else:
            gradients, sources, rejected = self.open_part(folder)
            for positions in gradients.query_batches(nonempty, 0):
                batch = [queries[position] for position in positions]
                directions = gradients.directions(batch, self.preconditioned)
                products[positions] = _signed_products(gradients, directions, sources, rejected).numpy()
                del directions
        return list(products)

    def _search_index(
        self, queries: "Sequence[Query]", nonempty: Sequence[int], products: Derivatives, folder: Path | None
    ) -> None:
        """Fill in the columns of this part's shards. Their sketches are built and searched as an index of their own."""
        from attrspec.models.gradients.sketches import QUERY_BYTES, GradientIndex

        assert self.index
        gradients, sources, _ = _open(self.variant, self.device, self.data, folder)
        columns = [
            column for column in range(len(sources)) if column // budgets.SHARD_SOURCES % self.parts == self.part
        ]
        index = GradientIndex(gradients, [sources[column] for column in columns])
        for positions in gradients.query_batches(nonempty, QUERY_BYTES):
            batch = [queries[position] for position in positions]
            products[np.array(positions)[:, None], columns] = index.influences(batch, *self.index).numpy()

    def cost(self, items: Sequence[LossSum], folder: Path | None, meter: CostMeter) -> None:
        traced, rows = _charge_opening(meter, self.variant, self.data, folder, self.preconditioned)
        if self.index and meter.is_first(("index", self.variant, self.data)):
            _charge_gradients(meter, traced, rows, rotated=True)
        if queries := [loss.text.token_count for item in items for loss in item]:
            _charge_products(
                meter, traced, queries, rows, share=min(1, EXACT_TOP_K**2 / len(rows)) if self.index else 1
            )


@dataclass(frozen=True)
class PooledInfluences(_GradientPass):
    """Like `Influences`, for the mean token loss of an item's positive terms minus that of its negative ones."""

    preconditioned: bool

    def run(self, items: Sequence[LossSum], folder: Path | None) -> list[Derivatives]:
        gradients, sources, rejected = self.open_part(folder)
        products = []
        for item in items:
            total: Tensors = {}
            for part in _weighted_parts(self._tokenized(item, folder)):
                for name, direction in gradients.directions([part], self.preconditioned).items():
                    total[name] = direction.float() + total.get(name, 0)
            total = {name: direction.to(gradients.tracer.dtype) for name, direction in total.items()}
            products.append(_signed_products(gradients, total, sources, rejected)[0].numpy())
        return products

    def cost(self, items: Sequence[LossSum], folder: Path | None, meter: CostMeter) -> None:
        traced, rows = _charge_opening(meter, self.variant, self.data, folder, self.preconditioned)
        _charge_products(meter, traced, [sum(loss.text.token_count for loss in item) for item in items], rows, share=1)


def _weighted_parts(query: "Query") -> "list[Query]":
    """Divide each term by the number of tokens with its sign, and cut the sum into parts that fit in memory."""
    tokens = {sign: sum(sum(term.loss_mask) for term, other in query if other == sign) for sign in (1.0, -1.0)}
    terms = [(term, sign / tokens[sign]) for term, sign in query]
    size = max(1, BATCH_TOKENS // max(len(term.loss_mask) for term, _ in query))
    return [terms[start : start + size] for start in range(0, len(terms), size)]


def _signed_products(
    gradients: "GradientProducts", directions: "Tensors", sources: "Sources", rejected: "Sources"
) -> "torch.Tensor":
    """Return the products with each source's gradient, from which that of its rejected replies is subtracted."""
    products = gradients.products(directions, [*sources, *rejected])
    return products[:, : len(sources)] - products[:, len(sources) :]


class SelfInfluences(_GradientPass):
    """Each source's influence on its own loss. The one item is an empty sum."""

    def run(self, items: Sequence[LossSum], folder: Path | None) -> list[Derivatives]:
        return [_self_influences(self, folder)]

    def cost(self, items: Sequence[LossSum], folder: Path | None, meter: CostMeter) -> None:
        _charge_gradients(
            meter, *_charge_opening(meter, self.variant, self.data, folder, preconditioned=True), rotated=True
        )


@lru_cache(maxsize=1)  # A server stores no results, and would compute these again for every request.
def _self_influences(job: SelfInfluences, folder: Path | None) -> Derivatives:
    gradients, sources, rejected = job.open_part(folder)
    return gradients.self_influences([[*a, *b] for a, b in zip(sources, rejected, strict=True)]).numpy()


class MetagradientJob(GradientJob[RowDerivatives]):
    """Each item's derivative, through the whole training, with respect to the weight of each training example."""

    def run(self, items: Sequence[LossSum], folder: Path | None) -> list[RowDerivatives]:
        from attrspec.models.gradients.metagradient import metagradients

        losses = [[tokens for tokens, _ in self._tokenized(item, folder)] for item in items]
        derivatives, is_stable = metagradients(self.variant, self.device, losses, folder)
        return list(map(RowDerivatives, derivatives.numpy(), is_stable.tolist()))

    def to_json(self, result: RowDerivatives) -> Any:
        return [_to_base64(result.values), result.is_stable]

    def from_json(self, value: Any) -> RowDerivatives:
        return RowDerivatives(_from_base64(value[0]), value[1])

    def cost(self, items: Sequence[LossSum], folder: Path | None, meter: CostMeter) -> None:
        assert self.variant.recipe
        shape = meter.load_for_training(self.variant)
        meter.train(shape, self.variant.recipe, _TRAININGS_PER_METAGRADIENT * len(items))
        # The training state is the weights and AdamW's moments. On a CPU, its snapshots are on disk.
        state = 0 if self.variant.recipe.lora else 12 * shape.parameters
        snapshots = 0 if meter.machine.device == "cpu" else min(4 * WORKING_BYTES, SNAPSHOTS * state)
        meter.allocate(4 * state + snapshots)


@lru_cache(maxsize=1)
def _open(
    variant: Variant, device: str | None, data: TrainingData, folder: Path | None
) -> "tuple[GradientProducts, Sources, Sources]":
    """Load the model for taking gradients, and tokenize what each source teaches and what it teaches to avoid."""
    from attrspec.models.gradients.influence import GradientProducts
    from attrspec.models.gradients.traces import Tracer
    from attrspec.models.lm.tokenization import load_tokenizer
    from attrspec.models.lm.weights import after_command, cached_model

    variant = after_command(variant, folder)
    model = cached_model(variant, device, folder)
    tokenizer = load_tokenizer(variant.checkpoint)
    rows = [tokenizer.training_sequences([example], data.loss_on, data.max_length) for example in data.examples]
    tracer = Tracer(model, data.layers, data.normalized, folder)
    gradients = GradientProducts(tracer, (sequence for row in rows for sequence in row), folder, (variant, device))
    taught, rejected = (
        [
            [tokens for row in source if (row in data.rejected) == side for tokens in rows[row]]
            for source in data.sources
        ]
        for side in (False, True)
    )
    return gradients, taught, rejected


class _Traced(NamedTuple):
    """A model, with the matrices of one layer whose gradients are taken."""

    shape: ModelShape
    matrices: Sequence[Matrix]

    @property
    def weights(self) -> int:
        return self.shape.layers * weight_count(self.matrices)

    @property
    def widths(self) -> list[int]:
        """The sizes of the inputs and the outputs of the matrices in all layers."""
        return self.shape.layers * dimensions(self.matrices)

    def curvature_sum(self, power: int) -> float:
        """Return the sum of size ** power over the blocks of all covariances."""
        blocks = curvature_blocks(self.widths)
        return float(sum(blocks[width] * (width // blocks[width]) ** power for width in self.widths))


def _charge_opening(
    meter: CostMeter, variant: Variant, data: TrainingData, folder: Path | None, preconditioned: bool
) -> tuple[_Traced, list[float]]:
    """Charge for the model and its curvature. Return the chosen layers, and each row's length."""
    shape, lora = meter.load_target(variant, folder), lora_of(variant)
    rows = [min(example_tokens(example), data.max_length or math.inf) for example in data.examples]
    matrices = shape.lora_matrices(lora) if lora else shape.matrices
    kind = data.layers or budgets.default_layers(bool(lora), shape.has_experts)
    traced = _Traced(shape, [matrix for matrix in matrices if kind in ("all", matrix.kind)] or matrices)
    if _has_bf16_head(meter):
        meter.keep("output layer in bf16", 2 * shape.vocabulary * shape.width)
    if preconditioned and meter.is_first(("curvature", variant, data)):
        meter.assume("neither the curvature nor a gradient index is cached")
        _charge_curvature(meter, traced, rows)
    return traced, rows


def _has_bf16_head(meter: CostMeter) -> bool:
    """Return whether the output layer is copied to bf16. The logits are then never all in memory."""
    return meter.machine.device == "cpu" and bool(meter.machine.half_flops)


def _trace_itemsize(meter: CostMeter) -> int:
    return 2 if meter.machine.half_flops and meter.machine.device != "mps" else 4


def _charge_curvature(meter: CostMeter, traced: _Traced, rows: Sequence[float]) -> None:
    """Charge for fitting EK-FAC to rows of these lengths."""
    sample, entries = rows[:: math.ceil(sum(rows) / FIT_TOKENS) or 1], traced.curvature_sum(2)
    meter.keep("curvature", 4 * entries)
    _charge_gradients(meter, traced, sample, rotated=True, longest=max(rows))
    meter.compute(sum(sample) * entries, half=True)
    meter.compute(_EIGEN_FLOPS * traced.curvature_sum(3))
    meter.keep("curvature", _trace_itemsize(meter) * entries + 4 * traced.weights)


def _charge_gradients(
    meter: CostMeter, traced: _Traced, rows: Sequence[float], rotated: bool = False, longest: float = 0
) -> None:
    """Charge for per-example gradients of rows of these lengths, which may be `rotated` into EK-FAC's eigenbasis."""
    shape, tokens, free = traced.shape, sum(rows), meter.free_bytes
    per_token = token_bytes(shape, logit_share=0 if _has_bf16_head(meter) else 1)
    per_token = per_token.plus(_trace_itemsize(meter) * sum(traced.widths))
    batch = max(1, longest, *rows, min(tokens, per_token.fitting_tokens(batch_tokens(meter.machine.device), free)))
    meter.allocate(per_token.total(batch, free))
    passes, length = math.ceil(tokens / batch), tokens / len(rows)
    meter.backward(shape, tokens, passes, length=length, logits=tokens, frozen=True)
    if per_token.needs_checkpointing(batch, free):
        meter.forward(shape, tokens, passes, length=length)
    rotation = traced.curvature_sum(2) if rotated else 0
    meter.compute(2 * tokens * (traced.weights + rotation), 8 * traced.weights * len(rows), half=True)


def _charge_products(
    meter: CostMeter, traced: _Traced, queries: Sequence[float], rows: Sequence[float], share: float
) -> None:
    """Charge for the products of queries with rows. Each batch of queries rereads this `share` of the rows."""
    weights, query_bytes = traced.weights, _trace_itemsize(meter) * traced.weights
    working_bytes = budgets.working_bytes(meter.machine.device, meter.free_bytes)
    batch_size = max(1, int(min(working_bytes / query_bytes, len(queries))))
    meter.keep("queries", query_bytes * batch_size)
    _charge_gradients(meter, traced, queries, rotated=True)
    meter.compute(2 * len(queries) * weights * (2 * max(traced.widths) + share * len(rows)), half=True)
    with meter.times(share * math.ceil(len(queries) / batch_size)):
        _charge_gradients(meter, traced, rows)
    meter.keep("queries", 0)
