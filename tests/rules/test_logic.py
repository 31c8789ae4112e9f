"""The satisfiability solver and interval arithmetic, compared with brute force."""

import itertools

from conftest import matching_spec, run
from hypothesis import given
from hypothesis import strategies as st

from attrspec.rules.logic import OPERATORS, satisfiable
from attrspec.rules.relevance import value_range
from attrspec.spec.design import Comparison, CompoundCondition, Measure, RankingStage
from attrspec.syntax.expressions import Expr, parse_expression

MEASURES = [Measure(name, Expr("name", "a")) for name in ("count", "coverage", "precision")]
conditions = st.recursive(
    st.builds(
        Comparison, st.sampled_from(MEASURES), st.sampled_from(list(OPERATORS)), st.sampled_from([-1, 0, 0.5, 1, 2])
    ),
    lambda inner: st.builds(CompoundCondition, st.sampled_from(["and", "or"]), st.tuples(inner, inner)),
    max_leaves=5,
)


def is_true(condition, values):
    if isinstance(condition, Comparison):
        return OPERATORS[condition.operator](values[condition.measure], condition.bound)
    return (all if condition.operator == "and" else any)(is_true(part, values) for part in condition.parts)


@given(st.lists(conditions, min_size=1, max_size=3))
def test_satisfiable_agrees_with_trying_every_value(required):
    shares = [0, 0.25, 0.5, 0.75, 1]
    runs = [values for values in itertools.product(range(4), shares, shares) if (values[0] == 0) == (values[1] == 0)]
    expected = any(
        all(is_true(condition, dict(zip(MEASURES, values, strict=True))) for condition in required) for values in runs
    )
    assert satisfiable(required) == expected


formulas = st.recursive(
    st.sampled_from(["0", "0.5", "2", "-1", "source.x", "(source.x > 0)"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            ["({} + {})", "({} - {})", "({} * {})", "min({}, {})", "max({}, {})", "({} / (1 + max(0, {})))"]
        ),
        inner,
        inner,
    ),
    max_leaves=6,
)


@given(formulas)
def test_a_relevance_function_stays_within_its_interval(formula):
    expr = parse_expression(formula)
    low, high = value_range(expr, RankingStage(expr, {}, None, None, ()))
    spec = matching_spec(attribution={"relevance": formula}, waive={"relevance-range": "under test"})
    result = run(spec, [{"output": "a", "sources": [{"text": "a", "x": x} for x in (-30, -1, 0, 0.3, 1, 7)]}])
    values = [entry.relevance for entry in result.units[0].sets["found"]]
    assert len(values) == 6
    assert low - 1e-9 <= min(values) <= max(values) <= high + 1e-9
