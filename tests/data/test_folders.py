import os
from pathlib import Path

import pytest
from conftest import matching_spec, run, sources, write

import attrspec
from attrspec.data import domains

FOUND, ABSENT = [{"output": "Ice is cold."}], [{"output": "Fire is hot."}]


def spec(path="docs", require=(), **domain):
    return matching_spec({"path": path, **domain}, require=list(require))


def write_bytes(name, content):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(content)


def test_code_and_configuration_are_plain_text_and_nothing_is_untested():
    names = ["a.md", "conf.py", "log.jsonl", "package.json", "site.css"]
    for name in names:
        write_bytes(f"docs/{name}", b'{"note": "Ice is cold."}')
    write_bytes("docs/font.woff2", b"wOF2\0")
    result = run(spec(), FOUND)
    assert sources(result) == [names]
    assert "files that were read as plain text: `conf.py`, `log.jsonl`, `package.json`, `site.css`" in result.notes
    assert run(spec(require=["count(found) == 0"]), ABSENT).verdict == "pass"


@pytest.mark.parametrize("name", ["prod.env", "id_rsa", "tls.key", "secrets.yaml", "credentials.json", "deploy"])
def test_secrets_are_not_read_from_a_folder(name):
    write("docs/a.md", "Ice is cold.")
    write_bytes(f"docs/{name}", b"-----BEGIN PRIVATE KEY-----\n" * (name == "deploy") + b"Ice is cold.")
    result = run(spec(), FOUND)
    assert sources(result) == [["a.md"]]
    assert any("secrets" in note and name in note for note in result.notes)


@pytest.mark.parametrize("stored_bytes", [1, 10**9])
@pytest.mark.parametrize("name", ["b.docx", "b.pdf", "b.xlsx", "b.zip", "b.txt.gz", "b.jsonl"])
def test_an_unreadable_file_is_named_and_counts_against_finding_nothing(name, stored_bytes, monkeypatch):
    monkeypatch.setattr(domains, "STORED_BYTES", stored_bytes)
    write("docs/a.md", "Ice is cold.")
    write_bytes(f"docs/{name}", b"PK\3\4\0\0\xfe")
    assert run(spec(require=["coverage(found) == 1"]), FOUND).verdict == "pass"
    result = run(spec(require=["count(found) == 0"]), ABSENT)
    assert result.verdict == "inconclusive"
    assert name in result.requirements[0].reason
    assert any(
        note.startswith("files, pages and sheets that could not be read") and name in note for note in result.notes
    )
    assert run(spec("docs/*.md", ["count(found) == 0"]), ABSENT).verdict == "pass"
    for only_that_file in (f"docs/{name}", "docs/b*"):
        with pytest.raises(attrspec.RunError, match=name):
            run(spec(only_that_file), FOUND)


def test_an_unread_file_could_have_refuted_a_unit():
    write("docs/a.md", "Ice is cold.")
    write("denials/a.md", "Nothing.")
    write_bytes("denials/b.zip", b"\0")
    both = spec(require=["coverage(found unless denied) == 1"])
    both["domains"]["denials"] = {"kind": "external", "path": "denials"}
    both["attributions"]["denied"] = {"domain": "denials", "evaluator": "exact_match"}
    assert run(both, FOUND).verdict == "inconclusive"


def test_code_does_not_stop_a_domain_that_needs_metadata():
    write("docs/a.md", "---\nteam: x\n---\nIce is cold.")
    write("docs/conf.py", "project = 1")
    assert sources(run(spec(group_by="team"), FOUND)) == [["x"]]


def refuse_to_open(path, monkeypatch):
    """Permissions do not hold for root, so the refusal is simulated."""
    write(path, "Fire is hot.")
    real_open = Path.open

    def refusing(self, *arguments, **options):
        if self.name == path.name:
            raise PermissionError(13, "Permission denied", str(self))
        return real_open(self, *arguments, **options)

    monkeypatch.setattr(Path, "open", refusing)


@pytest.mark.parametrize(
    "make", [refuse_to_open, lambda path, _: path.symlink_to("gone"), lambda path, _: os.mkfifo(path)]
)
def test_a_file_that_cannot_be_opened_is_unread(make, monkeypatch):
    write("docs/a.md", "Ice is cold.")
    make(Path("docs/b.md"), monkeypatch)
    result = run(spec(require=["count(found) == 0"]), ABSENT)
    assert result.verdict == "inconclusive"
    assert any("could not be read: `b.md (" in note for note in result.notes)
    with pytest.raises(attrspec.RunError, match=r"b\.md"):
        run(spec("docs/b*"), FOUND)


def test_a_table_among_documents_is_read_up_to_a_row_with_no_text():
    write("docs/a.md", "Nothing.")
    write("docs/b.jsonl", [{"body": "Ice is cold."}, {"size": 3}])
    result = run(spec(fields={"text": "body"}), FOUND)
    assert sources(result) == [["2"]]
    assert any("b.jsonl (at 2: no field `body`" in note for note in result.notes)


def test_a_cached_page_is_read_again_when_its_style_sheet_changes(monkeypatch):
    monkeypatch.setattr(domains, "STORED_BYTES", 1)
    write("docs/a.html", "<link rel=stylesheet href=a.css><p>Hello.<p class=old>Ice is cold.")
    assert sources(run(spec("docs/*.html"), FOUND)) == [["a.html"]]
    for display, found in [("none", []), ("block", ["a.html"])]:
        write("docs/a.css", f".old {{ display: {display} }}")
        result = run(spec("docs/*.html"), FOUND)
        assert sources(result) == [found]
        assert not any("style sheet" in note for note in result.notes)
