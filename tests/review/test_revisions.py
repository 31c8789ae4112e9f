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


def link(name, target):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).unlink(missing_ok=True)
    Path(name).symlink_to(target)


def edited_files(spec):
    """Return the edited file that each change names. The work tree and its commit must give the same ones."""
    uncommitted = [change.new for change in attrspec.diff(f"HEAD:{spec}", spec)]
    commit()
    assert [change.new for change in attrspec.diff(f"HEAD~1:{spec}", f"HEAD:{spec}")] == uncommitted
    return [text.partition("with edits to ")[2] for text in uncommitted]


@pytest.mark.parametrize(
    ("path", "links", "file"),
    [
        ("book.xlsx#May", {}, "book.xlsx"),
        ("books/*.XLSX#May 1", {}, "books/a.XLSX"),
        ("book.xlsx#May", {"book.xlsx": "store/v1"}, "store/v1"),
        ("docs", {"docs/a.txt": "../hop", "hop": "store/a.txt"}, "store/a.txt"),
        ("docs", {"docs/more": "../store", "store/back": "../docs", "docs/loop": "loop"}, "store/deep/a.txt"),
        ("docs/*.txt", {"docs": "store"}, "store/a.txt"),
        ("docs/**/a.txt", {"docs/more": "../store"}, "store/deep/a.txt"),
        ("deep/../a.txt", {"deep": "store/deep"}, "store/a.txt"),
        ("rows/*.jsonl", {}, "rows/a.jsonl.dvc"),
        ("rows/a.jsonl", {}, "rows.dvc"),
    ],
)
def test_an_edit_is_seen_however_the_path_leads_to_it(path, links, file):
    spec = write("spec.yaml", matching_spec({"path": path}, **BASE))
    write(file, "Before.")
    for name, target in links.items():
        link(name, target)
    commit()
    write("unread.txt", "New.")
    write("store/.hidden.txt", "New.")
    git("add", ".")
    assert edited_files(spec) == []
    write(file, "After.")
    assert edited_files(spec) == [file]


def test_a_link_in_the_middle_of_a_glob_is_retargeted():
    spec = write("spec.yaml", matching_spec({"path": "docs/*/a.txt"}, **BASE))
    for name in ("v1/a.txt", "v2/a.txt", "docs/README"):
        write(name, name)
    link("docs/current", "../v1")
    commit()
    write("docs/README", "It is not read.")
    write("v2/a.txt", "It is not read yet.")
    assert edited_files(spec) == []
    link("docs/current", "../v2")
    assert edited_files(spec) == ["docs/current and 2 more"]


def test_a_submodule_behind_a_link_moves_to_another_commit():
    write("spec.yaml", matching_spec({"path": "docs/*.txt"}, **BASE))
    link("docs", "vendor/texts")
    commit()
    for digit in "12":
        git("update-index", "--add", "--cacheinfo", f"160000,{digit * 40},vendor")
        git("commit", "-m", "Move the submodule")
    assert [change.new for change in attrspec.diff("HEAD~1:spec.yaml", "HEAD:spec.yaml")] == [
        "docs/*.txt, with edits to vendor"
    ]


@pytest.mark.parametrize("file", ["rows.jsonl", "labels.csv", "adapter/weights", "base/weights"])
def test_inherited_records_labels_and_checkpoints_are_followed(file):
    oracle = {"oracle": {"kind": "labels", "path": "store/labels.csv"}}
    base = matching_spec(attribution=oracle, records="store/rows.jsonl", model="store/adapter", **BASE)
    write("team/full.yaml", base)
    link("team/store", "../store")
    link("shared", "team")
    write("store/adapter/adapter_config.json", '{"base_model_name_or_path": "base"}')
    write(f"store/{file}", "Before.")
    spec = write("spec.yaml", {"extends": "shared/full.yaml"})
    commit()
    write(f"store/{file}", "After.")
    assert edited_files(spec) == [f"store/{file}"]


def test_a_deleted_checkpoint_is_not_taken_for_a_hub_model():
    write("spec.yaml", matching_spec(model="ckpt", **BASE))
    write("ckpt/config.json", "{}")
    commit()
    assert marks("main:spec.yaml", "spec.yaml") == []
    git("rm", "-r", "ckpt")
    (change,) = attrspec.diff("main:spec.yaml", "spec.yaml")
    assert (change.mark, change.key, change.new) == ("weaker", "model.name", "ckpt, with edits to ckpt/config.json")


@pytest.mark.parametrize("tracked", [True, False])
def test_a_spec_cannot_move_to_other_data_unseen(tracked):
    write(".gitignore", "" if tracked else "rows.txt")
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
