import json
import re
import shlex
import shutil
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest
from click.testing import CliRunner
from conftest import ROOT, matching_spec, run, sources, write

import attrspec
from attrspec.cli.main import commands
from attrspec.findings import FINDING_FUNCTIONS
from attrspec.rules import RULES
from attrspec.spec import registry

RECORDS = [{"output": "Tools stay in the shed.", "sources": ["Tools stay in the shed.", {"text": "No.", "stars": 4}]}]
DECLARED = {"summary": "A trial.", "family": "corroborative", "traits": ["supports"]}
_NUMBERS = count()


def forget_plugins():
    for cached in (registry.plugin_entry_points, registry.load_plugin):
        cached.cache_clear()


@pytest.fixture(autouse=True)
def no_plugins_left():
    forget_plugins()
    yield
    forget_plugins()


@pytest.fixture
def install(monkeypatch):
    """Return a function that installs a plugin package as pip would, and returns its name."""

    def install(body="return [1.0] * len(pairs)", declared=DECLARED, names=("trial",), version="1.0", package=None):
        package = package or f"trial{next(_NUMBERS)}"
        write(f"site/{package}/__init__.py", f"from attrspec import Score\ndef score(pairs, **options):\n    {body}\n")
        if declared is not None:
            write(f"site/{package}/scorers.yaml", declared if isinstance(declared, str) else {"trial": declared})
        write(f"site/{package}.dist-info/METADATA", f"Metadata-Version: 2.1\nName: {package}\nVersion: {version}\n")
        points = "".join(f"{name} = {package}:score\n" for name in names)
        write(f"site/{package}.dist-info/entry_points.txt", f"[attrspec.scorers]\n{points}")
        monkeypatch.syspath_prepend(Path("site").absolute())
        forget_plugins()
        return package

    return install


def errors(spec):
    return [found for found in attrspec.check(write("spec.yaml", spec)) if found.level == "error"]


def test_the_page_and_its_example_package(monkeypatch):
    text = (ROOT / "docs/reference/extending.md").read_text("utf-8")
    shutil.copytree(ROOT / "examples", "examples")
    for block, name in re.findall(r"```yaml\n(# (\S+)\n.*?)```", text, re.S):
        write(name, block)
    (line,) = re.findall(r"^pip install .*", text, re.M)
    offline = "--quiet --no-index --no-build-isolation --no-deps --no-compile --disable-pip-version-check --target site"
    subprocess.run([sys.executable, "-m", *line.split(), *offline.split()], check=True)
    monkeypatch.syspath_prepend(Path("site").absolute())
    forget_plugins()
    assert errors(Path("examples/figures/spec.yaml").read_text()) == []
    assert "attrspec_figures" not in sys.modules
    for line in re.findall(r"^attrspec (.*)", text, re.M):
        assert CliRunner().invoke(commands, shlex.split(line)).exit_code == 0, line
    replay = attrspec.replay("attrspec-results/figures")
    result = replay.result
    assert replay.reproduced and result.manifest["versions"]["attrspec-figures"] == "1.0.0"
    assert sources(result, "agreed") == [["tank"], ["tank"], []]
    assert sources(result, "quoted") == [[], ["tank"], []]
    assert list(result.units[0].sets["agreed"][0].evidence) == [(15, 20)]
    assert result.units[1].sets["quoted"][0].relevance == 1


def test_a_spec_with_no_plugin_does_not_look_for_one():
    attrspec.check(ROOT / "specs/question_answering/spec.yaml")
    assert registry.plugin_entry_points.cache_info().misses == 0


def test_a_plugin_gets_its_pairs_and_typed_options(install):
    given = {"scale": {"type": "number", "default": 1, "summary": "s"}, "field": {"type": ["stars"], "summary": "f"}}
    body = "return [pair.metadata.get(options['field'], 0) / options['scale'] for pair in pairs]"
    install(body, DECLARED | {"options": given})
    spec = matching_spec(attribution={"evaluator": {"kind": "trial", "scale": 5, "field": "stars"}})
    assert [entry.score for entry in run(spec, RECORDS).units[0].sets["found"]] == [0.8]
    assert "must be a number" in errors(matching_spec(attribution={"relevance": "trial(scale=x)"}))[0].message
    assert errors(matching_spec(attribution={"evaluator": "triall"}))[0].help == "did you mean `trial`?"
    changed = write("new.yaml", matching_spec(attribution={"evaluator": {"kind": "trial", "field": "stars"}}))
    assert [change.key for change in attrspec.diff(attrspec.Spec(**spec), changed)] == [
        "attributions.found.evaluator.scale"
    ]


