"""`attrspec diff`."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from attrspec.cli.options import FAILED, allow_path_option
from attrspec.cli.printing import counted
from attrspec.diagnostics import printable
from attrspec.syntax.boundary import command_line_paths

if TYPE_CHECKING:
    from attrspec.review.diff.changes import Change

_COLOURS = {"weaker": "red", "stronger": "green", "neutral": "cyan"}


@click.command()
@click.argument("specs", nargs=-1, metavar="OLD NEW | [PATHS]...")
@click.option("--against", metavar="REV", help="Compare the specs at PATHS with those of this git revision.")
@click.option("--format", "form", type=click.Choice(["text", "json", "markdown"]), default="text", show_default=True)
@allow_path_option
def diff(specs: tuple[str, ...], against: str | None, form: str, allow_path: tuple[Path, ...]) -> None:
    """Say what changed in a spec's meaning. Exit 1 if a guarantee got weaker.

    OLD and NEW are files, or REV:FILE for a file as a git revision has it. With --against, PATHS are files or
    folders; the default is the current folder.
    """
    from attrspec.review.diff.versions import between, since

    if against is None and len(specs) != 2:
        raise click.UsageError("give OLD and NEW, or --against REV")
    allowed = [*allow_path, *command_line_paths(*map(Path, specs))]
    if against is None:
        changes = between(specs[0], specs[1], allow_paths=allowed)
    else:
        changes = since(against, map(Path, specs or ["."]), allowed)
    if form == "json":
        click.echo(json.dumps([change._asdict() for change in changes], indent=2))
    else:
        click.echo((_markdown if form == "markdown" else _text)(changes))
    sys.exit(FAILED if any(change.mark == "weaker" for change in changes) else 0)


def _tally(changes: "list[Change]") -> str:
    marks = [change.mark for change in changes]
    counts = ", ".join(f"{marks.count(mark)} {mark}" for mark in dict.fromkeys(marks))
    return f"{counted(len(changes), 'change')} in meaning: {counts}" if changes else "no change in meaning"


def _text(changes: "list[Change]") -> str:
    entries = []
    for mark, key, old, new, reason, file, line in changes:
        lines = [f": {key}", *[f"  --> {file}:{line}"] * bool(file)]
        lines += [f"  {sign} {text}" for sign, text in (("-", old), ("+", new), ("=", reason)) if text is not None]
        rest = "\n".join(printable(own).replace("\n", "\\n") for own in lines)
        entries.append(click.style(mark, fg=_COLOURS[mark], bold=True) + rest)
    return "\n\n".join([*entries, _tally(changes)])


def _markdown(changes: "list[Change]") -> str:
    from attrspec.review.explain.blocks import Table, as_markdown, code

    rows = [
        (mark, *("" if own is None else code(own) for own in (file and f"{file}:{line}", *values)), why)
        for mark, *values, why, file, line in changes
    ]
    table = [Table(("mark", "at", "key", "old", "new", "why"), rows)] if rows else []
    return printable(as_markdown([f"{_tally(changes).capitalize()}.", *table]))
