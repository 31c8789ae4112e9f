"""The interval arithmetic of relevance functions, compared with real runs."""

from conftest import matching_spec, run
from hypothesis import given
from hypothesis import strategies as st

from attrspec.rules.relevance import value_range
from attrspec.spec.design import RankingStage
from attrspec.syntax.expressions import parse_expression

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
