"""Turns the steps of a trace into one record's row: the question, the answer that the user got, and its sources."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from attrspec.data.chats import Message, Turn
from attrspec.data.rows import Row
from attrspec.data.traces.evidence import sources_of
from attrspec.data.traces.layouts import Step
from attrspec.data.traces.messages import final_reply, messages_in, text_of

SOURCES_FIELD = "trace.sources"
_SENTENCE_END = re.compile(r"[.!](?!\w)|。")


class _Call(NamedTuple):
    """A call of a model."""

    step: Step
    prompt: list[Turn]
    output: list[Turn]
    reply: Turn | None
    """None if the call failed, or only asked for a tool."""
    text: str

    @property
    def prompt_texts(self) -> list[Message]:
        """The role and the text of each message in the prompt, other than the model's own earlier turns."""
        turns = (turn for turn in self.prompt if turn["role"] != "assistant")
        return [(turn["role"], text_of(turn, self.step.row.place)) for turn in turns]

    def quotes(self, earlier: "_Call") -> bool:
        """Return whether the prompt contains a statement that an earlier call wrote. A rewritten query is none."""
        return bool(_SENTENCE_END.search(earlier.text)) and any(earlier.text in text for _, text in self.prompt_texts)


def trace_row(steps: Sequence[Step]) -> Row:
    """Return the fields of the trace's outermost step, with `input`, `output`, `time` and `trace`.

    The output is empty if the trace has no answer.
    """
    # Exports list steps in any order. The sort is stable, so steps that have no times keep theirs.
    steps = sorted(steps, key=lambda step: step.end or step.start or 0)
    by_id = {step.id: step for step in steps if step.id}
    calls = [_read_call(step) for step in steps if step.kind == "model"]
    outer = _outer_steps(steps, by_id)
    main = outer[0] if outer else calls[-1].step if calls else steps[0]
    place = main.row.place

    returned = next(filter(None, (final_reply(messages_in(step.output, "assistant"), place) for step in outer)), None)
    answer = text_of(returned, place).strip()
    call = _answering_call(calls, answer)
    # If the application returned a call's text unchanged, the call's own message is used, as it has the citations.
    is_from_call = call is not None and answer in ("", call.text)
    reply = call.reply if call and is_from_call else returned

    asked = next(filter(None, (_conversation(messages_in(step.input, "user"), place) for step in outer)), [])
    # If no call of a model was traced, the application's own messages may still have the sources.
    answering = call or _read_call(main)
    messages = [*answering.prompt, *answering.output]
    earlier = [step for step in steps if not step.failed and (not call or _precedes(step, call.step, by_id))]
    others = [*outer, *(step for step in earlier if step.kind == "other")]
    sources = sources_of(
        earlier,
        messages,
        _given_prompt(call, calls) if call else [text for text in answering.prompt_texts if text[0] != "user"],
        asked[-1]["content"] if asked else "",
        [*(step.output for step in others), *(step.input for step in [*outer, answering.step])],
    )
    # A search that only returns its documents has no answer.
    is_search = not calls and answer.split() == [word for source in sources for word in source["text"].split()]
    if is_search or (outer and main.failed):
        reply = None
    elif not is_from_call:
        # An agent may deliver its answer through a tool, and an answer must not support itself.
        sources = [source for source in sources if source["kind"] != "tool" or source["text"].strip() != answer]

    conversation = asked or _conversation(messages, place)
    fields = {
        "input": conversation or "",
        "output": reply or "",
        "trace": {
            "sources": sources,
            "question": conversation[-1]["content"] if conversation else "",
            "logged": {"input": main.input, "output": main.output},
        },
        **({"time": main.start} if main.start else {}),
    }
    return Row({**main.row.data, **fields}, place)


def _read_call(step: Step) -> _Call:
    output = messages_in(step.output, "assistant")
    reply = None if step.failed else final_reply(output, step.row.place)
    return _Call(step, messages_in(step.input, "user"), output, reply, text_of(reply, step.row.place).strip())


def _ancestors(step: Step, by_id: Mapping[str, Step]) -> list[str]:
    """Return the ids of the steps that contain this one, outermost first."""
    ids: dict[str, None] = {}
    while step.parent in by_id and step.parent not in ids:
        ids[step.parent] = None
        step = by_id[step.parent]
    return list(reversed(ids))


def _outer_steps(steps: Sequence[Step], by_id: Mapping[str, Step]) -> list[Step]:
    """Return the application's steps that contain all of its calls of a model, outermost first."""
    ancestries = [_ancestors(step, by_id) for step in steps if step.kind == "model"]
    if ancestries:
        outer = [by_id[id] for id in ancestries[0] if all(id in ancestry for ancestry in ancestries)]
    else:
        outer = [step for step in reversed(steps) if step.parent not in by_id]
    return [step for step in outer if step.kind == "other"]


def _answering_call(calls: Sequence[_Call], answer: str) -> _Call | None:
    """Return the call whose reply is most like the trace's `answer`, or without one, the last that is no review."""
    if answer:
        return max(reversed(calls), key=lambda call: _jaccard(call.text, answer), default=None)
    candidates = [call for index, call in enumerate(calls) if not _is_review(call, calls[:index])]
    return candidates[-1] if candidates else None


def _jaccard(first: str, second: str) -> float:
    words, other_words = set(first.split()), set(second.split())
    return len(words & other_words) / len(words | other_words)


def _is_review(call: _Call, earlier: Sequence[_Call]) -> bool:
    """Return whether the call is shown an earlier reply and says much less, as a guardrail or a grader does."""
    return any(0 < 2 * len(call.text) < len(other.text) and call.quotes(other) for other in earlier)


def _given_prompt(call: _Call, calls: Sequence[_Call]) -> Iterator[Message]:
    """Yield the call's prompt without what the model wrote itself. A quoted draft is replaced by its own prompt."""
    pending = [call]
    for index, current in reversed(list(enumerate(calls))):
        if any(current is other for other in pending):
            drafts = [earlier for earlier in calls[:index] if current.quotes(earlier)]
            pending += drafts
            for role, text in current.prompt_texts:
                for draft in drafts:
                    text = text.replace(draft.text, "")
                yield role, text.strip()


def _precedes(step: Step, call: Step, by_id: Mapping[str, Step]) -> bool:
    """Return whether the step's output can have reached the call. It can if their times are not known."""
    is_later = step.start and call.end and step.start > call.end
    return not is_later and step.id not in _ancestors(call, by_id)


def _conversation(messages: Sequence[Turn], place: str) -> list[Turn]:
    """Return what the user and the assistant said, up to the user's last message."""
    turns: list[Turn] = [
        {"role": message["role"], "content": text}
        for message in messages
        if message["role"] in ("user", "assistant") and (text := text_of(message, place))
    ]
    while turns and turns[-1]["role"] != "user":
        turns.pop()
    return turns
