"""Says which sources a marker names."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple, TypeAlias

from attrspec.data.corpus import Corpus, Rows
from attrspec.data.markers import Label, Marker
from attrspec.data.sources import Source

Status: TypeAlias = Literal["found", "unverifiable", "left out", "unknown"]

_NUMBERED_ID = re.compile(r"([^\W\d_]*)[ _:#.-]?(\d{1,18})")
_URL_NOISE = re.compile(r"^(?:https?://)?(?:www\.)?|^\./|[?&]utm_[^&#]*", re.IGNORECASE)
_URL_FIELDS = ("url", "uri", "link", "metadata.url", "metadata.source")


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


class Catalogue:
    """A domain's sources as the user gave them, by all that a marker may call them."""

    def __init__(self, given: Sequence[Source]) -> None:
        self.given = given
        self.names: dict[str, Source] = {}
        self.urls: dict[str, Source] = {}
        self.numbered: dict[str, dict[int, Source]] = {}
        """For ids such as `7` and `doc7`: by the word, and then by the number."""
        for source in given:
            if match := _NUMBERED_ID.fullmatch(source.id):
                self.numbered.setdefault(match[1].casefold(), {}).setdefault(int(match[2]), source)
            urls = [source.id] * ("://" in source.id) + [source.row.get(field) for field in _URL_FIELDS]
            for url in (url for url in urls if isinstance(url, str) and url.strip()):
                self.urls.setdefault(_address(url), source)
        titled = ((source.row.get("title"), source) for source in reversed(given))
        self.names = {title.casefold(): source for title, source in titled if isinstance(title, str)}
        self.names |= {source.id.casefold(): source for source in given}
        self.ids = {source.id: source for source in given}
        # A source with no id has its position for one, which does not make the others go by id.
        if all(given[number - 1 : number] == [source] for number, source in self.numbered.get("", {}).items()):
            self.numbered.pop("", None)
        self.has_files = any("." in source.id for source in given)

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and name.casefold() in self.names

    def named(self, label: Label) -> tuple[list[Source], bool]:
        """The sources that a label names, and whether there is one for all of it."""
        if label.url:
            for url in (label.url, label.url.partition("#")[0]):
                if source := self.urls.get(_address(url)) or self.ids.get(url.removeprefix("./").removeprefix("#")):
                    return [source], True
            if self.urls and "://" in label.url:
                return [], False
        for name in label.names:
            found = self.ids.get(name)
            if found is None and not name.isdecimal():
                found = self.names.get(name.casefold()) or self.urls.get(_address(name))
            if found and not (name.isdecimal() and label.numbers and (label.prefix or int(name) != label.numbers[0])):
                return [found], True
        numbers = label.numbers
        if not numbers or (label.prefix == "file" and self.has_files):
            return [], False
        by_id = self.numbered.get(label.prefix) or self.numbered.get("")
        if by_id is None:
            sources = list(self.given[max(numbers.start - 1, 0) : max(numbers.stop - 1, 0)])
        else:
            wanted = numbers if len(numbers) < len(by_id) else sorted(by_id)
            sources = [by_id[number] for number in wanted if number in by_id and number in numbers]
        return sources, len(sources) == len(numbers)


class Citable(NamedTuple):
    """What one record may cite in one domain."""

    catalogue: Catalogue
    corpus: Corpus
    rows: Rows

    def sees(self, id: str) -> bool:
        places = ((row, self.rows.searchsorted(row)) for row in rows_of(self.corpus).get(id, ()))
        return any(at < len(self.rows) and self.rows[at] == row for row, at in places)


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


def citations(output: str, markers: Sequence[Marker], domains: Mapping[str, Citable]) -> tuple[Citation, ...]:
    """A part of a marker is unknown if none of the domains has all that it names."""
    found: list[Citation] = []
    for start, end, labels, _ in markers:
        place = output[start:end], start, end
        for label in labels:
            known = False
            for name, domain in domains.items():
                sources, whole = _sources(label, domain)
                found += [Citation(*place, status, id, name) for id, status in _statuses(sources, domain)]
                known = known or whole
            found += [] if known else [Citation(*place, "unknown")]
    return tuple(found)


def _sources(label: Label, domain: Citable) -> tuple[list[Source], bool]:
    sources, whole = domain.catalogue.named(label)
    # A passage such as `guide.md#3`, or a group, may be named by its own id.
    row = domain.corpus.row_of.get(label.text if label.url else label.names[0])
    if row is not None and (not sources or domain.corpus.sources[row].offset is not None):
        return [domain.corpus.sources[row]], True
    return sources, whole


def _statuses(sources: Sequence[Source], domain: Citable) -> Iterator[tuple[str, Status]]:
    for source in sources:
        yield (
            source.id,
            "unverifiable" if not source.text.strip() else "found" if domain.sees(source.id) else "left out",
        )


def _address(url: str) -> str:
    host, slash, path = _URL_NOISE.sub("", url.strip()).rstrip("/").partition("/")
    return host.casefold() + slash + path
