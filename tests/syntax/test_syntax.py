"""Both forms of the language, and the way between them."""

import pytest
import strategies
from conftest import ROOT, write
from hypothesis import given, settings
from hypothesis import strategies as st

import attrspec
from attrspec.syntax import grammar
from attrspec.syntax.expressions import parse_expression

YAML = """\
attrspec: 1
name: support_bot
use_case: question_answering
records:
  path: answers.jsonl
  fields: {input: question, output: answer}
domains:
  manuals: {kind: external, path: manuals.jsonl, trusted: true}
units: sentence
attributions:
  supported:
    domain: manuals
    evaluator: entailment
    cutoff: 0.5
    relevance:
      function: bm25 * (0.8 + 0.2 * recency(source.date, half_life=365d))
      min: 0.05
      top: 5
require:
  - coverage(supported) >= 0.8
"""
DSL = """\
spec support_bot for question_answering
records "answers.jsonl" with input = question, output = answer
domain manuals: external "manuals.jsonl" trusted
units sentence

supported = entailment over manuals at 0.5
    ranked by bm25 * (0.8 + 0.2 * recency(source.date, half_life=365d)) min 0.05 top 5

require coverage(supported) >= 0.8
"""


@pytest.mark.parametrize(
    ("rule", "text"),
    [
        ("expression", 'min(1, -a.b * 2d) if not x in [1, "y"] else a unless b'),
        ("statement", "a = entailment(plain = true) over docs at 0.5 ranked by bm25 top 3"),
    ],
)
def test_the_saved_tables_are_those_of_the_grammar(rule, text):
    assert grammar.read_tables(rule)["grammar"] == grammar.grammar_text(rule), "run `make grammar`"
    assert grammar.parse(text, rule) == grammar.build_parser(rule).parse(text)


def test_both_forms_load_to_one_spec():
    spec = attrspec.load(write("a.attr", DSL))
    assert spec == attrspec.load(write("a.yaml", YAML))
    assert spec.attributions["supported"].relevance[0].top == 5
    assert spec != attrspec.load(write("b.yaml", YAML.replace("top: 5", "top: 6")))
    assert attrspec.check(spec) == []


@settings(max_examples=300)
@given(strategies.specs)
def test_yaml_to_dsl_to_yaml_keeps_the_spec(data):
    first = write("first.yaml", data)
    second = write("second.attr", attrspec.convert(first, "dsl"))
    third = write("third.yaml", attrspec.convert(second, "yaml"))
    assert attrspec.load(first) == attrspec.load(second) == attrspec.load(third) == attrspec.Spec(**data)
    assert {d.rule for d in attrspec.check(first)} == {d.rule for d in attrspec.check(second)}


@given(strategies.functions | strategies.conditions | strategies.requirements)
def test_a_printed_expression_parses_to_itself(text):
    assert parse_expression(str(parse_expression(text))) == parse_expression(text)


@pytest.mark.parametrize(
    ("text", "bracketed"),
    [
        ("a or b and c", "a or (b and c)"),
        ("a unless b or c", "a unless (b or c)"),
        ("a - b - c and d", "((a - b) - c) and d"),
        ("1 + 2 * -x / 4", "1 + ((2 * (-x)) / 4)"),
        ("not a < b and c", "(not (a < b)) and c"),
        ("1 if a else 2 if b else 3", "1 if a else (2 if b else 3)"),
    ],
)
def test_precedence(text, bracketed):
    assert parse_expression(text) == parse_expression(bracketed)


def test_convert_keeps_comments_beside_their_entries():
    text = "# why\n" + YAML.replace("0.5\n", "0.5  # tuned\n").replace("answers.jsonl", "'a #1.jsonl'") + "# end\n"
    dsl = attrspec.convert(write("a.yaml", text), "dsl")
    again = attrspec.convert(write("a.attr", dsl), "yaml")
    assert "# tuned\nsupported = " in dsl
    assert "  # tuned\n  supported:" in again
    for converted in (dsl, again):
        assert [line.strip() for line in converted.splitlines() if line.lstrip()[:1] == "#"] == [
            "# why",
            "# tuned",
            "# end",
        ]


@pytest.mark.parametrize(("name", "text"), [("a.yaml", YAML), ("a.attr", DSL)])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
def test_a_spec_as_windows_saves_it(name, text, encoding):
    assert attrspec.load(write(name, text.replace("\n", "\r\n").encode(encoding))) == attrspec.load(
        write("b.yaml", YAML)
    )


def test_a_code_page_is_named_with_its_line():
    (found,) = attrspec.check(write("a.yaml", YAML.replace("support_bot", "café").encode("cp1252")))
    assert (found.rule, found.line, found.column, found.help) == ("syntax", 2, 10, "save it as UTF-8")


