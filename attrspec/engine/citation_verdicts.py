"""Gives each citation of a unit a verdict, from the scores that the spec's sets gave to the source that it names."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from attrspec.claims.citations.resolving import Citation, cited_rows
from attrspec.data.corpus import has_row
from attrspec.data.domains import View
from attrspec.engine.candidates import Candidates
from attrspec.engine.results import Entry, UnitResult, by_citation
from attrspec.spec.design import Design, JudgedSet

_NOT_SCORED = "the source was not among the candidates that were scored"
_NOT_JOINED = "the cited sources were not read together, as another source sufficed"
_SHARED = "it supports another unit that it applies to"
_UNTESTED_REASONS = {
    "unverifiable": "the source has no text",
    "left out": "`where` or `as_of` leaves the source out",
}


class _Outcome(NamedTuple):
    """What one set made of a citation's passages."""

    checker: JudgedSet
    accepted: bool
    entry: Entry | None
    """The passage that decided. It is None if all scored 0, and so were not listed."""


def checking_sets(design: Design, domain: str) -> list[JudgedSet]:
    """Return the sets whose scores decide the citations of a domain.

    They are the sets that test support. If some of those read only cited sources, the others are not used. Nor is an
    exact match if there is another evaluator, since a source can support a claim that does not quote it.
    """
    sets = [
        judged
        for judged in design.judged
        if domain in judged.facts.domains and judged.evaluator.traits & {"supports", "cited"} == {"supports"}
    ]
    sets = [judged for judged in sets if _reads_citations(design, judged)] or sets
    return [judged for judged in sets if "exact_match" not in judged.evaluator.traits] or sets


def _reads_citations(design: Design, judged: JudgedSet) -> bool:
    paths = {("attributions", name) for name in judged.facts.reads}
    return any("cited" in use.traits and use.role != "oracle" and use.path[:2] in paths for use in design.scorers)


class CitationJudge:
    """Reads the verdicts of one unit's citations from its finished sets. It scores nothing itself."""

    def __init__(
        self,
        unit: UnitResult,
        views: Mapping[str, View],
        checkers: Mapping[str, Sequence[JudgedSet]],
        candidates: Mapping[str, Sequence[Candidates]],
    ) -> None:
        """`checkers` has each domain's `checking_sets`, and `candidates` what each set's evaluator was given."""
        self._unit, self._checkers, self._candidates = unit, checkers, candidates
        self._rows: dict[object, set[int]] = defaultdict(set)
        self._cited_ids: dict[str, set[str]] = defaultdict(set)
        for citation in unit.citations:
            if citation.domain and citation.status == "found":
                corpus = views[citation.domain].corpus
                rows = cited_rows(citation, corpus)
                self._rows[citation.key].update(rows)
                self._cited_ids[citation.domain].update(corpus.sources[row].id for row in rows)

    def citations(self) -> tuple[Citation, ...]:
        return tuple(map(self._judged, self._unit.citations))

    def _judged(self, citation: Citation) -> Citation:
        if not citation.domain:
            return citation._replace(verdict="unknown")
        if citation.status != "found":
            return citation._replace(reason=_UNTESTED_REASONS[citation.status])
        checkers = self._checkers[citation.domain]
        if not checkers:
            return citation._replace(reason="no set tests whether the source supports the claim")
        if reason := self._unit.untested_reason([checker.name for checker in checkers]):
            return citation._replace(reason=reason)
        outcomes = list(self._outcomes(citation, checkers))
        if not outcomes:
            return citation._replace(reason=_NOT_SCORED)
        # A set that only screens for another does not decide the pairs that it passed on.
        screens = {name for checker, *_ in outcomes for name in checker.facts.reads - {checker.name}}
        final = (outcome for outcome in outcomes if outcome.checker.name not in screens)
        return self._with_verdict(citation, max(final, key=lambda outcome: outcome.accepted))

    def _outcomes(self, citation: Citation, checkers: Sequence[JudgedSet]) -> Iterator[_Outcome]:
        """Yield an outcome for each set that scored a passage of the citation."""
        domain, rows = citation.domain, self._rows[citation.key]
        for checker in checkers:
            given = [part.rows for part in self._candidates[checker.name] if part.domain == domain]
            if not any(has_row(part, row) for part in given for row in rows):
                continue
            accepted, scored = (
                [entry for entry in entries[checker.name] if entry.domain == domain and entry.row in rows]
                for entries in (self._unit.sets, self._unit.scored)
            )
            refuting = [entry for entry in scored if entry.details.get("reason") == "contradicted"]
            yield _Outcome(checker, bool(accepted), next(iter(accepted or refuting or scored), None))

    def _with_verdict(self, citation: Citation, outcome: _Outcome) -> Citation:
        checker, accepted, entry = outcome
        details = entry.details if entry else {}
        reason, partners = details.get("reason", ""), tuple(details.get("together_with", ()))
        if not accepted and reason != "contradicted" and self._may_support_together(citation, checker):
            return citation._replace(reason=_NOT_JOINED)
        citation = citation._replace(
            set=checker.name, passage=entry.source if entry else "", score=entry.score if entry else 0.0
        )
        if not accepted:
            return citation._replace(verdict="unsupported", reason=reason)
        is_complete = self._cited_ids[citation.domain or ""].issuperset(partners)
        return citation._replace(verdict="supported" if is_complete else "partly supported", together_with=partners)

    def _may_support_together(self, citation: Citation, checker: JudgedSet) -> bool:
        """Return whether the unit cites several sources that the set would have joined but for an uncited one."""
        accepted, cited_ids = self._unit.sets[checker.name], self._cited_ids[citation.domain or ""]
        documents = {other.document or other.source for other in self._unit.citations if other.status == "found"}
        only_uncited = bool(accepted) and not any(entry.source in cited_ids for entry in accepted)
        return checker.evaluator.reads_jointly and len(documents) > 1 and only_uncited


def with_shared_citations(units: Sequence[UnitResult]) -> Iterator[UnitResult]:
    """Yield a record's units, accepting a citation of several units if it supports one and the others have their own.

    In "The lid is red and the base is blue [1][2]", each clause needs only one of the two sources.
    """
    useful = {citation.key for unit in units for citation in unit.citations if citation.verdict == "supported"}

    def revised(citation: Citation) -> Citation:
        if citation.verdict == "unsupported" and citation.reason != "contradicted" and citation.key in useful:
            return citation._replace(verdict="supported", reason=_SHARED, set="", passage="", score=None)
        return citation

    for unit in units:
        yield replace(unit, citations=tuple(map(revised, unit.citations))) if unit.markers_judged("supported") else unit


def failed_citations(unit: UnitResult, pairs: list[Entry]) -> list[Entry]:
    """Narrow a unit's pairs in a set such as `cited - supported` to those that are not cited for another unit."""
    failed = []
    for passages in by_citation(pairs):
        first = passages[0]
        name = first.domain, first.details.get("document", first.source)
        reasons = {cited.reason for cited in unit.citations if (cited.domain, cited.document or cited.source) == name}
        if reasons != {_SHARED}:
            failed += passages
    return failed