def test_the_rules_read_a_plugins_declaration(install):
    install(declared={"summary": "A trial.", "family": "relevance", "range": [0, float("inf")]})
    found = errors(matching_spec(attribution={"evaluator": "trial", "relevance": "trial"}))
    assert [error.rule for error in found] == ["not-an-evaluator", "relevance-range"]


def test_cached_scores_last_as_long_as_the_version_and_the_code(install):
    def computed():
        return run(matching_spec(attribution={"evaluator": "trial"}), RECORDS).manifest["jobs"]["computed"]

    declared = DECLARED | {"cost": "model"}
    package = install(declared=declared)
    assert (computed(), computed()) == (2, 0)
    install(declared=declared, package=package, version="1.1")
    assert computed() == 2
    install("return [0.0] * len(pairs)", declared, package=package, version="1.1")
    assert computed() == 2


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"declared": None}, "scorers.yaml: cannot read it"),
        ({"declared": "trial: [\n"}, "not valid YAML"),
        ({"declared": "other: {}\n"}, "it has no entry `trial`"),
        ({"declared": "trial: x\n"}, "must be a mapping"),
        (
            {"declared": "trial:\n  summary: s\n  family: relevance\n  cutof: 1\n"},
            "scorers.yaml:4:3: unknown key `cutof`",
        ),
        ({"declared": DECLARED | {"family": "contributive"}}, "`family` cannot be `contributive`"),
        ({"declared": DECLARED | {"traits": ["supports", "measured"]}}, "unknown trait `measured`"),
        ({"declared": DECLARED | {"traits": []}}, "has the trait `supports` or `refutes`"),
        ({"declared": DECLARED | {"range": [1, 0]}}, "`range` is the lowest and the highest"),
        ({"declared": DECLARED | {"range": [1, 5]}}, "the default cutoff is outside the range"),
        ({"declared": DECLARED | {"options": {"method": {"type": "text", "summary": "s"}}}}, "`method` cannot name"),
        ({"declared": DECLARED | {"options": {"n": {"type": "int", "summary": "s"}}}}, "unknown option type"),
        (
            {"declared": DECLARED | {"options": {"n": {"type": "count", "summary": "s", "default": "x"}}}},
            "whole number",
        ),
        ({"names": ("trial", "bm25")}, "names a scorer `bm25`, which is taken"),
    ],
)
def test_a_broken_plugin_is_an_error_only_where_it_is_used(install, keys, message):
    package = install(**keys)
    for attribution in ({"evaluator": "trial"}, {"relevance": "0.5 * trial"}):
        (found,) = errors(matching_spec(attribution=attribution))
        assert message in found.message and package in found.message and found.line
    assert errors(matching_spec(attribution={"relevance": "bm25"})) == []
    assert "Not usable: `trial`" in attrspec.explain()


def test_two_packages_cannot_share_a_name(install):
    first, second = sorted([install(), install()])
    (found,) = errors(matching_spec(attribution={"evaluator": "trial"}))
    assert found.message == f"the scorer `trial` of `{first}` and `{second}` is offered twice"


@pytest.mark.parametrize(
    ("body", "keys", "message"),
    [
        ("return 1 / 0", {}, r"raised ZeroDivisionError: division by zero \(.*__init__\.py:3\)"),
        ("import absent", {"cost": "model"}, "raised ModuleNotFoundError"),
        ("raise SystemExit(0)", {}, "raised SystemExit"),
        ("pass", {}, "gave None, and not a list of scores"),
        ("return [1]", {"cost": "model"}, "wrong number of scores: 1 for a batch of 2"),
        ("return [1, 1.5]", {}, "gave 1.5, and declares scores of 0 to 1\n  for the source `2`"),
        ("return [1, 0.5]", {"binary": True}, "declares scores of 0 or 1"),
        ("return [1, float('nan')]", {"cost": "model"}, "gave nan, which is not a finite number"),
        ("return ['1', None]", {}, "gave '1', which is not a finite number"),
        ("return [Score(1, [(0, 9)])] * 2", {}, "in a text of 3 characters"),
        ("return [Score(1, (0, 1))] * 2", {}, "not a number with spans"),
    ],
)
def test_a_plugin_that_misbehaves_stops_the_run(install, body, keys, message):
    package = install(body, DECLARED | keys)
    for attribution in ({"evaluator": "trial"}, {"relevance": "trial"}):
        with pytest.raises(
            attrspec.RunError, match=rf"spec\.yaml:\d+: the scorer `trial` of `{package}` 1\.0 .*{message}"
        ):
            run(matching_spec(attribution=attribution), RECORDS)


