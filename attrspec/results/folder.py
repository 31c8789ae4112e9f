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
SHARES, SHARE_COLUMNS = "shares.csv", ("source", "share", "credit", "set")
# A result need not have these, so the manifest does not show that one beside it is ours.
_MARKS = {REPORT: b'<meta name="generator" content="attrspec">', SHARES: f"{','.join(SHARE_COLUMNS)}\r\n".encode()}


def check_writable(folder: Path, names: Iterable[str] = FILES) -> None:
    """Raises RunError if a result cannot be written there, or would overwrite something else."""
    with _guard(folder):
        nearest = next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())
        if not nearest.is_dir() or not os.access(nearest, os.W_OK):
            raise RunError(str(nearest), "this is not a folder that can be written to", "choose another for --out")
        taken = [name for name in names if os.path.lexists(folder / name)]
        if _holds_result(folder):
            taken = [name for name in taken if name in _MARKS and not _is_marked(folder / name)]
        if taken:
            message = "attrspec did not write this file, and will not overwrite it"
            raise RunError(str(folder / taken[0]), message, "choose another folder for --out")


def write_folder(folder: Path, files: Mapping[str, Iterable[str]], inputs: Iterable[Path]) -> None:
    """Every file is written in full before the first one is moved into place."""
    check_writable(folder, files)
    with _guard(folder):
        replaced = {(folder / name).resolve() for name in (*files, SHARES)}
        if read := next((path for path in inputs if path.resolve() in replaced), None):
            raise RunError(
                str(read), "the run read this file, and would overwrite it", "choose another folder for --out"
            )
        outdated = SHARES not in files and _holds_result(folder) and _is_marked(folder / SHARES)
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder, prefix=".partial-") as draft:
            for name, lines in files.items():
                with Path(draft, name).open("w", encoding="utf-8", newline="\n") as file:
                    file.writelines(lines)
            # The manifest goes first, for it marks the other files as ours.
            for name in sorted(files, key=MANIFEST.__ne__):
                Path(draft, name).replace(folder / name)
        if outdated:
            (folder / SHARES).unlink()


def _holds_result(folder: Path) -> bool:
    try:
        return bool(json.loads((folder / MANIFEST).read_bytes())["format"] == FORMAT)
    except (OSError, ValueError, KeyError, TypeError):
        return False


def _is_marked(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return _MARKS[path.name] in file.read(256)


@contextmanager
def _guard(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RunError(str(folder), f"cannot write the result: {error.strerror}") from None
