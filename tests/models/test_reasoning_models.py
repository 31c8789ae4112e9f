"""Models that reason before they answer: as the model under audit, as a judge and as `units.model`."""

from itertools import pairwise
from pathlib import Path

import pytest
import tiny
import torch
import transformers as hf
from conftest import matching_spec, read_jsonl, run

from attrspec.models.checkpoints import find_checkpoint
from attrspec.models.lm.prompts import Prompt, without_reasoning
from attrspec.models.lm.tokenization import LmTokenizer
from attrspec.spec.values import ModelName
from attrspec.text.reasoning import reasoning_spans

SPECIAL = ["<user>", "<bot>", "<think>", "</think>", "<|start|>", "<|channel|>", "<|message|>", "<|end|>"]


def template(reply, generation_prompt):
    """Make a chat template from how it writes a finished reply, and how it asks for one."""
    return (
        "{% for m in messages %}{% if m.role == 'user' %}<user>{{ m.content }}{% else %}"
        + reply
        + "<e>{% endif %}{% endfor %}{% if add_generation_prompt %}"
        + generation_prompt
        + "{% endif %}"
    )


ANSWER_ONLY = "{{ m.content.split('</think>')[-1] }}"
# Like DeepSeek-R1: it opens a thought, and drops the thought of a finished reply.
OPENS = template("<bot>" + ANSWER_ONLY, "<bot>{{ '<think>\n' }}")
# Like Qwen3: the model opens its thought, and a finished reply has at least an empty one.
LEAVES_IT = template("<bot><think></think>" + ANSWER_ONLY, "<bot>")
# Like Qwen3-Thinking.
OPENS_AND_KEEPS = template("<bot><think></think>" + ANSWER_ONLY, "<bot><think>")
ALWAYS_OPENS = template("<bot><think>{{ m.content }}", "<bot><think>")
CLOSES = template("<bot></think>" + ANSWER_ONLY, "<bot></think>")
# Like SmolLM3.
HAS_A_SWITCH = template("<bot>{{ m.content }}", "<bot>{{ '<think></think>' if enable_thinking is false }}")
PLAIN = template("<bot>{{ m.content }}", "<bot>")
# Like gpt-oss.
CHANNELS = template(
    "{{ raise_exception('No channels') if '<|channel|>' in m.content }}<bot><|channel|>final<|message|>{{ m.content }}",
    "<bot>",
)
ANALYSIS = "<|channel|>analysis<|message|>"
FINAL = "<|end|><|start|>assistant<|channel|>final<|message|>"


def scripted(chat_template, *scripts):
    """Save a real model in which each token of a script is followed by the next, whatever came before."""
    sizes = {"vocab_size": 448, "hidden_size": 448, "intermediate_size": 8, "num_hidden_layers": 1}
    folder = tiny.save("model", hf.AutoModelForCausalLM, hf.LlamaConfig(**tiny.SIZES | tiny.TOKENS | sizes))
    tokenizer = hf.AutoTokenizer.from_pretrained(folder, chat_template=chat_template)
    tokenizer.add_tokens(SPECIAL, special_tokens=True)
    phrases = [token for script in scripts for token in script if len(tokenizer.encode(token)) > 1]
    tokenizer.add_tokens([hf.AddedToken(phrase, normalized=False) for phrase in phrases])
    tokenizer.save_pretrained(folder)
    model = hf.AutoModelForCausalLM.from_pretrained(folder).requires_grad_(False)
    model.model.embed_tokens.weight.copy_(torch.eye(448))
    for layer in (model.model.layers[0].self_attn.o_proj, model.model.layers[0].mlp.down_proj, model.lm_head):
        layer.weight.zero_()
    for script in scripts:
        for (token,), (following,) in pairwise(map(tokenizer.encode, script)):
            model.lm_head.weight[following, token] = 1
    model.save_pretrained(folder)
    return folder


