"""Reads an output from start to end, as statements that stand alone and text that claims nothing."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from attrspec.claims.blocks import Block, blocks, cells
from attrspec.claims.english.answers import is_bare, joined, opening_answer, yes_or_no
from attrspec.claims.english.clauses import Clause, clauses
from attrspec.claims.english.parsing import (
    auxiliary,
    base_of,
    capitalized,
    is_statement,
    may_claim,
    parse,
    tokens_of,
    uncapitalized,
)
from attrspec.claims.english.pronouns import Topic, resolved, topic_of_question
from attrspec.claims.english.requests import is_question, question_in, wanted_by
from attrspec.claims.plain import Marked, kept_spans
from attrspec.claims.skips import Reason, end_of_refusal, reason_to_skip
from attrspec.text import english_words as en
from attrspec.text.citation_markers import Marker
from attrspec.text.languages import language_of
from attrspec.text.markdown import BULLET
from attrspec.text.segmentation import TextSpan, marked_sentences, trimmed, words

_ITEM = re.compile(BULLET)
_ANNOUNCES = re.compile(r"(?:\w+[,!] )?(?:(?:here|below)(?: is| are|['’]s)|the following (?:is|are)) ", re.IGNORECASE)
# "Here is why the lid melts at 80 °C:" announces something, and claims something too.
_SAYS_MORE = re.compile(r"\b(?:why|because|since|although)\b|, (?:which|who) |; ", re.IGNORECASE)
_PAUSE = re.compile(r"(?:[,;:，、—–]| -)[*_]*")
_CONNECTIVE = re.compile(
    r"(?:(?:however|additionally|moreover|furthermore|in addition|also|therefore|thus|overall|in summary|in conclusion"
    r"|for example|for instance|on the other hand|nevertheless|lastly),|but(?: however,)?|did you know(?: that)?) ",
    re.IGNORECASE,
)
_OPEN_ENDED = en.PREPOSITIONS | en.CONDITIONS | en.PLAIN_VERBS | {"that", "including", "because", "cause"}
_IMPLIED = en.DETERMINERS | en.AUXILIARIES | en.SUBJECT_PRONOUNS | en.PREPOSITIONS | en.NEGATIONS
_SHORTEST_SENTENCE = 7
_LONGEST_RESTATED = 20


class Statement(NamedTuple):
    start: int
    end: int
    claim: str
    markers: tuple[Marker, ...] = ()
    """Its own, or else those that close its sentence or its lead-in."""
    question: str = ""
    skip: Reason | None = None


class _Lead(NamedTuple):
    """What the items under it are read with."""

    indent: int
    statement: Statement
    position: int | None
    """None for a heading that is a claim of its own."""
    topic: Topic


def statements(output: Marked, input: str, by_clause: bool) -> list[Statement]:
    return _Reader(output, input, by_clause).read()


class _Reader:
    def __init__(self, output: Marked, input: str, by_clause: bool) -> None:
        self.output, self.text, self.question, self.by_clause = output, output.text, question_in(input), by_clause
        self.language = language_of(self.text)
        self.topic = topic_of_question(self.question)
        self.found: list[Statement] = []
        self.leads: list[_Lead] = []
        self.header: list[str] = []
        self.stated = False
        """Whether the output has claimed anything yet."""
        self.answering = True
        """Whether it has claimed no more than a yes or no."""
        self.blocks = blocks(self.text)

    def read(self) -> list[Statement]:
        for block in self.blocks:
            start, end = block.start, block.end
            match block.kind:
                case "paragraph" | "item":
                    self._prose(block)
                case "row":
                    self._row(block)
                case "heading" if self._claims(heading := self.output.plain(start, end)):
                    self._sentence(start, end, starts_item=False, alone=False)
                    self.leads = []
                    if is_statement(heading) or may_claim(heading, self.language):
                        self.leads.append(_Lead(-1, Statement(start, end, heading), None, self.topic))
                case reason:
                    self.found.append(Statement(start, end, self.output.plain(start, end), skip=reason))
                    if reason == "heading":
                        self.topic = {} if self.stated else self.topic
                        self.leads = [_Lead(-1, self.found[-1], len(self.found) - 1, self.topic)]
                    elif reason == "table header":
                        self.header = [self.output.plain(*cell) for cell in cells(self.text, block)]
        return self.found

    def _claims(self, heading: str) -> bool:
        if is_statement(heading) or may_claim(heading, self.language):
            return True
        return self.answering and yes_or_no(heading, self.question) is not None

    def _prose(self, block: Block) -> None:
        is_item = block.kind == "item"
        if is_item:
            self.leads = [lead for lead in self.leads if lead.indent < block.indent]
            self.topic = self.leads[-1].topic if self.leads else {}
        elif not block.indent or not self.leads:
            self.leads = []
        self.header = []
        text, markers = self.output.part(block.start, block.end)
        spans = [(block.start + a, block.start + b) for a, b in marked_sentences(text, markers, self.language)]
        for index, (start, end) in enumerate(spans):
            starts_item = bool(_ITEM.match(self.text, start)) or (is_item and not index)
            self._sentence(start, end, starts_item, alone=len(spans) == 1 == len(self.blocks))
            last = self.found[-1]
            if last.claim.endswith((":", "：")) or (is_item and len(spans) == 1 and not _is_sentence(last.claim)):
                self.leads.append(_Lead(block.indent if is_item else -1, last, len(self.found) - 1, self.topic))

    def _sentence(self, start: int, end: int, starts_item: bool, alone: bool) -> None:
        claim, markers = self.output.plain(start, end), self.output.within(start, end)
        reason = reason_to_skip(claim)
        if reason == "refusal" and (turn := end_of_refusal(self.text[start:end])):
            refusal = trimmed(self.text, start, start + turn)
            self.found.append(Statement(*refusal, self.output.plain(*refusal), skip=reason))
            start, end = trimmed(self.text, start + turn, end)
            claim, markers = capitalized(self.output.plain(start, end)), self.output.within(start, end)
            reason = reason_to_skip(claim)
        if claim.endswith(":") and _ANNOUNCES.match(claim) and not _SAYS_MORE.search(claim):
            reason = "lead-in"
        opening = opening_answer(claim, self.question) if self.answering and reason in ("lead-in", "question") else None
        if opening and opening[0].claim and (pause := _PAUSE.search(self.text, start, end)):
            # The yes of "Yes, here is how:" is a claim, though the rest is none.
            said = trimmed(self.text, start, pause.end())
            self.found.append(Statement(*said, opening[0].claim, markers, opening[0].question))
            start, claim, self.stated = trimmed(self.text, pause.end(), end)[0], capitalized(opening[1]), True
        is_polar = self.answering and yes_or_no(claim, self.question) is not None
        if reason and not is_polar:
            self.found.append(Statement(start, end, claim, markers, skip=reason))
            return
        whole = Statement(start, end, claim or self.text[start:end], markers)
        lead = self.leads[-1] if starts_item and self.leads else None
        if lead and claim and _needs(lead.statement.claim, claim):
            self.found.append(
                Statement(start, end, _led(lead.statement.claim, claim), lead.statement.markers + markers)
            )
            # The claims under it hold all that it says.
            if lead.position is not None:
                self.found[lead.position] = lead.statement._replace(skip=lead.statement.skip or "lead-in")
            self.topic = {}
        elif answer := self._answer(whole, starts_item, alone):
            self.found.append(answer)
        else:
            self.found += self._clauses(whole)
        if lead and not markers:
            own = bisect_left(self.found, start, key=lambda statement: statement.start)
            self.found[own:] = [part._replace(markers=lead.statement.markers) for part in self.found[own:]]
        self.stated, self.answering = True, is_polar

    def _answer(self, whole: Statement, starts_item: bool, alone: bool) -> Statement | None:
        """The statement joined to the question, if it is an answer that says little without it."""
        claim = whole.claim
        listed = starts_item and not self.leads
        if not (self.answering or listed):
            return None
        if yes_or_no(claim, self.question) is None and (opening := opening_answer(claim, self.question)):
            (said, question), rest = opening
            if _is_sentence(rest):
                return None
            said = f"{said.rstrip('.。')}{'，' if said.endswith('。') else ', '}{rest}" if said else capitalized(rest)
            return whole._replace(claim=said, question=question)
        asked = alone or is_question(self.question) or wanted_by(self.question)
        bare = (listed or not self.stated) and asked and is_bare(claim)
        bare = bare and (alone or not (_is_sentence(claim) or claim.endswith((":", "："))))
        answer = joined(claim, self.question) if bare or yes_or_no(claim, self.question) is not None else None
        return whole._replace(claim=answer.claim, question=answer.question) if answer else None

    def _clauses(self, whole: Statement) -> Iterator[Statement]:
        parts = list(self._cut(whole)) if self.by_clause else [whole]
        for index, part in enumerate(parts):
            claim, answer, question = part.claim, "", ""
            if self.answering and not index and (opening := opening_answer(claim, self.question)):
                (answer, question), claim = opening[0], capitalized(opening[1])
                if answer[-1:].isalnum():
                    answer += "."
            if connective := _CONNECTIVE.match(claim):
                claim = capitalized(claim[connective.end() :])
                claim = f"{claim[:-1]}." if claim.endswith("?") else claim
            claim, self.topic = resolved(claim, self.topic)
            claim = f"{answer} {claim}" if question or (answer and _adds_to(answer, claim)) else claim
            yield part._replace(claim=claim, question=question)

    def _cut(self, whole: Statement) -> Iterator[Statement]:
        text, markers = self.output.part(whole.start, whole.end)
        kept = kept_spans(text, markers)
        sentence = "".join(text[start:end] for start, end in kept)
        found = clauses(sentence)
        if len(found) == 1:
            yield whole
            return
        places = [whole.start + place for start, end in kept for place in range(start, end)]
        cuts = [whole.start, *(_before_markup(self.text, places[clause.start]) for clause in found[1:]), whole.end]
        claims = []
        for clause, following in pairwise([*found, Clause(len(sentence), 0)]):
            claim = " ".join(f"{clause.carried} {sentence[clause.words : following.start]}".split()).rstrip(",;；")
            stop = "" if claim.endswith((".", "!", "。", ":", '."', ".”")) else "。" if "；" in sentence else "."
            claims.append(capitalized(claim) + stop)
        yield from self._parts(cuts, claims)

    def _parts(self, cuts: Sequence[int], claims: Sequence[str]) -> list[Statement]:
        """A marker also covers the parts before it that have none."""
        parts, markers = [], self.output.within(0, 0)
        for (start, end), claim in reversed(list(zip(pairwise(cuts), claims, strict=True))):
            markers = self.output.within(start, end) or markers
            parts.append(Statement(*trimmed(self.text, start, end), claim, markers))
        return parts[::-1]

    def _row(self, row: Block) -> None:
        facts: list[tuple[TextSpan, str]] = []
        for index, cell in enumerate(cells(self.text, row)):
            name = self.header[index] if index < len(self.header) else ""
            if value := self.output.plain(*cell):
                facts.append((cell, f"{name}: {value}" if name else value))
        texts = [text.removesuffix(".") for _, text in facts] or [self.text[row.start : row.end]]
        if self.by_clause and self.header and len(facts) > 2:
            cuts = [row.start, *(cell[0] for cell, _ in facts[2:]), row.end]
            self.found += self._parts(cuts, [f"{texts[0]}; {text}." for text in texts[1:]])
        else:
            self.found += self._parts([row.start, row.end], ["; ".join(texts) + "."])
        self.topic, self.stated, self.answering = {}, True, False


def _before_markup(text: str, position: int) -> int:
    while text[position - 1] in "*_`[":
        position -= 1
    return position


def _is_sentence(claim: str) -> bool:
    """Whether it has a subject and a verb, after any label. One that cannot be parsed goes by its length."""
    tokens = tokens_of(claim.rpartition(": ")[2])
    if not tokens or tokens[0].word in en.PLAIN_VERBS or base_of(tokens[0].word) in en.PLAIN_VERBS:
        return False
    long = len(words(claim)) >= _SHORTEST_SENTENCE and claim.endswith((".", "。")) and tokens[0].word not in en.VERBS
    return long or parse(tokens) is not None


def _is_open(lead: str) -> bool:
    """As "Side effects include:" is."""
    last = lead.rstrip(":： ").rpartition(" ")[2]
    return lead.endswith(":") and bool(last in _OPEN_ENDED or auxiliary(last) or base_of(last) in en.PLAIN_VERBS)


def _needs(lead: str, item: str) -> bool:
    conditional = any(token.word in en.CONDITIONS for token in tokens_of(lead))
    long = len(words(item)) >= 2 * _SHORTEST_SENTENCE and item.endswith((".", "。")) and not _is_open(lead)
    return conditional or not (long or _is_sentence(item))


def _led(lead: str, item: str) -> str:
    if announced := _ANNOUNCES.match(lead):
        lead = capitalized(lead[announced.end() :])
    joint = " " if _is_open(lead) else "：" if lead.endswith("：") else ": "
    claim = f"{lead.rstrip(':：. ')}{joint}{uncapitalized(item).removesuffix(', and').rstrip(',;；')}"
    return claim if claim.endswith((".", "!", "。", ":", "：")) else claim + ("。" if joint == "：" else ".")


def _adds_to(answer: str, claim: str) -> bool:
    """Whether the "Yes" of "Yes, …" says something that the rest of its sentence does not."""
    asked, said = (
        {own.word[:4] if own.word.isascii() else own.word for own in tokens_of(text) if own.word not in _IMPLIED}
        for text in (answer, claim)
    )
    return len(answer.split()) <= _LONGEST_RESTATED and bool(asked - said - {"."})
