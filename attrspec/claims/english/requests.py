"""Finds what an input asks for."""

import re
from functools import lru_cache

from attrspec.claims.english.parsing import auxiliary
from attrspec.text import english_words as en
from attrspec.text.segmentation import sentences, words

_WH = r"(?:what|which|whom?|whose|when|where|why|how)\b"
_OPEN = re.compile(rf"(?:(?:{'|'.join(sorted(en.PREPOSITIONS))}) )?{_WH}", re.IGNORECASE)
_PADDING = re.compile(
    r"^(?:(?:hi|hello|hey|ok(?:ay)?|so|also|and|but|sorry|thanks|user|q|(?:quick |one )?question)[,:!] "
    r"|please,? |请问，?)+"
    r"|,? (?:please|thanks|thank you)(?=[?.!]*$)",
    re.IGNORECASE,
)
_WANTED = re.compile(
    r"(?:(?:(?:can|could|would|will) you (?:please )?)?(?:name|give|tell|list|state|identify|find|provide|specify|show"
    r"|say|confirm|check|look up)(?: me| us)?|do you know|i(?: need| want| would like|['’]d like) to know|i wonder) "
    r"(?!.*\b(?:answer|response|reply|briefly)\b|(?:me |us )?(?:only|just) )(.+?)[.?!]*",
    re.IGNORECASE,
)
_FAVOUR = re.compile(
    r"(?:could|would) you |do you (?:know|mind) |(?:can|could|may) (?:i|we) (?:ask|(?:get|have) (?:\w+ )?help)"
    r"|(?:can|will) you (?:\w+ (?:me|us)\b|(?:\w+ly )?(?:please|tell|explain|help|assist|describe|summari[sz]e|list"
    r"|name|outline|show|write|provide|clarify|elaborate|check|confirm|find|compare|recommend"
    r"|suggest|translate|answer|say|share)\b)"
    r"|.*(?:告诉|帮)我",
    re.IGNORECASE,
)
# These add to the question before them.
_EMPTY = re.compile(
    r"(?:(?:can|could) (?:you|anyone) (?:help|tell)(?: me)?|any ideas?|do you know|if (?:so|not)\b.*"
    r"|(?:why|how)(?: so| not| or why not)?)\?",
    re.IGNORECASE,
)
_WRITING = re.compile(
    r"(?:write|rewrite|compose|create|generate|draft|translate|summari[sz]e|repeat|continue|complete)\b", re.IGNORECASE
)
_LONGEST_LINE = 2000
_LONGEST_REQUEST = 20


@lru_cache(maxsize=64)
def question_in(input: str) -> str:
    """The last question, or else request, of the last line that has either. Failing that, the last line."""
    lines = [" ".join(line[-_LONGEST_LINE:].split()) for line in input.strip().split("\n")]
    for line in reversed(lines):
        said = [_PADDING.sub("", line[start:end]) for start, end in reversed(sentences(line))]
        for asks in (is_question, wanted_by):
            if found := next((own for own in said if asks(own) and not _EMPTY.fullmatch(own)), None):
                return found
    return lines[-1]


def is_question(sentence: str) -> bool:
    """Its question mark may be left out."""
    unmarked = sentence[-1:].isalnum() and bool(is_open(sentence) or starts_with_verb(sentence))
    return unmarked or sentence.rstrip("!").endswith(("?", "？", "؟", "吗"))


def may_ask(sentence: str) -> bool:
    """A short input in any language may ask for a fact, unless it asks for a piece of writing."""
    return 0 < len(words(sentence)) <= _LONGEST_REQUEST and not _WRITING.match(sentence)


def is_open(question: str) -> bool:
    """Whether it is an English question that yes and no do not answer."""
    return bool(_OPEN.match(question))


def starts_with_verb(question: str) -> bool:
    return bool(auxiliary(question.partition(" ")[0].lower().replace("’", "'")))


def is_favour(question: str) -> bool:
    """To "Can you tell me…?", a yes states no fact."""
    return bool(_FAVOUR.match(question))


def wanted_by(request: str) -> str:
    """What follows "Name" or "Can you tell me"."""
    wanted = _WANTED.fullmatch(request)
    return wanted[1] if wanted else ""
