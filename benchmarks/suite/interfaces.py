"""Runs a case through each interface, and through its baselines."""

import http.client
import json
import os
import re
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import psutil
from timing import ATTRSPEC, metered, read_jsonl

RUN = [ATTRSPEC, "run", "spec.yaml", "--out", "out"]
RECORDS_A_REQUEST = 256


class Timing(NamedTuple):
    seconds: float
    cpu: float
    found: float | None = None
    """The share of records whose first source is the one that they were made from."""


def _found(folder, file, sources):
    return mean(
        source_ids[:1] == [record["truth"]]
        for record, source_ids in zip(read_jsonl(folder / file), sources, strict=True)
    )


def _by_record(folder, file, lines):
    found = defaultdict(list)
    for line in lines:
        found[line["record"]] += [entry["source"] for entry in line["sets"]["found"]]
    return _found(folder, file, [found[record["id"]] for record in read_jsonl(folder / file)])


def command_line(folder):
    """With an empty cache, and again."""
    timings = []
    for _ in range(2):
        used, _ = metered(RUN, folder / "cache", (0, 1), folder)
        found = _by_record(folder, "first.jsonl", read_jsonl(folder / "out/attributions.jsonl"))
        timings.append(Timing(used.seconds, used.cpu, found))
    return timings


def imports_torch_again(folder):
    environment = os.environ | {"ATTRSPEC_CACHE": str(folder / "cache"), "PYTHONPROFILEIMPORTTIME": "1"}
    imports = subprocess.run(RUN, cwd=folder, env=environment, capture_output=True, text=True, check=False).stderr
    return bool(re.search(r"(?m)\| +torch$", imports))


def in_process(folder, name, python=sys.executable):
    """A process that answers the first records, and what the second add to it."""
    whole, output = metered([python, "-m", "suite.in_process", name, folder], folder=Path(__file__).parent.parent)
    first, second, seconds, cpu = json.loads(output.splitlines()[-1])
    return [
        Timing(whole.seconds - seconds, whole.cpu - cpu, _found(folder, "first.jsonl", first)),
        Timing(seconds, cpu, _found(folder, "second.jsonl", second)),
    ]


def served(folder):
    """From the server's start to the answers, and for other records after that. The CPU time is the server's."""
    command, timings = [ATTRSPEC, "serve", "spec.yaml", "--port", "0"], []
    environment, wall, cpu = os.environ | {"ATTRSPEC_CACHE": str(folder / "http-cache")}, time.perf_counter(), 0
    with psutil.Popen(command, cwd=folder, env=environment, stderr=subprocess.PIPE, text=True) as server:
        try:
            port = re.search(r":(\d+)/", next(line for line in server.stderr if line.startswith("ready")))[1]
            for file in ("first.jsonl", "second.jsonl"):
                lines = list(_post(int(port), read_jsonl(folder / file)))
                seconds, used = time.perf_counter() - wall, sum(server.cpu_times()[:2])
                timings.append(Timing(seconds, used - cpu, _by_record(folder, file, lines)))
                wall, cpu = time.perf_counter(), used
        finally:
            server.terminate()
    return timings


def _post(port, records):
    connection = http.client.HTTPConnection("127.0.0.1", port)
    for start in range(0, len(records), RECORDS_A_REQUEST):
        body = json.dumps(records[start : start + RECORDS_A_REQUEST])
        connection.request("POST", "/attribute", body, {"Content-Type": "application/json"})
        reply = connection.getresponse()
        assert reply.status == 200, reply.read()
        yield from (line for answer in json.load(reply) for line in answer["attributions"])
    connection.close()
