"""A model's reasoning is told from its answer, and is never judged as a claim."""

import pytest

from attrspec.data.reasoning import reasoning_spans

FINAL = "<|start|>assistant<|channel|>final<|message|>"


def answer_of(text: str) -> str:
    for start, end in reversed(reasoning_spans(text)):
        text = f"{text[:start]} {text[end:]}"
    return " ".join(text.split())


@pytest.mark.parametrize(
    "text",
    [
        "<think>\nMaybe 14 days.\n</think>\n\nIt is 60.",
        "  <think>Maybe 14.</think>It is 60.",
        "<think> maybe 14 </think> <answer> It is 60. </answer>",
        "<think>\n\n</think>\n\nIt is 60.",
        "<think>I end with `</think>` later.\n```\nx = 1\n</think>It is 60.",
        "<thinking>Maybe 14.</thinking>\nIt is 60.",
        "[THINK]Maybe 14.[/THINK]It is 60.",
        "◁think▷Maybe 14.◁/think▷It is 60.",
        "<|begin_of_thought|>\nHm.\n<|end_of_thought|>\n<|begin_of_solution|>\nIt is 60.\n<|end_of_solution|>\n",
        "<think>One.</think>\nIt is\n<think>Two.</think>\n60.",
        "Maybe 14 days\n</think>\n\nIt is 60.",
        "Maybe 14 days.</think>It is 60.",
        "Maybe 14? </think> It is 60.",
        f"<|channel|>analysis<|message|>Maybe 14.<|end|>{FINAL}It is 60.<|return|>",
        f"Maybe 14.<|end|>{FINAL}It is 60.",
        f"<|channel|>commentary to=functions.find <|constrain|>json<|message|>{{}}<|call|>{FINAL}It is 60.<|end|>",
        "<|channel|>final<|message|>It is 60.<|end|><|start|>assistant<|channel|>analysis<|message|>Or 14.",
        "analysisMaybe 14.assistantfinalIt is 60.",
    ],
)
def test_reasoning_and_its_markup_are_found(text: str) -> None:
    assert answer_of(text) == "It is 60."


@pytest.mark.parametrize("text", ["<think>\nMaybe 14 days. Or", "<|channel|>analysis<|message|>Maybe 14 days. Or"])
def test_a_thought_that_was_cut_off_has_no_answer(text: str) -> None:
    assert reasoning_spans(text) == [(0, len(text))]


@pytest.mark.parametrize(
    "text",
    [
        "R1 is open. It writes <think> first and </think> last.",
        "R1 is open. It ends a thought with </think>",
        "R1 is open. It ends a thought with `</think>`. Then it answers.",
        'R1 is open. Its last tag is "</think>". Then it answers.',
        "R1 is open. </think> ends a thought.",
        "R1 is open. It ends a thought with:\n</think>\nThen it answers.",
        "R1 is open.\n```\n<think>\nHm.\n</think>\n```\nThen it answers.",
        "R1 is open.\n```\nHm.\n</think>\n```\nThen it answers.",
        "R1 is open.\n\n    <think>\n    Hm.\n    </think>\n\nThen it answers.",
        "R1 is open.\n<think>\nThis tag is never closed.",
        "<think> is the tag that R1 writes first.",
        "<think> and </think> are the tags of R1.",
        "R1 是开源的。它用</think>结束思考。",
        "gpt-oss is open. It writes <|channel|>final<|message|> before its answer.",
        f"gpt-oss is open. It writes <|end|>{FINAL} before its answer.",
        f"gpt-oss is open.\n```\nHm.<|end|>{FINAL}Hi\n```",
        "analysis shows that assistantfinal is a typo.",
    ],
)
def test_an_answer_that_mentions_a_tag_is_all_answer(text: str) -> None:
    assert reasoning_spans(text) == []
