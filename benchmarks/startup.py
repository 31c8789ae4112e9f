"""`attrspec check` as a whole process, beside the import of the libraries that it is built on."""

import argparse
import compileall
import statistics
import sys
import tempfile
from pathlib import Path

from timing import ATTRSPEC, timed

import attrspec

ROUNDS = 21
SPECS = sorted((Path(__file__).parent.parent / "specs").glob("*/spec.yaml"))


def main():
    argparse.ArgumentParser(description=__doc__).parse_args()
    # As an installed package has it.
    compileall.compile_dir(Path(attrspec.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for number in range(100):
            # Each copy gets distinct expressions, so that no parse is shared.
            text = SPECS[number % len(SPECS)].read_text().replace(") >= 0.", f") >= 0.0{number}")
            text = text.replace(") <= 0.", f") <= 0.0{number}").replace(
                "function: bm25", f"function: 0.9{number} * bm25"
            )
            (folder / f"{number}.yaml").write_text(text)
            (folder / f"{number}.attr").write_text(attrspec.convert(folder / f"{number}.yaml", "dsl"))
        sample = [spec.parent.name for spec in SPECS].index("question_answering")
        commands = {
            "import pydantic, lark, yaml": [sys.executable, "-c", "import pydantic, lark, yaml"],
            "check, 1 YAML spec": [ATTRSPEC, "check", folder / f"{sample}.yaml"],
            "check, 100 YAML specs": [ATTRSPEC, "check", *folder.glob("*.yaml")],
            "check, 1 DSL spec": [ATTRSPEC, "check", folder / f"{sample}.attr"],
            "check, 100 DSL specs": [ATTRSPEC, "check", *folder.glob("*.attr")],
        }
        rounds = [[timed(command)[0] for command in commands.values()] for _ in range(ROUNDS)]
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    for name, seconds in zip(commands, medians, strict=True):
        print(f"{name:30} {seconds:.3f} s  {seconds / medians[0]:.2f} x the import")


if __name__ == "__main__":
    main()
