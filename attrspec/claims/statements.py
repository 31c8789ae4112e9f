"""Turns an output into statements that can be understood alone (decontextualization), by rules.

Pronouns are resolved, list items are joined to their lead-in, table cells to their header, and short answers to the
question. Text that makes no claim is returned too, with the reason to skip it.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import partial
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
from attrspec.claims.english.pronouns import NO_TOPIC, LazyTopic, resolved, topic_of_question
from attrspec.claims.english.requests import is_question, question_in, wanted_by
from attrspec.claims.plain import MarkedText, spans_without_markup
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
_IGNORED_WORDS = en.DETERMINERS | en.AUXILIARIES | en.SUBJECT_PRONOUNS | en.PREPOSITIONS | en.NEGATIONS
_SHORTEST_SENTENCE = 7
_LONGEST_RESTATED = 20


class Statement(NamedTuple):
    """A span of the output, and the claim that it makes."""

    start: int
    end: int
    claim: str
    markers: tuple[Marker, ...] = ()
    """Its own citation markers, or else those at the end of its sentence or of its lead-in."""
    question: str = ""
    skip: Reason | None = None


class _LeadIn(NamedTuple):
    """A heading or a line such as "Side effects include:", which gives the context of the list items under it."""

    indent: int
    statement: Statement
    position: int | None
    """Its index among the statements, or None for a heading that is itself a claim."""
    topic: LazyTopic


def extract_statements(output: MarkedText, input: str, by_clause: bool) -> list[Statement]:
    """Return the statements of an output in order, one for each sentence or, with `by_clause`, each clause."""
    return _StatementExtractor(output, input, by_clause).read()


class _StatementExtractor:
    """Reads the blocks in order, and tracks the topic for pronouns, the open lead-ins and the table header."""

    def __init__(self, output: MarkedText, input: str, by_clause: bool) -> None:
        self.output, self.text, self.question, self.by_clause = output, output.text, question_in(input), by_clause
        self.language = language_of(self.text)
        self.topic: LazyTopic = partial(topic_of_question, self.question)
        self.statements: list[Statement] = []
        self.lead_ins: list[_LeadIn] = []
        self.header: list[str] = []
        self.has_claims = False
        """Whether the output has made a claim yet."""
        self.awaits_answer = True
        """Whether the output has said no more than yes or no so far."""
        self.blocks = blocks(self.text)

    def read(self) -> list[Statement]:
        for block in self.blocks:
            start, end = block.start, block.end
            match block.kind:
                case "paragraph" | "item":
                    self._add_prose(block)
                case "row":
                    self._add_row(block)
                case "heading" if self._is_claim(heading := self.output.plain(start, end)):
                    self._add_sentence(start, end, starts_item=False, is_whole_output=False)
                    self.lead_ins = []
                    if is_statement(heading) or may_claim(heading, self.language):
                        self.lead_ins.append(_LeadIn(-1, Statement(start, end, heading), None, self.topic))
                case reason:
                    self.statements.append(Statement(start, end, self.output.plain(start, end), skip=reason))
                    if reason == "heading":
                        self.topic = NO_TOPIC if self.has_claims else self.topic
                        self.lead_ins = [_LeadIn(-1, self.statements[-1], len(self.statements) - 1, self.topic)]
                    elif reason == "table header":
                        self.header = [self.output.plain(*cell) for cell in cells(self.text, block)]
        return self.statements

    def _is_claim(self, heading: str) -> bool:
        if is_statement(heading) or may_claim(heading, self.language):
            return True
        return self.awaits_answer and yes_or_no(heading, self.question) is not None

    def _add_prose(self, block: Block) -> None:
        is_item = block.kind == "item"
        if is_item:
            self.lead_ins = [lead_in for lead_in in self.lead_ins if lead_in.indent < block.indent]
            self.topic = self.lead_ins[-1].topic if self.lead_ins else NO_TOPIC
        elif not block.indent or not self.lead_ins:
            self.lead_ins = []
        self.header = []
        text, markers = self.output.part(block.start, block.end)
        spans = [(block.start + a, block.start + b) for a, b in marked_sentences(text, markers, self.language)]
        for index, (start, end) in enumerate(spans):
            starts_item = bool(_ITEM.match(self.text, start)) or (is_item and not index)
            self._add_sentence(start, end, starts_item, is_whole_output=len(spans) == 1 == len(self.blocks))
            last = self.statements[-1]
            if last.claim.endswith((":", "：")) or (is_item and len(spans) == 1 and not _is_sentence(last.claim)):
                indent = block.indent if is_item else -1
                self.lead_ins.append(_LeadIn(indent, last, len(self.statements) - 1, self.topic))

    def _add_sentence(self, start: int, end: int, starts_item: bool, is_whole_output: bool) -> None:
        claim, markers = self.output.plain(start, end), self.output.within(start, end)
        reason = reason_to_skip(claim)
        if reason == "refusal" and (claim_start := end_of_refusal(self.text[start:end])):
            refusal = trimmed(self.text, start, start + claim_start)
            self.statements.append(Statement(*refusal, self.output.plain(*refusal), skip=reason))
            start, end = trimmed(self.text, start + claim_start, end)
            claim, markers = capitalized(self.output.plain(start, end)), self.output.within(start, end)
            reason = reason_to_skip(claim)
        if claim.endswith(":") and _ANNOUNCES.match(claim) and not _SAYS_MORE.search(claim):
            reason = "lead-in"
        may_open_with_answer = self.awaits_answer and reason in ("lead-in", "question")
        opening = opening_answer(claim, self.question) if may_open_with_answer else None
        if opening and opening[0].claim and (pause := _PAUSE.search(self.text, start, end)):
            # The yes of "Yes, here is how:" is a claim, though the rest is not.
            answer_span = trimmed(self.text, start, pause.end())
            self.statements.append(Statement(*answer_span, opening[0].claim, markers, opening[0].question))
            start, claim, self.has_claims = trimmed(self.text, pause.end(), end)[0], capitalized(opening[1]), True
        is_yes_or_no = self.awaits_answer and yes_or_no(claim, self.question) is not None
        if reason and not is_yes_or_no:
            self.statements.append(Statement(start, end, claim, markers, skip=reason))
            return
        sentence = Statement(start, end, claim or self.text[start:end], markers)
        lead_in = self.lead_ins[-1] if starts_item and self.lead_ins else None
        if lead_in and claim and _needs_lead_in(lead_in.statement.claim, claim):
            claim = _join_to_lead_in(lead_in.statement.claim, claim)
            self.statements.append(Statement(start, end, claim, lead_in.statement.markers + markers))
            # The items' claims now include the lead-in, so it is not a claim itself.
            if lead_in.position is not None:
                self.statements[lead_in.position] = lead_in.statement._replace(skip=lead_in.statement.skip or "lead-in")
            self.topic = NO_TOPIC
        elif answer := self._as_answer(sentence, starts_item, is_whole_output):
            self.statements.append(answer)
        else:
            self.statements += self._decontextualize(sentence)
        if lead_in and not markers:
            first_new = bisect_left(self.statements, start, key=lambda statement: statement.start)
            self.statements[first_new:] = [
                part._replace(markers=lead_in.statement.markers) for part in self.statements[first_new:]
            ]
        self.has_claims, self.awaits_answer = True, is_yes_or_no

    def _as_answer(self, statement: Statement, starts_item: bool, is_whole_output: bool) -> Statement | None:
        """Return the statement joined to the question, or None unless it is an answer that needs the question."""
        claim = statement.claim
        is_list_item = starts_item and not self.lead_ins
        if not (self.awaits_answer or is_list_item):
            return None
        if yes_or_no(claim, self.question) is None and (opening := opening_answer(claim, self.question)):
            (answer_claim, question), rest = opening
            if _is_sentence(rest):
                return None
            comma = "，" if answer_claim.endswith("。") else ", "
            claim = f"{answer_claim.rstrip('.。')}{comma}{rest}" if answer_claim else capitalized(rest)
            return statement._replace(claim=claim, question=question)
        expects_answer = is_whole_output or is_question(self.question) or wanted_by(self.question)
        bare = (is_list_item or not self.has_claims) and expects_answer and is_bare(claim)
        bare = bare and (is_whole_output or not (_is_sentence(claim) or claim.endswith((":", "："))))
        answer = joined(claim, self.question) if bare or yes_or_no(claim, self.question) is not None else None
        return statement._replace(claim=answer.claim, question=answer.question) if answer else None

    def _decontextualize(self, sentence: Statement) -> Iterator[Statement]:
        """Yield the sentence or its clauses, with pronouns resolved and any opening connective removed."""
        parts = list(self._split_clauses(sentence)) if self.by_clause else [sentence]
        for index, part in enumerate(parts):
            claim, answer, question = part.claim, "", ""
            if self.awaits_answer and not index and (opening := opening_answer(claim, self.question)):
                (answer, question), claim = opening[0], capitalized(opening[1])
                if answer[-1:].isalnum():
                    answer += "."
            if connective := _CONNECTIVE.match(claim):
                claim = capitalized(claim[connective.end() :])
                claim = f"{claim[:-1]}." if claim.endswith("?") else claim
            claim, self.topic = resolved(claim, self.topic)
            claim = f"{answer} {claim}" if question or (answer and _adds_to(answer, claim)) else claim
            yield part._replace(claim=claim, question=question)

    def _split_clauses(self, statement: Statement) -> Iterator[Statement]:
        text, markers = self.output.part(statement.start, statement.end)
        text_spans = spans_without_markup(text, markers)
        sentence = "".join(text[start:end] for start, end in text_spans)
        sentence_clauses = clauses(sentence)
        if len(sentence_clauses) == 1:
            yield statement
            return
        offsets = [statement.start + offset for start, end in text_spans for offset in range(start, end)]
        clause_starts = (_before_markup(self.text, offsets[clause.start]) for clause in sentence_clauses[1:])
        cuts = [statement.start, *clause_starts, statement.end]
        claims = []
        for clause, following in pairwise([*sentence_clauses, Clause(len(sentence), 0)]):
            claim = " ".join(f"{clause.carried} {sentence[clause.words : following.start]}".split()).rstrip(",;；")
            stop = "" if claim.endswith((".", "!", "。", ":", '."', ".”")) else "。" if "；" in sentence else "."
            claims.append(capitalized(claim) + stop)
        yield from self._parts(cuts, claims)

    def _parts(self, cuts: Sequence[int], claims: Sequence[str]) -> list[Statement]:
        """Return a statement for each claim, between consecutive `cuts`. One with no marker takes the next one's."""
        parts, markers = [], self.output.within(0, 0)
        for (start, end), claim in reversed(list(zip(pairwise(cuts), claims, strict=True))):
            markers = self.output.within(start, end) or markers
            parts.append(Statement(*trimmed(self.text, start, end), claim, markers))
        return parts[::-1]

    def _add_row(self, row: Block) -> None:
        facts: list[tuple[TextSpan, str]] = []
        for index, cell in enumerate(cells(self.text, row)):
            name = self.header[index] if index < len(self.header) else ""
            if value := self.output.plain(*cell):
                facts.append((cell, f"{name}: {value}" if name else value))
        texts = [text.removesuffix(".") for _, text in facts] or [self.text[row.start : row.end]]
        if self.by_clause and self.header and len(facts) > 2:
            cuts = [row.start, *(cell[0] for cell, _ in facts[2:]), row.end]
            self.statements += self._parts(cuts, [f"{texts[0]}; {text}." for text in texts[1:]])
        else:
            self.statements += self._parts([row.start, row.end], ["; ".join(texts) + "."])
        self.topic, self.has_claims, self.awaits_answer = NO_TOPIC, True, False


