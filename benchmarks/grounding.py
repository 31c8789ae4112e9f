"""Accuracy and time of the default checker on the test split of each public set, beside its baselines.

Each system is run through `attrspec run`. Results are kept in `--work`, so delete a system's folder to run it again.
"""

import argparse
import json
import os
import sys
from pathlib import Path
from statistics import mean

from labelled import CONTRADICTED, FILES, SETS, SUPPORTED, read_rows, split_of
from timing import metered, read_jsonl, write_jsonl

PLAIN = {"kind": "entailment", "model": "MoritzLaurer/deberta-v3-base-zeroshot-v2.0", "joint": False}
"""Named without its revision, the default checkpoint has no adapter."""
PLAIN_CONTRADICTION = {"kind": "contradiction", "model": "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli", "plain": True}
CUTOFFS = (0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98)
SYSTEMS = {
    "attrspec": {"entailment": "entailment", "contradiction": "contradiction"},
    "release": {"entailment": "entailment", "contradiction": "contradiction"},
    "plain": {"entailment": PLAIN},
}


def run(arguments, system, name, records, evaluators, units):
    """Return the CPU seconds of a run with an empty cache, and each record's units."""
    folder = arguments.work / system / name
    if not (folder / "seconds").exists():
        folder.mkdir(parents=True, exist_ok=True)
        write_jsonl(folder / "records.jsonl", [{"id": str(number), **record} for number, record in enumerate(records)])
        spec = {
            "use_case": "custom",
            "records": {"path": "records.jsonl"},
            "domains": {"sources": {"kind": "context", "field": "sources"}},
            "units": units,
            "attributions": {name: {"domain": "sources", "evaluator": kind} for name, kind in evaluators.items()},
        }
        (folder / "spec.yaml").write_text(json.dumps(spec))
        os.environ["PYTHONPATH"] = str(
            arguments.release if system == "release" else Path(__file__).resolve().parents[1]
        )
        command = [sys.executable, "-m", "attrspec", "run", "spec.yaml", "--out", "out"]
        (folder / "seconds").write_text(str(metered(command, folder / "cache", (0, 1), folder)[0].cpu))
    by_record = [[] for _ in records]
    for unit in read_jsonl(folder / "out" / "attributions.jsonl"):
        by_record[int(unit["record"])].append(unit["sets"])
    return float((folder / "seconds").read_text()), by_record


def support_scores(folder, count):
    """Return each record's highest `entailment` score in a finished run."""
    scores = [0.0] * count
    for line in read_jsonl(folder / "out" / "pairs.jsonl"):
        if line["set"] == "entailment":
            scores[int(line["record"])] = max((pair["score"] for pair in line["pairs"]), default=0)
    return scores


def record_of(case):
    # An earlier release reads no `title` field, so a title is written as a heading.
    sources = [f"# {case.title}\n\n{text}" if case.title else text for text in case.sources]
    return {"input": case.question, "output": case.claim, "sources": sources}


def balanced_accuracy(truths, predictions):
    return mean(rate([p == t for p, t in zip(predictions, truths, strict=True)], truths, t) for t in (True, False))


def rate(predictions, truths, truth):
    return mean(prediction for prediction, actual in zip(predictions, truths, strict=True) if actual == truth)


def auc(truths, scores):
    true, false = ([s for s, t in zip(scores, truths, strict=True) if t == truth] for truth in (True, False))
    return mean((a > b) + (a == b) / 2 for a in true for b in false)


def claims(arguments, system):
    """Print each set's balanced accuracy, AUC, false claims accepted, and true claims that `contradiction` refutes."""
    rows, units, all_truths, all_scores = {}, {"kind": "output", "skip": False}, [], []
    for name, labelled in SETS.items():
        cases = labelled.sample(arguments.data, "test", arguments.size)
        seconds, results = run(arguments, system, name, list(map(record_of, cases)), SYSTEMS[system], units)
        truths = [case.label == SUPPORTED for case in cases]
        accepted, refuted = ([bool(sets[0].get(key)) for sets in results] for key in SYSTEMS["attrspec"])
        scores = support_scores(arguments.work / system / name, len(cases))
        errors = rate(accepted, truths, False), rate(refuted, truths, True)
        rows[name] = balanced_accuracy(truths, accepted), auc(truths, scores), *errors
        all_truths += truths
        all_scores += scores
        figures = "".join(f"{value:8.1%}" for value in rows[name])
        print(f"  {name + '*' * labelled.trained:20}{len(cases):5}{figures}{seconds:7.0f} s", flush=True)
    for label, names in (("all", SETS), ("not trained on", [name for name in SETS if not SETS[name].trained])):
        print(f"  {label:25}" + "".join(f"{mean(rows[name][column] for name in names):8.1%}" for column in range(4)))
    for cutoff in CUTOFFS:
        true, false = (rate([score >= cutoff for score in all_scores], all_truths, truth) for truth in (True, False))
        print(f"  a cutoff of {cutoff} accepts {true:.0%} of all true claims, and {false:.0%} of the false ones")


def refutations(arguments, system):
    cases = SETS["HealthVer"].cases(arguments.data, "test")
    evaluators = {"contradiction": PLAIN_CONTRADICTION if system == "plain" else "contradiction"}
    units = {"kind": "output", "skip": False}
    _, results = run(arguments, system, "refutations", list(map(record_of, cases)), evaluators, units)
    truths, fired = [case.label == CONTRADICTED for case in cases], [bool(sets[0]["contradiction"]) for sets in results]
    print(f"  `contradiction` on {len(cases)} HealthVer pairs: {balanced_accuracy(truths, fired):.1%}", flush=True)


def answers(arguments, system):
    """Print how well the coverage of a whole answer, with default units, predicts that it has no hallucination."""
    rows = read_rows(arguments.data / "grounding" / "ragtruth.jsonl.gz")
    rows = [row for row in rows if split_of(row["sources"][0], trained=True) == "test"]
    rows = [*[row for row in rows if row["spans"]][::3], *[row for row in rows if not row["spans"]][::6]]
    records = [{"input": row["question"] or "", "output": row["output"], "sources": row["sources"]} for row in rows]
    seconds, results = run(
        arguments, system, "answers", records, {"entailment": SYSTEMS[system]["entailment"]}, "sentence"
    )
    coverages = [mean([bool(sets["entailment"]) for sets in units] or [1]) for units in results]
    value = auc([not row["spans"] for row in rows], coverages)
    print(f"  {len(rows)} whole RAGTruth answers: AUC {value:.2f}, {seconds:.0f} s", flush=True)


def main():
    benchmarks = {benchmark.__name__: benchmark for benchmark in (claims, refutations, answers)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help=f"a folder with {FILES}")
    parser.add_argument("--work", type=lambda path: Path(path).resolve(), required=True)
    parser.add_argument("--release", type=lambda path: Path(path).resolve(), help="a checkout of an earlier release")
    parser.add_argument("--size", type=int, default=50, help="the most cases of each label from one set")
    parser.add_argument("--systems", choices=SYSTEMS, nargs="+", default=SYSTEMS)
    parser.add_argument("--only", choices=benchmarks, nargs="+", default=benchmarks)
    arguments = parser.parse_args()
    print(
        "Balanced accuracy, AUC, false claims accepted, true claims contradicted and CPU time. * marks a trained set."
    )
    for system in arguments.systems:
        if system != "release" or arguments.release:
            print(system)
            for name in arguments.only:
                benchmarks[name](arguments, system)


if __name__ == "__main__":
    main()
