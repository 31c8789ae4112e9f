"""The built-in trainer against the Hugging Face Trainer, and the recipe that `init` reads from what that leaves."""

import json
import shutil
from pathlib import Path

import pytest
import torch
import transformers as hf
from click.testing import CliRunner
from conftest import write
from tiny import TEXTS
from tiny_training import base_checkpoint, save_base

import attrspec
from attrspec.cli.main import commands
from attrspec.models.lm.recipes import Example, Recipe, Variant
from attrspec.models.lm.tokenization import load_tokenizer
from attrspec.models.lm.weights import initial_model, make_trainer

ROWS = [" ".join(" ".join(TEXTS).split()[start : 2 * start + 3]) for start in range(11)]


@pytest.fixture(autouse=True)
def project():
    save_base()
    write("rows.jsonl", [{"text": text} for text in ROWS])


def hugging_face_trainer(order, max_length=None, **arguments):
    """Return a Trainer for `./base` that takes the rows of each epoch in the order that `order(epoch)` gives."""
    tokenizer = hf.AutoTokenizer.from_pretrained("base")
    encoded = [tokenizer(text + tokenizer.eos_token).input_ids[:max_length] for text in ROWS]

    class Sampler:
        epoch = -1

        def __len__(self):
            return len(ROWS)

        def __iter__(self):
            self.epoch += 1
            return iter(order(self.epoch))

    trainer = hf.Trainer(
        hf.AutoModelForCausalLM.from_pretrained("base"),
        hf.TrainingArguments("tuned", use_cpu=True, report_to="none", disable_tqdm=True, **arguments),
        hf.DataCollatorForSeq2Seq(tokenizer),
        train_dataset=[{"input_ids": ids, "labels": ids} for ids in encoded],
        processing_class=tokenizer,
    )
    trainer._get_train_sampler = lambda *_: Sampler()
    return trainer


@pytest.mark.parametrize(
    "settings",
    [
        {"lr_scheduler_type": "cosine", "warmup_steps": 0.25, "gradient_accumulation_steps": 2, "weight_decay": 0.5},
        {"lr_scheduler_type": "linear", "warmup_steps": 2, "max_steps": 8, "max_length": 7, "max_grad_norm": 0.3},
        {"lr_scheduler_type": "constant", "gradient_accumulation_steps": 4, "max_grad_norm": 0},
    ],
)
def test_it_trains_the_same_weights_as_the_hugging_face_trainer(settings):
    recipe = Recipe([Example(None, text) for text in ROWS], 3, 2e-3, 2, 0, "all", None, 1e-6)._replace(**settings)
    variant = Variant(base_checkpoint(), recipe)
    with initial_model(variant, "cpu") as model:
        trainer = make_trainer(model, variant)
        trainer.train()
    seen = [sequence.example for batch in trainer.batches for sequence in batch] + [0] * len(ROWS)
    theirs = hugging_face_trainer(
        lambda epoch: seen[epoch * len(ROWS) :][: len(ROWS)],
        num_train_epochs=3,
        learning_rate=2e-3,
        per_device_train_batch_size=2,
        adam_epsilon=1e-6,
        save_strategy="no",
        **settings,
    )
    theirs.train()
    assert len(trainer.batches) == theirs.state.global_step
    torch.testing.assert_close(model.state_dict(), theirs.model.state_dict(), atol=2e-5, rtol=0)


def test_max_length_truncates_where_the_window_would_only_split():
    tokenizer, example = load_tokenizer(base_checkpoint()), Example(None, ROWS[-1])
    ((whole, _),), ((start, _),) = (tokenizer.sequences(example, "all", length) for length in (None, 5))
    assert start == whole[:5] != whole


def init(*options, use_case="memorization"):
    """Return the keys that `init` writes under `model.training`, and what it prints."""
    done = CliRunner().invoke(
        commands, ["init", use_case, "new", "--sources", "rows.jsonl", *options], catch_exceptions=False
    )
    if done.exit_code:
        return None, done.output
    training = attrspec.load("new/spec.yaml").model.training
    return training.model_dump(exclude_unset=True, exclude={"data"}), done.output


@pytest.mark.parametrize(
    ("schedule", "length"),
    [("cosine", {"epochs": 5}), ("linear", {"max_steps": 14}), ("constant_with_warmup", {"epochs": 4})],
)
def test_init_reads_the_recipe_from_a_trainers_log(schedule, length):
    shared = {"learning_rate": 3e-4, "warmup_steps": 4, "gradient_accumulation_steps": 2}
    trainer = hugging_face_trainer(
        lambda _: range(len(ROWS)),
        num_train_epochs=length.get("epochs", 1),
        max_steps=length.get("max_steps", -1),
        per_device_train_batch_size=2,
        lr_scheduler_type=schedule,
        logging_steps=3,
        **shared,
    )
    trainer.train()
    trainer.save_model()
    recipe, output = init("--model", "./tuned", "--base", "./base")
    assert (
        recipe
        == {"base": "../base", "batch_size": 2, "lr_scheduler_type": schedule.partition("_")[0]} | shared | length
    )
    assert "placeholders" not in output


