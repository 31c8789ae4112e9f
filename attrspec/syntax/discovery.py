"""Finds the spec files in folders that also contain other YAML files."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from attrspec.errors import RunError
from attrspec.syntax.boundary import AllowPaths, Boundary
from attrspec.syntax.files import DocumentReader, decode_document, is_dsl, open_regular, read_document
from attrspec.syntax.tree import SECTIONS, Document

TOP_LEVEL_KEYS = {"attrspec", "name", "use_case", "description", "extends", "records", "model", "units", *SECTIONS}
NO_SPEC = "no spec in this folder"
_KEYS_OF_COMPLETE_SPEC = {"use_case", "domains", "attributions"}
_SUFFIXES = (".yaml", ".yml", ".attr")
_DEPENDENCY_FOLDERS = ("node_modules", "site-packages")
_SPEC_KEYWORD = re.compile(rb"attrspec|use_case|attributions|extends")
_SNIFFED_BYTES = 200_000


class DiscoveredSpecs(NamedTuple):
    specs: list[Path]
    bases: list[Path]
    """Incomplete specs that others extend. They are checked only as part of those."""
    errors: list[RunError]


def find_specs(paths: Iterable[Path], allow_paths: AllowPaths = ()) -> DiscoveredSpecs:
    """Return the specs in the given folders, once each. A path that is not a folder is assumed to be a spec.

    A link that leads outside the boundary is an error, whether it was named or found.
    """
    boundary = Boundary().allowing(allow_paths)
    errors: list[RunError] = []
    # These three identify a file by its real path.
    files: dict[str, Path] = {}
    named: set[str] = set()
    chains: dict[str, list[Document]] = {}
    for path in paths:
        if not _is_allowed(path, boundary, errors):
            continue
        is_folder = os.path.isdir(path)  # noqa: PTH112, as Path's raises for a name that is too long
        listing = _list_folder(path, boundary.searching(path), errors) if is_folder else [path]
        candidates = [(os.path.realpath(file), file) for file in listing]
        for real, file in candidates:
            files.setdefault(real, file)
            if not is_folder:
                named.add(real)
            elif real not in chains:
                chains[real] = _chain_if_spec(file, boundary, errors)
        if is_folder and not any(chains[real] for real, _ in candidates):
            help = "a spec is an .attr file, or YAML with `attrspec: 1`; hidden files and folders are not searched"
            errors.append(RunError(str(path), NO_SPEC, help))
    if chains:
        # A file that was named may extend one in the folders.
        chains |= {real: _chain_if_spec(files[real], boundary, []) for real in named}
    bases = {base for chain in chains.values() for base in _incomplete_bases(chain)} - named
    specs = [path for real, path in files.items() if (real in named or chains[real]) and real not in bases]
    return DiscoveredSpecs(specs, [path for real, path in files.items() if real in bases], errors)


def _is_allowed(path: Path, boundary: Boundary, errors: list[RunError]) -> bool:
    try:
        boundary.require(path)
    except PermissionError as error:
        errors.append(RunError(str(path), f"cannot read what may be a spec: {error.strerror}"))
        return False
    return True


def _incomplete_bases(chain: list[Document]) -> list[str]:
    # In a cycle every file would be a base, and none would be checked.
    if not chain or _base_path(chain[-1]):
        return []
    return [os.path.realpath(chain[n].file.path) for n in range(1, len(chain)) if not is_complete_spec(chain[n:])]


def _base_path(document: Document) -> Path | None:
    extends = document.entries.get("extends")
    return document.file.path.parent / extends.value if extends and isinstance(extends.value, str) else None


def extends_chain(
    document: Document, read: DocumentReader = read_document, allow_paths: AllowPaths = ()
) -> list[Document]:
    """Return a document followed by those that it extends, up to the first that cannot be read."""
    chain = {os.path.realpath(document.file.path): document}
    boundary = Boundary.around(document.file.path, allow_paths)
    with suppress(OSError, ValueError):
        while (base := _base_path(document)) and os.path.realpath(base) not in chain:
            boundary.require(base)
            boundary = boundary.of_base(base)
            document = chain[os.path.realpath(base)] = read(base)
    return list(chain.values())


def is_complete_spec(chain: list[Document]) -> bool:
    """Return whether a document and its bases together have a use case, domains and attributions."""
    return {key for document in chain for key in document.entries} >= _KEYS_OF_COMPLETE_SPEC


def is_spec(chain: list[Document]) -> bool:
    """Return whether a chain's first document is meant as a spec, even a broken one, and not for another tool."""
    for document in chain:
        keys = top_level_keys(document)
        has_version = "attrspec" in keys and not (document.entries and document.entries["attrspec"].children())
        sets = document.entries.get("attributions")
        has_sets = isinstance(sets.value, dict) if sets else "attributions" in keys
        has_mostly_spec_keys = len(keys & TOP_LEVEL_KEYS) > len(keys - TOP_LEVEL_KEYS)
        if is_dsl(document.file.path) or has_version or sum(["use_case" in keys, has_sets, has_mostly_spec_keys]) >= 2:
            return True
    base = _base_path(chain[-1])
    return bool(base and base.suffix.lower() in _SUFFIXES and top_level_keys(chain[0]) <= TOP_LEVEL_KEYS)


def top_level_keys(document: Document) -> set[str]:
    """Return a document's keys. For YAML that cannot be parsed, guess them from the text."""
    return set(document.entries or re.findall(r"""^["']?([\w-]+)["']? *:(?!\S)""", document.file.text, re.MULTILINE))


def _chain_if_spec(path: Path, boundary: Boundary, errors: list[RunError]) -> list[Document]:
    try:
        with open_regular(path) as file:
            head = file.read(_SNIFFED_BYTES)
    except OSError as error:
        errors.append(RunError(str(path), f"cannot read what may be a spec: {error.strerror}"))
        return []
    # Without their zero bytes, the keywords are the same in every Unicode encoding.
    if not (is_dsl(path) or _SPEC_KEYWORD.search(head.replace(b"\0", b""))):
        return []
    chain = extends_chain(decode_document(path, head), allow_paths=boundary.allowed)
    return chain if is_spec(chain) else []


def is_searched(file: Path) -> bool:
    """Return whether `find_specs` reads a file, given its path relative to the searched folder."""
    return file.name.lower().endswith(_SUFFIXES) and not any(map(_is_ignored, file.parts))


def _is_ignored(name: str) -> bool:
    return name.startswith(".") or name in _DEPENDENCY_FOLDERS


def _list_folder(top: Path, boundary: Boundary, errors: list[RunError]) -> Iterator[Path]:
    def record_error(error: OSError) -> None:
        errors.append(RunError(str(error.filename), f"cannot read the folder: {error.strerror}"))

    for folder, subfolders, names in os.walk(top, onerror=record_error):
        subfolders[:] = sorted(name for name in subfolders if not _is_ignored(name))
        for name in sorted(name for name in names if is_searched(Path(name))):
            path = Path(folder, name)
            if not path.is_symlink() or _is_allowed(path, boundary, errors):
                yield path
