"""One spelling for texts that differ only in line wrapping, quote style, Unicode form or case."""

import threading
import unicodedata
from collections.abc import Iterator
from functools import cache

import numpy as np
import regex
import Stemmer
from numpy.typing import NDArray

from attrspec.text.segmentation import UNSPACED, TextSpan

_WIDE = rf"[{UNSPACED}\u3001-\u303f]"
# White space that one space does not stand for: the rest of a run, and where a line may break without a space.
_SPARE = regex.compile(rf"(?<=[\w-]-) +|(?<={_WIDE}\p{{M}}*) +|(?<= ) +| +(?=--|{_WIDE})")
_ASCII_SPARE = regex.compile(r"(?<=[\w-]-| ) +| +(?=--)")
# Some presentation forms are spelt with a space.
_LETTERS = regex.compile(r"[[\p{Ll}\p{Lu}\p{Lo}\p{Nd}]--[\ufb00-\uffff]]{2}", regex.V1)
_SAME = {
    **dict.fromkeys('"‘’‚‛“”„‟‹›«»ʼ', "'"),
    **dict.fromkeys("‐‑−", "-"),
    **dict.fromkeys("\u00ad\u200b\u2060\ufeff", ""),
}

_TERM = regex.compile(rf"[{UNSPACED}]\p{{M}}*|[[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED}]]+", regex.V1)
_ASCII_FOLDED = bytes(code if code > 127 or chr(code).isalnum() else ord(" ") for code in range(256)).lower()


class _TranslationTable(dict[int, str]):
    """Each character's standard spelling, worked out when it is first met."""

    def __init__(self, normalize: bool, ignore_case: bool) -> None:
        self.normalize, self.ignore_case = normalize, ignore_case

    def __missing__(self, code: int) -> str:
        text = chr(code).casefold() if self.ignore_case else chr(code)
        if self.normalize:
            # 10² is not 102, and 1½ is not 11⁄2.
            keeps_meaning = not unicodedata.decomposition(chr(code)).startswith(("<super>", "<sub>", "<fraction>"))
            text = unicodedata.normalize("NFKD", text) if keeps_meaning else text
            text = "".join(" " if part.isspace() else _SAME.get(part, part) for part in text)
            text = text.casefold() if self.ignore_case else text
        self[code] = text
        return text


class Spelling:
    def __init__(self, normalize: bool, ignore_case: bool) -> None:
        self.normalize, self.ignore_case = normalize, ignore_case
        self.table = _TranslationTable(normalize, ignore_case)

    def apply(self, text: str) -> str:
        text = text.translate(self.table)
        if not self.normalize:
            return text
        if text.isascii():
            return _ASCII_SPARE.sub("", text) if "  " in text or "- " in text or " --" in text else text
        # The text is decomposed already, so NFD only puts its accents in order.
        return unicodedata.normalize("NFD", _SPARE.sub("", text))

    def origins(self, text: str) -> NDArray[np.intp]:
        """For each character of `apply(text)`, the position in `text` that it comes from."""
        origins = np.repeat(np.arange(len(text)), [len(self.table[ord(character)]) for character in text])
        kept = np.ones(len(origins), bool)
        for spare in _SPARE.finditer(text.translate(self.table)) if self.normalize else ():
            kept[spare.start() : spare.end()] = False
        return origins[kept]

    def pieces(self, text: str, size: int) -> Iterator[TextSpan]:
        """Spans of about `size` that can be spelt one at a time, as each is cut from the next between two letters."""
        start = 0
        while cut := _LETTERS.search(text, start + size):
            yield start, cut.start() + 1
            start = cut.start() + 1
        yield start, len(text)


@cache
def spelling(normalize: bool, ignore_case: bool) -> Spelling:
    return Spelling(normalize, ignore_case)


class _Stemmers(threading.local):
    """A stemmer keeps state, so each thread has its own."""

    def __init__(self) -> None:
        self.english = Stemmer.Stemmer("english", 100_000)


_STEMMERS = _Stemmers()


def terms(text: str) -> list[str]:
    return stems(spaced(text).split())


def spaced(text: str) -> str:
    """Its runs of letters and digits, case-folded, with only spaces between them."""
    if text.isascii():
        return text.encode().translate(_ASCII_FOLDED).decode()
    # The pattern is slow, and most words are ASCII in most texts.
    folded = unicodedata.normalize("NFKC", text).casefold().encode(errors="replace").translate(_ASCII_FOLDED).decode()
    return " ".join([own if own.isascii() else " ".join(_TERM.findall(own)) for own in folded.split()])


def stems(found: list[str]) -> list[str]:
    """With English endings removed."""
    stemmed: list[str] = _STEMMERS.english.stemWords(found)
    return stemmed
