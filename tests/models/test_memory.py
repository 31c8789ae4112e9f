"""Compact weights, one copy of a base, activation checkpointing, and running out of memory."""

import copy
import gc
import random
import weakref
from pathlib import Path

import peft
import pytest
import tiny
import torch
import transformers as hf
from bitsandbytes.functional import dequantize_4bit, quantize_4bit
from conftest import matching_spec, run, write
from test_architectures import ADAPTERS, ARCHITECTURES, PROMPTS, adapt, assert_same_losses, save

import attrspec
from attrspec.models import budgets
from attrspec.models.checkpoints import find_checkpoint
from attrspec.models.gradients import traces
from attrspec.models.lm import losses
from attrspec.models.lm.generation import generate
from attrspec.models.lm.prompts import Prompt, Sampling
from attrspec.models.lm.recipes import Example, LoraSettings, Recipe, Variant, choose_precision
from attrspec.models.lm.tokenization import LossSequence, load_tokenizer
from attrspec.models.lm.weights import cached_model, make_model, train_further
from attrspec.spec.values import ModelName

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:peft")

ROUNDINGS = {
    "fp32": lambda weight: weight,
    "bf16": lambda weight: weight.bfloat16().float(),
    "nf4": lambda weight: dequantize_4bit(*quantize_4bit(weight, blocksize=64, quant_type="nf4")),
}
EXAMPLES = tuple(Example(None, text) for text in tiny.TEXTS)
LORA = Recipe(EXAMPLES, 2, 1e-2, 2, 0, "all", LoraSettings(4, 8, 0.2, ()))
SEQUENCES = [LossSequence.of(random.Random(seed).choices(range(400), k=9), [0] + [1] * 8) for seed in range(8)]


def variant(name, precision="fp32", recipe=None):
    return Variant(find_checkpoint(ModelName.parse(name, Path()), "")[0], recipe, precision=precision)


def rounded(model, precision):
    for name, weight in model.named_parameters():
        if weight.ndim == 2 and (".layers." in name or ".h." in name) and "default" not in name:
            weight.data = ROUNDINGS[precision](weight.data)
    return model


def storages(*models):
    return {p.untyped_storage().data_ptr(): p.nbytes for model in models for p in model.parameters() if p.ndim > 1}


def all_losses(model):
    return losses.batch_losses(model, SEQUENCES).tolist()


@pytest.mark.parametrize("kind", ["llama", "gpt2"])
@pytest.mark.parametrize(("precision", "bytes_per_weight"), [("bf16", 2), ("nf4", 0.5)])
def test_compact_weights_compute_as_fp32_does_with_the_same_values(kind, precision, bytes_per_weight):
    model = make_model(variant(save(kind), precision), "cpu")
    plain = rounded(hf.AutoModelForCausalLM.from_pretrained("base"), precision)
    assert_same_losses(load_tokenizer(variant("./base").checkpoint), model, plain)
    for lm in (model, plain):
        lm.get_input_embeddings().requires_grad_()
        losses.batch_losses(lm, SEQUENCES).sum().backward()
    ours, theirs = (lm.get_input_embeddings().weight.grad for lm in (model, plain))
    assert (ours - theirs).norm() < 1e-4 * theirs.norm()
    ours, theirs = (lm.base_model.h if kind == "gpt2" else lm.base_model.layers for lm in (model, plain))
    assert sum(storages(ours).values()) == bytes_per_weight * sum(storages(theirs).values()) / 4


@pytest.mark.parametrize(
    ("name", "dtype"), [*((name, torch.bfloat16) for name in ARCHITECTURES), ("sliding window", torch.float16)]
)
def test_bf16_keeps_the_losses_of_a_checkpoint_in_16_bits(name, dtype):
    kind, options = ARCHITECTURES[name]
    hf.AutoModelForCausalLM.from_pretrained(save(kind, **options)).to(dtype).save_pretrained("half")
    exact, compact = (all_losses(make_model(variant("./half", precision), "cpu")) for precision in ("fp32", "bf16"))
    # transformers rounds the factor by which Gemma scales its embeddings to the dtype that it loads in.
    assert compact == pytest.approx(exact, abs=1e-3 if kind == "gemma2" else 1e-4)


