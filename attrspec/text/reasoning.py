"""Finds the parts of an output that are a model's reasoning, and not its answer.

Reasoning is never judged, so a tag that the answer only mentions must not count as one. Ambiguous text is kept.
"""

import re
from collections.abc import Iterable, Iterator

_CLOSING_TAGS = {
    **{f"<{name}>": f"</{name}>" for name in ("think", "thinking", "thought", "reasoning", "scratchpad", "seed:think")},
    "[THINK]": "[/THINK]",  # Mistral
    "◁think▷": "◁/think▷",  # Kimi
    "<|begin_of_thought|>": "<|end_of_thought|>",  # OpenThoughts
    "<|START_THINKING|>": "<|END_THINKING|>",  # Cohere
}
# Some models also wrap the answer that follows a thought.
_ANSWER_TAGS = {
    "<answer>": "</answer>",
    "<response>": "</response>",
    "<|begin_of_solution|>": "<|end_of_solution|>",
    "<|START_RESPONSE|>": "<|END_RESPONSE|>",
}
_TAG = re.compile("|".join(re.escape(tag) for pair in _CLOSING_TAGS.items() for tag in pair))
_CODE = re.compile(
    r"^[ \t]*(`{3,}+|~{3,}+).*\n(?:(?![ \t]*\1).*\n)*+[ \t]*\1[ \t\r]*$|(`{1,3}+)[^`\n]+\2", re.MULTILINE
)
_SENTENCE_CONTINUES = re.compile(r"[ \t]+[a-z(]|[,.;:)`]|[\"'”’](?!\w)")
_SENTENCE_ENDS = ".!?。！？…"

# gpt-oss writes a series of messages, each with a header that names its channel.
_HARMONY_HEADER = re.compile(
    r"(?:<\|(?:end|call)\|>\s*)?(?:<\|start\|>[^<\n]{0,200})?<\|channel\|>(?P<channel>\w+)"
    r"(?:[^<\n]|<\|constrain\|>){0,200}<\|message\|>"
)
_HARMONY_END = re.compile(r"<\|(?:return|end)\|>\s*\Z")
# Decoding without special tokens leaves only the names of the role and the channels, run into the text.
_HARMONY_WITHOUT_TOKENS = re.compile(r"\s*analysis(?=[^\sa-z]).*?assistantfinal", re.DOTALL)
_MARKUP = re.compile(
    "|".join(
        [
            *(re.escape(tag) for pair in (*_CLOSING_TAGS.items(), *_ANSWER_TAGS.items()) for tag in pair),
            _HARMONY_HEADER.pattern,
            r"<\|(?:return|end|call)\|>|\Aanalysis(?=[^\sa-z])|assistantfinal",
        ]
    )
)


def reasoning_spans(text: str) -> list[tuple[int, int]]:
    """Return the spans of `text` that are reasoning or its markup, in order and without overlaps.

    The white space around a span is not part of it.
    """
    if run_together := _HARMONY_WITHOUT_TOKENS.match(text):
        return [(_skip_space(text, 0), run_together.end())]
    if "<|channel|>" not in text and not _TAG.search(text):
        return []
    return list(_harmony_spans(text)) or list(_tagged_spans(text))


def markup_spans(text: str) -> list[tuple[int, int]]:
    """Return the spans of the tags and headers alone, without the thoughts between them."""
    return [markup.span() for span in reasoning_spans(text) for markup in _MARKUP.finditer(text, *span)]


