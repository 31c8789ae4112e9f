"""Finds an English sentence's subject and verb by word lists. Where they leave doubt, it finds nothing."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from attrspec.text import english_words as en
from attrspec.text.segmentation import words

_TOKEN = re.compile(r"\d+(?:[.,:]\d+)+|\w+(?:[-'’.&/]\w+)*|\S")
_NEGATED = {"can't": "can", "won't": "will", "shan't": "shall"}
_BEFORE_A_NOUN = en.DETERMINERS | en.PREPOSITIONS | en.CONJUNCTIONS | en.NUMBERS
_NO_SUBJECT = en.SUBORDINATORS | en.CONDITIONS | {",", ";", ":", '"', "“", "—"}
_LONGEST_SUBJECT = 12

_NUMBERING = re.compile(r"^\W*(?:[\d.)]+ )?")
_NO_OBJECT = en.CONJUNCTIONS | en.PREPOSITIONS | {"", "&", ",", "(", ":"}
_ORDINAL = re.compile(
    r"\b(?:step|part|option|method|section|chapter|phase|example|question|tip|day|week|top|passage|table|figure) #?\d+"
    r"|^\W*\d+(?:\.\d+)*[.)] ",
    re.IGNORECASE,
)
_FIGURE = re.compile(r"(?<![\w.-])\d")
_LONGEST_TITLE = 10
_LONGEST_FOREIGN_TITLE = 3


@dataclass(slots=True)
class Token:
    text: str
    word: str
    """In lower case, with a straight apostrophe."""
    start: int
    end: int


class Parse(NamedTuple):
    """Where a clause has its subject and its verb, as indexes into its tokens."""

    start: int
    """Where the subject starts, after an opening such as "In 1903,"."""
    end: int
    """Where it ends, before any aside or adverb."""
    verb: int


def tokens_of(text: str) -> list[Token]:
    return [Token(match[0], match[0].lower().replace("’", "'"), *match.span()) for match in _TOKEN.finditer(text)]


def word_at(tokens: Sequence[Token], index: int) -> str:
    return tokens[index].word if 0 <= index < len(tokens) else ""


def auxiliary(word: str) -> str:
    """Return the auxiliary verb that the word is or negates, if any."""
    word = _NEGATED.get(word, word.removesuffix("n't"))
    return word if word in en.AUXILIARIES else ""


def base_of(word: str) -> str:
    """Return the base form of a verb in the third person, or an empty string for any other word."""
    if not word.endswith("s"):
        return ""
    bases = (word[:-1], word.removesuffix("es"), f"{word[:-3]}y" if word.endswith("ies") else "")
    return next((base for base in bases if base in en.VERBS and base != "be" and base != word), "")


def is_past(word: str) -> bool:
    regular = len(word) > 3 and word.endswith("ed") and word.isalpha() and word not in ("hundred", "sacred", "shed")
    return word in en.PASTS or (regular and (not word.endswith("eed") or word[:-1] in en.VERBS))


def is_participle(word: str) -> bool:
    return word in en.PARTICIPLES or (is_past(word) and word not in en.PASTS)


def is_adverb(word: str) -> bool:
    nouns = ("family", "supply", "assembly", "italy", "july", "apply", "rely", "butterfly", "anomaly", "monopoly")
    return word in en.ADVERBS or (len(word) > 4 and word.endswith("ly") and word not in nouns)


def is_plural(word: str) -> bool:
    return word in en.PLURALS or (len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "is", "'s")))


def is_number(word: str) -> bool:
    return word[:1].isdigit() or word in en.NUMBERS or word in ("$", "€", "£")


def starts_object(tokens: Sequence[Token], index: int) -> bool:
    word = word_at(tokens, index)
    return bool(word) and (
        word in en.DETERMINERS or word in en.OBJECT_PRONOUNS or is_number(word) or tokens[index].text[0].isupper()
    )


def past_adverbs(tokens: Sequence[Token], index: int) -> int:
    while index < len(tokens) and tokens[index].text.islower() and is_adverb(tokens[index].word):
        index += 1
    return index


def opening_end(tokens: Sequence[Token]) -> int:
    """Return where the sentence goes on after "However," or "In 1903,"."""
    first = word_at(tokens, 0)
    if first in en.PREPOSITIONS and word_at(tokens, 1).isdecimal() and word_at(tokens, 2) in en.SUBJECT_PRONOUNS:
        return 2
    if first in en.CONNECTIVES or first in en.PREPOSITIONS or first == "according" or is_adverb(first):
        for index, token in enumerate(tokens[:_LONGEST_SUBJECT]):
            if token.word == "," and not is_number(word_at(tokens, index + 1)):
                return index + 1
            if auxiliary(token.word):
                break
    return int(first in ("but", "and", "then") and len(tokens) > 1)


def parse(tokens: Sequence[Token]) -> Parse | None:
    start = opening_end(tokens)
    first = word_at(tokens, start)
    if not first or first in _NO_SUBJECT or first in en.PREPOSITIONS or auxiliary(first):
        return None
    if first.partition("'")[0] in en.SUBJECT_PRONOUNS:
        verb = start if "'" in first else past_adverbs(tokens, start + 1)
        return Parse(start, start + 1, verb) if verb < len(tokens) else None
    for end in range(start + 1, min(len(tokens), start + _LONGEST_SUBJECT + 1)):
        verb = past_adverbs(tokens, _past_aside(tokens, end))
        if verb < len(tokens) and _is_finite(tokens, verb, tokens[end - 1].word):
            return Parse(start, end, verb)
        if tokens[end].word in _NO_SUBJECT:
            break
    return None


def is_clause(text: str) -> bool:
    """Return whether the text starts with a subject and a finite verb."""
    return parse(tokens_of(text)) is not None


def _past_aside(tokens: Sequence[Token], index: int) -> int:
    """Return the index after an aside, as in "Curie, a physicist, won" and "Curie (1867–1934) won"."""
    closing = {",": ",", "(": ")"}.get(tokens[index].word)
    ends = (at for at in range(index + 1, min(len(tokens), index + 20)) if tokens[at].word == closing)
    return next(ends, index - 1) + 1 if closing else index


def _is_finite(tokens: Sequence[Token], index: int, before: str) -> bool:
    word, after = tokens[index].word, word_at(tokens, index + 1)
    if not tokens[index].text.islower():
        return False
    if auxiliary(word):
        return before not in en.ARTICLES and before != "to"
    if (before in _BEFORE_A_NOUN and before not in ("this", "these")) or before.endswith("'s"):
        return False
    if is_past(word):
        return after != "by" and not auxiliary(after)
    base = base_of(word) or (word if word in en.VERBS and is_plural(before) else "")
    # "The test results show" has a noun where a verb could be.
    verb_follows = auxiliary(after) or after in en.PLAIN_VERBS or after in en.REPORTING or after in en.PASTS
    return bool(base) and (base in en.PLAIN_VERBS or not (after == "of" or verb_follows))


def capitalized(text: str) -> str:
    """Return the text with a capital first letter, unless it starts with a word such as "iPhone"."""
    return text[0].upper() + text[1:] if text and text.split(" ", 1)[0].islower() else text


def uncapitalized(text: str) -> str:
    """Return the text with its first word in lower case, if that word is surely not a name."""
    first = text.split(" ", 1)[0].lower()
    common = first in en.DETERMINERS or first in en.NUMBERS or first in en.PREPOSITIONS or first in en.SUBJECT_PRONOUNS
    return first + text[len(first) :] if common and first != "i" else text


def may_claim(heading: str, language: str) -> bool:
    """Return whether a heading with no verb that is known may yet claim something: it has a figure, or is long.

    Verbs are known only in English.
    """
    heading = _ORDINAL.sub("", heading)
    if heading.endswith(("?", "？", ":", "：")):
        return False
    longest = _LONGEST_TITLE if language in ("en", "zh", "ja") else _LONGEST_FOREIGN_TITLE
    return bool(_FIGURE.search(heading)) or len(words(heading)) > longest


def is_statement(heading: str) -> bool:
    """Return whether a heading has a subject and a finite verb, and is not a question or an instruction."""
    return any(map(_states, _NUMBERING.sub("", heading).split(": ")))


def _states(text: str) -> bool:
    tokens = tokens_of(text.rstrip(":").lower())
    first, last = word_at(tokens, 0), word_at(tokens, len(tokens) - 1)
    leads_in = text.endswith(":") and (last in _NO_OBJECT or last in en.CONDITIONS or last in en.VERBS)
    if leads_in or text.endswith(("?", "？")) or first in en.SUBORDINATORS:
        return False
    starts_with_subject = first in en.DETERMINERS or first in en.SUBJECT_PRONOUNS
    found = parse(tokens)
    if found is None:
        # A verb that no list has shows by its object, or by the full stop.
        takes_object = any(is_plural(token.word) and starts_object(tokens, at + 1) for at, token in enumerate(tokens))
        return text.endswith("。") or (starts_with_subject and (takes_object or text.endswith(".")))
    verb, after = tokens[found.verb].word, word_at(tokens, found.verb + 1)
    if is_adverb(tokens[found.end - 1].word):
        return False
    instructs = (first in en.VERBS and found.end > 1 and not auxiliary(verb)) or first in en.PLAIN_VERBS
    # As in "Things you can do" and "Check the lid is shut".
    if instructs or any(
        token.word in en.SUBJECT_PRONOUNS or (token.word in en.ARTICLES and word_at(tokens, at) not in _NO_OBJECT)
        for at, token in enumerate(tokens[found.start + 1 : found.end], found.start)
    ):
        return False
    if auxiliary(verb) or base_of(verb) in en.PLAIN_VERBS or starts_object(tokens, found.verb + 1):
        return bool(after) or "'" in verb
    # "Safety features" and "Shipping costs explained" have a noun where a verb could be.
    if after in _NO_OBJECT or is_participle(after):
        return starts_with_subject and after in en.PREPOSITIONS and not is_participle(verb)
    return starts_with_subject or not text.istitle() or len(tokens) > found.verb + 2
