"""The relevance functions that retrieval systems rank by: `bm25`, `tfidf`, `recency`, `embedding` and `rerank`.

Any digit of a relevance may decide the top k, so the two models run in fp32.
"""

import base64
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, Literal, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from attrspec.cost.meter import CostMeter
from attrspec.data.corpus import Corpus
from attrspec.data.values import as_time
from attrspec.errors import RunError
from attrspec.indexes.bm25 import Integers, InvertedIndex, Scheme, build_postings
from attrspec.indexes.vectors import HnswIndex, Matrix, Vectors, build_hnsw_graph, stack_vectors
from attrspec.models.checkpoints import Checkpoint
from attrspec.scorers.base import (
    BaseScorer,
    JobCalls,
    PairScorer,
    Request,
    Score,
    ScorerContext,
    Scores,
    UnitSourcePair,
    probability,
)
from attrspec.scorers.job import CacheMissError, Job, JobCall
from attrspec.scorers.windows import WINDOW_TOKENS, TextPair, every_window, joined, pack_pieces, pieces, windowed_tokens
from attrspec.spec.design import ScorerUse
from attrspec.store.array_cache import build_in_memory
from attrspec.store.checksums import cache_version
from attrspec.syntax.expressions import parse_expression
from attrspec.text.languages import is_english

_LIBRARIES = ("torch", "transformers", "tokenizers", "sentencex")
_TEXTS_PER_CALL = 4096
_Role: TypeAlias = Literal["query", "document"]


def inverted_index(corpus: Corpus) -> InvertedIndex:
    """Return the index of the whole corpus, so that no score depends on which other sources are candidates."""
    return corpus.derived(
        InvertedIndex,
        lambda: InvertedIndex(corpus.arrays("postings", lambda: build_postings(corpus.texts_in_context()))),
    )


class LexicalScorer(BaseScorer):
    """A scorer that reads the inverted index, and can bound its scores for less than it takes to compute them."""

    scheme: Scheme

    def answer(self, requests: Sequence[Request]) -> list[Scores]:
        return [
            Scores(inverted_index(corpus).scores(unit.claim, self.scheme, rows)) for unit, corpus, rows, _ in requests
        ]

    def upper_bounds(self, request: Request) -> tuple[Integers, float]:
        """Return a level for each row, and a step such that no score exceeds its level times the step."""
        levels, step = inverted_index(request.corpus).upper_bounds(request.unit.claim, self.scheme)
        return request.corpus.select(levels, request.rows), step


class Bm25(LexicalScorer):
    scheme = "bm25"


class Tfidf(LexicalScorer):
    scheme = "tfidf"


class Recency(BaseScorer):
    """Exponential decay: 2^(−age / half_life), where age runs from the source's date to the record's time."""

    def answer(self, requests: Sequence[Request]) -> list[Scores]:
        date, half_life = (parse_expression(self.options[key]) for key in ("date", "half_life"))
        help = f"`recency` needs a date; for undated sources write `recency({date}) if has({date}) else 0`"
        answers = []
        for unit, corpus, rows, _ in requests:
            ages = unit.record.time - corpus.column(".".join(date.steps), as_time, float, rows, help)
            answers.append(Scores(np.exp2(-np.maximum(ages, 0) / half_life.number)))
        return answers


