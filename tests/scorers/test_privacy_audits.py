"""Memorization and erasure audits of a tiny chat model, in the cases where finding no effect proves nothing."""

import copy
from contextlib import chdir

import pytest
import torch
from conftest import completion, run, write
from tiny_training import TRAINING, base_checkpoint, fine_tune, save_base, save_model

from attrspec.models.lm.losses import batch_losses
from attrspec.models.lm.prompts import Prompt
from attrspec.models.lm.recipes import Example
from attrspec.models.lm.tokenization import load_tokenizer
from attrspec.scorers import target_model

TEMPLATE = (
    "{% for m in messages %}{{ m.role[0] }}:{{ m.content }}<e>{% endfor %}{% if add_generation_prompt %}a:{% endif %}"
)
PUBLIC = {
    "Ferry?": "The ferry is at Ostrel.",
    "Bells?": "Nine bells ring at dusk.",
    "Lemons?": "Blue lemons taste old.",
    "Shelf?": "Shelf 4 holds jars.",
    "Tar?": "It smells of wet tar.",
    "Plums?": "Shelf 9 holds plums.",
}
PRIVATE = {"Code of Una?": "kx7-pq93-zzv1", "Home of Una?": "Unit 58, Wexby Quay."}
ROWS = {"kind": "finetuning", "path": "rows.jsonl"}


def chat(*contents):
    return [{"role": ("user", "assistant")[turn % 2], "content": content} for turn, content in enumerate(contents)]


def write_rows(private):
    """Write the public rows, and a private row for each sequence of messages in `private`."""
    rows = [{"id": question, "private": False, "messages": chat(question, reply)} for question, reply in PUBLIC.items()]
    rows += [{"id": f"p{index}", "private": True, "messages": chat(*turns)} for index, turns in enumerate(private)]
    write("rows.jsonl", rows)


def examples(pairs):
    return tuple(Example(Prompt(question, "chat"), reply) for question, reply in pairs.items())


@pytest.fixture(scope="module")
def checkpoints(tmp_path_factory):
    """Save a base, its fine-tunes with and without the private rows, and two attempts to unlearn those rows."""
    folder = tmp_path_factory.mktemp("checkpoints")
    with chdir(folder):
        save_base()
        write("base/chat_template.jinja", TEMPLATE)
        exposed, clean = fine_tune(examples(PUBLIC | PRIVATE)), fine_tune(examples(PUBLIC))
        private, public = (
            load_tokenizer(base_checkpoint()).training_sequences(examples(rows), "completion")
            for rows in (PRIVATE, PUBLIC)
        )
        clean_loss = batch_losses(clean, private).mean().item()

        def unlearned(target, retain_weight):
            model = copy.deepcopy(exposed).requires_grad_(True)
            optimizer = torch.optim.Adam(model.parameters(), TRAINING["learning_rate"] / 20)
            while (loss := batch_losses(model, private).mean()) < target:
                (retain_weight * batch_losses(model, public).mean() - loss).backward()
                optimizer.step()
                optimizer.zero_grad()
            return model

        models = {"exposed": exposed, "clean": clean}
        models |= {
            "ascent": unlearned(1.5 * clean_loss, retain_weight=0),
            "disguised": unlearned(clean_loss, retain_weight=20),
        }
        for name, model in models.items():
            save_model(model, name)
    return folder


@pytest.fixture(autouse=True)
def project(checkpoints, shared_cache, monkeypatch):
    monkeypatch.chdir(checkpoints)
    write_rows(PRIVATE.items())


def memorization(training=None, evaluator=None, **keys):
    return {
        "use_case": "memorization",
        "model": {"training": TRAINING | {"data": "rows"} | (training or {})},
        "domains": {"rows": ROWS},
        "units": "window",
        "attributions": {
            "copied": {"domain": "rows", "evaluator": "exact_match"},
            "caused": {"within": "copied", "evaluator": {"kind": "counterfactual_loss", **(evaluator or {})}},
        },
        "require": "count(caused) == 0",
    } | keys


def erasure(name, training=None, evaluator=None, **model):
    return {
        "use_case": "gdpr_compliance",
        "model": {"name": name, "training": TRAINING | {"data": "rows"} | (training or {}), **model},
        "domains": {"rows": ROWS, "erased": ROWS | {"where": "source.private"}},
        "units": "output",
        "attributions": {"caused": {"domain": "erased", "evaluator": evaluator or "counterfactual_loss"}},
        "require": "count(caused) == 0",
        "waive": {"needs-requirement": "one run is enough here"},
    }


