"""Stops runs of real models at random moments, and compares the resumed result with an uninterrupted run."""

import argparse
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import timed

SPECS = Path(__file__).parent.parent / "specs"
COMPARED = ("attributions.jsonl", "outputs.jsonl", "pairs.jsonl", "sources.jsonl", "summary.json")


def command(spec, out):
    return [sys.executable, "-m", "attrspec", "run", spec, "--out", out]


def results(folder):
    return [(folder / name).read_bytes() for name in COMPARED]


def stop(spec, folder, seconds, number):
    """Whether the run was still going after these seconds."""
    environment = os.environ | {"ATTRSPEC_CACHE": str(folder / "cache")}
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "env": environment}
    with subprocess.Popen(command(spec, folder / "out"), **options) as process:
        try:
            process.wait(seconds)
        except subprocess.TimeoutExpired:
            process.send_signal(number)
            return True
    return False


def trial(spec, folder, expected, seconds, kills, rng):
    """Return whether the results matched and no temporary files were left."""
    out, stops, matches = folder / "out", [], True
    for _ in range(kills):
        moment, number = rng.uniform(0, 0.7 * seconds), rng.choice([signal.SIGKILL, signal.SIGINT])
        if not stop(spec, folder, moment, number):
            break
        stops.append(f"{number.name} at {moment:.1f} s")
        matches &= not out.exists() or results(out) == expected
    else:
        timed(command(spec, out), folder / "cache", allowed=(0, 1))
    matches &= results(out) == expected
    left = [str(path.relative_to(folder)) for name in (".*", "tmp*") for path in folder.rglob(name)]
    jobs = json.loads((out / "manifest.json").read_text())["jobs"]
    print(
        f"  {', '.join(stops) or 'no stop'}; then {jobs['computed']} jobs computed and {jobs['cached']} from the cache:"
    )
    print(f"    {'the same bytes' if matches else 'DIFFERENT'}; drafts left: {left or 'none'}", flush=True)
    return matches and not left


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("specs", nargs="*", type=Path, help="default: a corroborative and a retraining sample")
    parser.add_argument("--trials", type=int, default=5)
    parser.add_argument("--kills", type=int, default=3, help="in each trial")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rng, passed = random.Random(arguments.seed), []
    for spec in arguments.specs or [SPECS / name / "spec.yaml" for name in ("question_answering", "memorization")]:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            seconds, _ = timed(command(spec, folder / "out"), folder / "cache", allowed=(0, 1))
            expected = results(folder / "out")
        print(f"{spec}: {seconds:.1f} s uninterrupted", flush=True)
        for _ in range(arguments.trials):
            with tempfile.TemporaryDirectory() as scratch:
                passed.append(trial(spec, Path(scratch), expected, seconds, arguments.kills, rng))
    sys.exit(f"{passed.count(False)} of {len(passed)} trials failed" if not all(passed) else 0)


if __name__ == "__main__":
    main()
