"""Finds the cursor's place in a spec's tree, even when the text is half typed.

The word at the cursor is replaced by a marker, and several endings for its line are tried until the spec parses. The
marker's place in the resulting tree is the cursor's.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from attrspec.spec.loading import apply_extends
from attrspec.syntax.boundary import Boundary
from attrspec.syntax.expressions import QUOTED
from attrspec.syntax.files import DocumentReader, is_dsl, parse_document
from attrspec.syntax.tree import KeyPath, Node, SpecFile

_MARKER = "ǂcursorǂ"
# A DSL statement parses only as a whole, so where an operator is expected the marker needs one before it.
_OPERATOR_AND_MARKER = f"or ǂ{_MARKER}"
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


class Cursor(NamedTuple):
    file: SpecFile
    start: int
    end: int
    """`start` and `end` are the offsets of the word at the cursor."""
    path: KeyPath
    """The path of the value that contains the cursor. If it is in a key, this is the path of the mapping."""
    in_key: bool
    before: str
    after: str
    """`before` and `after` are the rest of that value or key, on each side of the word."""
    file_root: Node
    """The tree of this file alone, with the marker."""
    root: Node
    """The tree merged with its bases. It has the marker only if the text does not parse without it."""

    @property
    def word(self) -> str:
        return self.file.text[self.start : self.end]

    @property
    def line_before(self) -> str:
        return self.file.text[: self.start].rpartition("\n")[2]


def cursor_at(file: SpecFile, offset: int, read: DocumentReader, boundary: Boundary) -> Cursor | None:
    """Return the cursor at an offset, or None if it is in a comment or the text before it does not parse."""
    start = len(re.sub(r"\w+\Z", "", file.text[:offset]))
    end = len(file.text) - len(re.sub(r"\A\w+", "", file.text[offset:]))
    for text in _completed_texts(file.text[:start] + _MARKER, file.text[end:], is_dsl(file.path)):
        document = parse_document(file._replace(text=text))
        if any(_MARKER in comment.text for comment in document.comments):
            return None
        for path, in_key, scalar in _find_marker(document.root, ()):
            before, _, after = scalar.replace(_OPERATOR_AND_MARKER, _MARKER).partition(_MARKER)
            unmarked = parse_document(file)
            root = apply_extends(document if unmarked.dropped_paths else unmarked, boundary, read)
            return Cursor(file, start, end, path, in_key, before, after, document.root, root)
    return None


def open_brackets(text: str) -> list[int]:
    """Return the offsets of the brackets that the text does not close."""
    opened: list[int] = []
    for match in re.finditer(rf"{QUOTED}|(?<!\S)#.*|([(\[{{])|([)\]}}])", text):
        if match[1]:
            opened.append(match.start())
        elif match[2] and opened:
            opened.pop()
    return opened


def _completed_texts(head: str, tail: str, dsl: bool) -> Iterator[str]:
    """Yield ways to complete the line that `head` ends in, most likely first."""
    line = head.rpartition("\n")[2]
    rest_of_line, _, below = tail.partition("\n")
    closers = "".join(_CLOSERS[line[offset]] for offset in reversed(open_brackets(line)))
    if not dsl and re.fullmatch(r" *\w[\w-]*", line) and not rest_of_line.strip():
        # A word alone on a line is more likely a key than the value of the key above.
        yield f"{head}:{tail}"
    yield head + tail
    endings = ("", " 0", " = 0", ": 0", " for x") if dsl else ("", ":", "'", '"')
    for following in (below,) if dsl else (below, ""):
        for ending in endings:
            yield f"{head}{ending}{closers}\n{following}"
    # The cursor may be inside brackets that a later line closes.
    yield f"{head}{' = 0' if dsl else ':'},\n{below}"
    if dsl:
        yield f"{head.removesuffix(_MARKER)}{_OPERATOR_AND_MARKER}{closers}\n{below}"


def _find_marker(node: Node, path: KeyPath) -> Iterator[tuple[KeyPath, bool, str]]:
    """Yield the path of each scalar that has the marker, whether that scalar is a key, and its text."""
    if isinstance(node.value, str) and _MARKER in node.value:
        yield path, False, node.value
    for step, child in node.children():
        if _MARKER in str(step):
            yield path, True, str(step)
        yield from _find_marker(child, (*path, step))
