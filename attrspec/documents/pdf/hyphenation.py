"""Joins a line to the next, and undoes the hyphenation of a word that the break divides."""

import re
from collections.abc import Container
from functools import cache, cached_property

import regex

from attrspec.documents.pdf.spans import Span
from attrspec.text.languages import language_of
from attrspec.text.segmentation import UNSPACED

_BROKEN = re.compile(r"(\w{1,40})[-‐\u00ad]$")
_ADDRESS = re.compile(r"\w@\w|://|\bwww\.")
_TIGHT_JOIN = regex.compile(rf"\S[–—/]\n|[^\w\s-]-\n|\n—\w|[{UNSPACED}、。]\n[{UNSPACED}]")


class Hyphens:
    """Decides whether a line's last hyphen belongs to its word, by the document's spelling or else a dictionary."""

    def __init__(self, document: str) -> None:
        self.document = document

    def before(self, above: Span, below: Span) -> str:
        """Return the line's text with what joins it to the line below."""
        line, following = above.text, below.text
        is_within_code = above.ends_as_code and below.starts_as_code and not above.is_monospaced
        if line[-1] == "_" or (is_within_code and line[-1] in "./" and line[-2:] != ".."):
            return line
        if line[-1] in ".?=-" and following[0].islower() and _ADDRESS.search(line.rpartition(" ")[2]):
            return line
        if line[-1].isascii() and line[-1] not in "-/" and following[0] != "—":
            return f"{line} "
        if _TIGHT_JOIN.search(f"{line[-2:]}\n{following[:2]}"):
            return line
        broken, rest = _BROKEN.search(line[-41:]), re.match(r"\w+", following)
        if not (broken and rest) or rest[0] in ("and", "or", "und", "oder"):
            return f"{line} "
        return line if line[-1] != "\u00ad" and self._belongs(broken[1], rest[0]) else line[:-1]

    def _belongs(self, start: str, rest: str) -> bool:
        if not (start[-1].isalpha() and rest[0].isalpha()):
            return True
        starts_a_name = rest.istitle() or start[-1].isupper() != rest[0].isupper()
        start, rest = start.lower(), rest.lower()
        if (hyphenated := self._has_word(f"{start}-{rest}")) or self._has_word(start + rest):
            return hyphenated
        words = _dictionary(self._language)
        return starts_a_name or (start + rest not in words and start in words and rest in words)

    def _has_word(self, word: str) -> bool:
        """Return whether the document has the word within one line."""
        text, start = self._spellings, -1
        while (start := text.find(word, start + 1)) > 0:
            if not (text[start - 1].isalnum() or text[start + len(word)].isalnum()):
                return True
        return False

    @cached_property
    def _spellings(self) -> str:
        return f" {' '.join(set(self.document.split())).lower()} "

    @cached_property
    def _language(self) -> str:
        return language_of(self.document)


@cache
def _dictionary(language: str) -> Container[str]:
    from spellchecker import SpellChecker

    # German and Dutch join words freely, so that no list has them all.
    known = language in SpellChecker.languages() and language not in ("de", "nl")
    return SpellChecker(language).word_frequency.dictionary if known else ()
