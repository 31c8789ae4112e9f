"""Losses and outputs of other architectures and adapters, against transformers' and PEFT's plain use of tiny models."""

import json
import shutil
from pathlib import Path
from unittest.mock import patch

import peft
import pytest
import tiny
import torch
import transformers as hf
from conftest import write

import attrspec
from attrspec.models.checkpoints import find_checkpoint
from attrspec.models.lm import generation
from attrspec.models.lm.generation import generate
from attrspec.models.lm.losses import batch_losses, prefix_cached_losses
from attrspec.models.lm.prompts import Prompt, Sampling, TooLongError
from attrspec.models.lm.recipes import Variant
from attrspec.models.lm.saliency import gate_gradients
from attrspec.models.lm.tokenization import LmTokenizer
from attrspec.models.lm.weights import make_model
from attrspec.scorers.lm_jobs import Inference, TextGeneration
from attrspec.spec.values import ModelName

# PEFT warns of the adapters that these tests mean to make.
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:peft")

SIZES = tiny.SIZES | tiny.TOKENS | {"hidden_size": 32, "num_key_value_heads": 2, "initializer_range": 0.3}
PROMPTS = [" ".join(tiny.TEXTS), " ".join(tiny.TEXTS[::2]), "Nine"]
LONG_ROPE = {"rope_type": "longrope", "short_factor": [1.0] * 8, "long_factor": [4.0] * 8, "rope_theta": 100.0}
ARCHITECTURES = {
    "learnt positions": ("gpt2", {}),
    "sliding window": ("mistral", {"sliding_window": 4}),
    "soft caps": ("gemma2", {"head_dim": 16, "sliding_window": 4, "attn_logit_softcapping": 0.2}),
    "scaled logits": ("granite", {"logits_scaling": 4.0}),
    "attention sinks": ("gpt_oss", {"head_dim": 16, "num_local_experts": 2, "num_experts_per_tok": 1}),
    "convolutions": ("lfm2", {"layer_types": ["conv", "full_attention"]}),
    "recurrent": ("rwkv", {}),
    "state space": ("mamba", {}),
    "positions by length": ("phi3", {"original_max_position_embeddings": 30, "rope_parameters": LONG_ROPE}),
}


def save(kind="llama", name="base", **options):
    return tiny.save(name, hf.AutoModelForCausalLM, hf.AutoConfig.for_model(kind, **SIZES | options))


def load_model(name):
    checkpoint = find_checkpoint(ModelName.parse(name, Path()), "")[0]
    return LmTokenizer(checkpoint), make_model(Variant(checkpoint), "cpu")


@torch.no_grad()
def plain_losses(model, encoded):
    ids = torch.tensor(encoded.ids)
    losses = torch.nn.functional.cross_entropy(model(input_ids=ids[None]).logits[0, :-1], ids[1:], reduction="none")
    return losses[encoded.output.start - 1 :].tolist()


def assert_same_losses(tokenizer, model, plain, output="bells ring"):
    sequences = [tokenizer.encode(Prompt(text, "raw"), output, written=False) for text in PROMPTS]
    for encoded, losses in zip(sequences, prefix_cached_losses(model, sequences), strict=True):
        assert [token[0] for token in losses] == pytest.approx(plain_losses(plain, encoded), abs=1e-3)


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_shared_and_batched_work_is_the_plain_models(name):
    kind, options = ARCHITECTURES[name]
    tokenizer, model = load_model(save(kind, **options))
    plain = hf.AutoModelForCausalLM.from_pretrained("base", attn_implementation="eager")
    assert_same_losses(tokenizer, model, plain)

    first = tokenizer.encode(Prompt(PROMPTS[0], "raw"), "bells ring", written=False)
    attention = model.config._attn_implementation
    if kind in ("rwkv", "mamba"):
        with pytest.raises(attrspec.RunError, match="cannot reach the attention"):
            gate_gradients(model, first, [first.output], 12)
    else:
        assert gate_gradients(model, first, [first.output], 12)[0].any()
        assert_same_losses(tokenizer, model, plain)
    assert model.config._attn_implementation == attention
    assert batch_losses(model, first.span_sequences(0, 10)).tolist() == pytest.approx(
        plain_losses(plain, first), abs=1e-3
    )

    prompts, sampling = [tokenizer.encode(Prompt(text, "raw")).ids for text in PROMPTS], Sampling(3, 0, 1, 0, ())
    alone = [plain.generate(torch.tensor([ids]), max_new_tokens=3)[0, len(ids) :].tolist() for ids in prompts]
    for min_shared in (0, 1000):
        with patch("attrspec.models.lm.kv_cache.MIN_SHARED_TOKENS", min_shared):
            texts = [text for text, _ in generate(model, tokenizer, prompts, sampling)]
        assert texts == list(map(tokenizer.continuation, prompts, alone))


