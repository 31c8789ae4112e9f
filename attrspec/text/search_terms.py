"""The one tokenizer of BM25 and TF-IDF."""

import threading
import unicodedata

import regex
import Stemmer

from attrspec.text.segmentation import UNSPACED

_TERM = regex.compile(rf"[{UNSPACED}]\p{{M}}*|[[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED}]]+", regex.V1)
_ASCII_FOLDED = bytes(code if code > 127 or chr(code).isalnum() else ord(" ") for code in range(256)).lower()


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
