"""CSV files whose cells stay text in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

# A formula, a number and most dates start with something other than a letter. The rest are `TRUE` and `Mar-1`.
_CONVERTED = re.compile(
    r"[\W\d_]|(?:true|false)\s*$|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W*\d[\d\W]*$", re.IGNORECASE
)


def guarded(text: str) -> str:
    """With an apostrophe before it, if a spreadsheet would run it or read it as something else."""
    return f"'{text}" if _CONVERTED.match(text) else text


def unguarded(cell: str) -> str:
    """
    >>> unguarded(guarded("007")), unguarded("'tis")
    ('007', "'tis")
    """
    return cell[1:] if cell and guarded(cell[1:]) == cell else cell


def as_csv(header: Sequence[str], rows: Iterable[Sequence[str | float]]) -> str:
    """It starts with the byte-order mark by which Excel knows UTF-8."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [guarded(cell) if isinstance(cell, str) else cell for cell in row] for row in (header, *rows)
    )
    return f"\ufeff{text.getvalue()}"
