"""The language server: tracks the open files, and answers the requests of the Language Server Protocol."""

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
from attrspec.lsp.terms import Term, terms_at
from attrspec.rules import run_rules
from attrspec.rules.fixes import propose_fixes
from attrspec.spec.json_schema import class_schemas
from attrspec.spec.loading import load_draft
from attrspec.spec.resolution import resolve
from attrspec.syntax.boundary import Boundary
from attrspec.syntax.discovery import (
    TOP_LEVEL_KEYS,
    extends_chain,
    find_specs,
    is_complete_spec,
    is_spec,
    top_level_keys,
)
from attrspec.syntax.edits import Edit, line_start
from attrspec.syntax.files import decode_document, line_ending, parse_document, read_document
from attrspec.syntax.format import format_document, is_expression_path
from attrspec.syntax.grammar import parse
from attrspec.syntax.tree import Document, SpecFile

_SEVERITIES = {
    Level.ERROR: lsp.DiagnosticSeverity.Error,
    Level.WARNING: lsp.DiagnosticSeverity.Warning,
    Level.WAIVED: lsp.DiagnosticSeverity.Hint,
}
_COMPLETION_KINDS = {
    "key": lsp.CompletionItemKind.Property,
    "value": lsp.CompletionItemKind.EnumMember,
    "function": lsp.CompletionItemKind.Function,
    "name": lsp.CompletionItemKind.Variable,
}
_PATH_KEYS = ("extends", "use_case", "path")


class OpenFiles:
    """The files that the editor has open, with their unsaved text. Every key is a real path."""

    def __init__(self) -> None:
        self.folders: list[Path] = []
        """Where to look for the specs that extend a base."""
        self.allow_paths: tuple[Path, ...] = ()
        self.unsaved: dict[str, str] = {}
        self.specs: set[str] = set()
        """The open files that were recognised as specs. A file stays one until it is closed, whatever is typed."""
        self.dependencies: dict[str, set[str]] = {}
        """For each open file, the files that were read when it was last checked."""
        self._saved_bases: dict[str, list[str]] | None = None

    def read(self, path: Path) -> Document:
        text = self.unsaved.get(os.path.realpath(path))
        return read_document(path) if text is None else decode_document(path, text.encode("utf-8-sig", "replace"))

    def boundary(self, path: Path) -> Boundary:
        return Boundary.around(path, self.allow_paths)

    def close(self, path: Path) -> None:
        real = os.path.realpath(path)
        self.unsaved.pop(real, None)
        self.dependencies.pop(real, None)
        self.specs.discard(real)

    def forget_saved(self) -> None:
        self._saved_bases = None

    def may_be_spec(self, path: Path) -> bool:
        """Return whether the file is a spec, or is still too short to tell."""
        return os.path.realpath(path) in self.specs or top_level_keys(self.read(path)) <= TOP_LEVEL_KEYS

    def diagnostics(self, path: Path) -> list[Diagnostic]:
        """Return a spec's diagnostics. For a base, check the specs that extend it, and keep what points into it."""
        real = os.path.realpath(path)
        dependencies = self.dependencies[real] = {real}

        def read(file: Path) -> Document:
            dependencies.add(os.path.realpath(file))
            return self.read(file)

        chain = extends_chain(self.read(path), read, self.allow_paths)
        if is_spec(chain):
            self.specs.add(real)
        may_be_base = (
            chain[0].entries
            and not is_complete_spec(chain)
            and (real in self.specs or top_level_keys(chain[0]) <= TOP_LEVEL_KEYS)
        )
        if may_be_base and (children := self._specs_extending(real)):
            self.specs.add(real)
            checks = (run_rules(*resolve(load_draft(child, read, self.allow_paths))) for child in children)
            in_base = (item for check in checks for item in check if os.path.realpath(item.file or "") == real)
            return list(dict.fromkeys(diagnostic._replace(file=str(path)) for diagnostic in in_base))
        return run_rules(*resolve(load_draft(chain[0], read, self.allow_paths))) if real in self.specs else []

    def _specs_extending(self, base: str) -> list[Path]:
        """Return the complete specs, open or saved, that extend the base."""
        if self._saved_bases is None:
            specs = find_specs(self.folders, self.allow_paths).specs
            self._saved_bases = {os.path.realpath(spec): self._bases(spec) for spec in specs}
        saved = {spec for spec, bases in self._saved_bases.items() if base in bases}
        return [Path(spec) for spec in sorted(saved | self.specs) if base in self._bases(Path(spec))]

    def _bases(self, spec: Path) -> list[str]:
        try:
            chain = extends_chain(self.read(spec), self.read, self.allow_paths)
        except OSError:
            return []
        return [os.path.realpath(document.file.path) for document in chain[1:]] if is_complete_spec(chain) else []


