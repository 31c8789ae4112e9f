"""A file, or a spec built in Python, to a draft that the rules can judge."""

import os
from copy import copy
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from attrspec.diagnostics import Diagnostic, nearest, suggestion
from attrspec.errors import RunError
from attrspec.spec.model import Spec
from attrspec.spec.origin import Origin, dotted, overlaps
from attrspec.spec.values import explain
from attrspec.syntax.boundary import AllowPaths, Boundary
from attrspec.syntax.files import Reader, parse_document, read_document
from attrspec.syntax.grammar import ParseError
from attrspec.syntax.tree import SECTIONS, Document, KeyPath, Node, SpecFile


class Draft(NamedTuple):
    """As much of a spec as could be read."""

    spec: Spec
    faults: list[Diagnostic]
    lost: list[KeyPath]
    read: Reader = read_document
    """For a use case's file."""


def open_document(path: Path, read: Reader = read_document, allow_paths: AllowPaths = ()) -> Document:
    try:
        Boundary().allowing(allow_paths).require(path)
        return read(path)
    except OSError as error:
        raise RunError(str(path), f"cannot read the spec: {error.strerror}") from None


def draft_of(spec: Spec | Path | Document, read: Reader = read_document, allow_paths: AllowPaths = ()) -> Draft:
    """A `Spec` keeps the boundary that it was loaded with, and `allow_paths` adds to it."""
    if isinstance(spec, Spec):
        boundary = spec.origin.boundary.allowing(allow_paths)
        if spec.extends is None:
            return Draft(_with_boundary(spec, boundary), [], [])
        text = yaml.safe_dump(spec.model_dump(mode="json", exclude_unset=True), sort_keys=False)
        document = parse_document(SpecFile(Path("<spec>"), text))
    else:
        boundary = Boundary.around(spec if isinstance(spec, Path) else spec.file.path, allow_paths)
        document = open_document(spec, read, boundary.allowed) if isinstance(spec, Path) else spec
    validated = validate(inherit(document, boundary, read), document.faults, document.lost)
    return Draft(_with_boundary(validated, boundary), document.faults, document.lost, read)


def _with_boundary(spec: Spec, boundary: Boundary) -> Spec:
    """Return a copy if the boundary differs, so that what one call allows does not outlast it in the caller's spec."""
    if boundary == spec.origin.boundary:
        return spec
    bounded = spec.model_copy()
    bounded._origin = copy(spec.origin)
    bounded.origin.boundary = boundary
    return bounded


MAX_CHAIN = 32

# The key that an inherited bare value stands for.
_BARE = {
    **dict.fromkeys(("evaluator", "oracle", "units", "split"), "kind"),
    "relevance": "function",
    "model": "name",
    "endpoint": "url",
}


def inherit(document: Document, boundary: Boundary, read: Reader = read_document, chain: tuple[Path, ...] = ()) -> Node:
    """The document's tree with all that it inherits. The faults of its bases are added to its own."""
    link = document.entries.get("extends")
    if link is None or not isinstance(link.value, str) or "\0" in link.value:
        if link and link.value is not None:
            document.lost.append(())
        return document.root
    own = Node({key: node for key, node in document.entries.items() if node is not link}, document.root.span)
    path = document.file.path.parent / link.value
    chain = (*chain, document.file.path)
    try:
        boundary.require(path)
        base = read(path)
    except OSError as error:
        message = f"cannot read `{path}`: {error.strerror}"
        help = "the path is relative to this file"
    else:
        if len(chain) <= MAX_CHAIN and os.path.realpath(path) not in map(os.path.realpath, chain):
            merged = _merge_specs(inherit(base, boundary.of_base(path), read, chain), own)
            document.faults += base.faults
            document.lost += base.lost
            return merged
        message = f"`extends` goes round in a circle, or through more than {MAX_CHAIN} files"
        help = "a spec cannot extend itself or a spec that extends it"
    document.faults.append(link.span.diagnose("invalid-value", message, help))
    document.lost.append(())
    return own


def _merge_specs(base: Node, own: Node) -> Node:
    """Requirements add up, so that a spec cannot drop its team's by writing its own."""
    merged = _merge(base, own)
    if isinstance(merged.value, dict):
        sections = [section for spec in (base, own) if (section := dict(spec.children()).get("require"))]
        items = [item for section in sections for item in _items(section)]
        if sections:
            distinct = {str(item.plain()): item for item in items}
            merged.value["require"] = Node(list(distinct.values()), sections[-1].span, sections[-1].key)
    return merged


