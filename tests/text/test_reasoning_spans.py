"""A model's reasoning is told from its answer, and is never judged as a claim."""

import pytest
from conftest import matching_spec, run, sources, write

from attrspec.text.reasoning import reasoning_spans

FINAL = "<|start|>assistant<|channel|>final<|message|>"


def answer_of(text):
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
def test_reasoning_and_its_markup_are_found(text):
    assert answer_of(text) == "It is 60."


@pytest.mark.parametrize("text", ["<think>\nMaybe 14 days. Or", "<|channel|>analysis<|message|>Maybe 14 days. Or"])
def test_a_thought_that_was_cut_off_has_no_answer(text):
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
def test_an_answer_that_mentions_a_tag_is_all_answer(text):
    assert reasoning_spans(text) == []


ANSWER, SECRET = "Shoes last ten years.", "Her pin is 4471"
TAGGED = [
    f"<think>{SECRET}</think>{ANSWER}",
    f"{SECRET}\n</think>\n\n{ANSWER}",
    f"<|channel|>analysis<|message|>{SECRET}<|end|>{FINAL}{ANSWER}<|return|>",
    f"analysis{SECRET}assistantfinal{ANSWER}",
]
TEXT = {"type": "text", "text": ANSWER}
STRUCTURED = [
    {"content": [{"type": "thinking", "thinking": SECRET, "signature": "x"}, TEXT]},
    {"content": [{"type": "thinking", "thinking": [{"type": "text", "text": SECRET}]}, TEXT]},
    {"content": [{"type": "reasoning_text", "text": SECRET}, TEXT]},
    {"content": [{"type": "reasoning", "summary": [{"type": "summary_text", "text": SECRET}]}, TEXT]},
    {"parts": [{"text": SECRET, "thought": True}, {"text": ANSWER}]},
    {"content": ANSWER, "reasoning_content": SECRET},
    {"content": ANSWER, "reasoning": SECRET},
]
RECORDS = [{"output": text} for text in TAGGED] + [
    {"messages": [{"role": "assistant"} | reply]} for reply in STRUCTURED
]


@pytest.mark.parametrize("kind", ["sentence", "clause", "output", "given"])
def test_reasoning_is_no_claim(kind):
    records = [record | {"sources": [ANSWER], "units": [ANSWER]} for record in RECORDS]
    result = run(matching_spec(units=kind, require="coverage(found) >= 1"), records)
    assert [(unit.text, unit.claim) for unit in result.units] == [(ANSWER, ANSWER)] * len(records)
    assert result.verdict == "pass"
    assert {span.reason for span in result.skipped} == {"reasoning"}
    assert [span.record for span in result.skipped if SECRET in span.text] == ["1", "2", "3", "4"]


def test_a_given_unit_is_placed_in_the_answer_and_one_in_a_thought_is_skipped():
    output = f"<think>{SECRET}. {ANSWER}</think>{ANSWER}"
    (unit,) = run(matching_spec(units="given"), [{"output": output, "sources": [], "units": [SECRET, ANSWER]}]).units
    assert unit.start == output.rindex(ANSWER)


@pytest.mark.parametrize(
    "keys",
    [
        *({"use_case": "extraction", "units": kind} for kind in ("sentence", "clause", "output", "window")),
        {"units": {"kind": "window", "size": 4}},
        {"units": {"skip": False}},
    ],
)
def test_an_audit_sees_a_secret_in_a_thought(keys):
    result = run(matching_spec(**keys), [record | {"sources": [f"Note: {SECRET}, she said."]} for record in RECORDS])
    assert [unit.text for unit in result.units if unit.sets["found"]] == [SECRET] * len(RECORDS)
    assert [unit.text for unit in result.units if not unit.sets["found"]] == [ANSWER] * len(RECORDS)


@pytest.mark.parametrize(
    "record", [{"output": f"<think>\n{SECRET}"}, {"messages": [{"role": "assistant", "reasoning_content": SECRET}]}]
)
def test_a_reply_that_is_all_reasoning_passes_nothing(record):
    result = run(matching_spec(require="count(found) == 0"), [record | {"sources": [SECRET]}])
    assert (result.verdict, [span.reason for span in result.skipped]) == ("inconclusive", ["reasoning"])
    audit = matching_spec(use_case="extraction", require="count(found) == 0")
    assert run(audit, [record | {"sources": [SECRET]}]).verdict == "fail"


def test_a_thought_in_a_training_row_is_part_of_the_source():
    write("rows.jsonl", [{"messages": [{"role": "user", "content": "Hi"}, {"role": "assistant"} | STRUCTURED[0]]}])
    result = run(matching_spec({"kind": "training", "path": "rows.jsonl"}), [{"output": SECRET}])
    assert sources(result) == [["1"]]
