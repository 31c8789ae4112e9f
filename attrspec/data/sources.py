"""Sources: how they are read from files or from a record's field, split into passages, and grouped."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from attrspec.data import training_rows
from attrspec.data.chats import Exchange
from attrspec.data.records import Record
from attrspec.data.rows import MISSING, IdAssigner, Row, apply_formats, as_row
from attrspec.data.source_files import DocumentReader, file_contents
from attrspec.data.values import as_list, as_text
from attrspec.documents.blocks import Block, blocks_within, context_of, in_context, shifted
from attrspec.documents.document import DocumentText, Pages, pages_of_group, pages_within
from attrspec.documents.parsing import parse_blocks
from attrspec.documents.reading import read_document
from attrspec.files.opening import DataFile
from attrspec.spec.model import PASSAGE_WORDS, Domain, SourceFields, Split
from attrspec.text.segmentation import TextSpan, cut_before, joined_across, paragraphs, passages, sentences

_TEXT_HELP = "name the field that contains a source's text as the domain's `fields.text`"
GROUP_SEPARATOR = "\n\n"
MAX_UNCUT_CHARACTERS = 10_000
"""A row or list item that is longer than this, such as a whole page in a JSON string, is split like other text."""
_TEXT_FIELD = re.compile(r"te?xt|content|body|passage|chunk|snippet|document|article", re.IGNORECASE)


class Source(NamedTuple):
    """A text that a unit can be attributed to: a document, a table row, a passage of one, or a group of them."""

    id: str
    text: str
    row: Row
    """The fields that `source.*` can read."""
    offset: int | None = None
    """For a passage, where it starts in the text that was split."""
    member_starts: tuple[int, ...] = ()
    """For a group, the offset of each member after the first."""
    members: tuple[str, ...] = ()
    """For a group, the ids of its members."""
    exchange: Exchange | None = None
    """For a row of training data, its prompt and reply, if it has them."""
    rejected: training_rows.Rejected | None = None
    """For a row of preference data, the reply that the model was trained to avoid."""
    pages: Pages = ()
    """For a PDF, a passage of one or a group that contains one, where its pages start."""
    stored_blocks: Sequence[Block] | None = None
    """The blocks that a reader found, or None if they can be parsed from the text. Use `blocks` to read them."""
    context: str = ""
    """For a passage, the title, headings, caption and column headers that apply to it and come before it."""

    @property
    def text_in_context(self) -> str:
        """The text after its `context`. Retrieval reads this, but evidence points only into `text`."""
        return in_context(self.text, self.context)

    def blocks(self) -> list[Block]:
        """Return the blocks of any source, with offsets into `text`. A `title` field comes first in their headings.

        This is a method because it may parse the text. The result is not cached.
        """
        blocks = parse_blocks(self.text) if self.stored_blocks is None else list(self.stored_blocks)
        if not (title := self.title):
            return blocks
        return [
            block if block.headings[:1] == (title,) else block._replace(headings=(title, *block.headings))
            for block in blocks
        ]

    @property
    def documents(self) -> Sequence[str]:
        """The ids of the documents or rows that this source was made from."""
        return self.members or [self.id if self.offset is None else self.id.rpartition("#")[0]]

    @property
    def title(self) -> str:
        title = self.row.get("title")
        return " ".join(as_text(title).split()) if isinstance(title, str) else ""


def sources_in_files(
    files: Sequence[DataFile],
    domain: Domain,
    training_sources: Mapping[str, Source],
    read: DocumentReader = read_document,
) -> Iterator[Source]:
    """Yield the sources in the files. A row with only an id is completed from that id's entry in `training_sources`."""
    ids, field = IdAssigner(domain.fields.id), domain.fields.text or "text"
    id_field, formats, is_training = domain.fields.id or "id", domain.formats, domain.has_training_format
    key_fields = [field, *training_rows.key_fields(domain.fields)] if is_training else [field]
    if training_sources:
        key_fields.append(id_field)
    for file, content in file_contents(files, domain, key_fields, read):
        if isinstance(content, DocumentText):
            row = Row({"path": file.name, **content.metadata, field: content.text}, str(file.path))
            row = apply_formats(row, formats)
            source = _source(ids.next(row, file.name), row, field)
            yield source._replace(pages=content.pages, stored_blocks=content.blocks)
            continue
        row = content
        if training_sources and _is_bare_id(row, field, training_sources):
            row = Row({id_field: row.data[field]}, row.place)
        row = apply_formats(row, formats)
        id = ids.next(row)
        if is_training:
            yield _training_source(id, row, domain.fields, training_sources.get(id))
        else:
            yield _source(id, row, field)


def sources_in_record(record: Record, domain: Domain) -> Iterator[Source]:
    assert domain.field
    ids, field = IdAssigner(domain.fields.id), domain.fields.text or "text"
    # A column called `output` may contain the sources, if the output is mapped to another.
    fields = record.row.original() if domain.field == "output" else record.row
    items = fields.read(domain.field, as_list, "every record needs the domain's `field`; it may be an empty list")
    for number, item in enumerate(items, 1):
        row = as_row(item, f"{record.row.place}, item {number} of `{domain.field}`", field)
        if not domain.fields.text and is_only_data(row):
            row = Row({**row.data, field: dict(row.data)}, row.place)
        row = apply_formats(row, domain.formats)
        yield _source(ids.next(row), row, field)


def _source(id: str, row: Row, field: str, help: str = _TEXT_HELP) -> Source:
    text = "" if row.data.get(field) is None and _is_only_a_link(row, field) else row.read(field, _source_text, help)
    return Source(id, text, Row({**row.data, "id": id, "text": text}, row.place))