def encoder_of(folder):
    return LmTokenizer(find_checkpoint(ModelName.parse(folder, Path()), "")[0])


@pytest.mark.parametrize(
    ("chat_template", "script", "limit", "answer"),
    [
        (LEAVES_IT, ["<bot>", "<think>", "Maybe plums.", "</think>", "It is tar.", "<e>"], 9, "It is tar."),
        (LEAVES_IT, ["<bot>", "<think>", "Maybe plums.", "</think>"], 2, ""),
        (OPENS, ["\n", "Maybe plums.", "</think>", "It is tar.", "<e>"], 9, "It is tar."),
        (OPENS, ["\n", "Maybe plums.", "</think>"], 1, ""),
        (OPENS_AND_KEEPS, ["<think>", "Maybe plums.", "</think>"], 1, ""),
        (CHANNELS, ["<bot>", "<|channel|>", "analysis", "<|message|>", "Maybe plums.", "<|end|>"], 4, ""),
        (CHANNELS, ["<bot>", ANALYSIS, "Maybe plums.", FINAL, "It is tar.", "<e>"], 9, "It is tar."),
    ],
    ids=["special tags", "cut off", "opened", "opened and cut off", "kept and cut off", "cut-off channel", "channels"],
)
def test_a_generated_thought_is_marked_and_scored_as_it_was_written(chat_template, script, limit, answer):
    folder = scripted(chat_template, script)
    output = generated(folder, limit)
    assert "Maybe plums." in output
    assert without_reasoning(output) == answer

    encoder, prompt = encoder_of(folder), Prompt("Smell?", "auto")
    written = [encoder.tokenizer.encode(token)[0] for token in script[1 : limit + 1] if token != "<e>"]
    assert encoder.encode(prompt, output, written=True).ids == encoder.encode(prompt).ids + written


def generated(folder, limit):
    spec = matching_spec(model={"name": folder, "generation": {"max_new_tokens": limit}})
    run(spec, [{"input": "Smell?", "sources": "It is tar."}]).save("out")
    return read_jsonl("out/outputs.jsonl")[0]["output"]


def test_a_model_that_ends_its_turn_inside_the_thought_has_answered():
    output = generated(scripted(OPENS, ["\n", "The code is 4471.", "<e>"]), 9)
    assert (output, reasoning_spans(output)) == ("The code is 4471.", [])


@pytest.mark.parametrize(
    ("chat_template", "output", "expected"),
    [
        (OPENS, "Tar", "Tar"),
        (OPENS, "\n\nTar", "\n\nTar"),
        (OPENS, "<think>Hm.</think>Tar", "<think>Hm.</think>Tar"),
        (OPENS, "Hm.</think>Tar", "<think>\nHm.</think>Tar"),
        (OPENS_AND_KEEPS, "Tar", "<think></think>Tar"),
        (OPENS_AND_KEEPS, " Tar", "<think></think> Tar"),
        (OPENS_AND_KEEPS, "<think>Hm.</think>Tar", "<think>Hm.</think>Tar"),
        (ALWAYS_OPENS, "Tar", "<think></think>Tar"),
        (LEAVES_IT, "<think>Hm.</think>Tar", "<think>Hm.</think>Tar"),
        (LEAVES_IT, "Hm.</think>Tar", "<think>\nHm.</think>Tar"),
        (CLOSES, "Tar", "</think>Tar"),
        (CLOSES, "<think>Hm.</think>Tar", "<think>Hm.</think>Tar"),
        (CHANNELS, "Tar", "<|channel|>final<|message|>Tar"),
        (CHANNELS, f"{ANALYSIS}Hm.{FINAL}Tar", f"{ANALYSIS}Hm.{FINAL}Tar"),
    ],
    ids=range(14),
)
def test_a_given_answer_is_scored_outside_any_thought_and_gets_no_second_one(chat_template, output, expected):
    encoder = encoder_of(scripted(chat_template))
    encoded = encoder.encode(Prompt("Smell?", "auto"), output, written=False)
    assert encoder.tokenizer.decode(encoded.ids) == f"<user>Smell?<bot>{expected}"
    assert encoder.tokenizer.decode(encoded.ids[encoded.output.start :]) == output


