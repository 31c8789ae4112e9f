"""Finds the question in a user's turn, and recognizes the answers that say nothing without it.

Such an answer is judged as the question followed by the answer: "Who built the bridge? Ada Lind."
"""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

import regex

from attrspec.claims.english.parsing import auxiliary, is_clause, uncapitalized
from attrspec.text import english_words as en
from attrspec.text.segmentation import UNSPACED, sentences, words

_PADDING = re.compile(
    r"^(?:(?:hi|hello|hey|ok(?:ay)?|so|also|and|but|sorry|thanks|user|q|(?:quick |one )?question)[,:!] "
    r"|please,? |请问，?)+"
    r"|,? (?:please|thanks|thank you)(?=[?.!]*$)",
    re.IGNORECASE,
)
_OPEN = re.compile(
    rf"(?:(?:{'|'.join(sorted(en.PREPOSITIONS))}) )?(?:what|which|whom?|whose|when|where|why|how)\b", re.IGNORECASE
)
# "Give a short answer" is about the form of the reply, and asks for no fact.
_REQUEST = re.compile(
    r"(?:(?:(?:can|could|would|will) you (?:please )?)?(?:name|give|tell|list|state|identify|find|provide|specify|show"
    r"|say|confirm|check|look up)(?: me| us)?|do you know|i(?: need| want| would like|['’]d like) to know|i wonder) "
    r"(?!.*\b(?:answer|response|reply|briefly)\b|(?:me |us )?(?:only|just) )"
    r"(?:(?:if|whether) (?P<statement>.+?)|.+?)[.?!]*",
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
_FOLLOW_UP = re.compile(
    r"(?:(?:can|could) (?:you|anyone) (?:help|tell)(?: me)?|any ideas?|do you know|if (?:so|not)\b.*"
    r"|(?:why|how)(?: so| not| or why not)?)\?",
    re.IGNORECASE,
)
_WRITING = re.compile(
    r"(?:write|rewrite|compose|create|generate|draft|translate|summari[sz]e|repeat|continue|complete)\b", re.IGNORECASE
)
_TRUE_OR_FALSE = re.compile(
    r"(?:\b(?:is|answer|reply|say|state|decide|tell me)(?: (?:with|only|if|whether|it|this|that|the|following|statement"
    r"|claim|sentence|is))* )?"
    r"\(?\b(?:true(?: or | ?/ ?)false|t/f|(?:correct|right) or (?:incorrect|wrong))\b\)?"
    r"|\bis (?:this|that|the following)(?: statement| claim)? (?:true|correct)(?=[:?])",
    re.IGNORECASE,
)
_AROUND_A_STATEMENT = re.compile(
    r"^[\s:,.?—–\"“]*(?:- )?(?:(?:statement|claim): |(?-i:that ))?|[\s:,.?!—–\"”-]*$", re.IGNORECASE
)
_INSTRUCTION = re.compile(r"(?:answer|reply|respond|explain|justify|give|be brief|be concise)\b", re.IGNORECASE)

_YES_OR_NO = re.compile(
    r"(?:(?P<yes>yes|yep|yeah|yup)|(?P<no>no|nope)"
    r"|(?:(?:that|this|it|th(?:e|is|at) (?:statement|claim))(?:['’]s| is) )?"
    r"(?:(?P<true>true|t|correct|right)|(?P<false>false|f|incorrect|untrue|wrong|not (?:true|correct|right)))"
    r"|(?P<informal>(?:sure(?: thing)?|of course|certainly|absolutely|definitely|indeed)(?P<not> not)?"
    r"|(?P<never>not at all|never|no way)))?"
    r"(?:(?:^|,? )(?:i|you|he|she|it|we|they|there)(?: sure| certainly)?"
    r"(?:['’](?:s|re)| (?:am|is|are|was|were|do|does|did|has|have|had|ca|can|could|will|wo|would|should|may|must))"
    r"(?P<negated>n['’]t| ?not)?)?(?<=\w)",
    re.IGNORECASE,
)
_FOREIGN_YES_OR_NO = re.compile(
    r"(?P<yes>ja|oui|s[íì]|да|はい|是的?|对的?|可以的?|能|会|有)"
    r"|nein|nee|nej|non?|não|нет|いいえ|不(?:是的?|对|可以|能|会|行)?|没有",
    re.IGNORECASE,
)
_PUNCTUATION = "¡.!,;:—–- 。！，、"
_OPENS_WITH_PRONOUN = re.compile(
    r"(?:it|its|he|his|she|her|they|their|(?:that|this)(?:['’]s| is| was))\b", re.IGNORECASE
)
# "By default it does." leaves out the verb of the question.
_ENDS_WITH_AUXILIARY = re.compile(
    rf"\b(?:{'|'.join(sorted(en.SUBJECT_PRONOUNS))}) (?:\w+ )?(?:{'|'.join(sorted(en.AUXILIARIES))}|ca|wo)"
    r"(?:n['’]t| ?not)?[.!]$",
    re.IGNORECASE,
)
_VERB = re.compile(r"\b(?:is|are|was|were|has|have|had|does|do|did|can|will)\b|[是了]|可以")
_UNSPACED = regex.compile(rf"[{UNSPACED}]")
_CHINESE_YES_NO = re.compile(r"([^。？?]+)吗[？?]?")
_CHINESE_ASKS = re.compile(r"(?<!为)什么(?:时候|地方)?|谁|哪[里儿]|多少钱|多久|多长时间")

_LONGEST_LINE = 2000
_LONGEST_REQUEST = 20
_LONGEST_ANSWER = 12


class Question(NamedTuple):
    """What the user's turn asks."""

    text: str
    kind: Literal["yes-no", "true-false", "open", "favour", "other", "unmarked", "none"]
    """The first four are English. `other` has a question mark, and `unmarked` is a short turn that may ask too."""


class Answer(NamedTuple):
    claim: str
    question: str


@lru_cache(maxsize=64)
def question_in(turn: str) -> Question:
    """Return the last question, or else request, of the last line that has either."""
    lines = [" ".join(line[-_LONGEST_LINE:].split()) for line in turn.strip().split("\n")]
    for index in reversed(range(len(lines))):
        if statement := _statement_to_verify(lines, index):
            return _true_or_false(statement)
        line = lines[index]
        candidates = [_PADDING.sub("", line[start:end]) for start, end in reversed(sentences(line))]
        for asks in (_is_question, _REQUEST.fullmatch):
            for sentence in candidates:
                if asks(sentence) and not _FOLLOW_UP.fullmatch(sentence):
                    return _classified(sentence)
    may_ask = 0 < len(words(lines[-1])) <= _LONGEST_REQUEST and not _WRITING.match(lines[-1])
    return Question(lines[-1], "unmarked" if may_ask else "none")


def _statement_to_verify(lines: list[str], index: int) -> str:
    """If this line asks "True or false?", return the statement that follows those words, or else precedes them."""
    asks = _TRUE_OR_FALSE.search(lines[index])
    # "Does it return true or false?" is an ordinary question.
    if not asks or re.search(r"\w $", lines[index][: asks.start()]):
        return ""
    after = "\n\n".join([lines[index][asks.end() :], *lines[index + 1 : index + 4]])
    before = "\n\n".join([*lines[max(index - 3, 0) : index], lines[index][: asks.start()]])
    for text, order in ((after, 1), (before, -1)):
        parts = [text[start:end] for start, end in sentences(text)]
        statements = [_AROUND_A_STATEMENT.sub("", part) for part in parts if not _INSTRUCTION.match(part)]
        if statements and not _is_question(nearest := statements[::order][0]):
            return ". ".join(statements) if order == 1 else nearest
    return ""


def _true_or_false(statement: str) -> Question:
    return Question(f"Is it true that {uncapitalized(statement)}?", "true-false")


def _is_question(sentence: str) -> bool:
    """Return whether the sentence is a question. An English one needs no question mark."""
    unmarked = sentence[-1:].isalnum() and bool(_OPEN.match(sentence) or _starts_with_verb(sentence))
    return unmarked or sentence.rstrip("!").endswith(("?", "？", "؟", "吗"))


def _starts_with_verb(sentence: str) -> bool:
    return bool(auxiliary(sentence.partition(" ")[0].lower().replace("’", "'")))


def _classified(sentence: str) -> Question:
    request = _REQUEST.fullmatch(sentence)
    if request and request["statement"]:
        return _true_or_false(request["statement"])
    if _FAVOUR.match(sentence):
        return Question(sentence, "favour")
    if sentence[-1].isalnum() and sentence[-1].isascii():
        sentence += "." if request else "?"
    if request or _OPEN.match(sentence) or _TRUE_OR_FALSE.search(sentence):
        return Question(sentence, "open")
    return Question(sentence, "yes-no" if _starts_with_verb(sentence) else "other")


def yes_or_no(text: str, question: Question) -> Answer | None:
    """Return the claim of a text that says only yes or no, as "False", "It isn't." and "Of course!" may."""
    text = text.strip(_PUNCTUATION)
    if question.kind not in ("yes-no", "true-false", "other"):
        return None
    if (foreign := _FOREIGN_YES_OR_NO.fullmatch(text)) and (stated := _CHINESE_YES_NO.fullmatch(question.text)):
        return Answer(f"{'' if foreign['yes'] else '并非'}{stated[1]}。", "")
    english = _YES_OR_NO.fullmatch(text)
    if english and (question.kind == "yes-no" or not english["informal"]):
        is_no = any(english.group("no", "false", "not", "never", "negated")) and not english["yes"]
        return Answer(f"{question.text} {'No' if is_no else 'Yes'}.", question.text)
    return Answer(f"{question.text} {text}.", question.text) if foreign else None


def is_only_assent(text: str) -> bool:
    """Return whether the text is a yes, which states no fact in reply to "Can you tell me the price?"."""
    english = _YES_OR_NO.fullmatch(text.strip(_PUNCTUATION))
    foreign = _FOREIGN_YES_OR_NO.fullmatch(text.strip(_PUNCTUATION))
    return bool((english and english["yes"]) or (foreign and foreign["yes"]))


def short_answer(text: str, question: Question) -> Answer | None:
    """Return the claim of a text that needs the question: a fragment, or a short sentence such as "It is red."."""
    length = 0 if question.kind == "none" else len(words(text))
    if not 0 < length <= _LONGEST_REQUEST or text.endswith((":", "：")):
        return None
    if question.kind in ("other", "unmarked"):
        needs_question = _is_fragment(text) and not (question.kind == "unmarked" and is_clause(text))
    elif not text.endswith((".", "!", "。")) and not _VERB.search(text):
        needs_question = True
    else:
        refers_back = _OPENS_WITH_PRONOUN.match(text) or _ENDS_WITH_AUXILIARY.search(text)
        is_incomplete = refers_back or not (is_clause(text) or _VERB.search(text))
        needs_question = length <= _LONGEST_ANSWER and bool(is_incomplete)
    if not needs_question:
        return None
    if asks := _CHINESE_ASKS.search(question.text):
        before, after = question.text[: asks.start()], question.text[asks.end() :].rstrip("?？。呢")
        return Answer(f"{before}{text.rstrip('.。')}{after}。", question.text)
    return Answer(f"{question.text} {text}", question.text)


def _is_fragment(text: str) -> bool:
    """Return whether a text in any language is less than a sentence, judging by its length, capitals and end."""
    length = len(words(text))
    if length > _LONGEST_ANSWER or _VERB.search(text):
        return False
    # About three characters of Chinese make a word of a name.
    is_short = length - len(_UNSPACED.findall(text)) * 2 // 3 <= 3
    is_name = text.istitle() and " " in text
    return is_short or is_name or not text.endswith((".", "!", "?", "。"))