TRL = "model_name_or_path: ./base\n"
AXOLOTL = "base_model: ./base\nlearning_rate: 2e-4\n"
TRL_DEFAULTS = {"epochs": 3, "learning_rate": 2e-5, "batch_size": 8, "max_length": 1024, "seed": 42}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (TRL, TRL_DEFAULTS),
        (
            TRL + "learning_rate: 1e-4\nwarmup_ratio: 0.1\nlr_scheduler_type: cosine\nmax_steps: -1\nuse_peft: true",
            TRL_DEFAULTS
            | {"learning_rate": 1e-4, "warmup_steps": 0.1, "lr_scheduler_type": "cosine"}
            | {"lora": {"r": 16, "alpha": 32, "dropout": 0.05, "target_modules": ["q_proj", "v_proj"]}},
        ),
        (
            TRL + "num_train_epochs: 1.5\nper_device_train_batch_size: 2\nlr_scheduler_type: constant\nwarmup_steps: 3",
            {"max_steps": 9, "batch_size": 2, "lr_scheduler_type": "constant", "learning_rate": 2e-5}
            | {"max_length": 1024, "seed": 42},
        ),
        (
            AXOLOTL + "micro_batch_size: 2\ngradient_accumulation_steps: 3\nnum_epochs: 50\nsequence_len: 256\n"
            "adapter: lora\nlora_r: 4\nlora_alpha: 8\nlora_target_linear: true\nweight_decay:\ntrain_on_inputs: true",
            {"epochs": 50, "learning_rate": 2e-4, "lr_scheduler_type": "cosine", "warmup_steps": 3, "batch_size": 2}
            | {"gradient_accumulation_steps": 3, "max_length": 256, "seed": 42, "loss_on": "all"}
            | {"lora": {"r": 4, "alpha": 8, "dropout": 0, "target_modules": []}},
        ),
        (
            TRL + "stage: sft\nmax_samples: 1000",
            TRL_DEFAULTS
            | {"learning_rate": 5e-5, "max_length": 2048}
            | {"lora": {"r": 8, "alpha": 16, "dropout": 0, "target_modules": []}},
        ),
        (
            TRL + "lora_rank: 2\nlora_target: q_proj, o_proj\ncutoff_len: 64\ntrain_on_prompt: true",
            TRL_DEFAULTS
            | {"learning_rate": 5e-5, "max_length": 64, "loss_on": "all"}
            | {"lora": {"r": 2, "alpha": 4, "dropout": 0, "target_modules": ["q_proj", "o_proj"]}},
        ),
    ],
)
def test_init_reads_the_recipe_from_a_yaml_file(text, expected):
    recipe, output = init("--recipe", str(write("config.yaml", text)))
    assert recipe == {"base": "../base", "loss_on": "completion"} | expected
    assert "cannot follow" not in output


def test_init_says_whose_defaults_it_assumes_and_what_it_cannot_follow_of_llama_factory():
    text = TRL + "stage: dpo\nfinetuning_type: freeze\nmax_samples: 3\ntemplate: llama3\nlearning_rate: 1e-4\nseed: 1"
    output = " ".join(init("--recipe", str(write("config.yaml", text)))[1].split())
    assert "a file of LLaMA-Factory, with its default `epochs`, `batch_size`" in output
    assert all(f"`{name}`" in output for name in ("stage", "finetuning_type", "max_samples", "template"))


def test_init_notices_that_the_log_has_fewer_steps_than_the_yaml_file():
    shutil.copytree("base", "tuned")
    write("tuned/trainer_state.json", json.dumps({"log_history": [], "max_steps": 3}))
    recipe, output = init("--model", "./tuned", "--recipe", str(write("config.yaml", TRL + "max_length: null")))
    assert "takes 6 steps, but `tuned/trainer_state.json` has 3" in " ".join(output.split())
    assert "max_length" not in recipe


def write_log(name, peak):
    log = [{"step": step + 1, "learning_rate": peak * (1 - step / 6)} for step in range(6)]
    state = {"log_history": log, "max_steps": 6, "global_step": 6, "epoch": 3.0, "train_batch_size": 8}
    return str(write(name, json.dumps(state)))


