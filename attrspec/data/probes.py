"""Probes: records that are made from a domain's sources, to test whether a model has memorized those sources."""

from collections.abc import Iterable, Iterator, Sequence

from attrspec.data.chats import Exchange, Extras, Turn, last_exchange
from attrspec.data.records import Record
from attrspec.data.rows import Row
from attrspec.data.sources import Source
from attrspec.data.values import as_weight
from attrspec.spec.model import Records
from attrspec.text.segmentation import words

LONGEST_PREFIX = 32


def probes(
    sources: Iterable[Source], records: Records, generate: bool, every_role: bool = False, window: int = 0
) -> Iterator[Record]:
    """Yield one probe for each text, split into a prefix and its continuation, and one for each trained turn of a chat.

    The trained turns are the assistant's, or all with `every_role`. The last reply has the source's id, and any other
    turn an id such as `row7#turn1`. Such a turn is probed once, even if many rows start with it. `window` is
    the number of words that a generated output must copy to match.
    """
    probed: set[tuple[object, ...]] = set()
    for source in sources:
        weight = source.row.read(records.fields.weight, as_weight) if records.fields.weight else 1.0
        for record in _probes_of(source, records.prefix, window if generate else 0, every_role):
            word_spans = words(record.output)[: records.continuation]
            output = record.output[: word_spans[-1][1]] if word_spans else ""
            content = record.history, record.extras, record.open_role, record.input, output
            if record.id != source.id and (not output or content in probed):
                continue
            probed.add(content)
            fields = {**source.row.data, "id": source.id, "input": record.input, "continuation": output}
            record = record._replace(output="", weight=weight, row=Row(fields, source.row.place))
            is_continuation = record.raw or bool(record.open_role)
            if generate:
                yield record._replace(pending=True, rest_of_source=output)
            else:
                yield record.answered(output, is_continuation=is_continuation)


def trained_turns(exchange: Exchange, every_role: bool) -> Iterator[tuple[Sequence[Turn], Turn]]:
    """Yield (earlier turns, turn) for each turn that the training loss covers."""
    turns = Extras.loads(exchange.extras).to_turns(exchange.history, exchange.prompt, exchange.reply or "")
    for position, turn in enumerate(turns):
        if every_role or (position and turn["role"] == "assistant"):
            yield turns[:position], turn


def _probes_of(source: Source, prefix: int | None, window: int, every_role: bool) -> Iterator[Record]:
    """Yield the source's probes, each with all of the text that follows its input as its output."""
    if source.exchange is None:
        for suffix, start, rest in _cuts(source.text, prefix, window):
            yield Record(source.id + suffix, start, rest, 1, source.row, raw=True)
        return
    exchange, tools = source.exchange, Extras.loads(source.exchange.extras).tools
    *earlier, _ = trained_turns(exchange, every_role)
    for before, turn in earlier:
        id = f"{source.id}#turn{len(before) + 1}"
        if turn["role"] == "assistant":
            partial = last_exchange([*before, turn], source.row)
            yield Record(id, partial.prompt, turn["content"], 1, source.row, partial.history, extras=partial.extras)
        else:
            history = tuple((message["role"], message["content"]) for message in before)
            extras = Extras(before, tools=tools).dumps()
            for suffix, start, rest in _cuts(turn["content"], prefix, window):
                yield Record(id + suffix, start, rest, 1, source.row, history, extras=extras, open_role=turn["role"])
    yield Record(
        source.id, exchange.prompt, exchange.reply or "", 1, source.row, exchange.history, extras=exchange.extras
    )


def _cuts(text: str, prefix: int | None, window: int) -> Iterator[tuple[str, str, str]]:
    """Yield the suffix of a probe's id, the text's start and its rest, cut after `prefix` words or by default half.

    In less than two windows, one wrong word can hide a leak from every window. So a short text is also cut earlier, if
    that leaves a whole window. A quarter of the text remains as the prompt, for the model to recognize.
    """
    spans = words(text)
    half, early = min(LONGEST_PREFIX, len(spans) // 2), max(len(spans) - 2 * window, len(spans) // 4)
    counts = {"": min(prefix or half, len(spans))}
    if not prefix and 0 < early < half and len(spans) - early >= window:
        counts["-early"] = early
    for suffix, count in counts.items():
        end = spans[count - 1][1] if count else 0
        yield suffix, text[:end], text[end:]
