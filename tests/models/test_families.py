"""Multimodal, hybrid and mixture-of-experts models, against the whole checkpoint in plain transformers and PEFT."""

import base64
import json
import shutil
from pathlib import Path
from unittest.mock import patch

import peft
import pytest
import tiny
import torch
import transformers as hf
from conftest import run, write
from safetensors.torch import load_file, save_file
from tiny_families import FAMILIES, auto_class, save_family

import attrspec
from attrspec.models.checkpoints import find_checkpoint
from attrspec.models.gradients.traces import Tracer
from attrspec.models.lm.generation import generate
from attrspec.models.lm.losses import prefix_cached_losses
from attrspec.models.lm.prompts import Prompt, Sampling
from attrspec.models.lm.recipes import Example, LoraSettings, Recipe, Variant
from attrspec.models.lm.tokenization import LmTokenizer
from attrspec.models.lm.weights import make_model
from attrspec.spec.values import ModelName

# PEFT warns of the adapters that these tests mean to make.
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:peft")

PROMPTS = [tiny.TEXTS[0], tiny.TEXTS[0][:20], "Nine"]
EXAMPLES = tuple(Example(None, text) for text in tiny.TEXTS)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """Return a function that copies a family's checkpoint to `./base`, and loads it whole with transformers."""
    folder = tmp_path_factory.mktemp("families")

    def copy(family):
        if not (folder / family).exists():
            save_family(family, folder / family)
        shutil.copytree(folder / family, "base")
        return auto_class(family).from_pretrained("base", attn_implementation="eager")

    return copy


def checkpoint(name="./base"):
    return find_checkpoint(ModelName.parse(name, Path()), "")[0]


def plain_losses(plain, ids):
    ids = torch.tensor(ids)
    return torch.nn.functional.cross_entropy(plain(input_ids=ids[None]).logits[0, :-1], ids[1:], reduction="none")


def assert_same_losses(model, plain, tolerance=1e-3):
    texts = [LmTokenizer(checkpoint()).encode(Prompt(PROMPTS[0], "raw"), output) for output in (" Nine bells", " Blue")]
    for text, losses in zip(texts, prefix_cached_losses(model, texts), strict=True):
        expected = plain_losses(plain, text.ids)[text.output.start - 1 :].tolist()
        assert [token[0] for token in losses] == pytest.approx(expected, abs=tolerance)


def assert_same_outputs(model, plain, tokenizer):
    prompts = [tokenizer.encode(Prompt(text, "raw")).ids for text in PROMPTS]
    outputs = generate(model, tokenizer, prompts, Sampling(2, 0, 1, 0, ()))
    with patch("attrspec.models.lm.kv_cache.MIN_SHARED_TOKENS", 0):
        assert generate(model, tokenizer, prompts, Sampling(2, 0, 1, 0, ())) == outputs
    for ids, (text, _) in zip(prompts, outputs, strict=True):
        new = plain.generate(torch.tensor([ids]), max_new_tokens=2, do_sample=False)[0, len(ids) :].tolist()
        assert text == tokenizer.continuation(ids, new).removesuffix("<e>")


def assert_same_gradients(model, plain, tokenizer, layers=None):
    """Compare the gradient of each layer that `influence` uses with autograd's, and return those layers' names."""
    text = tokenizer.encode(Prompt(PROMPTS[0], "raw"), " Nine bells")
    traced = Tracer(model, layers, False, None).trace(text.span_sequences(0, 11), normalized=False).layers
    plain.requires_grad_(True).zero_grad()
    plain_losses(plain, text.ids)[text.output.start - 1 :].sum().backward()
    gradients = {
        name.partition(".layers.")[2]: parameter.grad
        for name, parameter in plain.named_parameters()
        if parameter.grad is not None
    }
    for name, trace in traced.items():
        if ".layers." in name:
            expected = gradients[f"{name.partition('.layers.')[2]}.weight"]
            # The traces are in bf16 where the CPU supports it.
            assert (trace.weight_gradient() - expected).norm() <= 0.05 * expected.norm(), name
    return {name.partition(".layers.")[2] for name in traced}


