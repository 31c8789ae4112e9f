"""Dense retrieval: cosine similarity between the embeddings of a claim and of the texts' windows."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from attrspec.store.array_cache import Arrays

Matrix: TypeAlias = NDArray[np.float32]
"""One unit vector for each window of a text."""


class Vectors(NamedTuple):
    """The window embeddings of many texts, for exact search."""

    windows: Matrix
    starts: NDArray[np.intp]
    """The row of each text's first window, and then the total number of windows."""

    @classmethod
    def of(cls, arrays: Arrays) -> "Vectors":
        return cls(arrays["windows"].reshape(arrays["starts"][-1], -1), arrays["starts"])

    def cosines(self, claim: Matrix) -> NDArray[np.float32]:
        """Return, for each text, the highest cosine between one of its windows and one of the claim's."""
        return np.maximum.reduceat((claim @ self.windows.T).max(0), self.starts[:-1])


def stack_vectors(batches: Iterable[Sequence[Matrix]]) -> Iterator[tuple[str, NDArray[Any]]]:
    """Yield the named arrays from which `Vectors` are opened, given batches of embedded texts."""
    sizes = [0]
    for texts in batches:
        sizes += map(len, texts)
        yield "windows", np.concatenate(texts).ravel()
    yield "starts", np.cumsum(sizes)


def build_hnsw_graph(vectors: Vectors) -> Iterator[tuple[str, NDArray[Any]]]:
    """Yield the named array from which an `HnswIndex` is opened. It uses one thread, so the graph is reproducible."""
    from usearch.index import Index

    index = Index(ndim=vectors.windows.shape[1], metric="cos", dtype="i8")
    index.add(np.arange(len(vectors.windows)), vectors.windows, threads=1)
    yield "graph", np.frombuffer(index.save() or b"", np.uint8)


class HnswIndex:
    """Approximate nearest-neighbour search over the windows, with an HNSW graph."""

    def __init__(self, arrays: Arrays, vectors: Vectors) -> None:
        from usearch.index import Index

        self.arrays, self.vectors = arrays, vectors
        self.index = Index(ndim=vectors.windows.shape[1], metric="cos", dtype="i8", enable_key_lookups=False)
        self.index.view(arrays["graph"].data)

    def cosines(self, claim: Matrix, count: int) -> NDArray[np.float32]:
        """Return the exact cosine for the texts of the `count` approximately nearest windows, and 0 for other texts."""
        windows, starts = self.vectors
        nearest = np.concatenate(
            [self.index.search(vector, min(count, len(windows)), threads=1).keys for vector in claim]
        )
        cosines = np.zeros(len(starts) - 1, np.float32)
        for text in np.unique(starts.searchsorted(nearest.astype(np.intp), "right") - 1):
            cosines[text] = (windows[starts[text] : starts[text + 1]] @ claim.T).max()
        return cosines