class SpecLanguageServer(LanguageServer):
    def __init__(self) -> None:
        # pygls counts a form feed or U+2028 as a line break in an incremental update, so sync whole texts.
        super().__init__("attrspec", version("attrspec"), lsp.TextDocumentSyncKind.Full)
        self.files = OpenFiles()
        self.diagnostics: dict[str, list[Diagnostic]] = {}

    def path(self, uri: str) -> Path:
        return Path(self.workspace.get_text_document(uri).path)

    def document(self, uri: str) -> Document:
        return self.files.read(self.path(uri))

    def publish(self, uri: str) -> None:
        self.diagnostics[uri] = self.files.diagnostics(self.path(uri))
        document = self.document(uri)
        converted = [self.to_lsp(diagnostic, document) for diagnostic in self.diagnostics[uri]]
        text_version = self.workspace.get_text_document(uri).version
        self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, converted, text_version))

    def publish_related(self, changed: str) -> None:
        """Recheck the other open files that depend on the changed one, or that it depends on."""
        changed_path, dependencies = os.path.realpath(self.path(changed)), self.files.dependencies
        for uri in list(self.diagnostics):
            path = os.path.realpath(self.path(uri))
            related = changed_path in dependencies.get(path, ()) or path in dependencies.get(changed_path, ())
            if uri != changed and related:
                self.publish(uri)

    def to_lsp(self, diagnostic: Diagnostic, document: Document) -> lsp.Diagnostic:
        """Convert a diagnostic. One in another file is shown at the `extends` or `use_case` that leads there."""
        line, column = (diagnostic.line or 1) - 1, (diagnostic.column or 1) - 1
        units = self.workspace.position_codec.client_num_units
        heads = (diagnostic.excerpt[:column], diagnostic.excerpt[: column + diagnostic.width])
        place = lsp.Range(*(lsp.Position(line, units(head)) for head in heads))
        result = lsp.Diagnostic(place, diagnostic.text, _SEVERITIES[diagnostic.level], diagnostic.rule)
        result.source = "attrspec"
        if diagnostic.file and diagnostic.file != str(document.file.path):
            link = (document.entries.get("extends") or document.entries.get("use_case") or document.root).span
            origin = lsp.Location(_uri(Path(diagnostic.file)), place)
            result.range = self.range(document.file, link.start, link.end)
            result.message = f"{Path(diagnostic.file).name}:{diagnostic.line}: {diagnostic.text}"
            result.related_information = [lsp.DiagnosticRelatedInformation(origin, diagnostic.message)]
        return result

    def range(self, file: SpecFile, start: int, end: int) -> lsp.Range:
        units = self.workspace.position_codec.client_num_units
        heads = (file.text[:start], file.text[:end])
        return lsp.Range(*(lsp.Position(head.count("\n"), units(head.rpartition("\n")[2])) for head in heads))

    def text_edit(self, uri: str, file: SpecFile, edit: Edit) -> lsp.TextEdit:
        ending = line_ending(self.workspace.get_text_document(uri).source)
        return lsp.TextEdit(self.range(file, edit.start, edit.end), edit.text.replace("\n", ending))

    def cursor(self, uri: str, position: lsp.Position) -> Cursor | None:
        """Return the cursor at a position. Its word is the whole key or value, except inside an expression."""
        file = self.document(uri).file
        if not self.files.may_be_spec(file.path):
            return None
        lines = [f"{line}\n" for line in file.text.split("\n")]
        point = self.workspace.position_codec.position_from_client_units(lines, position)
        offset = line_start(file.text, point.line + 1) + min(point.character, len(lines[point.line]) - 1)
        cursor = cursor_at(file, offset, self.files.read, self.files.boundary(file.path))
        if not cursor or (is_expression_path(cursor.path) and not cursor.in_key):
            return cursor
        verbatim = file.text.endswith(cursor.before, 0, cursor.start) and file.text.startswith(cursor.after, cursor.end)
        start, end = cursor.start - len(cursor.before), cursor.end + len(cursor.after)
        return cursor._replace(start=start, end=end) if verbatim and "\n" not in file.text[start:end] else None


server = SpecLanguageServer()


@server.feature(lsp.INITIALIZED)
def _start(ls: SpecLanguageServer, _: lsp.InitializedParams) -> None:
    uris = [folder.uri for folder in ls.workspace.folders.values()] or [ls.workspace.root_uri]
    ls.files.folders = [Path(path) for uri in uris if uri and (path := to_fs_path(uri))]
    # Build the lazy parsers and tables now, so that the first edit is as fast as later ones.
    parse("1", "expression"), parse("a 1", "statement"), class_schemas()
    parse_document(SpecFile(Path("spec.yaml"), ""))
    # A full garbage collection would stall an edit, so collect often, and only objects created from here on.
    gc.freeze()
    gc.set_threshold(2_000)


