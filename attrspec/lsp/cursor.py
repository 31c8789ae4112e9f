"""Where in a spec the cursor stands, also in text that is half typed.

The word at the cursor is replaced by a mark, and its line is finished in one way after another, until the spec's own
reader takes the text. The place of the mark in the tree is the cursor's.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from attrspec.spec.extends import inherit
from attrspec.syntax.boundary import Boundary
from attrspec.syntax.expressions import QUOTED
from attrspec.syntax.files import Reader, is_dsl, parse_document
from attrspec.syntax.tree import KeyPath, Node, SpecFile

_MARK = "ǂcursorǂ"
# A DSL statement is parsed whole, so where an operator is due, one must stand.
_AS_OPERATOR = f"or ǂ{_MARK}"
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


class Cursor(NamedTuple):
    file: SpecFile
    start: int
    end: int
    """The offsets of the word that it touches."""
    path: KeyPath
    """The value that it is in. In a key, the mapping."""
    in_key: bool
    before: str
    after: str
    """The rest of that value or key, around the word."""
    written: Node
    """The file's own tree, with the mark."""
    root: Node
    """The tree with all that it inherits. It has the mark only if the text cannot be read as it is."""

    @property
    def word(self) -> str:
        return self.file.text[self.start : self.end]

    @property
    def line_before(self) -> str:
        return self.file.text[: self.start].rpartition("\n")[2]


def cursor_at(file: SpecFile, offset: int, read: Reader, boundary: Boundary) -> Cursor | None:
    """None in a comment, or where the text before it cannot be read."""
    start = len(re.sub(r"\w+\Z", "", file.text[:offset]))
    end = len(file.text) - len(re.sub(r"\A\w+", "", file.text[offset:]))
    for text in _finished(file.text[:start] + _MARK, file.text[end:], is_dsl(file.path)):
        document = parse_document(file._replace(text=text))
        if any(_MARK in comment.text for comment in document.comments):
            return None
        for path, in_key, scalar in _marked(document.root, ()):
            before, _, after = scalar.replace(_AS_OPERATOR, _MARK).partition(_MARK)
            unmarked = parse_document(file)
            root = inherit(document if unmarked.lost else unmarked, boundary, read)
            return Cursor(file, start, end, path, in_key, before, after, document.root, root)
    return None


def open_brackets(text: str) -> list[int]:
    """The offsets of the brackets that the text does not close."""
    opened: list[int] = []
    for match in re.finditer(rf"{QUOTED}|(?<!\S)#.*|([(\[{{])|([)\]}}])", text):
        if match[1]:
            opened.append(match.start())
        elif match[2] and opened:
            opened.pop()
    return opened


def _finished(head: str, tail: str, dsl: bool) -> Iterator[str]:
    line = head.rpartition("\n")[2]
    rest_of_line, _, below = tail.partition("\n")
    closers = "".join(_CLOSERS[line[offset]] for offset in reversed(open_brackets(line)))
    if not dsl and re.fullmatch(r" *\w[\w-]*", line) and not rest_of_line.strip():
        # Alone on a line, it is more likely a key than the value of the key above.
        yield f"{head}:{tail}"
    yield head + tail
    endings = ("", " 0", " = 0", ": 0", " for x") if dsl else ("", ":", "'", '"')
    for following in (below,) if dsl else (below, ""):
        for ending in endings:
            yield f"{head}{ending}{closers}\n{following}"
    # Within brackets that a later line closes.
    yield f"{head}{' = 0' if dsl else ':'},\n{below}"
    if dsl:
        yield f"{head.removesuffix(_MARK)}{_AS_OPERATOR}{closers}\n{below}"


def _marked(node: Node, path: KeyPath) -> Iterator[tuple[KeyPath, bool, str]]:
    if isinstance(node.value, str) and _MARK in node.value:
        yield path, False, node.value
    for step, child in node.children():
        if _MARK in str(step):
            yield path, True, str(step)
        yield from _marked(child, (*path, step))
