"""Loads a spec: reads its file, merges in what it extends, and validates the result.

Validation recovers from errors. It corrects or drops each invalid part and tries again, so that every error is
reported once and the rules can still check the rest.
"""

import os
from copy import copy
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from attrspec.diagnostics import Diagnostic
from attrspec.errors import RunError
from attrspec.spec.model import Spec
from attrspec.spec.origin import Origin, format_key_path, overlaps
from attrspec.spec.values import explain_error
from attrspec.syntax.boundary import AllowPaths, Boundary
from attrspec.syntax.files import DocumentReader, parse_document, read_document
from attrspec.syntax.grammar import ParseError
from attrspec.syntax.tree import SECTIONS, Document, KeyPath, Node, SpecFile

MAX_EXTENDS_CHAIN = 32

# A scalar under one of these keys is short for a mapping: `model: x` means `model: {name: x}`.
_SHORTHAND_KEYS = {
    **dict.fromkeys(("evaluator", "oracle", "units", "split"), "kind"),
    "relevance": "function",
    "model": "name",
    "endpoint": "url",
    "records": "path",
}


class Draft(NamedTuple):
    """The valid part of a spec, with the errors in the rest."""

    spec: Spec
    errors: list[Diagnostic]
    dropped_paths: list[KeyPath]
    """The parts that were dropped because of an error."""
    read: DocumentReader = read_document
    """The function with which to read a team's use case file."""


def open_document(path: Path, read: DocumentReader = read_document, allow_paths: AllowPaths = ()) -> Document:
    """Read a file that the user named. Raises RunError if it is unreadable or outside the boundary."""
    try:
        Boundary().allowing(allow_paths).require(path)
        return read(path)
    except OSError as error:
        raise RunError(str(path), f"cannot read the spec: {error.strerror}") from None


def load_draft(
    spec: Spec | Path | Document, read: DocumentReader = read_document, allow_paths: AllowPaths = ()
) -> Draft:
    """Load as much of a spec as is valid. A `Spec` keeps the boundary that it was loaded with, plus `allow_paths`."""
    if isinstance(spec, Spec):
        boundary = spec.origin.boundary.allowing(allow_paths)
        if spec.extends is None:
            return Draft(_with_boundary(spec, boundary), [], [])
        text = yaml.safe_dump(spec.model_dump(mode="json", exclude_unset=True), sort_keys=False)
        document = parse_document(SpecFile(Path("<spec>"), text))
    else:
        boundary = Boundary.around(spec if isinstance(spec, Path) else spec.file.path, allow_paths)
        document = open_document(spec, read, boundary.allowed) if isinstance(spec, Path) else spec
    valid_spec = _SpecValidator(apply_extends(document, boundary, read), document).validate()
    return Draft(_with_boundary(valid_spec, boundary), document.errors, document.dropped_paths, read)


def _with_boundary(spec: Spec, boundary: Boundary) -> Spec:
    """Return a copy if the boundary differs, so that what one call allows does not outlast it in the caller's spec."""
    if boundary == spec.origin.boundary:
        return spec
    bounded = spec.model_copy()
    bounded._origin = copy(spec.origin)
    bounded.origin.boundary = boundary
    return bounded


def apply_extends(
    document: Document, boundary: Boundary, read: DocumentReader = read_document, chain: tuple[Path, ...] = ()
) -> Node:
    """Return the document's tree merged over those of its bases, and add their errors to the document."""
    extends = document.entries.get("extends")
    if extends is None or not isinstance(extends.value, str) or "\0" in extends.value:
        if extends and extends.value is not None:
            document.dropped_paths.append(())
        return document.root
    overrides = Node({key: node for key, node in document.entries.items() if node is not extends}, document.root.span)
    path = document.file.path.parent / extends.value
    chain = (*chain, document.file.path)
    try:
        boundary.require(path)
        base = read(path)
    except OSError as error:
        message, help = f"cannot read `{path}`: {error.strerror}", "the path is relative to this file"
    else:
        if len(chain) <= MAX_EXTENDS_CHAIN and os.path.realpath(path) not in map(os.path.realpath, chain):
            merged = _merge_specs(apply_extends(base, boundary.of_base(path), read, chain), overrides)
            document.errors += base.errors
            document.dropped_paths += base.dropped_paths
            return merged
        message = f"`extends` forms a cycle, or a chain of more than {MAX_EXTENDS_CHAIN} files"
        help = "a spec cannot extend itself or a spec that extends it"
    document.errors.append(extends.span.diagnose("invalid-value", message, help))
    document.dropped_paths.append(())
    return overrides


def _merge_specs(base: Node, overrides: Node) -> Node:
    """Merge two specs. Requirements accumulate, so that a spec cannot drop its team's by listing others."""
    merged = _merge(base, overrides)
    sections = [section for spec in (base, overrides) if (section := dict(spec.children()).get("require"))]
    if sections and isinstance(merged.value, dict):
        distinct = {str(item.plain()): item for section in sections for item in _items(section)}
        merged.value["require"] = Node(list(distinct.values()), sections[-1].span, sections[-1].key)
    return merged


def _items(section: Node) -> list[Node]:
    return section.value if isinstance(section.value, list) else [] if section.value is None else [section]


