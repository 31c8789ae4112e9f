"""Accuracy and time of `attrspec run` with its default models, beside the usual script."""

import argparse
import json
import math
import sys
import tempfile
from itertools import accumulate
from pathlib import Path
from statistics import mean

import labelled
from labelled import balanced_accuracy
from timing import read_jsonl, run_spec, timed, write_jsonl

from attrspec.text.segmentation import sentences

CONTEXT_SOURCES = {"kind": "context", "field": "sources"}


def attribute(folder, records, domain=CONTEXT_SOURCES, evaluators=("entailment",), **keys):
    """The seconds, and the lines of the attributions."""
    write_jsonl(folder / "records.jsonl", records)
    spec = {
        "records": {"path": "records.jsonl"},
        "domains": {"sources": domain},
        "units": {"kind": "output", "skip": False},
        "attributions": {name: {"domain": "sources", "evaluator": name, **keys} for name in evaluators},
    }
    return run_spec(folder, spec, folder / "cache")


def usual(folder, records, *corpus):
    """The seconds, and each record's best source with its probabilities of entailment and of contradiction."""
    write_jsonl(folder / "usual.jsonl", records)
    seconds, printed = timed(
        [sys.executable, Path(__file__).with_name("usual_script.py"), folder / "usual.jsonl", *corpus]
    )
    return seconds, list(map(json.loads, printed.splitlines()))


def records_of(cases):
    return [{"output": case.claim, "sources": [{"id": "own", "text": case.source}]} for case in cases]


def predicted(lines, name="entailment"):
    return [bool(line["sets"][name]) for line in lines]


def wice(data, folder, every):
    cases = list(labelled.wice(data))
    records, truths = records_of(cases), [case.supports for case in cases]
    seconds, lines = attribute(folder, records)
    print(
        f"WiCE, {len(cases)} claims: {seconds:.1f} s, "
        f"balanced accuracy {balanced_accuracy(truths, predicted(lines)):.1%}"
    )
    print(f"  again from the cache: {attribute(folder, records)[0]:.1f} s")
    precisions, recalls = [], []
    for row, line in zip(read_jsonl(data / "wice" / "dev.jsonl"), lines, strict=True):
        for entry in line["sets"]["entailment"] if row["label"] == "supported" else ():
            starts = [0, *accumulate(len(sentence) + 1 for sentence in row["evidence"])]
            hits = [
                {at for at in range(len(starts) - 1) if starts[at] < b and a < starts[at + 1] - 1}
                for a, b in entry["evidence"]
            ]
            marked = [set(indices) for indices in row["supporting_sentences"] if indices]
            precisions.append(mean(any(hit & gold for gold in marked) for hit in hits))
            recalls.append(max(len(gold & set().union(*hits)) / len(gold) for gold in marked))
    print(f"  evidence against the annotators' sentences: precision {mean(precisions):.1%}, recall {mean(recalls):.1%}")
    _, refuting = attribute(folder, records, evaluators=["contradiction"])
    false = mean(fired for fired, truth in zip(predicted(refuting, "contradiction"), truths, strict=True) if truth)
    print(f"  `contradiction` fires on {false:.1%} of the supported claims", flush=True)
    if every:
        start = usual(folder, [])[0]
        theirs, scores = usual(folder, records[::every])
        chunks = [math.ceil(len(case.source.split()) / 300) for case in cases]
        scaled_seconds = start + (theirs - start) * sum(chunks) / sum(chunks[::every])
        accuracy = balanced_accuracy(truths[::every], [score["entailment"] >= 0.5 for score in scores])
        print(f"  usual script on {len(scores)} claims: {theirs:.0f} s, {accuracy:.1%}")
        print(
            f"  scaled by chunks to all claims: {scaled_seconds:.0f} s, {scaled_seconds / seconds:.1f} times as long",
            flush=True,
        )


def pairs(data, folder, every):
    for name in ("HealthVer", "ExpertQA"):
        cases = list(labelled.SETS[name](data))
        evaluators = {"entailment": [case.supports for case in cases]}
        evaluators |= {"contradiction": [case.refutes for case in cases]} if name == "HealthVer" else {}
        seconds, lines = attribute(folder, records_of(cases), evaluators=evaluators)
        theirs, scores = usual(folder, records_of(cases)) if every else (math.nan, [])
        print(f"{name}, {len(cases)} pairs: {seconds:.0f} s; the plain checkpoint {theirs:.0f} s")
        for kind, truths in evaluators.items():
            plain = balanced_accuracy(truths, [score[kind] >= 0.5 for score in scores]) if scores else math.nan
            print(f"  {kind}: {balanced_accuracy(truths, predicted(lines, kind)):.1%}; plain {plain:.1%}", flush=True)


