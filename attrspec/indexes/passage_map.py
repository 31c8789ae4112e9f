"""Maps a span of a document to the passages that were cut from that document."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from attrspec.data.corpus import Corpus, Rows
from attrspec.text.segmentation import TextSpan


class PassageMap:
    def __init__(self, passages: Corpus, documents: Corpus) -> None:
        arrays = passages.arrays("layout", lambda: _arrays(passages, documents))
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


def _arrays(passages: Corpus, documents: Corpus) -> Iterator[tuple[str, NDArray[Any]]]:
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
