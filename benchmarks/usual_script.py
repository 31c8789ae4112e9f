"""The baseline: what people write without attrspec. It prints each record's best source and its classes.

rank-bm25 picks the top sources of a corpus, and every 300-word chunk goes through the checkpoint in fp32.
"""

import argparse
import json
import re
from pathlib import Path

import torch
from rank_bm25 import BM25Okapi
from timing import read_jsonl
from transformers import AutoModelForSequenceClassification, AutoTokenizer

MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"


def main(records, corpus, top):
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForSequenceClassification.from_pretrained(MODEL, dtype=torch.float32).eval()
    sources = read_jsonl(Path(corpus)) if corpus else []
    index = BM25Okapi([re.findall(r"\w+", source["text"].lower()) for source in sources]) if corpus else None
    for record in read_jsonl(Path(records)):
        claim = f"{record.get('input', '')} {record['output']}".strip()
        candidates = index.get_top_n(re.findall(r"\w+", claim.lower()), sources, top) if index else record["sources"]
        scores = []
        for source in candidates:
            words = source["text"].split()
            for start in range(0, len(words), 300):
                chunk = " ".join(words[start : start + 300])
                inputs = tokenizer(chunk, claim, truncation="only_first", max_length=512, return_tensors="pt")
                with torch.inference_mode():
                    classes = model(**inputs).logits.softmax(-1)[0].tolist()
                scores.append(
                    {name: classes[at] for name, at in model.config.label2id.items()} | {"source": source["id"]}
                )
        print(json.dumps(max(scores, key=lambda score: score["entailment"])))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records")
    parser.add_argument("corpus", nargs="?")
    parser.add_argument("top", nargs="?", type=int, default=3)
    main(**vars(parser.parse_args()))
