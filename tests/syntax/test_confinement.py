"""A spec in a git work tree reads, quotes and writes nothing outside it. Tests run in `repo`, beside `outside`."""

import json
import os
import shlex
import socket
import stat
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner
from conftest import matching_spec, run, sources, write

import attrspec
from attrspec.cli.main import commands
from attrspec.files.listing import list_files
from attrspec.lsp.server import OpenFiles
from attrspec.scorers.job import resolve_checkpoint
from attrspec.spec.team_use_case import TeamUseCase
from attrspec.spec.use_cases import builtin_use_case, use_case_names

CLAIM = "Tools stay in the shed."
RECORDS = [{"id": "r", "output": CLAIM}]
SPEC = matching_spec({"path": "docs"}, records={"path": "records.jsonl"})
MESSY = "use-case:    custom  # hunter2\nhunter2:   1\n"
POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'4d' * 32}\nsize 12345\n"


def git(*arguments):
    identity = ["-c", "user.name=t", "-c", "user.email=t@example.com"]
    subprocess.run(["git", *identity, *arguments], check=True, capture_output=True)


def link(name, target):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).unlink(missing_ok=True)
    Path(name).symlink_to(target)


def invoke(*arguments):
    return CliRunner().invoke(commands, list(map(str, arguments)), catch_exceptions=False)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def assert_refused(done, place=""):
    assert done.exit_code != 0
    assert "--allow-path" in done.output and place in done.output
    assert "hunter2" not in done.output


