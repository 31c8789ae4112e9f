"""Inspects the user's records and sources, and maps their columns to the roles that a spec needs."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path

from attrspec.claims.citations.catalogue import Catalogue
from attrspec.claims.citations.references import listed_in_output
from attrspec.claims.citations.structured import has_structured_citations
from attrspec.data.chats import read_chat, reply_message
from attrspec.data.record_selection import record_rows
from attrspec.data.rows import Row
from attrspec.data.source_files import is_other_data
from attrspec.data.sources import Source, is_only_data, sources_in_files
from attrspec.data.tables.reading import is_table, read_table
from attrspec.data.traces.answers import SOURCES_FIELD
from attrspec.data.traces.layouts import Layout, all_layouts
from attrspec.data.training_rows import key_fields, other_fields_read, read_exchange
from attrspec.data.values import as_text, as_time, as_weight, parse_cell
from attrspec.diagnostics import format_names
from attrspec.errors import RunError
from attrspec.files.listing import list_files
from attrspec.files.opening import DataFile
from attrspec.init import columns
from attrspec.init.columns import ROLES, ColumnFinder
from attrspec.spec.model import PASSAGE_WORDS, Domain, Records, SourceFields
from attrspec.text.citation_markers import CitationLabel, markers_in

_ROWS_READ = 1_000
_DOCUMENTS_READ = 20
_OFTEN, _NEARLY_ALWAYS = 0.2, 0.8
"""The shares of outputs with a citation from which citations are tested, and from which they are required."""


class ColumnMapper:
    """Collects the column of each role. A `map_` method raises RunError if the user has to name a column."""

    def __init__(self, given: Mapping[str, str]) -> None:
        self.given = given
        """The user's `--field` options."""
        self.chosen: dict[str, str] = {}
        """The column of each role."""
        self.layout: Layout | None = None
        """The layout of the records, if they are traces."""
        self.has_unanswered_traces = False
        self.has_citations = False
        self.nearly_always_cites = False
        self.cites_by_number = False
        """Whether some output has a marker such as [1], without a reference list that explains it."""
        self.has_long_sources = False
        self._records: ColumnFinder | None = None
        self._sources: ColumnFinder | None = None
        self._citable_sources: list[Source] = []
        """The first sources, with their ids and fields but no text."""

    def map_records(self, path: str, has_model: bool, has_sources: bool) -> None:
        """Find the output, input and id. If a model can generate the outputs, a record needs only an input."""
        if "output" not in self.given and self._map_traces(path, needs_sources=not (has_model or has_sources)):
            return
        self._records = table = self._read_table(path, _files(path), ("output", "input") if has_model else ("output",))
        output = table.find("output", columns.is_output) if has_model else table.require("output", columns.is_output)
        if output is None:
            table.require("input", columns.is_input)
        elif "input" in self.given or not any(read_chat(row, output) for row in table.rows):
            table.find("input", columns.is_input)
        table.find("id", columns.is_unique_in(table.rows))

    def _map_traces(self, path: str, needs_sources: bool) -> bool:
        """Read the records as traces if they are in a known layout, and return whether they are."""
        files = _files(path)
        if not (layout := _detect_layout(files)):
            return False
        if layout.name == "chat":
            # A chat needs no layout unless its sources are among its messages. Without one, it keeps its whole prompt.
            rows = self._read_table(path, files, ("output",), layout.columns).rows
            if not needs_sources or ColumnFinder(rows, path, self.given, {}).find("context", columns.is_source_list):
                return False
        self.layout = layout
        self._records = table = ColumnFinder(_first_traces(files, layout), path, self.given, self.chosen)
        if layout.trace:
            # A span's own fields have names such as `context`. An API log's other fields are the user's columns.
            table.paths = ["input", "output", "time", SOURCES_FIELD]
        self.has_unanswered_traces = not all(row.has("output") for row in table.rows)
        self.chosen["output"] = "output"
        for role in self.given.keys() & {"id", "input"}:
            table.find(role, columns.is_input)
        return True

    def map_citations(self) -> None:
        """Detect citations in the outputs, and find the column that lists the source of each citation number."""
        table, output_column = self._records, self.chosen.get("output")
        assert table
        catalogue = Catalogue(self._citable_sources)
        outputs = [columns.output_text(row, output_column) for row in table.rows if output_column]
        citing = [(output, labels) for output in outputs if (labels := _citation_labels(output, catalogue))]
        replies = (
            reply_message(row, output_column, read_chat(row, output_column)) for row in table.rows if output_column
        )
        structured = sum(has_structured_citations(reply) for reply in replies if reply)
        share = max(len(citing), structured) / max(sum(map(bool, outputs)), 1)
        self.has_citations = share >= _OFTEN or bool(self.given.get("references"))
        self.nearly_always_cites = share >= _NEARLY_ALWAYS
        self.cites_by_number = any(
            (label.numbers or label.position is not None) and not listed_in_output(output)
            for output, labels in citing
            for label in labels
        )
        if self.has_citations and self._sources:
            table.find("references", columns.names_a_source(catalogue, table.rows))

    def map_context(self, required: bool) -> None:
        """Find the column with each record's own sources and, if these are objects, the field with their text."""
        table = self._records
        assert table
        try:
            field = (table.require if required else table.find)("context", columns.is_source_list)
        except RunError as error:
            message, help = error.message, error.help
            if self.layout and not any(row.has(SOURCES_FIELD) for row in table.rows):
                message = "no trace has retrieved documents, tool results or a prompt with context"
                help = self.layout.missing_sources
            raise RunError(error.place, message, f"{help}, or give `--sources PATH`") from None
        if not field:
            return
        filled = [row for row in table.rows if row.has(field)]
        if filled and all(columns.is_file_list(row, field) for row in filled):
            if required:
                help = "give the folder that contains them as `--sources PATH`"
                raise RunError(table.place, f"the column `{field}` has the names of files, not their texts", help)
            table.used.discard(self.chosen.pop("context"))
        objects = [
            Row(item, row.place)
            for row in filled
            for item in columns.cell_items(row, field)
            if isinstance(item, Mapping)
        ]
        # A single object with no text, such as a tool's result, is read whole. The sources of a trace have a `text`.
        is_whole = all(map(is_only_data, objects)) and all(
            isinstance(parse_cell(row.get(field)), Mapping) for row in filled
        )
        needs_text_field = self.given.get("context.text", not is_whole and field != SOURCES_FIELD)
        if objects and needs_text_field:
            ColumnFinder(objects, table.place, self.given, self.chosen).require("context.text", columns.is_text)

    def map_sources(self, path: str, is_training_data: bool) -> None:
        """Find the text and id of the sources. Training rows may have a prompt and completion, or a chat, instead."""
        files = _files(path)
        tables = [file for file in files if is_table(file)]
        documents = [file for file in files if not is_table(file)]
        # A few data or configuration files among many documents, such as `package.json`, are read as text.
        if len(documents) > len(tables) and "source.text" not in self.given:
            tables = [file for file in tables if not is_other_data(file, ["text"])]
        if tables:
            other_headers = tuple(key_fields(SourceFields())) if is_training_data else ()
            self._sources = table = self._read_table(path, tables, ("source.text",), other_headers)
            if "source.text" in self.given or not (is_training_data and all(map(read_exchange, table.rows))):
                text = table.require("source.text", columns.is_text)
                self.has_long_sources = any(len(str(row.get(text)).split()) > 2 * PASSAGE_WORDS for row in table.rows)
            else:
                table.used.update(other_headers, *map(other_fields_read, table.rows))
            if id := table.find("source.id", columns.is_unique_in(table.rows)):
                self._citable_sources = [Source(row.read(id, as_text), "", row) for row in table.rows if row.has(id)]
        else:
            domain = Domain(kind="external", path=path)
            rows = [source.row for source in sources_in_files(documents[:_DOCUMENTS_READ], domain, {})]
            self._sources = ColumnFinder(rows, path, self.given, self.chosen)
            self._sources.used |= {"id", "path", "text"}
        if not is_training_data:
            # A source's title is read as its outermost heading.
            self._sources.used.add("title")
        self.has_long_sources |= bool(documents)
        self._citable_sources += [Source(file.name, "", Row({}, "")) for file in documents]

    def map_dates(self) -> None:
        """Find the records' time and the sources' date. Either is useless without the other, so map both or none."""
        assert self._records and self._sources
        tables = {"time": self._records, "source.date": self._sources}
        is_date = columns.converts_with(as_time)
        paths = {role: table.find(role, is_date) for role, table in tables.items()}
        if self.given.keys() & tables.keys() and any(paths.values()):
            for role, table in tables.items():
                table.require(role, is_date)
        elif not all(path and all(row.has(path) for row in tables[role].rows) for role, path in paths.items()):
            for role, table in tables.items():
                table.used.discard(self.chosen.pop(role, ""))

    def map_authors_and_weights(self) -> None:
        assert self._sources
        self._sources.require("source.author", columns.is_source_list)
        if self._records:
            self._records.find("weight", columns.converts_with(as_weight))

    def map_expected_output(self) -> None:
        assert self._records
        self._records.find("expected", columns.is_text)

    def require_no_output(self) -> None:
        """Raise RunError if the records may already contain the outputs that the model is about to generate."""
        table = self._records
        assert table
        if any(row.has("output") for row in table.rows):
            message = "a run would treat the column `output` as the model's output"
            raise RunError(table.place, message, "rename or remove it")
        prose = [name for name in table.unused() if any(columns.is_prose(row, name) for row in table.rows)]
        if prose and "output" not in self.given:
            help = "say which with `--field output=COLUMN`, or have the model write them with `--field output=`"
            raise RunError(table.place, f"the model's output could be in {format_names(prose)}", help)

    def mark_used(self, source_column: str) -> None:
        """Record that the spec reads a column of the sources that has no role, as in a `where`."""
        if self._sources:
            self._sources.used.add(source_column)

    def unused_columns(self) -> list[tuple[str, list[str]]]:
        """Return the path of each table, with its columns that play no role."""
        tables = (None if self.layout else self._records, self._sources)
        return [(table.place, table.unused()) for table in tables if table]

    def _read_table(
        self, path: str, files: Sequence[DataFile], roles: Sequence[str], other_headers: Sequence[str] = ()
    ) -> ColumnFinder:
        """Read a table's first rows. Its header is the row that has a name of one of the roles, or another header."""
        given = [self.given[role] for role in roles if self.given.get(role)]
        headers = given or [*(name for role in roles for name in ROLES[role].header_names), *other_headers]
        try:
            rows = list(islice(_rows(files, headers), _ROWS_READ))
        except RunError as error:
            if not error.message.startswith("no field"):
                raise
            help = f"say which column contains {ROLES[roles[0]].description} with `--field {roles[0]}=COLUMN`"
            raise RunError(error.place, error.message, help) from None
        if not rows:
            raise RunError(path, "there are no rows to detect the columns from")
        return ColumnFinder(rows, path, self.given, self.chosen)


