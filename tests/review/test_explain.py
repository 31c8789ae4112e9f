import re
import shlex
import shutil
import subprocess

import pytest
from click.testing import CliRunner
from conftest import ROOT, write

import attrspec
from attrspec.cli.main import commands
from attrspec.review.explain.topics import _terms
from attrspec.rules import RULES
from attrspec.spec.properties import PROPERTIES
from attrspec.spec.scorers import builtin_scorers
from attrspec.spec.use_cases import use_case_names

ERASURE = (ROOT / "specs/gdpr_compliance/spec.yaml").read_text("utf-8")


def page(text):
    return attrspec.explain(write("spec.yaml", text), "markdown")


def needs(text):
    return dict(row[::-1] for row in re.findall(r"^\| (yes|no|waived|unknown) \| (.*?) \|", page(text), re.M))


def test_every_name_is_listed_and_explained():
    listing = attrspec.explain()
    for name in [*RULES, *use_case_names(), *builtin_scorers(), *PROPERTIES]:
        assert f"`{name}`" in listing
        title, _, body = attrspec.explain(name, "markdown").partition("\n\n")
        assert title.endswith(f"`{name}`") and body
    assert "`author_compensation` and `gdpr_compliance`" in attrspec.explain("lossy-filter", "markdown")
    page = (ROOT / "docs/reference/scorers.md").read_text("utf-8")
    assert attrspec.explain("entailment", "markdown").partition("\n\n")[2] in page


def test_every_term_of_another_tool_leads_to_topics_that_exist():
    for term in _terms():
        assert all(attrspec.explain(name).startswith(term["title"]) for name in term["names"])
        assert all(attrspec.explain(topic) for topic in term["see"])
    assert "`influence`" in attrspec.explain("Influence Functions")
    assert "| attribution |" in attrspec.explain("cutoff", "markdown")


def test_a_folder_that_is_named_like_a_term_is_explained_as_a_spec():
    write("rag/spec.yaml", ERASURE)
    assert "`remaining`" in CliRunner().invoke(commands, ["explain", "rag"]).stdout


@pytest.mark.parametrize(
    ("topic", "message"), [("lossy_filter", "did you mean `lossy-filter`?"), ("x.attr", "cannot read")]
)
def test_an_unknown_topic_is_an_error(topic, message):
    result = CliRunner().invoke(commands, ["explain", topic])
    assert result.exit_code == 2 and message in result.stderr


@pytest.mark.parametrize("spec", sorted(ROOT.glob("specs/*/spec.*")), ids=lambda path: path.parent.name)
def test_each_sample_meets_its_needs(spec):
    text = attrspec.explain(spec, "markdown")
    assert "It has no errors." in text and not re.search(r"^\| (no|unknown) ", text, re.M)
    assert all(f"- `{name}` " in text for name in attrspec.load(spec).attributions)


def test_the_table_says_which_needs_are_met():
    sets = "a contributive set over training or fine-tuning data"
    harm = "a failure when every unit is traced to the erased rows"
    met = dict.fromkeys([sets, harm, "an empty set", "a bound on recall", "a bound on instability"], "yes")
    loose = ERASURE.replace("count(remaining) == 0", "count(remaining) <= 2")
    assert needs(loose) == met | {"an empty set": "no", harm: "no"}
    assert needs(loose + "waive: {needs-requirement: a trial}") == met | {"an empty set": "waived", harm: "no"}
    assert needs(ERASURE.replace("{kind: counterfactual_loss, runs: 3}", "exact_match")) == dict.fromkeys(met, "no")
    assert needs(ERASURE.replace("counterfactual_loss", "counterfactual_los")) == dict.fromkeys(met, "unknown")


