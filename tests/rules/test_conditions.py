"""Which `where` conditions exclude each other."""

from itertools import product

import pytest
from conftest import matching_spec, run, sources
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import joined

import attrspec


def two_views(left, right):
    domains = {name: {"kind": "external", "field": "s", "where": where} for name, where in (("a", left), ("b", right))}
    sets = {"x": {"domain": "a", "evaluator": "exact_match"}, "y": {"domain": "b", "evaluator": "exact_match"}}
    return matching_spec(domains=domains, attributions=sets | {"found": "x and y"})


def disjoint(left, right):
    return "disjoint-domains" in [
        diagnostic.rule for diagnostic in attrspec.check(attrspec.Spec(**two_views(left, right)))
    ]


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [
        ('source.lang == "en"', 'source.lang == "de"', True),
        ('source.lang in ["en", "fr"]', '"de" == source.lang', True),
        ("source.date < 2024-01-01", "source.date >= 2024-06-01", True),
        ("source.n < -1 or source.n > 5", "0 <= source.n and source.n <= 5", True),
        ("source.erased", "source.erased == false", True),
        ("has(source.x)", "not has(source.x)", True),
        ("source.team == record.team", "source.team != record.team", True),
        ('source.lang == "en"', 'source.lang == " en"', False),
        ('source.n == "1"', "source.n == 1.0", False),
        ('source.n == "1"', 'source.n == "1.0"', False),
        ('source.n > "9"', 'source.n < "10"', False),
        ('"a" in source.tags', '"b" in source.tags', False),
        ("source.n > 1", "source.n < 2", False),
        ('source.lang == "en"', 'source.origin == "de"', False),
    ],
)
def test_known_cases(left, right, expected):
    assert disjoint(left, right) == expected


atoms = st.builds("source.n {} {}".format, st.sampled_from(["<", "<=", "==", "!=", ">"]), st.integers(1, 2))
atoms |= st.sampled_from(["source.ok", "source.ok != true", 'source.t == "a"', 'source.t not in ["a", "b"]'])
conditions = joined(atoms, "({}) and ({})", "({}) or ({})", "not ({}) and ({})")
EVERY_CASE = [
    {"text": "one two", "n": n / 2, "ok": ok, "t": t} for n, ok, t in product(range(1, 6), (True, False), "abc")
]


@settings(max_examples=40)
@given(conditions, conditions)
def test_the_rule_fires_exactly_when_a_run_finds_no_source_in_both(left, right):
    spec = two_views(left, right) | {"waive": {"disjoint-domains": "to compare"}}
    assert disjoint(left, right) == (sources(run(spec, [{"output": "one two", "s": EVERY_CASE}])) == [[]])
