"""Citation markers in an output."""

import re

_LABEL = r"(?:\^[\w-]+|(?:doc|source|ref)?\s?\d+)"
_MARKER = re.compile(
    rf"```.*?```|`[^`\n]*`|(?P<marker>\[{_LABEL}(?:\s*[-–,;]\s*{_LABEL})*\](?:\([^()\s]*\))?|【\d[^【】\n]*】)",
    re.DOTALL | re.IGNORECASE,
)


def marker_spans(text: str) -> list[tuple[int, int]]:
    """Markers such as `[1]`, `[1, 2]`, `[^1]` or `【1】`, outside code."""
    return [match.span() for match in _MARKER.finditer(text) if match["marker"]]
