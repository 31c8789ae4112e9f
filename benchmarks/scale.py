"""Runs that need no model, on up to a million passages of generated text whose words follow Zipf's law."""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np
from timing import ATTRSPEC, metered

VOCABULARY, PASSAGE_WORDS, QUERY_WORDS = 500_000, 100, 16
COMPOSITE = "bm25 * (0.8 + 0.2 * recency(source.date, half_life=365d))"


def passages(count, seed=0):
    """Frequent words are short, a sentence has 20 words, and one word in a thousand has an accent."""
    random, ranks = np.random.default_rng(0), np.arange(VOCABULARY)
    letters = "".join(random.choice(list("eeettaaooiinnsshrdlcumwfgypbvk"), 16 * VOCABULARY))
    sizes = (2.5 + np.log10(ranks + 1) * 1.2 + random.integers(0, 2, VOCABULARY)).astype(int)
    accents = (ranks > 1000) & (ranks % 400 == 0)
    words = np.array([letters[16 * n : 16 * n + sizes[n]] + "é" * int(accents[n]) for n in ranks], object)
    shares, random = np.cumsum(1 / (ranks + 2.7) ** 1.1), np.random.default_rng(seed + 1)
    for first in range(0, count, 10_000):
        drawn = shares.searchsorted(random.random((min(10_000, count - first), PASSAGE_WORDS // 20, 20)) * shares[-1])
        for sentences in words[drawn].tolist():
            yield " ".join(f"{' '.join(sentence).capitalize()}." for sentence in sentences)


def write(path, rows):
    with path.open("w") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)


def corpus(folder, count):
    """Write the corpus, and return every tenth passage."""
    sample, days = [], [str(np.datetime64("2015-01-01") + day) for day in range(3650)]

    def rows():
        for number, text in enumerate(passages(count)):
            sample.extend([text] * (number % 10 == 0))
            yield {"id": f"p{number}", "text": text, "date": days[number * 7 % len(days)]}

    write(folder / "docs.jsonl", rows())
    print(f"{count:,} passages, {(folder / 'docs.jsonl').stat().st_size / 1e6:.1f} MB")
    return sample


def quotes(sample, count):
    return [" ".join(sample[n % len(sample)].split()[20 : 20 + QUERY_WORDS]) for n in range(count)]


def prepare(folder, outputs, units="output", function=None):
    found = {"domain": "docs", "evaluator": "exact_match"}
    spec = {
        "use_case": "custom" if units == "window" else "question_answering",
        "records": {"path": "records.jsonl"},
        "domains": {"docs": {"kind": "external", "path": "docs.jsonl"}},
        "units": units,
        "attributions": {"found": found | ({"relevance": {"function": function, "top": 5}} if function else {})},
        "require": ["coverage(found) >= 0.4"],
    }
    (folder / "spec.yaml").write_text(json.dumps(spec))
    write(folder / "records.jsonl", ({"output": output, "time": "2025-01-01"} for output in outputs))
    return folder / "spec.yaml"


def command(spec):
    """`attrspec run`, which must pass."""
    return metered([ATTRSPEC, "run", spec, "--out", spec.parent / "out"], spec.parent / "cache")[0]


def index(folder):
    """Building BM25 over a million passages, and using it again."""
    sample = corpus(folder, 1_000_000)
    for function in ("bm25", COMPOSITE):
        spec = prepare(folder, quotes(sample, 1), function=function)
        print(f"  {function}\n    first run: {command(spec)}\n    second run: {command(spec)}")
        print(f"    200 records: {command(prepare(folder, quotes(sample, 200), function=function))}")
    print(f"  the cache contains {sum(file.stat().st_size for file in folder.glob('cache/indexes/*/*')) / 1e6:.0f} MB")


def windows(folder):
    """Exact match of 8-word windows over 200 MB of text. Half of the outputs are passages of it, and half are new."""
    sample = corpus(folder, 305_000)
    outputs = [text for pair in zip(sample, passages(1000, seed=1), strict=False) for text in pair]
    print(f"  first run: {command(prepare(folder, outputs[:1], 'window'))}")
    print(f"  second run: {command(prepare(folder, outputs[:1], 'window'))}")
    used, count = command(prepare(folder, outputs, "window")), len(outputs) * (PASSAGE_WORDS - 7)
    print(f"  {count:,} windows: {used}; {count / used.seconds:,.0f} a second ({count / used.cpu:,.0f} by CPU time)")


def records(folder):
    """Ten times the records, twice."""
    sample, before = corpus(folder, 1000), None
    for count in (2000, 20_000, 200_000):
        used = command(prepare(folder, quotes(sample, count), function="bm25"))
        ratios = "; {:.1f} times the time, {:.1f} the CPU time, {:.2f} the memory"
        print(f"  {count:,} records: {used}" + (ratios.format(*np.divide(used, before)) if before else ""))
        before = used


def main():
    parts = {part.__name__: part for part in (index, windows, records)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=f"some of {', '.join(parts)}; by default, all")
    for name in parser.parse_args().parts:
        with tempfile.TemporaryDirectory() as scratch:
            print(f"{name}: ", end="")
            parts[name](Path(scratch))


if __name__ == "__main__":
    main()
