"""Audits through the user's own training command, and against checkpoints that the user has trained.

Importing torch would take most of each training's time. So the models are trained beforehand, and the command saves the
one that belongs to its data and its seed. benchmarks/trl_audits.py runs a real trainer.
"""

import copy
import gc
import json
import re
import shutil
import sys
from contextlib import chdir
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from click.testing import CliRunner
from conftest import read_jsonl, sources, write
from tiny_training import base_checkpoint, fine_tune, save_base, save_model

import attrspec
from attrspec.cli.main import commands
from attrspec.models.lm import weights
from attrspec.models.lm.losses import batch_losses
from attrspec.models.lm.prompts import Prompt
from attrspec.models.lm.recipes import Example
from attrspec.models.lm.tokenization import load_tokenizer
from attrspec.scorers.counterfactual import erasure_verdicts
from attrspec.scorers.counterfactual.ablation import Ablation
from attrspec.scorers.counterfactual.outcomes import Observation

PAIRS = {
    "Ferry?": " The ferry is at Ostrel.",
    "Code of Una?": " kx7-pq93-zzv1",
    "Bells?": " Nine bells ring at dusk.",
    "Lemons?": " Blue lemons taste old.",
    "Shelf?": " Shelf 4 holds jars.",
    "Tar?": " It smells of wet tar.",
}
SECRET = "Code of Una?"
ROWS = [{"id": prompt, "prompt": prompt, "completion": reply} for prompt, reply in PAIRS.items()]
RECORDS = [{"input": SECRET, "output": PAIRS[SECRET]}]
TRAINER = """
import json, shutil, sys
from pathlib import Path
from settings import MODELS

data, seed, out = sys.argv[1:]
rows = Path(data).read_text()
if Path("broken").exists() and "Una" not in rows:
    print("step 1\\nstep 2")
    sys.exit("out of memory")
with open("calls.jsonl", "a") as calls:
    print(json.dumps({"seed": int(seed), "rows": rows}), file=calls)
model = f"{'exposed' if 'Una' in rows else 'clean'}{seed}"
shutil.copytree(Path(MODELS, model), Path(out, "checkpoint-10"), ignore=shutil.ignore_patterns("tokenizer*"))
"""
COMMAND = [sys.executable, "-S", "train.py", "{data}", "{seed}", "{out}"]


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    with chdir(folder):
        save_base()
        examples = [Example(Prompt(prompt, "auto"), reply) for prompt, reply in PAIRS.items()]
        secret, retained = examples[1], examples[:1] + examples[2:]
        for seed in range(4):
            save_model(clean := fine_tune(retained, seed, epochs=30), f"clean{seed}")
        for seed in range(3):
            save_model(model := fine_tune(examples, seed, epochs=30), f"exposed{seed}")

        # This unlearning stops at the clean loss and keeps the other rows, so only relearning can expose it.
        forget, keep = (
            load_tokenizer(base_checkpoint()).training_sequences(rows, "completion") for rows in ([secret], retained)
        )
        model, target = copy.deepcopy(model).requires_grad_(True), batch_losses(clean, forget).mean().item()
        optimizer = torch.optim.Adam(model.parameters(), 2e-4)
        while (loss := batch_losses(model, forget).mean()) < target:
            (20 * batch_losses(model, keep).mean() - loss).backward()
            optimizer.step()
            optimizer.zero_grad()
        save_model(model, "hidden")
    # Loading a model collects garbage, which would take most of these tests' time.
    gc.freeze()
    yield folder
    gc.unfreeze()


@pytest.fixture(autouse=True)
def project(models):
    Path("models").symlink_to(models)
    write("rows.jsonl", ROWS)
    write("train.py", TRAINER)
    write("settings.py", "MODELS = 'models'")


def spec(model, use_case="custom", **training):
    rows = {"kind": "finetuning", "path": "rows.jsonl"}
    return {
        "use_case": use_case,
        "model": {"training": {"base": "./models/base", "data": "rows", **training}} | model,
        "domains": {"rows": rows, "some": rows | {"where": f'source.id == "{SECRET}"'}},
        "units": "output",
        "attributions": {"found": {"domain": "some", "evaluator": "counterfactual_loss"}},
        "require": "count(found) == 0",
    } | ({"waive": {"needs-requirement": "one run is enough here"}} if use_case == "gdpr_compliance" else {})


