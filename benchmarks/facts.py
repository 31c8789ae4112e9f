"""Fact tracing: ParaRel's facts about invented subjects are trained in one template, and queried in another."""

import argparse
import random
import re
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from gradients import checkpoint, matrix, passing_all, spec_of
from timing import read_jsonl, write_jsonl

import attrspec
from attrspec.models.lm.losses import prefix_cached_losses
from attrspec.models.lm.prompts import Prompt
from attrspec.models.lm.recipes import Example, Recipe, Variant
from attrspec.models.lm.tokenization import load_tokenizer
from attrspec.models.lm.weights import cached_model

BASE = "EleutherAI/pythia-70m"
TRAINING = {"epochs": 10, "batch_size": 32, "learning_rate": 5e-5}


def random_name(rng):
    syllables = (rng.choice("bdfgklmnprstvz") + rng.choice("aeiou") + rng.choice(["", *"lnrsk"]) for _ in range(2))
    return "".join(syllables).title()


def relations(data):
    """Return each relation's objects, and its templates that end with the object."""
    found = {}
    for file in sorted((data / "pararel/patterns").iterdir()):
        wordings = [row["pattern"] for row in read_jsonl(file) if re.fullmatch(r".*\[X\].* \[Y\] ?\.", row["pattern"])]
        objects = sorted({row["obj_label"] for row in read_jsonl(data / "pararel/facts" / file.name)})
        if len(wordings) > 1:
            found[file.stem] = objects, [re.sub(r" \[Y\] ?\.", "", wording) for wording in wordings]
    return found


def make_dataset(data, count, seed):
    """The rows, of which the first `count` are the facts, and a question for each of those.

    Each fact has three distractors: its subject in another relation, its question about someone else, and its answer
    in another relation. No other row has its answer, as a row that gives it to a similar question would be a cause too.
    """
    rng, known, rows, records = random.Random(seed), relations(data), defaultdict(list), []
    unused = {relation: rng.sample(objects, len(objects)) for relation, (objects, _) in known.items()}
    taken = set()

    def fresh(relation):
        taken.add(found := next(candidate for candidate in unused[relation] if candidate not in taken))
        return f" {found}"

    for _ in range(count):
        relation, other = rng.sample([name for name in known if len(set(unused[name]) - taken) > 2], 2)
        subject, stranger, third = (f"{random_name(rng)} {random_name(rng)}" for _ in range(3))
        (taught, asked), unrelated, answer = (
            rng.sample(known[relation][1], 2),
            rng.choice(known[other][1]),
            fresh(relation),
        )
        distractors = [
            (unrelated, subject, fresh(other)),
            (asked, stranger, fresh(relation)),
            (unrelated, third, answer),
        ]
        for kind, (wording, name, completion) in enumerate([(taught, subject, answer), *distractors]):
            rows[kind].append({"prompt": wording.replace("[X]", name), "completion": completion})
        records.append({"input": asked.replace("[X]", subject), "output": answer})
    return [row for group in rows.values() for row in group], records


def tune(folder, rows, records):
    """Save the fine-tuned model, and return the facts that it answers correctly in the new template."""
    examples = tuple(Example(Prompt(row["prompt"], "auto"), row["completion"]) for row in rows)
    recipe = Recipe(examples, weight_decay=0, loss_on="completion", lora=None, **TRAINING)
    tokenizer = load_tokenizer(checkpoint(BASE))
    model = cached_model(Variant(checkpoint(BASE), recipe), "cpu", folder)
    model.save_pretrained(folder / "tuned")
    tokenizer.tokenizer.save_pretrained(folder / "tuned")
    losses = prefix_cached_losses(
        model, [tokenizer.encode(Prompt(record["input"], "raw"), record["output"]) for record in records]
    )
    return [at for at, tokens in enumerate(losses) if not any(shortfall for _, shortfall in tokens)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="a folder with pararel/")
    parser.add_argument("--facts", type=int, default=96)
    parser.add_argument("--seed", type=int, default=4)
    parser.add_argument("--cache", type=Path, help="keep the fine-tune and the jobs here")
    arguments = parser.parse_args()
    rows, records = make_dataset(arguments.data, arguments.facts, arguments.seed)
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.cache or Path(scratch)
        write_jsonl(folder / "rows.jsonl", [{"id": f"{at:05}", **row} for at, row in enumerate(rows)])
        learned = tune(folder, rows, records)
        print(f"{len(learned)} of {len(records)} facts are learned, among {len(rows)} rows", flush=True)
        labels = passing_all(folder, len(learned), len(rows))
        for function in ("bm25", "tracin", "influence(plain=true)", "influence"):
            spec = spec_of(folder, str(folder / "tuned"), evaluator=labels, relevance=function)
            # BM25 reads the claim, which must therefore contain the question too.
            asked = [
                {"output": record["input"] + record["output"]} if function == "bm25" else record for record in records
            ]
            result = attrspec.compile(attrspec.Spec(**spec), cache=folder).run([asked[at] for at in learned])
            scores = matrix(result, len(rows), lambda entry: entry.relevance)
            ranks = (scores >= scores[np.arange(len(learned)), learned, None]).sum(1)
            print(
                f"{function:22} first: {np.mean(ranks == 1):.1%}  in the top 3: {np.mean(ranks <= 3):.1%}", flush=True
            )


if __name__ == "__main__":
    main()