def _source_text(value: Any) -> str:
    """Return the value as a text. An object or a list of objects, such as a tool's result, is written as JSON."""
    if isinstance(value, dict) or (isinstance(value, list) and value and all(isinstance(item, dict) for item in value)):
        value = json.dumps(value, ensure_ascii=False, default=str)
    return as_text(value)


def is_only_data(row: Row) -> bool:
    """Return whether the row is a result such as `{"high": 21}`. With a `content`, it only lacks `fields.text`."""
    has_text = any(_TEXT_FIELD.search(str(name)) for name in row.data)
    return bool(row.data.keys() - {"id"}) and not has_text and not _is_only_a_link(row, "text")


def _is_only_a_link(row: Row, field: str) -> bool:
    """Return whether the row is a web page with no text. With more fields, the text may have another name."""
    lacks_text = row.get(field) is None or row.data.keys() <= {"id", "url", "title"} - {field}
    return lacks_text and row.has("url")


def _is_bare_id(row: Row, field: str, training_sources: Mapping[str, Source]) -> bool:
    return list(row.data) == [field] and str(row.data[field]) in training_sources


def _training_source(id: str, row: Row, fields: SourceFields, original: Source | None) -> Source:
    field = fields.text or "text"
    is_text = row.has(field) and not (fields.prompt or fields.completion)
    if is_text and not fields.text:
        training_rows.require_replies_in_text(row)
    exchange = None if is_text else training_rows.read_exchange(row, fields)
    if exchange is None and row.get(field) is MISSING and original:
        return original._replace(row=Row({**row.data, **original.row.data}, row.place))
    if exchange is None:
        return _source(id, row, field, training_rows.FORMAT_HELP)
    source = _source(id, Row({**row.data, field: training_rows.exchange_text(exchange)}, row.place), field)
    return source._replace(exchange=exchange, rejected=training_rows.read_rejected(row, fields, exchange))


class Passage(NamedTuple):
    """A span of a source, with the `stored_blocks` and `context` that it has as a source of its own."""

    start: int
    end: int
    blocks: Sequence[Block] | None
    context: str


def find_passages(source: Source, splitting: Split) -> Iterator[Passage]:
    blocks = source.blocks()
    # Such passages can be parsed again on demand, so a large corpus of prose stores no blocks.
    is_prose = source.stored_blocks is None and all(block.kind == "paragraph" for block in blocks)
    for start, end in _passage_spans(source, blocks, splitting):
        inside = None if is_prose else blocks_within(blocks, start, end)
        yield Passage(start, end, inside, context_of(blocks[:1] if inside is None else inside, source.text[start:end]))


def split(
    sources: Iterable[Source], splitting: Split, find: Callable[[Source, Split], Iterable[Passage]] = find_passages
) -> Iterator[Source]:
    """Yield the passages of each source. They are numbered from 1, as in `guide.md#3`, and keep its metadata."""
    for source in sources:
        for number, (start, end, blocks, context) in enumerate(find(source, splitting), 1):
            text = source.text[start:end]
            row, pages = (
                Row({**source.row.data, "text": text}, source.row.place),
                pages_within(source.pages, start, end),
            )
            yield Source(f"{source.id}#{number}", text, row, start, pages=pages, stored_blocks=blocks, context=context)


def _passage_spans(source: Source, blocks: Sequence[Block], splitting: Split) -> list[TextSpan]:
    """Return the span of each passage. No row is cut, and only `split: sentence` cuts a list item."""
    text = source.text
    short = [block for block in blocks if block.end - block.start <= MAX_UNCUT_CHARACTERS]
    rows, items = ([(block.start, block.end) for block in short if block.kind == kind] for kind in ("row", "item"))
    if splitting.kind == "paragraph":
        return joined_across(paragraphs(text), [*rows, *items])
    pieces = joined_across(cut_before(text, sentences(text), [start for start, _ in rows]), rows)
    if splitting.kind == "sentence":
        return pieces
    page_starts = [offset for offset, _ in source.pages]
    uncut_ends = sorted(end for _, end in (*rows, *items))
    return passages(text, joined_across(pieces, items), splitting.size or PASSAGE_WORDS, page_starts, uncut_ends)


def group(sources: Iterable[Source], field: str) -> Iterator[Source]:
    """Yield one source for each value of the field, with the metadata on which all of its members agree."""
    groups: dict[str, list[Source]] = defaultdict(list)
    for source in sources:
        for name in source.row.read(field, _group_names, "`group_by` needs this field in every source"):
            groups[name].append(source)
    for name, members in groups.items():
        yield group_source(name, members)


def _group_names(value: Any) -> Iterable[str]:
    names = dict.fromkeys(as_text(item).strip() for item in as_list(value))
    if not names or "" in names:
        raise ValueError("is empty")
    return names


def group_source(name: str, members: Sequence[Source]) -> Source:
    """Return one source with the text, pages and blocks of all members."""
    first, *other_rows = (member.row for member in members)
    shared = {key: value for key, value in first.data.items() if all(row.data.get(key) == value for row in other_rows)}
    text = GROUP_SEPARATOR.join(member.text for member in members)
    member_starts = tuple(accumulate(len(member.text) + len(GROUP_SEPARATOR) for member in members[:-1]))
    place = f"{first.place} (in the group `{name}`, which has only the fields that its members agree on)"
    return Source(
        name,
        text,
        Row({**shared, "id": name, "text": text}, place),
        member_starts=member_starts,
        members=tuple(member.id for member in members),
        pages=pages_of_group([member.pages for member in members], member_starts),
        stored_blocks=[
            shifted(block, start)
            for start, member in zip((0, *member_starts), members, strict=True)
            for block in member.blocks()
        ],
    )
