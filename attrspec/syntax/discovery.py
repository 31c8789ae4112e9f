"""Finds the specs in folders, among other files."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from attrspec.errors import RunError
from attrspec.syntax.boundary import AllowPaths, Boundary
from attrspec.syntax.files import Reader, decode_document, is_dsl, open_regular, read_document
from attrspec.syntax.tree import Document

KEYS = {"attrspec", "name", "use_case", "description", "extends", "records", "domains", "model", "units"}
KEYS |= {"attributions", "require", "waive"}
NO_SPEC = "no spec in this folder"
_WHOLE = {"use_case", "domains", "attributions"}
_SUFFIXES = (".yaml", ".yml", ".attr")
_INSTALLED = ("node_modules", "site-packages")
_MARK = re.compile(rb"attrspec|use_case|attributions|extends")
_HEAD = 200_000
"""The bytes by which a file is told to be a spec."""


class Found(NamedTuple):
    specs: list[Path]
    bases: list[Path]
    """Files in the folders that are only extended, and are checked as part of the specs."""
    errors: list[RunError]


def find_specs(paths: Iterable[Path], allow_paths: AllowPaths = ()) -> Found:
    """A path that is no folder is taken for a spec. A file that is reached twice is listed once.

    A link that leads outside the boundary is an error, whether it was named or found.
    """
    boundary = Boundary().allowing(allow_paths)
    errors: list[RunError] = []
    files: dict[str, Path] = {}
    named: set[str] = set()
    chains: dict[str, list[Document]] = {}
    for path in paths:
        if not _is_allowed(path, boundary, errors):
            continue
        is_folder = os.path.isdir(path)  # noqa: PTH112, as Path's raises for a name that is too long
        found = _files(path, boundary.searching(path), errors) if is_folder else [path]
        reached = [(os.path.realpath(file), file) for file in found]
        for real, file in reached:
            files.setdefault(real, file)
            if not is_folder:
                named.add(real)
            elif real not in chains:
                chains[real] = _spec_chain(file, boundary, errors)
        if is_folder and not any(chains[real] for real, _ in reached):
            help = "a spec is an .attr file, or YAML with `attrspec: 1`; hidden files and folders are not searched"
            errors.append(RunError(str(path), NO_SPEC, help))
    if chains:
        # A file that was named may extend one in the folders.
        chains |= {real: _spec_chain(files[real], boundary, []) for real in named}
    bases = {base for chain in chains.values() for base in _partial_bases(chain)} - named
    specs = [path for real, path in files.items() if (real in named or chains[real]) and real not in bases]
    return Found(specs, [path for real, path in files.items() if real in bases], errors)


def _is_allowed(path: Path, boundary: Boundary, errors: list[RunError]) -> bool:
    try:
        boundary.require(path)
    except PermissionError as error:
        errors.append(RunError(str(path), f"cannot read what may be a spec: {error.strerror}"))
        return False
    return True


def _partial_bases(chain: list[Document]) -> list[str]:
    # A circle has no last spec through which the others would be checked.
    if not chain or link_of(chain[-1]):
        return []
    return [os.path.realpath(chain[n].file.path) for n in range(1, len(chain)) if not is_whole(chain[n:])]


def link_of(document: Document) -> Path | None:
    """The file that a document extends."""
    link = document.entries.get("extends")
    return document.file.path.parent / link.value if link and isinstance(link.value, str) else None


def chain_of(document: Document, read: Reader = read_document, allow_paths: AllowPaths = ()) -> list[Document]:
    """A document and its bases, as far as they can be read."""
    chain = {os.path.realpath(document.file.path): document}
    boundary = Boundary.around(document.file.path, allow_paths)
    with suppress(OSError, ValueError):
        while (link := link_of(document)) and os.path.realpath(link) not in chain:
            boundary.require(link)
            boundary = boundary.of_base(link)
            document = chain[os.path.realpath(link)] = read(link)
    return list(chain.values())


def is_whole(chain: list[Document]) -> bool:
    return {key for document in chain for key in document.entries} >= _WHOLE


def is_spec(chain: list[Document]) -> bool:
    """Whether the first of a chain is meant as a spec, however faulty. Other tools' files have some of these keys."""
    for document in chain:
        keys = keys_of(document)
        mostly_ours = len(keys & KEYS) > len(keys - KEYS)
        versioned = "attrspec" in keys and not (document.entries and document.entries["attrspec"].children())
        sets = document.entries.get("attributions")
        has_sets = isinstance(sets.value, dict) if sets else "attributions" in keys
        if is_dsl(document.file.path) or versioned or ("use_case" in keys) + has_sets + mostly_ours >= 2:
            return True
    link = link_of(chain[-1])
    return bool(link and link.suffix.lower() in _SUFFIXES and keys_of(chain[0]) <= KEYS)


def keys_of(document: Document) -> set[str]:
    """The top-level keys, also of YAML that cannot be parsed."""
    return set(document.entries or re.findall(r"""^["']?([\w-]+)["']? *:(?!\S)""", document.file.text, re.MULTILINE))


def _spec_chain(path: Path, boundary: Boundary, errors: list[RunError]) -> list[Document]:
    try:
        with open_regular(path) as file:
            head = file.read(_HEAD)
    except OSError as error:
        errors.append(RunError(str(path), f"cannot read what may be a spec: {error.strerror}"))
        return []
    # Without their zero bytes, these words are the same in every Unicode encoding.
    if not (is_dsl(path) or _MARK.search(head.replace(b"\0", b""))):
        return []
    chain = chain_of(decode_document(path, head), allow_paths=boundary.allowed)
    return chain if is_spec(chain) else []


def is_searched(file: Path) -> bool:
    """Whether the search of a folder reads the file that has this path within it."""
    return file.name.lower().endswith(_SUFFIXES) and not any(map(_is_passed_over, file.parts))


def _is_passed_over(name: str) -> bool:
    return name.startswith(".") or name in _INSTALLED


def _files(top: Path, boundary: Boundary, errors: list[RunError]) -> Iterator[Path]:
    def fail(error: OSError) -> None:
        errors.append(RunError(str(error.filename), f"cannot read the folder: {error.strerror}"))

    for folder, folders, names in os.walk(top, onerror=fail):
        folders[:] = sorted(name for name in folders if not _is_passed_over(name))
        for name in sorted(name for name in names if is_searched(Path(name))):
            path = Path(folder, name)
            if not path.is_symlink() or _is_allowed(path, boundary, errors):
                yield path
