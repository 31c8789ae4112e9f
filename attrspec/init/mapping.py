"""What the user's records and sources hold, and under which names."""

from collections.abc import Mapping, Sequence
from itertools import chain, islice
from pathlib import Path

from attrspec.claims.citations.catalogue import Catalogue
from attrspec.claims.citations.references import in_output
from attrspec.data.chats import read_chat
from attrspec.data.rows import Row
from attrspec.data.sources import PASSAGE_WORDS, Source, sources_in_files
from attrspec.data.tables.reading import is_table, read_table
from attrspec.data.training_rows import exchange_in
from attrspec.data.values import as_text, as_time, as_weight
from attrspec.diagnostics import listed
from attrspec.errors import RunError
from attrspec.files.data_file import DataFile, list_files
from attrspec.init import cells
from attrspec.init.columns import Columns
from attrspec.init.roles import ROLES
from attrspec.spec.model import Domain
from attrspec.text.citation_markers import CitationLabel, markers_in

_ROWS_READ = 1_000
_DOCUMENTS_READ = 20
_ONE_IN = 5
"""A bot cites if at least one in this many of its outputs has a marker."""


class Mapper:
    """Each method adds to `chosen`, or raises RunError with a question."""

    def __init__(self, given: Mapping[str, str]) -> None:
        self.given = given
        self.chosen: dict[str, str] = {}
        """The column of each role."""
        self.cites = False
        """Whether outputs have citations."""
        self.numbers = False
        """Whether some are numbers that the output does not explain."""
        self.long = False
        """Whether sources are documents, or as long as such."""
        self._records: Columns | None = None
        self._sources: Columns | None = None
        self._given_sources: list[Source] = []
        """The first of them, of which only the ids and fields are of use."""

    def records(self, path: str, writes: bool) -> None:
        """With a model that `writes`, a record needs only an input."""
        roles = ("output", "input") if writes else ("output",)
        self._records = columns = self._columns(path, _files(path), roles)
        output = columns.find("output", cells.is_output) if writes else columns.need("output", cells.is_output)
        if output is None:
            columns.need("input", cells.is_input)
        elif "input" in self.given or not any(read_chat(row, output) for row in columns.rows):
            columns.find("input", cells.is_input)
        columns.find("id", cells.unique_in(columns.rows))

    def citations(self) -> None:
        """With the sources' names, and the column that says which of them each number stands for."""
        columns, output = self._records, self.chosen.get("output")
        assert columns
        catalogue = Catalogue(self._given_sources)
        replies = [cells.reply(row, output) for row in columns.rows if output]
        cited = [(own, labels) for own in replies if (labels := _labels_in(own, catalogue))]
        self.cites = _ONE_IN * len(cited) >= len(columns.rows) or bool(self.given.get("references"))
        self.numbers = any(label.numbers and not in_output(own) for own, labels in cited for label in labels)
        if self.cites and self._sources:
            columns.find("references", cells.names_some(catalogue, columns.rows))

    def context(self, needed: bool) -> None:
        columns = self._records
        assert columns
        try:
            field = (columns.need if needed else columns.find)("context", cells.are_sources)
        except RunError as error:
            raise RunError(error.place, error.message, f"{error.help}, or give `--sources PATH`") from None
        filled = [row for row in columns.rows if field and row.has(field)]
        if field and filled and all(cells.are_files(row, field) for row in filled):
            if needed:
                help = "give the folder that holds them as `--sources PATH`"
                raise RunError(columns.place, f"the column `{field}` has the names of files, not their texts", help)
            columns.used.discard(self.chosen.pop("context"))
        items = [
            Row(own, row.place)
            for row in columns.rows
            if field
            for own in cells.items(row, field)
            if cells.is_object(own)
        ]
        if items:
            Columns(items, columns.place, self.given, self.chosen).need("context.text", cells.is_text)

    def sources(self, path: str, trained_on: bool) -> None:
        files = _files(path)
        tables, documents = ([file for file in files if is_table(file) is kind] for kind in (True, False))
        if tables:
            self._sources = columns = self._columns(path, tables, ("source.text",), ("prompt", "messages") * trained_on)
            if "source.text" in self.given or not (trained_on and all(map(exchange_in, columns.rows))):
                text = columns.need("source.text", cells.is_text)
                self.long = any(len(str(row.get(text)).split()) > 2 * PASSAGE_WORDS for row in columns.rows)
            else:
                columns.used |= {"prompt", "completion", "messages"}
            id = columns.find("source.id", cells.unique_in(columns.rows))
            self._given_sources = [Source(row.read(id, as_text), "", row) for row in columns.rows if id and row.has(id)]
        else:
            domain = Domain(kind="external", path=path)
            rows = [source.row for source in sources_in_files(documents[:_DOCUMENTS_READ], domain, {})]
            self._sources = Columns(rows, path, self.given, self.chosen)
            self._sources.used |= {"id", "path", "text"}
        self.long |= bool(documents)
        self._given_sources += [Source(file.name, "", Row({}, "")) for file in documents]

    def dates(self) -> None:
        """One side's dates are of no use without the other's."""
        assert self._records and self._sources
        sides = {"time": self._records, "source.date": self._sources}
        dated = cells.reads_as(as_time)
        found = {role: columns.find(role, dated) for role, columns in sides.items()}
        if self.given.keys() & sides.keys() and any(found.values()):
            found = {role: columns.need(role, dated) for role, columns in sides.items()}
        elif not all(path and all(row.has(path) for row in sides[role].rows) for role, path in found.items()):
            for role, columns in sides.items():
                columns.used.discard(self.chosen.pop(role, ""))

    def authors(self) -> None:
        assert self._sources
        self._sources.need("source.author", cells.are_sources)
        if self._records:
            self._records.find("weight", cells.reads_as(as_weight))

    def expected(self) -> None:
        assert self._records
        self._records.find("expected", cells.is_text)

    def require_no_output(self) -> None:
        """Before a model is left to write them."""
        columns = self._records
        assert columns
        if any(row.has("output") for row in columns.rows):
            raise RunError(columns.place, "a run would take the column `output` for the model's", "rename or remove it")
        prose = [name for name in columns.unused() if any(cells.is_prose(row, name) for row in columns.rows)]
        if prose and "output" not in self.given:
            help = "say which with `--field output=COLUMN`, or have the model write them with `--field output=`"
            raise RunError(columns.place, f"the model's output could be in {listed(prose)}", help)

    def unused(self) -> list[tuple[str, list[str]]]:
        """For each table, the columns that play no role."""
        return [(own.place, own.unused()) for own in (self._records, self._sources) if own]

    def _columns(self, path: str, files: Sequence[DataFile], roles: Sequence[str], more: Sequence[str] = ()) -> Columns:
        """A table needs one of the `roles`. Their names tell where its header is."""
        given = [self.given[role] for role in roles if self.given.get(role)]
        wanted = given or [*(name for role in roles for name in ROLES[role].spellings), *more]
        try:
            rows = list(islice(chain.from_iterable(read_table(file, wanted) for file in files), _ROWS_READ))
        except RunError as error:
            if not error.message.startswith("no field"):
                raise
            help = f"say which column holds {ROLES[roles[0]].holds} with `--field {roles[0]}=COLUMN`"
            raise RunError(error.place, error.message, help) from None
        if not rows:
            raise RunError(path, "there are no rows to learn the columns from")
        return Columns(rows, path, self.given, self.chosen)


def _labels_in(output: str, catalogue: Catalogue) -> list[CitationLabel]:
    """A link within a sentence cites nothing unless it is to a source."""
    return [
        label
        for own in markers_in(output, catalogue)
        for label in own.labels
        if not own.words or label.url in catalogue
    ]


def _files(path: str) -> list[DataFile]:
    if files := list_files(Path(), path, None, None).files:
        return files
    raise RunError(path, "there is no file to read here")
