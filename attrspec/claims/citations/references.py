"""Reads the lists of references that say which source `[1]` means: one in the output, or one in the record."""

import re
from collections.abc import Container, Iterator, Mapping
from typing import Any

from attrspec.claims.blocks import blocks
from attrspec.data.rows import Row
from attrspec.data.values import as_list, as_text
from attrspec.text.citation_markers import FILE_EXTENSION, CitationLabel, pages_in, split_locator
from attrspec.text.reasoning import blanked, reasoning_spans

_ENTRY = re.compile(r"\\?[\[【]\^?(\d{1,6})\\?[\]】](?!\():?|^[ \t]*(\d{1,6})[.)] ", re.MULTILINE)
_URL = re.compile(r"https?://[^\s<>()]*[^\s<>().,;]")
_FILES = re.compile(rf"(?<![\w%./-])[\w%./-]{{1,250}}?{FILE_EXTENSION}")
_BEFORE_A_FILE = re.compile(r"(?:[:,.(—–]| -|\b(?:[Ss]ee|in|from))[ *_`\"“]*$")
_DECORATION = ' \t*_`"“”[]-–:;,'
_SEPARATORS = (r"\s*[;|\n]\s*", r"\s*,\s*")
_NAME_FIELDS = (
    *("file", "filename", "file_name", "path", "file_path", "source", "metadata.source", "metadata.file_name"),
    *("id", "doc_id", "url", "title", "name"),
)
_LONGEST_ENTRY = 1000


def listed_in_output(output: str) -> dict[int, CitationLabel]:
    """Return the entries of the output's list of references, by number."""
    entries: dict[int, CitationLabel] = {}
    output = blanked(output, reasoning_spans(output))
    for block in blocks(output) if _ENTRY.search(output, output.find("\n") + 1 or len(output)) else ():
        parts = _ENTRY.split(output[block.start : block.end]) if block.kind == "references" else []
        for marked, listed, entry in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
            entries.setdefault(int(marked or listed), _label(entry.strip().partition("\n")[0]))
    return entries


def listed_in_record(row: Row, field: str, ids: Container[str]) -> dict[int, CitationLabel]:
    """Return the references in a record's field, by number. It has names, objects with a name, or a text of names."""
    help = "`references` names a field with the sources that [1], [2], … refer to; it may be an empty list"
    items = row.read(field, as_list, help)
    labels = Row({field: items}, row.place).read(field, lambda value: list(_labels(value, ids)), help)
    return dict(enumerate(labels, 1))


def _labels(items: list[Any], ids: Container[str]) -> Iterator[CitationLabel]:
    if len(items) == 1 and isinstance(items[0], str) and split_locator(items[0]).name not in ids:
        splits = (re.split(separator, items[0].strip()) for separator in _SEPARATORS)
        items = [
            name for name in next((parts for parts in splits if len(parts) > 1), items) if split_locator(name).name
        ]
    for item in items:
        if not isinstance(item, Mapping):
            yield _label(as_text(item))
            continue
        row = Row(item, "")
        names = [as_text(value) for field in _NAME_FIELDS if isinstance(value := row.get(field), str | int)]
        if not names:
            raise ValueError("has an object with no `file`, `source`, `id`, `url` or `title`")
        yield CitationLabel(names[0], tuple(names))


def _label(entry: str) -> CitationLabel:
    """Parse an entry, which may have more than a name, as in `**User Guide.pdf** (p. 3): on batteries`."""
    entry = entry.strip()[:_LONGEST_ENTRY]
    text, url, file = entry.strip(f"{_DECORATION}."), _URL.search(entry), _FILES.search(entry)
    names = [entry, split_locator(text).name.strip(_DECORATION)]
    if file:
        names.append(entry[: file.end()].strip(_DECORATION))
        # `Old manual.pdf` is not `manual.pdf`.
        names += [file[0]] if _BEFORE_A_FILE.search(entry, 0, file.start()) else []
    return CitationLabel(entry, tuple(dict.fromkeys(names)), url=url[0] if url else "", pages=pages_in(entry))
