"""Makes records of rows as a spec's `records` says: by its `layout`, then `group_by`, then `where`."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from attrspec.data.corpus import Corpus
from attrspec.data.formulas import FormulaEvaluator
from attrspec.data.records import Record, read_records
from attrspec.data.rows import Row
from attrspec.data.sources import Source
from attrspec.data.traces.answers import trace_row
from attrspec.data.traces.layouts import Layout, all_layouts
from attrspec.data.values import as_flag, as_text, is_blank, parse_cell
from attrspec.diagnostics import format_names
from attrspec.errors import RunError
from attrspec.files.limits import too_deep
from attrspec.spec.model import Records, Spec
from attrspec.store.spool import Spool, lossless_spool
from attrspec.syntax.expressions import parse_expression

_IDS_SHOWN = 5


class RecordSelection:
    """Reads records from rows, and describes in its `notes` how the last complete reading narrowed them."""

    def __init__(self, spec: Spec, is_request: bool) -> None:
        self._spec, self._is_request = spec, is_request
        self._settings = spec.records or Records()
        self.notes: list[str] = []

    def records(self, rows: Iterable[Row]) -> Iterator[Record]:
        """Yield the records. Raise RunError if `where` leaves out all of them."""
        counts, where = Counter[str](), self._settings.where
        record_filter = _Filter(where) if where else None
        keeps = record_filter.keeps if record_filter else None
        rows = record_rows(self._settings, rows, counts, in_memory=self._is_request)
        yield from read_records(self._spec, rows, keeps, is_whole=not self._is_request)
        notes = []
        if counts["rows"] > counts["groups"]:
            notes.append(f"records made by grouping {counts['rows']:,} rows: {counts['groups']:,}")
        if counts["no text"]:
            notes.append(f"sources whose text is not in the trace, and which support nothing: {counts['no text']:,}")
        if counts["excerpts"]:
            notes.append(f"sources of which the trace has only the passages that are cited: {counts['excerpts']:,}")
        self.notes = [*notes, *(record_filter.notes() if record_filter else ())]


def record_rows(settings: Records, rows: Iterable[Row], counts: Counter[str], in_memory: bool) -> Iterator[Row]:
    """Yield one row for each record, after the `layout` and `group_by`. What the notes report is added to `counts`."""
    layout = all_layouts()[settings.layout] if settings.layout else None
    if layout:
        rows = (inner for row in rows for inner in layout.unpack(row))
    if settings.group_by:
        key: Callable[[Row], str] = partial(_group_name, settings.group_by)
    elif layout and layout.trace:
        key = layout.trace_id
    else:
        yield from (_read_trace(layout, [row], counts) for row in rows) if layout else rows
        return
    for id, members in _grouped(rows, key, in_memory):
        counts.update(rows=len(members), groups=1)
        row = _read_trace(layout, members, counts) if layout else _shared_fields(members)
        listed = [{name: parse_cell(value) for name, value in member.data.items()} for member in members]
        yield Row({**row.data, "id": id, "rows": listed}, row.place)


def _group_name(field: str, row: Row) -> str:
    help = "`records.group_by` needs this field in every row"
    if is_blank(name := row.read(field, as_text, help)):
        raise RunError(row.place, f"the field `{field}` is empty", help)
    return name.strip()


def _grouped(rows: Iterable[Row], key: Callable[[Row], str], in_memory: bool) -> Iterator[tuple[str, list[Row]]]:
    """Yield each key with its rows, in the order of first appearance. Meanwhile the rows wait in a temporary file."""
    stored: list[Row] | Spool[Row] = [] if in_memory else lossless_spool(page=1)
    positions: dict[str, list[int]] = defaultdict(list)
    for position, row in enumerate(rows):
        positions[key(row)].append(position)
        stored.append(row)
    for name, members in positions.items():
        yield name, [stored[position] for position in members]


def _shared_fields(rows: list[Row]) -> Row:
    """Return the fields on which all of the rows agree."""
    first, *others = rows
    shared = {name: value for name, value in first.data.items() if all(row.data.get(name) == value for row in others)}
    return Row(shared, first.place)


def _read_trace(layout: Layout, rows: list[Row], counts: Counter[str]) -> Row:
    try:
        row = trace_row(layout.steps(rows))
    except RecursionError:  # JSON inside a string escapes the limit on a row's depth.
        raise too_deep(rows[0].place) from None
    except ValueError as error:
        raise RunError(rows[0].place, f"cannot read this trace: {error}") from None
    for source in row.data["trace"]["sources"]:
        counts.update({"no text": not source["text"], "excerpts": "is_excerpt" in source})
    return row


class _Filter:
    """Evaluates `records.where`, and counts the records that fail it."""

    def __init__(self, where: str) -> None:
        self._where = parse_expression(where)
        # Formulas are evaluated for each source of a corpus, so a condition on the record alone gets a blank one.
        self._corpus = Corpus([Source("", "", Row({}, ""))])
        self._total = self._dropped = 0
        self._first_dropped: list[Record] = []

    def keeps(self, record: Record) -> bool:
        evaluator = FormulaEvaluator(self._corpus, record, "`records.where`")
        is_kept = bool(evaluator.values(self._where, self._corpus.rows, as_flag)[0])
        self._total += 1
        self._dropped += not is_kept
        if not is_kept and self._dropped <= _IDS_SHOWN:
            self._first_dropped.append(record)
        return is_kept

    def notes(self) -> Iterator[str]:
        """Yield a note on the records that were left out. Raise RunError if no record is left."""
        if not self._dropped:
            return
        if self._dropped == self._total:
            message = f"no record meets `records.where`, which is `{self._where}`"
            raise RunError(self._first_dropped[0].row.place, message, "check the condition's fields and values")
        ids = format_names([record.id for record in self._first_dropped])
        more = f" and {self._dropped - _IDS_SHOWN:,} more" if self._dropped > _IDS_SHOWN else ""
        yield f"`records.where` leaves out {self._dropped:,} of {self._total:,} records: {ids}{more}"
