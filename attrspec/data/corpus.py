"""A fixed list of sources, with their fields as columns."""

from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from attrspec.data.sources import Source

T = TypeVar("T")

Rows: TypeAlias = NDArray[np.intp]
"""Positions in a corpus, ascending."""


class Corpus:
    def __init__(self, sources: Iterable[Source]) -> None:
        self.in_order = list(sources)
        """The sources as the user gave them."""
        self.sources = sorted(self.in_order, key=lambda source: source.id)
        """By id, so that the first row among equals breaks a tie."""
        self.rows: Rows = np.arange(len(self.sources))
        self._derived: dict[Hashable, Any] = {}

    @cached_property
    def has_text(self) -> NDArray[np.bool_]:
        return np.array([bool(source.text.strip()) for source in self.sources], dtype=bool)

    @cached_property
    def row_of(self) -> dict[str, int]:
        return {source.id: row for row, source in enumerate(self.sources)}

    def subset(self, rows: Rows) -> list[Source]:
        """These sources, in the order that they were given."""
        kept = {self.sources[row].id for row in rows}
        return [source for source in self.in_order if source.id in kept]

    def derived(self, key: Hashable, build: Callable[[], T]) -> T:
        """An index or a column, built on first use and kept as long as the corpus."""
        if key not in self._derived:
            self._derived[key] = build()
        return cast(T, self._derived[key])

    def column(self, field: str, convert: Callable[[Any], Any], dtype: type, rows: Rows, help: str) -> NDArray[Any]:
        """A field of these rows. Raises RunError for the first of them that lacks it, or holds another type."""
        size = len(self.sources)
        values: NDArray[Any] = self.derived((field, convert), lambda: np.empty(size, dtype))
        known = self.derived((field, convert, "known"), lambda: np.zeros(size, bool))
        for row in rows[~known[rows]]:
            values[row], known[row] = self.sources[row].row.read(field, convert, help), True
        return values[rows]
