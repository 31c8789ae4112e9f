r"""Keeps printed text from acting as a command to a CI runner or a terminal, whatever code prints it.

GitHub Actions obeys a line that starts with `::`, and `##[` anywhere in a line. Azure Pipelines and TeamCity obey
`##vso[` and `##teamcity[`. The last character of such a marker is written as `\uXXXX`, and so is a control character.
JSON and the quoted strings of a spec read that escape as the original character, so their meaning does not change.
"""

import codecs
import io
import re
import sys
from typing import TextIO

# Colours, and the "cursor up" with which progress bars redraw, are the only terminal escapes that pass.
_ALLOWED_ESCAPE = r"\x1b\[[0-9;]*m|\x1b\[A"
_CONTROL = re.compile(
    rf"(?!{_ALLOWED_ESCAPE})[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)
_BLANK = rf"(?:[^\S\r\n]|\ufeff|{_ALLOWED_ESCAPE})*+"
_LEADING_BLANK = re.compile(_BLANK)
_COMMAND = re.compile(rf"(?<![^\r\n]){_BLANK}::|##[A-Za-z]{{0,16}}\[")


def escape_commands(text: str, line_so_far: str = "") -> str:
    """Escape CI commands and control characters. `line_so_far` is what the line already has, as it was written."""
    text = _CONTROL.sub(_escape_last_character, text)
    return _COMMAND.sub(_escape_last_character, line_so_far + text)[len(line_so_far) :]


def guard_standard_streams() -> None:
    """Escape all text that this process writes to stdout and stderr. Bytes are passed on as they are."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout = _GuardedStream(sys.stdout)
    if isinstance(sys.stderr, io.TextIOWrapper):
        sys.stderr = _GuardedStream(sys.stderr)


class _GuardedStream(io.TextIOWrapper):
    def __init__(self, stream: TextIO) -> None:
        # click takes an ASCII stream for a misconfigured one, and would write past it to its buffer.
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
