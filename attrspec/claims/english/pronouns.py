"""Puts a name in place of the pronoun that starts a sentence. A wrong name is worse than none."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TypeAlias

from attrspec.claims.english.parsing import (
    Token,
    auxiliary,
    capitalized,
    is_number,
    is_participle,
    is_plural,
    opening_end,
    parse,
    past_adverbs,
    tokens_of,
    uncapitalized,
    word_at,
)
from attrspec.claims.english.questions import read_question
from attrspec.text import english_words as en

Topic: TypeAlias = Mapping[str, str]
"""What each of "he", "she", "it" and "they" would mean at the start of the next sentence, where that is clear."""
LazyTopic: TypeAlias = Callable[[], Topic]
"""A topic takes a parse of its sentence, so it is computed only if the next sentence starts with a pronoun."""
NO_TOPIC: LazyTopic = dict

_PRONOUNS = {"he": "he", "his": "he", "she": "she", "her": "she", "it": "it", "its": "it", "they": "they"}
_PRONOUNS["their"] = "they"
_ANY_PRONOUN = re.compile(rf"(?<![a-z])(?:{'|'.join(_PRONOUNS)})(?![a-z])")
_NO_NAME = en.QUANTIFIERS | en.SUBJECT_PRONOUNS | en.POSSESSIVES | {"this", "that", "these", "those", "here"}
_PERSONAL = {"born", "died", "married", "lived", "studied", "graduated", "worked", "wrote", "moved", "retired"}
_LINKING = {"remains", "remained", "became", "becomes", "weighs", "measures", "lasts", "costs", "stands", "lies"}
_BEFORE_A_PLACE = {"in", "at", "from", "the", "near", "to", "on", "of", "a", "an"}
_PARTICLES = {"van", "von", "de", "da", "di", "der", "la", "le", "bin", "."}
_LONGEST_NAME = 8

_BE = r"it(?:'s| (?:\w+ ){0,2}?(?:is|was|be|been|isn't|wasn't|becomes?|became|remains|gets))"
_DUMMY = re.compile(
    r"it (?:\w+ )?(?:seem|appear|depend|turn(?:s|ed) out|follows that|happen|matter|rain|snow|looks? (?:like|as)"
    r"|makes? (?:sense|no)|(?:helps|pays|hurts) to|goes without|(?:takes?|took|costs?) .{0,60}\bto\b)"
    rf"|{_BE} (?:\w+ )?(?:raining|snowing|sunny|cloudy|windy|cold|hot|warm|dark|late|early|time|worth|noon|midnight"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day|up to you|\d+(?::\d+| ?[ap]\.?m\b| o'clock))\b"
    rf"|{_BE} (?:a|an) (?:\w+ ){{0,2}}(?:idea|fact|mistake|myth|pity|shame|practice|misconception|crime|matter)\b"
    rf"|{_BE} (?:\w+ ){{0,2}}(?:important|possible|impossible|necessary|essential|common|easy|hard|difficult|safe"
    r"|best|better|rare|normal|unclear|crucial) (?:for|in|not)\b"
    rf"|{_BE} (?!an? |the )(?:[\w'-]+,? ){{1,5}}?(?:that|whether|if|how|why|what|when|who"
    r"|(?<!used )(?<!home )(?<!close )(?<!next )(?<!native )(?<!similar )(?<!open )(?<!designed )(?<!up )(?<!\d )to"
    r"(?! the | an? |\s\d))\b"
)


def topic_of_question(question: str) -> Topic:
    """The subject of "When was the tower built?", unless the question names something else as well."""
    read = read_question(question)
    if read is None:
        return {}
    subject, rest = tokens_of(read.subject), tokens_of(read.rest)
    if not _can_be_named(subject) or len(read.asks.split()) > 1 + read.asks.lower().startswith("how"):
        return {}
    others = [token for token in rest if token.word in en.DETERMINERS or token.text[0].isupper()]
    if others and read.verb not in en.BE:
        return {}
    if read.verb in ("are", "were", "do", "have") or (read.verb not in ("is", "was") and _is_many(subject)):
        return {"they": read.subject}
    asks_object = read.asks.lower() in ("what", "which", "who", "whom") and bool(rest)
    personal = read.asks.lower() == "who" or any(token.word in _PERSONAL or token.word == "die" for token in rest)
    topic = {} if personal or asks_object else {"it": read.subject}
    if _is_name(subject) and not _names(rest) and not (read.asks.lower().startswith("who") and rest):
        topic |= dict.fromkeys(("he", "she"), read.subject)
    return topic


def resolved(claim: str, topic: LazyTopic) -> tuple[str, LazyTopic]:
    """The claim with its opening pronoun replaced, and the topic that it leaves."""
    if not _ANY_PRONOUN.search(claim.lower()):
        return claim, partial(_topic, claim)
    tokens = tokens_of(claim)
    at = opening_end(tokens)
    word, _, contracted = word_at(tokens, at).partition("'")
    pronoun = _PRONOUNS.get(word)
    if pronoun is None or tokens[at].text in ("IT", "HE", "ITS"):
        return claim, partial(_topic, claim)
    # "In 1889, it…" is clear, but "As for the lid, it…" is not.
    named_first = at > 2 and not any(is_number(token.word) for token in tokens[1:3])
    name = topic().get(pronoun)
    if name is None or (named_first and pronoun not in ("he", "she")):
        return claim, NO_TOPIC
    if word == "it" and _DUMMY.match(claim[tokens[at].start :].lower().replace("’", "'")):
        return claim, NO_TOPIC
    if word != pronoun:
        replacement = name + ("'" if name.endswith("s") and pronoun == "they" else "'s")
    else:
        perfect = word_at(tokens, past_adverbs(tokens, at + 1)) in ("been", "got", "had", "won", "become")
        verb = {"": "", "s": " has" if perfect else " is", "re": " are", "ve": " have", "ll": " will"}.get(contracted)
        if verb is None:
            return claim, NO_TOPIC
        replacement = name + verb
    claim = claim[: tokens[at].start] + (uncapitalized if at else capitalized)(replacement) + claim[tokens[at].end :]
    if pronoun in ("he", "she"):
        is_another = word != pronoun and any(token.word in en.PEOPLE for token in tokens[at + 1 : at + 4])
        return claim, NO_TOPIC if is_another else lambda: {pronoun: name}
    return claim, partial(_topic_after_replacing, claim, pronoun, name) if word == pronoun else NO_TOPIC


def _topic_after_replacing(claim: str, pronoun: str, name: str) -> Topic:
    """Return the claim's topic, in which only the pronoun that was replaced may refer to its name."""
    return {
        key: name if key == pronoun else referent
        for key, referent in _topic(claim).items()
        if key == pronoun or referent != name
    }


