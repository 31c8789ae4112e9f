"""Exact phrase search in texts both as they are stored and as a person sees them, without their markup."""

from array import array
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from attrspec.indexes.substrings import SubstringIndex, build_substring_arrays
from attrspec.store.array_cache import Arrays, Memoize
from attrspec.store.serialization import pack, unpack
from attrspec.text.markup import Edits, VisibleText, markup_edits, may_have_markup
from attrspec.text.normalization import Normalizer
from attrspec.text.segmentation import TextSpan

_CACHED_TEXTS = 256


def build_visible_arrays(
    texts: Iterable[str], normalizer: Normalizer, memoize: Memoize
) -> Iterator[tuple[str, NDArray[Any]]]:
    """Yield the arrays of an index of the visible texts, and each text's edits, so that a search parses no markup.

    A text with no markup is left out. The others end in a space, so that one with nothing visible is not left out too.
    """
    edits, edit_starts = bytearray(), array("q", [0])

    def visible_texts() -> Iterator[str]:
        for text in texts:
            packed = memoize(text, partial(_packed_edits, text)) if may_have_markup(text) else b""
            edits.extend(packed)
            edit_starts.append(len(edits))
            yield f"{_visible(text, packed).text} " if packed else ""

    yield from build_substring_arrays(visible_texts(), normalizer)
    yield "edits", np.frombuffer(edits, np.uint8)
    yield "edit_starts", np.frombuffer(edit_starts, np.int64)


def _packed_edits(text: str) -> bytes:
    edits = markup_edits(text)
    return pack(list(map(list, edits))) if edits.starts else b""


def _visible(text: str, packed_edits: bytes | memoryview) -> VisibleText:
    return VisibleText(text, Edits(*unpack(packed_edits)) if packed_edits else Edits())


class VisibleTextIndex:
    """Adds the matches in the visible texts to those in the stored texts. All spans are of the stored texts."""

    def __init__(self, stored: SubstringIndex, visible_arrays: Arrays) -> None:
        self._stored = stored
        edits, starts = visible_arrays["edits"].data, visible_arrays["edit_starts"]
        self._text = text = lru_cache(maxsize=_CACHED_TEXTS)(
            lambda row: _visible(stored.text(row), edits[starts[row] : starts[row + 1]])
        )
        self._visible = SubstringIndex(visible_arrays, stored.normalizer, lambda row: f"{text(row).text} ")

    def find(
        self, phrase: str, include_hidden: bool, include_row: Callable[[int], bool] | None = None
    ) -> dict[int, list[TextSpan]]:
        """Map each row to its matches. `include_hidden` keeps those inside a comment or struck-out text."""
        matches = self._stored.find([phrase], include_row)
        if not self._visible.shards:
            return matches
        if not include_hidden:
            matches = {
                row: shown
                for row, spans in matches.items()
                if (shown := [span for span in spans if not self._text(row).is_hidden(*span)])
            }
        # Sphinx shows :func:`open` as "open()", and other renderers as "open".
        wordings = list(dict.fromkeys([phrase, phrase.replace("()", "")]))
        for row, spans in self._visible.find(wordings, include_row).items():
            matches[row] = sorted({*matches.get(row, ()), *(self._text(row).stored_span(*span) for span in spans)})
        return matches
