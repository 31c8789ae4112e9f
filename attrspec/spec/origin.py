"""Maps each part of a spec to the file and position where it was written."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from attrspec.diagnostics import Diagnostic, Level
from attrspec.spec.use_cases import UseCase
from attrspec.syntax.boundary import Boundary
from attrspec.syntax.tree import KeyPath, Node, Span


class Violation(NamedTuple):
    """A problem that a rule found at a path in the spec. The message's lines after the first say why it matters."""

    path: KeyPath
    message: str
    help: str
    word: str = ""
    """The part of an expression to point at."""
    at_key: bool = False
    """Whether to point at the key instead of its value."""


class Origin:
    """The source map of a spec. All origins are equal, so that two specs are equal if they mean the same."""

    use_case: UseCase | None = None
    """In a replay, the team's use case that the run saved, which is used instead of its file."""
    revisions: Mapping[str, str] = {}
    """In a replay, the commit of each hub model that the run used."""
    boundary: Boundary = Boundary()
    """Where the paths in the spec's own file may lead."""

    def __init__(self, root: Node | None = None) -> None:
        self.root = root
        self.loaded_in = Path.cwd() if root else None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Origin)

    def span(self, path: KeyPath, word: str = "", at_key: bool = False) -> Span | None:
        """Return the span of the scalar at `path` or of `word` within it. For a list or mapping, return its key's."""
        if self.root is None:
            return None
        _, node = self.root.find(path)
        if at_key or not isinstance(node.value, str):
            return node.key
        match = re.search(rf"(?<![\w.]){re.escape(word)}(?!\w)", node.span.text) if word else None
        return node.span.subspan(*match.span()) if match else node.span

    def place(self, path: KeyPath) -> str:
        """Return `file:line`, or the dotted path for a spec that was built in Python."""
        span = self.span(path)
        return f"{span.file.path}:{span.line}" if span else format_key_path(path)

    def folder(self, path: KeyPath) -> Path:
        """Return the folder that a file name at `path` is relative to: that of the spec file which contains it."""
        span = self.span(path)
        folder = span.file.path.parent if span else Path()
        return self.loaded_in / folder if self.loaded_in and self.loaded_in != Path.cwd() else folder

    def boundary_at(self, path: KeyPath) -> Boundary:
        """Return where the file name at `path` may lead, which depends on the file that wrote it."""
        span = self.span(path)
        if span and self.root and span.file.path != self.root.span.file.path:
            return self.boundary.of_base(self.folder(path) / span.file.path.name)
        return self.boundary

    def diagnose(self, rule: str, level: Level, violation: Violation) -> Diagnostic:
        if span := self.span(violation.path, violation.word, violation.at_key):
            return span.diagnose(rule, violation.message, violation.help, level)
        message = f"{format_key_path(violation.path)}: {violation.message}"
        return Diagnostic(rule, level, message, file=None, line=None, column=None, help=violation.help)


def format_key_path(path: KeyPath) -> str:
    return "".join(f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in path).lstrip(".")


def overlaps(path: KeyPath, pattern: KeyPath) -> bool:
    """Return whether one path is a prefix of the other. A `*` in `pattern` matches any step."""
    return all(pattern_step in (step, "*") for step, pattern_step in zip(path, pattern, strict=False))
