"""Normalizes text for search: a `Normalizer` for exact matching, and stemmed terms for BM25 and TF-IDF."""

import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import cache

import numpy as np
import regex
import Stemmer
from numpy.typing import NDArray

from attrspec.text.segmentation import UNSPACED, TextSpan

_WIDE_CHARACTER = rf"[{UNSPACED}\u3001-\u303f]"
# The rest of a run of spaces, and a space that may come from a line break after a hyphen or in unspaced script.
_REDUNDANT_SPACE = regex.compile(rf"(?<=[\w-]-) +|(?<={_WIDE_CHARACTER}\p{{M}}*) +|(?<= ) +| +(?=--|{_WIDE_CHARACTER})")
_ASCII_REDUNDANT_SPACE = regex.compile(r"(?<=[\w-]-| ) +| +(?=--)")
# Some presentation forms decompose into a space.
_LETTER_PAIR = regex.compile(r"[[\p{Ll}\p{Lu}\p{Lo}\p{Nd}]--[\ufb00-\uffff]]{2}", regex.V1)
_FROM_NON_ASCII = re.compile(r"[^\0-\x7f].{0,100}", re.DOTALL)
_EQUIVALENTS = {
    **dict.fromkeys('"‘’‚‛“”„‟‹›«»ʼ′″', "'"),
    **dict.fromkeys("‐‑−", "-"),
    **dict.fromkeys("\u00ad\u200b\u2060\ufeff", ""),
}
_QUOTATION = re.compile(r"""(?<!\w)['"‘“„‚].{1,500}?['"’”](?!\w)""", re.DOTALL)
_UNIT_MARK = re.compile(r"""['’′"”″](?<=[\d¼-¾⅐-⅞].)""")
_NUMERIC_FORMS = ("<super>", "<sub>", "<fraction>", "<circle>")
_AFTER_DIGIT = re.compile("[²³¹¼-¾⁰-₉⅐-⅞](?<=[0-9].)")

_TERM = regex.compile(rf"[{UNSPACED}]\p{{M}}*|[[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED}]]+", regex.V1)
_ASCII_FOLDED = bytes(code if code > 127 or chr(code).isalnum() else ord(" ") for code in range(256)).lower()


def _decomposed(text: str) -> str:
    """Return the text in NFKD, but for the characters that would change a number: 10² is not 102, nor 1½ 11⁄2."""
    parts = []
    for character in text:
        tag, *codes = unicodedata.decomposition(character).split() or [""]
        if tag == "<square>":
            parts.append(_decomposed("".join(chr(int(code, 16)) for code in codes)))
        else:
            parts.append(character if tag in _NUMERIC_FORMS else unicodedata.normalize("NFKD", character))
    return "".join(parts)


class _TranslationTable(dict[int, str]):
    """Maps each character to its normal form, which is computed on first use."""

    def __init__(self, normalize: bool, ignore_case: bool) -> None:
        self.normalize, self.ignore_case = normalize, ignore_case

    def __missing__(self, code: int) -> str:
        text = chr(code).casefold() if self.ignore_case else chr(code)
        if self.normalize:
            text = _decomposed(_EQUIVALENTS.get(text, text))
            text = "".join(" " if part.isspace() else _EQUIVALENTS.get(part, part) for part in text)
            text = text.casefold() if self.ignore_case else text
        self[code] = text
        return text


class Normalizer:
    """Maps texts that differ only in line wrapping, quote style, Unicode form or case to the same string."""

    def __init__(self, normalize: bool, ignore_case: bool) -> None:
        self.normalize, self.ignore_case = normalize, ignore_case
        self.table = _TranslationTable(normalize, ignore_case)
        self._ascii_table = bytes(ord(self.table[code]) if code < 128 else code for code in range(256))

    def apply(self, text: str) -> str:
        text = self._translated(text)
        if not self.normalize:
            return text
        if text.isascii():
            return _ASCII_REDUNDANT_SPACE.sub("", text) if "  " in text or "- " in text or " --" in text else text
        # The text is decomposed already, so NFD only puts its accents in order.
        return unicodedata.normalize("NFD", _REDUNDANT_SPACE.sub("", text))

    def origins(self, text: str) -> NDArray[np.intp]:
        """Return, for each character of `apply(text)`, the offset in `text` that it comes from."""
        codes, lengths = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4"), np.ones(len(text), np.intp)
        lengths[codes > 127] = [len(self.table[code]) for code in codes[codes > 127].tolist()]
        origins = np.arange(len(text)).repeat(lengths)
        is_kept, translated = np.ones(len(origins), bool), self._translated(text)
        redundant_space = _ASCII_REDUNDANT_SPACE if translated.isascii() else _REDUNDANT_SPACE
        for space in redundant_space.finditer(translated) if self.normalize else ():
            is_kept[space.start() : space.end()] = False
        return origins[is_kept]

    def pieces(self, text: str, size: int) -> Iterator[TextSpan]:
        """Yield spans of about `size` characters. Each ends between two letters, so it can be normalized alone."""
        start = 0
        while cut := _LETTER_PAIR.search(text, start + size):
            yield start, cut.start() + 1
            start = cut.start() + 1
        yield start, len(text)

    def _translated(self, text: str) -> str:
        """Return `text.translate(self.table)`. That is slow, so it is used only near characters beyond ASCII."""
        text = text.encode(errors="surrogatepass").translate(self._ascii_table).decode(errors="surrogatepass")
        return text if text.isascii() else _FROM_NON_ASCII.sub(lambda part: part[0].translate(self.table), text)


@cache
def get_normalizer(normalize: bool, ignore_case: bool) -> Normalizer:
    return Normalizer(normalize, ignore_case)


def has_unit_marks(text: str) -> bool:
    """Return whether a quote mark follows a number and closes no quotation, so that it may mean feet or inches."""
    return bool(_UNIT_MARK.search(text) and _UNIT_MARK.search(_QUOTATION.sub(" ", text)))


def unit_marks_differ(first: str, second: str) -> bool:
    """Return whether two texts with the same normal form have 5' in one and 5" in the other."""
    marks = zip(_UNIT_MARK.findall(first), _UNIT_MARK.findall(second), strict=False)
    return any((mark in '"”″') != (other in '"”″') for mark, other in marks)


class _Stemmers(threading.local):
    """A stemmer keeps state, so each thread has its own."""

    def __init__(self) -> None:
        self.english = Stemmer.Stemmer("english", 100_000)


_STEMMERS = _Stemmers()


def terms(text: str) -> list[str]:
    """Return the stemmed, case-folded words of the text."""
    return stems(folded_words(text).split())


def folded_words(text: str) -> str:
    """Return the text's runs of letters and digits, case-folded and separated by spaces."""
    if text.isascii():
        return text.encode().translate(_ASCII_FOLDED).decode()
    text = _AFTER_DIGIT.sub(r" \g<0>", text)
    # The pattern is slow, and most words are ASCII in most texts.
    folded = unicodedata.normalize("NFKC", text).casefold().encode(errors="replace").translate(_ASCII_FOLDED).decode()
    return " ".join([word if word.isascii() else " ".join(_TERM.findall(word)) for word in folded.split()])


def stems(words: list[str]) -> list[str]:
    """Return the words' English Snowball stems."""
    stemmed: list[str] = _STEMMERS.english.stemWords(words)
    return stemmed
