r"""Prints diagnostics and errors, and protects stdout and stderr against log injection.

GitHub Actions executes a line that starts with `::`, and `##[` anywhere in a line. Azure Pipelines and TeamCity
execute `##vso[` and `##teamcity[`. The last character of such a marker is written as `\uXXXX`, and so is a control
character. JSON and the quoted strings of a spec decode that escape, so their meaning does not change.
"""

import codecs
import io
import re
import sys
from collections.abc import Iterable
from typing import TextIO

import click

from attrspec.diagnostics import Diagnostic, Level, printable

_COLOURS = {Level.ERROR: "red", Level.WARNING: "yellow", Level.WAIVED: "cyan"}

# The only terminal escapes that pass are colours, and the "cursor up" with which progress bars redraw.
_ALLOWED_ESCAPE = r"\x1b\[[0-9;]*m|\x1b\[A"
_CONTROL = re.compile(
    rf"(?!{_ALLOWED_ESCAPE})[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)
_BLANK = rf"(?:[^\S\r\n]|\ufeff|{_ALLOWED_ESCAPE})*+"
_LEADING_BLANK = re.compile(_BLANK)
_COMMAND = re.compile(rf"(?<![^\r\n]){_BLANK}::|##[A-Za-z]{{0,16}}\[")


def print_diagnostics(diagnostics: Iterable[Diagnostic], err: bool = False) -> None:
    for diagnostic in diagnostics:
        label, _, rest = printable(str(diagnostic)).partition(":")
        click.echo(f"{click.style(label, fg=_COLOURS[diagnostic.level], bold=True)}:{rest}\n", err=err)


def print_error(error: Exception) -> None:
    click.echo(f"{click.style('error', fg='red', bold=True)}: {printable(str(error))}", err=True)


def pluralize(count: int, noun: str) -> str:
    """Return the count with its noun in the singular or the plural, such as `1 file` or `2 files`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_bytes(size: float) -> str:
    for scale, unit in ((1e9, "GB"), (1e6, "MB"), (1e3, "kB")):
        if size >= scale:
            decimals = 1 if unit == "GB" or size < 10 * scale else 0
            return f"{size / scale:,.{decimals}f} {unit}"
    return f"{size:.0f} B"


def escape_commands(text: str, line_so_far: str = "") -> str:
    """Escape CI commands and control characters. `line_so_far` is the start of the line, already escaped."""
    text = _CONTROL.sub(_escape_last_character, text)
    return _COMMAND.sub(_escape_last_character, line_so_far + text)[len(line_so_far) :]


def guard_standard_streams() -> None:
    """Escape all text that this process writes to stdout and stderr. Bytes are written unchanged."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout = _GuardedStream(sys.stdout)
    if isinstance(sys.stderr, io.TextIOWrapper):
        sys.stderr = _GuardedStream(sys.stderr)


class _GuardedStream(io.TextIOWrapper):
    def __init__(self, stream: TextIO) -> None:
        # click treats an ASCII stream as misconfigured, and would bypass it by writing to its buffer.
        encoding = "utf-8" if codecs.lookup(stream.encoding).name == "ascii" else stream.encoding
        super().__init__(stream.buffer, encoding, errors="replace", line_buffering=True, write_through=True)
        self._line_so_far = ""

    def write(self, text: str) -> int:
        escaped = escape_commands(text, self._line_so_far)
        super().write(escaped)
        # A marker may be split between two writes. Only the two ends of the unfinished line can become part of one.
        line = (self._line_so_far + escaped).rpartition("\n")[2].rpartition("\r")[2]
        line = _LEADING_BLANK.sub("", line, count=1)
        self._line_so_far = line if len(line) <= 32 else f"{line[:2]} {line[-24:]}"
        return len(text)


def _escape_last_character(match: re.Match[str]) -> str:
    return f"{match[0][:-1]}\\u{ord(match[0][-1]):04x}"