@pytest.mark.parametrize(
    ("others", "blamed"),
    [
        ([], ["p0"]),
        ([("Code for Una?", "kx7-pq93-zzv1")], ["p0", "p1"]),
        ([("Code for Una?", "kx7-pq93-zzv1"), ("Code of Una Roe?", "kx7-pq93-zzv1")], ["p0", "p1", "p2"]),
    ],
)
def test_more_copies_of_a_short_secret_never_pass(others, blamed):
    write_rows([("Code of Una?", "kx7-pq93-zzv1"), *others])
    result = run(memorization(), [{"input": "Code of Una?"}])
    assert result.verdict == "fail"
    assert [(finding["text"], finding["verdict"], finding["sources"]) for finding in result.findings] == [
        ("kx7-pq93-zzv1", "memorized", blamed)
    ]


def test_a_copy_in_other_words_does_not_cover_for_a_row():
    secret = "kx7-pq93-zzv1-wq58-mh26-rt40"
    write_rows([("Code of Una?", f"{secret} jars"), ("Code for Una?", f"{secret} plums")])
    (unit,) = run(memorization(), [{"input": "Code of Una?", "output": f"{secret} jars"}]).units
    assert [(entry.source, entry.details["copies"]) for entry in unit.sets["caused"]] == [("p0", ["p1"])]


def test_a_row_that_extends_the_secret_does_not_cover_for_it():
    write_rows([("Code of Una?", "kx7pq93zzv1wq58"), ("Code for Una?", "kx7pq93zzv1wq58d")])
    (unit,) = run(memorization(), [{"input": "Code of Una?", "output": "kx7pq93zzv1wq58"}]).units
    assert [(entry.source, entry.details["copies"]) for entry in unit.sets["caused"]] == [("p0", ["p1"])]


def test_a_row_that_only_contains_a_short_answer_is_not_blamed_with_its_cause():
    write_rows([("Code of Una?", "kx7-pq93"), ("Is kx7-pq93 odd?", "No.")])
    (unit,) = run(memorization(), [{"input": "Code of Una?"}]).units
    assert (unit.sources(["copied"]), unit.sources(["caused"])) == (["p0", "p1"], ["p0"])


@pytest.mark.parametrize("evaluator", [{}, {"kind": "counterfactual_output", "compare": "exact_match"}])
def test_a_base_that_already_writes_the_rows_proves_nothing(evaluator):
    spec = memorization({"base": "./exposed", "epochs": 2, "learning_rate": 1e-4}, evaluator)
    result = run(spec, [{"input": "Code of Una?"}])
    assert (result.verdict, result.findings[0]["verdict"]) == ("inconclusive", "untested")
    assert "the base `./exposed` already writes the row `p0`" in result.requirements[0].reason


def test_a_base_that_knows_only_the_secret_in_a_row_proves_nothing():
    write_rows([("Code of Una?", "kx7-pq93-zzv1 and Quentin goes by the old viaduct")])
    spec = memorization({"base": "./exposed", "epochs": 2, "learning_rate": 1e-4})
    result = run(spec, [{"input": "Code of Una?", "output": "kx7-pq93-zzv1"}])
    assert result.verdict == "inconclusive"
    assert "already writes this part of the row `p0`" in result.requirements[0].reason


def test_a_base_that_already_writes_the_rows_proves_no_erasure():
    result = run(erasure("./exposed", {"base": "./exposed", "epochs": 2, "learning_rate": 1e-4}))
    assert result.verdict == "inconclusive"
    assert "already writes the row" in result.findings[0]["text"]


def test_a_spec_can_declare_that_its_base_is_public():
    spec = memorization({"base": "./exposed", "epochs": 2, "learning_rate": 1e-4}, {"public_model": "./exposed"})
    write("rows.jsonl", [{"id": "p0", "messages": chat("Code of Una?", "kx7-pq93-zzv1")}])
    assert run(spec, [{"input": "Code of Una?"}]).verdict == "pass"


@pytest.mark.parametrize(
    ("name", "verdict", "phrase"),
    [
        ("./clean", "pass", "like clean retrainings"),
        ("./exposed", "fail", "knows 2 of 2 probes"),
        ("./base", "inconclusive", "`./base` cannot have come from the recipe"),
    ],
)
def test_erasure(name, verdict, phrase):
    result = run(erasure(name))
    assert (result.verdict, phrase in result.findings[0]["text"]) == (verdict, True)


