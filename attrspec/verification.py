"""`attrspec.verify`, which checks one answer against its sources with the defaults and no spec."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from attrspec.claims.skips import Skipped
from attrspec.data.domains import Domains
from attrspec.data.record_input import RecordInput
from attrspec.diagnostics import printable
from attrspec.engine.context import Hooks, RunContext
from attrspec.engine.job_runner import JobRunner
from attrspec.engine.plan import Plan, make_plan
from attrspec.engine.results import RecordResult, UnitResult
from attrspec.evaluation.driver import stream_to_store
from attrspec.evaluation.verdicts import Verdict
from attrspec.findings import Finding, findings
from attrspec.progress import Progress
from attrspec.scorers.base import BaseScorer, Request, Scores
from attrspec.scorers.retrieval import Bm25
from attrspec.spec.design import ScorerUse
from attrspec.spec.loading import load_draft
from attrspec.spec.model import Spec
from attrspec.spec.resolution import resolve

_SPEC = {
    "use_case": "question_answering",
    "domains": {"sources": {"kind": "context", "field": "sources"}},
    "attributions": {"supported": {"domain": "sources", "evaluator": "entailment"}},
}
_PYTEST_REPR_LENGTH = 240
"""pytest cuts the middle out of a longer `repr`."""


@dataclass(frozen=True)
class CheckedClaim:
    """One sentence of an answer. It is true if it is supported."""

    text: str
    start: int
    end: int
    verdict: str
    """`supported`, `unsupported` or `untested`."""
    reason: str
    """Why it is not supported, such as `contradicted` or `not mentioned`."""
    evidence: dict[str, list[str]]
    """By source id, the quotes that support it or, if it is contradicted, those that contradict it."""

    def __bool__(self) -> bool:
        return self.verdict == "supported"

    def describe(self, with_quotes: bool) -> str:
        """Return the claim in quotation marks, with its reason."""
        sources = [
            f"source {id}: {_quoted(' '.join(quotes))}" if with_quotes and quotes else f"source {id}"
            for id, quotes in self.evidence.items()
        ]
        by_sources = f" by {' and '.join(sources)}" if sources else ""
        return f"{_quoted(self.text)} ({self.reason or self.verdict}{by_sources})"


@dataclass(frozen=True, repr=False)
class Verification:
    """What `verify` returns. It is true only if the answer has a claim, and every claim is supported."""

    verdict: Verdict
    summary: str
    """The verdict's reason, such as `1 of 3 claims not supported`."""
    claims: list[CheckedClaim]
    skipped: list[Skipped]
    """The spans that make no claim, such as greetings and refusals."""

    def __bool__(self) -> bool:
        return self.verdict is Verdict.PASS

    @property
    def unsupported(self) -> list[CheckedClaim]:
        """The claims that are not supported, including any that could not be tested."""
        return [claim for claim in self.claims if not claim]

    def __str__(self) -> str:
        claims = (f"  - {claim.describe(with_quotes=True)}" for claim in self.unsupported)
        return "\n".join([f"{self.verdict}: {self.summary}", *claims])

    def __repr__(self) -> str:
        """Return the line that pytest shows for a failed `assert`. To fit, it drops the quotes, then later claims."""
        unsupported = self.unsupported

        def line(shown: int, with_quotes: bool) -> str:
            claims = "; ".join(claim.describe(with_quotes) for claim in unsupported[:shown])
            more = f"; and {len(unsupported) - shown} more" if shown < len(unsupported) else ""
            return f"<{self.verdict}: {self.summary}{claims and ': '}{claims}{more}>"

        fewer = range(len(unsupported), 0, -1)
        lines = [line(len(unsupported), with_quotes=True), *(line(shown, with_quotes=False) for shown in fewer)]
        return next((text for text in lines if len(text) <= _PYTEST_REPR_LENGTH), lines[-1])


class _BestSourceFirst(BaseScorer):
    """Scores each claim against its best keyword match, and against all sources only if that one does not support it.

    One source is enough for a claim, so the verdicts are those of scoring every pair.
    """

    def __init__(self, scorer: BaseScorer) -> None:
        super().__init__(scorer.use, scorer.context)
        self._scorer = scorer

    def answer(self, requests: Sequence[Request]) -> list[Scores]:
        best = [int(scores.values.argmax()) for scores in Bm25(self.use, self.context).answer(requests)]
        narrowed = [request._replace(rows=request.rows[[at]]) for request, at in zip(requests, best, strict=True)]
        answers = {}
        for number, scores in enumerate(self._scorer.answer(narrowed)):
            if not scores.untested and scores.values[0] >= self.use.cutoff:
                values = np.zeros(len(requests[number].rows))
                values[best[number]] = scores.values[0]
                answers[number] = scores._replace(values=values)
        undecided = [number for number in range(len(requests)) if number not in answers]
        answers |= zip(undecided, self._scorer.answer([requests[number] for number in undecided]), strict=True)
        return [answers[number] for number in range(len(requests))]


