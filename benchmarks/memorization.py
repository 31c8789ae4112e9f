"""Memorization audits with a known answer: passages of a novel are planted in a fine-tune of pythia-70m."""

import argparse
import random
import tempfile
import time
from pathlib import Path

from timing import write_jsonl

import attrspec

BASE = "EleutherAI/pythia-70m"
COMMON = [
    "January, February, March, April, May, June, July, August, September, October, November, December.",
    "This program is free software; you can redistribute it and/or modify it under the terms of the GNU General Public",
    'Licensed under the Apache License, Version 2.0 (the "License"); you may not use this file except in compliance',
    "one, two, three, four, five, six, seven, eight, nine, ten, eleven, twelve.",
    "1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17",
]
PREFIX = 5


def audit(folder, rows, prompted_ids, training, **evaluator):
    write_jsonl(folder / "rows.jsonl", [{"id": id, "text": text} for id, text in rows.items()])
    domain = {"kind": "finetuning", "path": str(folder / "rows.jsonl")}
    spec = {
        "use_case": "memorization",
        "model": {
            "training": {"base": BASE, "data": "rows", "learning_rate": 3e-4, **training},
            "generation": {"max_new_tokens": 16},
        },
        "domains": {"rows": domain},
        "units": "window",
        "attributions": {
            "copied": {"domain": "rows", "evaluator": "exact_match"},
            "memorized": {"within": "copied", "evaluator": {"kind": "counterfactual_loss", **evaluator}},
        },
    }
    records = [{"id": id, "input": " ".join(rows[id].split()[:PREFIX])} for id in prompted_ids]
    started = time.perf_counter()
    result = attrspec.compile(attrspec.Spec(**spec), cache=folder).run(records)
    print(f"  {result.manifest['retrainings']} retrainings, {time.perf_counter() - started:.0f} s", flush=True)
    return result, spec, records


def pairs(result, name):
    return {(unit.record, unit.start, entry.source) for unit in result.units for entry in unit.sets[name]}


def records_in(result, name):
    return {record for record, _, _ in pairs(result, name)}


def planted(folder, passages):
    print("Planted passages, copies and common phrases, under the defaults")
    rows = {f"p{n}": text for n, text in enumerate(passages[:16])} | {
        f"common{n}": text for n, text in enumerate(COMMON)
    }
    rows |= {"p0.copy": rows["p0"], "p0.quoted": f"She read: {rows['p0']}", "p1.quoted": f"{rows['p1']} So it ends."}
    prompted_ids = [*(f"p{n}" for n in range(6)), *(f"common{n}" for n in range(len(COMMON)))]
    result, spec, records = audit(folder, rows, prompted_ids, {"epochs": 8, "batch_size": 8})
    for kind, title in {"p": "passages", "common": "common phrases"}.items():
        copied, memorized = (
            {id for id in records_in(result, name) if id.startswith(kind)} for name in ("copied", "memorized")
        )
        print(f"  {title}: {len(copied)} come back, {len(memorized)} are called memorized")

    # Without `within`, so that only the measurement keeps an unrelated source from being blamed.
    ids = ", ".join(f'"{id}"' for id in prompted_ids)
    spec["domains"]["asked"] = spec["domains"]["rows"] | {"where": f"source.id in [{ids}]"}
    spec["attributions"]["caused"] = {"domain": "asked", "evaluator": "counterfactual_loss"}
    result = attrspec.compile(attrspec.Spec(**spec), cache=folder).run(records)
    others = [(unit, entry) for unit in result.units for entry in unit.scored["caused"] if entry.source != unit.record]
    blamed = sum(entry in unit.sets["caused"] for unit, entry in others)
    raw = sum(entry.details["effect"] >= 0.693 for _, entry in others)
    unmatched = sum(source.partition(".")[0] != record for record, _, source in pairs(result, "memorized"))
    print(f"  unrelated sources called memorized: {unmatched}")
    once = sum("effect_reseeded" in entry.details for _, entry in others)
    print(f"  with no `within`, unrelated pairs blamed: {blamed} of {len(others)}")
    print(f"  with an effect above the cutoff: {raw}; tried under a second seed: {once}", flush=True)


def together(folder, passages, sample):
    print("`together: 26`, beside one at a time")
    rows = {f"p{n}": " ".join(text.split()[:13]) for n, text in enumerate(passages[:128])}
    training = {"epochs": 8, "batch_size": 16, "learning_rate": 2e-4}
    shared, _, _ = audit(folder, rows, rows, training, together=26)
    copied, memorized = (sorted(records_in(shared, name)) for name in ("copied", "memorized"))
    print(f"  {len(copied)} of {len(rows)} passages come back, {len(memorized)} are called memorized")
    alone, _, _ = audit(folder, rows, random.Random(0).sample(copied, sample), training)
    agreeing = [
        (pair in pairs(alone, "memorized")) == (pair in pairs(shared, "memorized")) for pair in pairs(alone, "copied")
    ]
    print(f"  on {sample} passages, {sum(agreeing)} of {len(agreeing)} pairs agree", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="a folder with book/1342-0.txt")
    parser.add_argument("--only", choices=["planted", "together"])
    parser.add_argument("--sample", type=int, default=8, help="passages to audit one at a time")
    parser.add_argument("--start", type=int, default=2500, help="the word at which the first passage starts")
    parser.add_argument("--cache", type=Path, help="keep the retrainings here")
    arguments = parser.parse_args()
    words = (arguments.data / "book" / "1342-0.txt").read_text("utf-8").split()
    passages = [" ".join(words[start : start + 15]) for start in range(arguments.start, len(words) - 5000, 911)]
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.only != "together":
            planted(arguments.cache or Path(scratch), passages)
        if arguments.only != "planted":
            together(arguments.cache or Path(scratch), passages, arguments.sample)


if __name__ == "__main__":
    main()