def xquad(data, folder, every):
    paragraphs = list(labelled.xquad(data))
    write_jsonl(folder / "corpus.jsonl", [{"id": str(n), "text": text} for n, (_, text, _) in enumerate(paragraphs)])
    questions = [
        (str(n), *qa) for n, (title, _, all) in enumerate(paragraphs) if labelled.is_held_out(title) for qa in all
    ]
    domain, relevance = {"kind": "external", "path": "corpus.jsonl"}, {"function": "bm25", "top": 3}
    print(f"XQuAD against {len(paragraphs)} paragraphs")

    def report(label, records, found, seconds):
        first = mean(source == record["gold"] for record, source in zip(records, found, strict=True))
        print(f"  {label:22} {len(records):4} answers {seconds:5.0f} s: own paragraph first {first:.1%}, ", end="")
        print(f"any source {mean(source is not None for source in found):.1%}", flush=True)

    for label, column in (("right", 2), ("swapped", 3)):
        records = [
            {"input": question[1], "output": question[column], "gold": question[0]}
            for question in questions
            if question[column]
        ]
        seconds, lines = attribute(folder, records, domain, relevance=relevance)
        report(
            label,
            records,
            [next((entry["source"] for entry in line["sets"]["entailment"]), None) for line in lines],
            seconds,
        )
        if every:
            seconds, scores = usual(folder, records[::every], folder / "corpus.jsonl")
            found = [score["source"] if score["entailment"] >= 0.5 else None for score in scores]
            report(f"{label}, usual script", records[::every], found, seconds)


def languages(data, folder, every):
    """The first sentence of a translated paragraph, against that paragraph in English and against the next."""
    english = [text for _, text, _ in labelled.xquad(data)]
    for language in ("de", "zh"):
        paragraphs = list(enumerate(labelled.xquad(data, language)))[::5]
        claims = {n: text[slice(*sentences(text)[0])] for n, (_, text, _) in paragraphs}
        records = [{"output": claim, "sources": english[n : n + 2]} for n, claim in claims.items()]
        found = [[entry["source"] for entry in line["sets"]["entailment"]] for line in attribute(folder, records)[1]]
        counts = [sum(id in source_ids for source_ids in found) for id in "12"]
        print(f"{len(found)} in {language}: {counts[0]} supported by their English paragraph, {counts[1]} by the next")


def novel(data, folder, every):
    """Each everyday source is put into the novel, a third of them each at its start, middle and end."""
    book = (data / "book" / "1342-0.txt").read_text("utf-8-sig")
    cases = [case for case in labelled.everyday(data) if case.kind != "unrelated"]
    planted, middle = list(dict.fromkeys(case.source for case in cases)), book.index("\n\n", len(book) // 2)
    halves = iter([book[:middle], book[middle:], ""])
    paragraphs = [text for place in range(3) for text in (*planted[place::3], next(halves))]
    (folder / "novel.txt").write_text("\n\n".join(paragraphs), "utf-8")
    (folder / "book.txt").write_text(book, "utf-8")
    _, alone = attribute(folder, records_of(cases))
    both, records = ["entailment", "contradiction"], [{"output": case.claim} for case in cases]
    seconds, within = attribute(folder, records, {"kind": "external", "path": "novel.txt"})
    _, without = attribute(folder, records, {"kind": "external", "path": "book.txt"}, both)
    print(f"{len(cases)} everyday claims against the whole novel: {seconds:.0f} s")
    for kind in ("supports", "refutes", "neither"):
        indices = [at for at, case in enumerate(cases) if case.kind == kind]
        counts = [sum(predicted(lines)[at] for at in indices) for lines in (alone, within)]
        print(
            f"  {kind:9} of {len(indices)}, supported by the source alone: {counts[0]}; within the novel: {counts[1]}"
        )
    print(
        "  by the novel without their sources:",
        *(f"{name} {sum(predicted(without, name))}" for name in both),
        flush=True,
    )


def drift(data, folder, every):
    """Half of WiCE's pages, with 1,500 words of the novel before them and as many after."""
    words, cases = (data / "book" / "1342-0.txt").read_text("utf-8-sig").split(), list(labelled.wice(data))[::2]

    def filler(at):
        return " ".join(words[2000 + 600 * at :][:1500])

    padded = [case._replace(source=f"{filler(n)}\n\n{case.source}\n\n{filler(n + 3)}") for n, case in enumerate(cases)]
    before, after = (predicted(attribute(folder, records_of(version))[1]) for version in (cases, padded))
    changes = list(zip(before, after, strict=True))
    print(f"WiCE with irrelevant text added: of {len(cases)} verdicts, ", end="")
    print(f"{changes.count((False, True))} turn to supported and {changes.count((True, False))} to unsupported")


def main():
    benchmarks = {benchmark.__name__: benchmark for benchmark in (wice, pairs, xquad, languages, novel, drift)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help=f"a folder with book/1342-0.txt, {labelled.FILES}")
    parser.add_argument("--only", choices=benchmarks, nargs="+", default=benchmarks)
    parser.add_argument("--every", type=int, default=7, help="the usual script reads every nth long record; 0 for none")
    arguments = parser.parse_args()
    for name in arguments.only:
        with tempfile.TemporaryDirectory() as scratch:
            benchmarks[name](arguments.data, Path(scratch), arguments.every)


if __name__ == "__main__":
    main()
