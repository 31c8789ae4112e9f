"""A document as the entries that a writer prints one by one, each with its comments."""

import re
from typing import Any, NamedTuple

from attrspec.syntax.tree import Document, KeyPath, Node

SECTIONS = {"domains": dict, "attributions": dict, "waive": dict, "require": list}


class SpecEntry(NamedTuple):
    path: KeyPath
    """A top-level key, or a section and the name or position within it. Empty for the comments that end the file."""
    value: Any
    comments: list[str]


def entries_of(document: Document) -> list[SpecEntry]:
    """A comment goes to the entry that it stands in, or else to the next one."""
    nodes: list[tuple[KeyPath, Node]] = []
    for key, node in document.entries.items():
        if key in SECTIONS and node.value and isinstance(node.value, SECTIONS[key]):
            nodes += [((key, name), child) for name, child in node.children()]
        else:
            nodes.append(((key,), node))
    entries = [SpecEntry(path, node.plain(), []) for path, node in nodes] + [SpecEntry((), None, [])]
    last_lines = [max(_last_line(part) for part in node.walk()) for _, node in nodes]
    for comment in document.comments:
        line = comment.line
        later = [(last, index) for index, last in enumerate(last_lines) if last >= line]
        entries[min(later)[1] if later else -1].comments.append(comment.text.rstrip())
    return entries


def is_number_or_flag(text: str) -> bool:
    """Whether a scalar is written without quotes in both forms."""
    return re.fullmatch(r"true|false|-?(0|[1-9][0-9]{0,17})(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?", text) is not None


def _last_line(node: Node) -> int:
    return node.span.line + (0 if node.children() else node.span.text.rstrip().count("\n"))
