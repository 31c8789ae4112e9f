"""Writes a result folder. It replaces an earlier result's files, and no others."""

import json
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from attrspec.errors import RunError
from attrspec.results.manifest import FORMAT

MANIFEST = "manifest.json"
REPORT = "report.html"
FILES = (
    "attributions.jsonl",
    "outputs.jsonl",
    "pairs.jsonl",
    REPORT,
    "skipped.jsonl",
    "sources.jsonl",
    "summary.json",
    MANIFEST,
)
_REPORT_MARK = b'<meta name="generator" content="attrspec">'


def check_writable(folder: Path) -> None:
    """Raises RunError if a result cannot be written there, or would overwrite something else."""
    with _guard(folder):
        nearest = next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())
        if not nearest.is_dir() or not os.access(nearest, os.W_OK):
            raise RunError(str(nearest), "this is not a folder that can be written to", "choose another for --out")
        taken = [name for name in FILES if os.path.lexists(folder / name)]
        if _holds_result(folder):
            # A result need not have a report, so the manifest does not show that one beside it is ours.
            taken = [REPORT] if REPORT in taken and not _is_report(folder / REPORT) else []
        if taken:
            message = "attrspec did not write this file, and will not overwrite it"
            raise RunError(str(folder / taken[0]), message, "choose another folder for --out")


def write_folder(folder: Path, files: Mapping[str, Iterable[str]]) -> None:
    """Every file is written in full before the first one is moved into place."""
    check_writable(folder)
    with _guard(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder, prefix=".partial-") as draft:
            for name, lines in files.items():
                with Path(draft, name).open("w", encoding="utf-8", newline="\n") as file:
                    file.writelines(lines)
            # The manifest goes first, for it marks the other files as ours.
            for name in reversed(FILES):
                Path(draft, name).replace(folder / name)


def _holds_result(folder: Path) -> bool:
    try:
        return bool(json.loads((folder / MANIFEST).read_bytes())["format"] == FORMAT)
    except (OSError, ValueError, KeyError, TypeError):
        return False


def _is_report(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return _REPORT_MARK in file.read(256)


@contextmanager
def _guard(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RunError(str(folder), f"cannot write the result: {error.strerror}") from None
