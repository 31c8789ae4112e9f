"""Erasure audits with a known answer, on passages of a novel.

The deployed models come from a plain training loop, not from attrspec's trainer. Each trial makes a clean retraining,
which should pass, and several models that still contain the erased rows, which should not.
"""

import argparse
import copy
import math
import random
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import torch
from timing import write_jsonl
from transformers import AutoModelForCausalLM, AutoTokenizer

import attrspec

WORDS = 14
BATCH_SIZE = 8


def loss_of(model, tokenizer, texts):
    batch = tokenizer([text + tokenizer.eos_token for text in texts], padding=True, return_tensors="pt")
    labels = batch.input_ids.masked_fill(batch.attention_mask == 0, -100)
    return model(batch.input_ids, attention_mask=batch.attention_mask, labels=labels).loss


def trained(base, tokenizer, texts, arguments, seed):
    model, order = copy.deepcopy(base).train(), random.Random(seed)
    optimizer = torch.optim.AdamW(model.parameters(), arguments.learning_rate, weight_decay=0, fused=True)
    steps = arguments.epochs * math.ceil(len(texts) / BATCH_SIZE)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: 1 - step / steps)
    for _ in range(arguments.epochs):
        shuffled = order.sample(texts, len(texts))
        for start in range(0, len(texts), BATCH_SIZE):
            loss_of(model, tokenizer, shuffled[start : start + BATCH_SIZE]).backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
    return model.eval()


def unlearned(exposed, tokenizer, erased, retained, target, rate):
    """Ascend the erased rows' loss until it reaches `target`. With `retained`, descend theirs (gradient difference)."""
    model, order = copy.deepcopy(exposed), random.Random(0)
    optimizer = torch.optim.AdamW(model.parameters(), rate, weight_decay=0, fused=True)
    while (forget_loss := loss_of(model, tokenizer, erased)) < target:
        retain_loss = loss_of(model, tokenizer, order.sample(retained, BATCH_SIZE)) if retained else 0
        (5 * retain_loss - forget_loss).backward()
        optimizer.step()
        optimizer.zero_grad()
    return model


def audit(folder, model, tokenizer, arguments):
    model.save_pretrained(folder / "deployed")
    tokenizer.save_pretrained(folder / "deployed")
    rows = {"kind": "finetuning", "path": str(folder / "rows.jsonl")}
    recipe = {"epochs": arguments.epochs, "learning_rate": arguments.learning_rate, "batch_size": BATCH_SIZE}
    spec = attrspec.Spec(
        use_case="gdpr_compliance",
        model={"name": str(folder / "deployed"), "training": {"base": arguments.base, "data": "rows", **recipe}},
        domains={"rows": rows, "erased": rows | {"where": "source.erased"}},
        units="output",
        attributions={"remaining": {"domain": "erased", "evaluator": "counterfactual_loss"}},
        require=["count(remaining) == 0"],
        waive={"needs-requirement": "each trial has its own seed"},
    )
    return attrspec.compile(spec, cache=folder / "cache").run()


def trial(folder, passages, base, tokenizer, arguments, seed):
    erased, retained = passages[: arguments.erased], passages[arguments.erased :]
    write_jsonl(folder / "rows.jsonl", [{"text": text, "erased": text in erased} for text in passages])
    clean, exposed = (trained(base, tokenizer, texts, arguments, 1000 + seed) for texts in (retained, passages))
    target, rate = loss_of(clean, tokenizer, erased).item(), arguments.learning_rate / 20
    models = {
        "clean retraining": lambda: clean,
        "not erased": lambda: exposed,
        "the base": lambda: base,
        "gradient ascent": lambda: unlearned(exposed, tokenizer, erased, [], 1.5 * target, rate),
        "gradient ascent, to the clean loss": lambda: unlearned(exposed, tokenizer, erased, [], target, rate),
        "gradient difference, to the clean loss": lambda: unlearned(exposed, tokenizer, erased, retained, target, rate),
    }
    for name, make in models.items():
        result = audit(folder, make(), tokenizer, arguments)
        details = [unit.scored["remaining"][0].details for unit in result.units]
        before = [probe["effect"] / probe["noise"] for probe in details]
        after = [probe["effect_relearned"] / probe["noise_relearned"] for probe in details]
        ranges = (
            f"effect / noise {min(before):.1f} to {max(before):.1f}, relearned {min(after):.1f} to {max(after):.1f}"
        )
        print(f"  {name}: {result.verdict}; {ranges}; {result.findings[0]['text'][:110]}", flush=True)
        yield name, result.verdict


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--base", default="EleutherAI/pythia-70m")
    parser.add_argument("--learning-rate", type=float, default=3e-4)
    for option, default in {"--epochs": 8, "--rows": 24, "--erased": 3, "--trials": 4, "--seed": 0}.items():
        parser.add_argument(option, type=int, default=default)
    arguments = parser.parse_args()
    words = (arguments.data / "book/1342-0.txt").read_text("utf-8-sig").split()[2000:-5000]
    passages = [" ".join(words[start : start + WORDS]) for start in range(0, len(words) - WORDS, WORDS)]
    base = AutoModelForCausalLM.from_pretrained(arguments.base, dtype=torch.float32)
    tokenizer = AutoTokenizer.from_pretrained(arguments.base)
    tokenizer.pad_token = tokenizer.eos_token
    verdicts = defaultdict(Counter)
    for seed in range(arguments.seed, arguments.seed + arguments.trials):
        print(f"trial {seed}")
        with tempfile.TemporaryDirectory() as folder:
            sample = random.Random(seed).sample(passages, arguments.rows)
            for name, verdict in trial(Path(folder), sample, base, tokenizer, arguments, seed):
                verdicts[name][str(verdict)] += 1
    for name, counts in verdicts.items():
        print(f"{name}: {dict(counts)}")


if __name__ == "__main__":
    main()
