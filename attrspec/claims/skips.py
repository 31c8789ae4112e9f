"""Decides which sentences make no claim. Skipping a claim is much worse than judging a courtesy, so doubt keeps it."""

import re
from typing import Literal, NamedTuple, TypeAlias

import regex

from attrspec.claims.claim_filter import LENGTH_LIMIT, classify, terms_of
from attrspec.claims.english.parsing import is_clause
from attrspec.claims.framing import SOURCES, mentions_sources, without_framing
from attrspec.text.segmentation import sentences

Reason: TypeAlias = Literal[
    "reasoning", "heading", "code", "table header", "references", "lead-in", "question", "courtesy", "refusal"
]

ANNOUNCEMENT = re.compile(
    r"(?:\w+[,!] )?(?:(?:here|below)(?: is| are|['’]s)|the following (?:is|are)) (?:(?:the )?(?:top )?\d\d? )?",
    re.IGNORECASE,
)
"""The start of a line such as "Here are 3 ways to pay:"."""
PAUSE = re.compile(
    r"(?:(?P<strong>[;:][*_]* |，|[—–](?!\d) ?| - |,? (?=(?:but|however|although|though|because|aber|mais|pero|ma) ))"
    r"|,[*_]* |、)[*_]*"
)
"""A place where a sentence may go on to say something else. After a strong one, even a fragment may."""

_BREAK = re.compile(rf"{PAUSE.pattern}| (?=(?:and|since|as|so (?:i|we|you|it|they|the)) )")
# "Here is why the lid melts:" announces something, and claims something too.
_SAYS_MORE = re.compile(r"\b(?:why|because|since|although)\b|, (?:which|who) |; ", re.IGNORECASE)
_FIGURE = re.compile(r"\b\d+(?:\.\d+)?\b")
_QUESTION = re.compile(r"[?？؟][!?)]{0,3}$")
_TAG_QUESTION = re.compile(r".{10,200}, (?:right|\w+n['’]t (?:it|they|he|she))\?", re.IGNORECASE)
_CONJUNCTION = re.compile(r"^(?:and|since|so|as|but|however|although|though|because) ")
_ADDRESSEE = regex.compile(
    r"(?=,? \p{Lu})"
    r"(?:(?<=\b(?i:hi|hello|hey|dear|morning|afternoon|evening|thanks|thank you|welcome)),?|(?<=\w \w+),)"
    r" (?:(?:Mr|Mrs|Ms|Dr)\.? )?\p{Lu}\p{Ll}+(?: \p{Lu}\p{Ll}+)?(?=[,.!]|$)"
)
# The classifier knows only English.
_FOREIGN_REFUSAL = re.compile(
    r"(?:很?抱歉|对不起)?[，,]?(?:我(?:不知道|不清楚|不确定|(?:无法|不能)(?:回答|确定|提供[^，。]{0,8}(?:信息|答案|建议)|帮助?[你您]?(?=\W*$)))"
    r"|(?:所?提供的)?(?:文档|资料|上下文)中?(?:没有|并?未)(?:提[到及供]|说明|相关))"
    r"|ich wei(?:ß|ss) (?:es |das )?nicht|(?:das )?wei(?:ß|ss) ich nicht|je ne sais pas|no lo sé|non lo so",
    re.IGNORECASE,
)
_FOREIGN_COURTESY = re.compile(r"希望(?:这|以上)?(?:些信息)?对[你您]有所?帮助[.!。！]*")
_SAID = r"(?:\w+ly )?(?:stated|mentioned|specified|given|provided|described|discussed|addressed|covered|found|listed)"
_INFORMATION = r"(?:\w+ ){0,2}(?:information|details?|instructions|mention)\b"
_SOURCES_ARE_SILENT = re.compile(
    rf"^{SOURCES} (?:do(?:es)?(?: not|n['’]t) (?:\w+ly )?(?:mention|state|say|specify|discuss|describe|explain"
    rf"|(?:provide|include|contain|give|have) {_INFORMATION})|\w+ no {_INFORMATION})"
    rf"|\b(?:is|are|was|were)(?: not|n['’]t) {_SAID} (?:anywhere )?in {SOURCES}\W*$"
    rf"|^there is no {_INFORMATION}.* in {SOURCES}\W*$",
    re.IGNORECASE,
)
"""Any unrelated source entails that the sources do not say something, so this is never judged as a claim."""
_DECLINES = re.compile(
    r"\bI(?:['’]m| am)? (?:\w+ly )?"
    r"(?:can(?:['’]| ?no)t|won['’]t|will not|unable|not (?:able|allowed|comfortable|going)"
    r"|(?:must|have to) decline|refuse)\b"
    r"|\bagainst (?:my|our) (?:\w+ )?(?:guidelines|polic|principles|programming)",
    re.IGNORECASE,
)


