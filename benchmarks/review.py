"""`attrspec --help`, `diff` and `explain` as whole processes, beside `check` of the same specs."""

import argparse
import compileall
import os
import statistics
import subprocess
import tempfile
from pathlib import Path

from timing import ATTRSPEC, timed

import attrspec

ROUNDS = 21
SAMPLE = Path(__file__).parent.parent / "specs/fact_checking/spec.yaml"
COMMANDS = [
    "check old.yaml",
    "--help",
    "explain old.yaml",
    "explain lossy-filter",
    "check old.yaml new.yaml",
    "diff old.yaml new.yaml",
    "diff main:old.yaml new.yaml",
    "diff --against main",
    "diff strict.yaml loose.yaml",
]


def alternatives(bound):
    """Return a spec with 100 sets, and 100 requirements that each have an `or`."""
    sets = "".join(f"  s{n}: {{domain: d, evaluator: {{kind: labels, path: {n}.csv}}}}\n" for n in range(100))
    require = "".join(f"  - coverage(s{n}) >= {bound} or count(s{n}) >= 50\n" for n in range(100))
    head = "use_case: question_answering\ndomains: {d: {kind: external, field: sources}}\n"
    return f"{head}attributions:\n{sets}require:\n{require}"


def main():
    argparse.ArgumentParser(description=__doc__).parse_args()
    # As an installed package has it.
    compileall.compile_dir(Path(attrspec.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        text = SAMPLE.read_text()
        Path("old.yaml").write_text(text)
        Path("new.yaml").write_text(text.replace("top: 3", "top: 2").replace(">= 0.4", ">= 0.5"))
        Path("strict.yaml").write_text(alternatives(0.8))
        Path("loose.yaml").write_text(alternatives(0.7))
        for command in ("init -b main", "add .", "-c user.name=b -c user.email=b@example.com commit -m Add"):
            subprocess.run(["git", *command.split()], check=True, capture_output=True)
        rounds = [
            [timed([ATTRSPEC, *command.split()], allowed=(0, 1))[0] for command in COMMANDS] for _ in range(ROUNDS)
        ]
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    for command, seconds in zip(COMMANDS, medians, strict=True):
        print(f"{command:30} {seconds:.3f} s  {seconds / medians[0]:.2f} x the first")


if __name__ == "__main__":
    main()
