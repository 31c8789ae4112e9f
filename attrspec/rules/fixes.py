"""Automatic fixes for diagnostics: the editor's quick fixes, and the safe ones that `check --fix` applies.

A fix recognises its diagnostic by the text of the message or the help, so reword those and these patterns together.
"""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from attrspec.diagnostics import Diagnostic, Level
from attrspec.rules.registry import RULES, run_rules
from attrspec.spec.loading import load_draft, open_document
from attrspec.spec.resolution import resolve
from attrspec.syntax.boundary import AllowPaths
from attrspec.syntax.edits import Edit, apply_edits, edit_to_append, line_start, yaml_quote
from attrspec.syntax.expressions import QUOTED
from attrspec.syntax.files import parse_document, rewrite_file
from attrspec.syntax.format import keeps_comments
from attrspec.syntax.tree import Document

# One fix can reveal the next error.
_MAX_PASSES = 10
_OPERATOR_SPELLINGS = {"≥": ">=", "≤": "<=", "&&": " and ", "||": " or ", "=": "=="}
# Messages about names that no spec or plugin can add to. There a near miss is a typo, not a name yet to be defined.
_FIXED_NAMES = re.compile(r"unknown (key|use case|property) |`\w+` has no option |`.*` cannot be `|(no|the) statement ")
# Shorter names can differ by one letter on purpose, as `top_k` and `top_p` do.
_MIN_SAFE_LENGTH = 6


class Fix(NamedTuple):
    title: str
    edit: Edit
    safe: bool
    """Whether the author cannot have meant anything else, so that `check --fix` may apply it."""


def apply_safe_fixes(spec: Path, files: Collection[str], allow_paths: AllowPaths) -> int:
    """Apply the safe fixes and return their number. Write only to `files`, which are real paths. Raises RunError."""
    count = 0
    for _ in range(_MAX_PASSES):
        pending = safe_edits(run_rules(*resolve(load_draft(spec, allow_paths=allow_paths))), files)
        for document, edits in pending.items():
            # Fixing two misspellings of one key would create a duplicate key.
            if not _is_harmless(document, edits):
                edits = edits[:1]
            rewrite_file(document.file, apply_edits(document.file.text, edits))
            count += len(edits)
        if not pending:
            break
    return count


def safe_edits(diagnostics: Iterable[Diagnostic], files: Collection[str]) -> dict[Document, list[Edit]]:
    """Return the edits of the safe fixes for these diagnostics, for each of `files` that has any."""
    documents: dict[str, Document] = {}
    edits: dict[Document, list[Edit]] = {}
    for diagnostic in diagnostics:
        # Only load errors have safe fixes. What a rule's check finds needs a decision by the author.
        if RULES[diagnostic.rule].check or (file := os.path.realpath(diagnostic.file or "")) not in files:
            continue
        document = documents[file] = documents.get(file) or open_document(Path(diagnostic.file or ""), allow_paths=file)
        for proposal in propose_fixes(diagnostic, document):
            if proposal.safe and proposal.edit not in edits.setdefault(document, []):
                edits[document].append(proposal.edit)
    return edits


def propose_fixes(diagnostic: Diagnostic, document: Document) -> Iterator[Fix]:
    """Yield the fixes for a diagnostic in `document`."""
    if not (diagnostic.line and diagnostic.column) or diagnostic.level is Level.WAIVED:
        return
    start = line_start(document.file.text, diagnostic.line) + diagnostic.column - 1
    for propose in (_fix_spelling, _fix_operator, _add_quotes, _remove_duplicate, _add_requirement, _add_waiver):
        if (proposal := propose(diagnostic, document, start)) and _is_harmless(document, [proposal.edit]):
            yield proposal


def _is_harmless(document: Document, edits: list[Edit]) -> bool:
    """Return whether the edits keep every comment and add no parse error."""
    after = _parse_edited(document, edits)
    return keeps_comments(document, after) and len(after.errors) <= len(document.errors)


def _parse_edited(document: Document, edits: list[Edit]) -> Document:
    return parse_document(document.file._replace(text=apply_edits(document.file.text, edits)))


