"""The text that a person sees where Markdown or reST is stored."""

import re

_EMPHASIS = re.compile(r"(\*{1,3}|`+)(?=\S)(.+?)(?<=\S)\1")


def visible_text(text: str) -> str:
    """Return the text of a block without its inline markup."""
    return _EMPHASIS.sub(r"\2", text)
