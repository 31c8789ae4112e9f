"""Joins a short answer to what was asked, as it says little alone."""

import re
from typing import NamedTuple

import regex

from attrspec.claims.english.parsing import capitalized, is_number, is_plural, parse, tokens_of, uncapitalized, word_at
from attrspec.claims.english.questions import affirmed, answered, read_question, roughly_affirmed
from attrspec.claims.english.requests import is_favour, is_open, is_question, may_ask, starts_with_verb, wanted_by
from attrspec.text import english_words as en
from attrspec.text.segmentation import UNSPACED, words

_ASKS = re.compile(r"\b(?:how (?:many|much)|what|which|whom?|when|where)\b", re.IGNORECASE)
_CHINESE_ASKS = re.compile(r"(?<!为)什么(?:时候|地方)?|谁|哪[里儿]|多少钱|多久|多长时间")
_CONTRACTED = re.compile(r"\b(what|who|when|where|how)['’](s|re)\b", re.IGNORECASE)
_VERB = re.compile(r"\b(?:is|are|was|were|has|have|had|does|do|did|can|will)\b|[是了]|可以")
_UNSPACED = regex.compile(rf"[{UNSPACED}]")
_YES_OR_NO = re.compile(
    r"(?:(?P<yes>yes|yep|yeah|yup|ja|oui|s[íì]|да|はい|是的?|对的?|可以的?|能|会|有)"
    r"|(?P<no>no|nope|nein|nee|nej|non|não|нет|いいえ|不(?:是的?|对|可以|能|会|行)?|没有)"
    r"|(?P<informal>(?:sure(?: thing)?|of course|certainly|absolutely|definitely|indeed|correct"
    r"|that['’]s (?:right|correct))"
    r"(?P<not> not)?|(?P<never>not at all|never|no way)))?"
    r"(?:(?:^|,? )(?:i|you|he|she|it|we|they|there)(?: sure| certainly)?"
    r"(?:['’](?:s|re)| (?:am|is|are|was|were|do|does|did|has|have|had|ca|can|could|will|wo|would|should|may|must))"
    r"(?P<negated>n['’]t| ?not)?)?(?<=\w)[.!,。！]*",
    re.IGNORECASE,
)
_OPENING = re.compile(r"¡?(.{1,20}?)(?:[,;:，、]| ?[—–]| -) ?(?=[\w$€£])")
_WHETHER = re.compile(r"(?:if|whether) (.+)")
_CHINESE_QUESTION = re.compile(r"([^。？?]+)吗[？?]?")
_FUNCTION_WORDS = en.DETERMINERS | en.PREPOSITIONS | en.CONJUNCTIONS | en.NUMBERS
_LONGEST_FRAGMENT = 12


class Joined(NamedTuple):
    claim: str
    question: str = ""
    """Empty for a yes or no that has become a statement."""


def joined(answer: str, question: str) -> Joined | None:
    """None for a full statement, and where nothing was asked."""
    if (yes := yes_or_no(answer, question)) is not None:
        return _affirmed(answer, question, yes)
    if not is_bare(answer):
        return None
    if claim := _placed(answer, question):
        return Joined(claim, question)
    asked = is_question(question) or (may_ask(question) and parse(tokens_of(answer)) is None)
    return Joined(f"{question} {answer}", question) if asked else None


def yes_or_no(answer: str, question: str) -> bool | None:
    """Also "No, it is not.", "You can." and, to a question about a fact, "Sure!"."""
    said = _YES_OR_NO.fullmatch(answer.removeprefix("¡"))
    if not said or (said["informal"] and (is_favour(question) or not starts_with_verb(question))):
        return None
    return bool(said["yes"]) or not any(said.group("no", "not", "never", "negated"))


def opening_answer(sentence: str, question: str) -> tuple[Joined, str] | None:
    """What the "Yes" of "Yes, …" claims, which may be nothing, and the rest of the sentence."""
    opening = _OPENING.match(sentence)
    if not opening or yes_or_no(opening[1], question) is None or not (answer := joined(opening[1], question)):
        return None
    idle = is_open(question) or (is_favour(question) and not _WHETHER.match(wanted_by(question)))
    return Joined("") if idle else answer, sentence[opening.end() :]


def is_bare(answer: str) -> bool:
    length = len(words(answer))
    if not answer or length > _LONGEST_FRAGMENT or _VERB.search(answer):
        return False
    # About three characters of Chinese make a word of a name.
    if length - len(_UNSPACED.findall(answer)) * 2 // 3 <= 3 or not answer.endswith((".", "!", "?", "。", ":")):
        return True
    # Only names and quantities, as in "Up to 30 days."
    tokens = tokens_of(answer)
    plain = (at for at, token in enumerate(tokens) if token.text.islower() and token.word not in _FUNCTION_WORDS)
    nominal = answer.endswith(".") and all(is_number(word_at(tokens, at - 1)) for at in plain)
    return nominal and tokens[0].word not in en.VERBS and parse(tokens) is None


def _affirmed(answer: str, question: str, yes: bool) -> Joined | None:
    if clause := _WHETHER.match(wanted_by(question)):
        return Joined(f"{capitalized(clause[1])}." if yes else f"It is not true that {clause[1]}.")
    if (read := read_question(question)) and not read.asks:
        return Joined(affirmed(read, yes))
    if statement := roughly_affirmed(question, yes):
        return Joined(statement)
    if stated := _CHINESE_QUESTION.fullmatch(question):
        return Joined(f"{'' if yes else '并非'}{stated[1]}。")
    if starts_with_verb(question) and is_question(question):
        return Joined(f'The answer to "{question}" is {"Yes" if yes else "No"}.', question)
    return Joined(f"{question} {answer}", question) if is_question(question) else None


def _placed(answer: str, question: str) -> str | None:
    """The answer in the place of what was asked for."""
    wanted, short = wanted_by(question), answer.rstrip(".。")
    if wanted and not is_open(wanted):
        tokens = tokens_of(wanted)
        end = next((at for at, token in enumerate(tokens) if token.word in en.PREPOSITIONS), len(tokens))
        if tokens[0].word in ("a", "an", "one"):
            return f"{capitalized(short)} is {wanted}."
        if not end or _WHETHER.match(wanted):
            return None
        return f"{capitalized(wanted)} {'include' if is_plural(tokens[end - 1].word) else 'is'} {uncapitalized(short)}."
    question = _CONTRACTED.sub(lambda own: f"{own[1]} {'is' if own[2] == 's' else 'are'}", wanted or question)
    read = read_question(question)
    if read and read.asks and ((statement := answered(read, answer)) or read.verb not in en.BE):
        return statement
    if asking := _ASKS.search(question):
        before, after = question[: asking.start()], question[asking.end() :].rstrip("?？.! ")
        # As in "Tell me what | the price is".
        if wanted and word_at(tokens_of(after), 0) in en.DETERMINERS | en.SUBJECT_PRONOUNS:
            return f"{capitalized(after.strip())} {before}{uncapitalized(short)}."
        return f"{before}{short}{after}."
    if asking := _CHINESE_ASKS.search(question):
        return f"{question[: asking.start()]}{short}{question[asking.end() :].rstrip('?？。呢')}。"
    return None
