"""What a language model wrote, apart from its reasoning."""

from attrspec.text.reasoning import reasoning_spans

CUT_OFF = "was cut off"


def without_reasoning(text: str) -> str:
    """Return the answer in `text`. A text with no reasoning is returned as it is."""
    spans = reasoning_spans(text)
    if not spans:
        return text
    starts = [0, *(end for _, end in spans)]
    ends = [*(start for start, _ in spans), len(text)]
    parts = (text[start:end].strip() for start, end in zip(starts, ends, strict=True))
    return "\n\n".join(filter(None, parts))


def is_only_reasoning(text: str) -> bool:
    """Return whether the model reasoned and never reached an answer."""
    return bool(text) and not without_reasoning(text)
