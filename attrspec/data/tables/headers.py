"""The header of a grid of cells, as a CSV file or a sheet has it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from attrspec.data.rows import Row, columns_of, fold
from attrspec.errors import RunError

TOP_ROWS = 20
"""The header is among these."""


def find_header(top: Iterable[Sequence[str]], wanted: Sequence[str]) -> int | None:
    """The position of the first row that names a wanted column.

    Above it may stand titles, which fill fewer cells than it does. So a row of data is never taken for the header.
    """
    columns, widest = columns_of(wanted), 0
    for position, cells in enumerate(top):
        filled = [cell for cell in cells if cell]
        if len(filled) > widest and columns & set(map(fold, filled)):
            return position
        widest = max(widest, len(filled))
    return None


class Header:
    def __init__(self, cells: Sequence[str], wanted: Sequence[str], place: str, help: str) -> None:
        """`help` is for a row that does not fit."""
        self.names, self.help = [cell.strip() for cell in cells], help
        if twice := [name for name, count in Counter(self.names).items() if name and count > 1]:
            raise RunError(place, f"two columns are called `{twice[0]}`", "rename one of them")
        if not columns_of(wanted) & set(map(fold, self.names)):
            Row(dict.fromkeys(filter(None, self.names)), place).read(wanted[0], str, "name the column under `fields`")
        self.width = max(index + 1 for index, name in enumerate(self.names) if name)

    def row(self, cells: Sequence[Any], place: str) -> Row:
        if len(cells) != self.width and (len(cells) < self.width or "".join(map(str, cells[self.width :])).strip()):
            raise RunError(place, f"the row has {len(cells)} cells, and the header {self.width}", self.help)
        data = dict(zip(self.names, cells, strict=False))
        data.pop("", None)
        return Row(data, place)
