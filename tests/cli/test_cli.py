"""The command, as a process."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from conftest import ROOT, cli, matching_spec, read_jsonl, write

import attrspec
from attrspec.spec.use_cases import use_case_names

SPECS = ROOT / "specs"
QA = SPECS / "question_answering/spec.yaml"


def imported(*arguments):
    done = cli(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert done.returncode in (0, 1)
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_each_use_case_has_a_sample_with_no_finding():
    samples = sorted(SPECS.glob("*/spec.*"))
    assert (
        [attrspec.load(path).use_case for path in samples] == [path.parent.name for path in samples] == use_case_names()
    )
    done = cli("check", "--strict", *samples)
    assert (done.returncode, done.stdout) == (0, f"checked {len(samples)} specs: ok\n")


def test_check_needs_no_data_and_no_numeric_library():
    modules = imported("check", write("alone.yaml", QA.read_text()))
    assert "lark" in modules
    assert not modules & {"torch", "transformers", "numpy", "huggingface_hub"}


def test_check_exit_codes_and_json():
    write("warns.yaml", matching_spec())
    write("fails.yaml", matching_spec(require="count(fond) > 0"))
    codes = [
        ["warns.yaml"],
        ["warns.yaml", "--strict"],
        ["warns.yaml", "fails.yaml"],
        ["fails.yaml", "absent.yaml"],
        [],
    ]
    assert [cli("check", *arguments).returncode for arguments in codes] == [0, 1, 1, 2, 1]
    assert json.loads(cli("check", "fails.yaml", "--format", "json").stdout) == [
        {
            "rule": "unknown-name",
            "level": "error",
            "message": "unknown set `fond`",
            "file": "fails.yaml",
            "line": 10,
            "column": 16,
            "help": "did you mean `found`?",
        }
    ]


def test_convert_both_ways():
    write("a.attr", cli("convert", QA, "--to", "dsl").stdout)
    write("b.yaml", cli("convert", "a.attr", "--to", "yaml").stdout)
    assert attrspec.load("b.yaml") == attrspec.load(QA)
    done = cli("convert", write("bad.yaml", "use_case: custom\nunit: output\n"), "--to", "dsl")
    assert (done.returncode, done.stdout) == (1, "")


def test_question_answering_then_again_with_no_model():
    done = cli("run", QA)
    assert done.returncode == 0
    assert "✗ Return shipping is free.  [unsupported: contradicted]" in done.stdout
    assert "warranty.md  The warranty lasts two years" in done.stdout
    first = read_jsonl("attrspec-results/support-bot/attributions.jsonl")
    assert [line["text"] for line in first if not line["sets"]["supported"]] == [
        "You can also buy a spare battery and swap it in yourself.",
        "Return shipping is free.",
    ]
    write("strict.yaml", {"extends": str(QA), "require": ["coverage(supported) >= 0.99"]})
    assert "torch" not in imported("run", "strict.yaml", "--out", "strict")
    assert read_jsonl("strict/attributions.jsonl") == first
    assert json.loads(Path("strict/summary.json").read_text())["verdict"] == "fail"


def test_fact_checking():
    assert cli("run", SPECS / "fact_checking/spec.yaml", "--out", "out", "--no-cache").returncode == 0
    verdicts = [finding["verdict"] for finding in json.loads(Path("out/summary.json").read_text())["findings"]]
    assert verdicts == ["supported", "refuted", "supported", "disputed", "unverified", "supported"]
    assert not Path("cache").exists()


@pytest.mark.parametrize("sample", ["extraction", "custom", "custom/spec.attr"])
def test_a_run_without_a_model_never_imports_torch(sample):
    assert "torch" not in imported("run", SPECS / sample, "--out", "out")
    summary = json.loads(Path("out/summary.json").read_text())
    assert summary["verdict"] == "pass"
    assert 3 in summary["properties"].values()


@pytest.mark.parametrize(
    ("keys", "records", "code", "expected"),
    [
        ({}, [{"output": "a", "sources": "a"}], 0, "verdict: pass (nothing was required)"),
        ({"require": "count(found) == 0"}, [{"output": "a", "sources": "a"}], 1, "verdict: fail"),
        ({}, [], 1, "verdict: inconclusive"),
        ({"use_case": "memorization"}, [], 1, "error[needs-contributive]"),
        ({}, '{"output": "a", "sources": []}\n{oops\n', 2, "error: records.jsonl:2: not valid JSON"),
    ],
)
def test_run_exit_codes(keys, records, code, expected):
    done = cli("run", write("spec.yaml", matching_spec(**keys)), "--records", write("records.jsonl", records))
    assert done.returncode == code
    assert expected in done.stdout + done.stderr


def test_the_users_text_cannot_steer_the_terminal_or_the_folder():
    text = "Hello \x1b]0;title\x07 there."
    write("records.jsonl", [{"id": text, "input": text, "output": text, "sources": [{"id": text, "text": text}]}])
    done = cli("run", write("spec.yaml", matching_spec(name="../../x")), "--records", "records.jsonl")
    assert "there" in done.stdout
    assert not {"\x1b", "\x07"} & set(done.stdout)
    assert [path.name for path in Path("attrspec-results").iterdir()] == ["_x"]


def test_the_wheel_runs_outside_the_checkout(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall()
    # The working folder comes first on the module path, so this is the wheel's copy.
    where = subprocess.check_output([sys.executable, "-c", "import attrspec; print(attrspec.__file__)"], text=True)
    assert Path(where.strip()) == tmp_path / "attrspec/__init__.py"
    assert cli("run", "attrspec/specs/custom/spec.attr").returncode == 0


def test_a_folder_stands_for_its_spec_unless_it_has_a_name_to_explain():
    for name in ("bot", "extraction"):
        shutil.copytree(SPECS / "extraction", name)
    assert cli("explain", "bot").stdout == cli("explain", "bot/spec.yaml").stdout
    assert cli("explain", "extraction").stdout.startswith("The use case")
