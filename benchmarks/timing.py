"""Times whole processes."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

ATTRSPEC = str(Path(sys.executable).with_name("attrspec"))


def timed(command, cache=None, allowed=(0,)):
    """The seconds that the command took, and its output."""
    environment = os.environ | ({"ATTRSPEC_CACHE": str(cache)} if cache else {})
    started = time.perf_counter()
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=environment, check=False)
    seconds = time.perf_counter() - started
    if done.returncode not in allowed:
        sys.exit(f"{command[:3]} exited {done.returncode}\n{done.stderr}")
    return seconds, done.stdout


def run_spec(folder, spec, cache):
    """The seconds that `attrspec run` took, and the lines of its attributions."""
    (folder / "spec.yaml").write_text(json.dumps({"use_case": "custom"} | spec))
    seconds, _ = timed([ATTRSPEC, "run", folder / "spec.yaml", "--out", folder / "out"], cache, allowed=(0, 1))
    return seconds, read_jsonl(folder / "out" / "attributions.jsonl")


def read_jsonl(path):
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
