"""Says which sources a marker names."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeAlias

from attrspec.claims.citations import references
from attrspec.claims.citations.catalogue import Catalogue, Named
from attrspec.data.corpus import Corpus, Rows
from attrspec.data.domains import OpenDomain, View
from attrspec.data.records import Record
from attrspec.data.sources import Source
from attrspec.data.tables.reading import is_table
from attrspec.text.citation_markers import CitationLabel, Marker, is_file

Status: TypeAlias = Literal["found", "unverifiable", "left out", "unknown"]


class Citation(NamedTuple):
    """One source that a marker names, or one part of a marker that names none."""

    marker: str
    start: int
    end: int
    """The marker's span of the output."""
    status: Status
    """`unverifiable` is a source with no text, and `left out` one that `where` or `as_of` keeps from the record."""
    source: str | None = None
    """Its id as it was given, before any `split` or `group_by`."""
    domain: str | None = None
    pages: tuple[int, ...] = ()
    """Those of a PDF that it names, if it names any."""
    hint: str = ""
    """Why it is unknown, where more can be said."""
    document: str = ""
    """The file or address that it names, if several sources are chunks of that."""

    def as_json(self) -> dict[str, Any]:
        return {key: value for key, value in self._asdict().items() if value not in ((), "")}


@dataclass(frozen=True)
class Citable:
    """What one record may cite in one domain."""

    catalogue: Catalogue
    corpus: Corpus
    rows: Rows
    references: Mapping[int, CitationLabel] | None
    """What the record says that its numbers stand for, if the spec names such a field."""
    listed: Mapping[int, CitationLabel]
    """What the output says."""

    def named(self, label: CitationLabel) -> Iterator[tuple[Named, CitationLabel]]:
        """Each part of the label, with the label or the entry that gives its pages."""
        if label.structured:
            yield self.catalogue.by_structured(label) or self._at_position(label.position or 0), label
            return
        found = self.catalogue.by_name(label, self._referred)
        # A passage such as `guide.md#3`, or a group, may be named by its own id.
        row = self.corpus.row_of.get(label.text if label.url else label.names[0])
        own = None if row is None else Named([self.corpus.sources[row]], True)
        if found is None:
            for part, entry in self._numbered(label):
                yield part if part.sources or not own else own, label if label.pages else entry
        else:
            yield own if own and (not found.sources or own.sources[0].offset is not None) else found, label

    def status(self, source: Source) -> Status:
        if not source.text.strip():
            return "unverifiable"
        places = ((row, self.rows.searchsorted(row)) for row in rows_of(self.corpus).get(source.id, ()))
        return "found" if any(at < len(self.rows) and self.rows[at] == row for row, at in places) else "left out"

    @cached_property
    def _referred(self) -> list[Source]:
        found = (self.catalogue.by_name(label) for label in (self.references or {}).values())
        return [source for named in found if named for source in named.sources]

    def _at_position(self, position: int) -> Named:
        if self.references is not None:
            entry = self.references.get(position + 1)
            return (entry and self.catalogue.by_name(entry, self._referred)) or Named()
        if not self.catalogue.ordered:
            return Named(hint="files have no order; name the field that lists them as the domain's `references`")
        sources = self.catalogue.given[position : position + 1]
        return Named(sources, bool(sources))

    def _numbered(self, label: CitationLabel) -> Iterator[tuple[Named, CitationLabel]]:
        """By the output's list, where that names sources, and then by the record's."""
        entries = {number: own for number, own in self.listed.items() if number in label.numbers and self._tells(own)}
        entries = {number: own for number, own in (self.references or {}).items() if number in label.numbers} | entries
        for number, entry in sorted(entries.items(), key=lambda own: own[0]):
            found = self.catalogue.by_name(entry, self._referred) or Named()
            hint = "; ".join(filter(None, (f"{number} stands for `{entry.text}`", found.hint)))
            yield found._replace(hint=hint), entry
        if len(entries) < len(label.numbers):
            yield self.catalogue.by_number(label) if self.references is None else Named(), label

    def _tells(self, entry: CitationLabel) -> bool:
        """Whether an entry of the output's list is a source's name, or is one of their kind that was made up."""
        found, catalogue = self.catalogue.by_name(entry), self.catalogue
        is_of_kind = (catalogue.files and any(map(is_file, entry.names))) or (catalogue.urls and entry.url)
        return bool((found and found.sources) or is_of_kind)


class Names(Container[str]):
    """Every name by which a record may cite a source."""

    def __init__(self, domains: Mapping[str, Citable]) -> None:
        self.domains = domains

    def __contains__(self, name: object) -> bool:
        return any(name in own.catalogue or name in own.corpus.row_of for own in self.domains.values())


def rows_of(corpus: Corpus) -> Mapping[str, list[int]]:
    """The rows that each id stands for: a document's passages, or the groups that hold it."""

    def build() -> dict[str, list[int]]:
        rows: dict[str, list[int]] = {}
        for row, source in enumerate(corpus.sources):
            for id in source.documents:
                rows.setdefault(id, []).append(row)
        return {id: [row] for id, row in corpus.row_of.items()} | rows

    return corpus.derived(rows_of, build)


def catalogue_of(domain: OpenDomain, record: Record) -> Catalogue:
    """Return the sources that a record's markers may name, including those that `where` excludes."""
    if not domain.shared:
        return Catalogue(domain.given_sources(record))
    # Documents are listed in the order of their names, which no model has seen unless they were its context.
    files = domain.listing.files
    ordered = domain.domain.kind == "context" or len(files) == 1 or all(map(is_table, files))
    return domain.shared.derived(Catalogue, lambda: Catalogue(domain.given_sources(record), ordered))


def citable_in(domain: OpenDomain, record: Record, view: View) -> Citable:
    catalogue, field = catalogue_of(domain, record), domain.domain.references
    given = references.in_record(record.row, field, catalogue) if field else None
    return Citable(catalogue, *view, given, references.in_output(record.output))


def citations(output: str, markers: Sequence[Marker], domains: Mapping[str, Citable]) -> tuple[Citation, ...]:
    """A part of a marker is unknown if none of the domains has all that it names."""
    found: list[Citation] = []
    for start, end, labels, _ in markers:
        for label in labels:
            unknown = Citation(label.text if label.structured else output[start:end], start, end, "unknown")
            by_domain = [list(_in_domain(unknown, label, name, domain)) for name, domain in domains.items()]
            found += dict.fromkeys(own for cited in by_domain for own in cited if own.source)
            faults = [next((own for own in cited if not own.source), None) for cited in by_domain]
            if all(faults):
                found.append(max(filter(None, faults), key=lambda own: len(own.hint)))
    return tuple(found)


def _in_domain(unknown: Citation, label: CitationLabel, name: str, domain: Citable) -> Iterator[Citation]:
    for (sources, whole, hint), entry in domain.named(label):
        cited = unknown._replace(document=label.text) if label.structured and len(sources) > 1 else unknown
        for source in sources:
            pages = sorted({page for _, page in source.pages if any(page in own for own in entry.pages)})
            if entry.pages and source.pages and not pages:
                yield unknown._replace(hint=f"`{source.id}` has no text on page {entry.pages[0].start}")
            else:
                yield cited._replace(status=domain.status(source), source=source.id, domain=name, pages=tuple(pages))
        if not whole:
            yield unknown._replace(hint=hint)
