"""The syntax tree that both forms of a spec, YAML and the DSL, are read into.

Scalars stay strings until validation, where the key decides the type. So `name: no` is a name, and `3e-4` a number.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from attrspec.diagnostics import Diagnostic, Level

MAX_DEPTH = 32
SECTIONS = {"domains": dict, "attributions": dict, "waive": dict, "require": list}
"""The top-level keys that contain any number of user-defined entries, with the type of their container."""

KeyPath: TypeAlias = tuple[str | int, ...]
"""The keys and list indexes that lead from the root to a node. The empty path is the whole spec."""


class SpecFile(NamedTuple):
    path: Path
    text: str


class Span(NamedTuple):
    """A range of characters in a spec file."""

    file: SpecFile
    start: int
    end: int

    @property
    def line(self) -> int:
        return self.file.text.count("\n", 0, self.start) + 1

    @property
    def text(self) -> str:
        return self.file.text[self.start : self.end]

    def subspan(self, start: int, end: int) -> "Span":
        """Return the span between two offsets that are relative to the start of this one."""
        return Span(self.file, self.start + start, self.start + end)

    def diagnose(self, rule: str, message: str, help: str, level: Level = Level.ERROR) -> Diagnostic:
        """Return a diagnostic that points at this span."""
        line_start = self.file.text.rfind("\n", 0, self.start) + 1
        excerpt = self.file.text[line_start:].partition("\n")[0]
        column = self.start - line_start + 1
        width = max(1, min(self.end - self.start, len(excerpt) - column + 1))
        return Diagnostic(rule, level, message, str(self.file.path), self.line, column, help, excerpt, width)


class Node:
    """A string, null, list or mapping, with the span of its value and the span of its key."""

    __slots__ = ("key", "span", "value")

    def __init__(self, value: "str | list[Node] | dict[str, Node] | None", span: Span, key: Span | None = None) -> None:
        self.value = value
        self.span = span
        self.key = key or span

    def children(self) -> "list[tuple[str | int, Node]]":
        if isinstance(self.value, dict):
            return list(self.value.items())
        return list(enumerate(self.value)) if isinstance(self.value, list) else []

    def walk(self) -> "Iterator[Node]":
        yield self
        for _, child in self.children():
            yield from child.walk()

    def plain(self) -> Any:
        """Return the value as plain dicts, lists and strings, without positions."""
        if isinstance(self.value, dict):
            return {name: child.plain() for name, child in self.value.items()}
        return [child.plain() for child in self.value] if isinstance(self.value, list) else self.value

    def find(self, path: KeyPath) -> "tuple[KeyPath, Node]":
        """Return the part of `path` that exists in the tree, and the node at its end.

        Shorthand omits steps: a single item is short for a list of one, and a bare name for `{kind: name}`.
        """
        node, existing_steps = self, []
        for step in path:
            child = dict(node.children()).get(step)
            if child is not None:
                node = child
                existing_steps.append(step)
            elif step != 0:
                break
        return tuple(existing_steps), node


class Document:
    """One parsed file: its tree, its comments and its errors."""

    def __init__(self, file: SpecFile) -> None:
        self.file = file
        self.entries: dict[str, Node] = {}
        self.root = Node(self.entries, Span(file, 0, 0))
        self.comments: list[Span] = []
        self.errors: list[Diagnostic] = []
        self.dropped_paths: list[KeyPath] = []
        """The parts of the spec that could not be read because of an error."""

    def add_error(self, span: Span, message: str, help: str, unreadable: KeyPath | None = ()) -> None:
        """Record a syntax error, and the part that it makes unreadable: by default the whole file, or None for none."""
        self.errors.append(span.diagnose("syntax", message, help))
        if unreadable is not None:
            self.dropped_paths.append(unreadable)

    def add_entry(self, mapping: dict[str, Node], name: str, node: Node) -> None:
        """Add a node to a mapping, or record an error if the mapping already has that key."""
        first = mapping.setdefault(name, node)
        if first is not node:
            message = f"`{name}` is given twice, first on line {first.key.line}"
            self.errors.append(node.key.diagnose("duplicate-key", message, "remove or rename one of the two"))
