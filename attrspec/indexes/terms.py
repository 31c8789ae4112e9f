"""The one tokenizer of BM25 and TF-IDF."""

import threading
import unicodedata

import regex
import Stemmer

from attrspec.data.segments import UNSPACED

_TERM = regex.compile(rf"[{UNSPACED}]\p{{M}}*|[[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED}]]+", regex.V1)
_ASCII_BREAKS = {code: " " for code in range(128) if not chr(code).isalnum()}


class _Stemmers(threading.local):
    """A stemmer keeps state, so each thread has its own."""

    def __init__(self) -> None:
        self.english = Stemmer.Stemmer("english", 100_000)


_STEMMERS = _Stemmers()


def terms(text: str) -> list[str]:
    """Runs of letters and digits, case-folded, with English endings removed."""
    if text.isascii():
        found = text.lower().translate(_ASCII_BREAKS).split()
    else:
        found = _TERM.findall(unicodedata.normalize("NFKC", text).casefold())
    stems: list[str] = _STEMMERS.english.stemWords(found)
    return stems
