"""The trainer's shortcuts, against plain autograd on padded batches and against trainings from the first step."""

import pytest
import torch
import transformers as hf
from conftest import write
from tiny import SIZES, TEXTS, TOKENS, save

from attrspec.cost.hardware import shape_of
from attrspec.models import onednn, tensor_file
from attrspec.models.checkpoints import find_checkpoint
from attrspec.models.lm import recipes, snapshots, training_pass
from attrspec.models.lm.prompts import Prompt
from attrspec.models.lm.recipes import Example, LoraSettings, Recipe, Variant
from attrspec.models.lm.training import Trainer
from attrspec.models.lm.weights import initial_model, make_model, make_trainer
from attrspec.scorers.lm_jobs import retraining_share
from attrspec.spec.values import ModelName

SMALL = SIZES | TOKENS | {"hidden_size": 32, "intermediate_size": 48}
CONFIGS = {
    # GPT-2 has dropout, tied embeddings and transposed weights.
    "gpt2": hf.GPT2Config(vocab_size=400, n_embd=32, n_layer=1, n_head=2, **TOKENS),
    "llama": hf.LlamaConfig(**SMALL),
    "gemma2": hf.Gemma2Config(**SMALL, head_dim=8, num_key_value_heads=1),
    "mixtral": hf.MixtralConfig(**SMALL, num_key_value_heads=1, num_local_experts=2, num_experts_per_tok=1),
    "mamba": hf.MambaConfig(vocab_size=400, hidden_size=16, state_size=4, num_hidden_layers=1, **TOKENS),
}
LORA = LoraSettings(4, 8, 0.1, ())
WORDS = " ".join(TEXTS).split()
EXAMPLES = tuple(Example(Prompt(WORDS[row], "raw"), " ".join(["", *WORDS[row + 1 : 2 * row + 2]])) for row in range(8))


def tiny_variant(kind, lora=None, **changes):
    name = ModelName.parse(save(kind, hf.AutoModelForCausalLM, CONFIGS[kind]), write("x", "").parent)
    recipe = Recipe(EXAMPLES, 2, 3e-3, 2, 0.1, "completion", lora)._replace(**changes)
    return Variant(find_checkpoint(name, "")[0], recipe)


@pytest.fixture(autouse=True)
def shortcuts_for_tiny_models(monkeypatch):
    monkeypatch.setattr(training_pass, "_MIN_WIDTH", 8)
    monkeypatch.setattr(training_pass, "_MIN_KEPT_BYTES", 0)
    monkeypatch.setattr(recipes, "_TOKENS_PER_SNAPSHOT", 0)
    snapshots._shared_snapshots.cache_clear()


@pytest.mark.parametrize("capability", ["AVX2", "AVX512"])
@pytest.mark.parametrize(("kind", "lora"), [*((kind, None) for kind in CONFIGS), ("llama", LORA)])
def test_a_step_has_the_gradient_of_the_padded_batch(kind, lora, capability, use_kernels_for, monkeypatch):
    """Of the eight rows in the four passes of a step, five are removed. So at least one pass has no other row."""
    use_kernels_for(capability)
    monkeypatch.setattr(onednn, "_GRADIENT_ROWS", 150)
    variant = tiny_variant(kind, lora, gradient_accumulation_steps=4, max_grad_norm=0)
    with initial_model(variant, "cpu") as model:
        trainer, gradients = make_trainer(model, variant._replace(removed=(0, 2, 3, 5, 6))), []
        trainer.optimizer.register_step_pre_hook(
            lambda *_: gradients.append([parameter.grad.clone() for parameter in trainer.parameters])
        )
        for step in range(2):
            with torch.random.fork_rng():
                expected = torch.autograd.grad(trainer.loss(step, trainer.weights), trainer.parameters)
            trainer.step(step)
            torch.testing.assert_close(gradients[step], list(expected), atol=1e-5, rtol=1e-4)
    assert all(parameter.grad is None for parameter in model.parameters())


def test_the_linear_layers_read_neither_padding_nor_removed_rows():
    variant = tiny_variant("llama", batch_size=8)._replace(removed=(7,))
    with initial_model(variant, "cpu") as model:
        trainer, tokens = make_trainer(model, variant), []
        layer = model.model.layers[0].mlp.up_proj
        layer.register_forward_hook(lambda _, inputs, __: tokens.append(inputs[0].shape[:-1].numel()))
        trainer.step(0)
    assert tokens == [sum(len(row.tokens.loss_mask) - 1 for row in trainer.batches[0] if row.example != 7)]


def steps_taken(monkeypatch):
    steps, step = [], Trainer.step
    monkeypatch.setattr(Trainer, "step", lambda trainer, number: steps.append(number) or step(trainer, number))
    return steps


@pytest.mark.parametrize(
    ("kind", "lora", "has_room"), [("gpt2", None, True), ("llama", LORA, True), ("gpt2", None, False)]
)
def test_resuming_from_another_retraining_gives_the_same_weights_bit_for_bit(kind, lora, has_room, monkeypatch):
    if not has_room:
        monkeypatch.setattr(tensor_file, "MAX_BYTES", 0)
    variant, steps = tiny_variant(kind, lora, epochs=1), steps_taken(monkeypatch)
    with initial_model(variant, "cpu") as model:
        rows = [batch[0].example for batch in make_trainer(model, variant).batches]
    # A retraining resumes only from its own seed and recipe, and from no later than its first removed row.
    make_model(variant._replace(removed=(rows[3],), recipe=variant.recipe._replace(learning_rate=1e-2)), "cpu")
    make_model(variant._replace(removed=(rows[3],), seed=1), "cpu")
    for removed, first_step in [([2], 0), ([3], 2), ([1, 3], 1), ([0], 0)]:
        retraining = variant._replace(removed=tuple(rows[step] for step in removed))
        steps.clear()
        resumed = make_model(retraining, "cpu")
        assert steps == list(range(first_step if has_room else 0, 4))
        with monkeypatch.context() as patch:
            patch.setattr("attrspec.models.lm.weights.take_shared_steps", lambda *_: 0)
            torch.testing.assert_close(resumed.state_dict(), make_model(retraining, "cpu").state_dict(), atol=0, rtol=0)


def test_plan_expects_the_steps_that_retrainings_take(monkeypatch):
    variant, steps = tiny_variant("gpt2", epochs=1), steps_taken(monkeypatch)
    for row in range(8):
        make_model(variant._replace(removed=(row,)), "cpu")
    # The three steps before the last snapshot are taken once, and each retraining skips one row in eight.
    share = (len(steps) - 3) / (8 * 4) * 7 / 8
    assert retraining_share(variant.recipe, shape_of(variant.checkpoint), removed=1) == pytest.approx(share)