@pytest.fixture(autouse=True)
def outside(own_folder, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.delenv("ATTRSPEC_ALLOW_PATHS", raising=False)
    write("outside/docs/hunter2.txt", f"{CLAIM} hunter2")
    write("outside/records.jsonl", RECORDS)
    write("outside/messy.yaml", MESSY)
    write("repo/docs/a.txt", CLAIM)
    write("repo/records.jsonl", RECORDS)
    write("repo/spec.yaml", SPEC)
    monkeypatch.chdir("repo")
    git("init", "-b", "main")
    git("add", ".")
    git("commit", "-m", "Add a spec")
    return tmp_path / "outside"


@pytest.mark.parametrize("command", ["run", "plan"])
@pytest.mark.parametrize(
    "path", ["../outside/docs", "OUTSIDE/docs", "~/docs", "../outside/*/*.txt", "linked", "linked/*.txt", "*/h*.txt"]
)
def test_sources_outside_need_the_option(command, path, outside, monkeypatch):
    monkeypatch.setenv("HOME", str(outside))
    link("linked", "../outside/docs")
    write("spec.yaml", SPEC | matching_spec({"path": path.replace("OUTSIDE", str(outside))}))
    assert_refused(invoke(command, "spec.yaml"), "spec.yaml:5")
    assert invoke(command, "spec.yaml", "--allow-path", outside).exit_code == 0


@pytest.mark.parametrize("path", ["docs", "docs/*", "docs/**", "docs/**/*.txt", "d*/"])
@pytest.mark.parametrize("target", ["../../outside/docs", "../../outside/docs/hunter2.txt", "../.git/config"])
def test_a_link_among_the_sources_is_refused(path, target):
    link("docs/b.txt", target)
    write("spec.yaml", SPEC | matching_spec({"path": path}))
    assert_refused(invoke("run", "spec.yaml"), "docs/b.txt")


@pytest.mark.parametrize("path", [".git/config", ".g*/config", "docs/../.git", "*/../../*/docs/*"])
def test_git_and_the_parent_folder_are_outside(path):
    write("spec.yaml", SPEC | matching_spec({"path": path}))
    assert_refused(invoke("run", "spec.yaml"))


def test_allowing_the_parent_does_not_allow_git():
    write("spec.yaml", SPEC | matching_spec({"path": ".git/config"}))
    assert_refused(invoke("run", "spec.yaml", "--allow-path", ".."))


def test_the_refusal_is_the_same_whether_or_not_the_file_exists():
    def refusal(name):
        write("spec.yaml", SPEC | matching_spec({"path": f"../outside/docs/{name}"}))
        return invoke("run", "spec.yaml").output.replace(name, "NAME")

    assert refusal("hunter2.txt") == refusal("hunter3.txt")


@pytest.mark.parametrize("is_link", [False, True])
def test_a_path_that_leaves_and_returns_reveals_no_folder(is_link):
    for name in ("docs", "missing"):
        path = f"../outside/{name}/../../repo/spec.yaml"
        link("base.yaml", path)
        assert_refused(invoke("check", write("child.yaml", {"extends": "base.yaml" if is_link else path})))
    assert invoke("run", "../outside/docs/../../repo/spec.yaml").exit_code == 0


@pytest.mark.parametrize("folder", ["docs/../../outside", "linked"])
def test_a_models_name_reveals_no_folder(folder):
    link("linked", "../outside")
    specs = (SPEC | {"model": f"{folder}/{name}"} for name in ("docs", "missing"))
    present, absent = ([found.rule for found in attrspec.check(write("spec.yaml", spec))] for spec in specs)
    assert present == absent


def test_no_name_is_suggested_from_beside_an_allowed_path():
    write("spec.yaml", SPEC | matching_spec({"path": "../outside/docs/hunter3.txt"}))
    assert "hunter2" not in invoke("run", "spec.yaml", "--allow-path", "../outside/docs/hunter3.txt").output


def test_links_within_the_tree_and_annexed_files_are_read():
    write("more/b.txt", CLAIM)
    write(".git/annex/objects/Xx/key.txt", CLAIM)
    link("docs/more", "../more")
    link("docs/c.txt", "../.git/annex/objects/Xx/key.txt")
    link("docs/loop", ".")
    for path in ("docs", "docs/**/*.txt"):
        assert sources(run(SPEC | matching_spec({"path": path}))) == [["a.txt", "c.txt", "more/b.txt"]]


def test_a_link_that_hides_behind_a_path_too_long_to_resolve_is_refused(outside):
    name, top = "d" * 240, Path.cwd()
    for step in range(18):
        Path(name).mkdir()
        link(f"s{step}", name)
        os.chdir(name)
    link("away", outside / "docs")
    os.chdir(top)
    short = "/".join(f"s{step}" for step in range(18))
    assert Path(short, "away/hunter2.txt").is_file()
    write("spec.yaml", SPEC | matching_spec({"path": f"{short}/away"}))
    assert_refused(invoke("run", "spec.yaml"))


def test_records_and_labels_outside_are_refused():
    write("spec.yaml", SPEC | {"records": {"path": "../outside/records.jsonl"}})
    assert_refused(invoke("run", "spec.yaml"), "spec.yaml:")
    oracle = {"oracle": {"kind": "labels", "path": "../outside/records.jsonl"}}
    write("spec.yaml", SPEC | matching_spec({"path": "docs"}, oracle))
    assert_refused(invoke("run", "spec.yaml"), "spec.yaml:")
    assert_refused(invoke("calibrate", "spec.yaml"), "spec.yaml:")


def test_paths_on_the_command_line_are_allowed_unless_they_are_links_out_of_the_tree(outside):
    done = invoke("run", "spec.yaml", "--records", outside / "records.jsonl", "--out", outside / "out")
    assert (done.exit_code, (outside / "out/summary.json").is_file()) == (0, True)
    link("new.jsonl", outside / "records.jsonl")
    assert_refused(invoke("run", "spec.yaml", "--records", "new.jsonl"))
    link("baseline", outside / "out")
    assert_refused(invoke("run", "spec.yaml", "--baseline", "baseline"))
    assert invoke("run", "spec.yaml", "--baseline", outside / "out").exit_code == 0
    write("../outside/base.yaml", SPEC)
    write("spec.yaml", {"extends": "../outside/base.yaml"})
    assert invoke("check", "spec.yaml", outside / "base.yaml").exit_code == 0


READERS = [
    ["check", "spec.yaml"],
    ["check", "--fix", "--format", "json"],
    ["explain", "spec.yaml"],
    ["plan", "spec.yaml"],
    ["run", "."],
    ["calibrate", "spec.yaml"],
    ["serve", "spec.yaml", "--port", "0"],
    ["diff", "main:spec.yaml", "spec.yaml"],
    ["diff", "--against", "main"],
]
CONVERT = ["convert", "spec.yaml", "--to", "dsl"]


@pytest.mark.parametrize(
    ("key", "command"),
    [*((key, command) for key in ("extends", "use_case") for command in READERS), ("extends", CONVERT)],
)
def test_no_command_quotes_a_base_or_a_use_case_outside(key, command, outside):
    write("spec.yaml", SPEC | {key: "../outside/messy.yaml"})
    done = invoke(*command)
    assert "--allow-path" in done.output and "spec.yaml" in done.output and "hunter2" not in done.output
    assert "hunter2" in invoke(*command, "--allow-path", outside).output
    assert (outside / "messy.yaml").read_text() == MESSY


@pytest.mark.parametrize("command", [*READERS, CONVERT, ["fmt"], ["fmt", "spec.yaml"], ["fmt", "--diff"]])
def test_a_spec_that_is_a_link_to_outside_is_neither_quoted_nor_written(command, outside):
    link("spec.yaml", outside / "messy.yaml")
    assert_refused(invoke(*command), "spec.yaml")
    assert (outside / "messy.yaml").read_text() == MESSY


def test_an_allowed_link_is_formatted(outside):
    link("spec.yaml", outside / "messy.yaml")
    assert invoke("fmt", "spec.yaml", "--allow-path", outside).exit_code == 0
    assert (outside / "messy.yaml").read_text() != MESSY


def test_a_link_in_an_earlier_revision_is_not_followed(outside):
    link("spec.yaml", "../outside/messy.yaml")
    git("commit", "-am", "Link the spec")
    Path("spec.yaml").unlink()
    write("spec.yaml", SPEC)
    assert_refused(invoke("diff", "main:spec.yaml", "spec.yaml"))


def test_git_does_not_read_a_repository_that_was_committed():
    git("init", "--bare", "specs")
    write("specs/spec.yaml", SPEC)
    done = invoke("diff", "--against", "main", "specs")
    assert (done.exit_code, "it is new" in done.output) == (0, True)


@pytest.mark.parametrize("named", ["specs", "specs/messy.yaml", "../shortcut.yaml", "../alias/specs/messy.yaml"])
def test_a_link_to_another_repository_does_not_move_the_boundary(named, outside):
    git("init", str(outside))
    link("specs", outside)
    link("../shortcut.yaml", "repo/specs/messy.yaml")
    link("../alias", "repo")
    assert_refused(invoke("check", named))
    assert_refused(invoke("check", "spec.yaml", named))


def test_a_link_in_the_tree_cannot_be_the_allowed_path(outside):
    link("data", outside)
    link("../mine", outside)
    write("spec.yaml", SPEC | matching_spec({"path": "data/docs"}))
    assert_refused(invoke("run", "spec.yaml", "--allow-path", "data"))
    assert invoke("run", "spec.yaml", "--allow-path", "../mine").exit_code == 0


def test_the_api_and_the_variable_allow_paths(outside, monkeypatch):
    path = write("spec.yaml", SPEC | matching_spec({"path": "../outside/docs"}))
    spec = attrspec.load(path)
    for allowed in (attrspec.compile(spec, allow_paths=[outside]), attrspec.compile(path, allow_paths=str(outside))):
        assert sources(allowed.run()) == [["hunter2.txt"]]
    assert attrspec.compile(attrspec.load(path, allow_paths=[outside])).run().verdict == "pass"
    with pytest.raises(attrspec.RunError, match="--allow-path"):
        attrspec.compile(spec).run()
    monkeypatch.setenv("ATTRSPEC_ALLOW_PATHS", os.pathsep.join(["../another folder", str(outside)]))
    assert attrspec.compile(spec).run().verdict == "pass"


def test_a_spec_built_in_python_or_outside_a_tree_names_any_path(outside):
    keys = SPEC | matching_spec({"path": str(outside / "docs")})
    for spec in (attrspec.Spec(**keys), write("../mine/spec.yaml", keys)):
        assert sources(attrspec.compile(spec).run(RECORDS)) == [["hunter2.txt"]]


def test_a_base_in_a_tree_stays_confined_under_a_spec_outside(outside):
    mine = write("../mine/spec.yaml", {"extends": "../repo/spec.yaml", "records": {"path": "../outside/records.jsonl"}})
    assert invoke("run", mine).exit_code == 0
    for keys in (matching_spec({"path": "../outside/docs"}), {"extends": "../outside/messy.yaml"}):
        write("spec.yaml", SPEC | keys)
        assert_refused(invoke("run", mine), "repo/spec.yaml")
        with pytest.raises(attrspec.AttrspecError, match="--allow-path"):
            attrspec.compile(attrspec.Spec(use_case="custom", extends="spec.yaml")).run()


def test_outside_a_tree_a_link_that_is_found_may_not_leave_the_folder(outside, monkeypatch):
    monkeypatch.chdir(write("../mine/spec.yaml", SPEC).parent)
    write("records.jsonl", RECORDS)
    link("docs/a.txt", write("kept/a.txt", CLAIM).absolute())
    assert invoke("run", "spec.yaml").exit_code == 0
    link("docs/b.txt", outside / "docs/hunter2.txt")
    link("other.yaml", outside / "messy.yaml")
    assert_refused(invoke("run", "spec.yaml"), "docs/b.txt")
    assert_refused(invoke("fmt", "--diff"), "other.yaml")
    assert invoke("run", "spec.yaml", "--allow-path", outside).exit_code == 0


def test_the_editor_quotes_nothing_outside(outside):
    texts, spec = OpenFiles(), write("spec.yaml", SPEC | {"extends": "../outside/messy.yaml"})
    (found,) = texts.diagnostics(spec)
    assert (found.file, "--allow-path" in found.message) == ("spec.yaml", True)
    texts.allow_paths = (outside,)
    assert "hunter2" in str(texts.diagnostics(spec))


@pytest.mark.parametrize("key", ["folder", "folders", "records"])
def test_a_manifest_cannot_move_the_boundary(key, outside):
    git("init", str(outside))
    invoke("run", "spec.yaml", "--out", "out")
    assert invoke("replay", "out").exit_code == 0
    values = {"folder": str(outside), "folders": {"domains.docs.path": "../outside"}, "records": "../outside/r*.jsonl"}
    write("out/manifest.json", json.dumps(json.loads(Path("out/manifest.json").read_text()) | {key: values[key]}))
    assert_refused(invoke("replay", "out"), "manifest.json")
    assert invoke("replay", "out", "--allow-path", outside).exit_code in (0, 1)


def test_a_result_is_replayed_from_anywhere_and_on_moved_files(outside):
    invoke("run", "spec.yaml", "--out", outside / "out")
    assert invoke("replay", outside / "out").exit_code == 0
    invoke("run", "spec.yaml", "--out", "out")
    assert "hunter2.txt: is new" in invoke("replay", "out", "--folder", outside).output
    link("moved", outside)
    assert_refused(invoke("replay", "out", "--folder", "moved"))
    link("out/summary.json", outside / "out/summary.json")
    assert_refused(invoke("replay", "out"), "summary.json")


class Models:
    def __init__(self):
        self.models = {}


def checkpoint(name, **options):
    origin = attrspec.load("spec.yaml", **options).origin
    return resolve_checkpoint(name, ("model", "name"), origin, Models())[0]


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("tokenizer.json", None),
        ("1_Pooling/config.json", None),
        ("adapter_config.json", {"base_model_name_or_path": "../outside/model"}),
        ("model.safetensors.index.json", {"weight_map": {"weight": "../../outside/model/config.json"}}),
        ("modules.json", [{"type": "Pooling", "path": "../../outside/model"}]),
        ("tokenizer_config.json", {"vocab": "../outside/model/config.json"}),
    ],
)
def test_a_model_reads_nothing_outside(file, content, outside):
    config = write(outside / "model/config.json", "{}")
    write("model/config.json", "{}")
    assert checkpoint("./model").is_local
    if content is None:
        link(f"model/{file}", config)
    else:
        write(f"model/{file}", json.dumps(content))
    for name in ("./model", "../outside/model"):
        with pytest.raises(attrspec.RunError, match=r"spec\.yaml.*--allow-path"):
            checkpoint(name)
    assert checkpoint("../outside/model", allow_paths=[outside]).is_local
    if file in ("modules.json", "model.safetensors.index.json"):
        # A model's parts have to be in its folder, or its hash and its copy on a cluster would lack them.
        with pytest.raises(attrspec.RunError, match="which is outside its folder"):
            checkpoint("./model", allow_paths=[outside])
    else:
        assert checkpoint("./model", allow_paths=[outside]).is_local


