"""Resolves citation markers to the sources that they name."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeAlias

from attrspec.claims.citations import references
from attrspec.claims.citations.catalogue import Catalogue, SourceMatch
from attrspec.data.corpus import Corpus, Rows, has_row
from attrspec.data.domains import OpenDomain, View
from attrspec.data.records import Record
from attrspec.data.rows import Row
from attrspec.data.sources import Source
from attrspec.data.tables.reading import is_table
from attrspec.data.values import as_list
from attrspec.text.citation_markers import CitationLabel, Marker, is_file_name

Status: TypeAlias = Literal["found", "unverifiable", "left out", "unknown"]
Support: TypeAlias = Literal["supported", "partly supported", "unsupported", "unknown", "untested"]


class Citation(NamedTuple):
    """One source that a marker names, or one part of a marker that names none."""

    marker: str
    start: int
    end: int
    """`start` and `end` are the marker's span of the output."""
    status: Status
    """`unverifiable` means that the source has no text, and `left out` that `where` or `as_of` excludes it."""
    source: str | None = None
    """The source's id as the user gave it, before any `split` or `group_by`."""
    domain: str | None = None
    pages: tuple[int, ...] = ()
    """The pages of a PDF that the marker names, if any."""
    hint: str = ""
    """Why the source is unknown, if there is more to say."""
    document: str = ""
    """The file or URL that the marker names, if several sources are chunks of it."""
    quote_span: tuple[int, ...] = ()
    """The start and end in the source's text of what a structured citation quotes, if it is there."""
    verdict: Support = "untested"
    """Whether the source supports the unit. `partly supported` means only together with a source that is not cited."""
    reason: str = ""
    """Why the citation is untested or unsupported, or why it is accepted although the source did not pass."""
    set: str = ""
    passage: str = ""
    score: float | None = None
    """The verdict is based on the `score` that this `set` gave to the source or passage whose id is `passage`."""
    together_with: tuple[str, ...] = ()
    """The other sources or passages that are needed, if this one does not support the unit alone."""

    @property
    def key(self) -> tuple[object, ...]:
        """What the citations that share one verdict have in common: the chunks of a file, or quotes of a source."""
        return self.start, self.end, self.status, self.domain, self.document or self.source or self.marker, self.pages

    def as_json(self) -> dict[str, Any]:
        values = {key: value for key, value in zip(self._fields, self, strict=True) if value not in ((), "")}
        if self.score is None:
            del values["score"]
        return values


@dataclass(frozen=True)
class Citable:
    """The sources that one record may cite in one domain."""

    catalogue: Catalogue
    corpus: Corpus
    rows: Rows
    record_references: Mapping[int, CitationLabel] | None
    """The record's list of references, if the spec names such a field."""
    output_references: Mapping[int, CitationLabel]
    """The output's list of references."""

    def resolve(self, label: CitationLabel) -> Iterator[tuple[SourceMatch, CitationLabel]]:
        """Yield a match for each part of the label, with the label or reference entry that gives its pages."""
        if label.structured:
            yield self.catalogue.by_structured(label) or self._at_position(label.position or 0), label
            return
        if label.position is not None:
            yield self.catalogue.by_vendor_id(label.text) or self._at_position(label.position), label
            return
        by_name = self.catalogue.by_name(label, self._referenced_sources)
        # A passage such as `guide.md#3`, or a group, may be named by its own id.
        row = self.corpus.row_of.get(label.text if label.url else label.names[0])
        by_id = None if row is None else SourceMatch([self.corpus.sources[row]], True)
        if by_name is None:
            for part, entry in self._numbered(label):
                yield part if part.sources or not by_id else by_id, label if label.pages else entry
        else:
            yield by_id if by_id and (not by_name.sources or by_id.sources[0].offset is not None) else by_name, label

    def status(self, source: Source) -> Status:
        if not source.text.strip():
            return "unverifiable"
        is_visible = any(has_row(self.rows, row) for row in rows_by_id(self.corpus).get(source.id, ()))
        return "found" if is_visible else "left out"

    @cached_property
    def _referenced_sources(self) -> list[Source]:
        matches = (self.catalogue.by_name(label) for label in (self.record_references or {}).values())
        return [source for match in matches if match for source in match.sources]

    def _at_position(self, position: int) -> SourceMatch:
        if self.record_references is not None:
            entry = self.record_references.get(position + 1)
            return (entry and self.catalogue.by_name(entry, self._referenced_sources)) or SourceMatch()
        if not self.catalogue.ordered:
            return SourceMatch(hint="files have no order; name the field that lists them as the domain's `references`")
        sources = self.catalogue.given[position : position + 1]
        return SourceMatch(sources, bool(sources))

    def _numbered(self, label: CitationLabel) -> Iterator[tuple[SourceMatch, CitationLabel]]:
        """Resolve numbers by the output's references, then by the record's, and else by source id or position."""
        entries = {number: entry for number, entry in (self.record_references or {}).items() if number in label.numbers}
        for number, entry in self.output_references.items():
            if number in label.numbers and self._names_source(entry):
                entries[number] = entry
        for number, entry in sorted(entries.items(), key=lambda item: item[0]):
            match = self.catalogue.by_name(entry, self._referenced_sources) or SourceMatch()
            hint = "; ".join(filter(None, (f"{number} stands for `{entry.text}`", match.hint)))
            yield match._replace(hint=hint), entry
        if len(entries) < len(label.numbers):
            yield self.catalogue.by_number(label) if self.record_references is None else SourceMatch(), label

    def _names_source(self, entry: CitationLabel) -> bool:
        """Return whether an entry of the output's references names a source, or a file or URL that was made up."""
        match, catalogue = self.catalogue.by_name(entry), self.catalogue
        looks_like_source = (catalogue.files and any(map(is_file_name, entry.names))) or (catalogue.urls and entry.url)
        return bool((match and match.sources) or looks_like_source)


