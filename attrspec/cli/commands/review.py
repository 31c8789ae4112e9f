"""The commands that review a spec without reading data or models: `check`, `explain` and `diff`."""

import json
import os
import sys
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

import attrspec
from attrspec.cli.options import COULD_NOT_RUN, FAILED, PATH, allow_path_option, format_option, spec_file
from attrspec.cli.printing import pluralize, print_diagnostics, print_error
from attrspec.diagnostics import Diagnostic, Level, printable
from attrspec.errors import RunError
from attrspec.syntax.boundary import command_line_paths

if TYPE_CHECKING:
    from attrspec.review.diff.changes import Change

_MARK_COLOURS = {"weaker": "red", "stronger": "green", "neutral": "cyan"}
_EXAMPLE_LEAD = "the old spec fails and the new one passes on"


@click.command()
@click.argument("paths", nargs=-1, type=PATH)
@format_option("json", "sarif", "github")
@click.option("--strict", is_flag=True, help="Exit 1 on a warning too.")
@click.option("--fix", is_flag=True, help="Fix the problems that have only one possible fix, in place.")
@allow_path_option
def check(paths: tuple[Path, ...], form: str, strict: bool, fix: bool, allow_paths: tuple[Path, ...]) -> None:
    """Check specs against their use cases, without data or models.

    PATHS are files or folders; the default is the current folder.
    """
    from attrspec.syntax.discovery import find_specs

    allowed = [*allow_paths, *command_line_paths(*paths)]
    specs, bases, errors = find_specs(paths or [Path()], allowed)
    files = {os.path.realpath(path) for path in (*specs, *bases)}
    if fix:
        errors += _apply_fixes(specs, files, allowed)
    # Specs that extend the same base share its diagnostics, even if they reach it by different paths.
    distinct: dict[Diagnostic, Diagnostic] = {}
    checked = 0
    for path in specs:
        try:
            for diagnostic in attrspec.check(path, allow_paths=allowed):
                real_path = diagnostic.file and os.path.realpath(diagnostic.file)
                distinct.setdefault(diagnostic._replace(file=real_path), diagnostic)
            checked += 1
        except RunError as error:
            errors.append(error)
    diagnostics = distinct.values()
    errors = list({str(error): error for error in errors}.values())
    for failure in errors:
        print_error(failure)
    if form != "text":
        _print_for_tools(form, diagnostics, errors)
    elif checked:
        print_diagnostics(diagnostics)
        and_bases = f" and {pluralize(len(bases), 'base')}" if bases else ""
        click.echo(f"checked {pluralize(checked, 'spec')}{and_bases}: {_diagnostic_counts(diagnostics, files)}")
    if errors:
        sys.exit(COULD_NOT_RUN)
    failing_levels = {Level.ERROR, Level.WARNING} if strict else {Level.ERROR}
    sys.exit(FAILED if any(diagnostic.level in failing_levels for diagnostic in diagnostics) else 0)


def _apply_fixes(specs: list[Path], files: set[str], allowed: list[Path]) -> list[RunError]:
    """Apply the safe fixes, and return the errors of the specs that could not be fixed."""
    from attrspec.rules.fixes import apply_safe_fixes

    fixed, errors = 0, []
    for path in specs:
        try:
            fixed += apply_safe_fixes(path, files, allowed)
        except RunError as error:
            errors.append(error)
    if fixed:
        click.echo(f"fixed {pluralize(fixed, 'problem')}", err=True)
    return errors


def _print_for_tools(form: str, diagnostics: Collection[Diagnostic], errors: list[RunError]) -> None:
    if form == "json":
        click.echo(json.dumps([diagnostic.as_json() for diagnostic in diagnostics], indent=2))
        return
    from attrspec.cli.annotations import github_annotations, sarif_log

    if form == "sarif":
        click.echo(json.dumps(sarif_log(diagnostics, errors), indent=2))
        return
    for line in github_annotations(diagnostics, errors):
        click.echo(line.encode())


