"""A result as a pandas data frame. Only a call imports pandas."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, get_args

from attrspec.diagnostics import listed
from attrspec.engine.extras import require_extra
from attrspec.engine.results import UnitResult
from attrspec.findings import Finding

if TYPE_CHECKING:
    from pandas import DataFrame

Rows: TypeAlias = Literal["attributions", "pairs", "findings"]

_UNIT = ("record", "start", "end", "text", "claim", "set", "untested")
_ENTRY = ("source", "domain", "score", "relevance", "evidence", "quotes", "attributed")


def frame(units: Sequence[UnitResult], findings: Sequence[Finding], rows: Rows) -> "DataFrame":
    if rows not in get_args(Rows):
        raise ValueError(f"rows is {rows!r}; use one of {listed(get_args(Rows))}")
    require_extra("pandas", "`to_pandas`")
    import pandas

    lines = list(findings if rows == "findings" else _pairs(units, scored=rows == "pairs"))
    always = ("record", "start", "end", "text", "verdict") if rows == "findings" else (*_UNIT, *_ENTRY)
    return pandas.DataFrame(lines, columns=list(dict.fromkeys([*always, *(key for line in lines for key in line)])))


def _pairs(units: Sequence[UnitResult], scored: bool) -> Iterator[dict[str, Any]]:
    for unit in units:
        for name, entries in (unit.scored if scored else unit.sets).items():
            about = {**unit.place(), "text": unit.text, "claim": unit.claim, "set": name}
            about["untested"] = unit.untested.get(name)
            for at, entry in enumerate(entries):
                yield entry.as_json() | about | {"quotes": entry.quotes, "attributed": at < len(unit.sets[name])}
            if not entries and not scored:
                yield about | {"attributed": False}