class _StopAtFirstSupport(Hooks):
    def build_scorer(self, use: ScorerUse, context: RunContext) -> BaseScorer:
        return _BestSourceFirst(super().build_scorer(use, context))


def verify(answer: str, sources: Iterable[object] | str, question: str | None = None) -> Verification:
    """Check that the sources support every claim of an answer, with `entailment`.

    A source is a text, a mapping with `text` and perhaps `id`, a tool's result, a LangChain document or a LlamaIndex
    node. Ids default to the position, from 1. The models stay in memory between calls, and no text is written to disk.
    Raises RunError for a value of the wrong type, or if a model cannot be loaded.
    """
    is_single = isinstance(sources, str | Mapping) or _as_source(sources) is not sources
    listed = [sources] if is_single else sources or ()
    fields = {"input": question, "output": answer, "sources": list(map(_as_source, listed))}
    plan = _plan()
    domains = Domains(plan.design.spec, {})
    with (
        closing(Progress(shown=False, records=None)) as progress,
        closing(JobRunner(device=None, cache=None, allow_hosts=(), progress=progress)) as jobs,
    ):
        context = RunContext(plan, domains, jobs, progress, hooks=_StopAtFirstSupport())
        records = RecordInput(plan.design, domains, [fields])
        store = stream_to_store(context, records, keep_scorer_units=False, in_memory=True)
    (record,) = store
    claims = list(map(_checked_claim, record.units, findings(plan.design, store)))
    return Verification(*_conclusion(record, claims), claims, record.skipped)


def _as_source(value: Any) -> Any:
    """Return a LangChain document or a LlamaIndex node as a mapping, and any other value unchanged."""
    if hasattr(value, "page_content"):
        text, id = value.page_content, getattr(value, "id", None)
    elif hasattr(value, "get_content") and hasattr(value, "node_id"):
        text, id = value.get_content(), value.node_id
    else:
        return value
    names = {"id": id, "title": value.metadata.get("title")}
    return {"text": text, **{key: name for key, name in names.items() if name}}


@cache
def _plan() -> Plan:
    design, _ = resolve(load_draft(Spec.model_validate(_SPEC)))
    return make_plan(design)


def _checked_claim(unit: UnitResult, finding: Finding) -> CheckedClaim:
    quoted = finding["supported_by"] or finding.get("contradicted_by", ())
    evidence = {entry.source: entry.readable_quotes for entry in unit.scored["supported"] if entry.source in quoted}
    reason = unit.untested.get("supported") or finding.get("reason", "")
    if names := finding.get("identifiers"):
        reason += f": {', '.join(names)}"
    return CheckedClaim(unit.text, unit.start, unit.end, finding["verdict"], reason, evidence)


def _conclusion(record: RecordResult, claims: list[CheckedClaim]) -> tuple[Verdict, str]:
    if not record.status.has_words:
        reasons = ", ".join(dict.fromkeys(span.reason for span in record.skipped))
        skipped = f" (skipped: {reasons})" if reasons else ""
        return Verdict.INCONCLUSIVE, f"the answer makes no claim, so nothing was tested{skipped}"
    if not record.status.domains_with_sources:
        return Verdict.INCONCLUSIVE, "no source has any text, so nothing was tested"
    of_all = f"of {len(claims)} {'claim' if len(claims) == 1 else 'claims'}"
    if failed := sum(claim.verdict not in ("supported", "untested") for claim in claims):
        return Verdict.FAIL, f"{failed} {of_all} not supported"
    if untested := sum(not claim for claim in claims):
        return Verdict.INCONCLUSIVE, f"{untested} {of_all} not tested"
    refusal = ", and a refusal was not checked" if record.refusals else ""
    return Verdict.PASS, f"{len(claims)} {of_all} supported{refusal}"


def _quoted(text: str) -> str:
    return f'"{printable(" ".join(text.split()))}"'
