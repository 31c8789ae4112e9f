"""Streams records through a plan's stages, a batch of units at a time."""

import math
import re
import time
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import count, pairwise
from pkgutil import resolve_name
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from attrspec.claims.citations.resolving import catalogue_of
from attrspec.claims.units import Unit, cut
from attrspec.data.domains import Domains, View
from attrspec.data.records import Record
from attrspec.data.values import as_text
from attrspec.engine.candidates import Candidates, best, from_pairs, unranked
from attrspec.engine.decontextualizer import Decontextualizer
from attrspec.engine.generation import with_outputs
from attrspec.engine.job_runner import Jobs
from attrspec.engine.pairs import PairKey, PairSet, ScoredPair, ScoreTable, combine
from attrspec.engine.plan import Combine, Evaluate, Gather, Plan, Rank, Stage, Within
from attrspec.engine.progress import Progress
from attrspec.engine.ranking import Ranker
from attrspec.engine.segmenter import Segmenter
from attrspec.models.lm.variants import CONTEXTS_KEPT
from attrspec.scorers.assistant_model import Asker
from attrspec.scorers.base import BaseScorer, Context, Request, SparseScorer
from attrspec.scorers.label_table import Label, LabelTable
from attrspec.scorers.labels import Labels
from attrspec.scorers.target_model import TargetModel
from attrspec.spec.design import ScorerUse
from attrspec.spec.facts import id_space
from attrspec.store.spool import spool_of
from attrspec.syntax.expressions import Expr

# A batch ends at either limit. The first is enough to fill a model's batches; the second bounds memory.
BATCH_UNITS = 256
BATCH_PAIRS = 4_000_000

_WORD_CHARACTER = re.compile(r"[^\W_]")


class UnitOutcome(NamedTuple):
    unit: Unit
    sets: dict[str, PairSet]
    tables: dict[str, ScoreTable]
    views: Mapping[str, View]
    number: int
    """Its place among the run's units."""


class Visit(NamedTuple):
    """What a run made of one record."""

    id: str
    units: int
    silent: bool
    """Whether all of its text was skipped as no claim."""
    refusals: int
    """Those beside its claims."""
    sourced: Collection[str]
    """The domains in which it had a source to search."""
    fields: Mapping[str, str]
    """The values by which records are grouped. A missing one is empty."""
    cut_off: bool
    """Whether its generated output stopped at the token limit."""
    has_words: bool
    """Whether a unit has a letter or a digit, and so is more than a placeholder such as "..."."""
    has_citations: bool


class Mismatch(NamedTuple):
    """A sign that the spec was written for other data, so that a set's pairs show nothing."""

    reason: str
    remedy: str


class _Work(NamedTuple):
    outcome: UnitOutcome
    candidates: list[Candidates]
    """Those of the set that is being computed."""