@server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
@server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
def _change(ls: SpecLanguageServer, params: lsp.DidOpenTextDocumentParams | lsp.DidChangeTextDocumentParams) -> None:
    uri = params.text_document.uri
    ls.files.unsaved[os.path.realpath(ls.path(uri))] = ls.workspace.get_text_document(uri).source
    ls.publish(uri)
    ls.publish_related(uri)


@server.feature(lsp.TEXT_DOCUMENT_DID_SAVE)
@server.feature(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def _save(ls: SpecLanguageServer, _: object) -> None:
    ls.files.forget_saved()
    for uri in list(ls.diagnostics):
        ls.publish(uri)


@server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
def _close(ls: SpecLanguageServer, params: lsp.DidCloseTextDocumentParams) -> None:
    uri = params.text_document.uri
    ls.diagnostics.pop(uri, None)
    ls.files.close(ls.path(uri))
    ls.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, []))
    ls.publish_related(uri)


@server.feature(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(trigger_characters=["(", "{"]))
def _complete(ls: SpecLanguageServer, params: lsp.CompletionParams) -> list[lsp.CompletionItem]:
    cursor = ls.cursor(params.text_document.uri, params.position)
    if cursor is None:
        return []
    place = ls.range(cursor.file, cursor.start, cursor.end)
    ends_item = cursor.file.text[cursor.end :].lstrip(" ")[:1] in ("", "\n", "#", ",", ")", "}")
    return [
        lsp.CompletionItem(
            term.name,
            kind=_COMPLETION_KINDS[term.kind],
            documentation=_markdown(term),
            text_edit=lsp.TextEdit(place, term.name + term.suffix if ends_item else term.name),
        )
        for term in terms_at(cursor)
    ]


@server.feature(lsp.TEXT_DOCUMENT_HOVER)
def _hover(ls: SpecLanguageServer, params: lsp.HoverParams) -> lsp.Hover | None:
    cursor = ls.cursor(params.text_document.uri, params.position)
    term = cursor and _term_at(cursor)
    return lsp.Hover(_markdown(term), ls.range(cursor.file, cursor.start, cursor.end)) if cursor and term else None


@server.feature(lsp.TEXT_DOCUMENT_DEFINITION)
def _go_to_definition(ls: SpecLanguageServer, params: lsp.DefinitionParams) -> lsp.Location | None:
    cursor = ls.cursor(params.text_document.uri, params.position)
    if cursor is None:
        return None
    if (term := _term_at(cursor)) and (key := term.definition):
        return lsp.Location(_uri(key.file.path), ls.range(key.file, key.start, key.end))
    file = cursor.file.path.parent / cursor.word
    names_file = not cursor.in_key and cursor.path[-1] in _PATH_KEYS
    if names_file and ls.files.boundary(cursor.file.path).contains(file) and os.path.isfile(file):  # noqa: PTH113, which never raises
        return lsp.Location(_uri(file), ls.range(cursor.file, 0, 0))
    return None


@server.feature(lsp.TEXT_DOCUMENT_CODE_ACTION, lsp.CodeActionOptions([lsp.CodeActionKind.QuickFix]))
def _quick_fixes(ls: SpecLanguageServer, params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
    uri, lines = params.text_document.uri, range(params.range.start.line + 1, params.range.end.line + 2)
    document = ls.document(uri)
    return [
        lsp.CodeAction(
            fix.title,
            lsp.CodeActionKind.QuickFix,
            [ls.to_lsp(diagnostic, document)],
            is_preferred=fix.safe,
            edit=lsp.WorkspaceEdit({uri: [ls.text_edit(uri, document.file, fix.edit)]}),
        )
        for diagnostic in ls.diagnostics.get(uri, [])
        if diagnostic.file == str(document.file.path) and diagnostic.line in lines
        for fix in propose_fixes(diagnostic, document)
    ]


@server.feature(lsp.TEXT_DOCUMENT_FORMATTING)
def _format(ls: SpecLanguageServer, params: lsp.DocumentFormattingParams) -> list[lsp.TextEdit]:
    """Format a spec. One that does not parse is left alone, because its diagnostics already say why."""
    uri = params.text_document.uri
    document = ls.document(uri)
    file = document.file
    try:
        if os.path.realpath(file.path) in ls.files.specs and (text := format_document(document)) != file.text:
            return [ls.text_edit(uri, file, Edit(0, len(file.text), text))]
    except SpecError:
        pass
    except RunError as error:
        ls.window_show_message(lsp.ShowMessageParams(lsp.MessageType.Warning, str(error)))
    return []


def _term_at(cursor: Cursor) -> Term | None:
    return next((term for term in terms_at(cursor) if cursor.word in (term.name, term.name.partition(" ")[0])), None)


def _markdown(term: Term) -> lsp.MarkupContent:
    return lsp.MarkupContent(lsp.MarkupKind.Markdown, term.markdown)


def _uri(path: Path) -> str:
    return Path(os.path.abspath(path)).as_uri()  # noqa: PTH100, as the editor knows a file by its link
