"""The jobs behind `entailment` and `contradiction`. Both use the same results, so a pair is computed once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from attrspec.cost.meter import CostMeter, token_count
from attrspec.models.checkpoints import Checkpoint
from attrspec.scorers.job import Item, Job, Result
from attrspec.scorers.nli.evidence import NEAREST, READ_WHOLE, Search, SentenceIndex
from attrspec.scorers.nli.features import Features, cues_of
from attrspec.scorers.windows import (
    WINDOW_TOKENS,
    TextPair,
    every_window,
    pack_pieces,
    pieces,
    window_size,
    windowed_tokens,
)
from attrspec.text.content_words import canonical_text, content_words_of, phrase_spans
from attrspec.text.quantities import restate_quantities
from attrspec.text.segmentation import TextSpan

if TYPE_CHECKING:
    from attrspec.models.encoders.heads import Embedder, PairClassifier

SIMILARITY_ERROR = 0.015
"""The most that half precision may change a cosine. See docs/benchmarks.md."""
UNRELATED = 0.2
"""Below this cosine, with the default encoder, evidence that shares no content word with a claim is not classified."""

_CLAIM_PART_TOKENS = 24
_MIN_SCREENED_SENTENCES = 8
# In half precision, about one pair in this many scores so near the cutoff that it is classified again in fp32.
_PAIRS_PER_RECHECK = 10


class NliOutput(NamedTuple):
    """The NLI model's output for one part of a claim and some sentences of a source."""

    claim: TextSpan
    premise: Sequence[TextSpan]
    evidence: Sequence[TextSpan]
    """The spans of the premise that are reported."""
    features: Features | None = None
    logits: list[float] | None = None
    """None if the evidence was too unrelated to classify."""
    exact: bool = True
    """Whether the logits were computed in fp32."""


class AnswerInText(NamedTuple):
    question: str
    answer: str
    text: str


class AnswerOdds(NamedTuple):
    log_odds: float | None
    """None if the text lacks the answer's words."""
    exact: bool


class _NliCase(NamedTuple):
    item: int
    output: NliOutput
    texts: tuple[str, str] | None
    """The premise and the hypothesis, or None to leave the output without logits."""


class _ClaimPart(NamedTuple):
    """A sentence of a claim, with its search in a source."""

    item: int
    span: TextSpan
    text: str
    search: Search


@dataclass(frozen=True)
class _EncoderJob(Job[Item, Result]):
    checkpoint: Checkpoint
    device: str | None
    exact: bool
    """Whether to compute in fp32, even where half precision is faster."""

    libraries = ("torch", "transformers", "tokenizers", "sentencex", "pystemmer")


class ClassifyWindows(_EncoderJob[TextPair, list[NliOutput]]):
    """For each claim and source, the NLI model's output on every window."""

    version = 1

    def run(self, items: Sequence[TextPair], folder: Path | None) -> list[list[NliOutput]]:
        from attrspec.models.encoders.heads import PairClassifier

        model = PairClassifier.load_cached(self.checkpoint, self.device)
        cases = self._cases(items, model)
        all_logits = iter(model.logits([case.texts for case in cases if case.texts], self.exact))
        results: list[list[NliOutput]] = [[] for _ in items]
        for item, output, texts in cases:
            if texts:
                output = output._replace(logits=next(all_logits), exact=model.is_exact(self.exact))
            results[item].append(output)
        return results

    def cost(self, items: Sequence[TextPair], folder: Path | None, meter: CostMeter) -> None:
        meter.encode(self.checkpoint, [windowed_tokens(*item) for item in items], half=not self.exact)

    def from_json(self, value: Any) -> list[NliOutput]:
        return [
            NliOutput(tuple(claim), _spans(premise), _spans(evidence), features and Features(*features), logits, exact)
            for claim, premise, evidence, features, logits, exact in value
        ]

    def _cases(self, items: Sequence[TextPair], model: "PairClassifier") -> list[_NliCase]:
        return [
            _NliCase(item, NliOutput(window.claim, window.source, window.source), window.texts(claim, source))
            for item, (claim, source) in enumerate(items)
            for window in every_window(claim, source, model.lengths, model.max_pair_tokens)
        ]


@dataclass(frozen=True)
class ClassifyEvidence(ClassifyWindows):
    """For each claim and source, the output and lexical features on the sentences that match each part of the claim."""

    encoder: Checkpoint
    english: bool
    skips_unrelated: bool

    version = 6
    batch_characters = 1_000_000
    item_overhead = 3_000

    def cost(self, items: Sequence[TextPair], folder: Path | None, meter: CostMeter) -> None:
        # The evidence in a long source is about three times as long as the claim, and now and then has a runner-up.
        pairs = [(token_count(claim), token_count(source)) for claim, source in items]
        inputs = [
            claim + source if source <= READ_WHOLE else 1.2 * (claim + min(3 * claim, source))
            for claim, source in pairs
        ]
        meter.encode(self.checkpoint, inputs, half=not self.exact)
        if not self.exact and meter.machine.half_flops and (rechecked := inputs[::_PAIRS_PER_RECHECK][1:]):
            meter.encode(self.checkpoint, rechecked)
        claims = list(map(token_count, {item.claim for item in items}))
        sources = list(map(token_count, {item.source for item in items}))
        meter.encode(self.encoder, [*claims, *(min(tokens, WINDOW_TOKENS) for tokens in sources)])
        # Shared words find the evidence in most long sources. The other quarter are embedded whole.
        if embedded := [tokens / 4 for tokens in sources if tokens > WINDOW_TOKENS]:
            meter.encode(self.encoder, embedded, half=True)

    def _cases(self, items: Sequence[TextPair], model: "PairClassifier") -> list[_NliCase]:
        from attrspec.models.encoders.heads import Embedder

        encoder = Embedder.load_cached(self.encoder, self.device)
        window, parts, cases = window_size(min(model.max_pair_tokens, encoder.max_pair_tokens)), [], []
        for item, (claim, source) in enumerate(items):
            document = _sentence_index(source, model, encoder, window)
            sentences = pieces(claim, partial(_lengths, model, encoder), window, canonical_text)
            for start, end in pack_pieces(sentences, min(_CLAIM_PART_TOKENS, window)):
                text = canonical_text(claim[start:end])
                search = Search.of(document, content_words_of(text, model.is_name), self.english)
                parts.append(_ClaimPart(item, (start, end), text, search))
        for (item, span, text, search), similarity in zip(parts, _similarities(parts, encoder), strict=True):
            for chosen, evidence in search.choices(similarity):
                premise = _premise(" ".join(search.document.texts[sentence] for sentence in chosen), text, model)
                features = cues_of(
                    search, chosen, premise, text, max(similarity.get(sentence, -1) for sentence in chosen)
                )
                is_skipped = self.skips_unrelated and not features.coverage and features.similarity < UNRELATED
                output = NliOutput(span, search.spans(chosen), search.spans(evidence), features)
                cases.append(_NliCase(item, output, None if is_skipped else (premise, text)))
        return cases


