"""Looks up a domain's sources by anything that a citation may call them: id, number, title, file name or URL."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from difflib import get_close_matches
from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote

from attrspec.data.sources import Source
from attrspec.diagnostics import format_names
from attrspec.files.opening import GZIP_EXTENSION
from attrspec.text.citation_markers import FILE_EXTENSION, CitationLabel, is_file_name

_NUMBERED_ID = re.compile(rf"([^\W\d_]*)[ _:#.-]?(\d{{1,18}})(?:{FILE_EXTENSION})?")
_URL_NOISE = re.compile(r"^(?:https?://)?(?:www\.)?|^\./|[?&]utm_[^&#]*", re.IGNORECASE)
_URL_FIELDS = ("url", "uri", "link", "metadata.url", "metadata.source")
_NAME_FIELDS = ("file_id", "filename", "file_name", "source", "title")
_ENDING = re.compile(rf"{FILE_EXTENSION}$")
_FOLDERS = re.compile(r"(?:[^\s,;|]*/)?")
_MOST_COMPARED = 1000


class SourceMatch(NamedTuple):
    """The sources that a citation label names."""

    sources: Sequence[Source] = ()
    is_complete: bool = False
    """Whether every part of the label matched a source."""
    hint: str = ""
    """If not, a hint at what may have been meant."""


class Catalogue:
    """A domain's sources as the user gave them, before any `split` or `group_by`."""

    def __init__(self, given: Sequence[Source], ordered: bool = True, has_ids: bool = True) -> None:
        """A number can refer to a source by its position only if the sources are `ordered`.

        `has_ids` is false if their ids are only the default ones.
        """
        self.given, self.ordered, self._has_ids = given, ordered, has_ids
        self.numbered: dict[str, dict[int, Source]] = {}
        """The sources with ids such as `7`, `doc7` and `doc7.pdf`, by prefix and then by number."""
        self.files: dict[str, list[Source]] = defaultdict(list)
        """The sources that are files, by their name without folder or extension."""
        for source in given:
            # A file called `2024.pdf` must not stop the others from being cited by position.
            if (match := _NUMBERED_ID.fullmatch(source.id)) and (not ordered or source.id.endswith(match[2])):
                self.numbered.setdefault(match[1].casefold(), {}).setdefault(int(match[2]), source)
            if _ENDING.search(path := _cited_path(source)):
                self.files[_stem(path)].append(source)
        self.ids = {source.id: source for source in given}
        # Numeric ids that only repeat the positions are defaults, so numbers still refer to positions.
        numbered = self.numbered.get("", {}).items()
        if ordered and all(given[number - 1 : number] == [source] for number, source in numbered):
            self.numbered.pop("", None)
        self.has_files = any("." in source.id for source in given)

    @cached_property
    def urls(self) -> dict[str, Source]:
        by_url: dict[str, Source] = {}
        for source in self.given:
            urls = [source.id if "://" in source.id else None, *map(source.row.get, _URL_FIELDS)]
            for url in (url for url in urls if isinstance(url, str) and url.strip()):
                by_url.setdefault(_normalize_url(url), source)
        return by_url

    @cached_property
    def names(self) -> dict[str, Source]:
        """The sources by their case-folded ids and titles."""
        titled = ((source.row.get("title"), source) for source in reversed(self.given))
        by_title = {title.casefold(): source for title, source in titled if isinstance(title, str)}
        return by_title | {source.id.casefold(): source for source in self.given}

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and (name.casefold() in self.names or bool(self._files_named(name)))

    def by_name(self, label: CitationLabel, preferred: Sequence[Source] = ()) -> SourceMatch | None:
        """Return the sources that a label names, or None if it must be looked up by number.

        If files in several folders have the name, those in `preferred` win.
        """
        if label.url:
            for url in (label.url, label.url.partition("#")[0]):
                local_id = url.removeprefix("./").removeprefix("#")
                if source := self.urls.get(_normalize_url(url)) or self.ids.get(local_id):
                    return SourceMatch([source], True)
            if self.urls and "://" in label.url:
                return SourceMatch()
        path = label.url and unquote(re.split("[?#]", label.url)[0])
        # A website's folders may differ from the local ones, so a URL also matches by its file name.
        linked = [path] if _ENDING.search(path) else []
        if linked and "://" in path:
            linked.append(path.rpartition("/")[2])
        for name in (*linked, *label.names):
            if name.isdecimal() and label.numbers:
                continue
            source = self.ids.get(name)
            if source is None and not name.isdecimal():
                source = self.names.get(name.casefold()) or self.urls.get(_normalize_url(name))
            matches = [source] if source else self._files_named(name)
            if len(matches := [match for match in matches if match in preferred] or matches) > 1:
                return SourceMatch(hint=f"it could be any of {format_names([match.id for match in matches[:5]])}")
            if matches:
                return SourceMatch(matches, True)
        if label.prefix and not label.numbers:
            hint = f"the output cites the results of several tool calls, so the sources need ids such as `{label.text}`"
            return SourceMatch(hint=hint)
        if label.numbers and not (label.prefix == "file" and self.has_files):
            return None
        return SourceMatch(hint=self._suggestion(label.names[0] if label.prefix == "file" else label.names[-1]))

    def by_number(self, label: CitationLabel) -> SourceMatch:
        """Return the sources with the label's numbers as their ids, or else at those positions."""
        numbers, name = label.numbers, label.names[0]
        if name.isdecimal() and name in self.ids and not label.prefix and int(name) == numbers[0]:
            return SourceMatch([self.ids[name]], True)
        if by_id := self.numbered.get(label.prefix) or self.numbered.get(""):
            candidates = numbers if len(numbers) < len(by_id) else sorted(by_id)
            sources = [by_id[number] for number in candidates if number in by_id and number in numbers]
        elif self.ordered:
            sources = list(self.given[max(numbers.start - 1, 0) : max(numbers.stop - 1, 0)])
        else:
            hint = "files have no numbers; name the field that lists them as the domain's `references`"
            return SourceMatch(hint=hint)
        return SourceMatch(sources, len(sources) == len(numbers))

    def by_vendor_id(self, id: str) -> SourceMatch | None:
        """Return the source of a marker such as `[ID:0]`, or None if no id has that form, so that position decides."""
        if not self._has_ids or _id_form(id) not in self._id_forms:
            return None
        return SourceMatch([self.ids[id]], True) if id in self.ids else SourceMatch()

    def by_structured(self, label: CitationLabel) -> SourceMatch | None:
        """Return every source with the address or a name of a structured citation, or None if its position decides.

        Search results are chunks, of which several may have one file name or address.
        """
        # A title does not make up for a wrong address.
        names = () if label.url and self.urls else label.names
        for name in filter(None, (label.url, *names)):
            sources = (
                [self.ids[name]]
                if name in self.ids and not name.isdecimal()
                else self._aliases.get(_normalize_url(name))
            )
            if sources:
                at_position = [] if label.position is None else self.given[label.position : label.position + 1]
                return SourceMatch([source for source in at_position if source in sources] or sources, True)
        match = self.by_name(label._replace(names=label.names or (label.text,))) if label.names or label.url else None
        if match and (match.sources or label.position is None or self.files or self._aliases):
            return match
        return None

    @cached_property
    def _id_forms(self) -> set[str]:
        return set(map(_id_form, self.ids))

    @cached_property
    def _aliases(self) -> dict[str, list[Source]]:
        aliases = defaultdict(list)
        for source in self.given:
            values = (source.row.get(field) for field in (*_NAME_FIELDS, *_URL_FIELDS))
            for alias in {_normalize_url(value) for value in values if isinstance(value, str) and value.strip()}:
                aliases[alias].append(source)
        return aliases

    def _files_named(self, name: str) -> list[Source]:
        """Return the files that a name matches. It may omit the extension and outer folders, or add outer folders."""
        name = _fold_path(name).replace("\\", "/").removeprefix("./")
        same_stem = self.files.get(_stem(name), [])
        has_ending = _ENDING.search(name)
        paths = [_fold_path(path if has_ending else _ENDING.sub("", path)) for path in map(_cited_path, same_stem)]
        longer = [path for path in paths if path.endswith(f"/{name}") and name not in paths]
        shorter = [path for path in paths if name.endswith(path) and _FOLDERS.fullmatch(name.removesuffix(path))]
        best = longer or sorted(shorter, key=len)[-1:]
        return [source for source, path in zip(same_stem, paths, strict=True) if path in best]

    def _suggestion(self, name: str) -> str:
        stem = _stem(name)
        compared = self.files if is_file_name(name) and len(self.files) <= _MOST_COMPARED else ()
        close_stems = [stem] if stem in self.files else get_close_matches(stem, compared, 1, 0.8)
        return f"did it mean `{self.files[close_stems[0]][0].id}`?" if close_stems else ""


def _id_form(id: str) -> str:
    return re.sub(r"\d+", "0", id)


def _cited_path(source: Source) -> str:
    """Return a file's path as an answer would give it: `guide.pdf.gz` is the document `guide.pdf`."""
    return GZIP_EXTENSION.sub("", source.id)


def _stem(path: str) -> str:
    return _fold_path(_ENDING.sub("", path.rpartition("/")[2]))


def _fold_path(path: str) -> str:
    """Return the path case-folded and in NFC, because some file systems store `é` as two code points."""
    return unicodedata.normalize("NFC", path).casefold()


def _normalize_url(url: str) -> str:
    host, slash, path = _URL_NOISE.sub("", url.strip()).rstrip("/").partition("/")
    return host.casefold() + slash + path
