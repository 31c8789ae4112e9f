"""Calls an installed package's `score(pairs)`, and holds what it gives against its declaration."""

import hashlib
import json
import math
import reprlib
import traceback
from collections.abc import Mapping, Sequence
from functools import cache
from operator import index
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple, SupportsFloat

from pydantic_core import to_json

from attrspec.data.sources import Source
from attrspec.errors import RunError
from attrspec.scorers import base
from attrspec.scorers.base import Context, PairScorer, Score
from attrspec.scorers.job import Items, Settings, Task
from attrspec.spec.design import ScorerUse

_PAIRS_AT_ONCE = 10_000


class Pair(NamedTuple):
    """A unit and a source, as a plugin sees them. Its score may depend on nothing else but its options."""

    claim: str
    source: str
    """The source's text."""
    text: str = ""
    """The unit as it stands in the output."""
    input: str = ""
    """The record's."""
    source_id: str = ""
    metadata: Mapping[str, Any] = {}
    """The source's other fields, as JSON values."""


class _PluginError(Exception):
    """Its text completes a sentence about the scorer."""


class PluginScorer(PairScorer):
    def __init__(self, use: ScorerUse, context: Context) -> None:
        super().__init__(use, context)
        declaration, plugin = use.declaration, use.declaration.plugin
        assert plugin
        self.plugin, self.task = plugin, Task(_scored, 1, (plugin.package,))
        # A package that is being worked on changes under one version.
        code = hashlib.sha256(b"".join(file.read_bytes() for file in sorted(plugin.folder.rglob("*.py"))))
        self.settings = {
            "function": plugin.function,
            "version": plugin.version,
            "code": code.hexdigest(),
            "options": dict(use.options),
            "range": list(declaration.range),
            "binary": declaration.binary,
        }

    def score(self, pairs: Sequence[base.UnitSourcePair]) -> Sequence[Score]:
        sources = {id(source): source for _, source in pairs}
        fields = {key: _metadata(source) for key, source in sources.items()}
        items = [(unit.claim, own.text, unit.text, unit.record.input, own.id, fields[id(own)]) for unit, own in pairs]
        try:
            if self.use.declaration.cost == "model":
                results = self.context.jobs.run(self.task, self.settings, items)
            else:
                batches = (items[start : start + _PAIRS_AT_ONCE] for start in range(0, len(items), _PAIRS_AT_ONCE))
                results = [result for batch in batches for result in _scored(self.settings, batch, None)]
        except _PluginError as error:
            message = f"the scorer `{self.use.name}` of `{self.plugin.package}` {self.plugin.version} {error}"
            help = "this is a fault of that package: mend it, or tell its authors"
            raise RunError(self.context.origin.place(self.use.path), message, help) from error.__cause__
        return [Score(value, [(start, end) for start, end in evidence]) for value, evidence in results]


def _metadata(source: Source) -> str:
    fields = {key: value for key, value in source.row.data.items() if key not in ("id", "text")}
    return to_json(fields, fallback=str, bytes_mode="base64").decode()


def _scored(settings: Settings, items: Items, _: Path | None) -> list[Any]:
    """Scores are vetted here, so that no faulty one is stored."""
    loads = cache(json.loads)
    pairs = tuple(Pair._make((*item[:-1], loads(item[-1]))) for item in items)
    try:
        given = resolve_name(settings["function"])(pairs, **settings["options"])
        scores = list(given) if hasattr(given, "__iter__") and not isinstance(given, Mapping | set) else None
    except (Exception, SystemExit) as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        where = "" if frame.filename == __file__ else f" ({frame.filename}:{frame.lineno})"
        raise _PluginError(f"raised {type(error).__name__}: {error}{where}") from error
    if scores is None:
        raise _PluginError(f"gave {reprlib.repr(given)}, and not a list of scores")
    if len(scores) != len(pairs):
        raise _PluginError(f"gave the wrong number of scores: {len(scores)} for a batch of {len(pairs)}")
    return [_vetted(score, pair, settings) for score, pair in zip(scores, pairs, strict=True)]


def _vetted(score: Any, pair: Pair, settings: Settings) -> Any:
    def fault(what: str) -> _PluginError:
        return _PluginError(f"gave {what}\n  for the source `{pair.source_id}` and the claim {pair.claim[:80]!r}")

    (low, high), (value, evidence) = settings["range"], score if isinstance(score, Score) else (score, ())
    try:
        number = float(value) if isinstance(value, SupportsFloat) else math.nan
        spans = [(index(start), index(end)) for start, end in evidence]
    except (TypeError, ValueError, OverflowError, RuntimeError):
        raise fault(f"{reprlib.repr(score)}, which is not a number with spans of whole numbers") from None
    if not math.isfinite(number):
        raise fault(f"{reprlib.repr(value)}, which is not a finite number")
    if not (number in (0, 1) if settings["binary"] else low <= number <= high):
        raise fault(f"{number!r}, and declares scores of {low:g} {'or' if settings['binary'] else 'to'} {high:g}")
    if not all(0 <= start <= end <= len(pair.source) for start, end in spans):
        raise fault(f"the evidence {reprlib.repr(spans)}, in a text of {len(pair.source)} characters")
    return number, spans