def _detect_layout(files: Sequence[DataFile]) -> Layout | None:
    """Return the first layout that one of the first rows is in, or None if the files are an ordinary table."""
    layouts = all_layouts().values()
    try:
        rows = list(islice(_rows(files, ["output", *(name for each in layouts for name in each.columns)]), _ROWS_READ))
    except RunError:  # Reading the files as an ordinary table reports the fault.
        return None
    return next((layout for layout in layouts if any(map(layout.matches, rows))), None)


def _first_traces(files: Sequence[DataFile], layout: Layout) -> list[Row]:
    """Return the rows of the first records. Raise RunError if none of them has an answer."""
    settings = Records.model_validate({"layout": layout.name})
    rows = list(islice(record_rows(settings, _rows(files, layout.columns), Counter(), in_memory=False), _ROWS_READ))
    if not any(row.has("output") for row in rows):
        help = "export the traces with the content of their messages, which some tools record only on request"
        raise RunError(str(files[0].path), f"this is in the layout `{layout.name}`, but no trace has an answer", help)
    return rows


def _rows(files: Sequence[DataFile], key_fields: Sequence[str]) -> Iterator[Row]:
    return chain.from_iterable(read_table(file, key_fields) for file in files)


def _citation_labels(output: str, catalogue: Catalogue) -> list[CitationLabel]:
    """Return the labels of an output's citations. A link within a sentence is one only if it leads to a source."""
    return [
        label
        for marker in markers_in(output, catalogue)
        for label in marker.labels
        if not marker.words or label.url in catalogue
    ]


def _files(path: str) -> list[DataFile]:
    if files := list_files(Path(), path, None, None).files:
        return files
    raise RunError(path, "there is no file to read here")
