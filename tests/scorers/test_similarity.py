"""`embedding` and `rerank`, against plain forward passes."""

import pytest
import torch
from conftest import SMALL_NLI, matching_spec, run, write
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer

import attrspec
from attrspec.data import domains

ENCODER, RERANKER = "sentence-transformers/all-MiniLM-L6-v2", "cross-encoder/ms-marco-MiniLM-L6-v2"
CLAIM = "A physician treats the sick."
TEXTS = ["Doctors care for ill people.", "A truck treats the road badly.", "Plums ripen in August.", " "]
FILLER = "Shelves in the cellar hold jars of pickled plums. " * 80


def relevance(stages, texts=TEXTS, claim=CLAIM):
    write("docs.jsonl", [{"text": text} for text in texts])
    spec = matching_spec({"path": "docs.jsonl"}, {"evaluator": "cited", "relevance": stages})
    result = run(spec, [{"output": f"{claim} [1-{len(texts)}]"}])
    return {int(entry.source) - 1: entry.relevance for entry in result.units[0].scored["found"]}, result


@torch.inference_mode()
def test_embedding_is_the_cosine_of_mean_pooled_vectors():
    tokenizer, model = AutoTokenizer.from_pretrained(ENCODER), AutoModel.from_pretrained(ENCODER)
    claim, *others = (model(**tokenizer(text, return_tensors="pt"))[0][0].mean(0) for text in [CLAIM, *TEXTS[:3]])
    expected = [max(torch.cosine_similarity(claim, vector, 0).item(), 0) for vector in others]
    assert relevance("embedding")[0] == pytest.approx(dict(enumerate([*expected, 0])), abs=1e-5)


@torch.inference_mode()
def test_rerank_is_the_sigmoid_of_the_cross_encoder():
    tokenizer, model = (
        AutoTokenizer.from_pretrained(RERANKER),
        AutoModelForSequenceClassification.from_pretrained(RERANKER),
    )
    expected = [model(**tokenizer(CLAIM, text, return_tensors="pt")).logits.sigmoid().item() for text in TEXTS[:3]]
    assert relevance("rerank")[0] == pytest.approx(dict(enumerate([*expected, 0])), rel=1e-3)


@pytest.mark.parametrize("function", ["embedding", "rerank"])
def test_the_end_of_a_long_source_counts(function):
    texts = [FILLER, FILLER + "A physician treats the sick in the hospital. " * 12]
    assert list(relevance({"function": function, "top": 1}, texts)[0]) == [1]


def test_a_later_stage_pays_only_for_what_the_earlier_one_kept():
    found, result = relevance([{"function": "bm25", "top": 1}, {"function": "embedding"}])
    assert result.manifest["jobs"]["computed"] == 2
    assert found == pytest.approx({1: relevance("embedding")[0][1]}, abs=1e-5)
    assert list(relevance([{"function": "embedding", "top": 2}, {"function": "rerank", "top": 1}])[0]) == [0]


def test_other_languages_get_an_encoder_that_reads_them_or_an_error():
    claim = "Ein Arzt behandelt die Kranken und ist nicht müde."
    assert list(relevance({"function": "embedding", "top": 1}, claim=claim)[0]) == [0]
    with pytest.raises(attrspec.RunError, match="not English, and the default of `rerank`"):
        relevance("rerank", claim=claim)


def test_an_nli_checkpoint_is_no_reranker():
    with pytest.raises(attrspec.RunError, match="has 3 classes"):
        relevance(f'rerank(model="{SMALL_NLI}")')


def test_an_index_on_disk_gives_the_same_cosines_and_embeds_only_new_texts(monkeypatch):
    expected = relevance("embedding")[0]
    monkeypatch.setattr(domains, "STORED_BYTES", 1)
    assert relevance("embedding")[0] == pytest.approx(expected, abs=1e-6)
    assert relevance("embedding")[1].manifest["jobs"]["cached"] == 1, "the claim's vector alone"
    assert relevance("embedding", [*TEXTS, "Nurses help."])[1].manifest["jobs"]["computed"] == 1
    assert relevance("embedding(approximate=1)")[0] == pytest.approx({0: expected[0], 1: 0, 2: 0, 3: 0}, abs=1e-6)
