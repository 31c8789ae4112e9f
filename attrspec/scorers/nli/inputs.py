"""Turns a claim and a source into the checker's inputs: a premise and a hypothesis for each sentence of the claim."""

import json
import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from attrspec.data.records import Record
from attrspec.documents.blocks import Block, Cell
from attrspec.scorers.nli.evidence import NEAREST, Evidence, Search, SourceIndex, premise_of
from attrspec.scorers.nli.lines import lines_of
from attrspec.scorers.windows import Lengths, pack_pieces, pieces, window_size
from attrspec.text.content_words import canonical_text, content_words_of
from attrspec.text.segmentation import TextSpan, sentences

if TYPE_CHECKING:
    from attrspec.models.encoders.heads import Embedder, PairClassifier

_CLAIM_PART_TOKENS = 24
"""Short sentences of a claim are checked together, up to this length."""
_TURN_CHARACTERS, _SENTENCE_CHARACTERS = 1000, 200
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][\w-]*(?: [A-Z][\w-]*)*")


class ClaimInSource(NamedTuple):
    """A job's item."""

    claim: str
    source: str
    blocks: str
    """The source's blocks, from `encode_blocks`."""
    conversation: Sequence[str] = ()
    is_bare_answer: bool = False
    """Whether the claim is a question with its answer, which are checked as one."""


class CheckerInput(NamedTuple):
    claim: TextSpan
    hypothesis: str
    premise: str
    evidence: Evidence
    similarity: float | None
    """The highest cosine of the hypothesis and a line of the source, or None if shared words found the evidence."""
    shares_words: bool


def encode_blocks(blocks: Sequence[Block]) -> str:
    return json.dumps(blocks)


def conversation_of(record: Record) -> tuple[str, ...]:
    """Return the sentences that may name what a source is about: those of the question and of the turn before it.

    Of an earlier reply only the names count, so that an assistant cannot support a claim by having made it before.
    """
    if record.raw:
        return ()
    earlier = [(role, text) for role, text in record.history if role in ("user", "assistant") and text][-2:]
    turns = [text if role == "user" else ", ".join(_NAME.findall(text)) for role, text in earlier]
    return tuple(sentence for turn in (*turns, record.input) for sentence in _sentences(turn[-_TURN_CHARACTERS:]))


@lru_cache(maxsize=256)
def _sentences(turn: str) -> list[str]:
    # A longer sentence is more likely a pasted document than a question.
    return [canonical_text(turn[start:end]) for start, end in sentences(turn) if end - start <= _SENTENCE_CHARACTERS]


def checker_inputs(
    items: Sequence[ClaimInSource], model: "PairClassifier", encoder: Callable[[], "Embedder"], english: bool
) -> list[list[CheckerInput]]:
    """Return each item's inputs. The encoder is loaded only if shared words do not find some evidence.

    Unless the texts are `english`, they may be in different languages, and words are never relied on.
    """
    window, parts = window_size(model.max_pair_tokens), []
    for number, item in enumerate(items):
        index, claim = _source_index(item.source, item.blocks, model.lengths, window), item.claim
        part_tokens = window if item.is_bare_answer else min(_CLAIM_PART_TOKENS, window)
        for start, end in pack_pieces(pieces(claim, model.lengths, window, canonical_text), part_tokens):
            hypothesis = canonical_text(claim[start:end])
            parts.append((number, (start, end), hypothesis, Search(index, content_words_of(hypothesis))))

    unanchored = [(text, search.index) for *_, text, search in parts if not (english and search.is_anchored)]
    all_cosines = _cosines([(text, index) for text, index in unanchored if index.lines], encoder)
    inputs: list[list[CheckerInput]] = [[] for _ in items]
    for number, span, hypothesis, search in parts:
        cosines = all_cosines.get((hypothesis, search.index), [])
        evidence = search.evidence(window, np.argsort(np.negative(cosines), kind="stable")[:NEAREST].tolist())
        premise = premise_of(evidence, hypothesis, search.words, items[number].conversation)
        if sum(model.lengths([premise, hypothesis])) > model.max_pair_tokens:
            premise = " ".join(line.text for line in evidence.read)
        similarity = max(cosines, default=None)
        inputs[number].append(CheckerInput(span, hypothesis, premise, evidence, similarity, bool(search.matches)))
    return inputs


@lru_cache(maxsize=64)
def _source_index(text: str, encoded_blocks: str, lengths: Lengths, window: int) -> SourceIndex:
    decoded = (Block(*fields) for fields in json.loads(encoded_blocks))
    blocks = [block._replace(cells=tuple(Cell(*fields) for fields in block.cells)) for block in decoded]
    return SourceIndex(lines_of(text, blocks, lengths, window // 2), lengths)


def _cosines(
    searches: Sequence[tuple[str, SourceIndex]], load_encoder: Callable[[], "Embedder"]
) -> dict[tuple[str, SourceIndex], list[float]]:
    """Return the cosine of each hypothesis with each line of its source."""
    if not searches:
        return {}
    encoder = load_encoder()
    name = encoder.checkpoint
    new = {index: [line.text for line in index.lines] for _, index in searches if name not in index.vectors}
    texts = [*(hypothesis for hypothesis, _ in searches), *(text for lines in new.values() for text in lines)]
    # A text has no more tokens than characters, and the start of a sentence is enough to find it.
    limit = encoder.max_pair_tokens - 1
    vectors = encoder.vectors_by_text([text[:limit] for text in texts], exact=True)
    for index, lines in new.items():
        index.vectors[name] = np.array([vectors[text[:limit]] for text in lines])
    return {(text, index): (index.vectors[name] @ vectors[text[:limit]]).tolist() for text, index in searches}