def train_plainly(plain, tokenizer, left_out):
    """Take the one step of `recipe()` with torch's AdamW. A row that is left out still counts in the divisor."""
    rows = [[*tokenizer.tokenizer(text)["input_ids"], tokenizer.eos_id] for text in tiny.TEXTS]
    plain.zero_grad()
    total = sum(plain_losses(plain, ids).sum() for row, ids in enumerate(rows) if row != left_out)
    (total / sum(len(ids) - 1 for ids in rows)).backward()
    torch.nn.utils.clip_grad_norm_(plain.parameters(), 1)
    torch.optim.AdamW(plain.parameters(), 3e-3, eps=1e-4, weight_decay=0).step()


def recipe(lora=None):
    return Recipe(EXAMPLES, 1, 3e-3, batch_size=3, weight_decay=0, loss_on="all", lora=lora, adam_epsilon=1e-4)


DEFAULT_LAYER = {
    "qwen3_5_moe": "0.linear_attn.out_proj",
    "nemotron_h": "1.mixer.down_proj",
    "lfm2": "0.feed_forward.w2",
    "granitemoehybrid": "0.shared_mlp.output_linear",
} | dict.fromkeys(["llama4", "qwen3_moe", "gpt_oss"], "0.self_attn.o_proj")


@pytest.mark.parametrize("family", FAMILIES)
def test_outputs_losses_gradients_and_retraining_are_those_of_transformers(saved, family):
    plain = saved(family)
    tokenizer, model = LmTokenizer(checkpoint()), make_model(Variant(checkpoint()), "cpu")
    assert not [name for name, _ in model.named_parameters() if "vis" in name or "modal" in name]
    assert_same_outputs(model, plain, tokenizer)
    assert_same_losses(model, plain)
    assert DEFAULT_LAYER.get(family, "0.mlp.down_proj") in assert_same_gradients(model, plain, tokenizer)
    train_plainly(plain, tokenizer, left_out=1)
    assert_same_losses(make_model(Variant(checkpoint(), recipe(), removed=(1,)), "cpu"), plain)


@pytest.mark.parametrize(
    ("family", "mixer"),
    [("lfm2", "0.conv.in_proj"), ("granitemoehybrid", "0.mamba.in_proj"), ("nemotron_h", "0.mixer.in_proj")],
)
def test_a_layer_in_the_place_of_attention_counts_as_attention(saved, family, mixer):
    plain = saved(family)
    tokenizer, model = LmTokenizer(checkpoint()), make_model(Variant(checkpoint()), "cpu")
    assert mixer in assert_same_gradients(model, plain, tokenizer, "attention")
    assert mixer not in assert_same_gradients(model, plain, tokenizer, "mlp")


def test_a_model_that_attends_to_later_tokens_is_refused():
    hf.PaliGemmaConfig().save_pretrained("base")
    with pytest.raises(attrspec.RunError, match="attends to later tokens"):
        make_model(Variant(checkpoint()), "cpu")


def adapt(model, **options):
    """Save an adapter with random weights as `./adapter`."""
    model = peft.get_peft_model(model, peft.LoraConfig(r=2, task_type="CAUSAL_LM", **options)).eval()
    for parameter in model.parameters():
        if parameter.requires_grad:
            parameter.data += 0.1 * torch.randn_like(parameter)
    model.save_pretrained("adapter")
    return model


