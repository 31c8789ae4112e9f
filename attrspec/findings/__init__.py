"""What a run means for its use case. A finding is about a span of an output if it has a `record`, or else the run."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain

from attrspec.engine.executor import UnitOutcome
from attrspec.engine.results import UnitResult
from attrspec.findings import causes, passages, ranks, statements
from attrspec.findings.reading import Finding, Run
from attrspec.spec.design import Design
from attrspec.store.spool import Spool

__all__ = ["READ_OUTCOMES", "TONES", "Finding", "date_fields", "findings"]

_BY_TONE = {
    "good": (
        *("supported", "only matches", "matches the control", "not reproduced", "backed and traced", "backed"),
        *("credited", "not in your data", "no suspect", "erased"),
    ),
    "doubtful": (
        *("partly supported", "unverifiable", "disputed", "unverified", "untested", "no provenance"),
        *("unexplained", "no credit", "caused only", "ranked only"),
    ),
    "bad": (
        *("unsupported", "miscited", "refuted", "memorized", "reproduced", "traced, not backed"),
        *("suspect", "traced to a suspect", "not erased"),
    ),
}
TONES = {verdict: tone for tone, verdicts in _BY_TONE.items() for verdict in verdicts}

_READERS: Mapping[str, Callable[[Run], Iterator[Finding]]] = {
    "cited_answers": statements.cited_answers,
    "fact_verdicts": statements.fact_verdicts,
    "provenance": statements.provenance,
    "memorized_passages": passages.memorized_passages,
    "extracted_passages": passages.extracted_passages,
    "author_shares": causes.author_shares,
    "suspect_sources": causes.suspect_sources,
    "erasure_verdict": causes.erasure_verdict,
}
READ_OUTCOMES = ("author_shares",)
"""These need the sources' and records' own fields, which a run otherwise lets go."""


def date_fields(design: Design) -> dict[str, str]:
    """For each domain, the field that holds a source's date, if the findings give it."""
    domains = design.spec.domains if design.use_case.finding == "fact_verdicts" else {}
    return {name: domain.as_of or "date" for name, domain in domains.items()}


def findings(design: Design, units: Sequence[UnitResult], outcomes: Iterable[UnitOutcome]) -> Sequence[Finding]:
    """A use case with no reading of its own has only bad citations. Those about spans are in the units' order."""
    run = Run(design, units, outcomes)
    return Spool(chain(_READERS.get(design.use_case.finding, statements.bad_citations)(run), ranks.ranked_only(run)))
