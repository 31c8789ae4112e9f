"""Times the scorers, unit kinds, readers and commands, and ranks the gaps to the baselines.

    cd benchmarks && python -m suite --data DATA

The baselines need bm25s, tantivy, scikit-learn, spacy, sentence-transformers, kronfluence, rapidfuzz, pypdf,
beautifulsoup4 and fpdf2 beside attrspec's `dev` extra, and an environment with ragas.
"""

import argparse
import compileall
import os
import re
import sys
import tempfile
from itertools import product
from pathlib import Path

import attrspec
from suite import interfaces
from suite.cases import CASES
from suite.commands import time_commands
from suite.endpoint import endpoint
from suite.inputs import FILES

SIZES = ("small", "large")


def _arguments():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help=f"a folder with {FILES}")
    parser.add_argument("--only", default="", metavar="PATTERN", help="the cases whose names match it, or `commands`")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=SIZES)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--clock", choices=["seconds", "cpu"], default="seconds", help="`cpu` is for a busy machine")
    parser.add_argument("--ragas", default=sys.executable, metavar="PYTHON", help="the interpreter that has it")
    return parser.parse_args()


def _row(*cells):
    print(
        "|",
        " | ".join(f"{cell:.3g}" if isinstance(cell, float) else str(cell or "") for cell in cells),
        "|",
        flush=True,
    )


def _header(*names):
    print()
    _row(*names)
    _row(*["---"] * len(names))


def _time_case(case, size, folder, arguments):
    """Prints its row, and yields each interface's speed as a multiple of the fastest baseline's."""
    ours = {"CLI": interfaces.command_line(folder), "API": interfaces.in_process(folder, "attrspec")}
    ours["HTTP"] = interfaces.served(folder)
    pythons = {name: arguments.ragas if name == "ragas" else sys.executable for name in case.baselines}
    theirs = {name: interfaces.in_process(folder, name, python) for name, python in pythons.items()}
    times = {name: [getattr(timing, arguments.clock) for timing in both] for name, both in (ours | theirs).items()}
    fastest = min(theirs, key=lambda name: sum(times[name]))
    found = (f"{sum(timing.found for timing in both) / 2:.0%}" for both in (ours["API"], theirs[fastest]))
    cells = [seconds for name in ("CLI", "API", "HTTP") for seconds in times[name]]
    _row(case.name, "{:,} × {:,}".format(*case.sizes[size]), *cells, fastest, *times[fastest], ", ".join(found))
    if interfaces.imports_torch_again(folder):
        print(f"{case.name}: a cached run imports torch")
    for name, (state, title) in product(ours, enumerate(("cold", "warm"))):
        # A script has no cache, so a second command costs it what the first did.
        baseline = min(times[peer][0 if name == "CLI" else state] for peer in theirs)
        yield (
            baseline / max(times[name][state], 1e-6),
            times[name][state] - baseline / 2,
            f"{case.name}, {SIZES[size]}, {name} {title}",
        )


def main():
    arguments, gaps = _arguments(), []
    sizes = [SIZES.index(name) for name in arguments.sizes]
    # As an installed package has it.
    compileall.compile_dir(Path(attrspec.__file__).parent, quiet=1)
    os.environ |= {"ATTRSPEC_ALLOW_HOSTS": "127.0.0.1", "OPENAI_API_KEY": "none"}
    _header(
        "case", "sources × records", "CLI", "again", "API", "warm", "HTTP", "warm", "baseline", "cold", "warm", "found"
    )
    with endpoint() as url:
        for case, size in product((case for case in CASES if re.search(arguments.only, case.name)), sizes):
            with tempfile.TemporaryDirectory() as folder:
                case.write(Path(folder), arguments.data, arguments.seed, size, url)
                gaps += _time_case(case, size, Path(folder), arguments)
    for size in sizes if re.search(arguments.only, "commands") else ():
        _header(f"command, {SIZES[size]}", "CLI", "again", "API")
        with tempfile.TemporaryDirectory() as folder:
            for row in time_commands(Path(folder), arguments.data, arguments.seed, size, arguments.clock):
                _row(*row)
    _header("below twice the baseline's speed", "times its speed", "seconds to gain")
    for ratio, seconds, name in sorted(gaps, key=lambda gap: -gap[1]):
        if ratio < 2:
            _row(name, ratio, seconds)


if __name__ == "__main__":
    main()
