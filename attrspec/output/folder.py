"""Writes a result folder, whole or not at all. It replaces an earlier result's files, and no others."""

import hashlib
import json
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from attrspec.errors import RunError
from attrspec.output.manifest import FORMAT
from attrspec.output.switching import holding, switch
from attrspec.store.atomic_write import create_text_file, drafting, lock_of
from attrspec.syntax.boundary import AllowPaths, Boundary

MANIFEST = "manifest.json"
REPORT = "report.html"
SUMMARY = "summary.json"
FILES = (
    "attributions.jsonl",
    "outputs.jsonl",
    "pairs.jsonl",
    REPORT,
    "skipped.jsonl",
    "sources.jsonl",
    SUMMARY,
    MANIFEST,
)
SHARES, SHARE_COLUMNS = "shares.csv", ("source", "share", "credit", "set")
# A result need not have these, so a manifest that lists no files does not show that one beside it is ours.
_MARKS = {REPORT: b'<meta name="generator" content="attrspec">', SHARES: f"{','.join(SHARE_COLUMNS)}\r\n".encode()}
_ELSEWHERE = "choose another folder for --out"


def check_writable(folder: Path, allow_paths: AllowPaths = ()) -> None:
    """Raises RunError if a result cannot be written there, or would overwrite something else."""
    with _guard(folder):
        _check_place(folder, allow_paths)
        if folder.exists():
            with holding(folder):
                _earlier(folder, FILES)


def write_folder(
    folder: Path,
    files: Mapping[str, Iterable[str]],
    inputs: Iterable[Path],
    private: bool = False,
    allow_paths: AllowPaths = (),
) -> None:
    """`inputs` are the files that the run read. If `private`, only the owner can read the files, or a new folder."""
    with _guard(folder):
        _check_place(folder, allow_paths)
        real = folder.resolve()
        if not real.exists() or lock_of(real).exists():
            with drafting(real) as draft:
                # Another run may have made it meanwhile.
                if not real.exists():
                    _write(draft / "new", files, private).rename(real)
                    return
        with holding(folder) as draft:
            replaced = {real / name for name in (*files, SHARES)}
            if read := next((path for path in inputs if path.resolve() in replaced), None):
                raise RunError(str(read), "the run read this file, and would overwrite it", _ELSEWHERE)
            _write(draft / "new", files, private)
            switch(folder, _in_order(_earlier(folder, files)), _in_order(files))


def _check_place(folder: Path, allow_paths: AllowPaths) -> None:
    Boundary().allowing(allow_paths).require(folder)
    real = Path(os.path.realpath(folder))
    nearest = next(path for path in (real, *real.parents) if os.path.lexists(path))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise RunError(str(nearest), "this is not a folder that can be written to", _ELSEWHERE)


def _write(folder: Path, files: Mapping[str, Iterable[str]], private: bool) -> Path:
    """The manifest gains the hashes by which a later run knows the other files."""
    folder.mkdir(0o700 if private else 0o777)
    hashes = {name: _written(folder / name, lines, private) for name, lines in files.items() if name != MANIFEST}
    manifest = json.loads("".join(files[MANIFEST])) | {"files": hashes}
    _written(folder / MANIFEST, [json.dumps(manifest, ensure_ascii=False, indent=2), "\n"], private)
    return folder


def _written(path: Path, lines: Iterable[str], private: bool) -> str:
    with create_text_file(path, private) as file:
        file.writelines(lines)
        file.flush()
        os.fsync(file.fileno())
    return _hash(path)


def _in_order(names: Iterable[str]) -> list[str]:
    """The manifest marks the others as ours, and the summary's verdict must not stand beside half a result."""
    return sorted(names, key=lambda name: (name != MANIFEST, name == SUMMARY))


def _earlier(folder: Path, names: Collection[str]) -> list[str]:
    """The files of the result that is there. Raises RunError if any other file has one of these names."""
    manifest = _manifest(folder)
    present = [name for name in dict.fromkeys((*names, *FILES, SHARES)) if os.path.lexists(folder / name)]
    ours = [name for name in present if manifest and _is_ours(folder / name, manifest.get("files"))]
    if taken := next((name for name in present if name in names and name not in ours), None):
        message = "attrspec did not write this file, or it was changed since, so it will not be overwritten"
        raise RunError(str(folder / taken), message, f"move it away, or {_ELSEWHERE}")
    return ours


def _manifest(folder: Path) -> dict[str, Any] | None:
    if (folder / MANIFEST).is_symlink() or not (folder / MANIFEST).is_file():
        return None
    try:
        manifest: dict[str, Any] = json.loads((folder / MANIFEST).read_bytes())
        return manifest if manifest["format"] == FORMAT else None
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _is_ours(path: Path, hashes: object) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    if isinstance(hashes, dict):
        return path.name == MANIFEST or hashes.get(path.name) == _hash(path)
    with path.open("rb") as file:
        return _MARKS.get(path.name, b"") in file.read(256)


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def _guard(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RunError(str(folder), f"cannot write the result: {error.strerror}") from None
