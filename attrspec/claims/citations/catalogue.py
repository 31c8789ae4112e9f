"""A domain's sources as the user gave them, by all that a marker may call them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from difflib import get_close_matches
from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote

from attrspec.data.sources import Source
from attrspec.diagnostics import listed
from attrspec.text.citation_markers import ENDING, CitationLabel, is_file

_NUMBERED_ID = re.compile(rf"([^\W\d_]*)[ _:#.-]?(\d{{1,18}})(?:{ENDING})?")
_URL_NOISE = re.compile(r"^(?:https?://)?(?:www\.)?|^\./|[?&]utm_[^&#]*", re.IGNORECASE)
_URL_FIELDS = ("url", "uri", "link", "metadata.url", "metadata.source")
_NAME_FIELDS = ("file_id", "filename", "file_name", "source", "title")
_ENDING = re.compile(rf"{ENDING}$")
_FOLDERS = re.compile(r"(?:[^\s,;|]*/)?")
_MOST_COMPARED = 1000


class Named(NamedTuple):
    sources: Sequence[Source] = ()
    whole: bool = False
    """Whether there is a source for all that the label says."""
    hint: str = ""
    """If not, what may have been meant."""


class Catalogue:
    def __init__(self, given: Sequence[Source], ordered: bool = True) -> None:
        """Unless they are `ordered`, a number is no position among them."""
        self.given, self.ordered = given, ordered
        self.urls: dict[str, Source] = {}
        self.numbered: dict[str, dict[int, Source]] = {}
        """For ids such as `7`, `doc7` and `doc7.pdf`: by the word, and then by the number."""
        self.files: dict[str, list[Source]] = defaultdict(list)
        """By their names, with no folder or ending."""
        for source in given:
            # A file called `2024.pdf` does not take the place of the others' positions.
            if (match := _NUMBERED_ID.fullmatch(source.id)) and (not ordered or source.id.endswith(match[2])):
                self.numbered.setdefault(match[1].casefold(), {}).setdefault(int(match[2]), source)
            if _ENDING.search(source.id):
                self.files[_stem(source.id)].append(source)
            urls = [source.id if "://" in source.id else None, *map(source.row.get, _URL_FIELDS)]
            for url in (url for url in urls if isinstance(url, str) and url.strip()):
                self.urls.setdefault(_address(url), source)
        titled = ((source.row.get("title"), source) for source in reversed(given))
        self.names = {title.casefold(): source for title, source in titled if isinstance(title, str)}
        self.names |= {source.id.casefold(): source for source in given}
        self.ids = {source.id: source for source in given}
        # A source with no id has its position for one, which does not make the others go by id.
        numbered = self.numbered.get("", {}).items()
        if ordered and all(given[number - 1 : number] == [source] for number, source in numbered):
            self.numbered.pop("", None)
        self.has_files = any("." in source.id for source in given)

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and (name.casefold() in self.names or bool(self._files(name)))

    def by_name(self, label: CitationLabel, among: Sequence[Source] = ()) -> Named | None:
        """None if its numbers decide. `among` are preferred, where files in several folders have one name."""
        if label.url:
            for url in (label.url, label.url.partition("#")[0]):
                if source := self.urls.get(_address(url)) or self.ids.get(url.removeprefix("./").removeprefix("#")):
                    return Named([source], True)
            if self.urls and "://" in label.url:
                return Named()
        path = unquote(re.split("[?#]", label.url)[0])
        # A site need not have the folders that the files have.
        linked = [path] if _ENDING.search(path) else []
        if linked and "://" in path:
            linked.append(path.rpartition("/")[2])
        for name in (*linked, *label.names):
            if name.isdecimal() and label.numbers:
                continue
            source = self.ids.get(name)
            if source is None and not name.isdecimal():
                source = self.names.get(name.casefold()) or self.urls.get(_address(name))
            found = [source] if source else self._files(name)
            if len(found := [own for own in found if own in among] or found) > 1:
                return Named(hint=f"it could be any of {listed([own.id for own in found[:5]])}")
            if found:
                return Named(found, True)
        if label.numbers and not (label.prefix == "file" and self.has_files):
            return None
        return Named(hint=self._nearest(label.names[0] if label.prefix == "file" else label.names[-1]))

    def by_number(self, label: CitationLabel) -> Named:
        numbers, name = label.numbers, label.names[0]
        if name.isdecimal() and name in self.ids and not label.prefix and int(name) == numbers[0]:
            return Named([self.ids[name]], True)
        if by_id := self.numbered.get(label.prefix) or self.numbered.get(""):
            wanted = numbers if len(numbers) < len(by_id) else sorted(by_id)
            sources = [by_id[number] for number in wanted if number in by_id and number in numbers]
        elif self.ordered:
            sources = list(self.given[max(numbers.start - 1, 0) : max(numbers.stop - 1, 0)])
        else:
            return Named(hint="files have no numbers; name the field that lists them as the domain's `references`")
        return Named(sources, len(sources) == len(numbers))

    def by_structured(self, label: CitationLabel) -> Named | None:
        """Return every source with the address or a name of a structured citation, or None if its position decides.

        Search results are chunks, of which several may have one file name or address.
        """
        # A title does not make up for a wrong address.
        names = () if label.url and self.urls else label.names
        for name in filter(None, (label.url, *names)):
            sources = (
                [self.ids[name]] if name in self.ids and not name.isdecimal() else self._aliases.get(_address(name))
            )
            if sources:
                at_position = [] if label.position is None else self.given[label.position : label.position + 1]
                return Named([source for source in at_position if source in sources] or sources, True)
        found = self.by_name(label._replace(names=label.names or (label.text,))) if label.names or label.url else None
        if found and (found.sources or label.position is None or self.files or self._aliases):
            return found
        return None

    @cached_property
    def _aliases(self) -> dict[str, list[Source]]:
        aliases = defaultdict(list)
        for source in self.given:
            values = (source.row.get(field) for field in (*_NAME_FIELDS, *_URL_FIELDS))
            for alias in {_address(value) for value in values if isinstance(value, str) and value.strip()}:
                aliases[alias].append(source)
        return aliases

    def _files(self, name: str) -> list[Source]:
        """A name may lack the file's ending and outer folders, or have further folders before them."""
        name = _folded(name).replace("\\", "/").removeprefix("./")
        alike = self.files.get(_stem(name), [])
        paths = [_folded(own.id if _ENDING.search(name) else _ENDING.sub("", own.id)) for own in alike]
        longer = [path for path in paths if path.endswith(f"/{name}") and name not in paths]
        shorter = [path for path in paths if name.endswith(path) and _FOLDERS.fullmatch(name.removesuffix(path))]
        best = longer or sorted(shorter, key=len)[-1:]
        return [own for own, path in zip(alike, paths, strict=True) if path in best]

    def _nearest(self, name: str) -> str:
        stem = _stem(name)
        compared = self.files if is_file(name) and len(self.files) <= _MOST_COMPARED else ()
        near = [stem] if stem in self.files else get_close_matches(stem, compared, 1, 0.8)
        return f"did it mean `{self.files[near[0]][0].id}`?" if near else ""


def _stem(path: str) -> str:
    return _folded(_ENDING.sub("", path.rpartition("/")[2]))


def _folded(path: str) -> str:
    """Some file systems write `é` as two characters."""
    return unicodedata.normalize("NFC", path).casefold()


def _address(url: str) -> str:
    host, slash, path = _URL_NOISE.sub("", url.strip()).rstrip("/").partition("/")
    return host.casefold() + slash + path
