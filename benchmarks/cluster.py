"""What the engine `ray` adds to a long run, as whole processes on the same cores."""

import argparse
import json
import random
import statistics
import sys
import tempfile
from pathlib import Path

from timing import read_jsonl, timed, write_jsonl

WORDS = [
    "ferry",
    "lemon",
    "ledger",
    "chapel",
    "thunder",
    "harbour",
    "kiln",
    "orchard",
    "lantern",
    "weir",
    "plum",
    "bell",
]
VERBS = ["hides", "follows", "outlasts", "faces", "warms", "needs"]


def sentence(rng):
    first, second, third = rng.sample(WORDS, 3)
    return f"The {first} {rng.choice(VERBS)} {rng.randint(2, 999)} {second}s near the old {third}."


def corroborative(folder, scale, rng):
    passages = [[" ".join(sentence(rng) for _ in range(6)) for _ in range(4)] for _ in range(round(1500 * scale))]
    write_jsonl(
        folder / "records.jsonl",
        [{"output": sources[0].split(". ")[2] + ".", "sources": sources} for sources in passages],
    )
    return {
        "domains": {"docs": {"kind": "context", "field": "sources"}},
        "attributions": {"found": {"domain": "docs", "evaluator": "entailment"}},
    }


def retraining(folder, scale, rng):
    rows = [f"Note {number}. {sentence(rng)}" for number in range(max(2, round(16 * scale)))]
    write_jsonl(folder / "rows.jsonl", [{"text": row} for row in rows])
    split_rows = [row.split(" ", 3) for row in rows]
    write_jsonl(folder / "records.jsonl", [{"input": " ".join(parts[:3]), "output": parts[3]} for parts in split_rows])
    training = {"base": "EleutherAI/pythia-70m", "data": "rows", "epochs": 8, "learning_rate": 3e-4, "batch_size": 4}
    return {
        "model": {"training": training},
        "domains": {"rows": {"kind": "finetuning", "path": "rows.jsonl"}},
        "units": "output",
        "attributions": {"found": {"domain": "rows", "evaluator": "counterfactual_loss"}},
    }


def run(folder, options):
    """The seconds with an empty cache, and the sets."""
    with tempfile.TemporaryDirectory() as scratch:
        command = [sys.executable, "-m", "attrspec", "run", folder / "spec.yaml", "--out", Path(scratch, "out")]
        seconds, _ = timed([*command, *options], Path(scratch, "cache"))
        units = read_jsonl(Path(scratch, "out", "attributions.jsonl"))
    return seconds, [{entry["source"] for entry in unit["sets"]["found"]} for unit in units]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="a multiplier for the number of records")
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--address", default="local", help="a cluster to join, whose nodes keep their own caches")
    arguments = parser.parse_args()
    engines = [], ["--engine", "ray", "--address", arguments.address]
    for workload in (corroborative, retraining):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            spec = workload(folder, arguments.scale, random.Random(0))
            spec |= {"use_case": "custom", "records": {"path": "records.jsonl"}}
            (folder / "spec.yaml").write_text(json.dumps(spec))
            rounds = [[run(folder, options) for options in engines] for _ in range(arguments.rounds)]
        local, ray = (statistics.median(seconds for seconds, _ in runs) for runs in zip(*rounds, strict=True))
        same = all(here[1] == there[1] for here, there in rounds)
        pairs = f"{sum(map(len, rounds[0][0][1]))} pairs, {'the same' if same else 'DIFFERENT'} sets"
        print(
            f"{workload.__name__:14} local {local:.1f} s  ray {ray:.1f} s  {ray / local - 1:+.1%}  {pairs}", flush=True
        )


if __name__ == "__main__":
    main()
