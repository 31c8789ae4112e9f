import json
import os
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner
from conftest import matching_spec, write

import attrspec
from attrspec.cli.main import commands

BASE = {"require": ["coverage(found) >= 0.8"]}


def git(*arguments):
    subprocess.run(
        ["git", "-c", "user.name=t", "-c", "user.email=t@example.com", *arguments], check=True, capture_output=True
    )


def commit():
    git("add", ".")
    git("commit", "-m", "Add the specs")


@pytest.fixture(autouse=True)
def repository(own_folder, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(Path.cwd()))
    Path("repo").mkdir()
    monkeypatch.chdir("repo")
    git("init", "-b", "main")
    write("team/base.yaml", BASE | {"use_case": "./ours.yaml"})
    write("team/ours.yaml", {"title": "ours", "extends": "extraction"})
    spec = matching_spec({"path": "docs"}, extends="../team/base.yaml")
    write("my specs/für.yaml", {key: value for key, value in spec.items() if key != "use_case"})
    commit()


def marks(*arguments, **options):
    return [(change.mark, change.key) for change in attrspec.diff(*arguments, **options)]


def test_the_base_and_the_use_case_come_from_the_revision(monkeypatch):
    spec = "my specs/für.yaml"
    assert marks(f"main:{spec}", spec) == []
    write("team/base.yaml", {"use_case": "./ours.yaml", "require": ["coverage(found) >= 0.5"]})
    write("team/ours.yaml", {"title": "ours", "skips": False})
    expected = [("weaker", "use_case"), ("weaker", "require")]
    assert marks(f"main:{spec}", spec) == marks(spec, spec, revision="HEAD") == expected
    commit()
    assert marks(f"HEAD~1:{spec}", f"HEAD:{spec}") == expected
    monkeypatch.chdir("my specs")
    assert marks("HEAD~1:für.yaml", "für.yaml") == expected
    monkeypatch.chdir("../..")
    assert marks(Path("repo", spec).absolute(), Path("repo", spec), revision="HEAD~1") == expected


def test_files_that_are_gone_are_read():
    git("rm", "-r", "team", "my specs")
    new = write("spec.yaml", matching_spec({"path": "docs"}, use_case="extraction", **BASE))
    assert marks("main:my specs/für.yaml", new) == [("neutral", "use_case")]


def test_a_link_is_followed_as_it_was():
    write("strict.yaml", matching_spec(**BASE))
    write("../outside.yaml", matching_spec())
    Path("spec.yaml").symlink_to("strict.yaml")
    commit()
    Path("spec.yaml").unlink()
    Path("spec.yaml").symlink_to("../outside.yaml")
    assert marks("main:spec.yaml", "spec.yaml", allow_paths=[".."]) == [("weaker", "require")]
    commit()
    assert marks("main:spec.yaml", "spec.yaml", allow_paths=[".."]) == []


@pytest.mark.parametrize(
    ("revision", "path", "message"),
    [
        ("nope", "spec.yaml", "git knows no revision `nope`"),
        ("--output=written", "spec.yaml", "git knows no revision `--output=written`"),
        ("", "spec.yaml", "git knows no revision"),
        ("main\nHEAD", "spec.yaml", "cannot contain a line break"),
        ("main", "spec.yaml", "`main` has no such file"),
        ("main", "team", "this is a folder"),
        ("main", "../spec.yaml", "not a git repository"),
    ],
)
def test_what_cannot_be_read_is_named(revision, path, message):
    with pytest.raises(attrspec.RunError, match=message):
        attrspec.diff(path, write("spec.yaml", matching_spec()), revision=revision)
    assert not Path("written").exists()


def test_an_error_in_the_old_spec_names_the_revision():
    write("spec.yaml", matching_spec(unit="output"))
    commit()
    with pytest.raises(attrspec.SpecError, match=r"--> main:spec\.yaml:"):
        attrspec.diff("main:spec.yaml", write("spec.yaml", matching_spec()))


def against(*paths):
    result = CliRunner().invoke(commands, ["diff", "--against", "main", "--format", "json", *paths])
    changes = [(change["mark"], change["key"]) for change in json.loads(result.stdout)]
    assert result.exit_code == any(mark == "weaker" for mark, _ in changes)
    return changes


@pytest.mark.parametrize("path", ["docs", "docs/a.txt", "docs/**/*.txt", "../[x]/docs/"])
def test_an_edit_to_the_data_counts_as_another_file_would(path):
    spec = write("[x]/spec.yaml", matching_spec({"path": path}, **BASE))
    write("[x]/docs/a.txt", "Tools stay in the shed.")
    write("[x]/notes.txt", "Before.")
    commit()
    write("[x]/notes.txt", "After.")
    assert against() == []
    write("[x]/docs/a.txt", "Tools stay anywhere.")
    ((mark, key),) = against()
    assert (mark, key.rpartition(".")[2]) == ("weaker", "path")
    assert marks(f"main:{spec}", spec) == marks(spec, f"main:{spec}") == [(mark, key)]
    commit()
    assert (marks(f"HEAD~1:{spec}", f"HEAD:{spec}"), against()) == ([(mark, key)], [])


def test_a_spec_cannot_move_to_other_data_unseen():
    write("a/spec.yaml", matching_spec({"path": "rows.txt"}, **BASE))
    write("a/rows.txt", "All the rows.")
    write("b/rows.txt", "Fewer rows.")
    commit()
    git("mv", "a/spec.yaml", "b")
    assert [mark for mark, _ in against()] == ["weaker"]


def test_a_new_link_does_not_hide_its_target():
    Path("my specs/a.yaml").symlink_to("für.yaml")
    write("team/base.yaml", {"use_case": "./ours.yaml"})
    assert against() == [("weaker", "require")]


def test_a_whole_branch_is_reviewed():
    for name in "abcd":
        write(f"{name}/spec.yaml", matching_spec({"path": "a.txt"}, description=f"{name} " * 500, **BASE))
        write(f"{name}/a.txt", name)
    write(".tools/spec.yaml", matching_spec())
    commit()
    git("mv", "a", "moved")
    write("b/spec.attr", attrspec.convert("b/spec.yaml", "dsl"))
    git("rm", "b/spec.yaml", ".tools/spec.yaml")
    assert against() == against("moved/spec.yaml", "b/spec.attr") == []
    write("moved/spec.yaml", Path("moved/spec.yaml").read_text().replace("0.8", "0.9"))
    git("mv", "c", ".c")
    write("d/new.yaml", matching_spec())
    assert against() == [("weaker", "spec"), ("stronger", "require"), ("neutral", "spec")]
    assert against("c") == against("c/spec.yaml") == [("weaker", "spec")]
    write("team/base.yaml", {"use_case": "./ours.yaml"})
    assert against("my specs") == [("weaker", "require")]
    assert "there is no such spec" in CliRunner().invoke(commands, ["diff", "--against", "main", "e.yaml"]).stderr
