"""The encoding of a file for which the spec names none."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import BinaryIO, NamedTuple

# With every encoding that chardet knows, it takes short Western files for DOS or Macintosh ones.
UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
_KNOWN = (*UNICODE, *(f"cp{page}" for page in (*range(1250, 1257), 874, 932, 949)), "gb18030", "big5")
_STRETCH = 2**16
_WORDS = 10_000
_LEAST_FIT = 1 / 3


class Guess(NamedTuple):
    encoding: str
    rival: str = ""
    """One that gives another text, and fits the words that are not ASCII far better."""


def guess_encoding(raw: BinaryIO) -> Guess:
    """From the first stretch that is not ASCII, which may stand far into a large file.

    Bytes that are no text, and UTF-8 with stray bytes, are called UTF-8, so that they are refused at their line.
    """
    import chardet

    stretches = iter(lambda: raw.read(_STRETCH) + raw.readline(_STRETCH), b"")
    sample = next(stretches, b"")
    if sample.isascii():
        sample = next((stretch for stretch in stretches if not stretch.isascii()), sample)
    name = (chardet.detect(sample, include_encodings=_KNOWN)["encoding"] or "utf-8").lower()
    if name in UNICODE:
        return Guess(name)
    # The guess goes by all of the text, so plain English outvotes the few words that a code page decides.
    words = b" ".join(islice(_accented(chain([sample], stretches)), _WORDS))
    as_utf_8 = words.decode(errors="replace")
    if 2 * as_utf_8.count("\ufffd") <= sum(not letter.isascii() for letter in as_utf_8):
        return Guess("utf-8")
    fits = chardet.detect_all(words, ignore_threshold=True, include_encodings=_KNOWN)
    close = [own["encoding"] or name for own in fits if own["confidence"] >= _LEAST_FIT * fits[0]["confidence"]]
    agrees = words.decode(name, "replace") in (words.decode(own, "replace") for own in close)
    return Guess(name, "" if agrees else close[0].lower())


def _accented(stretches: Iterator[bytes]) -> Iterator[bytes]:
    return (word for own in stretches if not own.isascii() for word in own.split() if not word.isascii())