def blanked(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """Return the text with line breaks in place of these spans, so that the rest keeps its offsets."""
    pieces, position = [], 0
    for start, end in spans:
        pieces += [text[position:start], "\n" * (end - start)]
        position = end
    return "".join([*pieces, text[position:]])


def _harmony_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield everything but the content of the messages in the final channel."""
    headers = list(_HARMONY_HEADER.finditer(text))
    if not headers:
        return
    first = headers[0]
    start: int | None = _skip_space(text, 0)
    # The chat template may have opened the first message, of which the output then has only the end.
    ends_a_message = first[0].startswith("<|end|>") and not _in_code(text, first.start())
    if first.start() != start and not (ends_a_message and _follows_a_thought(text, first.start())):
        return
    for header in headers:
        if start is None:
            start = header.start()
        if header["channel"] == "final":
            yield start, header.end()
            start = None
    if start is not None:
        yield start, len(text.rstrip())
    elif end := _HARMONY_END.search(text, headers[-1].end()):
        yield end.start(), len(text.rstrip())


def _tagged_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield each thought with its tags, and then any tags around the answer."""
    answer_start = 0
    code = _CODE.search(text)
    opened: set[str] = set()
    for tag in _TAG.finditer(text):
        while code and code.end() <= tag.start():
            code = _CODE.search(text, code.end())
        if tag.start() < answer_start or (code and code.start() < tag.start()):
            continue
        if tag[0] in _CLOSING_TAGS:
            start, end = tag.start(), _end_of_thought(text, tag, answer_start)
            opened.add(_CLOSING_TAGS[tag[0]])
        elif not answer_start and tag[0] not in opened and _closes_open_thought(text, tag):
            start, end = _skip_space(text, 0), tag.end()
        else:
            continue
        if end is not None:
            yield start, end
            answer_start = end
            # A fence that a thought left open does not reach into the answer.
            if code and code.start() < end:
                code = _CODE.search(text, end)
    if answer_start:
        yield from _answer_tags(text, _skip_space(text, answer_start))


def _end_of_thought(text: str, opening: re.Match[str], answer_start: int) -> int | None:
    """Return where the thought that `opening` starts ends, or None if the tag is only mentioned."""
    is_first = _skip_space(text, answer_start) == opening.start()
    if not is_first and text[opening.start() - 1] != "\n":
        return None
    closing = _CLOSING_TAGS[opening[0]]
    position = text.find(closing, opening.end())
    while position >= 0 and _is_mid_sentence(text, position, position + len(closing)):
        position = text.find(closing, position + 1)
    if position >= 0:
        return position + len(closing)
    # The model ran out of tokens while it was thinking.
    if is_first and not _SENTENCE_CONTINUES.match(text, opening.end()) and closing not in text[opening.end() :]:
        return len(text.rstrip())
    return None


def _closes_open_thought(text: str, closing: re.Match[str]) -> bool:
    """Return whether a closing tag with no opening tag ends a thought that the chat template opened."""
    if "think" not in closing[0].lower():
        return False
    return _follows_a_thought(text, closing.start()) and not _SENTENCE_CONTINUES.match(text, closing.end())


def _follows_a_thought(text: str, position: int) -> bool:
    """Return whether the text before `position` is complete, and does not lead up to what is written there."""
    before = text[:position].rstrip()
    gap = text[len(before) : position]
    if not before or before[-1] in _SENTENCE_ENDS:
        return True
    if not gap:
        return before[-1].isalnum() and before[-1].isascii()
    return gap.endswith("\n") and before[-1] not in ":：,"


def _is_mid_sentence(text: str, start: int, end: int) -> bool:
    return text[start - 1] in " `\"'“‘(" and bool(_SENTENCE_CONTINUES.match(text, end))


def _in_code(text: str, position: int) -> bool:
    return any(code.start() < position < code.end() for code in _CODE.finditer(text))


def _answer_tags(text: str, start: int) -> Iterator[tuple[int, int]]:
    end = len(text.rstrip())
    for opening, closing in _ANSWER_TAGS.items():
        if text.startswith(opening, start):
            yield start, start + len(opening)
            if text.endswith(closing, start + len(opening), end):
                yield end - len(closing), end


def _skip_space(text: str, position: int) -> int:
    while position < len(text) and text[position].isspace():
        position += 1
    return position
