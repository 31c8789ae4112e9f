"""`attrspec lsp`, driven over stdio by pygls' client. In a text, `¦` marks the cursor."""

import asyncio
import importlib.util
import re
import sys
from collections import defaultdict

import pytest
from click.testing import CliRunner
from conftest import write
from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient

from attrspec.cli.main import commands

YAML = """\
use_case: fact_checking  # 😋
domains:
  docs: {kind: context, field: "é😋", trusted: true}
attributions:
  backed:
    domain: docs
    evaluator: {kind: entailment, joint: true}
    relevance: recency(half_life=9d)
  refuted: {domain: docs, evaluator: contradiction}
require:
  - coverage(backed unless refuted) >= 0.8
"""
DSL = """\
spec bot for fact_checking  # 😋
domain docs: context field "é😋" trusted
backed = entailment(joint = true) over docs
    ranked by recency(half_life=9d) top 3
refuted = contradiction over docs
require coverage(backed unless refuted) >= 0.8
"""
TEXTS = {"yaml": YAML, "attr": DSL}


class Editor:
    def __init__(self, folder):
        self.folder, self.loop = folder, asyncio.new_event_loop()
        self.client = client = LanguageClient("test", "1")
        self.published, self.complaints, self.versions = defaultdict(asyncio.Queue), [], {}
        client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(
            lambda params: self.published[params.uri].put_nowait(params)
        )
        client.feature(lsp.WINDOW_SHOW_MESSAGE)(lambda params: self.complaints.append(params.message))
        self.wait(client.start_io(sys.executable, "-m", "attrspec", "lsp", "--stdio"))
        self.wait(client.initialize_async(lsp.InitializeParams(lsp.ClientCapabilities(), root_uri=folder.as_uri())))
        self.notify(client.initialized, lsp.InitializedParams())

    def wait(self, work):
        return self.loop.run_until_complete(asyncio.wait_for(work, 120))

    def notify(self, method, params):
        async def send():
            method(params)

        self.wait(send())

    def file(self, name):
        return lsp.TextDocumentIdentifier((self.folder / name).as_uri())

    def type(self, name, text):
        """The diagnostics of the file with this unsaved text."""
        uri = self.file(name).uri
        version = self.versions[name] = self.versions.get(name, 0) + 1
        if version == 1:
            opened = lsp.DidOpenTextDocumentParams(lsp.TextDocumentItem(uri, "yaml", version, text))
            self.notify(self.client.text_document_did_open, opened)
        else:
            change = [lsp.TextDocumentContentChangeWholeDocument(text)]
            changed = lsp.DidChangeTextDocumentParams(lsp.VersionedTextDocumentIdentifier(version, uri), change)
            self.notify(self.client.text_document_did_change, changed)
        return self.diagnostics(name)

    def diagnostics(self, name):
        while (found := self.wait(self.published[self.file(name).uri].get())).version != self.versions.get(name):
            pass
        return list(found.diagnostics)

    def close(self, name):
        del self.versions[name]
        self.notify(self.client.text_document_did_close, lsp.DidCloseTextDocumentParams(self.file(name)))
        return self.diagnostics(name)

    def at(self, name, text):
        self.type(name, text.replace("¦", ""))
        lines = re.split("\r?\n", text.partition("¦")[0])
        return self.file(name), lsp.Position(len(lines) - 1, len(lines[-1].encode("utf-16-le")) // 2)

    def complete(self, name, text):
        return self.wait(self.client.text_document_completion_async(lsp.CompletionParams(*self.at(name, text))))

    def hover(self, name, text):
        return self.wait(self.client.text_document_hover_async(lsp.HoverParams(*self.at(name, text))))

    def define(self, name, text):
        return self.wait(self.client.text_document_definition_async(lsp.DefinitionParams(*self.at(name, text))))

    def quick_fixes(self, name, text):
        """For each quick fix of the first diagnostic, the text that it gives."""
        found = self.type(name, text)[:1]
        params = lsp.CodeActionParams(self.file(name), found[0].range, lsp.CodeActionContext(found))
        actions = self.wait(self.client.text_document_code_action_async(params))
        return {action.title: applied(text, *action.edit.changes[self.file(name).uri]) for action in actions}

    def format(self, name, text):
        self.type(name, text)
        params = lsp.DocumentFormattingParams(self.file(name), lsp.FormattingOptions(8, False))
        return self.wait(self.client.text_document_formatting_async(params))


def cut(text, place):
    """The text before, in and after a range, which counts UTF-16 code units."""
    lines, data = [line.encode("utf-16-le") for line in text.split("\n")], text.encode("utf-16-le")
    start, end = (sum(len(line) + 2 for line in lines[: at.line]) + 2 * at.character for at in (place.start, place.end))
    return [part.decode("utf-16-le") for part in (data[:start], data[start:end], data[end:])]


def applied(text, edit):
    before, _, after = cut(text, edit.range)
    return before + edit.new_text + after


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    editor = Editor(tmp_path_factory.mktemp("my spécs"))
    write(editor.folder / "saved.yaml", YAML + "extends: team/shared.yaml\n")
    yield editor
    editor.wait(editor.client.shutdown_async(None))
    editor.notify(editor.client.exit, None)
    editor.wait(editor.client.stop())
    editor.loop.close()


@pytest.fixture
def editor(running):
    yield running
    for name in list(running.versions):
        assert running.close(name) == []
    assert running.complaints == []


@pytest.mark.parametrize("form", TEXTS)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_diagnostics_follow_the_unsaved_text(editor, form, ending):
    text = TEXTS[form].replace("\n", ending)
    assert editor.type(f"a.{form}", text) == []
    wrong = text.replace("trusted", "trusted 2" if form == "attr" else "trustd")
    (found,) = [d for d in editor.type(f"a.{form}", wrong) if d.severity == lsp.DiagnosticSeverity.Error]
    assert cut(wrong, found.range)[1] == ("2" if form == "attr" else "trustd")
    assert editor.type(f"a.{form}", text) == []


def test_a_spec_follows_the_unsaved_text_of_its_base(editor):
    write(editor.folder / "base.yaml", "units: sentence\n")
    child = "extends: base.yaml\n" + YAML
    assert editor.type("child.yaml", child) == []
    assert [found.code for found in editor.type("base.yaml", "units: sentense\n")] == ["invalid-value"]
    (found,) = editor.diagnostics("child.yaml")
    assert cut(child, found.range)[1] == "base.yaml"
    assert found.related_information[0].location.uri == editor.file("base.yaml").uri
    editor.close("base.yaml")
    assert editor.diagnostics("child.yaml") == []


def test_a_base_is_judged_by_a_saved_spec_that_extends_it(editor):
    write(editor.folder / "team/shared.yaml", "attrspec: 1\n")
    editor.type("team/shared.yaml", "attrspec: 1\n")
    editor.notify(editor.client.text_document_did_save, lsp.DidSaveTextDocumentParams(editor.file("team/shared.yaml")))
    found = editor.type("team/shared.yaml", "attrspec: 1\nrequire: [count(backd) > 0]\n")
    assert [d.message for d in found] == ["unknown set `backd`\nhelp: did you mean `backed`?"]


def test_other_yaml_is_left_alone(editor):
    text = "services:\n    web:   {image: x}\n"
    assert not any([editor.type("c.yaml", text), editor.format("c.yaml", text), editor.complete("c.yaml", text + "¦")])


@pytest.mark.parametrize(
    ("form", "old", "new", "offered", "withheld"),
    [
        ("yaml", "require:", "un¦\nrequire:", "units: ", "domains: "),
        ("yaml", "fact_checking", "¦", "memorization", "entailment"),
        ("yaml", "context, field", "¦, field", "finetuning", "window"),
        ("yaml", " trusted: true}", " ¦", "as_of: ", "field: "),
        ("yaml", "trusted: true", "trusted: ¦", "false", "docs"),
        ("yaml", "    domain: docs\n", "    ¦\n", "within: ", "evaluator: "),
        ("yaml", "domain: docs\n", "domain: d¦\n", "docs", "backed"),
        ("yaml", "{kind: entailment, joint: true}", "¦", "exact_match", "bm25"),
        ("yaml", "{kind: entailment, joint: true}", "{¦, kind: exact_match}", "ignore_case: ", "joint: "),
        ("yaml", "entailment, joint: true", "counterfactual_loss, method: ¦", "shapley", "copies"),
        ("yaml", "recency(half_life=9d)", "0.5 * b¦", "bm25", "coverage"),
        ("yaml", "half_life=9d)", "¦", "half_life=", "bm25"),
        ("yaml", "recency(half_life=9d)", "\n      - t¦", "tfidf", "docs"),
        ("yaml", "coverage(backed unless refuted) >= 0.8", "¦", "precision", "backed"),
        ("yaml", "refuted) >= 0.8", "¦", "refuted", "docs"),
        ("yaml", "require:", "waive:\n  short-u¦\nrequire:", "short-units: ", "syntax: "),
        ("attr", "require", "re¦\nrequire", "require ", "use_case "),
        ("attr", "fact_checking", "¦", "memorization", "entailment"),
        ("attr", 'context field "é😋" trusted', "¦", "external", "window"),
        ("attr", " trusted", " ¦", "where ", "field "),
        ("attr", "contradiction over docs", "¦", "exact_match", "bm25"),
        ("attr", "contradiction over docs", "contradiction over ¦", "docs", "backed"),
        ("attr", "contradiction over docs", "contradiction over docs ¦", "ranked by ", "over "),
        ("attr", "(joint = true) over docs", "(¦) over docs", "joint = ", "ignore_case = "),
        ("attr", "top 3", "top 3 ¦", "min ", "top "),
        ("attr", "recency(half_life=9d) top 3", "¦", "bm25", "docs"),
        ("attr", "refuted) >= 0.8", "¦", "refuted", "docs"),
    ],
)
def test_completion(editor, form, old, new, offered, withheld):
    texts = [item.text_edit.new_text for item in editor.complete(f"a.{form}", TEXTS[form].replace(old, new, 1))]
    assert offered in texts
    assert withheld not in texts


def test_a_completion_replaces_the_word_and_none_is_offered_in_a_comment(editor):
    text = YAML.replace("trusted", "tr¦ust")
    (item,) = [item for item in editor.complete("a.yaml", text) if item.label == "trusted"]
    assert applied(text.replace("¦", ""), item.text_edit) == YAML
    assert not editor.complete("a.yaml", YAML.replace("# 😋", "# ¦"))


@pytest.mark.parametrize("form", TEXTS)
@pytest.mark.parametrize(
    ("word", "says"),
    [
        ("fact_checking", "For fact checking."),
        ("trusted", "vouch"),
        ("context", "prompt"),
        ("entailment", "supports the claim"),
        ("joint", "those that do together"),
        ("half_life", "The default is `365d`."),
        ("coverage", "at least one source"),
        ("unless", "whose unit has no source"),
        ("refuted)", "contradiction"),
    ],
)
def test_hover(editor, form, word, says):
    found = editor.hover(f"a.{form}", TEXTS[form].replace(word, f"{word[:2]}¦{word[2:]}"))
    assert says in found.contents.value
    assert cut(TEXTS[form], found.range)[1] == word.strip(")")


@pytest.mark.parametrize("form", TEXTS)
def test_go_to_definition_also_in_a_base(editor, form):
    text, base = TEXTS[form], editor.file(f"whole.{form}").uri
    found = editor.define(f"whole.{form}", text.replace("(backed", "(¦backed"))
    assert (found.uri, cut(text, found.range)[:2]) == (base, [text.partition("backed")[0], "backed"])
    child = f"extends: whole.{form}\nattributions:\n  quoted: {{domain: docs, evaluator: exact_match}}\n"
    found = editor.define("child.yaml", child.replace("docs", "docs¦"))
    assert (found.uri, cut(text, found.range)[:2]) == (base, [text.partition("docs")[0], "docs"])
    write(editor.folder / f"whole.{form}", text)
    assert editor.define("child.yaml", child.replace("whole", "wh¦ole")).uri == base


@pytest.mark.parametrize("form", TEXTS)
def test_quick_fixes(editor, form):
    name, text = f"a.{form}", TEXTS[form].replace("\n", "\r\n")
    assert editor.quick_fixes(name, text.replace("(backed", "(baked")) == {"Change to `backed`": text}
    waived = editor.quick_fixes(name, text.replace("0.8", "1"))["Waive `perfect-coverage`, and give a reason"]
    assert "the text is empty" in editor.type(name, waived)[-1].message
    assert [d.severity for d in editor.type(name, waived.replace('""', "known"))] == [lsp.DiagnosticSeverity.Hint]


@pytest.mark.parametrize("require", ["", "require: [seconds < 9]\n", "require:\n- seconds < 9  # why\nname: a\n"])
def test_a_quick_fix_adds_the_missing_requirement(editor, require):
    text = f"""\
use_case: author_compensation
model: {{training: {{base: ./model, data: rows}}}}
domains: {{rows: {{kind: training, path: rows.jsonl}}}}
attributions: {{caused: {{domain: rows, evaluator: counterfactual_loss}}}}
{require}"""
    assert editor.type("a.yaml", editor.quick_fixes("a.yaml", text)["Require `instability(caused) <= 0.05`"]) == []


@pytest.mark.parametrize("form", TEXTS)
def test_formatting(editor, form):
    text = TEXTS[form].replace("\n", "\r\n")
    messy = text.replace(" >= ", ">=").replace("  # ", " # ")
    assert applied(messy, *editor.format(f"a.{form}", messy)) == text
    assert not editor.format(f"a.{form}", text)
    assert not editor.format(f"a.{form}", messy + "}")


@pytest.mark.parametrize("form", TEXTS)
def test_every_prefix_of_a_spec_is_answered(editor, form):
    text = TEXTS[form]
    for length in range(len(text) + 1):
        for item in editor.complete(f"a.{form}", text[:length] + "¦"):
            assert cut(text[:length], item.text_edit.range)[2] == ""
    assert editor.type(f"a.{form}", text) == []


def test_without_pygls_the_command_says_what_to_install(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    done = CliRunner().invoke(commands, ["lsp"])
    assert (done.exit_code, "pip install '.[lsp]'" in done.stderr) == (2, True)