class CitableNames(Container[str]):
    """All names by which a record may cite a source."""

    def __init__(self, domains: Mapping[str, Citable]) -> None:
        self.domains = domains

    def __contains__(self, name: object) -> bool:
        return any(name in domain.catalogue or name in domain.corpus.row_of for domain in self.domains.values())


def rows_by_id(corpus: Corpus) -> Mapping[str, list[int]]:
    """Map each id to its rows in the corpus: a document's passages, or the groups that contain it."""

    def build() -> dict[str, list[int]]:
        rows: dict[str, list[int]] = {}
        for row, source in enumerate(corpus.sources):
            for id in source.documents:
                rows.setdefault(id, []).append(row)
        return {id: [row] for id, row in corpus.row_of.items()} | rows

    return corpus.derived(rows_by_id, build)


def cited_rows(citation: Citation, corpus: Corpus) -> list[int]:
    """Return the rows that a citation covers. Of a split source, these are the passages with its pages or quote."""

    def is_covered(source: Source) -> bool:
        if source.offset is None or source.id == citation.source:
            return True
        if citation.quote_span:
            start, end = citation.quote_span
            return start < source.offset + len(source.text) and source.offset < end
        return not citation.pages or any(page in citation.pages for _, page in source.pages)

    return [row for row in rows_by_id(corpus).get(citation.source or "", ()) if is_covered(corpus.sources[row])]


def catalogue_of(domain: OpenDomain, record: Record) -> Catalogue:
    """Return the sources that a record's markers may name, including those that `where` excludes."""
    if not domain.shared:
        return Catalogue(domain.given_sources(record), has_ids=_has_ids(domain, record))
    # Documents are listed in the order of their names, which no model has seen unless they were its context.
    files = domain.listing.files
    ordered = domain.domain.kind == "context" or len(files) == 1 or all(map(is_table, files))
    return domain.shared.derived(Catalogue, lambda: Catalogue(domain.given_sources(record), ordered))


def _has_ids(domain: OpenDomain, record: Record) -> bool:
    """Return whether the user gave ids to a record's sources, which are otherwise numbered from 1."""
    field = domain.domain.field
    if not field or domain.domain.fields.id:
        return True
    return any(isinstance(item, Mapping) and Row(item, "").has("id") for item in record.row.read(field, as_list))


def citable_in(domain: OpenDomain, record: Record, view: View) -> Citable:
    """Return what the record may cite in the domain."""
    catalogue, field = catalogue_of(domain, record), domain.domain.references
    record_references = references.listed_in_record(record.row, field, catalogue) if field else None
    return Citable(catalogue, *view, record_references, references.listed_in_output(record.output))


def resolve_citations(output: str, markers: Sequence[Marker], domains: Mapping[str, Citable]) -> tuple[Citation, ...]:
    """Resolve the markers. A label also gives an `unknown` citation if no domain has everything that it names."""
    resolved: list[Citation] = []
    for start, end, labels, _ in markers:
        for label in labels:
            unknown = Citation(label.text if label.structured else output[start:end], start, end, "unknown")
            by_domain = [list(_in_domain(unknown, label, name, domain)) for name, domain in domains.items()]
            resolved += dict.fromkeys(citation for cited in by_domain for citation in cited if citation.source)
            failures = [next((citation for citation in cited if not citation.source), None) for cited in by_domain]
            if all(failures):
                resolved.append(max(filter(None, failures), key=lambda citation: len(citation.hint)))
    return tuple(resolved)


def _in_domain(unknown: Citation, label: CitationLabel, name: str, domain: Citable) -> Iterator[Citation]:
    for (sources, is_complete, hint), entry in domain.resolve(label):
        document = label.text if label.structured and len(sources) > 1 else ""
        for source in sources:
            pages = sorted({page for _, page in source.pages if any(page in page_range for page_range in entry.pages)})
            if entry.pages and source.pages and not pages:
                yield unknown._replace(hint=f"`{source.id}` has no text on page {entry.pages[0].start}")
            else:
                yield unknown._replace(
                    status=domain.status(source),
                    source=source.id,
                    domain=name,
                    pages=tuple(pages),
                    document=document,
                    quote_span=_quote_span(label, source),
                )
        if not is_complete:
            yield unknown._replace(hint=hint)


def _quote_span(label: CitationLabel, source: Source) -> tuple[int, ...]:
    """Return where the source has the label's quote. A quote that it lacks or repeats does not narrow the citation."""
    start = source.text.find(label.quote) if label.quote else -1
    return (start, start + len(label.quote)) if start >= 0 and start == source.text.rfind(label.quote) else ()