@pytest.mark.parametrize(
    ("family", "options"),
    [
        ("gemma3", {"target_modules": "all-linear"}),
        ("mistral3", {"target_modules": ["q_proj", "down_proj"]}),
        ("qwen3_5", {"target_modules": "all-linear"}),
        ("qwen3_5_moe", {"target_modules": r".*language_model.*\.(q|out)_proj"}),
        ("llama4", {"target_modules": ["language_model.model.layers.1.self_attn.v_proj", "q_proj"]}),
    ],
)
def test_an_adapter_that_was_trained_on_the_whole_multimodal_model(saved, family, options):
    plain = adapt(saved(family), **options)
    variant = Variant(checkpoint("./adapter"))
    assert_same_losses(make_model(variant, "cpu"), plain)
    traced = assert_same_gradients(make_model(variant, "cpu"), plain, LmTokenizer(checkpoint()))
    assert len(traced) == sum("lora_" in name and weight.grad is not None for name, weight in plain.named_parameters())


def test_every_setting_that_names_a_module_is_translated(saved):
    whole = saved("qwen3_5")
    whole.resize_token_embeddings(408, mean_resizing=False)
    plain = adapt(
        whole,
        target_modules=["down_proj", "up_proj"],
        exclude_modules=r".*language_model\.layers\.0\.mlp\.up_proj",
        rank_pattern={"language_model.layers.1.mlp.up_proj": 3},
        alpha_pattern={r"^model\.language_model\..*down_proj": 32},
        modules_to_save=["model.language_model.embed_tokens", "lm_head"],
    )
    assert_same_losses(make_model(Variant(checkpoint("./adapter")), "cpu"), plain)


@pytest.mark.parametrize("blocks", ["language_model.model.layers", "model.layers"])
def test_an_adapter_from_an_older_transformers_or_from_the_text_model_alone(saved, blocks):
    plain = adapt(saved("gemma3"), target_modules=r"model\.language_model\.layers\..*q_proj")
    weights, config = Path("adapter/adapter_model.safetensors"), Path("adapter/adapter_config.json")
    renamed = {key.replace("model.language_model.layers", blocks): value for key, value in load_file(weights).items()}
    save_file(renamed, weights)
    settings = json.loads(config.read_text())
    write(config, json.dumps(settings | {"target_modules": rf"{blocks}\..*q_proj"}))
    assert_same_losses(make_model(Variant(checkpoint("./adapter")), "cpu"), plain)

    write(config, json.dumps(settings | {"target_modules": rf"{blocks}\..*[qv]_proj"}))
    with pytest.raises(attrspec.RunError, match=r"missing adapter keys.*v_proj"):
        make_model(Variant(checkpoint("./adapter")), "cpu")


def test_an_adapter_on_experts_gives_its_losses(saved):
    plain = adapt(saved("qwen3_5_moe"), target_modules=["q_proj"], target_parameters=["mlp.experts.down_proj"])
    assert_same_losses(make_model(Variant(checkpoint("./adapter")), "cpu"), plain)


@pytest.mark.parametrize(
    ("family", "targets", "count"),
    [
        ("gemma3", (), 14),
        ("llama4", (), 14),
        ("qwen3_5", ("model.language_model.layers.0.mlp.up_proj", "q_proj"), 2),
    ],
)
def test_a_new_adapter_covers_the_language_model(saved, family, targets, count):
    saved(family)
    model = make_model(Variant(checkpoint(), recipe(LoraSettings(2, 2, 0, targets))), "cpu")
    trained = [weight.any().item() for name, weight in model.named_parameters() if "lora_B" in name]
    assert trained == [True] * count


@pytest.mark.parametrize("family", ["mistral3", "qwen3_moe"])
def test_a_spec_traces_a_text_to_its_row(saved, family):
    saved(family)
    write("rows.jsonl", [{"id": f"row{number}", "text": text} for number, text in enumerate(tiny.TEXTS)])
    spec = {
        "use_case": "custom",
        "model": "./base",
        "units": "output",
        "domains": {"rows": {"kind": "finetuning", "path": "rows.jsonl"}},
        "attributions": {"found": {"domain": "rows", "evaluator": "influence"}},
    }
    [unit] = run(spec, [{"input": "Blue lemons", "output": " taste like old thunder."}]).units
    assert max(unit.scored["found"], key=lambda entry: entry.score).source == "row1"