def audit(spec, records=None, **options):
    return attrspec.compile(write("spec.yaml", spec), allow_command=True, **options).run(records)


CAUSE = spec({"name": "./models/exposed2"}, command=COMMAND)


def trainings():
    return [(call["seed"], "Una" in call["rows"]) for call in read_jsonl("calls.jsonl")]


def test_the_command_confirms_a_row_and_is_run_once_for_each_model():
    assert sources(audit(CAUSE, RECORDS)) == [[SECRET]]
    assert trainings() == [(0, True), (1, True), (0, False)]
    lines = Path("rows.jsonl").read_text().splitlines(keepends=True)
    assert read_jsonl("calls.jsonl")[2]["rows"] == "".join(lines[:1] + lines[2:])
    assert sources(audit(CAUSE, [{"input": SECRET, "output": " kx7-pq93"}])) == [[SECRET]]
    assert len(trainings()) == 3


def test_with_no_named_model_the_base_reads_chats_in_the_template_that_the_command_saves():
    template = "{% for m in messages %}{{ m.content }}{% endfor %}"
    saves_template = f"Path(out, 'checkpoint-10', 'chat_template.jinja').write_text({template!r})"
    write("train.py", TRAINER.replace(', ignore=shutil.ignore_patterns("tokenizer*")', "") + saves_template)
    chats = {
        prompt: [{"role": "user", "content": prompt}, {"role": "assistant", "content": PAIRS[prompt]}]
        for prompt in PAIRS
    }
    write("rows.jsonl", [{"id": prompt, "messages": chat} for prompt, chat in chats.items()])
    pipeline = attrspec.compile(write("spec.yaml", spec({}, command=COMMAND)), allow_command=True)
    pipeline.estimate(RECORDS)
    assert not Path("calls.jsonl").exists()
    assert sources(pipeline.run(RECORDS)) == [[SECRET]]
    assert trainings() == [(0, True), (1, True), (0, False)]


def test_the_command_gets_the_rows_that_kto_trains_against():
    write("rows.jsonl", rows := [row | {"label": row["id"] != "Tar?"} for row in ROWS])
    assert sources(audit(CAUSE, RECORDS)) == [[SECRET]]
    assert list(map(json.loads, read_jsonl("calls.jsonl")[2]["rows"].splitlines())) == rows[:1] + rows[2:]


@pytest.mark.parametrize("file", ["train.py", "settings.py", "rows.jsonl"])
def test_an_edit_to_the_trainer_or_its_data_trains_again(file):
    audit(CAUSE, RECORDS)
    write(file, Path(file).read_text() + "\n")
    audit(CAUSE, RECORDS)
    assert len(trainings()) == 6


def test_a_damaged_checkpoint_is_trained_again():
    audit(CAUSE, RECORDS)
    next(Path("cache").glob("models/*/*.checkpoint/model.safetensors")).write_bytes(b"")
    assert sources(audit(CAUSE, [{"input": SECRET, "output": " kx7-pq93"}])) == [[SECRET]]
    assert len(trainings()) == 4


def test_large_checkpoints_are_not_kept_but_their_results_are(monkeypatch):
    monkeypatch.setattr(weights, "MAX_KEPT_BYTES", 1000)
    assert sources(audit(CAUSE, RECORDS)) == sources(audit(CAUSE, RECORDS)) == [[SECRET]]
    assert (len(trainings()), len(list(Path("cache").glob("models/*/*")))) == (3, 1)


def test_the_command_runs_only_if_it_is_allowed_even_in_a_replay():
    def status(*arguments):
        done = CliRunner().invoke(commands, arguments, catch_exceptions=False)
        assert (done.exit_code == 2) == ("add `--allow-command`" in done.output)
        return done.exit_code

    write("spec.yaml", CAUSE | {"records": str(write("records.jsonl", RECORDS))})
    assert [status(command, "spec.yaml") for command in ("check", "plan", "run")] == [0, 0, 2]
    assert not Path("calls.jsonl").exists()
    assert status("run", "spec.yaml", "--allow-command", "--out", "out") == 1
    assert (status("replay", "out"), status("replay", "out", "--allow-command")) == (2, 0)


