"""The hand-written parser against Lark, which is its reference."""

import random
import re
import subprocess
import sys

import pytest
from conftest import ROOT, write
from lark import Lark, Token

import attrspec
from attrspec.syntax.descent import DeclinedError, grammar_text, parse_quickly

EXPRESSIONS = [
    "coverage((a or b) - c unless d) >= 0.8 and not seconds < 1h",
    "-(bm25 + 1) * .5e1 / -x if source.a not in [1, 'b', 2026-01-31,] else min(1, f(), r = (2), \"k\" = {a = b})",
    'not (source["Last changed"] == record.time.day) or ( ( x ) ) in y',
]
STATEMENTS = [
    *(f"require {text}" for text in EXPRESSIONS),
    "spec my-bot.2 for 'custom'",
    "records: data/*.jsonl with input = q, output = 'a' encoding latin",
    "records from docs prefix -5",
    "model org/name@main generation {seed = 1, stop = []}",
    'domain 2024 : external "docs" trusted where (source.n > 1) as_of date',
    "model = entailment(joint = true) over docs at (0.5)\n  ranked  by bm25 * 2 min 0.1 top 5",
    "both = exact_match within a and b oracle labels(path = 'x')",
    'waive short-units: "why"',
    "set attributions.a.cutoff = -0.7",
    "units window(size = 8)",
]
PIECES = re.compile(r"\w+|\s+|.")


def shape(node):
    if isinstance(node, Token):
        return node.type, str(node), node.start_pos, node.end_pos
    span = node.meta.start_pos, node.meta.end_pos
    return str(node.data), span, [shape(child) for child in node.children]


@pytest.mark.parametrize(("rule", "texts"), [("expression", EXPRESSIONS), ("statement", STATEMENTS)])
def test_a_text_that_is_not_declined_gets_the_tree_that_lark_gives(rule, texts):
    reference = Lark(grammar_text(rule), parser="lalr", start=rule, propagate_positions=True)
    rng, vocabulary, accepted = random.Random(rule), ["", *PIECES.findall(" ".join(STATEMENTS))], 0
    for text in texts:
        assert shape(parse_quickly(text, rule)) == shape(reference.parse(text))
    for _ in range(4000):
        pieces = PIECES.findall(rng.choice(texts))
        for _ in range(rng.choice([1, 1, 2])):
            place = rng.randrange(len(pieces))
            pieces[place : place + rng.choice([0, 1, 1, 3])] = [rng.choice(vocabulary)]
        text = "".join(pieces)
        try:
            tree = parse_quickly(text, rule)
        except DeclinedError:
            continue
        accepted += 1
        assert shape(tree) == shape(reference.parse(text)), text
    assert accepted > 400


def test_checking_the_samples_in_either_form_builds_no_lark_parser():
    samples = sorted((ROOT / "specs").glob("*/spec.*"))
    samples += [write(f"{path.parent.name}.attr", attrspec.convert(path, "dsl")) for path in samples]
    script = "import sys, lark; lark.Lark = None; import attrspec; assert not any(map(attrspec.check, sys.argv[1:]))"
    subprocess.run([sys.executable, "-c", script, *samples], check=True)