def _topic(claim: str) -> Topic:
    """The subject, for each pronoun that agrees with it and with nothing else in the sentence."""
    tokens = tokens_of(claim)
    tokens = tokens[:-1] if word_at(tokens, len(tokens) - 1) == ":" else tokens
    found = parse(tokens)
    if found is None:
        return {}
    subject, verb, rest = tokens[found.start : found.end], tokens[found.verb].word, tokens[found.verb + 1 :]
    if not _can_be_named(subject) or _has_second_clause(rest):
        return {}
    name = claim[subject[0].start : subject[-1].end]
    name = f"the {name.partition(' ')[2]}" if subject[0].word in ("a", "an") and len(subject) > 1 else name
    helper = auxiliary(verb)
    main = past_adverbs(rest, 0)
    passive = helper in en.BE and is_participle(word_at(rest, main))
    linking = helper in en.BE or verb in _LINKING or (helper in en.MODALS and word_at(rest, main) == "be")
    objects = [] if linking else rest[main + 1 :] if helper and helper not in en.HAVE else rest
    words = {token.word for token in tokens[found.start :]}
    described = [*subject, *(rest[:5] if linking and not passive else ())]
    personal = bool(words & _PERSONAL) or any(token.word in en.PEOPLE for token in described)

    topic: dict[str, str] = {}
    others = _names(rest)
    if passive and word_at(rest, main) in en.MAKING and len(others) == 1 and word_at(rest, others[0][0] - 1) == "by":
        first, last = others[0]
        if word_at(rest, last + 1) in (".", "", "in", ",") and not rest[last].word.endswith("'s"):
            topic = dict.fromkeys(("he", "she"), claim[rest[first].start : rest[last].end])
    elif (_is_name(subject) or subject[-1].word in en.PEOPLE) and (personal or not (linking or helper)):
        alone = not others and not any(token.word in en.PEOPLE for token in objects)
        topic = dict.fromkeys(("he", "she"), name) if alone else {}
    if helper in ("are", "were") or (helper not in ("is", "was", "has", "does") and _is_many(subject, verb)):
        if not any(_is_plural_thing(rest, index) for index in range(len(rest))) or (linking and not passive):
            topic["they"] = name
    elif not personal and not _brings_a_thing(rest, objects):
        topic |= {} if _is_name(subject) and len(subject) > 1 and not linking else {"it": name}
    return topic


