"""`embedding` and `rerank`. As φ any digit may decide the top k, so both run in fp32."""

import base64
from collections.abc import Hashable, Iterator, Sequence
from functools import cache, partial
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from attrspec.data.corpus import Corpus
from attrspec.errors import RunError
from attrspec.indexes.vectors import Matrix, Neighbours, Vectors, graph, stacked
from attrspec.models.checkpoints import Checkpoint
from attrspec.scorers.base import BaseScorer, PairScorer, Request, Score, Scores, UnitSourcePair
from attrspec.scorers.job import Items, Settings, Task
from attrspec.scorers.nli.weighing import probability
from attrspec.scorers.windows import WINDOW_TOKENS, every_window, joined, pieces, runs
from attrspec.store.array_cache import in_memory
from attrspec.text.languages import Remembered, is_english


def _embed(settings: Settings, items: Items, folder: Path | None) -> list[Any]:
    """For each text, the vectors of its windows, in base64."""
    from attrspec.models.encoders.embedder import Embedder

    encoder = Embedder.warm(settings["checkpoint"], settings["device"])
    prompt = encoder.prompt(settings["role"])
    limit = min(WINDOW_TOKENS, (encoder.room - sum(encoder.lengths([prompt]))) * 3 // 4)
    lengths = encoder.lengths([text for (text,) in items])
    windows = [
        [(0, len(text))] if length <= limit else runs(pieces(text, encoder.lengths, limit // 2), limit, limit // 4)
        for (text,), length in zip(items, lengths, strict=True)
    ]
    texts = [joined(text, [span]) for (text,), own in zip(items, windows, strict=True) for span in own]
    vectors = iter(encoder.vectors(texts, exact=True, prompt=prompt).astype("<f4"))
    return [[base64.b64encode(vector).decode() for vector in islice(vectors, len(own))] for own in windows]


def _rerank(settings: Settings, items: Items, folder: Path | None) -> list[Any]:
    """For each claim and source, the log odds of its best window."""
    from attrspec.models.encoders.classifier import PairClassifier

    model = PairClassifier.warm(settings["checkpoint"], settings["device"])
    readings = [every_window(claim, source, model.lengths, model.room) for claim, source in items]
    pairs = [reading.texts(*item)[::-1] for item, own in zip(items, readings, strict=True) for reading in own]
    odds = (own[-1] - sum(own[:-1]) for own in model.logits(pairs, exact=True))
    return [max(islice(odds, len(own))) for own in readings]


_LIBRARIES = ("torch", "transformers", "tokenizers", "sentencex")
EMBED = Task(_embed, version=2, libraries=_LIBRARIES, batch=400_000)
RERANK = Task(_rerank, version=1, libraries=_LIBRARIES, batch=200_000)
_BATCH = 4096
_version = cache(version)


class Embedding(BaseScorer):
    """The encoder is chosen by the claim and the whole domain, and so is the same whichever sources are candidates."""

    def answer(self, requests: Sequence[Request]) -> list[Scores]:
        known = self.context.jobs.remembered
        english = [is_english(unit.claim, known) and _is_english(corpus, known) for unit, corpus, _, _ in requests]
        answers: dict[int, Scores] = {}
        for language in set(english):
            own = {at: request for at, request in enumerate(requests) if english[at] == language}
            answers |= zip(own, self._answer(list(own.values()), language), strict=True)
        return [answers[at] for at in range(len(requests))]

    def _answer(self, requests: Sequence[Request], english: bool) -> list[Scores]:
        checkpoint, _ = self.context.checkpoint(self.use, "model", english)
        claims = self._vectors(checkpoint, "query", [request.unit.claim for request in requests])
        count = self.options["approximate"]
        # Only candidates are embedded, so that an earlier stage saves the work, unless they are most of a large corpus.
        indexed = [
            bool(count) or (corpus.on_disk and 2 * len(rows) > len(corpus.rows)) for _, corpus, rows, _ in requests
        ]
        few = self._of_candidates(checkpoint, [own for own, whole in zip(requests, indexed, strict=True) if not whole])
        answers = []
        for (_, corpus, rows, _), claim, whole in zip(requests, claims, indexed, strict=True):
            if not whole:
                cosines = few[id(corpus), id(rows)].cosines(claim)
            elif count:
                cosines = corpus.of_rows(self._neighbours(checkpoint, corpus).cosines(claim, count), rows)
            else:
                cosines = corpus.of_rows(self._of_corpus(checkpoint, corpus).cosines(claim), rows)
            answers.append(Scores(cosines.astype(float).clip(0, 1) * corpus.of_rows(corpus.has_text, rows)))
        return answers

    def _of_candidates(self, checkpoint: Checkpoint, requests: Sequence[Request]) -> dict[tuple[int, int], Vectors]:
        """By the identities of a request's corpus and rows."""
        known = {id(corpus): corpus.derived(checkpoint, dict[int, Matrix]) for _, corpus, _, _ in requests}
        distinct = {(id(corpus), id(rows)): (corpus, rows) for _, corpus, rows, _ in requests}
        missing = {
            (id(corpus), row): corpus.sources[row].text
            for corpus, rows in distinct.values()
            for row in rows.tolist()
            if row not in known[id(corpus)]
        }
        for (corpus_id, row), own in zip(
            missing, self._vectors(checkpoint, "document", list(missing.values())), strict=True
        ):
            known[corpus_id][row] = own
        texts = {key: [known[key[0]][row] for row in rows.tolist()] for key, (_, rows) in distinct.items()}
        # The store has them, and they would add up to the whole of a large corpus.
        for corpus, _ in distinct.values():
            if corpus.on_disk:
                known[id(corpus)].clear()
        return {key: Vectors.of(in_memory(partial(stacked, [own]))) for key, own in texts.items()}

    def _of_corpus(self, checkpoint: Checkpoint, corpus: Corpus) -> Vectors:
        """The store has each text's vectors, so after a change to the files only new texts are embedded."""

        def batches() -> Iterator[list[Matrix]]:
            texts = iter(corpus.texts())
            while batch := list(islice(texts, _BATCH)):
                yield self._vectors(checkpoint, "document", batch)

        return Vectors.of(corpus.arrays(self._key("vectors", checkpoint), lambda: stacked(batches())))

    def _neighbours(self, checkpoint: Checkpoint, corpus: Corpus) -> Neighbours:
        vectors, key = self._of_corpus(checkpoint, corpus), self._key("graph", checkpoint, "usearch")
        return corpus.derived(key, lambda: Neighbours(corpus.arrays(key, lambda: graph(vectors)), vectors))

    def _key(self, what: str, checkpoint: Checkpoint, *libraries: str) -> Hashable:
        return what, checkpoint, self.context.jobs.device, EMBED.version, *map(_version, _LIBRARIES + libraries)

    def _vectors(self, checkpoint: Checkpoint, role: str, texts: Sequence[str]) -> list[Matrix]:
        settings = {"checkpoint": checkpoint, "device": self.context.jobs.device, "role": role}
        results = self.context.jobs.run(EMBED, settings, [(text,) for text in texts])
        return [np.frombuffer(b"".join(map(base64.b64decode, own)), "<f4").reshape(len(own), -1) for own in results]


def _is_english(corpus: Corpus, remembered: Remembered) -> bool:
    verdicts = (is_english(text, remembered) for text in corpus.texts())
    return bool(corpus.arrays("english", lambda: [("all", np.array([all(verdicts)]))])["all"][0])


class Rerank(PairScorer):
    def score(self, pairs: Sequence[UnitSourcePair]) -> list[Score]:
        place = self.context.origin.place(self.use.path)
        for unit, source in pairs if self.use.is_default("model") else ():
            for text, row in ((unit.claim, unit.record.row), (source.text, source.row)):
                if not is_english(text, self.context.jobs.remembered):
                    help = (
                        f'name a multilingual cross-encoder at {place}, as in `rerank(model="…")`, or use `embedding`'
                    )
                    raise RunError(
                        row.place, "this text is not English, and the default of `rerank` reads no other", help
                    )
        checkpoint, config = self.context.checkpoint(self.use, "model")
        if len(config.get("id2label", ())) > 2:
            message = f"`{checkpoint.location}` has {len(config['id2label'])} classes, and a reranker has one score"
            raise RunError(place, message, "use a cross-encoder that was trained for ranking")
        items = [(unit.claim, source.text) for unit, source in pairs if source.text.strip()]
        odds = iter(
            self.context.jobs.run(RERANK, {"checkpoint": checkpoint, "device": self.context.jobs.device}, items)
        )
        return [Score(probability(next(odds)) if source.text.strip() else 0) for _, source in pairs]
