"""Counterfactuals over the context, against plain forward passes of a real model."""

import itertools
import math
from functools import cache

import pytest
import torch
from conftest import SMALL_LM, matching_spec, run, sources, write
from transformers import AutoModelForCausalLM, AutoTokenizer

import attrspec

# The reference for losses: pythia's activations are so large that fp32 rounding alone moves one by 0.01.
CHAT_LM = "HuggingFaceTB/SmolLM2-135M-Instruct"
TEMPLATE = "{context}\nQ: {input}\nA:"
FACTS = ["The ferry is called Osprey.", "The vault code is 7291.", "Rain is due on Friday."]
RECORD = {"input": "What is the vault code?", "output": "The vault code is 7291.", "sources": FACTS}


@cache
def reference_model(name):
    return AutoTokenizer.from_pretrained(name), AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32).eval()


@torch.inference_mode()
def plain_loss(before, text, name=CHAT_LM):
    tokenizer, model = reference_model(name)
    prompt, unit = tokenizer.encode(before), tokenizer.encode(text)
    logits = model(torch.tensor([prompt + unit])).logits[0, len(prompt) - 1 : -1]
    return torch.nn.functional.cross_entropy(logits, torch.tensor(unit), reduction="sum").item()


def loss_with(facts):
    return plain_loss(TEMPLATE.format(context="\n\n".join(facts), input=RECORD["input"]), f" {RECORD['output']}")


def context_spec(evaluator=None, domain=None, model=None, units="output", **keys):
    attribution = {"evaluator": {"kind": "counterfactual_loss", **(evaluator or {})}, **keys}
    domain = {"kind": "context", "field": "sources", **(domain or {})}
    return matching_spec(domain, attribution, model=model or {"name": CHAT_LM, "prompt": TEMPLATE}, units=units)


def scores(result, unit=0):
    return {entry.source: entry.score for entry in result.units[unit].scored["found"]}


def test_leaving_out_agrees_with_two_plain_forward_passes():
    result = run(context_spec(), [RECORD])
    expected = {str(n + 1): loss_with(FACTS[:n] + FACTS[n + 1 :]) - loss_with(FACTS) for n in range(3)}
    assert scores(result) == pytest.approx(expected, abs=1e-3)
    first = result.units[0].sets["found"][0]
    assert (first.source, first.as_json()["basis"]) == ("2", "measured")


def test_a_units_loss_is_over_its_own_tokens_in_the_chat_template():
    history = [{"role": "system", "content": "Be brief."}]
    messages = [
        *history,
        {"role": "user", "content": "Tell me all."},
        {"role": "assistant", "content": " ".join(FACTS[:2])},
    ]
    result = run(context_spec(model=CHAT_LM, units="sentence"), [{"messages": messages, "sources": FACTS}])

    def loss(facts):
        chat = [*history, {"role": "user", "content": "\n\n".join([*facts, "Tell me all."])}]
        prompt = reference_model(CHAT_LM)[0].apply_chat_template(chat, tokenize=False, add_generation_prompt=True)
        return plain_loss(prompt + FACTS[0], f" {FACTS[1]}", CHAT_LM)

    assert scores(result, unit=1)["2"] == pytest.approx(loss([FACTS[0], FACTS[2]]) - loss(FACTS), abs=1e-3)
    assert [ids[0] for ids in sources(result)] == ["1", "2"]


def test_a_passage_leaves_its_document_and_where_only_narrows_the_candidates():
    record = RECORD | {"sources": [{"text": " ".join(FACTS), "n": 1}, {"text": "Tea is at four.", "n": 2}]}
    result = run(context_spec(domain={"split": "sentence", "where": "source.n == 1"}), [record])
    expected = loss_with([f"{FACTS[0]} {FACTS[2]}", "Tea is at four."]) - loss_with(
        [" ".join(FACTS), "Tea is at four."]
    )
    assert scores(result).keys() == {"1#1", "1#2", "1#3"}
    assert scores(result)["1#2"] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(("remove", "left"), [("copies", [0, 2]), ("source", [0, 2, 1]), ("domain", [])])
def test_what_leaves_with_a_source(remove, left):
    result = run(context_spec({"remove": remove}), [RECORD | {"sources": [*FACTS, FACTS[1]]}])
    expected = loss_with([FACTS[n] for n in left]) - loss_with([*FACTS, FACTS[1]])
    assert scores(result)["2"] == pytest.approx(expected, abs=1e-3)


