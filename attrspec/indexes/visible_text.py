"""Exact phrase search in texts both as they are stored and as a person sees them, without their markup."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any

from numpy.typing import NDArray

from attrspec.indexes.suffix_array import SubstringIndex, build_suffix_arrays
from attrspec.store.array_cache import Arrays
from attrspec.text.markup import VisibleText, visible_text
from attrspec.text.normalization import Normalizer
from attrspec.text.segmentation import TextSpan

_CACHED_TEXTS = 256


def build_visible_arrays(texts: Iterable[str], normalizer: Normalizer) -> Iterator[tuple[str, NDArray[Any]]]:
    """Yield the arrays of an index of the visible texts. A text with no markup is left out, and takes no room.

    The others end in a space, so that a text of which nothing is visible is not left out too.
    """
    return build_suffix_arrays(
        ("" if (seen := visible_text(text)) == text else f"{seen} " for text in texts), normalizer
    )


class VisibleTextIndex:
    """Adds the matches in the visible texts to those in the stored texts. All spans are of the stored texts."""

    def __init__(self, stored: SubstringIndex, visible_arrays: Arrays) -> None:
        self._stored = stored
        self._text = text = lru_cache(maxsize=_CACHED_TEXTS)(lambda row: VisibleText(stored.text(row)))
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
