"""Makes a run's units, with their citations, and keeps count of what it skips."""

from collections.abc import Mapping

from attrspec.claims.citations.resolving import Names, citable_in, citations
from attrspec.claims.skips import Skipped
from attrspec.claims.units import Unit, cut
from attrspec.data.domains import OpenDomain, View
from attrspec.data.records import Record
from attrspec.spec.design import Design
from attrspec.store.spool import Spool, spool_of
from attrspec.text.citation_markers import markers_in


class Segmenter:
    def __init__(self, design: Design, domains: Mapping[str, OpenDomain]) -> None:
        self.units, self.skips = design.spec.units, design.skips
        self.audit = not design.use_case.skips or self.units.skip is False or self.units.kind == "window"
        """Whether all that the model wrote is searched, its reasoning included."""
        cited = (name for use in design.scorers if "cited" in use.traits for name in use.domains)
        self.cited = {name: domains[name] for name in cited}
        self.skipped = spool_of(Skipped)
        self.characters = self.skipped_characters = 0
        """Of the outputs, without white space."""
        self.answered = 0
        """Records with a unit."""
        self.all_skipped: list[str] = []
        self.skipped_texts = Spool[list[str]]()
        """The input and output of each of those."""
        self.unknown_in_skipped: list[tuple[str, str]] = []
        """The record and text of each marker that names no source, and stands in a heading, a question or the like."""

    def units_of(self, record: Record, views: Mapping[str, View]) -> list[Unit]:
        citable = {name: citable_in(domain, record, views[name]) for name, domain in self.cited.items()}
        units, skipped = cut(record, self.units, self.skips, Names(citable), audit=self.audit, cited=bool(citable))
        self.skipped.extend(skipped)
        self.characters += _size(record.output)
        self.skipped_characters += sum(_size(span.text) for span in skipped)
        if units:
            self.answered += 1
        elif skipped:
            self.all_skipped.append(record.id)
            self.skipped_texts.append([record.input, record.output])
        if not citable:
            return units
        for span in (span for span in skipped if span.reason not in ("code", "references", "reasoning")):
            named = citations(span.text, markers_in(span.text, Names(citable)), citable)
            self.unknown_in_skipped += [(record.id, own.marker) for own in named if own.status == "unknown"]
        return [
            unit._replace(citations=citations(unit.record.output, (*unit.markers, *unit.cited_spans), citable))
            for unit in units
        ]


def _size(text: str) -> int:
    return sum(map(len, text.split()))