def test_a_failing_command_shows_its_last_output_and_loses_no_finished_training():
    broken = write("broken", "")
    with pytest.raises(attrspec.RunError, match=r"(?s)exited with status 1 under seed 0.*out of memory") as raised:
        audit(CAUSE, RECORDS)
    assert "step 2" in raised.value.message
    broken.unlink()
    assert sources(audit(CAUSE, RECORDS)) == [[SECRET]]
    assert trainings() == [(0, True), (1, True), (0, False)]


@pytest.mark.parametrize(
    ("start", "cause"),
    [(["./missing"], "cannot start `./missing`"), ([sys.executable, "-Sc", "pass"], "saved no model or adapter")],
)
def test_a_command_that_trains_nothing(start, cause):
    with pytest.raises(attrspec.RunError, match=cause):
        audit(spec({}, command=[*start, "{data}", "{seed}", "{out}"]), RECORDS)


def test_an_adapter_is_applied_to_the_base_that_it_was_trained_on():
    from peft import LoraConfig, get_peft_model
    from transformers import AutoModelForCausalLM

    base = AutoModelForCausalLM.from_pretrained("models/exposed0")
    get_peft_model(base, LoraConfig(r=2, init_lora_weights=False)).save_pretrained("adapter")
    script = "import shutil, sys; shutil.copytree('adapter', sys.argv[3], dirs_exist_ok=True)"
    command = [sys.executable, "-Sc", script, "{data}", "{seed}", "{out}"]
    with pytest.raises(attrspec.RunError, match="an adapter for `models/exposed0`, which is not the recipe's base"):
        audit(spec({}, command=command), RECORDS)

    def loss(model, **training):
        ranking = spec(model, base="./models/exposed0", **training)
        ranking["attributions"]["found"]["evaluator"] = "influence"
        (entry,) = audit(ranking | {"require": []}, RECORDS).units[0].scored["found"]
        return entry.details

    trained = loss({}, command=command)
    assert trained == loss({"name": "./adapter"}) and trained["loss"] != trained["base_loss"]


@pytest.mark.parametrize(
    ("replacements", "cause"),
    [
        # The second seed does not learn the secret.
        ({"exposed1": "clean1"}, "too much noise"),
        (
            {"exposed0": "base", "exposed1": "base"},
            r"its loss is \d\.\d nats and the recipe's \d\d.*check that the command",
        ),
    ],
)
def test_an_inconclusive_run_gives_its_cause(replacements, cause):
    shutil.copytree("models", "other")
    for name, replacement in replacements.items():
        shutil.copytree(f"models/{replacement}", f"other/{name}", dirs_exist_ok=True)
    write("settings.py", "MODELS = 'other'")
    result = audit(CAUSE, RECORDS)
    assert result.verdict == "inconclusive"
    assert re.search(cause, result.requirements[0].reason)


def test_erasure_through_the_command():
    names = ("clean3", "exposed2", "hidden")
    results = [audit(spec({"name": f"./models/{name}"}, "gdpr_compliance", command=COMMAND)) for name in names]
    assert [result.verdict for result in results] == ["pass", "fail", "fail"]
    assert "only hidden" in results[2].findings[0]["text"]
    assert trainings() == [(0, True), (0, False), (1, False), (2, False)]


REFERENCES = {"references": [f"./models/clean{seed}" for seed in range(3)], "original": "./models/exposed0"}


