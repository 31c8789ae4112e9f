"""What the benchmarks of gradient estimators share: the text, the peers, and reading a matrix from a result."""

import re
import sys
from pathlib import Path

import numpy as np
from timing import timed, write_jsonl

from attrspec.models.checkpoints import find_checkpoint
from attrspec.models.lm.prompts import Prompt
from attrspec.models.lm.recipes import Example
from attrspec.models.lm.tokenization import load_tokenizer
from attrspec.spec.values import ModelName


def checkpoint(name):
    return find_checkpoint(ModelName.parse(str(name), Path()), "")[0]


def wikitext(data, words):
    """Consecutive runs of words, without headings and tokenization artifacts."""
    text = re.sub(r"(?m)^ ?=.*|<unk> |@(?=[-,.]@)|(?<=[-,.])@", "", (data / "wikitext2/valid.txt").read_text("utf-8"))
    all_words = text.split()
    return [" ".join(all_words[start : start + words]) for start in range(0, len(all_words) - words, words)]


def continuations(texts, prefix=8):
    cuts = [len(" ".join(text.split()[:prefix])) for text in texts]
    return [{"input": text[:cut], "output": text[cut:]} for text, cut in zip(texts, cuts, strict=True)]


def write_rows(folder, texts):
    write_jsonl(folder / "rows.jsonl", [{"id": f"{at:05}", "text": text} for at, text in enumerate(texts)])


def spec_of(folder, model, **attribution):
    return {
        "use_case": "custom",
        "model": model,
        "units": "output",
        "domains": {"rows": {"kind": "finetuning", "path": str(folder / "rows.jsonl")}},
        "attributions": {"found": {"domain": "rows", **attribution}},
    }


def matrix(result, sources, value=lambda entry: entry.score, name="found"):
    values = np.zeros((len(result.units), sources))
    for row, unit in zip(values, result.units, strict=True):
        for entry in unit.scored[name]:
            row[int(entry.source)] = value(entry)
    return values


def passing_all(folder, units, sources):
    """An evaluator that lists every pair, so that its φ can be read."""
    labels = [{"record": r + 1, "source": f"{s:05}", "label": 1} for r in range(units) for s in range(sources)]
    write_jsonl(folder / "every.jsonl", labels)
    return {"kind": "labels", "path": str(folder / "every.jsonl")}


def peer(name, setting, model, layers, folder, texts, records):
    """Return a peer's seconds and scores. It is given exactly the tokens that attrspec reads."""
    tokenizer = load_tokenizer(checkpoint(model))
    queries = [tokenizer.encode(Prompt(record["input"], "raw"), record["output"]) for record in records]
    files = {
        "peer-rows.jsonl": [tokenizer.sequences(Example(None, text), "all")[0] for text in texts],
        "peer-queries.jsonl": [(one.ids, [at in one.output for at in range(len(one.ids))]) for one in queries],
    }
    for file, sequences in files.items():
        labelled = [
            (ids, [id if on else -100 for id, on in zip(ids, loss_mask, strict=True)]) for ids, loss_mask in sequences
        ]
        write_jsonl(
            folder / file, [{"input_ids": ids, "labels": labels, "length": len(ids)} for ids, labels in labelled]
        )
    script, out = Path(__file__).with_name("gradient_peers.py"), folder / "peer.npy"
    seconds, _ = timed([sys.executable, script, name, setting, model, layers, *(folder / file for file in files), out])
    return seconds, np.load(out)


def spearman(ours, theirs):
    """The mean over rows."""
    from scipy.stats import spearmanr

    return np.mean([spearmanr(one, other).statistic for one, other in zip(ours, theirs, strict=True)])
