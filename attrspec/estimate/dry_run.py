"""Goes through a run with no model, and counts."""

import time
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from typing import Any

from attrspec.data.domains import Domains
from attrspec.data.records import Record
from attrspec.engine.executor import Execution, UnitOutcome
from attrspec.engine.pairs import combine
from attrspec.engine.plan import Evaluate, Plan, Rank, Within
from attrspec.estimate.dry_jobs import DryJobs
from attrspec.estimate.stand_in import StandIn
from attrspec.evaluation.audit import audit
from attrspec.evaluation.citation_quality import judge_citations
from attrspec.evaluation.driver import SHIFTS
from attrspec.scorers.base import BaseScorer, Context
from attrspec.spec.design import ScorerUse


class DryRun(Execution):
    """Work is charged to the path of its scorer, or to `outputs`, `claims` or `reruns`."""

    jobs: DryJobs

    def __init__(self, plan: Plan, domains: Domains, jobs: DryJobs, generous: bool, shift: int = 0) -> None:
        self.generous, self.shift = generous, shift
        self.stand_ins: list[StandIn] = []
        self.units = 0
        self.sources: Counter[str] = Counter()
        """For each domain. Those of a `field` are summed over the records."""
        self.gathered: Counter[str] = Counter()
        """The pairs of each domain."""
        self.ranked: Counter[Hashable] = Counter()
        """The pairs that are left after each ranking."""
        self.within: Counter[str] = Counter()
        """The pairs that each set starts from, if they are other sets'."""
        self.kept: Counter[str] = Counter()
        """The pairs of each set."""
        self.listed = 0
        """The pairs that a result would list."""
        self.outcomes: list[UnitOutcome] = []
        self.elapsed = 0.0
        super().__init__(plan, domains, jobs, jobs.progress, shift=shift)

    def go(self, records: Iterable[Record]) -> None:
        plan, started = self.plan, time.perf_counter()
        unstable, seen, last = plan.sets_with("instability", "share_instability"), list[Record](), None
        self._charge_to("outputs")
        for outcome in self.stream(_noting(records, seen) if unstable else records):
            self._count(outcome, outcome.unit.record is not last)
            last = outcome.unit.record
        for expr in plan.sets_with("precision", "recall", "valid_coverage"):
            if plan.design.facts[expr].oracle:
                audit(self, expr, self.outcomes)
        for expr in plan.sets_with("citation_precision", "citation_recall"):
            judge_citations(self, expr, self.outcomes)
        for shift in SHIFTS if unstable else ():
            DryRun(plan.only(unstable), self.domains, self.jobs, self.generous, shift).go(seen)
        self.elapsed = time.perf_counter() - started

    def _count(self, outcome: UnitOutcome, new_record: bool) -> None:
        self.units += 1
        self.outcomes += [outcome] if self.plan.oracles else []
        for name, (corpus, rows) in outcome.views.items():
            self.gathered[name] += len(rows)
            if self.spec.domains[name].path:
                self.sources[name] = max(self.sources[name], len(corpus.rows))
            elif new_record:
                self.sources[name] += len(corpus.rows)
        for stage in self.plan.stages:
            if isinstance(stage, Within):
                self.within[stage.set] += len(combine(stage.expression, outcome.sets))
        self.listed += sum(len(table.pairs) for table in outcome.tables.values())
        self.kept.update({name: len(pairs) for name, pairs in outcome.sets.items()})

    def _charge_to(self, account: str) -> None:
        self.jobs.charge_to("reruns" if self.shift else account)

    def _scorer(self, use: ScorerUse) -> BaseScorer:
        own = super()._scorer(use)
        if use.declaration.cost in ("free", "index"):
            return own
        context, account = Context(self.spec.origin, self.jobs, self.target_model), "reruns" if self.shift else use.path
        self.stand_ins.append(StandIn(use, context, self.jobs, own, account, self.generous))
        return self.stand_ins[-1]

    def _compute(self, batch: list[Any]) -> list[UnitOutcome]:
        """Besides the scorers, only the rewording of claims asks for jobs here."""
        self._charge_to("claims")
        outcomes = super()._compute(batch)
        self._charge_to("outputs")
        return outcomes

    def _judge(self, stage: Evaluate, batch: list[Any]) -> None:
        """Pairs that score 0 are not listed, as in a search of a domain. A design may have billions."""
        use = stage.evaluator
        super()._judge(Evaluate(stage.set, use._replace(declaration=use.declaration._replace(scope="domain"))), batch)

    def _rank(self, stage: Rank, batch: list[Any]) -> None:
        super()._rank(stage, batch)
        self.ranked[stage.ranking.path] += sum(len(part.rows) for work in batch for part in work.candidates)


def _noting(records: Iterable[Record], seen: list[Record]) -> Iterator[Record]:
    for record in records:
        seen.append(record)
        yield record