def _can_be_named(subject: Sequence[Token]) -> bool:
    words = [token.word.partition("'")[0] for token in subject]
    unclear = words[0] in _NO_NAME or is_number(words[0]) or any(word in _PRONOUNS for word in words)
    return len(words) <= _LONGEST_NAME and not unclear and words[0] not in en.PLAIN_VERBS and "(" not in words


def _is_name(subject: Sequence[Token]) -> bool:
    capitals = all(token.text[0].isupper() or token.word in _PARTICLES for token in subject)
    return capitals and subject[0].word not in en.DETERMINERS


def _is_many(subject: Sequence[Token], verb: str = "") -> bool:
    if verb.endswith("s"):
        return False
    head = next((index for index, token in enumerate(subject) if token.word in en.PREPOSITIONS), len(subject))
    named = subject[head - 1].text[0].isupper() and verb not in en.VERBS and verb != "have"
    return any(token.word == "and" for token in subject[:head]) or (is_plural(subject[head - 1].word) and not named)


def _has_second_clause(rest: Sequence[Token]) -> bool:
    """Its subject would be as likely a meaning as the first."""
    for index, token in enumerate(rest):
        if token.word in (";", ":") or (token.word in en.REPORTING and word_at(rest, index + 1) == "that"):
            return True
        if token.word in ("and", "but", "while", "whereas", "because", "although", "when", "if", "that"):
            found = parse(rest[index + 1 : index + 16])
            if found and word_at(rest, index + 1) not in _PRONOUNS and auxiliary(rest[index + 1 + found.verb].word):
                return True
    return word_at(rest, 0) == "that"


def _names(tokens: Sequence[Token]) -> list[tuple[int, int]]:
    """The first and last token of each run of capitals that could be a person."""
    runs: list[tuple[int, int]] = []
    for index, token in enumerate(tokens):
        if token.text[0].isupper():
            runs.append((runs.pop()[0] if runs and runs[-1][1] == index - 1 else index, index))
    return [
        (first, last)
        for first, last in runs
        if not (word_at(tokens, first - 1) in _BEFORE_A_PLACE or is_number(word_at(tokens, first - 1)))
        or (word_at(tokens, first - 1) in ("to", "of") and word_at(tokens, first - 2) in {*en.PEOPLE, "married"})
    ]


def _is_plural_thing(tokens: Sequence[Token], index: int) -> bool:
    word = tokens[index].word
    return is_plural(word) and not auxiliary(word) and not is_number(word_at(tokens, index - 1))


def _brings_a_thing(rest: Sequence[Token], objects: Sequence[Token]) -> bool:
    """Whether the sentence brings in another thing that "it" could be."""
    if any(token.word in ("a", "an") and word_at(rest, at - 1) in en.PREPOSITIONS for at, token in enumerate(rest)):
        return True
    if any(token.word == "by" and word_at(rest, at + 1) == "the" for at, token in enumerate(rest)):
        return True
    start = past_adverbs(objects, 0)
    end = next((at for at, token in enumerate(objects) if token.word in {*en.PREPOSITIONS, ".", ","}), len(objects))
    phrase = objects[start:end]
    return bool(phrase) and not (
        is_number(phrase[0].word) or (is_plural(phrase[-1].word) and phrase[-1].word != "data")
    )