def _items(section: Node) -> list[Node]:
    return section.value if isinstance(section.value, list) else [] if section.value is None else [section]


def _merge(base: Node, own: Node, name: str = "") -> Node:
    """Mappings merge key by key, and null removes an inherited key. Anything else is replaced."""
    if not isinstance(own.value, dict):
        return own
    entries = dict(base.value) if isinstance(base.value, dict) else {}
    if isinstance(base.value, str) and name in _BARE:
        entries = {_BARE[name]: base}
    kinds = {str(part["kind"].plain()) for part in (entries, own.value) if "kind" in part}
    if len(kinds) > 1 and name in _BARE:
        # Another scorer or kind of unit has other options.
        entries = {}
    for key, node in own.value.items():
        if key not in entries:
            entries[key] = node
        elif node.value is None:
            del entries[key]
        else:
            entries[key] = _merge(entries[key], node, "" if name in SECTIONS else key)
    return Node(entries, own.span, own.key)


def validate(root: Node, faults: list[Diagnostic], lost: list[KeyPath]) -> Spec:
    """Adds to `faults`, and to `lost` the paths that it had to leave out."""
    return _Validation(root, faults, lost).run()


class _Validation:
    def __init__(self, root: Node, faults: list[Diagnostic], lost: list[KeyPath]) -> None:
        self.root, self.faults, self.lost = root, faults, lost
        self.guessed: list[KeyPath] = []
        """Keys that were renamed to their likely spelling."""
        self.dropped: list[tuple[KeyPath, Node]] = []

    def run(self) -> Spec:
        while True:
            try:
                spec = Spec.model_validate(self.root.plain())
            except ValidationError as errors:
                for error in errors.errors():
                    self.mend(error)
                self.sweep()
            else:
                spec._origin = Origin(self.root)
                return spec

    def mend(self, error: ErrorDetails) -> None:
        context: dict[str, Any] = error.get("ctx", {})
        wanted = (*error["loc"], context["key"]) if context.get("key") else error["loc"]
        path, node = self.root.find(wanted)
        if error["type"] == "unknown_keys":
            for key in context["unknown"]:
                self.respell(path, node, key, context["known"])
            return
        absent = error["type"] == "missing" or (error["type"] == "invalid" and isinstance(node.value, dict))
        # What an earlier fault took away is not missing too.
        subject = (*path, wanted[-1]) if error["type"] == "missing" else path
        if not (path in self.guessed or (absent and any(overlaps(subject, gone) for gone in self.lost))):
            self.report(error, path, node)
        if path:
            self.dropped.append((path, node))
        elif isinstance(self.root.value, dict):
            self.root.value["use_case"] = Node("custom", node.span)
            self.lost.append(("use_case",))

    def report(self, error: ErrorDetails, path: KeyPath, node: Node) -> None:
        message, help = explain(error, dotted(path))
        rule, span = "invalid-value", node.span if isinstance(node.value, str) else node.key
        if isinstance(cause := error.get("ctx", {}).get("error"), ParseError):
            rule, offset = "syntax", span.text.find(error["input"])
            span = span.part(offset + cause.start, offset + cause.end) if offset >= 0 else span
        fault = span.diagnose(rule, message, help)
        # The reader has already reported a key that was left blank.
        if node.value is not None or not any(
            (other.line, other.column) == (fault.line, fault.column) for other in self.faults
        ):
            self.faults.append(fault)

    def respell(self, path: KeyPath, parent: Node, key: str, known: list[str]) -> None:
        assert isinstance(parent.value, dict)
        node = parent.value.pop(key)
        where = f" in `{dotted(path)}`" if path else ""
        self.faults.append(node.key.diagnose("unknown-key", f"unknown key `{key}`{where}", suggestion(key, known)))
        guess = nearest(key, known)
        if guess is None:
            self.lost += [(*path, other) for other in known if other not in parent.value]
        elif guess not in parent.value:
            parent.value[guess] = node
            self.guessed.append((*path, guess))

    def sweep(self) -> None:
        """Remove what was dropped. All parents are looked up first, as each removal renumbers a list."""
        for parent, node in [(self.root.find(path[:-1])[1], node) for path, node in self.dropped]:
            if isinstance(parent.value, dict):
                parent.value = {key: child for key, child in parent.value.items() if child is not node}
            elif isinstance(parent.value, list):
                parent.value = [child for child in parent.value if child is not node]
        self.lost += [path for path, _ in self.dropped]
        self.dropped = []
