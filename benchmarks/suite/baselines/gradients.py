import shutil
from argparse import Namespace

from suite.baselines.reading import best_first, containing_output, sources_in

BASE = "EleutherAI/pythia-70m"
IGNORED, TOP = -100, 3


def _encoder():
    """A function from a prompt and a target text to the keyword arguments of a forward pass."""
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(BASE)

    def encode(prompt, text):
        before, ids = tokenizer.encode(prompt), tokenizer.encode(text)
        return {"input_ids": before + ids, "labels": [IGNORED] * len(before) + ids}

    return encode


def _model():
    import torch
    from transformers import AutoModelForCausalLM

    return AutoModelForCausalLM.from_pretrained(BASE, dtype=torch.float32)


def _loss(model, rows):
    import torch
    from torch.nn.utils.rnn import pad_sequence

    ids, labels = (
        pad_sequence([torch.tensor(row[key]) for row in rows], True, fill)
        for key, fill in (("input_ids", 0), ("labels", IGNORED))
    )
    return model(input_ids=ids, labels=labels).loss


def _among_top(sources, record, scores):
    return containing_output(
        record, [sources[at] for at in sorted(range(len(sources)), key=lambda at: -scores[at])[:TOP]]
    )


def gradient_products(folder):
    """One backward pass for each row and each record, over the feed-forward weights."""
    import torch

    sources, encode, model = sources_in(folder), _encoder(), _model()
    weights = [parameter for name, parameter in model.named_parameters() if "mlp" in name and parameter.ndim == 2]

    def gradient(prompt, text):
        return torch.cat(
            [grad.flatten() for grad in torch.autograd.grad(_loss(model, [encode(prompt, text)]), weights)]
        )

    def answer(records):
        query_gradients = torch.stack([gradient(record["input"], record["output"]) for record in records])
        products = torch.stack([query_gradients @ gradient("", source["text"]) for source in sources]).T.tolist()
        return [_among_top(sources, record, row_scores) for record, row_scores in zip(records, products, strict=True)]

    return answer


def _kronfluence(folder, of_itself):
    """In fp32 with the empirical Fisher, which gives attrspec's ranking. A second call finds the factors."""
    import gradient_peers
    from timing import write_jsonl

    sources, encode = sources_in(folder), _encoder()
    files = {name: folder / f"peer-{name}.jsonl" for name in ("rows", "queries")}
    write_jsonl(files["rows"], (encode("", source["text"]) for source in sources))

    def scores(records):
        write_jsonl(files["queries"], (encode(record["input"], record["output"]) for record in records))
        shutil.rmtree(folder / "peer/peer/scores_scores", ignore_errors=True)
        arguments = Namespace(model=BASE, layers="mlp", setting="reference", **files)
        return gradient_peers.kronfluence(arguments, str(folder / "peer"), of_itself).tolist()

    return sources, scores


def kronfluence(folder):
    sources, scores = _kronfluence(folder, of_itself=False)
    return lambda records: [best_first(sources, row_scores) for row_scores in scores(records)]


def kronfluence_self(folder):
    sources, scores = _kronfluence(folder, of_itself=True)
    self_scores = scores([])
    return lambda records: [_among_top(sources, record, self_scores) for record in records]