class CheckAnswers(_EncoderJob[AnswerInText, AnswerOdds]):
    """An extractive QA model's log odds that each text gives this answer to the question."""

    version = 2

    def run(self, items: Sequence[AnswerInText], folder: Path | None) -> list[AnswerOdds]:
        from attrspec.models.encoders.heads import ExtractiveQaModel

        reader, inputs, answer_spans = ExtractiveQaModel.load_cached(self.checkpoint, self.device), {}, []
        for position, (question, answer, text) in enumerate(items):
            context = restate_quantities(canonical_text(text), canonical_text(answer))
            if (spans := phrase_spans(canonical_text(answer), context)) and sum(
                reader.lengths((question, context))
            ) <= reader.max_pair_tokens:
                inputs[position] = question, context
                answer_spans.append(spans)
        log_odds = dict(
            zip(inputs, reader.answer_log_odds(list(inputs.values()), answer_spans, self.exact), strict=True)
        )
        return [AnswerOdds(log_odds.get(position), reader.is_exact(self.exact)) for position in range(len(items))]

    def cost(self, items: Sequence[AnswerInText], folder: Path | None, meter: CostMeter) -> None:
        meter.encode(self.checkpoint, [windowed_tokens(*item) for item in items], half=not self.exact)

    def from_json(self, value: Any) -> AnswerOdds:
        return AnswerOdds(*value)


def _spans(pairs: Sequence[Sequence[int]]) -> list[TextSpan]:
    return [(start, end) for start, end in pairs]


def _premise(evidence: str, claim: str, model: "PairClassifier") -> str:
    """Write the evidence's quantities as the claim does, unless the result would not fit in the model."""
    rewritten = restate_quantities(evidence, claim)
    return (
        rewritten
        if rewritten == evidence or sum(model.lengths([rewritten, claim])) <= model.max_pair_tokens
        else evidence
    )


@lru_cache(maxsize=64)
def _sentence_index(source: str, model: "PairClassifier", encoder: "Embedder", window: int) -> SentenceIndex:
    return SentenceIndex(source, partial(_lengths, model, encoder), window)


def _lengths(model: "PairClassifier", encoder: "Embedder", texts: Sequence[str]) -> list[int]:
    """Count tokens for both models, as a line of dashes is a few tokens to one and hundreds to another."""
    long = [text for text in texts if len(text) > encoder.max_pair_tokens // 2]
    halves = {text: length // 2 for text, length in zip(long, encoder.lengths(long), strict=True)}
    return [max(length, halves.get(text, 0)) for text, length in zip(texts, model.lengths(texts), strict=True)]


def _similarities(parts: Sequence[_ClaimPart], encoder: "Embedder") -> list[dict[int, float]]:
    """Return, for each part, its fp32 cosine with each sentence that may be chosen as evidence.

    Half precision is used only to rule out the sentences that are far from being chosen.
    """
    claims = encoder.vectors_by_text([part.text for part in parts], exact=True)
    counts = [0 if part.search.is_anchored else len(part.search.document.texts) for part in parts]
    screened = {
        part.search.document for part, count in zip(parts, counts, strict=True) if count > _MIN_SCREENED_SENTENCES
    }
    new = sorted((document for document in screened if document.vectors is None), key=lambda document: document.texts)
    half_vectors = encoder.vectors_by_text([text for document in new for text in document.texts], exact=False)
    for document in new:
        document.vectors = np.array([half_vectors[text] for text in document.texts])
    shortlists = []
    for part, count in zip(parts, counts, strict=True):
        document, nearest = part.search.document, np.arange(count)
        if count and document.vectors is not None:
            cosines = document.vectors @ claims[part.text]
            nearest = np.flatnonzero(cosines >= np.partition(cosines, -NEAREST)[-NEAREST] - 2 * SIMILARITY_ERROR)
        shortlists.append(
            {sentence: document.texts[sentence] for sentence in [*nearest.tolist(), *part.search.by_words]}
        )
    vectors = encoder.vectors_by_text([text for shortlist in shortlists for text in shortlist.values()], exact=True)
    return [
        {sentence: float(vectors[text] @ claims[part.text]) for sentence, text in shortlist.items()}
        for part, shortlist in zip(parts, shortlists, strict=True)
    ]
