"""Each reads in fp32 the checkpoint that attrspec has as its default, or for NLI a three-class one of that size."""

from suite.baselines.reading import best_first, containing_output, sources_in

NLI = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
TOP = 3


def sentence_transformers(folder):
    from sentence_transformers import SentenceTransformer

    model, sources = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2"), sources_in(folder)
    vectors = model.encode([source["text"] for source in sources])

    def answer(records):
        tops = model.similarity(model.encode([record["output"] for record in records]), vectors).topk(TOP).indices
        return [
            containing_output(record, [sources[at] for at in top]) for record, top in zip(records, tops, strict=True)
        ]

    return answer


def cross_encoder(folder):
    from sentence_transformers import CrossEncoder

    model, sources = CrossEncoder("cross-encoder/ms-marco-MiniLM-L6-v2"), sources_in(folder)
    texts = [source["text"] for source in sources]
    return lambda records: [
        containing_output(record, [sources[hit["corpus_id"]] for hit in model.rank(record["output"], texts, TOP)])
        for record in records
    ]


def _classifier(label):
    """A record's pairs go through the model as one batch."""
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(NLI)
    model = AutoModelForSequenceClassification.from_pretrained(NLI, dtype=torch.float32)

    @torch.inference_mode()
    def probabilities(premises, claims):
        logits = model(**tokenizer(premises, claims, padding=True, return_tensors="pt")).logits
        return logits.softmax(-1)[:, model.config.label2id[label]].tolist()

    return probabilities


def _reaching_half(score):
    def answer(record):
        scores = score([source["text"] for source in record["sources"]], record["output"])
        return best_first(record["sources"], scores)[: sum(probability >= 0.5 for probability in scores)]

    return lambda records: list(map(answer, records))


def nli_entailment(folder):
    probabilities = _classifier("entailment")
    return _reaching_half(lambda texts, claim: probabilities(texts, [claim] * len(texts)))


def nli_contradiction(folder):
    probabilities = _classifier("contradiction")
    return _reaching_half(lambda texts, claim: probabilities(texts, [claim] * len(texts)))


def nli_both_ways(folder):
    """Each sentence of a source against the claim, and the claim against it."""
    probabilities = _classifier("entailment")

    def best(text, claim):
        sentences = text.replace(". ", ".\n").splitlines()
        claims = [claim] * len(sentences)
        return max(map(min, probabilities(sentences, claims), probabilities(claims, sentences)))

    return _reaching_half(lambda texts, claim: [best(text, claim) for text in texts])