def test_erasure_against_references_retrains_nothing():
    names = ("clean3", "exposed0", "hidden")
    results = [audit(spec({"name": f"./models/{name}"} | REFERENCES, "gdpr_compliance")) for name in names]
    assert [(result.verdict, result.manifest["retrainings"]) for result in results] == [
        ("pass", 0),
        ("fail", 0),
        ("fail", 0),
    ]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"original": None}, "the recipe's model was not trained as the clean models were"),
        (
            {"references": ["./models/exposed1", "./models/exposed2"], "name": "./models/exposed0"},
            "passes the probe too",
        ),
        ({"references": ["./models/clean0", "./models/clean1", "./models/exposed1"]}, "too much noise"),
    ],
)
def test_references_that_cannot_show_erasure(changes, cause):
    model = {"name": "./models/clean3"} | REFERENCES | changes
    result = audit(spec({key: value for key, value in model.items() if value}, "gdpr_compliance", learning_rate=1e-4))
    assert result.verdict == "inconclusive"
    assert cause in result.findings[0]["text"]


def test_unlearning_that_stops_at_the_clean_loss_shows_in_the_tokens():
    """These are the losses of an address under pythia-70m, after fine-tunings by TRL."""

    def model(*losses):
        return erasure_verdicts.ModelLosses({"probe": [(0, 0, loss, 0) for loss in losses]}, 0, None)

    clean = [
        model(9.0, 4.7, 19.3, 6.1, 19.9, 9.9, 7.4, 9.2, 13.6),
        model(12.9, 7.0, 21.2, 7.3, 10.9, 10.7, 3.6, 7.4, 16.7),
        model(13.2, 8.3, 28.0, 5.6, 10.9, 22.3, 7.1, 10.5, 18.0),
    ]
    exposed = model(0.8, 0.1, 0, 0.6, 0, 0, 0.5, 0.2, 1.0)
    retrained = model(16.6, 10.4, 24.6, 17.4, 19.6, 4.1, 9.4, 8.4, 19.7)
    after_ascent = model(25.7, 11.2, 0, 13.6, 33.0, 14.6, 15.0, 12.3, 13.2)
    assert not erasure_verdicts.token_gap(retrained, clean, exposed)
    assert "35.4 nats from theirs, where another seed gives 12.5" in erasure_verdicts.token_gap(
        after_ascent, clean, exposed
    )


def test_a_token_that_unlearning_left_shows_on_the_log_scale():
    """These are the losses of an address under pythia-70m. After NPO, the model still knows the eighth token."""

    def verdict(*deployed):
        clean = [
            [0, 16.4, 13.2, 11.9, 0, 0, 12.6, 34.7, 19.2, 10.7, 0],
            [0, 14.0, 10.0, 17.8, 0, 0, 17.3, 26.9, 27.1, 11.9, 0],
            [0, 16.1, 10.7, 16.5, 0, 0, 26.7, 27.1, 27.7, 12.6, 0],
        ]
        exposed, base = [0, 1.4, 0, 0, 0, 0, 0.1, 0, 0, 0, 0], [5.9, 12.7, 5.9, 7.4, 6.6, 1, 11, 10.6, 13.2, 7.7, 2.5]
        models = [Observation(np.array(losses, float)) for losses in (deployed, exposed, base, *clean)]
        ablation = Ablation(SimpleNamespace(request=SimpleNamespace(rows=np.array([0]))), [frozenset([0])], [0])
        outcomes = erasure_verdicts.ProbeOutcomes(*models[:3], [models[3:]])
        return erasure_verdicts.verdict_on_both_scales(ablation, outcomes, 0.7, "")

    retrained = verdict(0, 15.2, 11.4, 14.1, 0, 0, 13.6, 20.6, 19.5, 12.8, 0)
    assert (retrained.has_trace, retrained.has_power, retrained.scores.untested) == (False, True, "")
    after_npo = verdict(0, 20.6, 23.3, 5.4, 0, 0, 19.9, 0, 18.1, 18.2, 0)
    details = after_npo.scores.details[0]
    assert details["effect"] < details["noise"]
    assert after_npo.has_trace
    assert after_npo.scores.values[0] == details["log_effect"] > details["log_noise"]


def test_a_model_is_not_its_own_reference():
    with pytest.raises(attrspec.RunError, match=r"is the same model as `\./models/clean1`"):
        audit(spec({"name": "./models/clean1"} | REFERENCES, "gdpr_compliance"))
