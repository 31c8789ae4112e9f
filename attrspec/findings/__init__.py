"""What a run means for its use case. A finding with a `record` is about a span of an output, and any other the run."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain

from attrspec.engine.result_store import ResultStore
from attrspec.findings import behaviour, privacy, statements, training_data
from attrspec.findings.base import Finding, FinishedRun
from attrspec.spec.design import Design
from attrspec.store.spool import Spool

__all__ = ["TONES", "Finding", "findings"]

_VERDICTS_BY_TONE = {
    "good": (
        *("supported", "only matches", "matches the control", "not reproduced", "backed and traced", "backed"),
        *("credited", "not in your data", "no suspect", "erased", "not exposed", "gone"),
    ),
    "doubtful": (
        *("partly supported", "unverifiable", "disputed", "unverified", "untested", "no provenance"),
        *("unexplained", "no credit", "caused only", "ranked only", "partly gone", "less likely"),
    ),
    "bad": (
        *("unsupported", "miscited", "refuted", "memorized", "reproduced", "traced, not backed"),
        *("suspect", "traced to a suspect", "not erased", "exposed", "remains"),
    ),
}
TONES = {verdict: tone for tone, verdicts in _VERDICTS_BY_TONE.items() for verdict in verdicts}
"""For each verdict, whether the report and the terminal show it as good, doubtful or bad."""

FINDING_FUNCTIONS: Mapping[str, Callable[[FinishedRun], Iterator[Finding]]] = {
    "cited_answers": statements.cited_answers,
    "fact_verdicts": statements.fact_verdicts,
    "provenance": statements.provenance,
    "memorized_passages": privacy.memorized_passages,
    "extracted_passages": privacy.extracted_passages,
    "author_shares": training_data.author_shares,
    "suspect_sources": training_data.suspect_sources,
    "behaviour_suspects": behaviour.behaviour_suspects,
    "erasure_verdict": privacy.erasure_verdict,
}
"""By the `finding` that a use case names. Any other use case reports only bad citations."""


def findings(design: Design, store: ResultStore, too_few_tested: str = "") -> Sequence[Finding]:
    """Return the use case's findings. Those about spans are in the order of their records.

    `too_few_tested` says how many records were tested, if they are too few to conclude that something is absent.
    """
    run = FinishedRun(design, store, too_few_tested)
    read = FINDING_FUNCTIONS.get(design.use_case.finding, statements.bad_citations)
    return Spool(chain(read(run), privacy.exposed_sources(run), training_data.ranked_only(run)))
