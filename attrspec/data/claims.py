"""Rewords a span of an output to stand alone."""

import re
from collections.abc import Sequence

from attrspec.data.markers import Marker, markers_in
from attrspec.data.markup import kept_spans
from attrspec.data.questions import affirmed, answered, read_question, roughly_affirmed
from attrspec.data.segments import words

_DRESSED = re.compile(r"[\[(【［*_`~<\\\n]|^\s*[-+•⁃◦#>\d一二三四五六七八九十]")
# What is left of "According to [1], …" and "[2] says that …" once the marker is gone.
_ORPHAN = re.compile(
    r"(?:(?:According to|Based on|As (?:stated|noted|shown|described|mentioned) (?:in|by)|Per|In),"
    r"|(?:also )?(?:says|states|notes|reports|shows|mentions|explains) that) (.)"
)
_ASKS = re.compile(r"\b(?:how (?:many|much)|what|which|whom?|when|where)\b", re.IGNORECASE)
_VERB = re.compile(r"\b(?:is|are|was|were|has|have|had|does|do|did|can|will)\b")
_YES_OR_NO = re.compile(
    r"(?:(?P<yes>yes|yep|yeah|是的?|对的?)|no|nope|不是|不对)(?:,? (?:i|you|he|she|it|we|they|there)"
    r"(?:['’](?:s|re)| (?:am|is|are|was|were|do|does|did|has|have|had|ca|can|could|will|wo|would|should|may|must))"
    r"(?:n['’]t| ?not)?)?[.!,。！]*",
    re.IGNORECASE,
)
_CHINESE_QUESTION = re.compile(r"([^。？?]+)吗[？?]?")
_LONGEST_FRAGMENT = 12


def plain(text: str) -> str:
    """The text on one line, without citation markers or Markdown."""
    return without(text, markers_in(text)) if _DRESSED.search(text) else " ".join(text.split())


def without(text: str, markers: Sequence[Marker]) -> str:
    """The same, for a caller that knows the text's markers."""
    if markers or _DRESSED.search(text):
        text = "".join(text[start:end] for start, end in kept_spans(text, markers))
    text = " ".join(text.split())
    orphan = _ORPHAN.match(text) if markers else None
    return orphan[1].upper() + text[orphan.end() :] if orphan else text


def joined_to_question(answer: str, input: str) -> str:
    """A bare answer such as "3,475 km" or "Yes" put into its question. A full statement is returned as it is."""
    question, polar = question_in(input), _YES_OR_NO.fullmatch(answer)
    if not (polar or is_bare(answer)):
        return answer
    asking, read = _ASKS.search(question), read_question(question)
    if polar and read and not read.asks:
        return affirmed(read, bool(polar["yes"]))
    if polar and (statement := roughly_affirmed(question, bool(polar["yes"]))):
        return statement
    if polar and (stated := _CHINESE_QUESTION.fullmatch(question)):
        return f"{'' if polar['yes'] else '并非'}{stated[1]}。"
    if not (question.endswith(("?", "？")) or asking):
        return answer
    if polar:
        return f'The answer to "{question}" is {answer.rstrip(".!,")}.'
    if read and read.asks and (statement := answered(read, answer)):
        return statement
    if asking is None:
        return f"{question} {answer}"
    return f"{question[: asking.start()]}{answer.removesuffix('.')}{question[asking.end() :].rstrip('?？. ')}."


def question_in(input: str) -> str:
    return " ".join(input.strip().rpartition("\n")[2].split())


def is_yes_or_no(answer: str) -> bool:
    """Also "No, it is not."."""
    return bool(_YES_OR_NO.fullmatch(answer))


def is_bare(answer: str) -> bool:
    length = len(words(answer))
    fragment = length <= _LONGEST_FRAGMENT and not answer.endswith((".", "!", "?", "。", ":"))
    return bool(answer) and (length <= 3 or fragment) and not _VERB.search(answer)
