"""Finds the names that an answer's code takes from an API. A name that no source has was probably invented.

A model cannot tell `max_retries` from `retry_limit` by their meaning, whereas a search can.
"""

import builtins
import keyword
import re
import sys
from collections.abc import Iterable, Iterator
from functools import lru_cache

from attrspec.text.segmentation import TextSpan

_CODE = re.compile(
    r"(?ms)^[ \t]*(?:```|~~~)+(?P<language>\w*)[^\n]*\n(?P<block>.*?)(?:```|~~~|\Z)|`(?P<inline>[^`\n]+)`"
)
_STRING_OR_COMMENT = re.compile(
    r"""(?s:\"\"\".*?\"\"\")|"[^"\n]*"|'[^'\n]*'|(?:^|(?<=\s))(?:#|//).*|\S*/\S+|<[\w -]+>"""
)
_FLAG = re.compile(r"(?<![\w-])--[a-z][\w-]+")
_DOTTED_NAME = re.compile(r"(?<![\w-])(?P<name>[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*)(?P<after>\(|=(?!=)|)")
_FILE_NAME = re.compile(
    r"[\w.-]+\.(?:py|js|ts|sh|txt|md|csv|jsonl?|ya?ml|toml|ini|log|html|pdf|png|jpg|zip|gz|com|org)"
)
_CONFIGURATION_LANGUAGES = ("yaml", "yml", "toml", "ini", "env", "dotenv", "properties")
_KEY = re.compile(r"(?m)^[ \t-]*([A-Za-z_][\w-]*) ?[:=]")
_DEFINITION = re.compile(
    r"\b(?:def|function|func|fn)\s+(\w+\s*\([^()]*)|\b(?:class|as|let|const|var)\s+(\w+)"
    r"|\b(?:for|lambda)\s+([\w, ]+?)(?: in|:)"
    r"|^[ \t]*((?:self\.|this\.)?[\w, ]+?)(?:: [\w\[\], ]+)? :?= ",
    re.MULTILINE,
)
_PLACEHOLDER = re.compile(r"(?i)(?:my|your|some|example|foo|bar)(?:$|_|(?-i:[A-Z]))")
_STANDARD_OBJECTS = sys.stdlib_module_names | {"console", "document", "window", "process", "JSON", "Math", "Promise"}
_STANDARD_NAMES = frozenset(
    [*keyword.kwlist, *dir(builtins), *dir(str), *dir(list), *dir(dict), *dir(set), *_STANDARD_OBJECTS]
).union(("self", "this", "true", "false", "null", "nil", "function", "require", "then", "catch", "push", "length"))


def api_names(unit: str, answer: str) -> list[str]:
    """Return the flags, keys, attributes, functions and keyword arguments in a unit's inline code and code blocks.

    Left out are standard names of Python and JavaScript, placeholders, and names that the answer's own code defines.
    """
    names = dict.fromkeys(name for code in _CODE.finditer(unit) for name in _names(code))
    return [
        name
        for name in names
        if len(name) > 2 and name not in _STANDARD_NAMES and not _PLACEHOLDER.match(name)
        if name not in _defined_names(answer)
    ]


def name_spans(name: str, text: str) -> list[TextSpan]:
    """Return where the text has the whole name."""
    if name not in text:
        return []
    edge = r"[\w-]" if name.startswith("-") else r"\w"
    return [match.span() for match in re.finditer(rf"(?<!{edge}){re.escape(name)}(?!{edge})", text)]


def absent_names(names: Iterable[str], texts: Iterable[str]) -> set[str]:
    """Return the names that none of the texts has. It reads no more texts than it must."""
    absent, remaining = set(names), iter(texts)
    while absent and (text := next(remaining, None)) is not None:
        absent = {name for name in absent if not name_spans(name, text)}
    return absent


def _names(match: re.Match[str]) -> Iterator[str]:
    code = _STRING_OR_COMMENT.sub(" ", match["inline"] or match["block"])
    if match["language"] in _CONFIGURATION_LANGUAGES:
        yield from _KEY.findall(code)
        return
    yield from _FLAG.findall(code)
    for dotted in _DOTTED_NAME.finditer(code):
        first, *attributes = dotted["name"].split(".")
        if _FILE_NAME.fullmatch(dotted["name"]) or (first in _STANDARD_OBJECTS and attributes):
            continue
        # Other plain names are variables and values, which the writer of an example chooses.
        is_alone = dotted[0] == code.strip() and ("_" in first or not first.islower())
        if not attributes and (dotted["after"] or is_alone):
            yield first
        yield from attributes


@lru_cache(maxsize=64)
def _defined_names(answer: str) -> frozenset[str]:
    blocks = (
        code["block"] or "" for code in _CODE.finditer(answer) if code["language"] not in _CONFIGURATION_LANGUAGES
    )
    definitions = (match[match.lastindex or 0] for block in blocks for match in _DEFINITION.finditer(block))
    return frozenset(name for definition in definitions for name in re.findall(r"\w+", definition))
