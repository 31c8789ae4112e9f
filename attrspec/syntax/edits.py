"""Edits parts of a spec's text, and leaves the rest as it was written."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from attrspec.syntax.files import is_dsl
from attrspec.syntax.tree import Document


class Edit(NamedTuple):
    """A replacement of the characters from `start` to `end` with `text`."""

    start: int
    end: int
    text: str


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """Return the edited text. If two edits overlap, only the one that starts later is applied."""
    limit = len(text)
    for start, end, replacement in sorted(set(edits), reverse=True):
        if end <= limit:
            text, limit = text[:start] + replacement + text[end:], start
    return text


def line_start(text: str, line: int) -> int:
    """Return the offset at which a line starts. Lines are numbered from 1."""
    return sum(len(earlier_line) + 1 for earlier_line in text.split("\n")[: line - 1])


def yaml_quote(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def edit_to_append(document: Document, section: str, entry: str) -> Edit | None:
    """Return an edit that appends an entry to `require` or `waive`, or None if that section is a scalar or empty."""
    text, node = document.file.text, document.entries.get(section)
    missing_newline = "" if text.endswith("\n") else "\n"
    line = f"- {entry}" if section == "require" else entry
    if is_dsl(document.file.path):
        return Edit(len(text), len(text), f"{missing_newline}{section} {entry}\n")
    if node is None:
        return Edit(len(text), len(text), f"{missing_newline}\n{section}:\n  {line}\n")
    if not node.children():
        return None
    if node.span.text.startswith(("[", "{")):
        _, last_child = node.children()[-1]
        return Edit(last_child.span.end, last_child.span.end, f", {entry}")
    value_end = max(leaf.span.end for leaf in node.walk() if not leaf.children())
    line_end = value_end + len(text[value_end:].partition("\n")[0])
    indent = re.sub(r"\S.*", "", text[line_start(text, node.span.line) :].partition("\n")[0])
    return Edit(line_end, line_end, f"\n{indent}{line}")
