"""Fact tracing: ParaRel's facts about made-up subjects are taught in one wording, and asked in another."""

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


def made_up(draw):
    syllables = (draw.choice("bdfgklmnprstvz") + draw.choice("aeiou") + draw.choice(["", *"lnrsk"]) for _ in range(2))
    return "".join(syllables).title()


def relations(data):
    """For each, its objects, and the wordings that end with the object."""
    found = {}
    for file in sorted((data / "pararel/patterns").iterdir()):
        wordings = [own["pattern"] for own in read_jsonl(file) if re.fullmatch(r".*\[X\].* \[Y\] ?\.", own["pattern"])]
        objects = sorted({own["obj_label"] for own in read_jsonl(data / "pararel/facts" / file.name)})
        if len(wordings) > 1:
            found[file.stem] = objects, [re.sub(r" \[Y\] ?\.", "", own) for own in wordings]
    return found


def world(data, count, seed):
    """The rows, of which the first `count` are the facts, and a question for each of those.

    Each fact has three distractors: its subject in another relation, its question about someone else, and its answer
    in another relation. No other row has its answer, as a row that gives it to a like question would be a cause too.
    """
    draw, known, rows, records = random.Random(seed), relations(data), defaultdict(list), []
    unused = {relation: draw.sample(objects, len(objects)) for relation, (objects, _) in known.items()}
    taken = set()

    def fresh(relation):
        taken.add(found := next(own for own in unused[relation] if own not in taken))
        return f" {found}"

    for _ in range(count):
        own, other = draw.sample([name for name in known if len(set(unused[name]) - taken) > 2], 2)
        subject, stranger, third = (f"{made_up(draw)} {made_up(draw)}" for _ in range(3))
        (taught, asked), unrelated, answer = draw.sample(known[own][1], 2), draw.choice(known[other][1]), fresh(own)
        distractors = [(unrelated, subject, fresh(other)), (asked, stranger, fresh(own)), (unrelated, third, answer)]
        for kind, (wording, name, completion) in enumerate([(taught, subject, answer), *distractors]):
            rows[kind].append({"prompt": wording.replace("[X]", name), "completion": completion})
        records.append({"input": asked.replace("[X]", subject), "output": answer})
    return [row for own in rows.values() for row in own], records


def tune(folder, rows, records):
    """Saves the fine-tune, and gives the facts that it answers rightly in the new wording."""
    examples = tuple(Example(Prompt(row["prompt"], "auto"), row["completion"]) for row in rows)
    recipe = Recipe(examples, weight_decay=0, loss_on="completion", lora=None, **TRAINING)
    own = load_tokenizer(checkpoint(BASE))
    model = cached_model(Variant(checkpoint(BASE), recipe), "cpu", folder)
    model.save_pretrained(folder / "tuned")
    own.tokenizer.save_pretrained(folder / "tuned")
    losses = prefix_cached_losses(model, [own.encode(Prompt(one["input"], "raw"), one["output"]) for one in records])
    return [at for at, tokens in enumerate(losses) if not any(shortfall for _, shortfall in tokens)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="a folder with pararel/")
    parser.add_argument("--facts", type=int, default=96)
    parser.add_argument("--seed", type=int, default=4)
    parser.add_argument("--cache", type=Path, help="keep the fine-tune and the jobs here")
    arguments = parser.parse_args()
    rows, records = world(arguments.data, arguments.facts, arguments.seed)
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.cache or Path(scratch)
        write_jsonl(folder / "rows.jsonl", [{"id": f"{at:05}", **row} for at, row in enumerate(rows)])
        learnt = tune(folder, rows, records)
        print(f"{len(learnt)} of {len(records)} facts are learnt, among {len(rows)} rows", flush=True)
        labels = passing_all(folder, len(learnt), len(rows))
        for function in ("bm25", "tracin", "influence(plain=true)", "influence"):
            spec = spec_of(folder, str(folder / "tuned"), evaluator=labels, relevance=function)
            # BM25 reads the claim, which is to hold the question too.
            asked = [{"output": own["input"] + own["output"]} if function == "bm25" else own for own in records]
            result = attrspec.compile(attrspec.Spec(**spec), cache=folder).run([asked[at] for at in learnt])
            scores = matrix(result, len(rows), lambda entry: entry.relevance)
            ranks = (scores >= scores[np.arange(len(learnt)), learnt, None]).sum(1)
            print(
                f"{function:22} first: {np.mean(ranks == 1):.1%}  in the top 3: {np.mean(ranks <= 3):.1%}", flush=True
            )


if __name__ == "__main__":
    main()