def test_an_adapters_base_reveals_no_folder(outside):
    # From the adapter's parent this path leaves the tree, and from the working folder it does not.
    link("models/base", outside / "model")
    write("models/adapter/adapter_config.json", json.dumps({"base_model_name_or_path": "./base"}))
    messages = set()
    for _ in ("absent", "present"):
        with pytest.raises(attrspec.RunError) as error:
            checkpoint("./models/adapter")
        messages.add(str(error.value))
        write(outside / "model/config.json", "{}")
    assert len(messages) == 1


def test_an_adapters_base_may_be_in_the_hub_cache(outside, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(outside / "hub"))
    snapshot = outside / "hub/models--org--name/snapshots/abc"
    link(snapshot / "config.json", write(outside / "hub/models--org--name/blobs/1", "{}"))
    write("adapter/adapter_config.json", json.dumps({"base_model_name_or_path": str(snapshot)}))
    assert checkpoint("./adapter").base.location == str(snapshot)
    link("adapter/vocab.txt", write(outside / "hub/datasets--org--private/blobs/1", "hunter2"))
    with pytest.raises(attrspec.RunError, match="--allow-path"):
        checkpoint("./adapter")


@pytest.mark.parametrize("given", ["../outside/docs", "../outside/docs/*.txt", "linked", "docs"])
def test_init_prints_commands_that_work(given, outside):
    link("linked", outside / "docs")
    link("docs/b.txt", outside / "docs/hunter2.txt")
    done = invoke("init", "extraction", "new", "--records", "../outside/records.jsonl", "--sources", given)
    steps = [shlex.split(line)[2:] for line in done.output.splitlines() if line.startswith("next:")]
    assert steps[0][2:] == ["--allow-path", str(outside / "records.jsonl"), "--allow-path", str(outside / "docs")]
    assert [invoke(*step).exit_code for step in steps] == [0, 1]


