"""The properties that a spec may require."""

from collections.abc import Collection
from math import inf
from typing import Literal, NamedTuple

from attrspec.diagnostics import listed, suggestion
from attrspec.spec.design import Comparison, Condition, Junction, Measure
from attrspec.spec.formulas import Report
from attrspec.syntax.expressions import BYTES, COMPARISONS, SECONDS, Expr, split_unit

MIN_TESTED = 0.9
"""Below this value of `tested`, a pass that the untested records may have caused is inconclusive."""


class Property(NamedTuple):
    summary: str
    high: float = 1
    """Every property is at least 0."""
    of_set: bool = True
    argument: Literal["r", "by"] | None = None
    oracle: bool = False
    """Whether it is judged against the set's oracle."""
    trait: str | None = None
    """What the set's evaluator must be."""
    units: Collection[str] = ()

    def signature(self, name: str) -> str:
        extra = {None: "", "r": ", 0.5", "by": ", by=record.topic"}[self.argument]
        return f"{name}(set{extra})" if self.of_set else name


PROPERTIES = {
    "count": Property("Pairs in the set.", high=inf),
    "coverage": Property("The share of units with at least one source."),
    "relevancy": Property("The share of pairs whose φ is at least the given number.", argument="r"),
    "valid_coverage": Property("The share of units with a source that the oracle accepts.", oracle=True),
    "precision": Property("The share of pairs that the oracle accepts.", oracle=True),
    "recall": Property("The share of the oracle's pairs that the set holds, whatever filtered them out.", oracle=True),
    "citation_precision": Property("As ALCE defines it, for a `cited` set.", oracle=True, trait="cited"),
    "citation_recall": Property("As ALCE defines it, for a `cited` set.", oracle=True, trait="cited"),
    "instability": Property("The mean Jaccard distance between reruns under other seeds."),
    "share_instability": Property("The total variation between the sources' shares of credit in such reruns."),
    "inconsistency": Property("The mean Jaccard distance between records that ask the same thing.", argument="by"),
    "tested": Property(
        "The share of records that had both text to judge and sources to search. Unless a lower bound on it is "
        f"required, less than {MIN_TESTED} makes a requirement inconclusive if the other records help it to pass.",
        of_set=False,
    ),
    "seconds": Property("The time that the work takes with no cache.", high=inf, of_set=False, units=SECONDS),
    "seconds_per_record": Property("The same, for each record.", high=inf, of_set=False, units=SECONDS),
    "peak_memory": Property("The most memory in use, in bytes; write `4GB`.", high=inf, of_set=False, units=BYTES),
}


MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}


def read_condition(expr: Expr, report: Report) -> Condition | None:
    """None if it was reported as faulty."""
    if expr.kind in ("and", "or"):
        left, right = (read_condition(arg, report) for arg in expr.args)
        return Junction(expr.kind, (left, right)) if left and right else None
    if expr.kind in COMPARISONS:
        left_side, right_side = expr.args
        for subject, operator, bound in (
            (left_side, expr.kind, right_side),
            (right_side, MIRRORED[expr.kind], left_side),
        ):
            if subject.kind in ("name", "call") and bound.number is not None:
                measure = _read_measure(subject, bound, report)
                return Comparison(measure, operator, bound.number) if measure else None
    message = f"`{expr}` does not compare a property with a number"
    report("invalid-value", message, "write it like `coverage(supported) >= 0.8`", str(expr))
    return None


def _read_measure(expr: Expr, bound: Expr, report: Report) -> Measure | None:
    name = expr.text
    declared = PROPERTIES.get(name)
    if declared is None:
        report("unknown-name", f"unknown property `{name}`", suggestion(name, PROPERTIES), name)
        return None
    unit = split_unit(bound.text)[1] if bound.kind == "number" else ""
    if unit and unit not in declared.units:
        help = f"use one of {listed(declared.units)}" if declared.units else "write a plain number"
        report("invalid-value", f"`{name}` is not measured in `{unit}`", help, bound.text)
        return None
    match declared.argument, expr.args:
        case None, () if not declared.of_set:
            return Measure(name)
        case None, (pairs,) if declared.of_set:
            return Measure(name, pairs)
        case "r", (pairs, given):
            r = given.args[0] if given[:2] == ("keyword", "r") else given
            if r.number is not None and 0 <= r.number <= 1:
                return Measure(name, pairs, r)
            report("invalid-value", f"`{r}` is not a relevance", "give a number from 0 to 1", str(r))
            return None
        case "by", (pairs, Expr("keyword", "by", (Expr("field", "record"),)) as by):
            return Measure(name, pairs, by)
    report("invalid-value", f"`{name}` has the wrong arguments", f"write it like `{declared.signature(name)}`", name)
    return None