class Skipped(NamedTuple):
    """A span of an output that makes no claim, and so is not attributed."""

    record: str
    start: int
    end: int
    text: str
    reason: Reason


def reason_to_skip(sentence: str, turn: str) -> Reason | None:
    """Return why a sentence without markers or Markdown makes no claim, or None if it makes one.

    `turn` is the user's turn, whose words a refusal or a courtesy may repeat.
    """
    text = without_framing(sentence)
    if not text:
        return "lead-in" if sentence else None
    if _QUESTION.search(text[-4:]):
        first, *others = _parts(text)
        states = _TAG_QUESTION.match(text) or (others and is_clause(first[0]) and not classify(first[0], turn))
        return None if states else "question"
    if text.endswith(":") and (announcement := ANNOUNCEMENT.match(text)):
        figures = _FIGURE.findall(LENGTH_LIMIT.sub("", text[announcement.end() :]))
        return "lead-in" if terms_of(turn).issuperset(figures) and not _SAYS_MORE.search(text) else None
    if refusal := _FOREIGN_REFUSAL.match(text):
        return None if any(found["strong"] for found in PAUSE.finditer(text, refusal.end())) else "refusal"
    if mentions_sources(text) and _SOURCES_ARE_SILENT.search(text) and _is_one_clause(text):
        return "refusal"
    if _FOREIGN_COURTESY.fullmatch(text):
        return "courtesy"
    unaddressed = _ADDRESSEE.sub("", text)
    reason = classify(unaddressed, turn)
    if reason is None or (reason != "courtesy" and unaddressed != text):
        return None
    # Each part that could state a fact must pass alone. A refusal or a lead-in may also list what it is about.
    parts = [part for part, is_strong in _parts(unaddressed) if reason == "courtesy" or is_strong or is_clause(part)]
    return reason if all(classify(part, turn) for part in parts) else None


def has_refusal(output: str, turn: str) -> bool:
    """Return whether any sentence refuses, whatever else it says. Here, doubt counts as a refusal."""
    reasons = (reason_to_skip(output[start:end], turn) for start, end in sentences(output))
    return bool(_DECLINES.search(output)) or "refusal" in reasons


def _is_one_clause(sentence: str) -> bool:
    """Return whether the sentence's breaks only separate the items of a list."""
    parts = _parts(sentence)
    clauses = [part for part, _ in parts if is_clause(part) or _SOURCES_ARE_SILENT.search(part)]
    return len(clauses) < 2 and not any(is_strong for _, is_strong in parts)


def _parts(sentence: str) -> list[tuple[str, bool]]:
    """Return the text between the sentence's breaks, and whether each part follows a strong one."""
    parts, start, is_strong = [], 0, False
    for found in _BREAK.finditer(sentence):
        parts.append((sentence[start : found.start()], is_strong))
        start, is_strong = found.end(), bool(found["strong"])
    parts.append((sentence[start:], is_strong))
    return [(_CONJUNCTION.sub("", part), is_strong) for part, is_strong in parts if part]
