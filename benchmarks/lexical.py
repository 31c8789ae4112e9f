"""Runs that need no model, small and large, through the CLI and the API, beside a plain script's time."""

import argparse
import re
import tempfile
import time
from pathlib import Path

from rank_bm25 import BM25Okapi
from timing import run_spec, write_jsonl

import attrspec


def plain_bm25(sources, outputs):
    index = BM25Okapi([re.findall(r"\w+", text.lower()) for text in sources])
    tops = (index.get_top_n(re.findall(r"\w+", output.lower()), sources, 5) for output in outputs)
    return sum(any(output in text for text in top) for output, top in zip(outputs, tops, strict=True))


def plain_windows(sources, outputs):
    windows = [" ".join(words[i : i + 8]) for words in map(str.split, outputs) for i in range(len(words) - 7)]
    return sum(bool([text for text in sources if window in text]) for window in windows)


def measure(title, sources, outputs, plain, units, **found):
    spec = {
        "records": {"path": "records.jsonl"},
        "domains": {"docs": {"kind": "external", "path": "docs.jsonl"}},
        "units": units,
        "attributions": {"found": {"domain": "docs", "evaluator": "exact_match", **found}},
    }
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_jsonl(folder / "docs.jsonl", sources)
        write_jsonl(folder / "records.jsonl", [{"output": output} for output in outputs])
        command, lines = run_spec(folder, spec, folder)
        pipeline = attrspec.compile(folder / "spec.yaml")
        started = time.perf_counter()
        pipeline.run()
        middle = time.perf_counter()
        expected = plain(sources, outputs)
        ended = time.perf_counter()
    print(
        f"{title}, {len(sources)} sources, {len(lines)} units: CLI {command:.2f} s, API {middle - started:.2f} s, "
        f"plain {ended - middle:.2f} s; units found {sum(bool(line['sets']['found']) for line in lines)} and {expected}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--data", type=Path, required=True, help="a folder with book/1342-0.txt and wikitext2/valid.txt"
    )
    data = parser.parse_args().data
    words = [
        word for name in ("book/1342-0.txt", "wikitext2/valid.txt") for word in (data / name).read_text("utf-8").split()
    ]
    for count, records in ((200, 20), (20_000, 500)):
        sources = [" ".join(words[16 * n : 16 * n + 48]) for n in range(count)]
        outputs = [" ".join(text.split()[5:30]) for text in sources[:: count // records]]
        measure("bm25 top 5", sources, outputs, plain_bm25, "output", relevance={"function": "bm25", "top": 5})
        measure("8-word windows", sources, outputs, plain_windows, "window")


if __name__ == "__main__":
    main()
