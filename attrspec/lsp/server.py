"""Speaks the Language Server Protocol."""

import gc
import os
from importlib.metadata import version
from pathlib import Path

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from attrspec.diagnostics import Diagnostic, Level
from attrspec.errors import RunError, SpecError
from attrspec.lsp.cursor import Cursor, cursor_at
from attrspec.lsp.terms import Term, terms
from attrspec.lsp.texts import Texts
from attrspec.rules.mends import mends
from attrspec.spec.vocabulary import parts
from attrspec.syntax.edits import Edit, line_start
from attrspec.syntax.files import parse_document
from attrspec.syntax.format import formatted, holds_expression
from attrspec.syntax.grammar import parse
from attrspec.syntax.rewriting import line_ending
from attrspec.syntax.tree import Document, SpecFile

_SEVERITIES = {
    Level.ERROR: lsp.DiagnosticSeverity.Error,
    Level.WARNING: lsp.DiagnosticSeverity.Warning,
    Level.WAIVED: lsp.DiagnosticSeverity.Hint,
}
_KINDS = {
    "key": lsp.CompletionItemKind.Property,
    "value": lsp.CompletionItemKind.EnumMember,
    "function": lsp.CompletionItemKind.Function,
    "name": lsp.CompletionItemKind.Variable,
}
_NAME_FILES = ("extends", "use_case", "path")


class SpecLanguageServer(LanguageServer):
    def __init__(self) -> None:
        # pygls would count a form feed or U+2028 as a line break when it applied a part of a text.
        super().__init__("attrspec", version("attrspec"), lsp.TextDocumentSyncKind.Full)
        self.texts = Texts()
        self.found: dict[str, list[Diagnostic]] = {}

    def path(self, uri: str) -> Path:
        return Path(self.workspace.get_text_document(uri).path)

    def document(self, uri: str) -> Document:
        return self.texts.read(self.path(uri))

    def publish(self, uri: str) -> None:
        self.found[uri] = self.texts.diagnostics(self.path(uri))
        document = self.document(uri)
        shown = [self.shown(found, document) for found in self.found[uri]]
        number = self.workspace.get_text_document(uri).version
        self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, shown, number))

    def publish_readers(self, changed: str) -> None:
        """Review again the other open files that depend on this one, or that it depends on."""
        real = os.path.realpath(self.path(changed))
        for uri in list(self.found):
            other = os.path.realpath(self.path(uri))
            related = real in self.texts.reads.get(other, ()) or other in self.texts.reads.get(real, ())
            if uri != changed and related:
                self.publish(uri)

    def shown(self, found: Diagnostic, document: Document) -> lsp.Diagnostic:
        """A fault in another file is shown where the document names that file."""
        line, column = (found.line or 1) - 1, (found.column or 1) - 1
        units = self.workspace.position_codec.client_num_units
        place = lsp.Range(*(lsp.Position(line, units(found.excerpt[:end])) for end in (column, column + found.width)))
        shown = lsp.Diagnostic(place, found.text, _SEVERITIES[found.level], found.rule, source="attrspec")
        if found.file and found.file != str(document.file.path):
            link = (document.entries.get("extends") or document.entries.get("use_case") or document.root).span
            there = lsp.Location(_uri(Path(found.file)), place)
            shown.range = self.range(document.file, link.start, link.end)
            shown.message = f"{Path(found.file).name}:{found.line}: {found.text}"
            shown.related_information = [lsp.DiagnosticRelatedInformation(there, found.message)]
        return shown

    def range(self, file: SpecFile, start: int, end: int) -> lsp.Range:
        units = self.workspace.position_codec.client_num_units
        heads = (file.text[:start], file.text[:end])
        return lsp.Range(*(lsp.Position(head.count("\n"), units(head.rpartition("\n")[2])) for head in heads))

    def text_edit(self, uri: str, file: SpecFile, edit: Edit) -> lsp.TextEdit:
        ending = line_ending(self.workspace.get_text_document(uri).source)
        return lsp.TextEdit(self.range(file, edit.start, edit.end), edit.text.replace("\n", ending))

    def cursor(self, uri: str, position: lsp.Position) -> Cursor | None:
        """Its word is the whole key or value, unless that is an expression."""
        file = self.document(uri).file
        if not self.texts.may_be_spec(file.path):
            return None
        lines = [f"{line}\n" for line in file.text.split("\n")]
        at = self.workspace.position_codec.position_from_client_units(lines, position)
        offset = line_start(file.text, at.line + 1) + min(at.character, len(lines[at.line]) - 1)
        cursor = cursor_at(file, offset, self.texts.read, self.texts.boundary(file.path))
        if not cursor or (holds_expression(cursor.path) and not cursor.in_key):
            return cursor
        whole = file.text.endswith(cursor.before, 0, cursor.start) and file.text.startswith(cursor.after, cursor.end)
        start, end = cursor.start - len(cursor.before), cursor.end + len(cursor.after)
        return cursor._replace(start=start, end=end) if whole and "\n" not in file.text[start:end] else None


server = SpecLanguageServer()