@pytest.mark.parametrize(
    "options",
    [
        *(ADAPTERS[name] for name in ("dora, rslora and dropout", "on tied embeddings", "new tokens, padded")),
        {"config": peft.IA3Config(task_type="CAUSAL_LM")},
    ],
)
def test_an_adapter_on_compact_weights(options):
    plain = rounded(adapt(**options), "nf4")
    adapter = variant("./adapter", "nf4")
    assert_same_losses(load_tokenizer(adapter.checkpoint), make_model(adapter, "cpu"), plain)


@pytest.mark.parametrize(("dtype", "on_gpu"), [("float32", "fp32"), ("bfloat16", "bf16"), ("float16", "bf16")])
def test_the_default_precision_never_rounds_a_weight(dtype, on_gpu):
    name = save()
    hf.AutoModelForCausalLM.from_pretrained(name, dtype=dtype).save_pretrained(name)
    checkpoint = variant(name, "auto").checkpoint
    assert [choose_precision("auto", checkpoint, device) for device in ("cpu", "cuda")] == ["fp32", on_gpu]


@pytest.mark.parametrize("precision", ["fp32", "nf4"])
def test_adapters_and_their_base_share_one_copy_of_the_weights(precision):
    adapt()
    variants = variant("./adapter", precision), variant("./base", precision), variant("./base", precision, LORA)
    models = [cached_model(one, "cpu", None) for one in variants]
    for model in models:
        assert storages(models[1]).keys() <= storages(model).keys()
    assert len({tuple(all_losses(model)) for model in models}) == 3
    base = weakref.ref(models[1])
    del models, model
    cached_model(variant(save(name="other")), "cpu", None)
    gc.collect()
    assert base() is None


@pytest.mark.parametrize(
    "options", [{"target_modules": ["embed_tokens"]}, {"added": 2}, {"init_lora_weights": "olora"}, {"bias": "all"}]
)
def test_neither_an_adapter_nor_training_it_further_changes_the_shared_base(options):
    plain = adapt(**options)
    adapter, base = variant("./adapter"), cached_model(variant("./base"), "cpu", None)
    for name, weights in plain.named_parameters():
        if "embed_tokens" in name:
            weights.data += 0.1
    plain.save_pretrained("adapter", save_embedding_layers=True)
    before, model, tokenizer = all_losses(base), make_model(adapter, "cpu"), load_tokenizer(adapter.checkpoint)
    assert_same_losses(tokenizer, model, plain)
    adapted = all_losses(model)
    unchanged, trained = map(all_losses, train_further(model, tokenizer, LORA._replace(lora=None), 0, [0, 1e-2]))
    assert unchanged == pytest.approx(adapted, abs=1e-3) and trained != pytest.approx(adapted, abs=0.1)
    assert all_losses(base) == before


def test_a_lora_is_trained_on_compact_weights_as_on_plain_ones_of_the_same_values():
    compact = make_model(variant(save(), "nf4", LORA), "cpu")
    rounded(hf.AutoModelForCausalLM.from_pretrained("base"), "nf4").save_pretrained("base")
    assert all_losses(compact) == pytest.approx(
        all_losses(make_model(variant("./base", "fp32", LORA), "cpu")), abs=0.01
    )


def count_forward_passes(layer):
    calls = []
    layer.register_forward_pre_hook(lambda _, arguments: calls.append(arguments[0].shape[:-1].numel()))
    return calls


def test_a_training_with_no_free_memory_is_checkpointed_and_gives_the_same_weights(monkeypatch):
    trained, counts = [], []
    for free in (1e12, 0):
        monkeypatch.setattr(losses, "free_memory", lambda device, free=free: free)
        model = make_model(variant(save()), "cpu")
        calls = count_forward_passes(model.model.layers[0].self_attn.q_proj)
        (model,) = train_further(model, load_tokenizer(variant("./base").checkpoint), LORA, 0, [1e-2])
        trained.append(all_losses(model))
        counts.append(len(calls) - 1)
    assert trained[0] == trained[1] and counts[1] == 2 * counts[0]


