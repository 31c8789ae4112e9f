import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml
from click.testing import CliRunner
from conftest import ROOT, matching_spec, write
from markdown_it import MarkdownIt

from attrspec.cli.main import commands

A, B = FACTS = "The ferry leaves at nine.", "Tickets cost four euros."
X = "Bicycles cost ten euros."
REQUIRE = ["regressions(found) == 0", "min_coverage(found) >= 0.6", "coverage(found) >= 0.5"]


def write_project(answers, require=REQUIRE, folder="."):
    write(f"{folder}/answers.jsonl", [{"id": id, "output": text, "sources": FACTS} for id, text in answers.items()])
    spec = matching_spec(name="bot", use_case="question_answering", records="answers.jsonl", require=require)
    write(f"{folder}/spec.yaml", spec)


def run(*arguments):
    return CliRunner().invoke(commands, ["run", "spec.yaml", *arguments], catch_exceptions=False)


def against_baseline(answers, form):
    write_project(dict.fromkeys(answers, A))
    run("--out", "baseline")
    write_project(answers)
    return run("--baseline", "baseline", "--out", "out", "--format", form)


@pytest.mark.parametrize("form", ["text", "json", "junit", "markdown", "github"])
def test_every_format_names_the_answer_that_got_worse_and_keeps_the_exit_code(form):
    assert against_baseline({"fine": A, "fares": B}, form).exit_code == 0
    failed = against_baseline({"fine": A, "fares": f"{B} {X}"}, form)
    assert (failed.exit_code, "fares" in failed.stdout, X in failed.stdout) == (1, True, True)


def test_a_comment_lists_a_sentence_under_only_the_first_requirement_that_it_fails():
    write_project({"fares": X}, REQUIRE[1:])
    comment = run("--format", "markdown").stdout
    assert (comment.count(X), "1 row above also counts against this." in comment) == (1, True)


def test_json_is_the_summary():
    printed = against_baseline({"fares": f"{B} {X}"}, "json").stdout
    assert json.loads(printed) == json.loads(Path("out/summary.json").read_text())


def test_junit_has_a_case_for_each_requirement():
    suite = ElementTree.fromstring(against_baseline({"fine": A, "fares": f"{B} {X}"}, "junit").stdout_bytes)[0]
    assert [suite.get(total) for total in ("name", "tests", "failures", "errors")] == ["bot", "3", "2", "0"]
    assert [case.get("name") for case in suite.iter("testcase")] == REQUIRE
    assert suite[1][0].text == f'measured 0.5\nfares: "{X}" (no source in found)'


@pytest.mark.parametrize(("answer", "require"), [(A, REQUIRE), ("", [])])
def test_an_inconclusive_run_is_an_error_in_junit_and_in_github(answer, require):
    write_project({"fine": answer}, require)
    assert ElementTree.fromstring(run("--format", "junit").stdout_bytes).get("errors") == "1"
    assert run("--format", "github").stdout.startswith("::error ")


def test_github_points_at_the_requirements_line():
    lines = against_baseline({"fine": A, "fares": f"{B} {X}"}, "github").stdout.splitlines()
    line = Path("spec.yaml").read_text().splitlines().index(f"- {REQUIRE[0]}") + 1
    assert lines[0].startswith(f"::error title=attrspec (fail),file=spec.yaml,line={line},")
    assert lines[2:] == ["::notice title=attrspec::bot: fail"]


def test_an_upper_bound_lists_the_units_with_a_source_up_to_the_limit():
    write_project({"a": f"{X} {A}", "b": B, "c": B}, ["count(found) <= 1", "coverage(found) >= 0.5"])
    printed = run("--format", "markdown", "--show", "1").stdout
    assert f"| `a` | {A} | source 1 in found |\n\nThe result folder has 2 more." in printed


def test_an_unknown_marker_is_named_as_the_reason():
    sets = {"cited": {"domain": "docs", "evaluator": "cited"}, "found": {"within": "cited", "evaluator": "exact_match"}}
    write("answers.jsonl", [{"id": "a", "output": f"{A} [1][9]", "sources": FACTS}])
    require = ["coverage(found) == 1", "count(cited - found) == 0"]
    write("spec.yaml", matching_spec(records="answers.jsonl", attributions=sets, require=require))
    assert run("--format", "github").stdout.count("(no source for [9])") == 2