@pytest.mark.parametrize(
    ("old", "new", "rule", "line", "column", "help"),
    [
        ("require cov", "requre cov", "syntax", 9, 1, "did you mean `require`?"),
        ("    ranked", "ranked", "syntax", 7, 1, "indent this line"),
        ("manuals: external", "manuals external", "syntax", 3, 16, "domain manuals: external"),
        (">= 0.8", ">= 80%", "syntax", 9, 34, "such as 0.8"),
        ("365d))", "365d)", "syntax", 7, 72, "missing"),
        ("365d", "365days", "syntax", 7, 66, "`d`"),
        ("trusted", "trustd", "syntax", 3, 47, "did you mean `trusted`?"),
        ("require cov", "  require cov", "syntax", 9, 3, "left margin"),
        ("at 0.5", "at high", "invalid-value", 6, 40, "a number"),
        ("at 0.5", "at 0.5 at 0.6", "duplicate-key", 6, 44, "remove"),
        ("min 0.05", "min 0.05 tpo 3", "unknown-key", 7, 82, ""),
        ("units sentence", "unit sentence", "unknown-key", 4, 1, "did you mean `units`?"),
        ("over manuals", "over manual", "unknown-name", 6, 29, "did you mean `manuals`?"),
        ("* recency", "* recenzy", "unknown-name", 7, 35, "did you mean `recency`?"),
    ],
)
def test_a_fault_in_the_dsl_gives_one_message(old, new, rule, line, column, help):
    (found,) = [d for d in attrspec.check(write("a.attr", DSL.replace(old, new))) if d.level == "error"]
    assert (found.rule, found.line, found.column) == (rule, line, column)
    assert help in found.help


def test_a_broken_statement_does_not_hide_the_next():
    text = DSL.replace("units sentence", "units window(").replace("at 0.5", "at 5").replace(">= 0.8", ">=")
    assert [(d.rule, d.line) for d in attrspec.check(write("a.attr", text))] == [
        ("syntax", 4),
        ("cutoff-range", 6),
        ("syntax", 9),
    ]


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))


@pytest.mark.parametrize(
    "text",
    [
        "",
        "- a",
        "a: &a [*a]",
        BOMB,
        "[" * 100_000,
        "a:\n" + "".join(f"{' ' * depth}- \n" for depth in range(1, 2000)),
        "name: \x07",
        "? [a]\n: b",
        YAML + "---\n" + YAML,
        YAML.replace("bm25 *", "(" * 5000 + "bm25" + ")" * 4999),
        YAML.replace("bm25 *", "bm25 + " * 5000),
        YAML.replace("bm25 *", "- " * 5000),
    ],
    ids=range(12),
)
def test_hostile_text_is_a_syntax_error(text):
    assert "syntax" in [found.rule for found in attrspec.check(write("a.yaml", text))]


SAMPLES = [path.read_text("utf-8") for path in sorted(ROOT.glob("specs/*/spec.yaml"))]
SCRAPS = [
    *"{}[](),:-#&*!|>'\"=\n\t .0",
    "null",
    "[]",
    "{}",
    "1e999",
    "<<: ",
    "kind",
    " and ",
    "extends: ",
    "set ",
    "\0",
]


@st.composite
def mangled(draw):
    text, form = draw(st.sampled_from(SAMPLES)), draw(st.sampled_from(["yaml", "attr"]))
    text = attrspec.convert(write("sample.yaml", text), "dsl") if form == "attr" else text
    random = draw(st.randoms(use_true_random=True))
    for _ in range(random.randint(1, 3)):
        start, other = random.randrange(len(text)), random.randrange(len(text))
        scrap = random.choice([random.choice(SCRAPS), text[other : other + 12], ""])
        text = text[:start] + scrap + text[start + random.choice([0, 1, 4, 20]) :]
    return form, text


values = st.recursive(
    st.none() | st.booleans() | st.sampled_from([-1, 0, 1e308, "", "a", "bm25", "a and 1", "min()", "[a]", "f(x=1)"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["kind", "a", "path"]), inner),
    max_leaves=3,
)


@st.composite
def misshapen(draw):
    """A valid spec with one value replaced by any other."""
    root = place = draw(strategies.specs)
    while True:
        key = draw(st.sampled_from(list(place) if isinstance(place, dict) else range(len(place))))
        if not (place[key] and isinstance(place[key], dict | list) and draw(st.integers(0, 3))):
            place[key] = draw(values)
            return "yaml", root
        place = place[key]


@settings(max_examples=900)
@given(mangled() | misshapen() | st.tuples(st.sampled_from(["yaml", "attr"]), st.binary() | st.text()))
def test_no_text_makes_check_raise(case):
    form, content = case
    for found in attrspec.check(write(f"spec.{form}", content)):
        assert min(found.line, found.column) >= 1
        assert str(found).startswith(f"{found.level}[{found.rule}]")


def test_a_no_break_space_after_a_key_is_named():
    (found,) = attrspec.check(write("spec.yaml", "use_case: custom\nname:\xa0a\nunits: output\n"))
    assert (found.line, found.column, "U+00A0" in found.help) == (2, 6, True)
