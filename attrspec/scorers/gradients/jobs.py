"""The jobs that take gradients over training data. They import torch only when they are computed."""

import base64
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from attrspec.models.lm.variants import Example, Prompt, Variant, key_of
from attrspec.scorers.job import Items, Settings, Task
from attrspec.scorers.lm_jobs import LIBRARIES, VERSION

if TYPE_CHECKING:
    from attrspec.models.gradients.influence import Gradients, Query, Sources
    from attrspec.models.lm.tokenization import Tokens


@dataclass(frozen=True, eq=False)
class TrainingData:
    """It is made once, and stands in the keys of jobs as its digest."""

    examples: tuple[Example, ...]
    """All that the curvature is fitted on."""
    sources: tuple[tuple[int, ...], ...]
    """Which of them make up each source."""
    loss_on: str
    layers: str | None
    levelled: bool

    @cached_property
    def digest(self) -> str:
        return key_of(self.examples, self.sources, self.loss_on, self.layers, self.levelled)

    def __hash__(self) -> int:
        return hash(self.digest)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TrainingData) and self.digest == other.digest


def unpacked(result: str) -> NDArray[np.float64]:
    return np.frombuffer(base64.b64decode(result), "<f4").astype(float)


def _packed(rows: Any) -> list[str]:
    return [base64.b64encode(row.numpy().astype("<f4")).decode() for row in rows]


def _query(variant: Variant, item: Sequence[str]) -> "list[tuple[Tokens, int]]":
    """An item is a list of losses to add up. Each is a prompt, an output, how it was written, a span and a sign."""
    from attrspec.models.lm.tokenization import encoder

    encode = encoder(variant.checkpoint).encode
    return [
        (tokens, sign)
        for prompt, output, written, start, end, sign in map(json.loads, item)
        for tokens in encode(Prompt.loads(prompt), output, bool(written)).of_span(start, end)
    ]


@lru_cache(maxsize=1)
def _open(variant: Variant, device: str | None, data: TrainingData, folder: Path | None) -> "tuple[Gradients, Sources]":
    from attrspec.models.gradients.influence import Gradients
    from attrspec.models.gradients.traces import Tracer
    from attrspec.models.lm.tokenization import encoder
    from attrspec.models.lm.weights import audited_model, make_model

    adapted = variant.recipe.lora if variant.recipe else variant.checkpoint.base
    model = make_model(variant, device, folder, merged=False) if adapted else audited_model(variant, device, folder)
    rows = [encoder(variant.checkpoint).learnt([example], data.loss_on) for example in data.examples]
    tracer = Tracer(model, data.layers, data.levelled, folder)
    gradients = Gradients(tracer, (own for row in rows for own in row), folder, (variant, device))
    return gradients, [[own for row in source for own in rows[row]] for source in data.sources]


def _influences(settings: Settings, items: Items, folder: Path | None) -> list[Any]:
    """For each item, its gradient's product with each source's."""
    import torch

    from attrspec.models.gradients.sketches import QUERY_BYTES, Index

    queries: list[Query] = [_query(settings["variant"], item) for item in items]
    gradients, sources = _open(settings["variant"], settings["device"], settings["data"], folder)
    rows, asked = torch.zeros(len(items), len(sources)), [at for at, query in enumerate(queries) if query]
    index = Index(gradients, sources)
    for step in gradients.in_steps(asked, QUERY_BYTES if settings["index"] else 0):
        own = [queries[at] for at in step]
        if settings["index"]:
            rows[step] = index.influences(own, *settings["index"])
        else:
            rows[step] = gradients.products(gradients.directions(own, settings["curved"]), sources)
    return _packed(rows)


def _self_influences(settings: Settings, items: Items, folder: Path | None) -> list[Any]:
    gradients, sources = _open(settings["variant"], settings["device"], settings["data"], folder)
    return _packed([gradients.self_influences(sources)])


def _metagradients(settings: Settings, items: Items, folder: Path | None) -> list[Any]:
    """For each item, its derivative by the weight of each of the recipe's examples."""
    from attrspec.models.gradients.metagradient import metagradients

    losses = [[tokens for tokens, _ in _query(settings["variant"], item)] for item in items]
    return _packed(metagradients(settings["variant"], settings["device"], losses, folder))


INFLUENCES = Task(_influences, version=VERSION, libraries=LIBRARIES, whole=True)
SELF_INFLUENCES = Task(_self_influences, version=VERSION, libraries=LIBRARIES, whole=True)
METAGRADIENTS = Task(_metagradients, version=VERSION, libraries=LIBRARIES, whole=True)
