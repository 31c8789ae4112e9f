"""Accuracy and time of `attrspec run` on XQuAD and WiCE, beside the usual script on a sample of each."""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from statistics import mean

from timing import read_jsonl, run_spec, timed, write_jsonl

EVERY = 7
"""The usual script is slow, so both are also timed on every seventh record."""


def spec_for(domain, units, **supported):
    return {
        "use_case": "question_answering",
        "records": {"path": "records.jsonl"},
        "domains": {"sources": domain},
        "units": units,
        "attributions": {"supported": {"domain": "sources", "evaluator": "entailment", **supported}},
    }


def best_sources(lines):
    return [next((entry["source"] for entry in line["sets"]["supported"]), None) for line in lines]


def compare(folder, spec, records, describe, corpus=(), whole=True):
    """`describe` takes records, and the first supporting source of each or None."""

    def ours(label, own, cache):
        write_jsonl(folder / "records.jsonl", own)
        seconds, lines = run_spec(folder, spec, folder / cache)
        print(f"  {label:30} {len(own):5} records {seconds:7.1f} s  {describe(own, best_sources(lines))}", flush=True)

    if whole:
        ours("attrspec", records, "all")
        ours("attrspec, again", records, "all")
    sample = records[::EVERY]
    ours("attrspec, sample", sample, "sample")
    script = Path(__file__).with_name("usual_script.py")
    seconds, printed = timed([sys.executable, script, folder / "records.jsonl", *corpus])
    found = [source if score >= 0.5 else None for score, source in map(json.loads, printed.splitlines())]
    print(
        f"  {'usual script, sample':30} {len(sample):5} records {seconds:7.1f} s  {describe(sample, found)}", flush=True
    )


def xquad(data, folder):
    articles = json.loads((data / "xquad" / "xquad.en.json").read_bytes())["data"]
    paragraphs = [paragraph for article in articles for paragraph in article["paragraphs"]]
    write_jsonl(folder / "corpus.jsonl", [{"id": str(n), "text": own["context"]} for n, own in enumerate(paragraphs)])
    records, swapped = [], []
    for number, paragraph in enumerate(paragraphs):
        answers = [question["answers"][0]["text"] for question in paragraph["qas"]]
        for question, answer in zip(paragraph["qas"], answers, strict=True):
            records.append({"input": question["question"], "output": answer, "gold": str(number)})
            others = [other for other in answers if not set(other.lower().split()) & set(answer.lower().split())]
            swapped += [records[-1] | {"output": other} for other in others[:1]]

    def describe(own, found):
        first = mean(source == record["gold"] for record, source in zip(own, found, strict=True))
        return f"own paragraph first {first:.1%}, any source {mean(source is not None for source in found):.1%}"

    spec = spec_for({"kind": "external", "path": "corpus.jsonl"}, "output", relevance={"function": "bm25", "top": 3})
    print(f"XQuAD English against {len(paragraphs)} paragraphs")
    compare(folder, spec, records, describe, [folder / "corpus.jsonl"])
    print("The same, with another answer from the paragraph; lower is better")
    compare(folder, spec, swapped, describe, [folder / "corpus.jsonl"], whole=False)


def wice(data, folder):
    records = [
        {
            "output": row["claim"],
            "sources": [{"id": "page", "text": "\n".join(row["evidence"])}],
            "gold": row["label"] == "supported",
        }
        for row in read_jsonl(data / "wice" / "dev.jsonl")
    ]

    def describe(own, found):
        pairs = [(record["gold"], source is not None) for record, source in zip(own, found, strict=True)]
        yes, no = (mean(said == gold for gold, said in pairs if gold == label) for label in (True, False))
        return f"balanced accuracy {(yes + no) / 2:.1%} (supported {yes:.1%}, unsupported {no:.1%})"

    print("WiCE dev, each claim against its own page")
    spec = spec_for({"kind": "context", "field": "sources"}, "output")
    compare(folder, spec, records, describe)
    write_jsonl(folder / "records.jsonl", [record for record in records if record["gold"]])
    spec["attributions"]["refuted"] = {"domain": "sources", "evaluator": "contradiction"}
    _, lines = run_spec(folder, spec, folder / "all")
    print(
        f"  supported claims that `contradiction` also fires on: {mean(bool(u['sets']['refuted']) for u in lines):.1%}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="a folder with xquad/xquad.en.json and wice/dev.jsonl")
    parser.add_argument("--only", choices=["xquad", "wice"])
    arguments = parser.parse_args()
    for benchmark in (wice, xquad):
        if arguments.only in (None, benchmark.__name__):
            with tempfile.TemporaryDirectory() as scratch:
                benchmark(arguments.data, Path(scratch))


if __name__ == "__main__":
    main()
