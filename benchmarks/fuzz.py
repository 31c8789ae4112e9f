"""Fuzzes a parser with atheris, and keeps each input that crashes it or is slow.

    python benchmarks/fuzz.py yaml|dsl|markers FOLDER [SECONDS]

FOLDER gets the corpus, which a later run resumes from, and a file for each kind of failure.
"""

import argparse
import random
import re
import sys
import time
import traceback
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["attrspec"], enable_loader_override=False):
    import attrspec.api
    import attrspec.syntax.dsl_reader
    import attrspec.syntax.yaml_reader
    from attrspec.claims.units import split_into_units
    from attrspec.data.records import Record
    from attrspec.data.rows import Row
    from attrspec.spec.model import Units

FIXTURES = Path(__file__).parent.parent / "tests/fixtures"
SLOW = 1.0
"""Seconds of CPU time."""
REPEATS = 500
PIECES = {
    "yaml": ["&a ", "*a", "<<: ", "? ", "!!set ", "|\n", "---\n", "null", "1e999", "-0", "[]", "{}", "source.", "'"],
    "dsl": ["set ", "null", "1e999", "-0", "[]", "{}", "source.", " ranked by ", " with ", " if ", " else ", "'"],
    "markers": [
        "[1]",
        "[[a]]",
        "[^1]",
        "【4:0†a.pdf】",
        "(Source 1)",
        "<sup>1</sup>",
        "¹",
        "\\[2\\]",
        "](",
        "[1-9]",
        "`",
    ],
}


def cases(pattern):
    texts = (path.read_text("utf-8") for path in sorted(FIXTURES.glob(pattern)))
    return [case for text in texts for case in re.split(r"^===.*\n", text, flags=re.MULTILINE) if case]


def seeds(target, folder):
    if target == "markers":
        yield from (re.sub(r"(?m)^-->.*\n", "", case) for case in cases("claims/*.txt"))
        return
    for case in cases("rules/*.txt"):
        (folder / "seed.yaml").write_text(case, "utf-8")
        with suppress(attrspec.AttrspecError):
            yield case if target == "yaml" else attrspec.convert(folder / "seed.yaml", "dsl")


def check_spec(text, path):
    path.write_text(text, "utf-8")
    for found in attrspec.check(path):
        assert found.message and str(found)


def check_units(text, _):
    record = Record("1", "Who built it?", text, 1, Row({}, "fuzz"))
    for kind in ("sentence", "clause", "window"):
        for unit in split_into_units(record, Units(kind=kind), True, ("a", "doc1", "a.pdf")).units:
            assert 0 <= unit.start < unit.end <= len(text) and unit.wordings
            assert all(0 <= marker.start < marker.end <= len(text) for marker in unit.markers)


def mutate(data, max_size, seed, pieces):
    """Now and then adds a piece of the syntax, or marks a stretch to be repeated, which shows what is quadratic."""
    rng = random.Random(seed)
    start, draw = rng.randint(0, len(data)), rng.random()
    if draw < 0.02 and b"\1" not in data:
        end = start + rng.randint(1, 12)
        return b"\1".join([data[:start], data[start:end], data[end:]])[:max_size]
    if draw < 0.3:
        return (data[:start] + rng.choice(pieces).encode() + data[start:])[:max_size]
    return atheris.Mutate(data, max_size)


def main(target, folder, seconds):
    folder = Path(folder)
    (corpus := folder / "corpus").mkdir(parents=True, exist_ok=True)
    for number, text in enumerate(seeds(target, folder)):
        (corpus / f"seed-{number}").write_text(text, "utf-8")
    read = check_units if target == "markers" else check_spec
    scratch = folder / ("spec.attr" if target == "dsl" else "spec.yaml")

    def attempt(data):
        text = re.sub("\1([^\1]{1,12})\1", lambda match: match[1] * REPEATS, data.decode(errors="ignore"), count=1)
        started = time.process_time()
        try:
            read(text, scratch)
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            (folder / f"{type(error).__name__}-{Path(frame.filename).stem}-{frame.lineno}").write_text(text, "utf-8")
        if (spent := time.process_time() - started) > SLOW:
            (folder / f"slow-{spent:.1f}").write_text(text, "utf-8")

    options = [f"-max_total_time={seconds}", "-max_len=2048", "-print_final_stats=1", f"-artifact_prefix={folder}/"]
    atheris.Setup(
        [sys.argv[0], str(corpus), *options],
        attempt,
        custom_mutator=lambda *arguments: mutate(*arguments, PIECES[target]),
    )
    atheris.Fuzz()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("target", choices=PIECES)
    parser.add_argument("folder")
    parser.add_argument("seconds", nargs="?", type=int, default=600)
    main(**vars(parser.parse_args()))