DRAFT = "out/.result.attrspec-draft"


@pytest.mark.parametrize(
    "links",
    [
        {f"{DRAFT}/live": "OUTSIDE/docs"},
        {f"{DRAFT}/live": "new", f"{DRAFT}/new": "OUTSIDE/docs"},
        {f"{DRAFT}/live": "old", f"{DRAFT}/old/hunter2.txt": "OUTSIDE/docs/hunter2.txt"},
        {DRAFT: "OUTSIDE", "../outside/live": "docs"},
        {"out/.result.attrspec-lock": "OUTSIDE/messy.yaml"},
        {"out/.result.attrspec-lock": "OUTSIDE/created"},
    ],
)
def test_links_under_the_result_folder_move_nothing(links, outside):
    for name, target in links.items():
        link(name, target.replace("OUTSIDE", str(outside)))
    link("out/hunter2.txt", ".result.attrspec-draft/live/hunter2.txt")
    before = contents(outside)
    assert invoke("run", "spec.yaml", "--out", "out").exit_code == 0
    assert contents(outside) == before
    assert not os.path.lexists("out/hunter2.txt")


def test_links_beside_a_new_result_folder_change_nothing(outside):
    link(".out.attrspec-draft", outside)
    link(".out.attrspec-lock", outside / "messy.yaml")
    before = contents(outside)
    assert invoke("run", "spec.yaml", "--out", "out").exit_code == 0
    assert contents(outside) == before


