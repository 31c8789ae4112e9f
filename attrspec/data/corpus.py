"""A corpus: a fixed list of sources, with cached columns and indexes, and the map from documents to passages."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from attrspec.data.sources import Source
from attrspec.store.array_cache import ArrayBuilder, Arrays, Memoize, build_in_memory, compute_always
from attrspec.text.segmentation import TextSpan

T = TypeVar("T")

Rows: TypeAlias = NDArray[np.intp]
"""Ascending indices into `Corpus.sources`."""


def has_row(rows: Rows, row: int) -> bool:
    return (index := bisect_left(rows.data, row)) < len(rows) and rows.item(index) == row


class Column(NamedTuple):
    """A field's converted value for each source. Only the values where `known` is true have been read."""

    values: NDArray[Any]
    known: NDArray[np.bool_]


class Corpus:
    """A corpus in memory. Its subclass `StoredCorpus` is on disk."""

    on_disk = False
    unsplit: "Callable[[], Corpus] | None" = None
    """For a corpus of passages: returns the documents that they were cut from."""

    def __init__(self, sources: Iterable[Source]) -> None:
        self.in_order: Sequence[Source] = list(sources)
        """The sources in the order that the user gave them."""
        self.sources: Sequence[Source] = sorted(self.in_order, key=lambda source: source.id)
        """The sources sorted by id, so that the lowest row breaks a tie."""
        self.rows: Rows = np.arange(len(self.sources))
        self._derived: dict[Hashable, Any] = {}

    @cached_property
    def has_text(self) -> NDArray[np.bool_]:
        return np.array([bool(source.text.strip()) for source in self.sources], dtype=bool)

    @cached_property
    def sizes(self) -> NDArray[np.int64]:
        """The length of each text."""
        return np.array([len(source.text) for source in self.sources], np.int64)

    @cached_property
    def row_of(self) -> dict[str, int]:
        return {source.id: row for row, source in enumerate(self.sources)}

    def texts(self) -> Iterable[str]:
        return (source.text for source in self.sources)

    def texts_in_context(self) -> Iterable[str]:
        return (source.text_in_context for source in self.sources)

    def any_text(self, rows: Rows) -> bool:
        """Return whether any of these sources is not blank."""
        return bool(len(rows) and (self.has_text[rows[0]] or self.has_text[rows].any()))

    def subset(self, rows: Rows) -> Iterable[Source]:
        """Return these sources, in the order that the user gave them."""
        ids = {self.sources[row].id for row in rows}
        return [source for source in self.in_order if source.id in ids]

    def select(self, values: NDArray[Any], rows: Rows) -> NDArray[Any]:
        """Return `values[rows]`, without a copy if that is all of them."""
        return values if len(rows) == len(self.rows) else values[rows]

    def derived(self, key: Hashable, build: Callable[[], T]) -> T:
        """Return an index or a column that is built on first use and cached for the life of the corpus."""
        if key not in self._derived:
            self._derived[key] = build()
        return cast(T, self._derived[key])

    def arrays(self, key: Hashable, build: ArrayBuilder) -> Arrays:
        """Return cached arrays. A corpus on disk also keeps them for later runs, under the key's `repr`."""
        return self.derived(("arrays", key), lambda: build_in_memory(build))

    def memo(self, key: Hashable) -> AbstractContextManager[Memoize]:
        """Return a cache for work on single sources. On disk, it outlasts changes to the other sources."""
        return nullcontext(compute_always)

    def has(self, field: str) -> NDArray[np.bool_]:
        """Return, for each source, whether it has the field and the field is not blank."""
        present = (source.row.has(field) for source in self.sources)
        return self.arrays(("has", field), lambda: [("has", np.fromiter(present, bool))])["has"]

    def column(self, field: str, convert: Callable[[Any], Any], dtype: type, rows: Rows, help: str) -> NDArray[Any]:
        """Return a field of these rows. Raises RunError for the first row that lacks it or has another type."""
        values, known = self._column(field, convert, dtype, rows)
        for row in rows[~self.select(known, rows)]:
            values[row], known[row] = self.sources[row].row.read(field, convert, help), True
        return values.copy() if len(rows) == len(values) else values[rows]

    def _column(self, field: str, convert: Callable[[Any], Any], dtype: type, rows: Rows) -> Column:
        """Return the cached column, which may be only partly filled."""
        size = len(self.rows)
        return self.derived((field, convert), lambda: Column(np.empty(size, dtype), np.zeros(size, bool)))


class PassageMap:
    """Maps a span of a document to the passages that the document was split into."""

    def __init__(self, passages: Corpus, documents: Corpus) -> None:
        arrays = passages.arrays("layout", lambda: _passage_layout(passages, documents))
        self._document_of_row = arrays["document_of_row"]
        self._columns = [arrays[name].data for name in ("documents", "starts", "ends", "rows")]

    def locate(self, document: int, span: TextSpan) -> Iterator[tuple[int, TextSpan]]:
        """Yield the row of each passage that the span overlaps, with the overlap as a span of that passage."""
        documents, starts, ends, rows = self._columns
        first, last = bisect_left(documents, document), bisect_right(documents, document)
        for index in range(bisect_right(ends, span[0], first, last), bisect_left(starts, span[1], first, last)):
            start = starts[index]
            yield rows[index], (max(span[0], start) - start, min(span[1], ends[index]) - start)

    def documents_of(self, rows: Rows) -> Rows:
        """Return the rows of the documents that these passages were cut from."""
        return np.unique(self._document_of_row[rows])


def _passage_layout(passages: Corpus, documents: Corpus) -> Iterator[tuple[str, NDArray[Any]]]:
    """Yield each passage's document by row, and then four columns that are sorted by document and offset."""
    values = array("q")
    for passage in passages.sources:
        assert passage.offset is not None
        values.extend((documents.row_of[passage.documents[0]], passage.offset, passage.offset + len(passage.text)))
    document_of_row, starts, ends = np.array(values).reshape(-1, 3).T.copy()
    rows = np.lexsort((starts, document_of_row))
    yield "document_of_row", document_of_row
    yield "documents", document_of_row[rows]
    yield "starts", starts[rows]
    yield "ends", ends[rows]
    yield "rows", rows
