"""Records: the inputs and outputs that a run evaluates, and how they are read from rows."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from attrspec.data.chats import (
    CHAT_FIELD,
    Exchange,
    Extras,
    Message,
    last_exchange,
    read_chat,
    reasoning_of,
    reply_message,
)
from attrspec.data.rows import MISSING, IdAssigner, Row, apply_formats
from attrspec.data.traces.layouts import all_layouts
from attrspec.data.values import as_text, as_time, as_weight
from attrspec.errors import RunError
from attrspec.spec.model import RecordFields, Spec
from attrspec.store.spool import IN_MEMORY


class Record(NamedTuple):
    """One input and the model's output for it."""

    id: str
    input: str
    output: str
    weight: float
    row: Row
    """The fields that `record.*` can read: those of the user's row, and the mapped ones under their standard names."""
    history: tuple[Message, ...] = ()
    """The messages before the input, in a chat."""
    raw: bool = False
    """Whether the input is the start of a text, which the model is to continue."""
    pending: bool = False
    """Whether the model has yet to write the output."""
    is_continuation: bool = False
    """Whether the output continues the input verbatim, including any leading space."""
    message: Mapping[str, Any] | None = None
    """The original chat message whose text is the output."""
    extras: str = ""
    """The JSON of the chat's `Extras`."""
    open_role: str = ""
    """If the input is the start of a message that the model is to continue, that message's role."""
    cut_off: bool = False
    """Whether the output stopped at a token limit that the spec did not set, so that its end is missing."""
    has_own_id: bool = True
    """False if the id is the record's position, or a trace's or a response's, so that it may differ in another run."""
    rest_of_source: str = ""
    """For a probe whose output is generated, what follows the input in the source."""

    def answered(self, output: str, is_continuation: bool) -> "Record":
        """Return the record with its pending output filled in."""
        row = self.row.with_fields({"output": output})
        return self._replace(output=output, row=row, pending=False, is_continuation=is_continuation)

    @property
    def time(self) -> float:
        help = "`as_of` and `recency` need the time of asking; name its field as `records.fields.time`"
        return self.row.read("time", as_time, "" if self.row.has("time") else help)


def with_reasoning(record: Record) -> Record:
    """Return the record with its reply's separate reasoning, if any, put before the output in `<think>` tags."""
    reasoning = reasoning_of(record.message, record.row.place) if record.message else ""
    thought = f"<think>\n{reasoning}\n</think>\n\n"
    if not reasoning or record.output.startswith(thought):
        return record
    # A chat template would write the reasoning a second time.
    extras = Extras.loads(record.extras)
    rest = {key: value for key, value in (extras.reply or {}).items() if key not in ("reasoning_content", "thinking")}
    return record._replace(output=thought + record.output, extras=extras._replace(reply=rest).dumps())


def record_fields(spec: Spec) -> RecordFields:
    return spec.records.fields if spec.records else RecordFields()


def record_key_fields(spec: Spec) -> list[str]:
    """Return the fields of which a table of records must have at least one."""
    if spec.records and spec.records.layout:
        return list(all_layouts()[spec.records.layout].columns)
    if spec.records and spec.records.group_by:
        return [spec.records.group_by]
    fields = record_fields(spec)
    return (
        [fields.output] if fields.output else ["output", CHAT_FIELD, *([fields.input or "input"] if spec.model else [])]
    )


def read_records(
    spec: Spec, rows: Iterable[Row], keeps: Callable[[Record], bool] | None = None, is_whole: bool = True
) -> Iterator[Record]:
    """Yield a record for each row that the filter `keeps`, following the spec's `records.fields` and `records.formats`.

    `is_whole` says that these are all of the rows, so that a field which none of them has is a mistake.
    """
    fields = record_fields(spec)
    ids, row, has_expected = IdAssigner(fields.id, IN_MEMORY), None, False
    # In `formats`, `time` and `weight` mean the fields that they are mapped to.
    mapped = {"time": fields.time, "weight": fields.weight}
    declared = spec.records.formats if spec.records else {}
    formats = {mapped.get(name) or name: format for name, format in declared.items()}
    # An id that the spec names is the user's, whatever it looks like.
    layout = all_layouts()[spec.records.layout] if spec.records and spec.records.layout and not fields.id else None
    for number, row in enumerate(rows, 1):
        row = apply_formats(row, formats)
        if keeps and not keeps(_for_filter(row, fields, str(number))):
            continue
        id = ids.next(row, str(number))
        exchange, message = _read_exchange(row, fields, generates=spec.model is not None)
        input, output = exchange.prompt, exchange.reply or ""
        weight = row.read(fields.weight, as_weight) if fields.weight else 1.0
        standard: dict[str, Any] = {"id": id, "input": input, "output": output}
        if fields.time:
            standard["time"] = row.read(fields.time, lambda value: value, "correct `records.fields.time`")
        if fields.weight:
            standard["weight"] = weight
        if fields.expected:
            expected = row.get(fields.expected)
            standard["expected"] = None if expected is MISSING else expected
            has_expected |= expected is not MISSING
        record = Record(
            id,
            input,
            output,
            weight,
            row.with_fields(standard),
            exchange.history,
            pending=exchange.reply is None,
            message=message,
            extras=exchange.extras,
            has_own_id=row.has(fields.id or "id") and not (layout and layout.is_generated_id(id)),
        )
        # A reply that is all reasoning is not blank.
        yield record if output.strip() else with_reasoning(record)
    # A record may lack the field, but if all do, its name is probably misspelled.
    if is_whole and fields.expected and row and not has_expected:
        row.read(fields.expected, as_text, "correct `records.fields.expected`")


def _for_filter(row: Row, fields: RecordFields, default_id: str) -> Record:
    """Return as much of the row's record as can be read. A row that a filter drops need not be a valid record."""
    mapped = {name: row.get(path) if row.has(path) else None for name, path in fields if path}
    id = mapped.get("id", row.get("id") if row.has("id") else default_id)
    with suppress(RunError):
        exchange, _ = _read_exchange(row, fields, generates=True)
        mapped |= {"input": exchange.prompt, "output": exchange.reply}
    return Record(str(id or default_id), "", "", 1.0, row.with_fields({**mapped, "id": id}))


def _read_exchange(row: Row, fields: RecordFields, generates: bool) -> tuple[Exchange, Mapping[str, Any] | None]:
    """Return the row's exchange, whose reply is None if the model is to generate it, and the reply's message."""
    name = fields.output or ("output" if row.get("output") is not MISSING or not row.has(CHAT_FIELD) else CHAT_FIELD)
    if chat := read_chat(row, name):
        exchange = last_exchange(chat, row)
        if exchange.reply is None and not generates:
            raise RunError(row.place, f"the chat in `{name}` does not end with a reply from the assistant")
    elif generates and not fields.output and row.get(name) is MISSING:
        exchange = Exchange((), "", None)
    else:
        help = "name the field that contains the model's output as `records.fields.output`"
        exchange = Exchange((), "", row.read(name, as_text, help))
    message = reply_message(row, name, chat)

    name = fields.input or "input"
    if chat := read_chat(row, name):
        return last_exchange(chat, row)._replace(reply=exchange.reply), message
    needed = (fields.input and row.get(name) is MISSING) or (exchange.reply is None and not exchange.prompt)
    if row.has(name) or needed:
        help = "name the field that contains the model's input as `records.fields.input`"
        return exchange._replace(prompt=row.read(name, as_text, help)), message
    return exchange, message