@pytest.mark.parametrize(
    ("requirement", "rows"),
    [
        ("count(cited - found) == 0", [f"{B} [1] | no support found in the cited source 1"]),
        ("coverage(found) == 0.25", [f"{A} [1] | source 1 in found"]),
        ("coverage(found) == 0.75", [f"{B} [1] | no source in found"]),
        ("precision(cited) >= 0.9", [f"{B} [1] | the oracle rejects source 1"]),
        ("recall(cited) >= 0.9", [f"{B} [1] | cited lacks source 2"]),
        ("citation_precision(cited) >= 0.9", [f"{B} [1] | no support in [1]"]),
    ],
)
def test_the_sentences_that_are_listed_are_on_the_side_that_misses_the_bound(requirement, rows):
    cited = {"domain": "docs", "evaluator": "cited", "oracle": "exact_match"}
    sets = {"cited": cited, "found": {"within": "cited", "evaluator": "exact_match"}}
    write("answers.jsonl", [{"id": "a", "output": f"{A} [1] {B} [1]", "sources": FACTS}])
    write("spec.yaml", matching_spec(records="answers.jsonl", attributions=sets, require=requirement))
    lines = run("--format", "markdown").stdout.splitlines()
    assert [line for line in lines if line.startswith("| `a`")] == [f"| `a` | {row} |" for row in rows]


def test_an_answers_text_stays_text():
    text = "Ask @someone | see <img src=x> and ![it](http://example.com/a) `b \x01\uffff ##[error] for 100% ::stop::"
    answers = {"fine": A, "<b>`|\n::error::x": text}
    html = MarkdownIt("commonmark").enable("table").render(against_baseline(answers, "markdown").stdout)
    assert not any(tag in html for tag in ("<img", "<a ", "<b>"))
    assert "<code>@someone</code> | see &lt;img" in html
    assert "<img src=x>" in ElementTree.fromstring(against_baseline(answers, "junit").stdout_bytes)[0][0][0].text
    commands = against_baseline(answers, "github").stdout
    assert [line.split()[0] for line in commands.splitlines()] == ["::error", "::error", "::notice"]
    assert "##[" not in commands
    (worse,) = json.loads(against_baseline(answers, "json").stdout)["baseline"]["answers"]["found"]["worse"]
    assert worse["record"] in answers


def test_a_run_that_regressed_does_not_replace_its_own_baseline():
    write_project({"fares": B}, ["regressions(found) == 0"])
    run("--out", "out")
    write_project({"fares": X}, ["regressions(found) == 0"])
    for _ in range(2):
        done = run("--baseline", "out", "--out", "out")
        assert (done.exit_code, "kept the baseline" in done.stderr) == (1, True)


FAKE_GH = """#!/bin/sh
case "$*" in
  *--silent*) echo "$*" > posted ;;
  */pulls*) echo '[{"number": 6, "head": {"sha": "older"}}, {"number": 7, "head": {"sha": "abc"}}]' ;;
  *) cat comments.json ;;
esac
"""


@pytest.mark.skipif(not shutil.which("jq"), reason="the workflow needs jq")
@pytest.mark.parametrize(
    ("author", "request_made"),
    [("github-actions[bot]", "-X PATCH repos/o/r/issues/comments/5 "), ("someone", "repos/o/r/issues/7/comments ")],
)
def test_the_example_workflow_posts_the_result_as_text_and_updates_only_its_own_comment(author, request_made):
    step = yaml.safe_load((ROOT / "examples/gate/comment.yml").read_text())["jobs"]["comment"]["steps"][-1]
    write("gh", FAKE_GH).chmod(0o755)
    write("comments.json", json.dumps([{"id": 5, "user": {"login": author}, "body": step["env"]["MARKER"]}]))
    write("artifact/comment.md", "$(touch ran) `touch ran`")
    environment = step["env"] | {"COMMIT": "abc", "GITHUB_REPOSITORY": "o/r", "RUNNER_TEMP": "."}
    environment["PATH"] = f"{Path.cwd()}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(["bash", "-eo", "pipefail", "-c", step["run"]], env=environment, check=True)
    assert request_made in Path("posted").read_text()
    assert Path("body.md").read_text().endswith("\n\n$(touch ran) `touch ran`")
    assert not Path("ran").exists()


def test_the_example_workflow_fails_a_pull_request_that_makes_an_answer_worse(tmp_path):
    workflow = yaml.safe_load((ROOT / "examples/gate/gate.yml").read_text())
    environment = os.environ | workflow["env"]
    environment |= {"RUNNER_TEMP": str(tmp_path), "GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md")}
    environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{environment['PATH']}"

    def shell(script):
        return subprocess.run(["bash", "-eo", "pipefail", "-c", script], cwd="repo", env=environment).returncode

    for answer in (B, f"{B} {X}"):
        write_project({"fine": A, "fares": answer}, folder="repo/evals")
        assert shell("git init -q && git add . && git -c user.name=test -c user.email=test@test commit -qm test") == 0
    assert [shell(step["run"]) for step in workflow["jobs"]["gate"]["steps"] if "name" in step] == [0, 1]
    assert f"| `fares` | {X} |" in Path("comment.md").read_text("utf-8")
