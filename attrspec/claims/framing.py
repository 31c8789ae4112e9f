"""Removes the words around a claim that no source could support: "However," or "According to passage 2,"."""

import re
from functools import lru_cache

from attrspec.claims.english.parsing import capitalized

_PROVIDED_WORDS = "provided|given|available|retrieved|supplied|attached|above|structured|json|web|search"
_PROVIDED = f"(?:{_PROVIDED_WORDS})"
# "The data" and "the results" may be a claim's subject, so they need a word such as "provided".
SOURCES = (
    r"(?:(?:the|these|this|my|your) )?(?:(?:first|second|third|three) )?"
    rf"(?:(?:{_PROVIDED} ){{0,3}}(?:passages?|context|documents?|documentation|sources?|excerpts?|searches)"
    rf"|(?:{_PROVIDED} ){{1,3}}(?:data|information|results|search|texts?|articles?|materials?)"
    r"|(?:data|information|texts?|materials?)(?= (?:you )?(?:provided|given)))\b"
    r"(?: (?:id )?\d\d?\b(?:(?:,|,? and) (?:passage )?\d\d?\b(?=[,.)]| and| (?:state|mention|suggest|both)))*)?"
    r"(?: (?:you )?(?:provided|given|above))?(?: in (?:the )?json format)?"
)
"""A pattern for the phrases by which an answer refers to its sources."""

_ATTRIBUTION = (
    r"(?:based (?:solely |only )?on|according to|as per"
    rf"|as (?:stated|mentioned|noted|described|shown|seen) in) {SOURCES}"
)
_OPENING = re.compile(
    r"(?:(?:however|additionally|moreover|furthermore|in addition|also|therefore|thus|overall|in summary|in conclusion"
    rf"|for example|for instance|on the other hand|nevertheless|lastly|unfortunately"
    rf"|{_ATTRIBUTION}|from {SOURCES}),(?: |$)"
    r"|(?:but(?: however,)?|did you know(?: that)?) "
    rf"|{SOURCES} (?:also |both )?(?:say|state|mention|note|explain|indicate|suggest|highlight)s? that "
    r"|(?:(?:please )?note|it(?:['’]s| is)(?: also)? (?:worth noting|important to note)) that "
    r"|(?:passage \d+|(?:short |final )?answer|note):(?: |$)"
    r"|the (?:short |correct |final )?answer(?: to (?:the|your) question(?: \"[^\"]{1,200}\")?)? (?:is|would be)"
    r"(?::(?: |$)| (?!not\b|\w+ed\b|in\b)))+",
    re.IGNORECASE,
)
_CLOSING = re.compile(
    rf" \( ?(?:{_ATTRIBUTION}|passages? \d[\d, and]{{0,12}})\)|,? {_ATTRIBUTION}(?=[.:!]?$)", re.IGNORECASE
)
_SOURCE_WORDS = ("passage", "context", "document", "source", "excerpt", *_PROVIDED_WORDS.split("|"))


def mentions_sources(sentence: str) -> bool:
    """Return whether `SOURCES` may match in the sentence. This is much faster than the search itself."""
    return any(map(sentence.lower().__contains__, _SOURCE_WORDS))


@lru_cache(maxsize=2)  # A sentence is read once for its claim, and again to decide whether to skip it.
def without_framing(sentence: str) -> str:
    """Return the sentence without its connectives and references to sources. Nothing remains of "The answer is:"."""
    if opening := _OPENING.match(sentence):
        sentence = capitalized(sentence[opening.end() :])
        if "did you know" in opening[0].lower() and sentence.endswith("?"):
            sentence = f"{sentence[:-1]}."
    return _CLOSING.sub("", sentence) if mentions_sources(sentence) else sentence
