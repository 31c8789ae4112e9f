"""Evaluates a `where` condition or a relevance function for one record, vectorized over many sources."""

from collections.abc import Callable
from functools import reduce
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from attrspec.data.corpus import Corpus, Rows
from attrspec.data.records import Record
from attrspec.data.rows import Row
from attrspec.data.values import as_flag, as_list, as_number, as_text, as_time, parse_cell
from attrspec.errors import RunError
from attrspec.spec.formulas import comparable_text
from attrspec.syntax.expressions import Expr, is_duration

Convert: TypeAlias = Callable[[Any], Any]

# A long id would equal its neighbours as a float.
_EXACT_WHOLE_NUMBERS = 2**53

_ARITHMETIC = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "min": np.minimum, "max": np.maximum}
_RELATIONS = {
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "==": np.equal,
    "!=": np.not_equal,
}


def _as_trimmed_text(value: Any) -> str:
    return as_text(value).strip()


def _as_comparable_text(value: Any) -> str:
    return comparable_text(as_text(value))


def _as_members(value: Any) -> str | frozenset[str]:
    value = parse_cell(value)
    return as_text(value) if isinstance(value, str) else frozenset(map(_as_comparable_text, as_list(value)))


def _contains(members: str | frozenset[str], item: str, comparable_item: str) -> bool:
    """Return `item in members`. A substring is matched as it is written, so `1.0` is not found in `chapter 1`."""
    if isinstance(members, str):
        return item in members or members == comparable_item
    return comparable_item in members


_DTYPES: dict[Convert, type] = {as_number: float, as_time: float, as_flag: bool}


class FormulaEvaluator:
    """Evaluates expressions over the rows of a corpus.

    `and`, `or` and `if` short-circuit for each source, so `has` can guard a missing field.
    """

    def __init__(
        self,
        corpus: Corpus,
        record: Record | None,
        place: str,
        score: Callable[[Expr, Rows], NDArray[np.float64]] | None = None,
    ) -> None:
        self.corpus, self.record, self.place, self.score = corpus, record, place, score

    def values(self, expr: Expr, rows: Rows, convert: Convert) -> NDArray[Any]:
        """Return the expression's value for each row, as a number, a flag, a time or a text."""
        dtype = _DTYPES.get(convert, object)
        if not len(rows):
            return np.empty(0, dtype)
        if expr[:2] == ("field", "source"):
            help = f"{self.place} reads it; where it may be absent, test `has({expr})` first"
            return self.corpus.column(".".join(expr.steps), convert, dtype, rows, help)
        if expr.kind == "field":
            assert self.record
            value = self.record.row.read(".".join(expr.steps), convert, f"{self.place} reads it")
        elif expr.kind in ("text", "date"):
            value = Row({str(expr): expr.text}, self.place).read(str(expr), convert)
        elif expr.number is not None:
            value = expr.number if convert is as_time else str(expr) if dtype is object else convert(expr.number)
        elif expr.kind == "name" and expr.text in ("true", "false"):
            value = convert(expr.text)
        else:
            return self._computed(expr, rows, convert).astype(dtype, copy=False)
        return np.full(len(rows), value, dtype)

    def _computed(self, expr: Expr, rows: Rows, convert: Convert) -> NDArray[Any]:
        operator, args = expr.text if expr.kind == "call" else expr.kind, expr.args
        if operator in _ARITHMETIC:
            operands = [self.values(arg, rows, convert if convert is as_time else as_number) for arg in args]
            if operator == "/" and not operands[1].all():
                source = self.corpus.sources[rows[operands[1].astype(bool).argmin()]]
                raise RunError(source.row.place, f"{self.place} divides by zero for this source", "guard it with `if`")
            with np.errstate(all="ignore"):
                return reduce(_ARITHMETIC[operator], operands)
        if operator in _RELATIONS:
            return self._compared(operator, args[0], args[1], rows)
        match operator:
            case "sign":
                return np.asarray(self.values(args[0], rows, as_number) * (-1 if expr.text == "-" else 1))
            case "not":
                return ~self.values(args[0], rows, as_flag)
            case "and" | "or":
                result: NDArray[Any] = self.values(args[0], rows, as_flag)
                undecided = result.copy() if operator == "and" else ~result
                result[undecided] = self.values(args[1], rows[undecided], as_flag)
                return result
            case "if":
                chosen, result = self.values(args[1], rows, as_flag), np.empty(len(rows))
                result[chosen] = self.values(args[0], rows[chosen], as_number)
                result[~chosen] = self.values(args[2], rows[~chosen], as_number)
                return result
            case "in":
                return self._within(args[0], args[1], rows)
            case "not in":
                return ~self._within(args[0], args[1], rows)
            case "has":
                return self._present(args[0], rows)
        assert self.score
        return self.score(expr, rows)

    def _present(self, field: Expr, rows: Rows) -> NDArray[np.bool_]:
        path = ".".join(field.steps)
        if field.text == "record":
            return np.full(len(rows), bool(self.record and self.record.row.has(path)))
        return self.corpus.has(path)[rows]

    def _within(self, item: Expr, container: Expr, rows: Rows) -> NDArray[np.bool_]:
        if container.kind == "sequence":
            matches = (self._compared("==", item, choice, rows) for choice in container.args)
            return reduce(np.logical_or, matches, np.zeros(len(rows), bool))
        items, comparable = (self.values(item, rows, convert) for convert in (_as_trimmed_text, _as_comparable_text))
        return np.fromiter(map(_contains, self.values(container, rows, _as_members), items, comparable), bool)

    def _compared(self, operator: str, left: Expr, right: Expr, rows: Rows) -> NDArray[np.bool_]:
        """Compare as the type of a literal operand. With none, `==` compares texts, and `<` numbers or dates."""

        def compare(convert: Convert) -> NDArray[np.bool_]:
            sides = (self.values(side, rows, convert) for side in (left, right))
            return np.asarray(_RELATIONS[operator](*sides), bool)

        kinds = {left.kind, right.kind}
        nodes = [*left.walk(), *right.walk()]
        if any(node.kind == "date" for node in nodes) or (kinds & {"+", "-"} and any(map(is_duration, nodes))):
            return compare(as_time)
        if operator in ("==", "!=") and any(abs(side.number or 0) >= _EXACT_WHOLE_NUMBERS for side in (left, right)):
            return compare(_as_comparable_text)
        if {left[:2], right[:2]} & {("name", "true"), ("name", "false")}:
            return compare(as_flag)
        if not kinds <= {"field", "text"}:
            return compare(as_number)
        if operator in ("==", "!="):
            return compare(_as_comparable_text)
        for side in (left, right):
            try:
                self.values(side, rows[:1], as_number)
            except RunError:
                self.values(side, rows[:1], as_time)  # Raises for this side if it is not a date either.
                return compare(as_time)
        return compare(as_number)
