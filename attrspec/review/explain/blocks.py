"""The blocks of a page (paragraph, heading, list, table), rendered as terminal text or as Markdown.

The only inline markup is `code`. Everything else is escaped, because a spec's text may come from a stranger.
"""

import re
import textwrap
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import NamedTuple, TypeAlias

_WIDTH = 100
_CODE_SPAN = re.compile(r"(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)")
_MARKUP = re.compile(r"[\\`*<~$]|&(?=#?\w+;)|\](?=[(\[:])|\[(?=\^)|(?<![^\W_])_|_(?![^\W_])|^[-+>#=]|#(?=$)")
# GitHub and similar sites turn these into links or mentions even when they are escaped, so they become code spans.
_AUTOLINK = re.compile(r"[^\s`]*(?:@\w|#\d|://|www\.)[^\s`]*(?<!,)")


class Heading(NamedTuple):
    text: str
    level: int = 2


class Bullets(NamedTuple):
    items: Sequence[str]


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


Block: TypeAlias = str | Heading | Bullets | Table


def code(value: object) -> str:
    """Return the value as a Markdown code span, even if it contains backticks."""
    text = str(value).lower() if isinstance(value, bool) else _one_line(str(value))
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    pad = " " if len(fence) > 1 or not text else ""
    return f"{fence}{pad}{text}{pad}{fence}"


def join_words(items: Iterable[str], conjunction: str = "and") -> str:
    """Return the items as "a, b and c"."""
    *rest, last = items
    return f"{', '.join(rest)} {conjunction} {last}" if rest else last


def as_markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(map(_block_as_markdown, blocks))


def as_text(blocks: Iterable[Block]) -> str:
    return "\n\n".join(map(_block_as_text, blocks))


def _block_as_markdown(block: Block) -> str:
    match block:
        case Heading(text, level):
            return f"{'#' * level} {_escape_line(text)}"
        case Bullets(items):
            return "\n".join(f"- {_escape_line(item)}" for item in items)
        case Table(header, rows):
            cells = [[_escape_line(cell).replace("|", r"\|") for cell in row] for row in [header, *rows]]
            return "\n".join(f"| {' | '.join(row)} |" for row in [cells[0], ["---"] * len(header), *cells[1:]])
    return _escape_line(block)


def _escape_line(text: str) -> str:
    """Return the text on one line, with all Markdown escaped except its code spans."""
    parts = _CODE_SPAN.split(_one_line(text))
    line = _escape(parts[0])
    for fence, content, following in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        # Two code spans that touch would merge their fences.
        space_before = " " if line.endswith("`") else ""
        space_after = " " if _AUTOLINK.match(following) else ""
        line += f"{space_before}{fence}{content}{fence}{space_after}{_escape(following)}"
    return re.sub(r"^(\d+)([.)] )", r"\1\\\2", line)


def _escape(text: str) -> str:
    parts = re.split(f"({_AUTOLINK.pattern})", text.replace("`", "'"))
    return "".join(code(part) if index % 2 else _MARKUP.sub(r"\\\g<0>", part) for index, part in enumerate(parts))


def _block_as_text(block: Block) -> str:
    match block:
        case Heading(text, level):
            return f"{_one_line(text)}\n{('=' if level == 1 else '-') * min(len(text), _WIDTH)}"
        case Bullets(items):
            return "\n".join(_wrap(item, _WIDTH, "- ") for item in items)
        case Table(header, rows):
            return _table_as_text([header, *rows])
    return _wrap(block, _WIDTH)


def _table_as_text(rows: Sequence[Sequence[str]]) -> str:
    """Lay out a table, narrowing its widest column until it fits. No column gets narrower than its longest word."""
    columns = list(zip(*rows, strict=True))
    widths = [min(_WIDTH, max(map(len, column))) for column in columns]
    min_widths = [max(len(word) for cell in column for word in [*cell.split(), " "]) for column in columns]
    while sum(widths) + 2 * len(widths) > _WIDTH:
        if not (shrinkable := [index for index, width in enumerate(widths) if width > min_widths[index]]):
            break
        widths[max(shrinkable, key=widths.__getitem__)] -= 1
    lines: list[str] = []
    for row in [rows[0], ["-" * width for width in widths], *rows[1:]]:
        cells = [_wrap(cell, width).split("\n") for cell, width in zip(row, widths, strict=True)]
        lines += ("  ".join(map(str.ljust, parts, widths)).rstrip() for parts in zip_longest(*cells, fillvalue=""))
    return "\n".join(lines)


def _wrap(text: str, width: int, prefix: str = "") -> str:
    wrapper = textwrap.TextWrapper(width, prefix, " " * len(prefix), break_long_words=False, break_on_hyphens=False)
    return wrapper.fill(_one_line(text))


def _one_line(text: str) -> str:
    return re.sub(r"\s*[^\S ]\s*", " ", text).strip()