def test_only_the_spec_says_how_to_write_but_any_of_the_models_ends_is_one():
    tokenizer, model = load_model(save())
    prompt, sampling = tokenizer.encode(Prompt("Nine", "raw")).ids, Sampling(5, 0, 1, 0, ())
    greedy = model.generate(torch.tensor([prompt]), max_new_tokens=5)[0, len(prompt) :].tolist()
    suggested = {"do_sample": True, "temperature": 9.0, "suppress_tokens": greedy[:1], "eos_token_id": [1, greedy[3]]}
    write("base/generation_config.json", json.dumps(suggested))
    assert generate(load_model("./base")[1], tokenizer, [prompt], sampling) == [
        (tokenizer.continuation(prompt, greedy[:3]), True)
    ]


def test_each_prompt_gets_the_room_that_is_left_in_the_window(monkeypatch):
    monkeypatch.setattr(generation, "_FIRST_ROUND", 4)
    tokenizer, model = load_model(save("gpt2", max_position_embeddings=48))
    prompts = [tokenizer.encode(Prompt(text, "raw")).ids for text in PROMPTS]
    prompts.append((prompts[0] * 2)[:47])
    limits = [min(30, 48 - len(ids)) for ids in prompts]
    assert {1, 30} < set(limits)
    expected = []
    for ids, limit in zip(prompts, limits, strict=True):
        new = model.generate(torch.tensor([ids]), max_new_tokens=limit)[0, len(ids) :].tolist()
        assert len(new) == limit
        expected.append((tokenizer.continuation(ids, new), False))
    assert generate(model, tokenizer, prompts, Sampling(30, 0, 1, 0, (), fit_window=True)) == expected

    sampling = Sampling(30, 1, 1, 0, (), fit_window=True)
    alone = [generate(model, tokenizer, [ids], sampling)[0] for ids in prompts]
    assert generate(model, tokenizer, prompts, sampling) == alone


@pytest.mark.parametrize(("length", "fit_window", "fits"), [(47, True, True), (48, True, False), (47, False, False)])
def test_a_prompt_is_too_long_only_without_any_room(length, fit_window, fits):
    checkpoint = find_checkpoint(ModelName.parse(save("gpt2", max_position_embeddings=48), Path()), "")[0]
    sampling = Sampling(1000, 0, 1, 0, (), fit_window)
    job = Inference(Variant(checkpoint), "cpu", TextGeneration(sampling))
    items = [Prompt("~" * length, "raw")]
    if fits:
        assert [ended for _, ended in job.run(items, None)] == [False]
    else:
        with pytest.raises(TooLongError):
            job.run(items, None)


def test_a_stop_string_counts_only_within_the_output():
    tokenizer, model = load_model(save())
    prompts = [tokenizer.encode(Prompt(text, "raw")).ids for text in PROMPTS]
    free = generate(model, tokenizer, prompts, Sampling(6, 0, 1, 0, ()))
    across, within = PROMPTS[0][-1] + free[0][0][0], free[1][0][-2:]
    stopped = generate(model, tokenizer, prompts, Sampling(6, 0, 1, 0, (across, within)))
    assert stopped == [free[0], (free[1][0].partition(within)[0], True), free[2]]