def _diagnostic_counts(diagnostics: Collection[Diagnostic], files: set[str]) -> str:
    counts = Counter(diagnostic.level for diagnostic in diagnostics)
    if not counts:
        return "ok"
    text = f"{pluralize(counts[Level.ERROR], 'error')}, {pluralize(counts[Level.WARNING], 'warning')}"
    if counts[Level.WAIVED]:
        text += f", {counts[Level.WAIVED]} waived"
    if counts[Level.ERROR]:
        from attrspec.rules.fixes import safe_edits

        if fixable := sum(map(len, safe_edits(diagnostics, files).values())):
            text += f"; {fixable} fixable with --fix"
    return text


@click.command()
@click.argument("topic", required=False, metavar="[RULE|USE_CASE|SCORER|PROPERTY|KEY|TERM|FILE]")
@format_option("markdown")
@allow_path_option
def explain(topic: str | None, form: Literal["text", "markdown"], allow_paths: tuple[Path, ...]) -> None:
    """Explain a spec, a use case, a rule, a scorer, a property or a key.

    A term from another tool, such as `faithfulness`, leads to its equivalent here. Without an argument, list the
    names that can be explained.
    """
    try:
        text = attrspec.explain(topic, form, allow_paths=allow_paths)
    except RunError:
        # A folder is often named after its use case, so the topic is tried as a name before it is tried as a folder.
        if not topic or spec_file(Path(topic)) == Path(topic):
            raise
        text = attrspec.explain(spec_file(Path(topic)), form, allow_paths=allow_paths)
    click.echo(printable(text))


@click.command()
@click.argument("specs", nargs=-1, metavar="OLD NEW | [PATHS]...")
@click.option("--against", metavar="REV", help="Compare the specs at PATHS with those of this git revision.")
@format_option("json", "markdown")
@allow_path_option
def diff(specs: tuple[str, ...], against: str | None, form: str, allow_paths: tuple[Path, ...]) -> None:
    """Show how a spec's meaning changed. Exit 1 if a guarantee got weaker.

    OLD and NEW are files, or REV:FILE for a file at a git revision. With --against, PATHS are files or folders; the
    default is the current folder.
    """
    from attrspec.review.diff.versions import diff_since_revision, diff_specs

    if against is None and len(specs) != 2:
        raise click.UsageError("give OLD and NEW, or --against REV")
    allowed = [*allow_paths, *command_line_paths(*map(Path, specs))]
    if against is None:
        changes = diff_specs(specs[0], specs[1], allow_paths=allowed)
    else:
        changes = diff_since_revision(against, map(Path, specs or ["."]), allowed)
    if form == "json":
        click.echo(json.dumps([change._asdict() for change in changes], indent=2))
    else:
        click.echo(_changes_as_markdown(changes) if form == "markdown" else _changes_as_text(changes))
    sys.exit(FAILED if any(change.mark == "weaker" for change in changes) else 0)


def _change_counts(changes: "list[Change]") -> str:
    counts = ", ".join(f"{count} {mark}" for mark, count in Counter(change.mark for change in changes).items())
    return f"{pluralize(len(changes), 'change')} in meaning: {counts}" if changes else "no change in meaning"


def _changes_as_text(changes: "list[Change]") -> str:
    entries = []
    for change in changes:
        lines = [f": {change.key}"]
        if change.file:
            lines.append(f"  --> {change.file}:{change.line}")
        details = {"-": change.old, "+": change.new, "=": change.reason}
        lines += [f"  {sign} {text}" for sign, text in details.items() if text is not None]
        if change.example:
            lines.append(f"  = {_EXAMPLE_LEAD} {change.example}")
        rest = "\n".join(printable(line).replace("\n", "\\n") for line in lines)
        entries.append(click.style(change.mark, fg=_MARK_COLOURS[change.mark], bold=True) + rest)
    return "\n\n".join([*entries, _change_counts(changes)])


def _changes_as_markdown(changes: "list[Change]") -> str:
    from attrspec.review.explain.blocks import Table, as_markdown, code

    rows = []
    for change in changes:
        location = change.file and f"{change.file}:{change.line}"
        cells = ["" if text is None else code(text) for text in (location, change.key, change.old, change.new)]
        reason = f"{change.reason}; {_EXAMPLE_LEAD} {change.example}" if change.example else change.reason
        rows.append((change.mark, *cells, reason))
    table = [Table(("mark", "at", "key", "old", "new", "why"), rows)] if rows else []
    return printable(as_markdown([f"{_change_counts(changes).capitalize()}.", *table]))