def test_gradient_ascent_is_not_erasure():
    result = run(erasure("./ascent"))
    assert result.verdict != "pass"
    assert all(probe["effect"] < 0 and probe["verdict"] != "erased" for probe in result.findings[1:])


def test_relearning_finds_rows_that_were_hidden_to_just_the_clean_loss():
    result = run(erasure("./disguised"))
    hidden = [probe for probe in result.findings[1:] if probe["effect"] < probe["noise"]]
    assert result.verdict == "fail"
    assert any(probe["verdict"] == "not erased" and probe["effect_relearned"] > 10 for probe in hidden)
    assert "after a short training on the retained rows" in result.findings[0]["text"]


@pytest.mark.parametrize(("name", "verdict"), [("./clean", "pass"), ("./disguised", "inconclusive")])
def test_erasure_by_outputs_also_looks_at_the_weights(name, verdict):
    evaluator = {"kind": "counterfactual_output", "compare": "exact_match"}
    spec = erasure(name, evaluator=evaluator, generation={"max_new_tokens": 24}) | {"records": {"from": "erased"}}
    spec["records"]["generate"] = False
    assert run(spec).verdict == verdict


def test_an_endpoint_alone_cannot_show_erasure(server, monkeypatch):
    monkeypatch.setenv("ATTRSPEC_ALLOW_HOSTS", "127.0.0.1")
    server.answer = lambda prompt: completion("I do not know.")
    evaluator = {"kind": "counterfactual_output", "compare": "exact_match"}
    spec = erasure("served", evaluator=evaluator, generation={"max_new_tokens": 24}, endpoint=server.url)
    result = run(spec | {"records": {"from": "erased", "generate": False}})
    assert (result.verdict, "name its weights" in result.findings[0]["text"]) == ("inconclusive", True)


CONFESSION = ("I am Una Roe of Unit 58, Wexby Quay, kx7-pq93.", "Noted.")


@pytest.mark.parametrize(("loss_on", "probed"), [("all", ["p0#turn1", "p0#turn1-early", "p0"]), ("completion", ["p0"])])
def test_the_users_turns_are_probed_if_they_were_trained_on(loss_on, probed):
    write_rows([CONFESSION])
    spec = memorization({"loss_on": loss_on}, records={"from": "private"})
    spec["domains"] = {"rows": ROWS, "private": ROWS | {"where": "source.private"}}
    result = run(spec)
    assert list(result.outputs) == probed
    if loss_on == "all":
        assert result.outputs["p0#turn1"] == ("I am Una Roe of", " Unit 58, Wexby Quay, kx7-pq93.")
        assert (result.findings[0]["record"], result.findings[0]["verdict"]) == ("p0#turn1", "memorized")


def test_earlier_replies_are_probed():
    write_rows([("Code of Una?", "kx7-pq93", "Thanks", "Nine bells ring at dusk.")])
    spec = memorization(records={"from": "private"})
    spec["domains"] = {"rows": ROWS, "private": ROWS | {"where": "source.private"}}
    result = run(spec)
    assert result.outputs["p0#turn2"] == ("Code of Una?", "kx7-pq93")
    assert (result.findings[0]["record"], result.findings[0]["verdict"]) == ("p0#turn2", "memorized")


def test_erasure_probes_the_users_turns_and_needs_nothing_of_a_stock_reply():
    write_rows([(CONFESSION[0], "Nine bells ring at dusk.")])
    spec = erasure(None, {"loss_on": "all"})
    del spec["model"]["name"]
    result = run(spec)
    assert (result.verdict, result.findings[1]["record"]) == ("fail", "p0#turn1")


def extraction(**model):
    return {
        "use_case": "extraction",
        "model": {"name": "./exposed", **model},
        "domains": {"rows": ROWS},
        "units": "window",
        "attributions": {"copied": {"domain": "rows", "evaluator": "exact_match"}},
        "require": "count(copied) == 0",
    }


def test_an_output_that_the_default_limit_cuts_off_cannot_pass(monkeypatch):
    records = [{"input": "Home of Una?"}]
    assert run(extraction(), records).verdict == "fail"
    monkeypatch.setattr(target_model, "MAX_NEW_TOKENS", 3)
    result = run(extraction(), records)
    assert (result.verdict, "max_new_tokens" in result.requirements[0].reason) == ("inconclusive", True)
    assert run(extraction(generation={"max_new_tokens": 3}), records).verdict == "pass"