class Execution:
    """One run. Its attributes describe what has been streamed so far."""

    def __init__(
        self, plan: Plan, domains: Domains, jobs: Jobs, progress: Progress, by: Collection[str] = (), shift: int = 0
    ) -> None:
        """`by` are further fields to group the records by, and `shift` is added to every seed."""
        self.plan, self.domains, self.jobs, self.progress = plan, domains, jobs, progress
        self.spec = plan.design.spec
        self.spaces = {name: repr(id_space(self.spec, name)) for name in plan.domains}
        domains.watch = progress.say
        self.searched = {name: domains.open(name) for name in plan.domains}
        self.target_model = TargetModel(self.spec, domains, jobs, shift) if self.spec.model else None
        self.segmenter = Segmenter(plan.design, self.searched)
        self.fields = [*plan.fields, *by]
        self.visits = spool_of(Visit)
        self.labels: list[LabelTable] = []
        units, self.decontextualizer = self.spec.units, None
        if units.model or units.endpoint:
            self.decontextualizer = Decontextualizer(
                Asker(units.model, units.endpoint, ("units",), self.spec.origin, jobs)
            )
        self.outputs: dict[str, tuple[str, str]] = {}
        """The input and output of each record whose output the run made."""
        self.records = 0
        self.without_units: list[str] = []
        """The records that have nothing in them, not even text to skip."""
        self.with_sources: Counter[str] = Counter()
        """For each domain, the records with units that had a source to search."""
        self.seconds: dict[str, float] = defaultdict(float)
        """For each set."""
        self._unseen_fields = {name: set(domain.optional_record_fields) for name, domain in self.searched.items()}
        """For each domain, the fields that its `where` tests with `has` and that no record has given so far."""
        self._scorers = {
            stage.set: self._scorer(stage.evaluator) for stage in plan.stages if isinstance(stage, Evaluate)
        }
        self.oracles = {use.path: self._scorer(use) for use in plan.oracles}
        self._rankers = {
            stage.ranking.path: Ranker(stage.ranking, self._scorer, self.spec.origin.place(stage.ranking.path))
            for stage in plan.stages
            if isinstance(stage, Rank)
        }
        self._most_held: dict[str, float] = defaultdict(float)
        """For each domain, how many of its sources a unit can keep in memory while its batch is computed."""
        for stage, following in pairwise(plan.stages):
            if isinstance(stage, Gather):
                self._most_held[stage.domain] = max(self._most_held[stage.domain], self._holds(following))

    def stream(self, records: Iterable[Record]) -> Iterator[UnitOutcome]:
        batch: list[_Work] = []
        pairs, shown = 0.0, 0
        numbers = count()
        barrier, most_records = self.plan.has_barrier, CONTEXTS_KEPT if self.plan.screens_contexts else math.inf
        for record in with_outputs(records, self.target_model) if self.target_model else records:
            self.records += 1
            if record.written:
                self.outputs[record.id] = record.input, record.output
            units, views = self._visit(record)
            held = sum(min(len(view.rows), self._most_held[name]) for name, view in views.items())
            pairs += sum(len(rows) for corpus, rows in views.values() if units and rows is not corpus.rows)
            for unit in units:
                if not barrier and (
                    len(batch) >= BATCH_UNITS or pairs >= BATCH_PAIRS or self.records - shown > most_records
                ):
                    yield from self._compute(batch)
                    self.progress.records(self.records - 1 - shown)
                    batch, pairs, shown = [], 0, self.records - 1
                batch.append(_Work(UnitOutcome(unit, {}, {}, views, next(numbers)), []))
                pairs += held
        yield from self._compute(batch)
        self.progress.records(self.records - shown)

    def mismatch(self, expr: Expr) -> Mismatch | None:
        """After the last record, return why nothing can be concluded from a set's pairs, if that is so."""
        design = self.plan.design
        for name in design.domains_read(expr):
            if unseen := self._unseen_fields[name]:
                field = min(unseen, key=str)
                return Mismatch(
                    f"the `where` of `{name}` tests `{field}`, which no {field.text} has",
                    f"correct the field's name, or give one {field.text} that field, even if it is blank",
                )
        for name in sorted(design.facts[expr].reads):
            scorer = self._scorers.get(name)
            if isinstance(scorer, Labels) and not scorer.table.has_matched:
                return Mismatch(
                    f"no label in the table of `{name}` names a unit and a source of this run",
                    "label these records, or correct the table's `record`, `source`, `start` and `end`",
                )
        return None

    def key(self, pair: ScoredPair) -> PairKey:
        return self.spaces[pair.domain], pair.source.id

    def reaching(self, table: ScoreTable, cutoff: float) -> PairSet:
        return {self.key(pair): pair for pair in table.pairs if pair.score >= cutoff and not table.untested}

    def first_relevance(self, sets: Collection[str], request: Request) -> NDArray[np.float64]:
        """The φ by which one of these sets ranked the request's whole domain, or 1 if none did."""
        for found in self.plan.design.judged:
            if found.name in sets and found.scope == request.domain and found.rankings:
                return next(self._rankers[found.rankings[0].path].relevance([request]))
        return np.ones(len(request.rows))

    def _holds(self, stage: Stage) -> float:
        if isinstance(stage, Rank) and not self._rankers[stage.ranking.path].batched:
            return stage.ranking.top or math.inf
        return 0 if isinstance(stage, Evaluate) and self._searcher(stage) else math.inf

    def _searcher(self, stage: Evaluate) -> SparseScorer | None:
        scorer = self._scorers[stage.set]
        return scorer if isinstance(scorer, SparseScorer) and (stage.evaluator.cutoff or 0) > 0 else None

    def _visit(self, record: Record) -> tuple[list[Unit], dict[str, View]]:
        blank = not record.output.strip() and not cut(record, self.spec.units, skips=False).units
        views = {} if blank else {name: domain.view(record) for name, domain in self.searched.items()}
        before = len(self.segmenter.skipped)
        units = [] if blank else self.segmenter.units_of(record, views)
        skipped = self.segmenter.skipped[before:]
        if not units and (blank or not self.segmenter.skips):
            self.without_units.append(record.id)
        sourced = [name for name, (corpus, rows) in views.items() if units and corpus.any_text(rows)]
        self.with_sources.update(sourced)
        refusals = sum(span.reason == "refusal" for span in skipped) if units else 0
        fields = {own: record.row.read(own, as_text).strip() if record.row.has(own) else "" for own in self.fields}
        silent = bool(skipped) and not units
        has_words = any(_WORD_CHARACTER.search(unit.claim) for unit in units)
        has_citations = any(unit.citations for unit in units)
        self.visits.append(
            Visit(record.id, len(units), silent, refusals, sourced, fields, record.cut_off, has_words, has_citations)
        )
        for name, unseen in self._unseen_fields.items():
            if unseen:
                unseen -= self.searched[name].fields_given(unseen, record, read_sources=not blank)
        for table in self.labels:
            table.admit(record.id, units, lambda label: self._has_source(label, record, views))
        return units, views

    def _has_source(self, label: Label, record: Record, views: Mapping[str, View]) -> bool:
        """Also if `where` leaves it out."""
        named = {name: domain for name, domain in self.searched.items() if label.domain in (None, name)}
        if any(label.source in views[name].corpus.row_of for name in named.keys() & views.keys()):
            return True
        whole = (own for own in named.values() if views and not (own.domain.split or own.domain.group_by))
        return any(label.source in catalogue_of(domain, record).ids for domain in whole)

    def _scorer(self, use: ScorerUse) -> BaseScorer:
        scorer: BaseScorer = resolve_name(use.declaration.implementation or "")(
            use, Context(self.spec.origin, self.jobs, self.target_model)
        )
        self.labels += [scorer.table] if isinstance(scorer, Labels) else []
        return scorer

    def _compute(self, batch: list[_Work]) -> list[UnitOutcome]:
        if self.decontextualizer:
            self.progress.stage = "claims"
            units = self.decontextualizer.reworded([work.outcome.unit for work in batch])
            batch = [
                own._replace(outcome=own.outcome._replace(unit=unit)) for own, unit in zip(batch, units, strict=True)
            ]
        for stage in self.plan.stages:
            self.progress.stage, started = stage.set, time.perf_counter()
            match stage:
                case Gather():
                    for work in batch:
                        work.candidates[:] = [unranked(stage.domain, *work.outcome.views[stage.domain])]
                case Combine():
                    for work in batch:
                        work.outcome.sets[stage.set] = combine(stage.expression, work.outcome.sets)
                case Within():
                    for work in batch:
                        work.candidates[:] = from_pairs(combine(stage.expression, work.outcome.sets))
                case Rank():
                    self._rank(stage, batch)
                case Evaluate():
                    self._judge(stage, batch)
            self.seconds[stage.set] += time.perf_counter() - started
        self.progress.stage = ""
        return [work.outcome for work in batch]

    def _rank(self, stage: Rank, batch: list[_Work]) -> None:
        ranking = stage.ranking
        relevance = self._rankers[ranking.path].relevance(_requests(batch))
        for work in batch:
            parts = [part._replace(relevance=next(relevance)) for part in work.candidates if len(part.rows)]
            work.candidates[:] = best(parts, ranking.min, ranking.top)

    def _judge(self, stage: Evaluate, batch: list[_Work]) -> None:
        use = stage.evaluator
        assert use.cutoff is not None
        searcher = self._searcher(stage)
        answers = iter([] if searcher else self._scorers[stage.set].answer(_requests(batch)))
        # A search of a whole domain scores nearly everything 0. Those pairs are counted, not listed.
        sparse = use.declaration.scope == "domain" and use.cutoff > 0
        for work in batch:
            pairs: list[ScoredPair] = []
            untested = ""
            for domain, corpus, rows, relevance in (part for part in work.candidates if len(part.rows)):
                if searcher:
                    for row, hit in searcher.search(Request(work.outcome.unit, corpus, rows, domain)).items():
                        phi = relevance.item(rows.searchsorted(row))
                        pairs.append(ScoredPair(domain, corpus, row, hit.value, phi, hit.evidence, {}))
                    continue
                values, evidence, details, doubt = next(answers)
                untested = untested or doubt
                listed = np.flatnonzero(values) if sparse else slice(None)
                for row, score, phi in zip(*(own[listed].tolist() for own in (rows, values, relevance)), strict=True):
                    pairs.append(
                        ScoredPair(domain, corpus, row, score, phi, evidence.get(row, ()), details.get(row, {}))
                    )
            scored = sum(len(part.rows) for part in work.candidates)
            # NaN is how a scorer says that it could not score a pair.
            known = [pair for pair in pairs if not math.isnan(pair.score)] if untested else pairs
            work.outcome.tables[stage.set] = ScoreTable(known, scored - len(pairs), untested)
            work.outcome.sets[stage.set] = self.reaching(work.outcome.tables[stage.set], use.cutoff)


def _requests(batch: list[_Work]) -> list[Request]:
    parts = ((work.outcome.unit, part) for work in batch for part in work.candidates)
    return [Request(unit, part.corpus, part.rows, part.domain) for unit, part in parts if len(part.rows)]