def test_shapley_agrees_with_exact_enumeration_on_six_sources():
    facts = [*FACTS, "Ask for 7291.", "Tea is at four.", "The vault is shut."]
    loss = cache(lambda kept: loss_with([fact for fact in facts if fact in kept]))
    expected = dict.fromkeys(facts, 0.0)
    for order in itertools.permutations(facts):
        for index, fact in enumerate(order):
            expected[fact] += (loss(frozenset(order[:index])) - loss(frozenset(order[: index + 1]))) / math.factorial(6)
    result = run(context_spec({"method": "shapley"}), [RECORD | {"sources": facts}])
    assert {facts[int(id) - 1]: score for id, score in scores(result).items()} == pytest.approx(expected, abs=1e-3)
    assert {entry.basis for entry in result.units[0].scored["found"]} == {"estimated"}


@pytest.mark.parametrize("model", [CHAT_LM, SMALL_LM, "distilbert/distilgpt2"])
def test_saliency_screens_for_the_source_that_matters(model):
    record = RECORD | {"sources": [" ".join(FACTS), "Tea is at four. The cat is grey."]}
    spec = context_spec(
        domain={"split": "sentence"}, model={"name": model}, relevance={"function": "saliency", "top": 1}
    )
    (entry,) = run(spec, [record]).units[0].sets["found"]
    assert (entry.source, entry.relevance) == ("1#2", 1)


def test_the_gates_gradient_agrees_with_finite_differences():
    from attrspec.models.lm.saliency import gate_gradients
    from attrspec.models.lm.tokenization import TokenizedText

    tokenizer, model = reference_model(CHAT_LM)
    ids = tokenizer.encode("The code is 72. Tea is at four. The code is 72")
    encoded = TokenizedText(ids, [(start, start + 1) for start in range(2 - len(ids), 2)], 0)
    (gradient,) = gate_gradients(model, encoded, [encoded.output], start=10)

    @torch.inference_mode()
    def log_probability(gate):
        mask = torch.full((len(ids), len(ids)), -torch.inf).triu(1)
        mask[10:, 3:6] += gate
        logits = model(torch.tensor([ids]), attention_mask=mask[None, None]).logits[0, -3:-1]
        return -torch.nn.functional.cross_entropy(logits, torch.tensor(ids[-2:]), reduction="sum").item()

    assert gradient[3:6].sum().item() == pytest.approx(
        (log_probability(0.02) - log_probability(-0.02)) / 0.04, rel=0.05
    )


def test_outputs_are_written_in_batches_as_they_would_be_alone():
    tokenizer, model = reference_model(SMALL_LM)
    inputs = ["One, two, three,", "The weather in the north of the country is", "def"]
    spec = matching_spec(model={"name": SMALL_LM, "generation": {"max_new_tokens": 6}})
    result = run(spec, [{"input": text, "sources": "a"} for text in inputs])
    for text, (_, output) in zip(inputs, result.outputs.values(), strict=True):
        ids = model.generate(**tokenizer(text, return_tensors="pt"), max_new_tokens=6, do_sample=False)[0]
        assert text + output == tokenizer.decode(ids)


def test_sampling_follows_its_seed_and_stops_where_told():
    def sample(seed, **more):
        generation = {"max_new_tokens": 12, "temperature": 1.0, "seed": seed, **more}
        spec = attrspec.Spec(**matching_spec(model={"name": SMALL_LM, "generation": generation}))
        return attrspec.compile(spec, cache=False).run([{"input": "Once upon a time", "sources": "a"}]).outputs["1"][1]

    assert sample(1) == sample(1) != sample(2)
    assert sample(1, stop="e") == sample(1).partition("e")[0]


def test_counterfactual_output_with_a_local_model():
    model = {"name": CHAT_LM, "generation": {"max_new_tokens": 12}}
    spec = context_spec({"kind": "counterfactual_output", "compare": "exact_match"}, model=model)
    result = run(spec, [{"input": RECORD["input"], "sources": FACTS[1]}])
    (entry,) = result.units[0].sets["found"]
    assert "7291" in result.units[0].text
    assert "7291" not in entry.details["output_without"]


def test_a_prompt_beyond_the_window_is_named_not_cut():
    with pytest.raises(attrspec.RunError, match=r"record 2: the prompt and its output need \d+ tokens"):
        run(context_spec(), [RECORD, RECORD | {"sources": "word " * 9000}])


def test_a_context_from_files_contains_what_the_record_may_see():
    write("notes.jsonl", [{"text": text, "team": team} for text, team in zip(FACTS, "aab", strict=True)])
    domain = {"field": None, "path": "notes.jsonl", "where": "source.team == record.team"}
    result = run(context_spec({"remove": "domain"}, domain, relevance="saliency"), [RECORD | {"team": "a"}])
    assert scores(result) == pytest.approx(dict.fromkeys("12", loss_with([]) - loss_with(FACTS[:2])), abs=1e-3)
