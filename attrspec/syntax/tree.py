"""The tree that both forms of a spec are read into.

Scalars stay text, as written: the key decides the type, so `name: no` is a name and `3e-4` a number.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from attrspec.diagnostics import Diagnostic, Level


SECTIONS = {"domains": dict, "attributions": dict, "waive": dict, "require": list}


MAX_DEPTH = 32

KeyPath: TypeAlias = tuple[str | int, ...]


class SpecFile(NamedTuple):
    path: Path
    text: str


class Span(NamedTuple):
    file: SpecFile
    start: int
    end: int

    @property
    def line(self) -> int:
        return self.file.text.count("\n", 0, self.start) + 1

    @property
    def text(self) -> str:
        return self.file.text[self.start : self.end]

    def part(self, start: int, end: int) -> "Span":
        """A stretch of this span, by offsets from its start."""
        return Span(self.file, self.start + start, self.start + end)

    def diagnose(self, rule: str, message: str, help: str, level: Level = Level.ERROR) -> Diagnostic:
        line_start = self.file.text.rfind("\n", 0, self.start) + 1
        excerpt = self.file.text[line_start:].partition("\n")[0]
        column = self.start - line_start + 1
        width = max(1, min(self.end - self.start, len(excerpt) - column + 1))
        return Diagnostic(rule, level, message, str(self.file.path), self.line, column, help, excerpt, width)


class Node:
    """A text, a null, a list of nodes or a mapping of names to nodes, and where it was written."""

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
        """The same data without positions."""
        if isinstance(self.value, dict):
            return {name: child.plain() for name, child in self.value.items()}
        return [child.plain() for child in self.value] if isinstance(self.value, list) else self.value

    def find(self, path: KeyPath) -> "tuple[KeyPath, Node]":
        """The deepest node along `path` that was written, and the path to it.

        Short forms leave steps out: a lone item stands for a list of one, and a bare name for `{kind: name}`.
        """
        node, written = self, []
        for step in path:
            child = dict(node.children()).get(step)
            if child is not None:
                node = child
                written.append(step)
            elif step != 0:
                break
        return tuple(written), node


class Document:
    """One file as read: its tree, its comments and its faults."""

    def __init__(self, file: SpecFile) -> None:
        self.file = file
        self.entries: dict[str, Node] = {}
        self.root = Node(self.entries, Span(file, 0, 0))
        self.comments: list[Span] = []
        self.faults: list[Diagnostic] = []
        self.lost: list[KeyPath] = []
        """Parts that a fault made unreadable. The empty path stands for the whole file."""

    def fail(self, span: Span, message: str, help: str, lost: KeyPath | None = None) -> None:
        self.faults.append(span.diagnose("syntax", message, help))
        if lost is not None:
            self.lost.append(lost)

    def put(self, mapping: dict[str, Node], name: str, node: Node) -> None:
        """Add an entry to a mapping, which may hold each key once."""
        first = mapping.setdefault(name, node)
        if first is not node:
            message = f"`{name}` is given twice, first on line {first.key.line}"
            self.faults.append(node.key.diagnose("duplicate-key", message, "remove or rename one of the two"))
