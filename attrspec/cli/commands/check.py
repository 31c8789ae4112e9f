"""`attrspec check`."""

import json
import os
import sys
from collections.abc import Collection
from pathlib import Path

import click

import attrspec
from attrspec.cli.options import COULD_NOT_RUN, FAILED, PATH, allow_path_option
from attrspec.cli.printing import counted, print_diagnostics, print_error
from attrspec.diagnostics import Diagnostic, Level
from attrspec.errors import RunError
from attrspec.syntax.boundary import command_line_paths

_FORMS = click.Choice(["text", "json", "sarif", "github"])


@click.command()
@click.argument("paths", nargs=-1, type=PATH)
@click.option("--format", "form", type=_FORMS, default="text", show_default=True)
@click.option("--strict", is_flag=True, help="Exit 1 on a warning too.")
@click.option("--fix", is_flag=True, help="Mend the faults that can have only one meaning, in place.")
@allow_path_option
def check(paths: tuple[Path, ...], form: str, strict: bool, fix: bool, allow_path: tuple[Path, ...]) -> None:
    """Review specs against their use cases, with no data or model.

    PATHS are files or folders; the default is the current folder.
    """
    from attrspec.syntax.discovery import find_specs

    allowed = [*allow_path, *command_line_paths(*paths)]
    specs, bases, errors = find_specs(paths or [Path()], allowed)
    files = {os.path.realpath(path) for path in (*specs, *bases)}
    if fix:
        _fix(specs, files, allowed, errors)
    found: dict[Diagnostic, Diagnostic] = {}
    checked = 0
    for path in specs:
        try:
            # Specs that extend one base share its faults, by whatever path they reach it.
            for one in attrspec.check(path, allow_paths=allowed):
                found.setdefault(one._replace(file=one.file and os.path.realpath(one.file)), one)
            checked += 1
        except RunError as error:
            errors.append(error)
    errors = list({str(error): error for error in errors}.values())
    for failure in errors:
        print_error(failure)
    if form != "text":
        _print_for_tools(form, found.values(), errors)
    elif checked:
        print_diagnostics(found.values())
        with_bases = f" and {counted(len(bases), 'base')}" * bool(bases)
        click.echo(f"checked {counted(checked, 'spec')}{with_bases}: {_tally(found.values(), files)}")
    failing = {Level.ERROR, Level.WARNING} if strict else {Level.ERROR}
    sys.exit(COULD_NOT_RUN if errors else FAILED if any(one.level in failing for one in found) else 0)


def _fix(specs: list[Path], files: set[str], allowed: list[Path], errors: list[RunError]) -> None:
    from attrspec.rules.fixing import fix

    made = 0
    for path in specs:
        try:
            made += fix(path, files, allowed)
        except RunError as error:
            errors.append(error)
    if made:
        click.echo(f"mended {counted(made, 'fault')}", err=True)


def _print_for_tools(form: str, found: Collection[Diagnostic], errors: list[RunError]) -> None:
    if form == "json":
        click.echo(json.dumps([diagnostic.as_json() for diagnostic in found], indent=2))
        return
    from attrspec.cli.annotations import github, sarif

    if form == "sarif":
        click.echo(json.dumps(sarif(found, errors), indent=2))
        return
    for line in github(found, errors):
        click.echo(line.encode())


def _tally(found: Collection[Diagnostic], files: set[str]) -> str:
    errors, warnings, waived = (sum(diagnostic.level is level for diagnostic in found) for level in Level)
    tally = f"{counted(errors, 'error')}, {counted(warnings, 'warning')}" if found else "ok"
    tally += f", {waived} waived" * bool(waived)
    if errors:
        from attrspec.rules.fixing import safe_edits

        if mendable := sum(map(len, safe_edits(found, files).values())):
            tally += f"; --fix mends {mendable}"
    return tally
