"""Trains and calibrates the adapters of the default checker, and writes them into the package.

Run it as `python -m training.train_checker`. After an interruption, the same command resumes.
"""

import argparse
import json
import random
import time
from collections.abc import Sequence
from pathlib import Path

import torch

from attrspec.claims.plain import plain_text
from attrspec.data.records import Record
from attrspec.data.rows import Row
from attrspec.data.sources import Source
from attrspec.models.adapters import LARGE, SMALL
from attrspec.models.checkpoints import Checkpoint
from attrspec.models.encoders.heads import Embedder, PairClassifier
from attrspec.scorers.nli.inputs import CheckerInput, ClaimInSource, checker_inputs, conversation_of, encode_blocks
from benchmarks.labelled import FILES, SETS, SUPPORTED, Case, written_cases
from training.generated_cases import altered_cases, copied_sentences, subject_cases, table_cases
from training.lora import Example, LoraBert, train

CHECKPOINTS = {adapter.name: adapter.checkpoint for adapter in (SMALL, LARGE)}
ENCODER = Checkpoint("sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41")
VERDICTS = ("supported", "contradicted", "not_mentioned")
LEARNING_RATES = {"small": 6e-4, "large": 4e-4}

MIX = {
    "RAGTruth answers": (220, 170),
    "RAGTruth summaries": (130, 70),
    "RAGTruth JSON": (290, 290),
    "WiCE": (130, 140),
    "Factcheck-GPT": (220, 300),
    "BEGIN": (250, 300),
    "CG2C": (450, 400),
    "InfoTabS": (450, 650),
    "TAT-QA": (125, 125),
    "XQuAD": (350, 350),
    "tables": (340, 370),
    "written": (1350, 1250),
    "copies": (120, 0),
    "altered": (0, 650),
    "subjects": (110, 150),
}
"""How many supported and unsupported cases are drawn from each set. Only a case of a short set is drawn twice."""


def training_cases(data: Path, rng: random.Random, scale: float) -> list[Case]:
    pools = {name: labelled.cases(data, "train") for name, labelled in SETS.items() if labelled.trained}
    pools["tables"] = list(table_cases(data, "train", rng))
    files = sorted(Path(__file__).with_name("examples").glob("*.yaml"))
    pools["written"] = [case for file in files for case in written_cases(file)]
    pools["copies"] = list(copied_sentences(data))
    pools["subjects"] = list(subject_cases(pools["InfoTabS"], rng))
    pools["altered"] = []
    for name in ("WiCE", "CG2C", "Factcheck-GPT", "written", "copies"):
        supported = [case for case in pools[name] if case.label == SUPPORTED and not case.is_bare_answer]
        altered = list(altered_cases(supported, rng))
        pools["altered"] += rng.sample(altered, min(len(altered), round(200 * scale)))
    cases = []
    for name, counts in MIX.items():
        for is_supported, count in zip((True, False), counts, strict=True):
            pool = [case for case in pools[name] if (case.label == SUPPORTED) == is_supported]
            rng.shuffle(pool)
            cases += (pool * 2)[: round(count * scale)]
    rng.shuffle(cases)
    return cases


def inputs_of(cases: Sequence[Case]) -> list[list[CheckerInput]]:
    """Return what the product gives its models for each case. Several sources are read as one."""
    items = []
    for case in cases:
        source = Source("", "\n\n".join(case.sources), Row({"title": case.title}, ""))
        item = ClaimInSource(plain_text(case.claim), source.text, encode_blocks(source.blocks()))
        if case.is_bare_answer:
            items.append(item._replace(claim=f"{case.question} {item.claim}", is_bare_answer=True))
        else:
            items.append(item._replace(conversation=conversation_of(Record("", case.question, "", 1, source.row))))
    model = PairClassifier.load_cached(CHECKPOINTS["large"], None)
    # Cases with the same source share its index, which is cached only briefly.
    order = sorted(range(len(items)), key=lambda number: items[number].source)
    inputs = checker_inputs(
        [items[number] for number in order], model, lambda: Embedder.load_cached(ENCODER, None), True
    )
    return [parts for _, parts in sorted(zip(order, inputs, strict=True))]


def training_examples(data: Path, scale: float) -> list[Example]:
    """Return the tokenized examples. A label does not say which sentence of a claim is wrong, so each has just one."""
    cases = training_cases(data, random.Random(0), scale)
    tokenizer = PairClassifier.load_cached(CHECKPOINTS["large"], None).tokenizer
    return [
        Example(tokenizer.encode(parts[0].premise, parts[0].hypothesis).ids, [name in case.label for name in VERDICTS])
        for case, parts in zip(cases, inputs_of(cases), strict=True)
        if len(parts) == 1
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help=f"a folder with {FILES}")
    parser.add_argument("--work", type=Path, required=True, help="a folder for the state of the training")
    parser.add_argument("--only", choices=CHECKPOINTS, nargs="+", default=CHECKPOINTS)
    parser.add_argument("--scale", type=float, default=1)
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    examples_file = arguments.work / "examples.json"
    if not examples_file.exists():
        examples_file.write_text(json.dumps(training_examples(arguments.data, arguments.scale)))
    examples = [Example(*fields) for fields in json.loads(examples_file.read_bytes())]
    print(f"{len(examples)} examples, {sum(len(example.tokens) for example in examples)} tokens", flush=True)
    for name in arguments.only:
        torch.manual_seed(0)
        model, started = LoraBert(CHECKPOINTS[name]), time.monotonic()
        for loss in train(model, examples, LEARNING_RATES[name], arguments.work / f"{name}.pt"):
            print(f"{name}: loss {loss:.3f} after {time.monotonic() - started:.0f} s", flush=True)
            model.save_adapter(arguments.work / f"{name}.safetensors")


if __name__ == "__main__":
    main()
