"""Guesses a text's language, well enough to choose the stops of its sentences and the models that read it."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from importlib.metadata import version
from typing import Any, TypeAlias

Remembered: TypeAlias = Callable[[object, Callable[[], Any]], Any]
"""Gives what was computed for a key before, or computes it."""

_SAMPLE = 2000
_SCRIPTS = {
    "hy": re.compile(r"[\u0531-\u0586]"),
    "el": re.compile(r"[\u0386-\u03ce]"),
    "ar": re.compile(r"[\u0621-\u064a]"),
    "ru": re.compile(r"[\u0400-\u04ff]"),
}
_KAZAKH = re.compile(r"[әғқңөұүһ]")
_RUSSIAN = re.compile(r"[ыэё]|ь(?!о)")
_WORD = re.compile(r"[^\W\d]+")
# Frequent words, less those that are also English.
_COMMON = {
    "en": "the of and to is in that it for was with are on as this be by at from have has not you we they he she a an",
    "de": "der das und ist nicht ein eine den von vom mit sich auf für sind wurde dem im zu auch wird des sie ich",
    "da": "og er det på af ikke til jeg med som har den en et hvad være blev fra vi de",
    "nl": "het een van en niet dat op zijn voor met ook werd wordt aan naar ik de",
    "fr": "le la les des est et une un dans que qui pour pas sur avec du au sont ce il de",
    "es": "el la los las es y una un en que por con para del se al está fue su de",
    "it": "il la di che è e una un per non con del della sono gli le si nel",
    "pt": "os é e uma um em que não com para da dos foi são se de",
    "pl": "się nie jest na że w z jak od oraz są przez dla był",
    "sk": "sa je na že v aj ako bol bola sú pre ale ktorý za však",
}
_WORDS = {language: frozenset(words.split()) for language, words in _COMMON.items()}


def language_of(text: str) -> str:
    """A code that sentencex knows. It is English unless the start of the text shows another."""
    sample = text[:_SAMPLE].casefold()
    words = _WORD.findall(sample)
    if not sample.isascii():
        letters = sum(map(len, words))
        script = next((code for code, own in _SCRIPTS.items() if 2 * len(own.findall(sample)) > letters), None)
        if script == "ru":
            return "kk" if _KAZAKH.search(sample) else "ru" if _RUSSIAN.search(sample) else "bg"
        if script:
            return script
    distinct = set(words)
    best = max(_WORDS, key=lambda language: len(distinct & _WORDS[language]))
    return best if len(distinct & _WORDS[best]) > 1 else "en"


# Frequent English words that no other large language has.
_ONLY_ENGLISH = frozenset(
    """the and that with are this from have has not you they she were which their been would what when who does did can
    its it""".split()  # noqa: SIM905
)
_NOT_LATIN = re.compile(r"[^\x00-\u024f]")
_STRETCH, _STRETCHES = 600, 7
_SURE, _UNLIKELY = 0.15, 0.02


def is_english(text: str, remembered: Remembered, foreign: float = 1 / 3) -> bool:
    """Whether no more than this share is `foreign`, as far as can be told. Names and numbers alone count as English."""
    doubtful, stretches = _doubtful(text)
    # The identifier is slow to load and to ask, so it gets only the stretches that could decide.
    if len(doubtful) <= foreign * stretches:
        return True
    count: int = remembered([_identity(), doubtful], lambda: sum(map(_is_foreign, doubtful)))
    return count <= foreign * stretches


def _doubtful(text: str) -> tuple[list[str], int]:
    """Those of some stretches, spread evenly, that do not look English, and how many were looked at."""
    starts = range(0, max(len(text) - _STRETCH // 2, 1), max(_STRETCH, len(text) // _STRETCHES))
    return [own for start in starts if not _looks_english(own := text[start : start + _STRETCH])], len(starts)


# By stretch, as a cache of whole texts would keep thousands of large documents in memory.
@lru_cache(maxsize=16384)
def _looks_english(text: str) -> bool:
    words = _WORD.findall(text)
    common = sum(map(_ONLY_ENGLISH.__contains__, map(str.lower, words)))
    return not _has_other_script(text) and (14 * common >= len(words) or not any(map(str.islower, words)))


def _has_other_script(text: str) -> bool:
    letters = "" if text.isascii() else "".join(_WORD.findall(text))
    return 2 * len(_NOT_LATIN.findall(letters)) > len(letters)


def _is_foreign(text: str) -> bool:
    if _has_other_script(text):
        return True
    ranked = _identifier().rank(text)
    return bool(ranked[0][0] != "en" and ranked[0][1] > _SURE and dict(ranked)["en"] < _UNLIKELY * ranked[0][1])


@cache
def _identity() -> list[object]:
    return ["py3langid", version("py3langid"), _SURE, _UNLIKELY]


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
