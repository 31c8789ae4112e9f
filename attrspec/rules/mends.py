"""The edits that would mend a diagnostic."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from attrspec.diagnostics import Diagnostic, Level
from attrspec.rules.registry import RULES
from attrspec.syntax.edits import Edit, addition, edited, line_start, quoted
from attrspec.syntax.expressions import QUOTED
from attrspec.syntax.files import parse_document
from attrspec.syntax.format import keeps_comments
from attrspec.syntax.tree import Document

_SYMBOLS = {"≥": ">=", "≤": "<=", "&&": " and ", "||": " or ", "=": "=="}
# Names that no spec or plugin can add to, so that a near miss cannot be one that is yet to be defined.
_CLOSED = re.compile(r"unknown (key|use case|property) |`\w+` has no option |`.*` cannot be `|(no|the) statement ")
# One letter tells `top_k` from `top_p`.
_SHORTEST_CERTAIN = 6


class Fix(NamedTuple):
    title: str
    edit: Edit
    safe: bool
    """Whether the text can have meant nothing else."""


def mends(diagnostic: Diagnostic, document: Document) -> Iterator[Fix]:
    """`document` is the diagnostic's file, as read. No mend costs a comment or adds a fault of reading."""
    if not (diagnostic.line and diagnostic.column) or diagnostic.level is Level.WAIVED:
        return
    start = line_start(document.file.text, diagnostic.line) + diagnostic.column - 1
    for propose in (_respelling, _symbol, _quoting, _repetition, _requirement, _waiver):
        if mend := propose(diagnostic, document, start):
            after = _after(document, mend.edit)
            if keeps_comments(document, after) and len(after.faults) <= len(document.faults):
                yield mend


def _after(document: Document, edit: Edit) -> Document:
    return parse_document(document.file._replace(text=edited(document.file.text, [edit])))


def _respelling(diagnostic: Diagnostic, document: Document, start: int) -> Fix | None:
    guess = re.fullmatch(r"did you mean `([\w-]+)`\?", diagnostic.help)
    text = document.file.text
    found = re.fullmatch(r"""(["']?)([\w -]+)\1""", text[start : start + diagnostic.width])
    if not (guess and found):
        return None
    # A statement that ends too soon is marked at its last letter.
    begin = len(re.sub(r"\w+\Z", "", text[: start + found.start(2)]))
    edit = Edit(begin, start + found.end(2), guess[1])
    old, new = (re.sub(r"[ _-]", "", word).casefold() for word in (text[begin : edit.end], edit.text))
    certain = old == new or (len(new) >= _SHORTEST_CERTAIN and _one_slip(old, new))
    if diagnostic.rule == "syntax":
        # A statement that still cannot be read may be another one, such as a set `required` that lacks its `=`.
        certain = certain and len(_after(document, edit).faults) < len(document.faults)
    return Fix(f"Change to `{edit.text}`", edit, certain and bool(_CLOSED.match(diagnostic.message)))


def _one_slip(old: str, new: str) -> bool:
    """Whether one letter is missing, spare, wrong or swapped with the next."""
    while old and old[:1] == new[:1]:
        old, new = old[1:], new[1:]
    return new in (old[1:], new[:1] + old, new[:1] + old[1:], old[1::-1] + old[2:])


def _symbol(diagnostic: Diagnostic, document: Document, start: int) -> Fix | None:
    found = re.compile(r" *(&&|\|\|) *|([≥≤]|=(?![<>]))").match(document.file.text, start)
    if not (found and diagnostic.message.startswith("unexpected ")):
        return None
    old = found[1] or found[2]
    begin = len(document.file.text[:start].rstrip(" ")) if found[1] else start
    # `=` may follow a faulty name of an option, and beside a stray quote any symbol may be part of a text.
    certain = old != "=" and not re.search("[\"']", re.sub(f"{QUOTED}|#.*", "", diagnostic.excerpt))
    return Fix(f"Change to `{_SYMBOLS[old].strip()}`", Edit(begin, found.end(), _SYMBOLS[old]), certain)


def _quoting(diagnostic: Diagnostic, document: Document, start: int) -> Fix | None:
    whole = re.fullmatch(r"put it in quotes: '(.*)'", diagnostic.help)
    # With a bracket left open, the reader may have taken the next value for a part of this one.
    if not whole or whole[1].count("(") != whole[1].count(")"):
        return None
    edit = Edit(start, start + len(whole[1]), quoted(whole[1]))
    return Fix("Put it in quotes", edit, True) if _after(document, edit).root.plain() == document.root.plain() else None


def _repetition(diagnostic: Diagnostic, document: Document, start: int) -> Fix | None:
    first = re.fullmatch(r"`.*` is given twice, first on line (\d+)", diagnostic.message)
    if not first or document.file.text.split("\n")[int(first[1]) - 1] != diagnostic.excerpt:
        return None
    begin = document.file.text.rfind("\n", 0, start)
    edit = Edit(begin, begin + 1 + len(diagnostic.excerpt), "")
    after = _after(document, edit)
    same = after.root.plain() == document.root.plain() and len(after.faults) == len(document.faults) - 1
    return Fix("Remove the repeated line", edit, True) if same else None


def _requirement(diagnostic: Diagnostic, document: Document, start: int) -> Fix | None:
    line = re.match(r"add `([^`]*)` to `require`", diagnostic.help)
    edit = line and addition(document, "require", line[1])
    return Fix(f"Require `{line[1]}`", edit, False) if line and edit else None


def _waiver(diagnostic: Diagnostic, document: Document, start: int) -> Fix | None:
    """The reason is left empty, which is a fault until the author gives one."""
    edit = RULES[diagnostic.rule].waivable and addition(document, "waive", f'{diagnostic.rule}: ""')
    return Fix(f"Waive `{diagnostic.rule}`, and give a reason", edit, False) if edit else None
