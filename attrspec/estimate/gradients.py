"""What gradients over training data cost."""

import json
import math
from collections.abc import Sequence
from pathlib import Path

from attrspec.estimate.meter import BATCH_TOKENS, CostMeter, example_tokens, prompt_text, tokens
from attrspec.estimate.shapes import ATTENTION_SIDES, Shape
from attrspec.models.gradients.budgets import FIT_TOKENS, LEADERS, SNAPSHOTS, WORKING_BYTES
from attrspec.scorers.job import Items, Settings

# An eigendecomposition takes as long as a product with this many times the cube of the matrix's side.
_EIGEN_CUBES = 15
_TRAININGS_A_DERIVATIVE = 4


def fit(meter: CostMeter, shape: Shape, rows: Sequence[float]) -> None:
    """The curvature, from rows of these lengths."""
    sample = rows[:: math.ceil(sum(rows) / FIT_TOKENS) or 1]
    squares, cubes = (shape.layers * sum(side**power for side in shape.sides) for power in (2, 3))
    read(meter, shape, sample, rotated=True)
    meter.compute(sum(sample) * squares, half=True)
    meter.compute(_EIGEN_CUBES * cubes)
    meter.hold(6 * squares + 4 * shape.active)


def read(meter: CostMeter, shape: Shape, rows: Sequence[float], rotated: bool = False) -> None:
    """Each row's own gradient, which passes through the memory a few times."""
    count, squares = sum(rows), shape.layers * sum(side**2 for side in shape.sides)
    batches = math.ceil(count / BATCH_TOKENS)
    meter.backward(shape, count, batches, length=count / len(rows), logits=count, of_weights=False)
    meter.compute(2 * count * (shape.active + rotated * squares), 8 * shape.active * len(rows), half=True)


def products(meter: CostMeter, shape: Shape, queries: Sequence[float], rows: Sequence[float], share: float = 1) -> None:
    """Each step takes as many queries as there is memory for, and reads this share of the rows."""
    step = max(1, WORKING_BYTES // (2 * shape.active))
    read(meter, shape, queries, rotated=True)
    meter.compute(2 * len(queries) * shape.active * (2 * max(shape.sides) + share * len(rows)), half=True)
    with meter.times(share * math.ceil(len(queries) / step)):
        read(meter, shape, rows)
    meter.hold(2 * shape.active * min(len(queries), step))


def influences(meter: CostMeter, settings: Settings, items: Items, folder: Path | None) -> None:
    shape, rows = _opened(meter, settings, folder, settings["curved"])
    queries = [tokens(prompt_text(own[0]), own[1]) for item in items for own in map(json.loads, item)]
    if settings["index"] and meter.first(("index", settings["variant"], settings["data"])):
        read(meter, shape, rows, rotated=True)
    if queries:
        share = min(1, LEADERS**2 / len(rows)) if settings["index"] else 1
        products(meter, shape, queries, rows, share)


def self_influences(meter: CostMeter, settings: Settings, items: Items, folder: Path | None) -> None:
    read(meter, *_opened(meter, settings, folder, curved=True), rotated=True)


def metagradients(meter: CostMeter, settings: Settings, items: Items, folder: Path | None) -> None:
    shape = meter.load(settings["variant"].checkpoint, stays=False)
    meter.train(settings["variant"], _TRAININGS_A_DERIVATIVE * len(items))
    # The training's state, the derivatives by that, and snapshots of it, which a CPU keeps on disk.
    state = 0 if settings["variant"].recipe.lora else 12 * shape.parameters
    meter.hold(4 * state + (meter.machine.device != "cpu") * min(4 * WORKING_BYTES, SNAPSHOTS * state))


def _opened(meter: CostMeter, settings: Settings, folder: Path | None, curved: bool) -> tuple[Shape, list[float]]:
    shape, rows = meter.model(settings["variant"], True, folder), list(map(example_tokens, settings["data"].examples))
    sides = {"attention": shape.sides[:ATTENTION_SIDES], "mlp": shape.sides[ATTENTION_SIDES:]}
    shape = shape._replace(sides=sides.get(settings["data"].layers or "mlp", shape.sides))
    if curved and meter.first(("curvature", settings["variant"], settings["data"])):
        meter.assume("the cache holds neither the curvature nor a gradient index")
        fit(meter, shape, rows)
    return shape, rows