@server.feature(lsp.INITIALIZED)
def _start(ls: SpecLanguageServer, _: lsp.InitializedParams) -> None:
    uris = [folder.uri for folder in ls.workspace.folders.values()] or [ls.workspace.root_uri]
    ls.texts.folders = [Path(path) for uri in uris if uri and (path := to_fs_path(uri))]
    # What is built on first use, so that the first edit is as quick as the next.
    parse("1", "expression"), parse("a 1", "statement"), parts()
    parse_document(SpecFile(Path("spec.yaml"), ""))
    # A rare search of all objects for cycles would hold one edit up. So search often, and only the new ones.
    gc.freeze()
    gc.set_threshold(2_000)


@server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
@server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
def _change(ls: SpecLanguageServer, params: lsp.DidOpenTextDocumentParams | lsp.DidChangeTextDocumentParams) -> None:
    uri = params.text_document.uri
    ls.texts.unsaved[os.path.realpath(ls.path(uri))] = ls.workspace.get_text_document(uri).source
    ls.publish(uri)
    ls.publish_readers(uri)


@server.feature(lsp.TEXT_DOCUMENT_DID_SAVE)
@server.feature(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def _save(ls: SpecLanguageServer, _: object) -> None:
    ls.texts.forget_saved()
    for uri in list(ls.found):
        ls.publish(uri)


@server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
def _close(ls: SpecLanguageServer, params: lsp.DidCloseTextDocumentParams) -> None:
    uri = params.text_document.uri
    ls.found.pop(uri, None)
    ls.texts.close(ls.path(uri))
    ls.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, []))
    ls.publish_readers(uri)


@server.feature(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(trigger_characters=["(", "{"]))
def _complete(ls: SpecLanguageServer, params: lsp.CompletionParams) -> list[lsp.CompletionItem]:
    cursor = ls.cursor(params.text_document.uri, params.position)
    if cursor is None:
        return []
    place = ls.range(cursor.file, cursor.start, cursor.end)
    is_last = cursor.file.text[cursor.end :].lstrip(" ")[:1] in ("", "\n", "#", ",", ")", "}")
    return [
        lsp.CompletionItem(
            term.name,
            kind=_KINDS[term.kind],
            documentation=_markdown(term),
            text_edit=lsp.TextEdit(place, term.name + term.follows * is_last),
        )
        for term in terms(cursor)
    ]


@server.feature(lsp.TEXT_DOCUMENT_HOVER)
def _hover(ls: SpecLanguageServer, params: lsp.HoverParams) -> lsp.Hover | None:
    cursor = ls.cursor(params.text_document.uri, params.position)
    term = cursor and _term_at(cursor)
    return lsp.Hover(_markdown(term), ls.range(cursor.file, cursor.start, cursor.end)) if cursor and term else None


@server.feature(lsp.TEXT_DOCUMENT_DEFINITION)
def _define(ls: SpecLanguageServer, params: lsp.DefinitionParams) -> lsp.Location | None:
    cursor = ls.cursor(params.text_document.uri, params.position)
    if cursor is None:
        return None
    if (term := _term_at(cursor)) and (key := term.defined):
        return lsp.Location(_uri(key.file.path), ls.range(key.file, key.start, key.end))
    file = cursor.file.path.parent / cursor.word
    names_file = not cursor.in_key and cursor.path[-1] in _NAME_FILES
    if names_file and ls.texts.boundary(cursor.file.path).contains(file) and os.path.isfile(file):  # noqa: PTH113, which never raises
        return lsp.Location(_uri(file), ls.range(cursor.file, 0, 0))
    return None


@server.feature(lsp.TEXT_DOCUMENT_CODE_ACTION, lsp.CodeActionOptions([lsp.CodeActionKind.QuickFix]))
def _mend(ls: SpecLanguageServer, params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
    uri, lines = params.text_document.uri, range(params.range.start.line + 1, params.range.end.line + 2)
    document = ls.document(uri)
    return [
        lsp.CodeAction(
            mend.title,
            lsp.CodeActionKind.QuickFix,
            [ls.shown(found, document)],
            is_preferred=mend.safe,
            edit=lsp.WorkspaceEdit({uri: [ls.text_edit(uri, document.file, mend.edit)]}),
        )
        for found in ls.found.get(uri, [])
        if found.file == str(document.file.path) and found.line in lines
        for mend in mends(found, document)
    ]


@server.feature(lsp.TEXT_DOCUMENT_FORMATTING)
def _format(ls: SpecLanguageServer, params: lsp.DocumentFormattingParams) -> list[lsp.TextEdit]:
    """Text that cannot be parsed has its diagnostics, and is left as it is."""
    uri = params.text_document.uri
    document = ls.document(uri)
    file = document.file
    try:
        if os.path.realpath(file.path) in ls.texts.specs and (text := formatted(document)) != file.text:
            return [ls.text_edit(uri, file, Edit(0, len(file.text), text))]
    except SpecError:
        pass
    except RunError as error:
        ls.window_show_message(lsp.ShowMessageParams(lsp.MessageType.Warning, str(error)))
    return []


def _term_at(cursor: Cursor) -> Term | None:
    return next((term for term in terms(cursor) if cursor.word in (term.name, term.name.partition(" ")[0])), None)


def _markdown(term: Term) -> lsp.MarkupContent:
    return lsp.MarkupContent(lsp.MarkupKind.Markdown, term.meaning)


def _uri(path: Path) -> str:
    return Path(os.path.abspath(path)).as_uri()  # noqa: PTH100, as the editor knows a file by its link
