"""A unit with its sources, as the API and `attributions.jsonl` give it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from attrspec.claims.citations.resolving import Citation
from attrspec.data.values import as_text
from attrspec.documents.pages import page_numbers
from attrspec.engine.executor import UnitOutcome
from attrspec.engine.pairs import ScoredPair


# Neither class is frozen, as a large run makes each object several times, and a frozen one is slow to make.
@dataclass(slots=True)
class Entry:
    """A source that was scored against a unit."""

    source: str
    score: float
    relevance: float
    evidence: list[tuple[int, int]]
    """Code-point spans of `source_text`."""
    domain: str
    offset: int | None
    """For a passage, where it starts in the text that was split."""
    details: Mapping[str, Any]
    """What a contributive evaluator adds: `basis`, and perhaps `effect`, `noise`, `copies` and `output_without`.
    Also `valid`, if the set's oracle judged the pair."""
    source_text: str = field(repr=False)
    pages: list[int] = field(default_factory=list)
    """For a PDF, the pages of its evidence, from 1. For a passage of one that has no evidence, those of the passage."""

    @property
    def basis(self) -> str | None:
        """`measured` or `estimated`, for a contributive evaluator."""
        return self.details.get("basis")

    @property
    def quotes(self) -> list[str]:
        return [self.source_text[start:end] for start, end in self.evidence]

    def as_json(self) -> dict[str, Any]:
        line = {"source": self.source, "score": self.score, "relevance": self.relevance, "evidence": self.evidence}
        line["domain"] = self.domain
        if self.offset is not None:
            line["offset"] = self.offset
        if self.pages:
            line["pages"] = self.pages
        line.update(self.details)
        return line


@dataclass(slots=True)
class UnitResult:
    record: str
    start: int
    end: int
    text: str
    claim: str
    sets: dict[str, list[Entry]]
    """Each set's sources, best score first."""
    scored: dict[str, list[Entry]] = field(repr=False)
    """For each set with an evaluator, what it scored: its own sources first, and then those below the cutoff."""
    zeros: dict[str, int] = field(repr=False)
    """For each of those sets, how many further sources a search of the domain scored 0."""
    untested: dict[str, str]
    """The sets that could not judge this unit, and why."""
    input: str = field(repr=False)
    output: str = field(repr=False)
    citations: tuple[Citation, ...] = ()
    """What its markers name, in the order that they stand, in a spec that uses `cited`."""
    dates: dict[str, dict[str, str]] = field(default_factory=dict, repr=False)
    """In fact checking: for each set, its sources' dates as they were written."""

    @classmethod
    def of(cls, outcome: UnitOutcome, names: Iterable[str], dated: Mapping[str, str] | None = None) -> "UnitResult":
        """`dated` names each domain's field for `dates`."""
        unit, sets, tables, *_ = outcome
        scored = {name: _entries(table.pairs) for name, table in tables.items()}
        held = {own: scored[own][: len(sets[own])] if own in scored else _entries(sets[own].values()) for own in names}
        return cls(
            unit.record.id,
            unit.start,
            unit.end,
            unit.text,
            unit.claim,
            sets=held,
            scored=scored,
            zeros={name: table.zeros for name, table in tables.items()},
            untested={name: table.untested for name, table in tables.items() if table.untested},
            input=unit.record.input,
            output=unit.record.output,
            citations=unit.citations,
            dates={name: _dates(own.values(), dated) for name, own in sets.items()} if dated else {},
        )

    def place(self) -> dict[str, Any]:
        return {"record": self.record, "start": self.start, "end": self.end}

    def as_json(self) -> dict[str, Any]:
        sets = {name: [entry.as_json() for entry in entries] for name, entries in self.sets.items()}
        line = {**self.place(), "text": self.text, "claim": self.claim, "sets": sets}
        if self.citations:
            line["citations"] = [citation.as_json() for citation in self.citations]
        return line | {"untested": self.untested} if self.untested else line

    def markers(self, status: str) -> list[str]:
        """Its markers that have a citation of this status, as they are written."""
        return list(dict.fromkeys(citation.marker for citation in self.citations if citation.status == status))

    def sources(self, names: Sequence[str]) -> list[str]:
        """The ids of its sources in any of these sets."""
        return list(dict.fromkeys(entry.source for name in names for entry in self.sets[name]))


def _entries(pairs: Iterable[ScoredPair]) -> list[Entry]:
    entries = []
    for pair in pairs:
        id, text, _, offset, *_ = source = pair.source
        evidence = list(pair.evidence)
        spans = evidence or ([] if offset is None else [(0, len(text))])
        pages = page_numbers(source.pages, spans) if source.pages else []
        entries.append(Entry(id, pair.score, pair.relevance, evidence, pair.domain, offset, pair.details, text, pages))
    return sorted(entries, key=lambda entry: (-entry.score, entry.source, entry.domain))


def _dates(pairs: Iterable[ScoredPair], dated: Mapping[str, str]) -> dict[str, str]:
    fields = ((pair.source, dated[pair.domain]) for pair in pairs)
    return {source.id: source.row.read(own, as_text) for source, own in fields if source.row.has(own)}
