"""The vectors of some texts' windows, and their cosines with a claim's."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from attrspec.store.array_cache import Arrays

Matrix: TypeAlias = NDArray[np.float32]
"""A unit vector for each window."""


class Vectors(NamedTuple):
    windows: Matrix
    starts: NDArray[np.intp]
    """Where each text's windows start, and where the last one's end."""

    @classmethod
    def of(cls, arrays: Arrays) -> "Vectors":
        return cls(arrays["windows"].reshape(arrays["starts"][-1], -1), arrays["starts"])

    def cosines(self, claim: Matrix) -> NDArray[np.float32]:
        """For each text, that of its nearest window."""
        return np.maximum.reduceat((self.windows @ claim.T).max(1), self.starts[:-1])


def stacked(batches: Iterable[Sequence[Matrix]]) -> Iterator[tuple[str, NDArray[Any]]]:
    """The arrays of `Vectors`, from batches of texts."""
    sizes = [0]
    for texts in batches:
        sizes += map(len, texts)
        yield "windows", np.concatenate(texts).ravel()
    yield "starts", np.cumsum(sizes)


def graph(vectors: Vectors) -> Iterator[tuple[str, NDArray[Any]]]:
    """The arrays of `Neighbours`. One thread builds the same graph each time."""
    from usearch.index import Index

    index = Index(ndim=vectors.windows.shape[1], metric="cos", dtype="i8")
    index.add(np.arange(len(vectors.windows)), vectors.windows, threads=1)
    yield "graph", np.frombuffer(index.save() or b"", np.uint8)


class Neighbours:
    """An HNSW graph, which finds most of the nearest windows without reading the others."""

    def __init__(self, arrays: Arrays, vectors: Vectors) -> None:
        from usearch.index import Index

        self.arrays, self.vectors = arrays, vectors
        self.index = Index(ndim=vectors.windows.shape[1], metric="cos", dtype="i8", enable_key_lookups=False)
        self.index.view(arrays["graph"].data)

    def cosines(self, claim: Matrix, count: int) -> NDArray[np.float32]:
        """The exact one for the texts of about the `count` nearest windows, and 0 for the others."""
        windows, starts = self.vectors
        near = np.concatenate([self.index.search(own, min(count, len(windows)), threads=1).keys for own in claim])
        cosines = np.zeros(len(starts) - 1, np.float32)
        for text in np.unique(starts.searchsorted(near.astype(np.intp), "right") - 1):
            cosines[text] = (windows[starts[text] : starts[text + 1]] @ claim.T).max()
        return cosines
