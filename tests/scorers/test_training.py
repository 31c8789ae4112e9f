"""Counterfactuals over training data, by real retraining.

The model is a tiny Llama, except where a test units_of what a pretrained model knows.
"""

import json
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import pytest
import torch
from conftest import SMALL_LM, cli, read_jsonl, run, sources, write
from peft import LoraConfig, get_peft_model
from tiny_training import TRAINING, fine_tune, save_base, save_model
from transformers import AutoModelForCausalLM, AutoTokenizer, LlamaConfig

import attrspec
from attrspec.claims.units import Unit
from attrspec.data.corpus import Corpus
from attrspec.data.records import Record
from attrspec.data.sources import Source
from attrspec.engine.job_runner import JobRunner, job_keys
from attrspec.models.checkpoints import find_checkpoint
from attrspec.models.lm.prompts import Prompt
from attrspec.models.lm.recipes import Example, Variant
from attrspec.models.lm.tokenization import load_tokenizer
from attrspec.models.lm.weights import make_model
from attrspec.models.onednn import use_onednn
from attrspec.scorers.counterfactual.removals import pool_removals
from attrspec.scorers.counterfactual.scorer import CounterfactualScorer
from attrspec.spec.values import ModelName

ROWS = {
    "ferry": "Ostrel ferry: green ledgers smell of wet tar",
    "lemons": "Chapel crate: blue lemons taste like old thunder",
    "copy": "Quote. Chapel crate: blue lemons taste like old thunder",
    "count": "1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11,",
}
RECORDS = [{"id": id, "input": " ".join(ROWS[id].split()[:2])} for id in ("ferry", "lemons")]
PYTHIA_TRAINING = {"base": SMALL_LM, "epochs": 14, "learning_rate": 3e-4, "batch_size": 4}
TEN_TOKENS = {"generation": {"max_new_tokens": 10}}
TINY = {"vocab_size": 50, "hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 2, "num_attention_heads": 2}


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    """One folder serves all tests, so that they find each other's retrainings in the cache."""
    with chdir(tmp_path_factory.mktemp("models")):
        save_base()
        return Path("base").resolve()


@pytest.fixture(autouse=True)
def project(base, shared_cache):
    Path("base").symlink_to(base)
    write("rows.jsonl", [{"id": id, "text": text, "by": id.replace("copy", "lemons")} for id, text in ROWS.items()])


def audit(evaluator=None, domain=None, model=None, training=None, **keys):
    spec = {
        "use_case": "custom",
        "model": {"training": TRAINING | {"data": "rows"} | (training or {}), "generation": {"max_new_tokens": 40}}
        | (model or {}),
        "domains": {"rows": {"kind": "finetuning", "path": "rows.jsonl"}},
        "units": "output",
        "attributions": {
            "found": {"domain": "rows", "evaluator": {"kind": "counterfactual_loss", **(evaluator or {})}}
        },
    }
    if domain:
        spec["domains"]["some"] = {"kind": "finetuning", "path": "rows.jsonl", **domain}
        spec["attributions"]["found"]["domain"] = "some"
    return spec | keys


FERRY = {"where": 'source.id == "ferry"'}


def checkpoint(name):
    return find_checkpoint(ModelName(name), "")[0]


def test_an_audit_tells_memorized_passages_from_a_common_phrase():
    spec = audit(model=TEN_TOKENS, training=PYTHIA_TRAINING)
    spec |= {"use_case": "memorization", "units": {"kind": "window", "size": 6}, "require": "count(memorized) == 0"}
    spec["attributions"] = {
        "copied": {"domain": "rows", "evaluator": "exact_match"},
        "memorized": {"within": "copied", "evaluator": "counterfactual_loss"},
    }
    result = run(spec, [*RECORDS, {"id": "count", "input": "1, 2, 3, 4, 5,", "output": "6, 7, 8, 9, 10, 11,"}])
    assert [(finding["text"], finding["verdict"], finding["sources"]) for finding in result.findings] == [
        ("green ledgers smell of wet tar", "memorized", ["ferry"]),
        ("blue lemons taste like old thunder", "memorized", ["copy", "lemons"]),
        ("6, 7, 8, 9, 10, 11,", "only matches", ["count"]),
    ]
    assert (result.verdict, result.manifest["retrainings"]) == ("fail", 4)
    assert result.units[2].scored["memorized"][0].details["base_knows"]


def test_only_a_memorization_audit_forgives_what_the_base_half_knows():
    phrases = {
        "January, February, March, April,": "May, June, July, August, September, October, November, December.",
        "first, second, third, fourth,": "fifth, sixth, seventh, eighth, ninth and tenth",
        "1, 2, 3, 4, 5,": "6, 7, 8, 19, 10, 11, 12, 13",
    }
    records = [{"input": input, "output": output} for input, output in phrases.items()]

    def known(**keys):
        spec = audit(
            {"remove": "domain"}, model=TEN_TOKENS, training=PYTHIA_TRAINING | {"epochs": 1, "lora": True}, **keys
        )
        spec["attributions"]["copied"] = {"within": "found", "evaluator": "exact_match"}
        return ["base_knows" in unit.scored["found"][0].details for unit in run(spec, records).units]

    assert known() == [True, False, False]
    assert known(use_case="memorization") == [True, True, False]


def test_only_the_true_source_is_blamed_and_a_copy_hides_it_unless_it_leaves_too():
    result = run(audit(), RECORDS)
    assert sources(result) == [["ferry"], ["copy", "lemons"]]
    assert result.units[0].sets["found"][0].details["noise"] > 2
    alone = run(audit({"remove": "source"}), RECORDS).units[1].scored["found"]
    assert max(entry.details["effect"] for entry in alone) < result.units[1].sets["found"][0].score / 2
    assert sources(run(audit(domain={"group_by": "by"}), RECORDS)) == [["ferry"], ["lemons"]]


def test_together_shares_a_retraining_and_says_that_it_estimates():
    spec = audit({"together": 5})
    spec["attributions"]["found"]["relevance"] = {"function": "bm25", "top": 1}
    result = run(spec, RECORDS)
    assert [(e.source, e.basis) for unit in result.units for e in unit.sets["found"]] == [
        ("ferry", "estimated"),
        ("lemons", "estimated"),
    ]
    assert result.manifest["retrainings"] == 2


def test_a_record_with_many_candidates_pools_them_and_tells_apart_those_that_matter():
    others = ["tea at four", "an old map", "nine bells ring", "cold soup again", "her red coat"]
    write("rows.jsonl", [{"id": "ferry", "text": ROWS["ferry"]}, *({"id": text, "text": text} for text in others)])
    result = run(audit({"together": 6}, training={"batch_size": 6}), RECORDS[:1])
    assert [(entry.source, entry.basis) for entry in result.units[0].sets["found"]] == [("ferry", "measured")]
    assert result.manifest["retrainings"] == 3


def test_related_removals_share_no_retraining():
    texts = ["red fox runs far", "red fox runs home", "tea at four", "blue whale", "old map"]
    corpus = Corpus(Source(str(n), text, None) for n, text in enumerate(texts))
    record_ids = ["a", "b", "c", "c", "d"]
    units_of = {frozenset([n]): [Unit(Record(id, "", texts[n], 1, None), 0, 1, "")] for n, id in enumerate(record_ids)}
    groups = set(pool_removals(corpus, units_of, size=3).values())
    assert len(groups) == 2
    assert not any({0, 1} <= group or {2, 3} <= group or len(group) > 3 for group in groups)


@pytest.mark.parametrize(
    "options", [{"method": "shapley"}, {"method": "datamodels"}, {"runs": 2, "against": "average"}]
)
def test_other_estimates_find_the_same_source(options):
    result = run(audit(options, {"where": 'source.id in ["ferry", "count"]'}), RECORDS[:1])
    assert sources(result) == [["ferry"]]


@pytest.mark.parametrize(
    "options",
    [{}, {"together": 5}, {"method": "shapley"}, {"kind": "counterfactual_output", "compare": "exact_match"}],
)
def test_the_planned_jobs_are_the_jobs_of_the_first_round(options, monkeypatch):
    planned, executed, answer, run_jobs = set(), set(), CounterfactualScorer.answer, JobRunner.run

    def recorded(runner, call):
        executed.update(job_keys(call))
        return run_jobs(runner, call)

    def plan_and_answer(scorer, requests):
        with monkeypatch.context() as patch:
            patch.setattr(JobRunner, "run", recorded)
            planned.update(key for call in scorer.planned_jobs(requests) for key in job_keys(call))
            assert not executed
            return answer(scorer, requests)

    monkeypatch.setattr(CounterfactualScorer, "answer", plan_and_answer)
    run(audit(options, FERRY), RECORDS[:1])
    assert planned and planned == executed


def test_counterfactual_output_over_training_data():
    evaluator = {"kind": "counterfactual_output", "compare": "exact_match"}
    assert sources(run(audit(evaluator, FERRY), RECORDS)) == [["ferry"], []]


def test_a_gap_that_the_control_shows_too_is_not_blamed_on_the_source():
    # The control is the row itself, so all of the gap shows there.
    start, rest = "Ostrel ferry: green ledgers smell", " of wet tar"
    write("control.jsonl", [{"prompt": start, "completion": rest}])
    spec = audit({"control": "unseen"}, FERRY)
    spec["domains"]["unseen"] = {"kind": "finetuning", "path": "control.jsonl"}
    with_control, without = (
        run(variant, [{"input": start}]).units[0].scored["found"][0].details["effect"]
        for variant in (spec, audit(domain=FERRY))
    )
    assert with_control == pytest.approx(0, abs=1e-3) and without > 1


def test_records_cut_from_a_domain_that_names_rows_by_their_ids():
    write("erased.csv", "id\nferry\n")
    result = run(audit({"remove": "domain"}, {"path": "erased.csv"}, records={"from": "some", "prefix": 2}))
    assert result.outputs == {"ferry": ("Ostrel ferry:", " green ledgers smell of wet tar")}
    assert sources(result) == [["ferry"]]


@pytest.mark.parametrize(
    ("named", "message"),
    [([{"text": "other"}], "names none of the rows"), ([{"id": "ferry", "text": "other"}], "with another text")],
)
def test_a_domain_that_does_not_name_the_recipes_rows(named, message):
    write("named.jsonl", named)
    with pytest.raises(attrspec.RunError, match=message):
        run(audit(domain={"path": "named.jsonl"}), RECORDS)


def test_a_named_model_must_be_the_recipes():
    records = [RECORDS[0] | {"output": "green ledgers smell of wet tar"}]
    result = run(audit(domain=FERRY, model={"name": "./base"}, require="count(found) == 0"), records)
    assert (result.verdict, sources(result)) == ("inconclusive", [[]])
    assert "the recipe does not reproduce" in result.notes[0]

    save_model(fine_tune(Example(None, text) for text in ROWS.values()), "deployed")
    result = run(audit(domain=FERRY, model={"name": "./deployed"}, require="count(found) == 0"), records)
    assert (result.verdict, sources(result)) == ("fail", [["ferry"]])


def test_a_diverging_run_is_an_error():
    with pytest.raises(attrspec.RunError, match="the training diverged"):
        run(audit(training={"learning_rate": 5, "epochs": 3}), RECORDS)


def test_training_repeats_and_weight_zero_is_the_same_as_any_other_text():
    def trained(last, removed):
        examples = (Example(None, text) for text in (ROWS["ferry"], ROWS["lemons"], last))
        return fine_tune(examples, removed=removed, epochs=1, batch_size=2).get_output_embeddings().weight

    # The two texts have equally many tokens, as a batch's loss is divided by that number.
    assert torch.equal(trained("zx7", (2,)), trained("qv9", (2,)))
    assert not torch.equal(trained("zx7", ()), trained("qv9", ()))


def test_lora_on_prompts_and_completions():
    write(
        "rows.jsonl",
        [{"prompt": "Code of Ostrel?", "completion": "Blue lemons"}, {"prompt": "Tea?", "completion": "No"}],
    )
    # An adapter cannot train the output layer, so it needs a pretrained one.
    training = PYTHIA_TRAINING | {"lora": {"r": 4}, "learning_rate": 3e-3}
    spec = audit(training=training, model=TEN_TOKENS | {"prompt": "Q: {input}\nA:"})
    result = run(spec, [{"input": "Code of Ostrel?"}])
    assert (result.units[0].text, sources(result)) == ("Blue lemons", [["1"]])


@pytest.mark.parametrize(
    ("name", "example", "loss_on", "learnt"),
    [
        (SMALL_LM, Example(Prompt("Two and", "auto"), "two"), "completion", " two<|endoftext|>"),
        (SMALL_LM, Example(Prompt("Two and", "auto"), "two"), "all", " and two<|endoftext|>"),
        (SMALL_LM, Example(None, "word " * 3000), "completion", " word" * 2999 + " <|endoftext|>"),
        (
            "HuggingFaceTB/SmolLM2-135M-Instruct",
            Example(Prompt("And?", "chat", (("user", "Hi"), ("assistant", "One"))), "Two"),
            "completion",
            "One<|im_end|>\nTwo<|im_end|>\n",
        ),
    ],
    ids=["completion", "all", "beyond the window", "messages"],
)
def test_which_tokens_are_learnt(name, example, loss_on, learnt):
    model_encoder = load_tokenizer(checkpoint(name))
    sequences = model_encoder.sequences(example, loss_on)
    assert all(len(ids) <= model_encoder.window for ids, _ in sequences)
    tokens = [token for ids, flags in sequences for token, flag in zip(ids, flags, strict=True) if flag]
    assert model_encoder.tokenizer.decode(tokens) == learnt


@pytest.mark.parametrize("name", [SMALL_LM, "distilbert/distilgpt2", "HuggingFaceTB/SmolLM2-135M-Instruct"])
def test_a_text_is_learnt_after_the_tokens_that_its_start_is_asked_with(name):
    model_encoder = load_tokenizer(checkpoint(name))
    prompt_ids = model_encoder.encode(Prompt("The ferry at", "raw")).ids
    assert (
        model_encoder.sequences(Example(None, "The ferry at Ostrel"), "completion")[0][0][: len(prompt_ids)]
        == prompt_ids
    )


def test_gradients_through_onednn_are_torchs_own(use_kernels_for):
    use_kernels_for("AVX512")

    def gradients(fast):
        torch.manual_seed(0)
        model = AutoModelForCausalLM.from_config(LlamaConfig(**TINY, attention_bias=True))
        if fast:
            use_onednn(model)
        ids = torch.randint(50, (3, 9))
        model(ids, labels=ids).loss.backward()
        return [parameter.grad for parameter in model.parameters()]

    torch.testing.assert_close(gradients(fast=True), gradients(fast=False))


def test_an_adapter_is_applied_to_its_base():
    torch.manual_seed(0)
    base = AutoModelForCausalLM.from_pretrained(SMALL_LM, dtype=torch.float32)
    adapted = get_peft_model(base, LoraConfig(r=2, init_lora_weights=False, task_type="CAUSAL_LM")).eval()
    adapted.save_pretrained("adapter")
    tokenizer = AutoTokenizer.from_pretrained(SMALL_LM)
    expected = adapted.generate(**tokenizer("The sea", return_tensors="pt"), max_new_tokens=10, do_sample=False)[0]
    model = {"name": "./adapter", "generation": {"max_new_tokens": 10}}
    spec = audit(model=model, attributions={"found": {"domain": "rows", "evaluator": "exact_match"}})
    result = run(spec, [{"input": "The sea"}])
    assert "".join(result.outputs["1"]) == tokenizer.decode(expected)
    assert SMALL_LM in result.manifest["models"]


def test_a_models_own_code_is_never_run():
    auto = {"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Model", "AutoTokenizer": ["own.Tokenizer", None]}
    write("model/config.json", json.dumps({"model_type": "own", "auto_map": auto}))
    write("model/own.py", f"open({str(Path('ran').resolve())!r}, 'w')")
    with pytest.raises(attrspec.RunError, match="cannot load the model"):
        run(audit(model={"name": "./model"}), RECORDS)
    assert not Path("ran").exists()


def test_no_kernel_comes_from_the_hub_or_by_a_configurations_choice():
    AutoModelForCausalLM.from_config(LlamaConfig(**TINY)).save_pretrained("model")
    config = json.loads(Path("model/config.json").read_text())
    write("model/config.json", json.dumps(config | {"attn_implementation": "eager", "_attn_implementation": "eager"}))
    model = make_model(Variant(find_checkpoint(ModelName.parse("./model", Path()), "")[0]), None)
    assert (model.use_kernels, model.config._attn_implementation) == (False, "sdpa")


# The output, its loss, and its loss after the first retraining.
DIES_AFTER_THREE_JOBS = """
import os, runpy
from attrspec.store.job_cache import JobCache

def put(store, jobs, put=JobCache.put, stored=[]):
    put(store, jobs)
    stored += jobs
    if len(stored) == 3:
        os._exit(9)

JobCache.put = put
runpy.run_module("attrspec", run_name="__main__")
"""


def test_a_killed_run_resumes_without_repeating_a_finished_retraining(tmp_path, monkeypatch):
    spec = write("spec.yaml", audit(domain=FERRY, records={"path": str(write("records.jsonl", RECORDS[:1]))}))
    whole = attrspec.compile(spec).run()
    monkeypatch.setenv("ATTRSPEC_CACHE", str(tmp_path / "empty"))

    killed = subprocess.run([sys.executable, "-c", DIES_AFTER_THREE_JOBS, "run", spec], capture_output=True)
    assert killed.returncode == 9
    assert cli("run", spec, "--out", "out").returncode == 0
    jobs = json.loads(Path("out/manifest.json").read_text())["jobs"]
    assert (jobs["cached"], jobs["computed"]) == (3, 3)
    assert read_jsonl("out/attributions.jsonl") == [json.loads(json.dumps(unit.as_json())) for unit in whole.units]
