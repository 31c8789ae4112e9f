"""Loads layouts.yaml, and reads a tool's rows as the steps of a trace."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from attrspec.data.queries import search
from attrspec.data.rows import Row, as_row
from attrspec.data.values import as_number, as_time, is_blank
from attrspec.errors import RunError

_LATEST_SECONDS = 1e11


class Step(NamedTuple):
    """One operation in a trace, which tools call a span, a run or an observation."""

    id: str
    parent: str
    name: str
    kind: str
    """`model`, `retriever`, `reranker`, `tool` or `other`."""
    start: float | None
    end: float | None
    failed: bool
    input: Any
    output: Any
    row: Row


class Layout(NamedTuple):
    """Where one tool keeps the parts of a trace. Each string is a JMESPath query on a row."""

    name: str
    columns: Sequence[str]
    """The fields of which a table in this layout has at least one."""
    detect: str
    """True for a row that shows the file to be in this layout."""
    step: Mapping[str, str]
    """The fields of a `Step`."""
    rows: str | None = None
    """The rows that a row of the file contains, if it is a batch or needs decoding."""
    trace: str | None = None
    """The id that the rows of a trace share. Without it, each row is a whole trace."""
    generated_ids: Sequence[str] = ()
    """The prefixes of the ids that the API gives to each response. These are text, not queries."""
    event: str | None = None
    """If the row is no step but one of the `events` of the step with its id, that event."""
    children: str | None = None
    """The steps that are nested in this one."""
    kinds: Mapping[str, Sequence[str]] | None = None
    """The tool's lowercase names for each kind of step. Without them, every step is a call of a model."""
    missing_sources: str = "record the documents that were retrieved, or the whole prompt"
    """The advice for a file in which no trace has sources."""

    def matches(self, row: Row) -> bool:
        with suppress(ValueError):
            return bool(search(self.detect, row.data))
        return False

    def is_generated_id(self, id: str) -> bool:
        """Return whether the tool made up a record's id, so that the same question gets another one next time."""
        return bool(self.trace) or id.startswith(tuple(self.generated_ids))

    def unpack(self, row: Row) -> list[Row]:
        """Return the rows that a row of the file contains."""
        items = self._search(self.rows, row) if self.rows else [row.data]
        if len(items) == 1:
            return [as_row(items[0], row.place, "output")]
        return [as_row(item, f"{row.place}, item {number}", "output") for number, item in enumerate(items, 1)]

    def trace_id(self, row: Row) -> str:
        if is_blank(id := self._search(self.trace, row)):
            raise self._mismatch(row, "it has no trace id")
        return str(id)

    def steps(self, rows: Sequence[Row]) -> list[Step]:
        """Return the steps in the rows of one trace. If only a step's events were exported, the first stands for it."""
        step_rows, event_rows, events = [], dict[str, Row](), defaultdict(list)
        for row in rows:
            if event := self._search(self.event, row):
                events[id := self._step_id(row)].append(event)
                event_rows.setdefault(id, row)
            else:
                step_rows.append(row)
        if events:
            by_id = event_rows | {self._step_id(row): row for row in step_rows}
            step_rows = [
                row.with_fields({"events": [*row.data.get("events", ()), *events[id]]}) for id, row in by_id.items()
            ]
        return [step for row in step_rows for step in self._nested_steps(row)]

    def _step_id(self, row: Row) -> str:
        return _label(self._search(self.step["id"], row))

    def _nested_steps(self, row: Row, container: str = "") -> Iterator[Step]:
        """Yield the row's step, and those nested in it. `container` is the id of the step that the row is nested in."""
        found = {field: self._search(query, row) for field, query in self.step.items()}
        if not self.kinds and not any(found.values()):
            raise self._mismatch(row, "it has no request, response or error")
        id, parent, name, own_kind = (_label(found.get(field)) for field in ("id", "parent", "name", "kind"))
        kinds = (kind for kind, names in (self.kinds or {}).items() if own_kind.lower() in names)
        yield Step(
            id=id,
            parent=parent or container,
            name=name,
            kind=next(kinds, "other") if self.kinds else "model",
            start=_seconds(found.get("start")),
            end=_seconds(found.get("end")),
            failed=bool(found["failed"]) and not is_blank(found["failed"]),
            input=found["input"],
            output=found["output"],
            row=row,
        )
        for child in self._search(self.children, row) or ():
            yield from self._nested_steps(as_row(child, row.place, "output"), id)

    def _search(self, query: str | None, row: Row) -> Any:
        try:
            return query and search(query, row.data)
        except ValueError as error:
            raise self._mismatch(row, str(error)) from None

    def _mismatch(self, row: Row, cause: str) -> RunError:
        return RunError(row.place, f"this row is not in the layout `{self.name}`: {cause}", "check `records.layout`")


@cache
def definitions() -> dict[str, Any]:
    """Return the content of layouts.yaml."""
    content: dict[str, Any] = yaml.safe_load(Path(__file__).with_name("layouts.yaml").read_text("utf-8"))
    return content


@cache
def all_layouts() -> dict[str, Layout]:
    return {name: Layout(name, **keys) for name, keys in definitions()["layouts"].items()}


def _label(value: Any) -> str:
    return "" if is_blank(value) else str(value)


def _seconds(value: Any) -> float | None:
    """Return a date, or a count of seconds, milliseconds, microseconds or nanoseconds, as seconds since 1970."""
    with suppress(ValueError):
        seconds = as_number(value)
        while seconds >= _LATEST_SECONDS:
            seconds /= 1000
        return seconds
    with suppress(ValueError):
        return as_time(value)
    return None
