"""Prints diagnostics and errors."""

from collections.abc import Iterable

import click

from attrspec.diagnostics import Diagnostic, Level, printable

_COLOURS = {Level.ERROR: "red", Level.WARNING: "yellow", Level.WAIVED: "cyan"}


def print_diagnostics(diagnostics: Iterable[Diagnostic], err: bool = False) -> None:
    for diagnostic in diagnostics:
        label, _, rest = printable(str(diagnostic)).partition(":")
        click.echo(f"{click.style(label, fg=_COLOURS[diagnostic.level], bold=True)}:{rest}\n", err=err)


def print_error(error: Exception) -> None:
    click.echo(f"{click.style('error', fg='red', bold=True)}: {printable(str(error))}", err=True)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
