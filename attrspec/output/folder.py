"""Writes a result folder atomically. It replaces the files of an earlier result, and leaves all others alone."""

import json
import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from attrspec.errors import RunError
from attrspec.output.json_stream import json_line
from attrspec.output.manifest import FORMAT
from attrspec.store.atomic_write import atomic_write, atomic_write_files, create_text_file, lock_path
from attrspec.store.checksums import file_sha256
from attrspec.syntax.boundary import AllowPaths, Boundary

MANIFEST = "manifest.json"
REPORT = "report.html"
SUMMARY = "summary.json"
RECORD_INDEX = "record_index.jsonl"
FILES = (
    "attributions.jsonl",
    "outputs.jsonl",
    "pairs.jsonl",
    RECORD_INDEX,
    REPORT,
    "skipped.jsonl",
    "sources.jsonl",
    SUMMARY,
)
"""The files that every result has, beside its manifest."""
SHARES_FILE, SHARE_COLUMNS = "shares.csv", ("source", "share", "credit", "set")
# Older manifests list no files. These two are optional in a result, so they are then recognised by their first bytes.
_SIGNATURES = {
    REPORT: b'<meta name="generator" content="attrspec">',
    SHARES_FILE: f"{','.join(SHARE_COLUMNS)}\r\n".encode(),
}
_OUT_HELP = "choose another folder for --out"


def check_writable(folder: Path, allow_paths: AllowPaths = ()) -> None:
    """Raise RunError if a result cannot be written to the folder, or would overwrite a file of the user's."""
    with _write_errors(folder):
        _check_location(folder, allow_paths)
        if folder.exists():
            with atomic_write_files(folder):
                _previous_files(folder, (*FILES, MANIFEST))


def write_folder(
    folder: Path,
    manifest: Mapping[str, Any],
    names: Sequence[str],
    pieces: Iterable[tuple[str, str]],
    inputs: Iterable[Path],
    private: bool = False,
    allow_paths: AllowPaths = (),
) -> None:
    """Write a result, which is the manifest and the files of these names. Each piece is a name and text to append.

    `inputs` are the files that the run read, which must not be overwritten. With `private`, only the owner can read
    the files, and the folder too if it is new.
    """
    files = [*names, MANIFEST]
    with _write_errors(folder):
        _check_location(folder, allow_paths)
        real = folder.resolve()
        # A lock beside an existing folder may be a killed run's. Taking it removes that run's draft.
        if not real.exists() or lock_path(real).exists():
            with atomic_write(real) as draft:
                # Another run may have created the folder while this one waited for the lock.
                if not real.exists():
                    _write_files(draft, manifest, names, pieces, private)
                    return
        with atomic_write_files(folder) as swap:
            replaced = {real / name for name in (*files, SHARES_FILE)}
            if overwritten := next((path for path in inputs if path.resolve() in replaced), None):
                raise RunError(str(overwritten), "the run read this file, and would overwrite it", _OUT_HELP)
            _write_files(swap.staging, manifest, names, pieces, private)
            swap.commit(old=_commit_order(_previous_files(folder, files)), new=_commit_order(files))


def _check_location(folder: Path, allow_paths: AllowPaths) -> None:
    Boundary().allowing(allow_paths).require(folder)
    real = Path(os.path.realpath(folder))
    nearest = next(path for path in (real, *real.parents) if os.path.lexists(path))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise RunError(str(nearest), "this is not a folder that can be written to", _OUT_HELP)


def _write_files(
    folder: Path, manifest: Mapping[str, Any], names: Sequence[str], pieces: Iterable[tuple[str, str]], private: bool
) -> None:
    """Create the folder with its files. The manifest lists their hashes, by which a later run recognises them."""
    folder.mkdir(0o700 if private else 0o777)
    _write_to_disk(folder, names, pieces, private)
    hashes = {name: file_sha256(folder / name) for name in names}
    _write_to_disk(folder, [MANIFEST], [(MANIFEST, json_line({**manifest, "files": hashes}, indent=2))], private)


def _write_to_disk(folder: Path, names: Sequence[str], pieces: Iterable[tuple[str, str]], private: bool) -> None:
    with ExitStack() as stack:
        files = {name: stack.enter_context(create_text_file(folder / name, private)) for name in names}
        for name, text in pieces:
            files[name].write(text)
        for file in files.values():
            file.flush()
            os.fsync(file.fileno())


def _commit_order(names: Iterable[str]) -> list[str]:
    """Put the manifest first, as it identifies the rest, and the summary last, as its verdict needs a whole result."""
    return sorted(names, key=lambda name: (name != MANIFEST, name == SUMMARY))


def _previous_files(folder: Path, names: Collection[str]) -> list[str]:
    """Return the files of the result in the folder. Raise RunError if any other file has one of these names."""
    manifest = _read_manifest(folder)
    present = [name for name in dict.fromkeys((*names, *FILES, SHARES_FILE)) if os.path.lexists(folder / name)]
    previous = [name for name in present if manifest and _is_result_file(folder / name, manifest.get("files"))]
    if conflict := next((name for name in present if name in names and name not in previous), None):
        message = "attrspec did not write this file, or it was changed since, so it will not be overwritten"
        raise RunError(str(folder / conflict), message, f"move it away, or {_OUT_HELP}")
    return previous


def _read_manifest(folder: Path) -> dict[str, Any] | None:
    if (folder / MANIFEST).is_symlink() or not (folder / MANIFEST).is_file():
        return None
    try:
        manifest: dict[str, Any] = json.loads((folder / MANIFEST).read_bytes())
        return manifest if manifest["format"] == FORMAT else None
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _is_result_file(path: Path, hashes: object) -> bool:
    """Return whether attrspec wrote the file and it is unchanged. `hashes` is the manifest's `files`, if any."""
    if path.is_symlink() or not path.is_file():
        return False
    if isinstance(hashes, dict):
        return path.name == MANIFEST or hashes.get(path.name) == file_sha256(path)
    with path.open("rb") as file:
        return _SIGNATURES.get(path.name, b"") in file.read(256)


@contextmanager
def _write_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RunError(str(folder), f"cannot write the result: {error.strerror}") from None