@pytest.mark.parametrize("name", ["attrspec-results", "attrspec-results/spec"])
@pytest.mark.parametrize("target", ["../outside", "../outside/new", ".git/hooks", "loop/../away"])
def test_the_result_folder_cannot_be_a_link_to_outside(name, target, outside):
    link("loop", "loop")
    link("away", outside)
    link(name, Path.cwd() / target)
    before = contents(outside)
    assert_refused(invoke("run", "spec.yaml"), "attrspec-results")
    with pytest.raises(attrspec.RunError, match="--allow-path"):
        run(SPEC).save("attrspec-results/spec")
    assert contents(outside) == before


def test_a_linked_folder_is_written_once_it_is_allowed(outside):
    link("out", outside)
    sample = ["calibrate", "spec.yaml", "--sample", "1", "--out", "out/labels.csv"]
    assert_refused(invoke(*sample))
    assert invoke(*sample, "--allow-path", outside).exit_code == 0
    assert invoke("run", "spec.yaml", "--out", "out", "--allow-path", outside).exit_code == 0
    assert {"labels.csv", "summary.json"} <= {path.name for path in outside.iterdir()}


def bind_socket(name):
    with socket.socket(socket.AF_UNIX) as unused:
        unused.bind(name)


@pytest.mark.parametrize("make", [os.mkfifo, bind_socket])
@pytest.mark.parametrize("name", ["records.jsonl", "labels.csv", "spec.yaml", "base.yaml"])
def test_a_special_file_is_an_error(make, name):
    write("base.yaml", {"name": "base"})
    oracle = {"oracle": {"kind": "labels", "path": "labels.csv"}}
    write("spec.yaml", SPEC | matching_spec({"path": "docs"}, oracle, extends="base.yaml"))
    Path(name).unlink(missing_ok=True)
    make(name)
    for command in [["run", "spec.yaml"], *([["check"]] if name.endswith(".yaml") else [])]:
        done = invoke(*command)
        assert done.exit_code != 0 and name in done.output and "not a regular file" in done.output


