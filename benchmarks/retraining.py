"""Times an audit by retraining beside a loop of the Hugging Face Trainer that leaves out each row once.

pythia-70m trains on passages of a novel. Each record is a passage, or the same text from a place that is in no row.
Both sides run in this process, after its imports, on a GPU if there is one.
"""

import argparse
import copy
import random
import tempfile
import time
from pathlib import Path

import peft
import torch
import transformers as hf
from timing import write_jsonl

import attrspec

PREFIX, IGNORED = 5, -100
LORA = {"r": 8, "alpha": 16, "dropout": 0}
AUDITS = {
    "leave_out": {"evaluator": "counterfactual_loss"},
    "together": {"evaluator": {"kind": "counterfactual_loss", "together": 4}},
    "screened": {"evaluator": "counterfactual_loss", "relevance": {"function": "influence", "top": 3}},
    "metagradient": {"evaluator": {"kind": "counterfactual_loss", "method": "metagradient"}},
}


def trainer_loop(folder, texts, records, training):
    """Return each row's effect on each record, and how much the training on all rows lowers each record's loss."""
    tokenizer = hf.AutoTokenizer.from_pretrained(training["base"], pad_token="<|padding|>")
    base = hf.AutoModelForCausalLM.from_pretrained(training["base"], dtype=torch.float32)
    rows = [tokenizer(text + tokenizer.eos_token).input_ids for text in texts]

    @torch.no_grad()
    def losses(model):
        for record in records:
            prompt, output = (tokenizer(record[key]).input_ids for key in ("input", "output"))
            ids, labels = torch.tensor([[prompt + output], [[IGNORED] * len(prompt) + output]], device=model.device)
            yield model.eval()(ids, labels=labels).loss.item() * len(output)

    def trained(kept):
        hf.set_seed(0)
        model = copy.deepcopy(base)
        if "lora" in training:
            lora = peft.LoraConfig(r=LORA["r"], lora_alpha=LORA["alpha"], target_modules="all-linear")
            model = peft.get_peft_model(model, lora)
        settings = hf.TrainingArguments(
            folder / "trainer",
            num_train_epochs=training["epochs"],
            learning_rate=training["learning_rate"],
            per_device_train_batch_size=training["batch_size"],
            save_strategy="no",
            report_to="none",
        )
        dataset = [{"input_ids": ids, "labels": ids} for ids in kept]
        trainer = hf.Trainer(model, settings, hf.DataCollatorForSeq2Seq(tokenizer), train_dataset=dataset)
        trainer.remove_callback(hf.ProgressCallback)
        trainer.train()
        return torch.tensor(list(losses(model)))

    full = trained(rows)
    without = torch.stack([trained(rows[:at] + rows[at + 1 :]) for at in range(len(rows))])
    return (without - full).T, torch.tensor(list(losses(base))) - full


def audit(folder, records, training, method):
    """Return the result of attrspec with an empty cache."""
    spec = {
        "use_case": "custom",
        "model": {"training": {"data": "rows", **training}},
        "domains": {"rows": {"kind": "finetuning", "path": str(folder / "rows.jsonl")}},
        "units": "output",
        "attributions": {"caused": {"domain": "rows", **AUDITS[method]}},
    }
    pipeline = attrspec.compile(attrspec.Spec(**spec), cache=folder / method)
    planned = pipeline.estimate(records).work
    print(f"{method}: `plan` expects {planned.seconds:.0f} s and {planned.retrainings} retrainings", flush=True)
    started = time.perf_counter()
    result = pipeline.run(records)
    print(f"{method}: {time.perf_counter() - started:.1f} s, {result.manifest['retrainings']} retrainings")
    for unit in result.units:
        found = {entry.source: round(entry.score, 1) for entry in unit.sets["caused"]}
        print(f"  {unit.record}: {unit.untested.get('caused') or found}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="a folder with book/1342-0.txt")
    parser.add_argument("--model", default="EleutherAI/pythia-70m")
    parser.add_argument("--rows", type=int, default=16)
    parser.add_argument("--records", type=int, default=4, help="the last one is in no row")
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--lora", action="store_true")
    parser.add_argument("--seed", type=int, default=0, help="for the passages")
    parser.add_argument("--only", nargs="+", choices=[*AUDITS, "trainer"], default=[*AUDITS, "trainer"])
    arguments = parser.parse_args()
    words, rng = (arguments.data / "book" / "1342-0.txt").read_text("utf-8").split(), random.Random(arguments.seed)
    starts = rng.sample(range(2500, len(words) - 5000, 100), arguments.rows + 1)
    *passages, unseen = [words[start : start + rng.randint(12, 60)] for start in starts]
    asked = {f"p{at}": passages[at] for at in range(arguments.records - 1)} | {"unseen": unseen}
    records = [
        {"id": id, "input": " ".join(passage[:PREFIX]), "output": " " + " ".join(passage[PREFIX:])}
        for id, passage in asked.items()
    ]
    texts = list(map(" ".join, passages))
    training = {"base": arguments.model, "epochs": arguments.epochs, "batch_size": 4, "learning_rate": 5e-5}
    if arguments.lora:
        training |= {"lora": LORA, "learning_rate": 2e-3}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_jsonl(folder / "rows.jsonl", [{"id": f"p{at}", "text": text} for at, text in enumerate(texts)])
        for method in arguments.only:
            if method != "trainer":
                audit(folder, records, training, method)
                continue
            started = time.perf_counter()
            effects, gains = trainer_loop(folder, texts, records, training)
            print(f"Trainer loop: {time.perf_counter() - started:.1f} s, {len(texts)} retrainings")
            for record, row_effects, gain in zip(records, effects, gains, strict=True):
                top = {f"p{at}": round(row_effects[at].item(), 1) for at in row_effects.topk(2).indices.tolist()}
                print(f"  {record['id']}: the training gains {gain:.1f} nats, and the top effects are {top}")


if __name__ == "__main__":
    main()