def _fix_spelling(diagnostic: Diagnostic, document: Document, start: int) -> Fix | None:
    suggested = re.fullmatch(r"did you mean `([\w-]+)`\?", diagnostic.help)
    text = document.file.text
    marked = re.fullmatch(r"""(["']?)([\w -]+)\1""", text[start : start + diagnostic.width])
    if not (suggested and marked):
        return None
    # An incomplete statement is marked at its last letter, so go back to the start of the word.
    word_start = len(re.sub(r"\w+\Z", "", text[: start + marked.start(2)]))
    edit = Edit(word_start, start + marked.end(2), suggested[1])
    old, new = (re.sub(r"[ _-]", "", word).casefold() for word in (text[word_start : edit.end], edit.text))
    is_typo = old == new or (len(new) >= _MIN_SAFE_LENGTH and _is_one_edit_apart(old, new))
    if diagnostic.rule == "syntax":
        # If the statement still does not parse, another was meant, such as a set `required` that lacks its `=`.
        is_typo = is_typo and len(_parse_edited(document, [edit]).errors) < len(document.errors)
    return Fix(f"Change to `{edit.text}`", edit, safe=is_typo and bool(_FIXED_NAMES.match(diagnostic.message)))


def _is_one_edit_apart(old: str, new: str) -> bool:
    """Return whether one letter is missing, extra, wrong or swapped with the next (Damerau–Levenshtein distance 1)."""
    while old and old[:1] == new[:1]:
        old, new = old[1:], new[1:]
    return new in (old[1:], new[:1] + old, new[:1] + old[1:], old[1::-1] + old[2:])


def _fix_operator(diagnostic: Diagnostic, document: Document, start: int) -> Fix | None:
    match = re.compile(r" *(&&|\|\|) *|([≥≤]|=(?![<>]))").match(document.file.text, start)
    if not (match and diagnostic.message.startswith("unexpected ")):
        return None
    old = match[1] or match[2]
    new = _OPERATOR_SPELLINGS[old]
    edit_start = len(document.file.text[:start].rstrip(" ")) if match[1] else start
    # `=` may follow a malformed option name. On a line with an unmatched quote, any symbol may be part of a string.
    safe = old != "=" and not re.search("[\"']", re.sub(f"{QUOTED}|#.*", "", diagnostic.excerpt))
    return Fix(f"Change to `{new.strip()}`", Edit(edit_start, match.end(), new), safe)


def _add_quotes(diagnostic: Diagnostic, document: Document, start: int) -> Fix | None:
    match = re.fullmatch(r"put it in quotes: '(.*)'", diagnostic.help)
    # After an unclosed bracket, the parser may have joined the next value to this one.
    if not match or match[1].count("(") != match[1].count(")"):
        return None
    edit = Edit(start, start + len(match[1]), yaml_quote(match[1]))
    keeps_values = _parse_edited(document, [edit]).root.plain() == document.root.plain()
    return Fix("Put it in quotes", edit, safe=True) if keeps_values else None


def _remove_duplicate(diagnostic: Diagnostic, document: Document, start: int) -> Fix | None:
    match = re.fullmatch(r"`.*` is given twice, first on line (\d+)", diagnostic.message)
    if not match or document.file.text.split("\n")[int(match[1]) - 1] != diagnostic.excerpt:
        return None
    newline = document.file.text.rfind("\n", 0, start)
    edit = Edit(newline, newline + 1 + len(diagnostic.excerpt), "")
    after = _parse_edited(document, [edit])
    is_fixed = after.root.plain() == document.root.plain() and len(after.errors) == len(document.errors) - 1
    return Fix("Remove the repeated line", edit, safe=True) if is_fixed else None


def _add_requirement(diagnostic: Diagnostic, document: Document, start: int) -> Fix | None:
    match = re.match(r"add `([^`]*)` to `require`", diagnostic.help)
    edit = match and edit_to_append(document, "require", match[1])
    return Fix(f"Require `{match[1]}`", edit, safe=False) if match and edit else None


def _add_waiver(diagnostic: Diagnostic, document: Document, start: int) -> Fix | None:
    # An empty reason is an error, so the author has to fill it in.
    edit = RULES[diagnostic.rule].waivable and edit_to_append(document, "waive", f'{diagnostic.rule}: ""')
    return Fix(f"Waive `{diagnostic.rule}`, and give a reason", edit, safe=False) if edit else None
