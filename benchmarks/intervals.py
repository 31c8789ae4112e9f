"""How often a 95% interval contains the true value, in whole runs on synthetic records whose truth is known."""

import argparse
import csv
import json
import random
import tempfile
from pathlib import Path
from statistics import fmean

import attrspec
from attrspec.data.tables.delimited import unescape_cell

RECORDS, SOURCES = 80, 8
PROPERTIES = ("precision", "recall", "valid_coverage")
# How the pairs are judged, how many, the chance that the evaluator is right, and whether a record's pairs err together.
CASES = [
    ("sample", 10, 0.8, False),
    ("sample", 40, 0.98, False),
    ("sample", 200, 0.95, True),
    ("labelled pairs", 40, 0.8, True),
    ("labelled pairs", 300, 0.95, False),
    ("table for people", 60, 0.9, True),
    ("labelled records", 5, 0.7, True),
    ("labelled records", 30, 0.95, True),
]


def population(rng, accuracy, correlated):
    """For each record and source: whether the set contains the pair, and whether it is valid."""
    records = []
    for _ in range(RECORDS):
        set_size, record_draw = rng.randint(1, 5), rng.random()
        wrong = [(record_draw if correlated else rng.random()) > accuracy for _ in range(SOURCES)]
        records.append([(at < set_size, (at < set_size) != wrong[at]) for at in rng.sample(range(SOURCES), SOURCES)])
    return records


def truth(records):
    pairs = [pair for record in records for pair in record]
    hits = pairs.count((True, True))
    covered = fmean((True, True) in record for record in records)
    return hits / sum(in_set for in_set, _ in pairs), hits / sum(valid for _, valid in pairs), covered


def table(path, labels, **columns):
    rows = ({"record": record + 1, "source": source + 1, "label": label} for record, source, label in labels)
    path.write_text("".join(json.dumps(row | columns) + "\n" for row in rows))
    return {"kind": "labels", "path": str(path)}


def pipeline(evaluator, oracle, cutoff, properties):
    found = {"domain": "own", "evaluator": evaluator, "cutoff": cutoff, "oracle": oracle}
    spec = attrspec.Spec(
        use_case="custom",
        domains={"own": {"kind": "external", "field": "sources"}},
        units={"kind": "window"},
        attributions={"found": found},
        require=[f"{name}(found) >= 0.5" for name in properties],
    )
    return attrspec.compile(spec, cache=False)


def filled_in(path):
    with path.open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    path.unlink()
    for row in rows:
        row |= {key: unescape_cell(row[key]) for key in ("record", "source")} | {"label": row["source_text"] != "other"}
    path.with_suffix(".json").write_text(json.dumps(rows))
    return {"kind": "labels", "path": str(path.with_suffix(".json"))}


def trial(folder, seed, how, size, accuracy, correlated):
    rng = random.Random(seed)
    records = population(rng, accuracy, correlated)
    rows = [{"output": "true", "sources": ["true" if valid else "other" for _, valid in record]} for record in records]
    pairs = [(record, source, *pair) for record, sources in enumerate(records) for source, pair in enumerate(sources)]
    # A valid pair tends to score higher. With `valid_coverage` a sample takes whole units, so half go without.
    scores = [(*pair[:2], 0.5 + 0.25 * (pair[3] + rng.random())) for pair in pairs if pair[2]]
    evaluator, properties = table(folder / "set.jsonl", scores), PROPERTIES[: 2 + seed % 2]
    oracle = {"kind": "exact_match", "sample": size, "seed": seed}
    if how == "table for people":
        # It is drawn under another cutoff than the one that it is used with.
        pipeline(evaluator, oracle, 0.9, properties).write_sample(folder / "sample.csv", size, rows, seed=seed)
        oracle = filled_in(folder / "sample.csv")
    elif how != "sample":
        # The records are in random order already.
        chosen = rng.sample(pairs, size) if how == "labelled pairs" else pairs[: size * SOURCES]
        labels = [(record, source, valid) for record, source, _, valid in chosen]
        oracle = table(folder / "labels.jsonl", labels, stands_for=len(pairs) / len(chosen))
    lines = pipeline(evaluator, oracle, 0.5, properties).run(rows).requirements
    for name, line, true in zip(PROPERTIES, lines, truth(records), strict=False):
        if line.value is not None:
            low, high = line.interval or (line.value, line.value)
            yield name, low - 1e-9 <= true <= high + 1e-9, high - low


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=500)
    trials = parser.parse_args().trials
    with tempfile.TemporaryDirectory() as folder:
        for case in CASES:
            found = [outcome for seed in range(trials) for outcome in trial(Path(folder), seed, *case)]
            cells = []
            for name in PROPERTIES:
                covered, widths = zip(*(outcome[1:] for outcome in found if outcome[0] == name), strict=True)
                cells.append(f"{name} {fmean(covered):.1%} of {len(covered)} (width {fmean(widths):.2f})")
            print(*case, *cells, sep=" | ", flush=True)


if __name__ == "__main__":
    main()
