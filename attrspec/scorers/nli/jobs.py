"""The jobs behind `entailment` and `contradiction`. Both read the same results, so a pair is paid for once.

They import torch only when they are computed.
"""

from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from attrspec.scorers.job import Items, Settings, Task
from attrspec.scorers.nli.evidence import NEAREST, Search, SentenceIndex
from attrspec.scorers.nli.features import cues_of
from attrspec.scorers.windows import every_window, pieces, runs, window_for
from attrspec.text.content_words import contents_of, respelt, spans_of
from attrspec.text.quantities import restated
from attrspec.text.segmentation import TextSpan

if TYPE_CHECKING:
    from attrspec.models.encoders.classifier import PairClassifier
    from attrspec.models.encoders.embedder import Embedder

SIMILARITY_ERROR = 0.015
"""The most that half precision may move a cosine. See docs/benchmarks.md."""
UNRELATED = 0.2
"""Below this cosine, with the default encoder, evidence that holds nothing of a claim is not worth reading."""

_SHORT_SENTENCES = 24
_WORTH_SCREENING = 8


class _Part(NamedTuple):
    """A sentence of a claim, in a source."""

    item: int
    span: TextSpan
    text: str
    search: Search


def _classifier(settings: Settings) -> "PairClassifier":
    from attrspec.models.encoders.classifier import PairClassifier

    return PairClassifier.warm(settings["checkpoint"], settings["device"])


def _with_logits(model: "PairClassifier", found: list[list[dict[str, Any]]], exact: bool) -> list[Any]:
    readings = [reading for own in found for reading in own if "texts" in reading]
    logits = model.logits([reading.pop("texts") for reading in readings], exact)
    for reading, own in zip(readings, logits, strict=True):
        reading |= {"logits": own, "exact": model.is_exact(exact)}
    return found


def _read_windows(settings: Settings, items: Items, folder: Path | None) -> list[Any]:
    """For each claim and source: the logits of every window."""
    model = _classifier(settings)
    found = [
        [
            {"claim": own.claim, "read": own.source, "evidence": own.source, "texts": own.texts(claim, source)}
            for own in every_window(claim, source, model.lengths, model.room)
        ]
        for claim, source in items
    ]
    return _with_logits(model, found, settings["exact"])


def _read_evidence(settings: Settings, items: Items, folder: Path | None) -> list[Any]:
    """For each claim and source: the logits and cues of the sentences that bear on each sentence of the claim."""
    from attrspec.models.encoders.embedder import Embedder

    model, encoder = _classifier(settings), Embedder.warm(settings["encoder"], settings["device"])
    window, parts = window_for(min(model.room, encoder.room)), []
    for item, (claim, source) in enumerate(items):
        document = _document(source, model, encoder, window)
        for span in runs(
            pieces(claim, partial(_lengths, model, encoder), window, respelt), min(_SHORT_SENTENCES, window)
        ):
            text = respelt(claim[span[0] : span[1]])
            search = Search.of(document, contents_of(text, model.is_name), settings["english"])
            parts.append(_Part(item, span, text, search))
    found: list[list[dict[str, Any]]] = [[] for _ in items]
    for (item, span, text, search), similarity in zip(parts, _similarities(parts, encoder), strict=True):
        for read, evidence in search.choices(similarity):
            premise = _premise(" ".join(search.document.texts[at] for at in read), text, model)
            cues = cues_of(search, read, premise, text, max(similarity.get(at, -1) for at in read))
            spans = {"claim": span, "read": search.spans(read), "evidence": search.spans(evidence)}
            unrelated = settings["screens"] and not cues.coverage and cues.similarity < UNRELATED
            more = {"logits": None, "exact": True} if unrelated else {"texts": (premise, text)}
            found[item].append({**spans, "cues": cues, **more})
    return _with_logits(model, found, settings["exact"])


def _premise(text: str, claim: str, model: "PairClassifier") -> str:
    alike = restated(text, claim)
    return alike if alike == text or sum(model.lengths([alike, claim])) <= model.room else text


@lru_cache(maxsize=64)
def _document(source: str, model: "PairClassifier", encoder: "Embedder", window: int) -> SentenceIndex:
    return SentenceIndex(source, partial(_lengths, model, encoder), window)


def _lengths(model: "PairClassifier", encoder: "Embedder", texts: Sequence[str]) -> list[int]:
    """A rule of dashes is a few tokens to one model, and hundreds to another. Both have to read it."""
    long = [text for text in texts if len(text) > encoder.room // 2]
    halves = {text: length // 2 for text, length in zip(long, encoder.lengths(long), strict=True)}
    return [max(length, halves.get(text, 0)) for text, length in zip(texts, model.lengths(texts), strict=True)]


def _similarities(parts: Sequence[_Part], encoder: "Embedder") -> list[dict[int, float]]:
    """In fp32, of the sentences that may be chosen. Half precision only rules out those that are far from it."""
    claims = encoder.by_text([part.text for part in parts], exact=True)
    searched = [0 if search.is_anchored else len(search.document.texts) for *_, search in parts]
    screened = {part.search.document for part, count in zip(parts, searched, strict=True) if count > _WORTH_SCREENING}
    new = sorted((document for document in screened if document.vectors is None), key=lambda own: own.texts)
    rough_by_text = encoder.by_text([text for document in new for text in document.texts], exact=False)
    for document in new:
        document.vectors = np.array([rough_by_text[text] for text in document.texts])
    shortlists = []
    for (_, _, text, search), count in zip(parts, searched, strict=True):
        sentences = np.arange(count)
        if count and search.document.vectors is not None:
            rough = search.document.vectors @ claims[text]
            sentences = np.flatnonzero(rough >= np.partition(rough, -NEAREST)[-NEAREST] - 2 * SIMILARITY_ERROR)
        shortlists.append({at: search.document.texts[at] for at in [*sentences.tolist(), *search.by_words]})
    vectors = encoder.by_text([text for own in shortlists for text in own.values()], exact=True)
    return [
        {at: float(vectors[text] @ claims[part.text]) for at, text in own.items()}
        for part, own in zip(parts, shortlists, strict=True)
    ]


def _read_answers(settings: Settings, items: Items, folder: Path | None) -> list[Any]:
    """For each question, answer and text: the log odds that the text gives that answer. None if it lacks its words."""
    from attrspec.models.encoders.extractive_qa import Reader

    reader = Reader.warm(settings["checkpoint"], settings["device"])
    asked = [(question, restated(respelt(text), respelt(answer))) for question, answer, text in items]
    marked = [spans_of(respelt(answer), text) for (_, answer, _), (_, text) in zip(items, asked, strict=True)]
    fit = [at for at, own in enumerate(asked) if marked[at] and sum(reader.lengths(own)) <= reader.room]
    odds = dict(
        zip(fit, reader.odds([asked[at] for at in fit], [marked[at] for at in fit], settings["exact"]), strict=True)
    )
    return [{"odds": odds.get(at), "exact": reader.is_exact(settings["exact"])} for at in range(len(items))]


_LIBRARIES = ("torch", "transformers", "tokenizers", "sentencex", "pystemmer")
READ_WINDOWS = Task(_read_windows, version=1, libraries=_LIBRARIES)
READ_EVIDENCE = Task(_read_evidence, version=6, libraries=_LIBRARIES, batch=1_000_000, overhead=3_000)
READ_ANSWERS = Task(_read_answers, version=2, libraries=_LIBRARIES)
