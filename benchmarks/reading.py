"""Reads a million rows as sources and as records from each kind of table, and gives the seconds of CPU time."""

import argparse
import gzip
import tempfile
import time
from collections import deque
from pathlib import Path

import pandas

from attrspec.data.records import read_records
from attrspec.data.sources import sources_in_files
from attrspec.data.tables.reading import read_table
from attrspec.files.opening import DataFile
from attrspec.spec.model import Domain, Spec

SPEC = Spec(use_case="custom", records={"fields": {"input": "title", "output": "text"}})
DOMAIN = Domain(kind="external", path="any")
READINGS = {
    "rows": lambda file: read_table(file, ["text"]),
    "sources": lambda file: sources_in_files([file], DOMAIN, {}),
    "records": lambda file: read_records(SPEC, read_table(file, ["text"])),
}


def write_tables(folder, count):
    text = "Passage {0} says that the lock on gate {0} was mended in spring, and that the weir below it holds. " * 3
    rows = [(f"p{number}", f"Gate {number}", text.format(number)) for number in range(count)]
    frame = pandas.DataFrame(rows, columns=["id", "title", "text"])
    frame.to_json(folder / "a.jsonl", orient="records", lines=True)
    frame.to_json(folder / "a.json", orient="records")
    frame.to_csv(folder / "a.csv", index=False)
    frame.to_parquet(folder / "a.parquet")
    (folder / "a.jsonl.gz").write_bytes(gzip.compress((folder / "a.jsonl").read_bytes(), 1))


def main(count):
    with tempfile.TemporaryDirectory() as scratch:
        write_tables(Path(scratch), count)
        for path in sorted(Path(scratch).iterdir()):
            seconds = {}
            for name, read in READINGS.items():
                started = time.process_time()
                deque(read(DataFile.at(path, path.name, None)), maxlen=0)
                seconds[name] = time.process_time() - started
            print(f"{path.name:12}", *(f"{name} {elapsed:5.2f} s " for name, elapsed in seconds.items()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", nargs="?", type=int, default=1_000_000, help="the number of rows")
    main(**vars(parser.parse_args()))
