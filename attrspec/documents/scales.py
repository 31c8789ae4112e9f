"""Finds the notes that scale a table's amounts, such as "in millions", "$'000" and "€m"."""

import re
from functools import lru_cache

_CODES = "USD|EUR|GBP|CHF|JPY|RMB|CNY|CAD|AUD|SGD|HKD|INR|SEK|NOK|DKK|Rs"
CURRENCY = rf"(?:[$€£¥₹]|(?<![A-Za-z])(?:Rs\.|{_CODES}))"
_WORD = r"(?:thousand|million|billion)"
_COUNTED = (
    rf"(?:[\w.]+ ){{0,3}}(?:dollars|euros?|pounds|yen|yuan|francs|rupees|shares|units|ton(?:ne)?s|[A-Z]*{CURRENCY})"
)
# A scale that follows a number, as in "$5 million" or "5,000", belongs to that number alone.
_SCALE = re.compile(
    rf"(?<![a-z])in ?(?:[A-Z]{{0,3}}{CURRENCY} ?)?({_WORD})s?(?![a-z])(?! of (?!{_COUNTED}))"
    rf"|(?:^|\(|, )({_WORD})s?(?=\)|$|,| of {_COUNTED})"
    rf"|(?<!\d)(?<!\d ){CURRENCY} ?\(?['’‘]?({_WORD}|000|mn|mm|mio|bn|[kmb])s?(?![\w²³/])"
    r"|(?:(?<![\d\w])['’‘]|\(|\bin |^)(000)(?:['’]?s)?(?![\w,.])",
    re.IGNORECASE,
)
# Every note has one of these, which are much faster to find.
_IN_EVERY_SCALE = re.compile(rf"thousand|illion|000|\$|€|£|¥|₹|{_CODES.lower()}")
_BY_INITIAL = {"t": "thousand", "k": "thousand", "0": "thousand", "m": "million", "b": "billion"}
_FILLER = re.compile(
    rf"{CURRENCY}|\b(?:all|amounts?|figures|are|in|of|u\.?s|canadian|dollars|euros?|pounds|unaudited)\b|\bexcept\b.*|\W",
    re.IGNORECASE,
)


def scale_in(text: str) -> str:
    """Return `thousand`, `million` or `billion` for the first note of a scale in the text, or "" if it has none."""
    match = _IN_EVERY_SCALE.search(text.lower()) and _SCALE.search(text)
    return _BY_INITIAL[match[match.lastindex or 0][0].lower()] if match else ""


@lru_cache(maxsize=256)  # Every row of a table asks about the same headers.
def is_scale_note(text: str) -> bool:
    """Return whether the text gives a scale and nothing else, as "(Dollars in millions, except per share)" does."""
    return bool(scale_in(text)) and len(_FILLER.sub("", _SCALE.sub(" ", text))) <= 2