def test_a_device_is_an_error():
    with pytest.raises(attrspec.RunError, match="it is a device"):
        list_files(Path(), os.devnull, None, None)


def test_a_pipe_in_place_of_a_manifest_is_not_read():
    Path("out").mkdir()
    os.mkfifo("out/manifest.json")
    assert "will not be overwritten" in invoke("run", "spec.yaml", "--out", "out").output
    assert "not a regular file" in invoke("replay", "out").output


@pytest.mark.parametrize(
    "name", ["docs/b.txt", "docs/b", "docs/b.pdf", "docs/b.jsonl.gz", "records.jsonl", "labels.csv"]
)
@pytest.mark.parametrize("pointer", [POINTER, POINTER.replace("\n", "\r\n"), "/annex/objects/SHA256E-s9--4d.txt\n"])
def test_a_pointer_is_an_error(name, pointer):
    write(name, pointer)
    with pytest.raises(attrspec.RunError, match=rf"(?s){name}: .* pointer.*git lfs pull"):
        run(SPEC | matching_spec({"path": "docs"}, {"oracle": {"kind": "labels", "path": "labels.csv"}}))


@pytest.mark.parametrize(
    ("target", "path", "said"),
    [("../.git/annex/objects/Xx/k", "docs", "git annex get"), ("gone", "docs/b.txt", "not exist")],
)
def test_a_link_to_nothing_is_an_error(target, path, said):
    link("docs/b.txt", target)
    with pytest.raises(attrspec.RunError, match=said):
        run(SPEC | matching_spec({"path": path}))


def test_a_text_about_pointers_is_a_source():
    write("docs/a.txt", f"{CLAIM}\n{POINTER}")
    assert sources(run(SPEC)) == [["a.txt"]]


def test_the_use_cases_that_look_for_private_data():
    private = [name for name in use_case_names() if builtin_use_case(name).is_private]
    assert private == ["extraction", "gdpr_compliance", "memorization"]
    assert all(TeamUseCase(title="ours", extends=name, finding="sets").named("").is_private for name in private)
    assert TeamUseCase(title="ours", needs={"exact_match": "copies leak"}).named("").is_private


def test_a_private_result_is_never_readable_by_others(monkeypatch, request):
    umask = os.umask(0o022)
    request.addfinalizer(lambda: os.umask(umask))

    def modes(folder):
        return {stat.S_IMODE(path.stat().st_mode) for path in Path(folder).iterdir()}

    run(SPEC).save("earlier")
    assert modes("earlier") == {0o644}
    while_written, fsync = set(), os.fsync
    monkeypatch.setattr(
        os, "fsync", lambda file: (while_written.add(stat.S_IMODE(os.fstat(file).st_mode)), fsync(file))
    )
    pipeline = attrspec.compile(
        write("spec.yaml", SPEC | matching_spec({"path": "docs", "kind": "training"}, use_case="extraction"))
    )
    result = pipeline.run()
    for folder in ("new", "earlier"):
        result.save(folder)
    Path("sample").mkdir()
    pipeline.write_sample("sample/labels.csv", 1)
    assert while_written == modes("new") == modes("earlier") == modes("sample") == {0o600}
    assert stat.S_IMODE(Path("new").stat().st_mode) == 0o700