@pytest.mark.parametrize(
    ("sample", "require", "guarantee"),
    [
        ("memorization", "count(memorized) == 0", "No unit is memorized."),
        ("memorization", "count(copied) < 8", "The number of units that are memorized is at most 7."),
        ("extraction", "coverage(reproduced) < 0.25", "Fewer than 25% of the units are reproduced."),
        ("question_answering", "coverage(supported) >= 0.955", "At most 4.5% of the units are unsupported."),
        ("question_answering", "count(supported) >= 9", "Fewer than 100% of the units are unsupported."),
        ("fact_checking", "coverage(confirmed) >= 0.7 or coverage(refuted) <= 0.2", "At most 30% of the units"),
        ("fact_checking", "coverage(refuted) >= 0.2", "Nothing is proved about the share of units that are refuted."),
        ("fact_checking", "coverage(refuted) > 1", "No run can pass."),
    ],
)
def test_the_harm_that_a_pass_tolerates_is_stated(sample, require, guarantee):
    design = (ROOT / "specs" / sample / "spec.yaml").read_text("utf-8").partition("\nrequire:")[0]
    assert f"## What a pass guarantees\n\n- {guarantee}" in page(f"{design}\nrequire: [{require}]")


def test_a_guarantee_names_what_a_filter_or_a_control_leaves_out():
    text = page("""\
use_case: extraction
records: {path: logs.jsonl, where: record.rating > 3}
domains:
  books: {kind: training, path: books, where: source.year < 1900}
  web: {kind: external, path: web}
attributions:
  copied: {domain: books, evaluator: exact_match}
  chance: {domain: web, evaluator: exact_match}
require: [count(copied unless chance) == 0]
""")
    guarantee = text.partition("## What a pass guarantees")[2].partition("##")[0]
    assert "No unit is reproduced" in guarantee and "no source of `web` contains it" in guarantee
    assert "`record.rating > 3`" in guarantee and "`source.year < 1900`" in guarantee
    assert "Whether part of a unit was copied" in text


def test_the_limits_follow_the_design():
    assert "Anything about deployed weights" in page(ERASURE)
    assert "Anything about deployed weights" not in page(ERASURE.replace("model:\n", "model:\n  name: org/deployed\n"))
    assert "the scores of `remaining` are estimated" in page(ERASURE.replace("runs: 3", "together: 3"))
    filtered = ERASURE.replace("runs: 3}", "runs: 3}\n    relevance: {function: bm25, top: 2}\n    oracle: influence")
    assert "How many sources `remaining` misses" in page(filtered)
    assert "How many sources `remaining` misses" not in page(filtered + "  - recall(remaining) > 0.9\n")
    assert "How many sources `remaining` misses" in page(filtered + "  - recall(remaining) > 0.9 or seconds < 1\n")


def test_a_spec_that_is_cut_anywhere_is_explained():
    for end in range(0, len(ERASURE), 23):
        errors = [
            diagnostic
            for diagnostic in attrspec.check(write("spec.yaml", ERASURE[:end]))
            if diagnostic.level == "error"
        ]
        text = page(ERASURE[:end])
        assert ("cannot run" in text) == bool(errors)
        assert all(f"Error `{diagnostic.rule}`" in text for diagnostic in errors)


def test_the_review_page_is_true():
    text = (ROOT / "docs/guides/review-a-spec.md").read_text("utf-8")
    shutil.copytree(ROOT / "specs", "specs")
    for block, name in re.findall(r"```yaml\n(# (\S+)\n.*?)```", text, re.S):
        write(name, block)
    user = "-c user.name=t -c user.email=t@example.com -c commit.gpgsign=false"
    for command in ("init -b main", "add spec.yaml", f"{user} commit -m Add"):
        subprocess.run(["git", *command.split()], check=True, capture_output=True)
    for line in re.findall(r"^attrspec (.*)", text, re.M):
        result = CliRunner().invoke(commands, shlex.split(line))
        assert result.exit_code == 0 and result.stdout.strip(), line
    ((line, output),) = re.findall(r"```console\n\$ attrspec (.*?)\n(.*?)```", text, re.S)
    assert CliRunner().invoke(commands, shlex.split(line)).stdout == output


def test_every_relevance_function_says_why_it_cannot_be_an_evaluator():
    assert all(scorer.caveat for scorer in builtin_scorers().values() if scorer.family == "relevance")
