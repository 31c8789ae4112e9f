"""Prints diagnostics and errors."""

import re
from collections.abc import Iterable

import click

from attrspec.diagnostics import Diagnostic, Level

_COLOURS = {Level.ERROR: "red", Level.WARNING: "yellow", Level.WAIVED: "cyan"}


def printable(text: str) -> str:
    """Text with its control characters replaced, so that none of the user's can steer the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]", "\ufffd", text)


def print_diagnostics(diagnostics: Iterable[Diagnostic], err: bool = False) -> None:
    for diagnostic in diagnostics:
        label, _, rest = printable(str(diagnostic)).partition(":")
        click.echo(f"{click.style(label, fg=_COLOURS[diagnostic.level], bold=True)}:{rest}\n", err=err)


def print_error(error: Exception) -> None:
    click.echo(f"{click.style('error', fg='red', bold=True)}: {printable(str(error))}", err=True)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
