"""No input can make the CLI print a command to a CI runner or a terminal."""

import io
import json
import os
import re
import sys

import pytest
from conftest import cli, matching_spec, write
from hypothesis import given
from hypothesis import strategies as st

import attrspec
from attrspec.cli.printing import escape_commands, guard_standard_streams

HOSTILE = "::error::a\n  ::error::b\r::error::c\u2028::error::d\x85::error::e ##[error]f ##vso[task.x]g \x1b]0;h\x07"
PIECES = [":", "::", "#", "##", "[", "vso", " ", "\t", "\n", "\r", "\xa0", "\x0c", "\x1b", "\\", "x" * 40, " " * 40]


def commands_in(output):
    """The lines that a runner or a terminal would act on."""
    return [line for line in output.splitlines() if re.search(r"^\s*::|##\[|##vso\[|[\x07\x1b]", line)]


@given(st.lists(st.sampled_from(PIECES)))
def test_a_stream_escapes_the_same_however_the_text_is_split_into_writes(pieces):
    buffer = io.BytesIO()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "stdout", original := io.TextIOWrapper(buffer, "utf-8"))
        patch.setattr(sys, "stderr", None)
        guard_standard_streams()
        sys.stdout.writelines(pieces)
        written = original.buffer.getvalue().decode()
    assert written == escape_commands("".join(pieces))
    assert commands_in(written) == []


@given(st.lists(st.sampled_from(PIECES)).map("".join), st.booleans())
def test_json_keeps_its_meaning(text, ensure_ascii):
    value = {text: [text, f"{text}\u2028\x85"]}
    assert json.loads(escape_commands(json.dumps(value, indent=2, ensure_ascii=ensure_ascii))) == value


def test_ordinary_text_colours_and_progress_bars_pass():
    text = "## Title [1]\nstd::vector at http://[::1]:80\n\x1b[31;1merror\x1b[0m\r 50%|█ |\x1b[A"
    assert escape_commands(text) == text
    assert escape_commands("\x1b[1m ::error::x") == "\x1b[1m :\\u003aerror::x"


@pytest.mark.parametrize("encoding", ["utf-8", "ascii"])
def test_records_sources_and_paths_in_a_run(encoding):
    record = {"id": HOSTILE, "input": HOSTILE, "output": HOSTILE, "sources": [{"id": HOSTILE, "text": HOSTILE}]}
    write("spec.yaml", matching_spec(units="output", records={"path": str(write("records.jsonl", [record]))}))
    environment = os.environ | {"PYTHONIOENCODING": encoding}
    done = cli("run", "spec.yaml", "--by", "input", "--out", HOSTILE, env=environment)
    assert done.returncode == 0 and "error::a" in done.stdout and "error::b" in done.stderr
    assert commands_in(done.stdout + done.stderr) == []


@pytest.mark.parametrize("command", ["check", "fmt --diff", "run", "explain", "check --format"])
def test_file_names_and_spec_text_in_errors(command):
    path = write(f"{HOSTILE}.yaml", "use_case:   custom\ndescription: |\n ::error::x ##[error]\n::error::y: 1\n")
    done = cli(*command.split(), path)
    assert "error::b" in done.stdout + done.stderr
    assert commands_in(done.stdout + done.stderr) == []


def test_the_formats_of_check_stay_readable_by_their_tools():
    path = write("a ##[error]\n::error::b.yaml", matching_spec() | {"##vso[task.x]": 1})
    outputs = {form: cli("check", path, "--format", form).stdout for form in ("json", "sarif", "github")}
    assert commands_in(outputs["json"] + outputs["sarif"]) == []
    assert json.loads(outputs["json"])[0]["file"] == str(path)
    assert "##vso[task.x]" in json.loads(outputs["sarif"])["runs"][0]["results"][0]["message"]["text"]
    (annotation,) = outputs["github"].splitlines()
    assert annotation.startswith("::error title=") and commands_in(annotation[2:]) == []


@pytest.mark.parametrize(("form", "name"), [("yaml", "new.yaml"), ("dsl", "new.attr")])
@pytest.mark.parametrize("description", [HOSTILE, "see a##[error]"])
def test_a_converted_spec_keeps_its_meaning(form, name, description):
    domain = {"field": "sources", "where": "source.tag == '##[error]'"}
    path = write("spec.yaml", matching_spec(domain, description=description))
    write(path, "# ##[error]\n" + path.read_text("utf-8"))
    converted = cli("convert", path, "--to", form).stdout
    assert commands_in(converted) == []
    assert attrspec.load(write(name, converted)).description == attrspec.load(path).description
    assert attrspec.diff(path, name) == []
