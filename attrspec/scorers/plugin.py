"""Runs a scorer from an installed package, and checks what its `score(pairs)` returns against its declaration."""

import json
import math
import reprlib
import traceback
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from operator import index
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple, SupportsFloat

from pydantic_core import to_json

from attrspec.cost.meter import CostMeter, token_count
from attrspec.data.sources import Source
from attrspec.errors import RunError
from attrspec.scorers.base import PairScorer, Score, ScorerContext, UnitSourcePair
from attrspec.scorers.job import Job, JobCall
from attrspec.spec.design import ScorerUse
from attrspec.store.checksums import source_hash

_PAIRS_AT_ONCE = 10_000


class Pair(NamedTuple):
    """A unit and a source, as a plugin sees them. A score may depend only on these fields and the plugin's options."""

    claim: str
    source: str
    """The source's text."""
    text: str = ""
    """The unit as it appears in the output."""
    input: str = ""
    """The record's input."""
    source_id: str = ""
    metadata: Mapping[str, Any] = {}
    """The source's other fields, as JSON values."""


class _PluginItem(NamedTuple):
    """A `Pair` with its metadata as JSON text, so that a source's is serialized once for all of its pairs."""

    claim: str
    source: str
    text: str
    input: str
    source_id: str
    metadata: str


class _PluginError(Exception):
    """A plugin misbehaved. The message completes a sentence that starts with the scorer's name."""


@dataclass(frozen=True)
class PluginScores(Job[_PluginItem, Score]):
    """Calls the plugin. Scores are validated here, so that no invalid one is cached."""

    name: str
    function: str
    package_version: str
    code_hash: str
    """A package that is under development changes without a new version."""
    options: Mapping[str, Any]
    score_range: Sequence[float]
    binary: bool
    libraries: tuple[str, ...]

    version = 1

    def run(self, items: Sequence[_PluginItem], folder: Path | None) -> list[Score]:
        loads = cache(json.loads)
        pairs = tuple(Pair._make((*item[:-1], loads(item.metadata))) for item in items)
        try:
            returned = resolve_name(self.function)(pairs, **self.options)
            is_sequence = hasattr(returned, "__iter__") and not isinstance(returned, Mapping | set)
            scores = list(returned) if is_sequence else None
        except (Exception, SystemExit) as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            where = "" if frame.filename == __file__ else f" ({frame.filename}:{frame.lineno})"
            raise _PluginError(f"raised {type(error).__name__}: {error}{where}") from error
        if scores is None:
            raise _PluginError(f"gave {reprlib.repr(returned)}, and not a list of scores")
        if len(scores) != len(pairs):
            raise _PluginError(f"gave the wrong number of scores: {len(scores)} for a batch of {len(pairs)}")
        return list(map(self._validated, scores, pairs))

    def cost(self, items: Sequence[_PluginItem], folder: Path | None, meter: CostMeter) -> None:
        """Nothing is known about a plugin's model, so one of BERT-base's size is assumed to read each pair."""
        meter.assume(f"`{self.name}` is priced by its declared cost, `model`")
        meter.encode(None, [token_count(item.claim, item.source) for item in items])

    def from_json(self, value: Any) -> Score:
        return Score(value[0], [(start, end) for start, end in value[1]])

    def _validated(self, score: Any, pair: Pair) -> Score:
        def invalid(what: str) -> _PluginError:
            return _PluginError(f"gave {what}\n  for the source `{pair.source_id}` and the claim {pair.claim[:80]!r}")

        (low, high), (value, evidence) = self.score_range, score[:2] if isinstance(score, Score) else (score, ())
        try:
            number = float(value) if isinstance(value, SupportsFloat) else math.nan
            spans = [(index(start), index(end)) for start, end in evidence]
        except (TypeError, ValueError, OverflowError, RuntimeError):
            raise invalid(f"{reprlib.repr(score)}, which is not a number with spans of whole numbers") from None
        if not math.isfinite(number):
            raise invalid(f"{reprlib.repr(value)}, which is not a finite number")
        if not (number in (0, 1) if self.binary else low <= number <= high):
            raise invalid(f"{number!r}, and declares scores of {low:g} {'or' if self.binary else 'to'} {high:g}")
        if not all(0 <= start <= end <= len(pair.source) for start, end in spans):
            raise invalid(f"the evidence {reprlib.repr(spans)}, in a text of {len(pair.source)} characters")
        return Score(number, spans)


class PluginScorer(PairScorer):
    """A plugin that declares `cost: model` runs as a job, and is cached. Any other is called directly."""

    def __init__(self, use: ScorerUse, context: ScorerContext) -> None:
        super().__init__(use, context)
        declaration, plugin = use.declaration, use.declaration.plugin
        assert plugin
        self.plugin = plugin
        self.job = PluginScores(
            name=use.name,
            function=plugin.function,
            package_version=plugin.version,
            code_hash=source_hash(plugin.folder),
            options=dict(use.options),
            score_range=tuple(declaration.range),
            binary=declaration.binary,
            libraries=(plugin.package,),
        )

    def score(self, pairs: Sequence[UnitSourcePair]) -> Sequence[Score]:
        sources = {id(source): source for _, source in pairs}
        metadata = {key: _metadata(source) for key, source in sources.items()}
        items = [
            _PluginItem(unit.claim, source.text, unit.text, unit.record.input, source.id, metadata[id(source)])
            for unit, source in pairs
        ]
        try:
            if self.use.declaration.cost == "model":
                return self.context.jobs.run(JobCall(self.job, items))
            batches = (items[start : start + _PAIRS_AT_ONCE] for start in range(0, len(items), _PAIRS_AT_ONCE))
            return [score for batch in batches for score in self.job.run(batch, None)]
        except _PluginError as error:
            message = f"the scorer `{self.use.name}` of `{self.plugin.package}` {self.plugin.version} {error}"
            help = "this is a bug in that package: fix it, or tell its authors"
            raise RunError(self.context.origin.place(self.use.path), message, help) from error.__cause__


def _metadata(source: Source) -> str:
    fields = {key: value for key, value in source.row.data.items() if key not in ("id", "text")}
    return to_json(fields, fallback=str, bytes_mode="base64").decode()