CHAT = Prompt("Nine bells", "chat")
TEMPLATES = {
    "strings": "{% for m in messages %}[{{ m.role }}]{{ m.content }}<e>{% endfor %}",
    "parts": "{% for m in messages %}[{{ m.role }}]"
    "{% for part in m.content | selectattr('type', 'equalto', 'text') %}{{ part.text }}{% endfor %}<e>{% endfor %}",
}


@pytest.mark.parametrize("content", TEMPLATES)
def test_a_chat_template_that_only_the_processor_has(saved, content):
    adapt(saved("mistral3"), target_modules=["q_proj"])
    hf.AutoTokenizer.from_pretrained("base").save_pretrained("adapter")
    template = TEMPLATES[content] + "{% if add_generation_prompt %}[assistant]{% endif %}"
    write("base/chat_template.json", json.dumps({"chat_template": template}))
    for name in ("./base", "./adapter"):
        chat, [reply] = LmTokenizer(checkpoint(name)).template.render_with_reply(CHAT, "ring")
        assert (chat, chat[slice(*reply)]) == ("[user]Nine bells<e>[assistant]ring<e>", "ring<e>")

    write("base/chat_template.json", "{")
    with pytest.raises(attrspec.RunError, match=r"cannot load the model `.*base`: its chat_template.json is not"):
        LmTokenizer(checkpoint())


def test_mistrals_own_tokenizer_is_not_used(saved, monkeypatch):
    saved("mistral3")
    expected = LmTokenizer(checkpoint()).encode(Prompt("Nine bells", "raw"), " ring")
    # With this file, transformers chooses mistral-common if it is installed, which it is made to believe.
    write("base/tekken.json", "{}")
    monkeypatch.setitem(hf.models.auto.tokenization_auto.TOKENIZER_MAPPING_NAMES, "mistral3", "MistralCommonBackend")
    monkeypatch.setattr("transformers.integrations.mistral.tokenizer.is_mistral_common_available", lambda: True)
    settings = json.loads(Path("base/tokenizer_config.json").read_text())
    write("base/tokenizer_config.json", json.dumps(settings | {"tokenizer_class": "LlamaTokenizerFast"}))
    assert LmTokenizer(checkpoint()).encode(Prompt("Nine bells", "raw"), " ring") == expected


def test_a_tokenizer_that_is_only_in_mistrals_format(saved, monkeypatch):
    saved("mistral3")
    for file in Path("base").glob("tokenizer*"):
        file.unlink()
    pieces = [*(bytes([byte]) for byte in range(256)), b"ab"]
    tekken = {
        "config": {"pattern": r"\S+|\s", "default_vocab_size": 261, "default_num_special_tokens": 4, "version": "v7"},
        "vocab": [{"rank": rank, "token_bytes": base64.b64encode(piece).decode()} for rank, piece in enumerate(pieces)],
        "special_tokens": [
            {"rank": rank, "token_str": token} for rank, token in enumerate(["<unk>", "<s>", "</s>", "<pad>"])
        ],
    }
    write("base/tekken.json", json.dumps(tekken))
    monkeypatch.setattr("transformers.integrations.mistral.tokenizer.is_mistral_common_available", lambda: False)
    with pytest.raises(attrspec.RunError, match="pip install mistral-common"):
        LmTokenizer(checkpoint())

    write("base/chat_template.jinja", "<s>{{ messages[0].content }}</s>")
    tokenizer = LmTokenizer(checkpoint())
    assert tokenizer.encode(Prompt("ab", "chat")).ids == [1, 260, 2]
    assert tokenizer.encode(Prompt("ab", "raw"), " c").ids == [1, 260, 4 + ord(" "), 4 + ord("c")]