def traced_gradients(model):
    found = {}
    for trace in traces.Tracer(model, "all", True, None).traces(SEQUENCES):
        rows = torch.cat([tensor.float() for layer in trace.layers.values() for tensor in layer], 1)
        found |= zip(trace.sequences, rows.split(8), strict=True)
    return torch.stack([found[sequence] for sequence in SEQUENCES])


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
def test_a_gradient_pass_with_little_free_memory_has_small_checkpointed_batches(precision, monkeypatch):
    model = make_model(variant(save(num_hidden_layers=6), precision, LORA), "cpu")
    expected, calls = traced_gradients(model), count_forward_passes(model.model.layers[1].self_attn.q_proj)
    free = 2 * 17 * traces.Tracer(model, "all", True, None)._token_bytes.checkpointed
    monkeypatch.setattr(traces, "free_memory", lambda device: free)
    assert (traced_gradients(model) - expected).norm() < 0.01 * expected.norm()
    assert [tokens for tokens in calls if tokens > 1] == [16] * 8


def with_room_for(model, tokens):
    """Return a copy of the model, which makes an allocation that really fails if a batch has more tokens."""
    model = copy.deepcopy(model)

    def allocate(_, arguments):
        if arguments[0].shape[:-1].numel() > tokens:
            torch.empty(1 << 60, dtype=torch.uint8)

    model.model.layers[1].mlp.register_forward_pre_hook(allocate)
    return model


def test_batches_shrink_when_the_memory_runs_out(caplog):
    model, tokenizer = make_model(variant(save()), "cpu"), load_tokenizer(variant("./base").checkpoint)
    small, expected = with_room_for(model, 20), traced_gradients(model)
    assert (traced_gradients(small) - expected).norm() < 0.01 * expected.norm()
    groups = [SEQUENCES[:3], SEQUENCES[3:]]
    assert losses.summed_losses(small, groups) == pytest.approx(losses.summed_losses(model, groups))
    prompts, sampling = [tokenizer.encode(Prompt(text, "raw")).ids for text in PROMPTS], Sampling(3, 0, 1, 0, ())
    small = with_room_for(model, max(map(len, prompts)))
    assert generate(small, tokenizer, prompts, sampling) == generate(model, tokenizer, prompts, sampling)
    assert "out of memory: going on with batches of 16 tokens" in caplog.text


def influence_spec(model):
    write("rows.jsonl", [{"text": text} for text in tiny.TEXTS])
    return matching_spec({"kind": "finetuning", "path": "rows.jsonl"}, {"evaluator": "influence"}, model=model)


def test_a_row_that_cannot_fit_is_an_error_with_advice(monkeypatch):
    small = with_room_for(make_model(variant(save()), "cpu"), 2)
    monkeypatch.setattr("attrspec.models.lm.weights.cached_model", lambda *_: small)
    with pytest.raises(attrspec.RunError, match="ran out of memory") as raised:
        run(influence_spec("./base"), [{"input": "Nine", "output": " bells ring."}])
    assert "model.precision" in raised.value.help


def test_only_frozen_weights_can_be_compact():
    def errors(**training):
        model = {"precision": "nf4", "training": {"base": "./base", "data": "docs", **training}}
        found = attrspec.check(write("spec.yaml", influence_spec(model)))
        return [diagnostic.message for diagnostic in found if diagnostic.level == "error"]

    assert "the recipe trains all of them" in errors()[0]
    assert not errors(lora=True)


def test_the_curvature_is_cut_into_blocks_only_in_a_large_model():
    assert budgets.curvature_blocks([896, 4864] * 3 * 24) == {896: 1, 4864: 1}
    lora_8b = ([4096] * 9 + [14336] * 3 + [1024] * 2 + [16] * 14) * 32
    assert budgets.curvature_blocks(lora_8b) == {4096: 8, 14336: 28, 1024: 2, 16: 1}
