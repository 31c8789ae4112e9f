"""Diagnostics in the forms that code review tools read."""

import os
import re
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from attrspec.cli.streams import escape_commands
from attrspec.diagnostics import Diagnostic, Level, printable
from attrspec.errors import RunError
from attrspec.rules import RULES

_SARIF_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def sarif(diagnostics: Iterable[Diagnostic], errors: Iterable[RunError]) -> dict[str, Any]:
    """A SARIF 2.1.0 log. `errors` are the files that could not be checked."""
    rules = [
        {
            "id": rule.name,
            "shortDescription": {"text": re.split(r"(?<=\.) ", rule.explanation)[0]},
            "fullDescription": {"text": rule.explanation},
            "help": {"text": rule.explanation},
            "defaultConfiguration": {"level": rule.level},
        }
        for rule in RULES.values()
    ]
    failures = [{"level": "error", "message": _message(str(error))} for error in errors]
    run = {
        "tool": {"driver": {"name": "attrspec", "version": version("attrspec"), "rules": rules}},
        "invocations": [{"executionSuccessful": not failures, "toolExecutionNotifications": failures}],
        "columnKind": "unicodeCodePoints",
        "results": [_result(diagnostic) for diagnostic in diagnostics],
    }
    return {"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}


def _result(found: Diagnostic) -> dict[str, Any]:
    result: dict[str, Any] = {
        "ruleId": found.rule,
        "ruleIndex": list(RULES).index(found.rule),
        "level": RULES[found.rule].level if found.level is Level.WAIVED else found.level,
        "message": _message(found.text),
    }
    if found.file and found.column:
        path = _from(Path.cwd(), found.file)
        uri = path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))
        region = {"startLine": found.line, "startColumn": found.column, "endColumn": found.column + found.width}
        result["locations"] = [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}]
    if found.level is Level.WAIVED:
        result["suppressions"] = [{"kind": "inSource", "justification": found.message.partition("\nwaived: ")[2]}]
    return result


def _message(text: str) -> dict[str, str]:
    """SARIF reads `[text](target)` as a link. Braces stand for arguments only in a message that has some."""
    return {"text": re.sub(r"\[([^\]]*)\](?=\()", r"\\[\1\\]", printable(text))}


def github(diagnostics: Iterable[Diagnostic], errors: Iterable[RunError]) -> Iterator[str]:
    """GitHub Actions' workflow commands, one a line. Print them as bytes, or stdout's guard escapes them."""
    root = Path(os.environ.get("GITHUB_WORKSPACE", "")).absolute()
    for found in diagnostics:
        properties: dict[str, object] = {"title": f"attrspec ({found.rule})"}
        text = found.text
        if found.file and found.column:
            file = _from(root, found.file).as_posix()
            properties |= {"file": file, "line": found.line, "endLine": found.line}
            properties |= {"col": found.column, "endColumn": found.column + found.width}
            # The log shows only the message.
            text = f"{file}:{found.line}:{found.column}: {text}"
        yield _command("notice" if found.level is Level.WAIVED else found.level, properties, text)
    for error in errors:
        yield _command("error", {"title": "attrspec"}, str(error))


def _command(name: str, properties: dict[str, object], text: str) -> str:
    listed = ",".join(f"{key}={_escaped(str(value), ':,')}" for key, value in properties.items())
    return f"::{name} {listed}::{_escaped(text)}"


def _escaped(text: str, also: str = "") -> str:
    return re.sub(f"[%\n{also}]", lambda match: f"%{ord(match[0]):02X}", escape_commands(printable(text)))


def _from(root: Path, file: str) -> Path:
    """The file's path from `root`, or else its absolute path."""
    path = Path(os.path.abspath(file))  # noqa: PTH100, as `resolve` would follow links out of the repository
    return path.relative_to(root) if path.is_relative_to(root) else path
