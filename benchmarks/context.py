"""Context attribution on XQuAD with distractor paragraphs, beside ContextCite at 32 ablations.

ContextCite is no dependency: `pip install --no-deps context-cite; pip install datasets pandas nltk spacy scikit-learn`.
"""

import argparse
import json
import random
import time
from functools import partial
from pathlib import Path
from statistics import mean
from unittest.mock import patch

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

import attrspec
from attrspec.text.segmentation import sentences

# It downloads a sentence splitter on import. Here both tools get the same sentences.
with patch("nltk.download"):
    from context_cite import ContextCiter
    from context_cite.context_partitioner import BaseContextPartitioner

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
DISTRACTORS = 3


class Sentences(BaseContextPartitioner):
    def __init__(self, parts):
        super().__init__("\n\n".join(parts))
        self.parts = parts

    @property
    def num_sources(self):
        return len(self.parts)

    def split_context(self):
        return self.parts

    def get_source(self, index):
        return self.parts[index]

    def get_context(self, mask=None):
        return "\n\n".join(part for index, part in enumerate(self.parts) if mask is None or mask[index])


def questions(data, count, seed):
    articles = json.loads((data / "xquad" / "xquad.en.json").read_bytes())["data"]
    paragraphs, rng = [paragraph for article in articles for paragraph in article["paragraphs"]], random.Random(seed)
    for _ in range(count):
        chosen = rng.sample(paragraphs, 1 + DISTRACTORS)
        question = rng.choice(chosen[0]["qas"])["question"]
        rng.shuffle(chosen)
        parts = [
            paragraph["context"][start:end] for paragraph in chosen for start, end in sentences(paragraph["context"])
        ]
        yield {"input": question, "context": parts}


def attribute(records, **used):
    spec = attrspec.Spec(
        use_case="custom",
        model={"name": MODEL, "generation": {"max_new_tokens": 24}},
        domains={"context": {"kind": "context", "field": "context"}},
        units="output",
        attributions={"used": {"domain": "context", "evaluator": "counterfactual_loss", **used}},
    )
    return attrspec.compile(spec, cache=False).run(records)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="a folder with xquad/xquad.en.json")
    parser.add_argument("--questions", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    records = list(questions(arguments.data, arguments.questions, arguments.seed))
    generated = attribute(records, evaluator="exact_match").outputs
    records = [record | {"output": output} for record, (_, output) in zip(records, generated.values(), strict=True)]
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32).eval()

    def prompt(record, without=None):
        context = "\n\n".join(part for index, part in enumerate(record["context"]) if index != without)
        message = {"role": "user", "content": f"{context}\n\n{record['input']}"}
        return tokenizer.apply_chat_template([message], tokenize=False, add_generation_prompt=True)

    @torch.inference_mode()
    def loss(record, without=None):
        before, output = (tokenizer.encode(text) for text in (prompt(record, without), record["output"]))
        logits = model(torch.tensor([before + output]), logits_to_keep=len(output) + 1).logits[0, :-1]
        return torch.nn.functional.cross_entropy(logits, torch.tensor(output), reduction="sum").item()

    def screened(top):
        units = attribute(records, relevance={"function": "saliency", "top": top}).units
        return [int(unit.scored["used"][0].source) - 1 for unit in units]

    def context_cite():
        for record in records:
            parts, options = Sentences(record["context"]), {"prompt_template": "{context}\n\n{query}"}
            citer = ContextCiter(
                model, tokenizer, parts.context, record["input"], num_ablations=32, partitioner=parts, **options
            )
            citer._cache["output"] = prompt(record) + record["output"]
            # `datasets` cannot hash the tables of current pyarrow, and nothing here is cached by that hash.
            with patch("datasets.arrow_dataset.generate_fingerprint", return_value="unused"):
                yield citer.get_attributions(verbose=False).argmax()

    full_losses = [loss(record) for record in records]
    length = mean(len(record["context"]) for record in records)
    tokens = mean(len(tokenizer.encode(prompt(record))) for record in records)
    print(f"{len(records)} questions, {length:.0f} sentences and {tokens:.0f} tokens each")
    methods = {f"attrspec, saliency top {top}": partial(screened, top) for top in (3, 5)}
    for name, method in (methods | {"ContextCite, 32 ablations": context_cite}).items():
        started = time.perf_counter()
        tops = list(method())
        seconds = time.perf_counter() - started
        drops = [
            loss(record, top) - full_loss for record, top, full_loss in zip(records, tops, full_losses, strict=True)
        ]
        drop = mean(drops)
        print(f"{name:28} {seconds:6.1f} s, mean top-1 drop {drop:.2f} nats")
        print("   ", *(f"{nats:.1f}" for nats in drops), flush=True)


if __name__ == "__main__":
    main()
