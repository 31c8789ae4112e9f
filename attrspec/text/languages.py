"""Detects a text's language, to choose its sentence splitter and the models that read it.

`_guess` decides from the script and from stop words. A wrong model costs more than a wrong splitter, so `is_english`
has py3langid confirm the guess where it is uncertain. That model is slow to load, and nothing else uses it.
"""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from importlib.metadata import version
from typing import Any, NamedTuple, TypeAlias

Memoize: TypeAlias = Callable[[object, Callable[[], Any]], Any]
"""A cache: it returns the value that is stored under a key, or else computes and stores it."""

_SAMPLE_CHARACTERS = 2000
_CHUNK_CHARACTERS, _CHUNKS = 600, 7
_MIN_PROBABILITY, _MAX_ENGLISH_RATIO = 0.15, 0.02
"""To call a text foreign, py3langid must give another language this probability, and English this fraction of it."""

_NOT_LATIN = re.compile(r"[^\x00-\u024f]")
_SCRIPTS = {
    "hy": re.compile(r"[\u0531-\u0586]"),
    "el": re.compile(r"[\u0386-\u03ce]"),
    "ar": re.compile(r"[\u0621-\u064a]"),
    "ru": re.compile(r"[\u0400-\u04ff]"),
}
_KAZAKH = re.compile(r"[әғқңөұүһ]")
_RUSSIAN = re.compile(r"[ыэё]|ь(?!о)")
_WORD = re.compile(r"[^\W\d]+")
# No other major language has these words.
_ONLY_ENGLISH = frozenset(
    """the and that with are this from have has not you they she were which their been would what when who does did can
    its it""".split()  # noqa: SIM905
)
_WORDS_PER_ENGLISH_WORD = 14
"""A text counts as English if at least one word in this many is from `_ONLY_ENGLISH`."""
# The lists of other languages leave out words that are also English.
_COMMON = {
    "en": " ".join(_ONLY_ENGLISH) + " of to is in for was on as be by at we he a an",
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
_STOP_WORDS = {language: frozenset(words.split()) for language, words in _COMMON.items()}


class _LanguageGuess(NamedTuple):
    language: str
    is_english: bool | None
    """None if the script and the stop words leave it uncertain."""


def language_of(text: str) -> str:
    """Return a language code that sentencex knows. It is `en` unless the start of the text indicates another."""
    return _guess(text[:_SAMPLE_CHARACTERS]).language


def is_english(text: str, memoize: Memoize, foreign: float = 1 / 3) -> bool:
    """Return whether at most the share `foreign` of the text is in other languages, judging by a sample of chunks.

    A chunk that has only names and numbers counts as English.
    """
    suspects, total = _suspect_chunks(text)
    if len(suspects) <= foreign * total:
        return True
    count: int = memoize([_identifier_key(), suspects], lambda: sum(map(_is_foreign, suspects)))
    return count <= foreign * total


def _guess(text: str) -> _LanguageGuess:
    words = _WORD.findall(text)
    if not text.isascii():
        letters = "".join(words)
        if 2 * len(_NOT_LATIN.findall(letters)) > len(letters):
            return _LanguageGuess(_language_of_script(words), is_english=False)
    lowered = list(map(str.lower, words))
    distinct = set(lowered)
    best = max(_STOP_WORDS, key=lambda language: len(distinct & _STOP_WORDS[language]))
    language = best if len(distinct & _STOP_WORDS[best]) > 1 else "en"
    has_english_words = _WORDS_PER_ENGLISH_WORD * sum(map(_ONLY_ENGLISH.__contains__, lowered)) >= len(words)
    has_only_names = not any(map(str.islower, words))
    return _LanguageGuess(language, is_english=True if has_english_words or has_only_names else None)


def _language_of_script(words: list[str]) -> str:
    """Return the language that a non-Latin script indicates. The rules for `en` split other scripts, such as Han."""
    text, half = " ".join(words).casefold(), sum(map(len, words)) / 2
    code = next((code for code, script in _SCRIPTS.items() if len(script.findall(text)) > half), "en")
    if code == "ru":
        return "kk" if _KAZAKH.search(text) else "ru" if _RUSSIAN.search(text) else "bg"
    return code


# The cache is by chunk, because a cache of whole texts would keep thousands of large documents in memory.
_guess_chunk = lru_cache(maxsize=16384)(_guess)


def _suspect_chunks(text: str) -> tuple[list[str], int]:
    """Sample evenly spaced chunks. Return those that are not clearly English, and the size of the sample."""
    starts = range(0, max(len(text) - _CHUNK_CHARACTERS // 2, 1), max(_CHUNK_CHARACTERS, len(text) // _CHUNKS))
    chunks = (text[start : start + _CHUNK_CHARACTERS] for start in starts)
    return [chunk for chunk in chunks if not _guess_chunk(chunk).is_english], len(starts)


def _is_foreign(chunk: str) -> bool:
    if _guess_chunk(chunk).is_english is False:
        return True
    ranking = _identifier().rank(chunk)
    language, probability = ranking[0]
    is_likely = language != "en" and probability > _MIN_PROBABILITY
    return bool(is_likely and dict(ranking)["en"] < _MAX_ENGLISH_RATIO * probability)


@cache
def _identifier_key() -> list[object]:
    return ["py3langid", version("py3langid"), _MIN_PROBABILITY, _MAX_ENGLISH_RATIO]


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
