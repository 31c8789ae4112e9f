"""Precision and recall beside scikit-learn's on HealthVer, and the citation properties beside a plain loop on ALCE."""

import argparse
import csv
import json
import re
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from sklearn.metrics import precision_score, recall_score
from timing import write_jsonl

import attrspec

NLI = {"kind": "entailment", "model": "cross-encoder/nli-MiniLM2-L6-H768"}


def run(records, units, require, **found):
    domains = {"own": {"kind": "external", "field": "sources"}}
    sets = {"found": {"domain": "own", **found}}
    spec = attrspec.Spec(use_case="custom", domains=domains, units=units, attributions=sets, require=require)
    return attrspec.compile(spec).run(records)


def healthver(data, folder, claims):
    by_claim = defaultdict(list)
    with (data / "healthver/healthver_dev.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            by_claim[row["claim"]].append(row)
    chosen = dict(enumerate(list(by_claim.values())[:claims]))
    records = [
        {"id": id, "output": rows[0]["claim"], "sources": [{"id": row["id"], "text": row["evidence"]} for row in rows]}
        for id, rows in chosen.items()
    ]
    labels = [
        {"record": id, "source": row["id"], "label": row["label"] == "Supports"}
        for id, rows in chosen.items()
        for row in rows
    ]
    write_jsonl(folder / "labels.jsonl", labels)
    result = run(
        records,
        {"kind": "output", "skip": False},
        ["precision(found) >= 0.5", "recall(found) >= 0.5"],
        evaluator=NLI,
        relevance={"function": "bm25", "top": 3},
        oracle={"kind": "labels", "path": str(folder / "labels.jsonl")},
    )
    in_set = {source for unit in result.units for source in unit.sources(["found"])}
    columns = [label["label"] for label in labels], [label["source"] in in_set for label in labels]
    print(f"HealthVer, {len(records)} claims, {len(labels)} pairs, {len(in_set)} in the set")
    for line, reference in zip(result.requirements, (precision_score, recall_score), strict=True):
        print(f"  {line.text}: {line.value:.6f}, interval {line.interval}; scikit-learn {reference(*columns):.6f}")


def alce(data):
    files = sorted(data.glob("alce/*.json"))
    demos = [demo for file in files for demo in json.loads(file.read_text("utf-8"))["demos"]]
    records = [
        {"input": demo["question"], "output": demo["answer"], "sources": [doc["text"] for doc in demo["docs"]]}
        for demo in demos
    ]
    require = ["citation_recall(found) >= 0.5", "citation_precision(found) >= 0.5"]
    result = run(records, "sentence", require, evaluator="cited", oracle=NLI)

    def entails(unit, texts):
        given = [{"start": unit.start, "end": unit.end, "claim": unit.claim}]
        record = {"output": unit.output, "units": given, "sources": ["\n\n".join(texts)]}
        return bool(texts and run([record], "given", [], evaluator=NLI).units[0].sets["found"])

    recalls, precisions, several = [], [], 0
    for id, record in enumerate(records, 1):
        supported, precise = [], []
        for unit in (unit for unit in result.units if unit.record == str(id)):
            texts = [record["sources"][int(n) - 1] for n in dict.fromkeys(re.findall(r"\[(\d+)\]", unit.text))]
            supported.append(entails(unit, texts))
            several += len(texts) > 1
            for at, text in enumerate(texts):
                others = texts[:at] + texts[at + 1 :]
                precise.append(supported[-1] and (entails(unit, [text]) or not entails(unit, others)))
        recalls.append(fmean(supported))
        precisions.append(fmean(precise or [0]))
    print(f"ALCE, {len(records)} answers, {len(result.units)} sentences, {several} with several citations")
    for line, reference in zip(result.requirements, (recalls, precisions), strict=True):
        print(f"  {line.text}: {line.value:.6f}; by the definition {fmean(reference):.6f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="a folder with healthver/ and alce/")
    parser.add_argument("--claims", type=int, default=100)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        healthver(arguments.data, Path(folder), arguments.claims)
    alce(arguments.data)


if __name__ == "__main__":
    main()
