"""Judges each unit's citations as ALCE does (Gao, Yen, Yu and Chen, 2023)."""

import math
import random
from collections.abc import Iterable, Sequence
from itertools import groupby, islice
from typing import NamedTuple, TypeAlias

from attrspec.data.corpus import Corpus
from attrspec.data.sources import JOINT
from attrspec.engine.executor import BATCH_UNITS, Execution, UnitOutcome
from attrspec.engine.pairs import ScoredPair, combine
from attrspec.evaluation.oracle import OracleJudge
from attrspec.scorers.base import Request
from attrspec.store.spool import Spool
from attrspec.syntax.expressions import Expr

_Team: TypeAlias = tuple[int, tuple[int, ...]]
"""A unit's number, and the places of some of its citations."""


class CitationVerdict(NamedTuple):
    citations: int
    supported: bool
    """Whether they support the unit together."""
    precise: int
    """If they do, those that support it alone, or without which the others do not."""


class Citing(NamedTuple):
    oracle: OracleJudge
    units: Sequence[CitationVerdict | None]
    """By the unit's number. None for one that the oracle did not judge."""


def judge_citations(execution: Execution, expr: Expr, outcomes: Iterable[UnitOutcome]) -> Citing:
    """`outcomes` are all of the run's, and can be read more than once."""
    facts = execution.plan.design.facts[expr]
    assert facts.oracle
    oracle, remaining = OracleJudge(facts.oracle, execution), iter(outcomes)
    units = Spool[CitationVerdict | None]((), list, lambda page: [own and CitationVerdict(*own) for own in page])
    of_sample = _judged(oracle, expr, _sample(outcomes, expr, facts.domains, oracle)) if oracle.sample else None
    while batch := list(islice(remaining, None if execution.plan.has_barrier else BATCH_UNITS)):
        judged = _judged(oracle, expr, batch) if of_sample is None else of_sample
        units.extend(judged.get(outcome.number) for outcome in batch)
    return Citing(oracle, units)


def _judged(oracle: OracleJudge, expr: Expr, outcomes: Iterable[UnitOutcome]) -> dict[int, CitationVerdict]:
    domains = oracle.execution.plan.design.facts[expr].domains
    chosen = {outcome.number: outcome for outcome in outcomes}
    cited = {number: _citations(outcome, expr, domains) for number, outcome in chosen.items()}
    backs: dict[_Team, bool | None] = {}

    def ask(teams: Iterable[_Team]) -> None:
        new = [team for team in dict.fromkeys(teams) if team not in backs]
        pairs = ([pair for at in places for pair in cited[number][at]] for number, places in new)
        requests = [_requests(oracle, chosen[team[0]], own) for team, own in zip(new, pairs, strict=True)]
        answers = oracle.ask([request for own in requests for request in own])
        for team, own in zip(new, requests, strict=True):
            values = [value for _ in own for value in next(answers)]
            backs[team] = True if 1 in values else None if any(map(math.isnan, values)) else False

    def others(number: int, left_out: int | None = None) -> _Team:
        return number, tuple(at for at in range(len(cited[number])) if at != left_out)

    sound = [number for number, own in chosen.items() if all(c.status != "unknown" for c in own.unit.citations)]
    ask(map(others, sound))
    singles = [(number, at) for number in sound if backs[others(number)] for at in range(len(cited[number]))]
    ask((number, (at,)) for number, at in singles)
    ask(others(number, at) for number, at in singles if not backs[number, (at,)])

    units = {}
    for number in chosen:
        supported, count = backs.get(others(number), False), len(cited[number])
        # A citation is idle if it does not support the unit alone, and the others do without it.
        idle = [
            None if (alone := backs[number, (at,)]) is None else not alone and backs[others(number, at)]
            for at in range(count if supported else 0)
        ]
        if supported is not None and None not in idle:
            units[number] = CitationVerdict(count, supported, idle.count(False))
    return units


def _citations(outcome: UnitOutcome, expr: Expr, domains: Sequence[str]) -> list[list[ScoredPair]]:
    """The pairs of each distinct citation: a document's passages, or none if it names nothing that can be read."""
    pairs = combine(expr, outcome.sets).values()
    found: dict[object, list[ScoredPair]] = {}
    for citation in outcome.unit.citations:
        if citation.status == "unknown":
            found[citation] = []
        elif citation.domain in domains:
            named = (pair for pair in pairs if citation.source in (pair.source.id, *pair.source.documents))
            own = [pair for pair in named if pair.domain == citation.domain]
            if own or citation.status != "found":
                own.sort(key=lambda pair: pair.source.offset or 0)
                found[citation.domain, citation.source] = [pair for pair in own if pair.source.text.strip()]
    return list(found.values())


def _sample(
    outcomes: Iterable[UnitOutcome], expr: Expr, domains: Sequence[str], oracle: OracleJudge
) -> list[UnitOutcome]:
    """Whole records, for ALCE takes the mean over them, until they hold the sample's number of citations."""

    def records() -> Iterable[Iterable[UnitOutcome]]:
        return (own for _, own in groupby(outcomes, lambda outcome: outcome.unit.record.id))

    sizes = [sum(len(_citations(outcome, expr, domains)) for outcome in own) for own in records()]
    left, chosen = oracle.sample or 0, set[int]()
    if left >= sum(sizes):
        return list(outcomes)
    for at in random.Random(oracle.seed).sample(range(len(sizes)), len(sizes)):
        chosen.update([at] * (left > 0))
        left -= sizes[at]
    return [outcome for at, own in enumerate(records()) if at in chosen for outcome in own]


def _requests(oracle: OracleJudge, outcome: UnitOutcome, pairs: Sequence[ScoredPair]) -> list[Request]:
    """An oracle that reads text is given the sources as one. For any other, they support a unit if one does."""
    if len(pairs) > 1 and not oracle.table and oracle.use.declaration.family == "corroborative":
        together = Corpus([pairs[0].source._replace(text=JOINT.join(pair.source.text for pair in pairs), seams=())])
        return [Request(outcome.unit, together, together.rows, pairs[0].domain)]
    return [Request(outcome.unit, pair.corpus, pair.corpus.rows[[pair.row]], pair.domain) for pair in pairs]