def test_an_answer_from_an_endpoint_is_not_scored_inside_a_thought():
    encoder = encoder_of(scripted(OPENS))
    encoded = encoder.encode(Prompt("Smell?", "auto"), "Tar", written=True)
    assert encoder.tokenizer.decode(encoded.ids) == "<user>Smell?<bot>Tar"


RECORD = {"output": "It smells of tar.", "sources": "The ferry smells of tar."}


def judged(folder):
    spec = matching_spec(attribution={"evaluator": {"kind": "judge", "model": folder}}, require="count(found) == 0")
    return run(spec, [RECORD])


@pytest.mark.parametrize(
    ("chat_template", "thinking", "before_answer"),
    [
        (OPENS, ["\n", " no"], "</think>\n\n"),
        (OPENS_AND_KEEPS, ["<think>", " no"], "</think>"),
        (LEAVES_IT, ["<bot>", "<think>"], "</think>"),
        (HAS_A_SWITCH, ["<bot>", "<think>"], "</think>"),
        (CHANNELS, ["<bot>", "<|channel|>"], "<|message|>"),
    ],
    ids=["opens", "opens and keeps", "leaves it", "has a switch", "channels"],
)
def test_a_local_judge_is_asked_for_its_answer_and_not_its_thought(chat_template, thinking, before_answer):
    result = judged(scripted(chat_template, thinking, [before_answer, " yes"]))
    assert result.units[0].scored["found"][0].score == pytest.approx(1)
    assert result.verdict == "fail"


@pytest.mark.parametrize(
    ("first", "reason"), [("<think>", "started to reason"), ("Well", "started with 'Well', and gave both less than")]
)
def test_a_local_judge_that_does_not_answer_leaves_the_unit_untested(first, reason):
    result = judged(scripted(PLAIN, ["<bot>", first]))
    assert reason in result.units[0].untested["found"]
    assert result.verdict == "inconclusive"


def test_a_claim_is_reworded_by_a_local_models_answer_and_never_by_its_thought():
    thinking = ["<think>", "Maybe plums.", "<e>"]
    folder = scripted(OPENS_AND_KEEPS, thinking, ["</think>", "The ferry smells of tar.", "<e>"])
    assert run(matching_spec(units={"model": folder}), [RECORD]).units[0].claim == "The ferry smells of tar."
    folder = scripted(PLAIN, ["<bot>", *thinking])
    assert run(matching_spec(units={"model": folder}), [RECORD]).units[0].claim == RECORD["output"]


def without_the_source(*written):
    """Score a source without which the model writes these tokens, and with which it writes the record's output."""
    chat_template = template("<bot>{{ m.content }}", "{{ '<bot>' if 'ferry' in messages[0].content else '<|start|>' }}")
    folder = scripted(
        chat_template, ["<bot>", "<think>Hm.</think>", "It smells of tar.", "<e>"], ["<|start|>", *written]
    )
    evaluator = {"kind": "counterfactual_output", "compare": "exact_match"}
    model = {"name": folder, "generation": {"max_new_tokens": 4}}
    spec = matching_spec({"kind": "context", "field": "sources"}, {"evaluator": evaluator}, model=model)
    return run(spec, [RECORD | {"input": "Smell?"}]).units[0]


def test_counterfactual_output_compares_answers_and_not_thoughts():
    unit = without_the_source("<think>Perhaps: It smells of tar. No.</think>", "It smells of plums.", "<e>")
    assert [entry.score for entry in unit.scored["found"]] == [1]


def test_a_thought_that_reaches_no_answer_shows_no_cause():
    unit = without_the_source("<think>", "Hm, ", "Hm, ")
    assert (unit.sets["found"], list(unit.untested)) == ([], ["found"])
