"""Judges each unit's citations as ALCE does (Gao, Yen, Yu and Chen, 2023)."""

import math
import random
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from attrspec.data.corpus import Corpus
from attrspec.data.sources import Source, group_source
from attrspec.engine.context import RunContext
from attrspec.engine.executor import BATCH_UNITS
from attrspec.engine.result_store import ResultStore
from attrspec.engine.results import Entry, combine
from attrspec.evaluation.oracle import OracleJudge, OracleUnit, oracle_units
from attrspec.scorers.base import Request
from attrspec.store.spool import Spool
from attrspec.syntax.expressions import Expr


class CitationVerdict(NamedTuple):
    """What the oracle said about one unit's citations."""

    citations: int
    supported: bool
    """Whether the citations together support the unit."""
    precise: int
    """In a supported unit, the citations that support it alone, or without which the others do not."""


class CitationAudit(NamedTuple):
    oracle: OracleJudge
    verdicts: Sequence[CitationVerdict | None]
    """By unit number. It is None for a unit that the oracle did not judge."""


class _Subset(NamedTuple):
    """Some of one unit's citations."""

    unit: int
    citations: tuple[int, ...]


def judge_citations(context: RunContext, expr: Expr, store: ResultStore) -> CitationAudit:
    """Ask the expression's oracle about the citations of all records, or of a sample if the spec sets a size."""
    use = context.design.facts[expr].oracle
    assert use
    oracle = OracleJudge(use, context)
    verdicts = Spool[CitationVerdict | None](decode=lambda page: [row and CitationVerdict(*row) for row in page])
    if oracle.sample:
        sampled = _verdicts(oracle, expr, _sample(oracle, expr, store))
        verdicts.extend(map(sampled.get, range(len(store.units))))
    else:
        remaining = oracle_units(context, store)
        while batch := list(islice(remaining, None if context.plan.has_barrier else BATCH_UNITS)):
            judged = _verdicts(oracle, expr, batch)
            verdicts.extend(judged.get(unit.number) for unit in batch)
    return CitationAudit(oracle, verdicts)


def _verdicts(oracle: OracleJudge, expr: Expr, batch: Iterable[OracleUnit]) -> dict[int, CitationVerdict]:
    """Return the verdicts by unit number, without the units that the oracle could not judge."""
    units = {unit.number: unit for unit in batch}
    cited = {number: _citations(oracle, expr, unit) for number, unit in units.items()}
    supports: dict[_Subset, bool | None] = {}

    def ask(subsets: Iterable[_Subset]) -> None:
        requests = {
            subset: _requests(oracle, units[subset.unit], [cited[subset.unit][index] for index in subset.citations])
            for subset in subsets
            if subset not in supports
        }
        answers = oracle.ask([request for group in requests.values() for request in group])
        for subset, group in requests.items():
            values = [value for _ in group for value in next(answers)]
            supports[subset] = True if 1 in values else None if any(map(math.isnan, values)) else False

    def together(number: int, without: int | None = None) -> _Subset:
        return _Subset(number, tuple(index for index in range(len(cited[number])) if index != without))

    def alone(number: int, index: int) -> _Subset:
        return _Subset(number, (index,))

    def is_redundant(number: int, index: int) -> bool | None:
        """Return whether the citation does not support the unit alone, and the others do without it."""
        suffices = supports[alone(number, index)]
        return None if suffices is None else not suffices and supports[together(number, without=index)]

    resolved = [number for number, unit in units.items() if not unit.result.markers("unknown")]
    ask(map(together, resolved))
    singles = [
        (number, index) for number in resolved if supports[together(number)] for index in range(len(cited[number]))
    ]
    ask(alone(number, index) for number, index in singles)
    ask(together(number, without=index) for number, index in singles if not supports[alone(number, index)])

    verdicts = {}
    for number in units:
        supported, count = supports.get(together(number), False), len(cited[number])
        redundant = [is_redundant(number, index) for index in range(count if supported else 0)]
        if supported is not None and None not in redundant:
            verdicts[number] = CitationVerdict(count, supported, precise=redundant.count(False))
    return verdicts


def _citations(oracle: OracleJudge, expr: Expr, unit: OracleUnit) -> list[list[Entry]]:
    """Return the pairs of each distinct citation: a document's passages, or none if it names nothing readable."""
    domains, entries = oracle.context.design.facts[expr].domains, combine(expr, unit.result.sets)
    by_citation: dict[object, list[Entry]] = {}
    for citation in unit.result.citations:
        if citation.status == "unknown":
            by_citation[citation] = []
        elif citation.domain in domains:
            passages = [
                entry
                for entry in entries
                if entry.domain == citation.domain
                and citation.source in (entry.source, *_source(unit, entry).documents)
            ]
            if passages or citation.status != "found":
                passages.sort(key=lambda entry: (entry.offset or 0, entry.row))
                by_citation[citation.domain, citation.source] = [
                    entry for entry in passages if entry.source_text.strip()
                ]
    return list(by_citation.values())


def _sample(oracle: OracleJudge, expr: Expr, store: ResultStore) -> list[OracleUnit]:
    """Draw records until they have the sample's number of citations. Records are whole, as ALCE averages over them."""
    context = oracle.context
    sizes = [
        sum(len(_citations(oracle, expr, unit)) for unit in oracle_units(context, [record]))
        for record in store
        if record.units
    ]
    remaining = oracle.sample or 0
    if remaining >= sum(sizes):
        return list(oracle_units(context, store))
    drawn = set()
    for index in random.Random(oracle.seed).sample(range(len(sizes)), len(sizes)):
        if remaining <= 0:
            break
        drawn.add(index)
        remaining -= sizes[index]
    with_units = (record for record in store if record.units)
    return list(oracle_units(context, (record for index, record in enumerate(with_units) if index in drawn)))


def _requests(oracle: OracleJudge, unit: OracleUnit, citations: Iterable[list[Entry]]) -> list[Request]:
    """Return one request with the sources joined for an oracle that reads text, and else one for each source."""
    entries = [entry for passages in citations for entry in passages]
    if len(entries) > 1 and not oracle.table and oracle.use.declaration.family == "corroborative":
        members = [_source(unit, entry) for entry in entries]
        whole = group_source(members[0].id, members)._replace(member_starts=(), context=members[0].context)
        joined = Corpus([whole])
        return [Request(unit.unit, joined, joined.rows, entries[0].domain)]
    corpora = {name: view.corpus for name, view in unit.views.items()}
    return [
        Request(unit.unit, corpora[entry.domain], corpora[entry.domain].rows[[entry.row]], entry.domain)
        for entry in entries
    ]


def _source(unit: OracleUnit, entry: Entry) -> Source:
    return unit.views[entry.domain].corpus.sources[entry.row]
