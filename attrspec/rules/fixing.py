"""Makes the safe mends in a spec's files."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path

from attrspec.diagnostics import Diagnostic
from attrspec.rules.mends import mends
from attrspec.rules.registry import RULES
from attrspec.rules.review import review
from attrspec.spec.loading import draft_of, open_document
from attrspec.spec.resolution import resolve
from attrspec.syntax.boundary import AllowPaths
from attrspec.syntax.edits import Edit, edited
from attrspec.syntax.files import parse_document
from attrspec.syntax.format import keeps_comments
from attrspec.syntax.rewriting import rewrite
from attrspec.syntax.tree import Document

# A mend can bring the next fault to light.
_MAX_PASSES = 10


def fix(spec: Path, files: Collection[str], allow_paths: AllowPaths) -> int:
    """The number of mends made. Only `files`, given by their real paths, are written. Raises RunError."""
    made = 0
    for _ in range(_MAX_PASSES):
        pending = safe_edits(review(*resolve(draft_of(spec, allow_paths=allow_paths))), files)
        for document, edits in pending.items():
            after = parse_document(document.file._replace(text=edited(document.file.text, edits)))
            # Two misspellings of one key would become a key that is given twice.
            if len(after.faults) > len(document.faults) or not keeps_comments(document, after):
                edits = edits[:1]
            rewrite(document.file, edited(document.file.text, edits))
            made += len(edits)
        if not pending:
            break
    return made


def safe_edits(diagnostics: Iterable[Diagnostic], files: Collection[str]) -> dict[Document, list[Edit]]:
    documents: dict[str, Document] = {}
    edits: dict[Document, list[Edit]] = {}
    for diagnostic in diagnostics:
        # What the rules find takes a decision.
        if RULES[diagnostic.rule].check or (file := os.path.realpath(diagnostic.file or "")) not in files:
            continue
        document = documents[file] = documents.get(file) or open_document(Path(diagnostic.file or ""), allow_paths=file)
        for mend in mends(diagnostic, document):
            if mend.safe and mend.edit not in edits.setdefault(document, []):
                edits[document].append(mend.edit)
    return edits