def adapt(added=0, padded=None, config=None, **options):
    """Saves an adapter with random weights over a base with a tied head."""
    model = hf.AutoModelForCausalLM.from_pretrained(save(tie_word_embeddings=True))
    if added:
        tokenizer = hf.AutoTokenizer.from_pretrained("base")
        tokenizer.add_tokens([f"<new{number}>" for number in range(400 - len(tokenizer) + added)])
        tokenizer.save_pretrained("adapter")
        model.resize_token_embeddings(len(tokenizer), padded, mean_resizing=False)
    config = config or peft.LoraConfig(**{"task_type": "CAUSAL_LM", "target_modules": ["v_proj"]} | options)
    model = peft.get_peft_model(model, config).eval()
    for parameter in model.parameters():
        if parameter.requires_grad:
            parameter.data += 0.1 * torch.randn_like(parameter)
    model.save_pretrained("adapter")
    return model


ADAPTERS = {
    "dora, rslora and dropout": {"use_dora": True, "use_rslora": True, "lora_dropout": 0.5},
    "on a tied head": {"target_modules": ["lm_head"]},
    "on tied embeddings": {"target_modules": ["embed_tokens"]},
    "on both, tied": {"target_modules": ["embed_tokens"], "ensure_weight_tying": True},
    "a saved head": {"modules_to_save": ["lm_head"]},
    "trained tokens": {"trainable_token_indices": list(range(300))},
    "new tokens": {"added": 2, "modules_to_save": ["embed_tokens", "lm_head"]},
    "new tokens, padded": {"added": 2, "padded": 64},
}


@pytest.mark.parametrize("name", ADAPTERS)
def test_an_adapter_gives_the_losses_that_it_was_saved_with(name):
    plain = adapt(**ADAPTERS[name])
    assert_same_losses(*load_model("./adapter"), plain, "bells <new1> ring")


def test_an_adapter_beside_its_bases_configuration_is_still_an_adapter():
    plain = adapt()
    shutil.copy("base/config.json", "adapter")
    assert_same_losses(*load_model("./adapter"), plain)


def test_an_adapters_base_is_found_from_another_folder(monkeypatch):
    plain = adapt()
    Path("specs").mkdir()
    monkeypatch.chdir("specs")
    assert_same_losses(*load_model("../adapter"), plain)


def test_an_adapter_from_the_hub_brings_its_tokenizer(monkeypatch):
    plain, stored, commit = adapt(added=2), Path("hub/models--team--tuned"), "a" * 40
    shutil.copytree("adapter", stored / "snapshots" / commit)
    write(stored / "refs/main", commit)
    write(stored / ".no_exist" / commit / "config.json", "")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(Path("hub").resolve()))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    tokenizer, model = load_model("team/tuned")
    assert len(tokenizer.tokenizer) == 402
    assert_same_losses(tokenizer, model, plain)

    (stored / "snapshots" / commit / "tokenizer_config.json").unlink()
    with pytest.raises(attrspec.RunError, match="cannot load the model `team/tuned`"):
        load_model("team/tuned")
    write(stored / ".no_exist" / commit / "tokenizer_config.json", "")
    assert len(load_model("team/tuned")[0].tokenizer) < 402


def test_an_adapter_that_does_not_fit_is_refused():
    adapt()
    config = json.loads(Path("adapter/adapter_config.json").read_text())
    for change, message in [
        ({"target_modules": ["v_proj", "q_proj"]}, "cannot load the model .*missing"),
        ({"alora_invocation_tokens": [5]}, "depends on the input"),
        ({"base_model_name_or_path": None}, "does not name its base"),
        ({"base_model_name_or_path": "./gone"}, "the base of `./adapter`"),
    ]:
        write("adapter/adapter_config.json", json.dumps(config | change))
        with pytest.raises(attrspec.RunError, match=message):
            load_model("./adapter")
    adapt(config=peft.PromptTuningConfig(task_type="CAUSAL_LM", num_virtual_tokens=2))
    with pytest.raises(attrspec.RunError, match="prompt-tuning adapter"):
        load_model("./adapter")


@pytest.mark.parametrize("kind", ["llama", "gpt2", "gemma2"])
def test_a_model_that_was_saved_without_its_tokenizer(kind):
    save(kind)
    for file in Path("base").glob("tokenizer*"):
        file.unlink()
    with pytest.raises(attrspec.RunError, match="tokenizer"):
        load_model("./base")