def test_a_teams_use_case_is_enforced_in_both_forms():
    write("team/ours.yaml", {"title": "our audit", "extends": "extraction", "needs": {"refutes": "we must hear of it"}})
    spec = write("team/spec.yaml", matching_spec(use_case="./ours.yaml", name="n", require=["count(found) == 0"]))
    for path in (spec, write("team/spec.attr", attrspec.convert(spec, "dsl")), attrspec.load(spec)):
        (found,) = attrspec.check(path)
        assert found.message == "our audit needs a `contradiction` set\nwe must hear of it"


def test_a_teams_use_case_survives_into_a_replay():
    ours = write("ours.yaml", {"title": "our audit", "extends": "extraction", "defaults": {"ignore_case": True}})
    write("records.jsonl", [RECORDS[0] | {"output": "TOOLS stay in the shed."}])
    result = run(matching_spec(use_case="ours.yaml", records={"path": "records.jsonl"}))
    result.save("out")
    assert sources(result) == [["1"]] and result.findings[0]["verdict"] == "reproduced"
    ours.unlink()
    again = attrspec.replay("out")
    assert again.reproduced and again.result.findings == result.findings
    manifest = json.loads(Path("out/manifest.json").read_text())
    write("out/manifest.json", json.dumps(manifest | {"use_case": {"title": "t", "needs": {"x": "y"}}}))
    with pytest.raises(attrspec.RunError, match="malformed"):
        attrspec.replay("out")


@pytest.mark.parametrize(
    ("text", "place", "message"),
    [
        ("title: t\nneed: {supports: why}\n", (2, 1), "did you mean `needs`?"),
        ("title: t\nneeds:\n  suports: why\n", (3, 3), "did you mean `supports`?"),
        ("title: t\nextends: fact_cheking\n", (2, 10), "did you mean `fact_checking`?"),
        ("title: t\nrules: [lossy-filter, unused]\n", (2, 23), "unknown optional rule `unused`"),
        ("title: t\ntrusted: perhaps\n", (2, 10), "must be `true` or `false`"),
        ("title: t\ndefaults: {remove: all}\n", (2, 20), "`remove` cannot be `all`"),
        ("title: t\nrequires: {recall: why}\n", (2, 1), "add `contributive` to `needs`"),
        ("title: t\nfinding: erasure_verdict\n", (2, 10), "add `contributive` to `needs`"),
        ("title: t\ntitle: u\n", (2, 1), "given twice"),
        ("needs: {supports: why}\n", (1, 1), "`title` is missing"),
        ("use_case: custom\n", (1, 1), "this file is a spec"),
    ],
)
def test_a_fault_in_a_use_case_has_its_place(text, place, message):
    write("ours.yaml", text)
    (found,) = errors(matching_spec(use_case="./ours.yaml"))
    assert (found.file, found.line, found.column) == ("ours.yaml", *place) and message in str(found)
    assert attrspec.check("ours.yaml") == [found] or "use_case" in text


def test_a_missing_use_case_is_reported_where_it_is_named():
    (found,) = errors(matching_spec(use_case="ours.yaml"))
    assert (found.file, found.line) == ("spec.yaml", 1) and "cannot read `ours.yaml`" in found.message


def test_a_team_can_name_every_optional_rule_and_finding():
    rules = [name for name, rule in RULES.items() if rule.opt_in]
    needs = dict.fromkeys(["supports", "refutes", "exact_match", "contributive"], "why")
    for finding in FINDING_FUNCTIONS:
        assert (
            attrspec.check(write("ours.yaml", {"title": "t", "needs": needs, "rules": rules, "finding": finding})) == []
        )
