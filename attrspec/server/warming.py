"""Builds the indexes and loads the models before the first request, by asking about a made-up record."""

from collections.abc import Iterator
from contextlib import contextmanager
from pkgutil import resolve_name

from attrspec.claims.units import Unit
from attrspec.data.corpus import Corpus
from attrspec.data.records import Record, record_fields
from attrspec.data.rows import Row
from attrspec.data.sources import Source
from attrspec.engine.executor import Execution
from attrspec.errors import RunError
from attrspec.scorers.base import Context, Request
from attrspec.server.example import ANSWER, QUESTION, SOURCE, TIME, example
from attrspec.server.plans import live_scorers
from attrspec.spec.design import ScorerUse

_PLACE = "the made-up record"


def warm(execution: Execution) -> None:
    """Raises RunError if a domain or a model cannot be read."""
    spec, standard = execution.spec, {"id": "q1", "input": QUESTION, "output": ANSWER, "time": TIME}
    record = Record("q1", QUESTION, ANSWER, 1, Row(example(spec) | standard, _PLACE))
    with _if_it_suits():
        # Where a record may come without its output, the model is asked for one.
        list(execution.stream([record._replace(pending=bool(spec.model and not record_fields(spec).output))]))
    # A filter may have kept the record from any of the scorers.
    unit = Unit(record, 0, len(ANSWER), SOURCE, question=QUESTION)
    context = Context(spec.origin, execution.jobs, execution.target_model)
    for use in live_scorers(execution.plan):
        # With no cutoff, a model that screens in half precision loads its exact weights.
        exact = [use._replace(cutoff=None)] if "screens" in use.traits else []
        for scorer in (resolve_name(use.declaration.implementation or "")(own, context) for own in [use, *exact]):
            for name in use.domains:
                corpus = _corpus(execution, use, name, record)
                with _if_it_suits(use):
                    scorer.answer([Request(unit, corpus, corpus.rows[:1], name)] if len(corpus.rows) else [])


def _corpus(execution: Execution, use: ScorerUse, name: str, record: Record) -> Corpus:
    domain = execution.domains.open(name)
    if use.declaration.scope != "pair" or use.declaration.plugin or use.declaration.cost != "model":
        with _if_it_suits():
            return domain.view(record).corpus
        return domain.shared or Corpus([])
    return Corpus([Source("1", SOURCE, Row({}, _PLACE))])


@contextmanager
def _if_it_suits(use: ScorerUse | None = None) -> Iterator[None]:
    """The record lacks the fields that are a spec's own, and a plugin may turn it down for any reason."""
    try:
        yield
    except RunError as error:
        if not ((error.place or "").startswith(_PLACE) or (use and use.declaration.plugin)):
            raise
