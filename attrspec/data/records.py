"""Records: an input, an output and perhaps a time."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from attrspec.data.ids import Ids
from attrspec.data.rows import MISSING, Row
from attrspec.data.values import as_list, as_number, as_text, as_time
from attrspec.errors import NotAvailableError, RunError
from attrspec.spec.model import RecordFields, Spec

_CHAT = "messages"


class Record(NamedTuple):
    id: str
    input: str
    output: str
    weight: float
    row: Row
    """All that `record.*` can read: the row's own fields, and the mapped ones under their standard names."""

    @property
    def time(self) -> float:
        help = "`as_of` and `recency` need the time of asking; name its field as `records.fields.time`"
        return self.row.read("time", as_time, help)


def record_fields(spec: Spec) -> RecordFields:
    return spec.records.fields if spec.records else RecordFields()


def telling_fields(spec: Spec) -> list[str]:
    """Fields of which a table of records must have one."""
    fields = record_fields(spec)
    return [fields.output] if fields.output else ["output", _CHAT, *([fields.input or "input"] if spec.model else [])]


def read_records(spec: Spec, rows: Iterable[Row]) -> Iterator[Record]:
    fields = record_fields(spec)
    ids = Ids(fields.id)
    for row in rows:
        id = ids.next(row)
        input, output = _exchange(row, fields, generates=spec.model is not None)
        weight = row.read(fields.weight, as_number) if fields.weight else 1.0
        standard: dict[str, Any] = {"id": id, "input": input, "output": output}
        if fields.time:
            standard["time"] = row.read(fields.time, lambda value: value, "correct `records.fields.time`")
        if fields.weight:
            standard["weight"] = weight
        yield Record(id, input, output, weight, Row({**row.data, **standard}, row.place))


def _exchange(row: Row, fields: RecordFields, generates: bool) -> tuple[str, str]:
    """The input and the output. In a chat they are the last reply, and the user's last message before it."""
    name = fields.output or ("output" if row.get("output") is not MISSING or not row.has(_CHAT) else _CHAT)
    if generates and not fields.output and row.get(name) is MISSING:
        message = "the record has no `output`, and having the model write it is not available in this release"
        raise NotAvailableError(row.place, message, "give each record its output")
    asked = ""
    if chat := _chat(row, name):
        replies = [index for index, message in enumerate(chat) if message["role"] == "assistant"]
        if not replies or any(message["role"] == "user" for message in chat[replies[-1] :]):
            raise RunError(row.place, f"the chat in `{name}` does not end with a reply from the assistant")
        asked, output = _last(chat, "user", row), _last(chat, "assistant", row)
    else:
        output = row.read(name, as_text, "name the field that holds the model's output as `records.fields.output`")

    name = fields.input or "input"
    if chat := _chat(row, name):
        asked = _last(chat, "user", row)
    elif row.has(name) or (fields.input and row.get(name) is MISSING):
        asked = row.read(name, as_text, "name the field that holds the question as `records.fields.input`")
    return asked, output


def _chat(row: Row, name: str) -> list[Mapping[str, Any]]:
    messages = as_list(row.get(name))
    return messages if all(isinstance(message, Mapping) and "role" in message for message in messages) else []


def _last(chat: list[Mapping[str, Any]], role: str, row: Row) -> str:
    content = next((message.get("content") for message in reversed(chat) if message["role"] == role), None)
    parts = [Row(part if isinstance(part, Mapping) else {"text": part}, row.place) for part in as_list(content)]
    return "\n".join(part.read("text", as_text) for part in parts if part.data.get("type", "text").endswith("text"))
