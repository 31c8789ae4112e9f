"""Where each part of a spec was written."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from attrspec.diagnostics import Diagnostic, Level
from attrspec.spec.use_cases import UseCase
from attrspec.syntax.boundary import Boundary
from attrspec.syntax.tree import KeyPath, Node, Span


class Finding(NamedTuple):
    """A fault, placed by its path in the spec. Lines of the message after the first say why it matters."""

    path: KeyPath
    message: str
    help: str
    word: str = ""
    """The part of an expression to point at."""
    at_key: bool = False
    """Point at the key, not at its value."""


class Origin:
    """The table from a spec's paths to files and spans. All origins are equal, so that specs compare by meaning."""

    use_case: UseCase | None = None
    """A team's use case as a saved run had it, which stands in for its file."""
    revisions: Mapping[str, str] = {}
    """The commit of each hub model as a saved run had it."""
    boundary: Boundary = Boundary()
    """Where the paths in the spec's own file may lead."""

    def __init__(self, root: Node | None = None) -> None:
        self.root = root
        self.loaded_in = Path.cwd() if root else None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Origin)

    def span(self, path: KeyPath, word: str = "", at_key: bool = False) -> Span | None:
        """The scalar at `path`, or the key of the mapping there."""
        if self.root is None:
            return None
        _, node = self.root.find(path)
        if at_key or not isinstance(node.value, str):
            return node.key
        match = re.search(rf"(?<![\w.]){re.escape(word)}(?!\w)", node.span.text) if word else None
        return node.span.part(*match.span()) if match else node.span

    def place(self, path: KeyPath) -> str:
        span = self.span(path)
        return f"{span.file.path}:{span.line}" if span else dotted(path)

    def folder(self, path: KeyPath) -> Path:
        """What a file name at `path` is relative to: the folder of the spec that wrote it."""
        span = self.span(path)
        folder = span.file.path.parent if span else Path()
        return self.loaded_in / folder if self.loaded_in and self.loaded_in != Path.cwd() else folder

    def boundary_at(self, path: KeyPath) -> Boundary:
        """Return where the file name at `path` may lead, which depends on the file that wrote it."""
        span = self.span(path)
        if span and self.root and span.file.path != self.root.span.file.path:
            return self.boundary.of_base(self.folder(path) / span.file.path.name)
        return self.boundary

    def diagnose(self, rule: str, level: Level, finding: Finding) -> Diagnostic:
        if span := self.span(finding.path, finding.word, finding.at_key):
            return span.diagnose(rule, finding.message, finding.help, level)
        return Diagnostic(rule, level, f"{dotted(finding.path)}: {finding.message}", None, None, None, finding.help)


def dotted(path: KeyPath) -> str:
    return "".join(f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in path).lstrip(".")


def overlaps(path: KeyPath, other: KeyPath) -> bool:
    """Whether one path lies within the other. `*` in `other` stands for any step."""
    return all(theirs in (ours, "*") for ours, theirs in zip(path, other, strict=False))
