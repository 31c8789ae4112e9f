"""What a result costs to write, and how memory grows with the records when oracles and reruns read them again."""

import argparse
import json
import tempfile
from pathlib import Path

from scale import command, corpus, cpu_seconds, prepare, quotes

import attrspec
from attrspec.cli.terminal import result_lines

RECORDS = 20_000


def time_output(folder, sample):
    pipeline = attrspec.compile(prepare(folder, quotes(sample, RECORDS), function="bm25"), cache=False)
    result = pipeline.run()
    works = {
        "the units alone": lambda: sum(1 for _ in pipeline.stream()),
        "with properties and findings": pipeline.run,
        "saving": lambda: result.save(folder / "out"),
        "the terminal": lambda: list(result_lines(result, 25)),
    }
    for name, work in works.items():
        print(f"  {name}: {min(cpu_seconds(work) for _ in range(3)) / RECORDS * 1e6:.0f} µs of CPU a record")


def measure_memory(folder, sample):
    for count in (RECORDS // 10, RECORDS):
        path = prepare(folder, quotes(sample, count), function="bm25")
        spec = json.loads(path.read_text())
        spec["attributions"]["found"]["oracle"] = {"kind": "exact_match", "ignore_case": True}
        path.write_text(json.dumps(spec | {"require": ["recall(found) >= 0.5", "instability(found) <= 0.1"]}))
        print(f"  {count:,} records, with an oracle and reruns: {command(path)}")


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        passages = corpus(Path(scratch), 1000)
        time_output(Path(scratch), passages)
        measure_memory(Path(scratch), passages)