def _before_markup(text: str, position: int) -> int:
    while text[position - 1] in "*_`[":
        position -= 1
    return position


def _is_sentence(claim: str) -> bool:
    """Return whether the claim has a subject and a verb, after any label. If parsing fails, its length decides."""
    tokens = tokens_of(claim.rpartition(": ")[2])
    if not tokens or tokens[0].word in en.PLAIN_VERBS or base_of(tokens[0].word) in en.PLAIN_VERBS:
        return False
    long = len(words(claim)) >= _SHORTEST_SENTENCE and claim.endswith((".", "。")) and tokens[0].word not in en.VERBS
    return long or parse(tokens) is not None


def _is_incomplete(lead_in: str) -> bool:
    """Return whether the lead-in is a sentence that its items complete, as "Side effects include:" is."""
    last = lead_in.rstrip(":： ").rpartition(" ")[2]
    return lead_in.endswith(":") and bool(last in _OPEN_ENDED or auxiliary(last) or base_of(last) in en.PLAIN_VERBS)


def _needs_lead_in(lead_in: str, item: str) -> bool:
    """Return whether a list item needs its lead-in, because it is a fragment or the lead-in has a condition."""
    conditional = any(token.word in en.CONDITIONS for token in tokens_of(lead_in))
    long = len(words(item)) >= 2 * _SHORTEST_SENTENCE and item.endswith((".", "。")) and not _is_incomplete(lead_in)
    return conditional or not (long or _is_sentence(item))


def _join_to_lead_in(lead_in: str, item: str) -> str:
    if announced := _ANNOUNCES.match(lead_in):
        lead_in = capitalized(lead_in[announced.end() :])
    separator = " " if _is_incomplete(lead_in) else "：" if lead_in.endswith("：") else ": "
    claim = f"{lead_in.rstrip(':：. ')}{separator}{uncapitalized(item).removesuffix(', and').rstrip(',;；')}"
    return claim if claim.endswith((".", "!", "。", ":", "：")) else claim + ("。" if separator == "：" else ".")


def _adds_to(answer: str, claim: str) -> bool:
    """Return whether the "Yes" of "Yes, …" says something that the rest of its sentence does not."""
    return len(answer.split()) <= _LONGEST_RESTATED and bool(_rough_stems(answer) - _rough_stems(claim) - {"."})


def _rough_stems(text: str) -> set[str]:
    content = (token.word for token in tokens_of(text) if token.word not in _IGNORED_WORDS)
    return {word[:4] if word.isascii() else word for word in content}