@dataclass(frozen=True)
class EmbedTexts(Job[str, Matrix]):
    """For each text, one vector for each of its windows."""

    checkpoint: Checkpoint
    device: str | None
    role: _Role

    version = 2
    libraries = _LIBRARIES
    batch_characters = 400_000

    def run(self, items: Sequence[str], folder: Path | None) -> list[Matrix]:
        from attrspec.models.encoders.heads import Embedder

        encoder = Embedder.load_cached(self.checkpoint, self.device)
        prompt = encoder.prompt(self.role)
        limit = min(WINDOW_TOKENS, (encoder.max_pair_tokens - sum(encoder.lengths([prompt]))) * 3 // 4)
        windows = [
            [(0, len(text))]
            if length <= limit
            else pack_pieces(pieces(text, encoder.lengths, limit // 2), limit, limit // 4)
            for text, length in zip(items, encoder.lengths(items), strict=True)
        ]
        texts = [joined(text, [span]) for text, spans in zip(items, windows, strict=True) for span in spans]
        return np.split(encoder.vectors(texts, exact=True, prompt=prompt), np.cumsum(list(map(len, windows)))[:-1])

    def cost(self, items: Sequence[str], folder: Path | None, meter: CostMeter) -> None:
        meter.encode(self.checkpoint, list(map(windowed_tokens, items)))

    def to_json(self, result: Matrix) -> list[str]:
        return [base64.b64encode(vector.tobytes()).decode() for vector in result.astype("<f4")]

    def from_json(self, value: Any) -> Matrix:
        return np.frombuffer(b"".join(map(base64.b64decode, value)), "<f4").reshape(len(value), -1)


class Embedding(BaseScorer):
    """The cosine of the claim's embedding and that of the source's nearest window.

    The encoder is chosen by the language of the claim and of the whole domain, whichever sources are candidates.
    """

    def __init__(self, use: ScorerUse, context: ScorerContext) -> None:
        super().__init__(use, context)
        self._planned_rows: WeakKeyDictionary[Corpus, dict[Checkpoint, NDArray[np.bool_]]] = WeakKeyDictionary()

    def answer(self, requests: Sequence[Request]) -> list[Scores]:
        answers: dict[int, Scores] = {}
        for checkpoint, group in self._by_encoder(requests).items():
            answers |= zip(group, self._answer(checkpoint, list(group.values())), strict=True)
        return [answers[position] for position in range(len(requests))]

    def planned_jobs(self, requests: Sequence[Request]) -> JobCalls:
        for checkpoint, group in self._by_encoder(requests).items():
            yield from self._calls(checkpoint, "query", (request.unit.claim for request in group.values()))
            texts = (text for request in group.values() for text in self._unplanned_texts(checkpoint, request))
            yield from self._calls(checkpoint, "document", texts)

    def _unplanned_texts(self, checkpoint: Checkpoint, request: Request) -> Iterable[str]:
        """Return the texts that a request adds to the earlier ones. A large corpus is slow to go through twice."""
        corpus, is_indexed = request.corpus, self._uses_index(request)
        planned = self._planned_rows.setdefault(corpus, {}).setdefault(checkpoint, np.zeros(len(corpus.rows), bool))
        rows = corpus.rows if is_indexed else request.rows
        new, planned[rows] = rows[~planned[rows]], True
        if not (is_indexed and len(new)):
            return (corpus.sources[row].text_in_context for row in new)
        try:
            self._corpus_vectors(checkpoint, corpus)
        except CacheMissError:
            return corpus.texts_in_context()
        return ()

    def _by_encoder(self, requests: Sequence[Request]) -> dict[Checkpoint, dict[int, Request]]:
        """Group the requests, each under its position."""
        by_language: dict[bool, dict[int, Request]] = {}
        for position, request in enumerate(requests):
            english = is_english(request.unit.claim, self.context.jobs.memoize) and self._is_english(request.corpus)
            by_language.setdefault(english or not self.use.is_default("model"), {})[position] = request
        return {self.context.checkpoint(self.use, "model", english)[0]: group for english, group in by_language.items()}

    def _is_english(self, corpus: Corpus) -> bool:
        verdicts = (is_english(text, self.context.jobs.memoize) for text in corpus.texts())
        return bool(corpus.arrays("english", lambda: [("all", np.array([all(verdicts)]))])["all"][0])

    def _uses_index(self, request: Request) -> bool:
        """Return whether to embed the whole corpus. Otherwise only candidates are, so an earlier stage saves work."""
        corpus = request.corpus
        return bool(self.options["approximate"]) or (corpus.on_disk and 2 * len(request.rows) > len(corpus.rows))

    def _answer(self, checkpoint: Checkpoint, requests: Sequence[Request]) -> list[Scores]:
        claims = self._vectors(checkpoint, "query", [request.unit.claim for request in requests])
        candidates = self._candidate_vectors(
            checkpoint, [request for request in requests if not self._uses_index(request)]
        )
        answers = []
        for request, claim in zip(requests, claims, strict=True):
            corpus, rows = request.corpus, request.rows
            if not self._uses_index(request):
                cosines = candidates[id(corpus), id(rows)].cosines(claim)
            elif count := self.options["approximate"]:
                cosines = corpus.select(self._neighbours(checkpoint, corpus).cosines(claim, count), rows)
            else:
                cosines = corpus.select(self._corpus_vectors(checkpoint, corpus).cosines(claim), rows)
            answers.append(Scores(cosines.astype(float).clip(0, 1) * corpus.select(corpus.has_text, rows)))
        return answers

    def _candidate_vectors(self, checkpoint: Checkpoint, requests: Sequence[Request]) -> dict[tuple[int, int], Vectors]:
        """Return the vectors of each request's candidates, keyed by the identities of its corpus and its rows."""
        known = {id(corpus): corpus.derived(checkpoint, dict[int, Matrix]) for _, corpus, _, _ in requests}
        distinct = {(id(corpus), id(rows)): (corpus, rows) for _, corpus, rows, _ in requests}
        missing = {
            (id(corpus), row): corpus.sources[row].text_in_context
            for corpus, rows in distinct.values()
            for row in rows.tolist()
            if row not in known[id(corpus)]
        }
        computed = self._vectors(checkpoint, "document", list(missing.values()))
        for (corpus_id, row), matrix in zip(missing, computed, strict=True):
            known[corpus_id][row] = matrix
        matrices = {key: [known[id(corpus)][row] for row in rows.tolist()] for key, (corpus, rows) in distinct.items()}
        # For a large corpus these would add up to all of it, and the job cache has them anyway.
        for corpus, _ in distinct.values():
            if corpus.on_disk:
                known[id(corpus)].clear()
        return {key: Vectors.of(build_in_memory(partial(stack_vectors, [batch]))) for key, batch in matrices.items()}

    def _corpus_vectors(self, checkpoint: Checkpoint, corpus: Corpus) -> Vectors:
        """Return all vectors of a corpus. After an edit, the job cache still has those of unchanged texts."""

        def build() -> Any:
            return stack_vectors(
                map(self.context.jobs.run, self._calls(checkpoint, "document", corpus.texts_in_context()))
            )

        return Vectors.of(corpus.arrays(self._array_key("vectors", checkpoint), build))

    def _neighbours(self, checkpoint: Checkpoint, corpus: Corpus) -> HnswIndex:
        vectors, key = self._corpus_vectors(checkpoint, corpus), self._array_key("graph", checkpoint, "usearch")
        return corpus.derived(key, lambda: HnswIndex(corpus.arrays(key, lambda: build_hnsw_graph(vectors)), vectors))

    def _array_key(self, name: str, checkpoint: Checkpoint, *libraries: str) -> Hashable:
        return name, checkpoint, self.context.jobs.device, cache_version(EmbedTexts.version, _LIBRARIES + libraries)

    def _vectors(self, checkpoint: Checkpoint, role: _Role, texts: Sequence[str]) -> list[Matrix]:
        return self.context.jobs.run(JobCall(EmbedTexts(checkpoint, self.context.jobs.device, role), texts))

    def _calls(self, checkpoint: Checkpoint, role: _Role, texts: Iterable[str]) -> Iterator[JobCall[str, Matrix]]:
        job, remaining = EmbedTexts(checkpoint, self.context.jobs.device, role), iter(texts)
        while batch := list(islice(remaining, _TEXTS_PER_CALL)):
            yield JobCall(job, batch)


@dataclass(frozen=True)
class RerankPairs(Job[TextPair, float]):
    """For each claim and source, a cross-encoder's log odds for the best window."""

    checkpoint: Checkpoint
    device: str | None

    version = 1
    libraries = _LIBRARIES
    batch_characters = 200_000

    def run(self, items: Sequence[TextPair], folder: Path | None) -> list[float]:
        from attrspec.models.encoders.heads import PairClassifier

        model = PairClassifier.load_cached(self.checkpoint, self.device)
        windows = [every_window(claim, source, model.lengths, model.max_pair_tokens) for claim, source in items]
        inputs = [window.texts(*item)[::-1] for item, group in zip(items, windows, strict=True) for window in group]
        log_odds = (logits[-1] - sum(logits[:-1]) for logits in model.logits(inputs, exact=True))
        return [max(islice(log_odds, len(group))) for group in windows]

    def cost(self, items: Sequence[TextPair], folder: Path | None, meter: CostMeter) -> None:
        meter.encode(self.checkpoint, [windowed_tokens(*item) for item in items])


class Rerank(PairScorer):
    def score(self, pairs: Sequence[UnitSourcePair]) -> list[Score]:
        place, jobs = self.context.origin.place(self.use.path), self.context.jobs
        for unit, source in pairs if self.use.is_default("model") else ():
            for text, row in ((unit.claim, unit.record.row), (source.text, source.row)):
                if not is_english(text, jobs.memoize):
                    message = "this text is not English, and the default of `rerank` reads no other"
                    help = (
                        f'name a multilingual cross-encoder at {place}, as in `rerank(model="…")`, or use `embedding`'
                    )
                    raise RunError(row.place, message, help)
        checkpoint, config = self.context.checkpoint(self.use, "model")
        if len(config.get("id2label", ())) > 2:
            message = f"`{checkpoint.location}` has {len(config['id2label'])} classes, and a reranker has one score"
            raise RunError(place, message, "use a cross-encoder that was trained for ranking")
        items = [TextPair(unit.claim, source.text_in_context) for unit, source in pairs if source.text.strip()]
        log_odds = iter(jobs.run(JobCall(RerankPairs(checkpoint, jobs.device), items)))
        return [Score(probability(next(log_odds)) if source.text.strip() else 0) for _, source in pairs]