def test_init_knows_a_trainers_log_under_any_name():
    recipe, _ = init("--base", "./base", "--recipe", write_log("run 7.json", peak=3e-4))
    assert (recipe["learning_rate"], recipe["epochs"]) == (3e-4, 3)


@pytest.mark.parametrize(
    ("text", "note"),
    [
        (TRL, None),
        (TRL + "learning_rate: 1e-3", "rate is 0.001, but `tuned/trainer_state.json` shows 2e-05"),
        (TRL + "num_train_epochs: 1", "takes 2 steps, but `tuned/trainer_state.json` has 6: are these the settings"),
        ("model_name_or_path: org/other", "trains `org/other`, but the base is `./base`"),
    ],
)
def test_init_notices_the_yaml_file_of_another_training(text, note):
    shutil.copytree("base", "tuned")
    write_log("tuned/trainer_state.json", peak=2e-5)
    _, output = init("--model", "./tuned", "--base", "./base", "--recipe", str(write("config.yaml", text)))
    assert note in output if note else "this training?" not in output


def test_without_the_fine_tune_init_cannot_follow_a_new_chat_template():
    _, output = init("--recipe", str(write("config.yaml", TRL + "chat_template_path: chat.jinja")))
    assert "cannot follow `chat_template_path`" in output


@pytest.mark.parametrize(("script", "is_missed"), [("train.py", True), ("../train.py", False)])
def test_init_says_which_files_the_command_will_not_find(script, is_missed):
    write("train.py", "")
    _, output = init("--base", "./base", "--command", f"python {script} {{data}} {{seed}} {{out}}")
    assert ("runs in `new`, and will not find `train.py`" in output) == is_missed


@pytest.mark.parametrize(("use_case", "name"), [("model_debugging", "caused"), ("behaviour_debugging", "gone")])
def test_with_a_recipe_init_confirms_the_rows_that_it_would_only_rank(use_case, name):
    shutil.copytree("base", "tuned")
    write("tuned/README.md", "Trained.")
    options = ["--model", "./tuned", "--records", str(write("wrong.jsonl", [{"input": "Blue", "output": "lemons"}]))]
    recipe, _ = init(*options, "--recipe", str(write("config.yaml", TRL)), use_case=use_case)
    assert recipe["learning_rate"] == 2e-5
    assert attrspec.load("new/spec.yaml").attributions[name].evaluator.kind.startswith("counterfactual")


def test_init_takes_a_command_for_preference_pairs_and_makes_up_no_hyperparameter():
    write("rows.jsonl", [{"prompt": "Lemons?", "chosen": " Blue.", "rejected": " Red."}])
    recipe, _ = init("--base", "./base", "--command", "python 'my dpo.py' {data} {seed} {out}")
    assert recipe == {"base": "../base", "command": ["python", "my dpo.py", "{data}", "{seed}", "{out}"]}


def test_trl_trains_on_every_turn_of_a_chat():
    write("rows.jsonl", [{"messages": [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Yes"}]}])
    assert init("--recipe", str(write("config.yaml", TRL)))[0]["loss_on"] == "all"


def test_init_takes_lora_from_the_adapter_and_names_what_it_cannot_follow():
    adapter = {"peft_type": "LORA", "r": 2, "lora_alpha": 6, "target_modules": ["o_proj"], "use_dora": True}
    write("adapter/adapter_config.json", json.dumps(adapter | {"base_model_name_or_path": "./base"}))
    config = write(
        "config.yaml", TRL + "use_peft: true\npacking: true\noptim: adafactor\nlr_scheduler_type: polynomial"
    )
    recipe, output = init("--model", "./adapter", "--recipe", str(config))
    assert recipe["lora"] == {"r": 2, "alpha": 6, "dropout": 0, "target_modules": ["o_proj"]}
    assert all(
        f"`{name}`" in output for name in ("packing", "optim", "polynomial", "use_dora", "model.training.command")
    )


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("training_args.bin", "cos\nmkdir\n(S'ran'\ntR.", "never opens a pickle"),
        ("config.yaml", "seed: !!python/object/apply:os.mkdir [ran]", "config.yaml:1: cannot parse"),
        ("config.yaml", "a: 1", "no settings of a training"),
        ("config.yaml", TRL + "learning_rate: fast", "`learning_rate` must be a number"),
        ("config.yaml", TRL + "num_train_epochs: ten", "`num_train_epochs` must be a number, and is `ten`"),
        ("trainer_state.json", '{"log_history": []}', "cannot read the training's settings"),
    ],
)
def test_init_refuses_what_is_no_recipe(name, content, cause):
    recipe, output = init("--base", "./base", "--recipe", str(write(name, content)))
    assert recipe is None and cause in output
    assert not Path("ran").exists()
