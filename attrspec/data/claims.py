"""Rewords a span of an output to stand alone."""

import re

from attrspec.data.markers import marker_spans
from attrspec.data.segments import words

_BLOCK_MARK = re.compile(r"^[ \t]*(?:#{1,6}|>+|[-*+•]|\d{1,3}[.)])[ \t]+", re.MULTILINE)
_LINK = re.compile(r"!?\[([^\[\]]+)\]\([^()\s]*\)")
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|__|`)(?=[^\s*])([^*`]+?)(?<=\S)\1(?![\w*])")
_ASKS = re.compile(r"\b(?:how (?:many|much)|what|which|whom?|when|where)\b", re.IGNORECASE)
_VERB = re.compile(r"\b(?:is|are|was|were|has|have|had|does|do|did|can|will)\b")
_LONGEST_FRAGMENT = 12


def plain(text: str) -> str:
    """The text on one line, without citation markers or Markdown."""
    for start, end in reversed(marker_spans(text)):
        text = text[:start].rstrip(" ") + text[end:]
    return " ".join(_EMPHASIS.sub(r"\2", _LINK.sub(r"\1", _BLOCK_MARK.sub("", text))).split())


def joined_to_question(answer: str, input: str) -> str:
    """A bare answer such as "3,475 km" put into its question. A full statement is returned as it is."""
    question = question_in(input)
    if not (_is_bare(answer) and (question.endswith(("?", "？")) or _ASKS.search(question))):
        return answer
    asking = _ASKS.search(question)
    if is_yes_or_no(answer):
        return f'The answer to "{question}" is {answer.rstrip(".!")}.'
    if asking is None:
        return f"{question} {answer}"
    return f"{question[: asking.start()]}{answer.removesuffix('.')}{question[asking.end() :].rstrip('?？. ')}."


def question_in(input: str) -> str:
    return " ".join(input.strip().rpartition("\n")[2].split())


def is_yes_or_no(answer: str) -> bool:
    return answer.rstrip(".!").lower() in ("yes", "no")


def _is_bare(answer: str) -> bool:
    length = len(words(answer))
    fragment = length <= _LONGEST_FRAGMENT and not answer.endswith((".", "!", "?", "。", ":"))
    return bool(answer) and (length <= 3 or fragment) and not _VERB.search(answer)
