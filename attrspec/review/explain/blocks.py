"""A page, and its text for a terminal or in Markdown. Its only inline markup is `code`."""

import re
import textwrap
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

_WIDTH = 100
_CODE = re.compile(r"(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)")
_MARKUP = re.compile(r"[\\`*<~$]|&(?=#?\w+;)|\](?=[(\[:])|\[(?=\^)|(?<![^\W_])_|_(?![^\W_])|^[-+>#=]|#(?=$)")
# A host such as GitHub makes a link or a notification of these, whatever is escaped.
_LINKED = re.compile(r"[^\s`]*(?:@\w|#\d|://|www\.)[^\s`]*")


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
    """Any text as a code span."""
    text = str(value).lower() if isinstance(value, bool) else _one_line(str(value))
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    pad = " " * (len(fence) > 1 or not text)
    return f"{fence}{pad}{text}{pad}{fence}"


def in_words(items: Iterable[str], last: str = "and") -> str:
    *rest, final = items
    return f"{', '.join(rest)} {last} {final}" if rest else final


def as_markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(map(_markdown, blocks))


def as_text(blocks: Iterable[Block]) -> str:
    return "\n\n".join(map(_text, blocks))


def _markdown(block: Block) -> str:
    match block:
        case Heading(text, level):
            return f"{'#' * level} {_inline(text)}"
        case Bullets(items):
            return "\n".join(f"- {_inline(item)}" for item in items)
        case Table(header, rows):
            cells = [[_inline(cell).replace("|", r"\|") for cell in row] for row in [header, *rows]]
            return "\n".join(f"| {' | '.join(row)} |" for row in [cells[0], ["---"] * len(header), *cells[1:]])
    return _inline(block)


def _inline(text: str) -> str:
    """Whatever the text holds, only its code spans are markup."""
    parts = _CODE.split(_one_line(text))
    inline = _plain(parts[0])
    for fence, inner, after in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        inline += f"{' ' * inline.endswith('`')}{fence}{inner}{fence}{' ' * bool(_LINKED.match(after))}{_plain(after)}"
    return re.sub(r"^(\d+)([.)] )", r"\1\\\2", inline)


def _plain(text: str) -> str:
    pieces = re.split(f"({_LINKED.pattern})", text.replace("`", "'"))
    return "".join(code(own) if index % 2 else _MARKUP.sub(r"\\\g<0>", own) for index, own in enumerate(pieces))


def _text(block: Block) -> str:
    match block:
        case Heading(text, level):
            return f"{_one_line(text)}\n{('=' if level == 1 else '-') * min(len(text), _WIDTH)}"
        case Bullets(items):
            return "\n".join(_filled(item, _WIDTH, "- ") for item in items)
        case Table(header, rows):
            return _grid([header, *rows])
    return _filled(block, _WIDTH)


def _grid(rows: Sequence[Sequence[str]]) -> str:
    """The widest column is narrowed until the table fits, and its cells wrap."""
    columns = list(zip(*rows, strict=True))
    widths = [min(_WIDTH, max(map(len, column))) for column in columns]
    least = [max(len(word) for cell in column for word in [*cell.split(), " "]) for column in columns]
    while sum(widths) + 2 * len(widths) > _WIDTH and (wide := [at for at, own in enumerate(widths) if own > least[at]]):
        widths[max(wide, key=widths.__getitem__)] -= 1
    lines = []
    for row in [rows[0], ["-" * width for width in widths], *rows[1:]]:
        cells = [_filled(cell, width).split("\n") for cell, width in zip(row, widths, strict=True)]
        for index in range(max(map(len, cells))):
            parts = (own[index] if index < len(own) else "" for own in cells)
            lines.append("  ".join(map(str.ljust, parts, widths)).rstrip())
    return "\n".join(lines)


def _filled(text: str, width: int, start: str = "") -> str:
    wrapper = textwrap.TextWrapper(width, start, " " * len(start), break_long_words=False, break_on_hyphens=False)
    return wrapper.fill(_one_line(text))


def _one_line(text: str) -> str:
    return re.sub(r"\s*[^\S ]\s*", " ", text).strip()