def _merge(base: Node, overrides: Node, parent_key: str = "") -> Node:
    """Merge mappings key by key, where null removes an inherited key. Any other value replaces the base."""
    if parent_key == "records" and isinstance(overrides.value, str):
        # Like the DSL's `records "PATH"`, it changes the path and keeps the inherited fields.
        overrides = Node({"path": overrides}, overrides.span, overrides.key)
    if not isinstance(overrides.value, dict):
        return overrides
    entries = dict(base.value) if isinstance(base.value, dict) else {}
    if isinstance(base.value, str) and parent_key in _SHORTHAND_KEYS:
        entries = {_SHORTHAND_KEYS[parent_key]: base}
    kinds = {str(mapping["kind"].plain()) for mapping in (entries, overrides.value) if "kind" in mapping}
    if len(kinds) > 1 and parent_key in _SHORTHAND_KEYS:
        # The base's options do not apply to another scorer or kind of unit.
        entries = {}
    for key, node in overrides.value.items():
        if key not in entries:
            entries[key] = node
        elif node.value is None:
            del entries[key]
        else:
            entries[key] = _merge(entries[key], node, "" if parent_key in SECTIONS else key)
    return Node(entries, overrides.span, overrides.key)


class _SpecValidator:
    """Validates a tree, repairing it until it passes. The errors and the dropped paths are added to the document."""

    def __init__(self, root: Node, document: Document) -> None:
        self.root, self.document = root, document
        self.corrected: list[KeyPath] = []
        """The keys that were substituted for misspelled ones."""
        self.to_drop: list[tuple[KeyPath, Node]] = []

    def validate(self) -> Spec:
        while True:
            try:
                spec = Spec.model_validate(self.root.plain())
            except ValidationError as failure:
                for error in failure.errors():
                    self.recover(error)
                self.drop_invalid_nodes()
            else:
                spec._origin = Origin(self.root)
                return spec

    def recover(self, error: ErrorDetails) -> None:
        """Report an error unless it follows from an earlier one, and arrange that the next attempt gets past it."""
        context: dict[str, Any] = error.get("ctx", {})
        location = (*error["loc"], context["key"]) if context.get("key") else error["loc"]
        path, node = self.root.find(location)
        if error["type"] == "unknown_keys":
            for key in context["unknown"]:
                self.correct_key(path, node, key, context["known"])
            return
        may_be_missing = error["type"] == "missing" or (error["type"] == "invalid" and isinstance(node.value, dict))
        missing_path = (*path, location[-1]) if error["type"] == "missing" else path
        was_dropped = may_be_missing and any(overlaps(missing_path, dropped) for dropped in self.document.dropped_paths)
        if not (was_dropped or path in self.corrected):
            self.report(error, path, node, missing_path)
        if path:
            self.to_drop.append((path, node))
        elif isinstance(self.root.value, dict):
            # `use_case` is the only required top-level key.
            self.root.value["use_case"] = Node("custom", node.span)
            self.document.dropped_paths.append(("use_case",))

    def report(self, error: ErrorDetails, path: KeyPath, node: Node, subject: KeyPath) -> None:
        """Report an error at `path`. `subject` is the same path, or that of the key which is missing there."""
        from attrspec.spec.hints import help_for_shape

        rule, span = "invalid-value", node.span if isinstance(node.value, str) else node.key
        if isinstance(cause := error.get("ctx", {}).get("error"), ParseError):
            rule, offset = "syntax", span.text.find(error["input"])
            span = span.subspan(offset + cause.start, offset + cause.end) if offset >= 0 else span
        message, help = explain_error(error, format_key_path(path))
        if len(path) == 2 and path[0] == "domains" and isinstance(node.value, str):
            # Pydantic takes the text for the shorthand of `kind`, although it is more often a path.
            message, help = f"the domain `{path[1]}` needs both a `kind` and a `path` or `field`", ""
        if not help or error["type"] == "missing" or error["type"].endswith("_type"):
            help = help_for_shape(subject, node) or help
        diagnostic = span.diagnose(rule, message, help)
        # The YAML reader has already reported a key that was left blank.
        reported_positions = ((earlier.line, earlier.column) for earlier in self.document.errors)
        if node.value is not None or (diagnostic.line, diagnostic.column) not in reported_positions:
            self.document.errors.append(diagnostic)

    def correct_key(self, path: KeyPath, parent: Node, key: str, known: list[str]) -> None:
        """Report an unknown key, and rename it to the key that it resembles or else remove it."""
        from attrspec.spec.hints import help_for_key

        assert isinstance(parent.value, dict)
        help, guess = help_for_key(self.root, path, key, known)
        node = parent.value.pop(key)
        message = f"unknown key `{key}`" + (f" in `{format_key_path(path)}`" if path else "")
        self.document.errors.append(node.key.diagnose("unknown-key", message, help))
        if guess is None:
            self.document.dropped_paths += [(*path, name) for name in known if name not in parent.value]
        elif guess not in parent.value:
            parent.value[guess] = node
            self.corrected.append((*path, guess))

    def drop_invalid_nodes(self) -> None:
        # All parents are looked up first, because each removal renumbers a list.
        for parent, node in [(self.root.find(path[:-1])[1], node) for path, node in self.to_drop]:
            if isinstance(parent.value, dict):
                parent.value = {key: child for key, child in parent.value.items() if child is not node}
            elif isinstance(parent.value, list):
                parent.value = [child for child in parent.value if child is not node]
        self.document.dropped_paths += [path for path, _ in self.to_drop]
        self.to_drop = []
