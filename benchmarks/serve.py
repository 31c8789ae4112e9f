"""16 clients of `attrspec serve` against one batch of the same records, and the latency of one warm request.

    python benchmarks/serve.py [model-free] [entailment] [--scale 0.1]

Both sides are warm, have no cache and write no report. The clients share the server's CPUs.
"""

import argparse
import asyncio
import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from timing import run_spec, write_jsonl

import attrspec

CLIENTS, PER_REQUEST, PASSAGES, ALONE = 16, (1, 16), 2_000, 32
SPECS = {"model-free": ("exact_match", 20_000), "entailment": ("entailment", 256)}
"""The evaluator, and how many records are timed."""

_PLACES = ["harbour", "library", "foundry", "orchard", "clinic", "quarry", "bakery", "museum", "depot", "theatre"]
_GOODS = ["lanterns", "ledgers", "anchors", "saddles", "kettles", "violins", "ladders", "compasses", "blankets"]
_VERBS = ["ordered", "repaired", "sold", "borrowed", "inspected", "shipped"]


def synthetic_data(count, rng):
    """Passages of four sentences, and answers of two: one from a passage, and one that alters a number in it."""

    def sentence(town):
        what = f"{rng.choice(_VERBS)} {rng.randint(2, 900)} {rng.choice(_GOODS)}"
        return f"The {rng.choice(_PLACES)} of {town} {what} in {rng.randint(1850, 2020)}."

    towns = ("".join(rng.choice("bdklmnrst") + rng.choice("aeiou") for _ in range(4)) for _ in range(PASSAGES))
    passages = [[sentence(town.title()) for _ in range(4)] for town in towns]
    pairs = (rng.sample(rng.choice(passages), 2) for _ in range(count))
    outputs = (f"{true} {re.sub('[0-9]+', str(rng.randint(2, 900)), other, count=1)}" for true, other in pairs)
    records = [{"id": f"r{number}", "output": output} for number, output in enumerate(outputs)]
    return [{"text": " ".join(sentences)} for sentences in passages], records


@contextmanager
def served(spec):
    command = [sys.executable, "-m", "attrspec", "serve", spec, "--port", "0", "--no-cache"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield int(re.search(r":(\d+)/", next(line for line in process.stderr if line.startswith("ready")))[1])
        finally:
            process.terminate()


async def post_all(port, records, size, clients):
    """The seconds in all, those of each request, and the lines of the attributions."""
    bodies = [json.dumps(records[start : start + size]).encode() for start in range(0, len(records), size)]
    waiting, seconds, replies = iter(enumerate(bodies)), [], {}

    async def client():
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for number, body in waiting:
            started = time.perf_counter()
            head = b"POST /attribute HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
            writer.write(head + b"Content-Length: %d\r\n\r\n" % len(body) + body)
            head = await reader.readuntil(b"\r\n\r\n")
            assert head.startswith(b"HTTP/1.1 200"), head
            replies[number] = await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
            seconds.append(time.perf_counter() - started)
        writer.close()

    started = time.perf_counter()
    await asyncio.gather(*(client() for _ in range(clients)))
    whole = time.perf_counter() - started
    answers = (answer for _, reply in sorted(replies.items()) for answer in json.loads(reply))
    return whole, seconds, [line for answer in answers for line in answer["attributions"]]


def agreement(lines, expected):
    scores = [
        [{entry["source"]: entry["score"] for entry in line["sets"]["found"]} for line in side]
        for side in (lines, expected)
    ]
    pairs = list(zip(*scores, strict=True))
    gap = max((abs(ours[id] - theirs[id]) for ours, theirs in pairs for id in ours.keys() & theirs.keys()), default=0)
    same = sum(ours.keys() == theirs.keys() for ours, theirs in pairs)
    return f"the CLI's set for {same} of {len(pairs)} units, scores within {gap:.2g}"


def measure(name, scale, folder):
    evaluator, count = SPECS[name]
    passages, records = synthetic_data(int(count * scale) + 2 * ALONE, random.Random(0))
    warmup, alone, records = records[:ALONE], records[ALONE : 2 * ALONE], records[2 * ALONE :]
    write_jsonl(folder / "passages.jsonl", passages)
    write_jsonl(folder / "records.jsonl", records)
    found = {"domain": "docs", "evaluator": evaluator, "relevance": {"function": "bm25", "top": 3}}
    domains = {"docs": {"kind": "external", "path": "passages.jsonl"}}
    spec = {"records": {"path": "records.jsonl"}, "domains": domains, "attributions": {"found": found}}
    seconds, expected = run_spec(folder, spec, folder / "cache")
    print(f"{name}, {len(records)} records\n  `attrspec run`, as a process: {len(records) / seconds:.1f} records/s")

    pipeline = attrspec.compile(folder / "spec.yaml", cache=False)
    pipeline.run(warmup)
    started = time.perf_counter()
    json.dumps([unit.as_json() for unit in pipeline.run(records).units])
    batch = len(records) / (time.perf_counter() - started)
    print(f"  one warm batch: {batch:.1f} records/s")

    for size in PER_REQUEST:
        # A new server for each, because a server keeps in-memory caches of the texts that it has seen.
        with served(folder / "spec.yaml") as port:
            asyncio.run(post_all(port, warmup, size, CLIENTS))
            seconds, _, lines = asyncio.run(post_all(port, records, size, CLIENTS))
            rate = len(records) / seconds
            print(f"  {CLIENTS} clients, {size} a request: {rate:.1f} records/s, {rate / batch:.0%} of the batch's")
            print(f"    {agreement(lines, expected)}")
            if size == 1:
                _, each, _ = asyncio.run(post_all(port, alone, 1, 1))
                median, worst = 1000 * statistics.median(each), 1000 * max(each)
                print(f"  one warm request: median {median:.1f} ms, worst {worst:.1f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("specs", nargs="*", default=list(SPECS))
    parser.add_argument("--scale", type=float, default=1, help="a multiplier for the number of records")
    arguments = parser.parse_args()
    for name in arguments.specs:
        with tempfile.TemporaryDirectory() as folder:
            measure(name, arguments.scale, Path(folder))


if __name__ == "__main__":
    main()
