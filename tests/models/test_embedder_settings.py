"""The settings that sentence-transformers saves with an encoder, and the subfolders in which they are kept."""

import json
from pathlib import Path

import pytest
import tiny
import torch
import transformers as hf
from conftest import matching_spec, run, write

import attrspec
from attrspec.models.checkpoints import find_checkpoint
from attrspec.spec.values import ModelName

CLAIM, SOURCES = tiny.TEXTS[0], tiny.TEXTS[1:]
PROMPTS = {"query": "Find the shelf:", "document": "Jars:"}
MODULES = [
    {"idx": 0, "name": "0", "path": "", "type": "sentence_transformers.models.Transformer"},
    {"idx": 1, "name": "1", "path": "1_Pooling", "type": "sentence_transformers.models.Pooling"},
]


def save(pooling=(), model=(), transformer=()):
    folder = tiny.save("encoder", hf.AutoModel, hf.BertConfig(**tiny.SIZES))
    write("encoder/modules.json", json.dumps(MODULES))
    write("encoder/1_Pooling/config.json", json.dumps({"word_embedding_dimension": 128, **dict(pooling)}))
    write("encoder/config_sentence_transformers.json", json.dumps(dict(model)))
    write("encoder/sentence_bert_config.json", json.dumps(dict(transformer)))
    return folder


def cosines(folder):
    spec = matching_spec(attribution={"evaluator": "cited", "relevance": f'embedding(model="{folder}")'})
    scored = run(spec, [{"output": f"{CLAIM} [1-2]", "sources": SOURCES}]).units[0].scored["found"]
    return [entry.relevance for entry in sorted(scored, key=lambda entry: entry.source)]


@torch.no_grad()
def expected_cosines(pool, query="", document="", spelling=str):
    """`pool` takes a text's states, and the number of tokens up to the end of its prompt."""
    tokenizer, model = hf.AutoTokenizer.from_pretrained("encoder"), hf.AutoModel.from_pretrained("encoder")
    vectors = [
        pool(model(**tokenizer(spelling(prompt + text), return_tensors="pt"))[0][0], len(tokenizer.encode(prompt)) - 1)
        for prompt, text in [(query, CLAIM), *((document, source) for source in SOURCES)]
    ]
    return [max(torch.cosine_similarity(vectors[0], vector, 0).item(), 0) for vector in vectors[1:]]


def mean(states, prompt_length):
    return states.mean(0)


SETTINGS = {
    "prompts": ({"model": {"prompts": PROMPTS}}, {"pool": mean, **PROMPTS}),
    "mean without the prompt": (
        {"pooling": {"pooling_mode_mean_tokens": True, "include_prompt": False}, "model": {"prompts": PROMPTS}},
        {"pool": lambda states, prompt_length: states[prompt_length:].mean(0), **PROMPTS},
    ),
    "first token without the prompt": (
        {"pooling": {"pooling_mode": "cls", "include_prompt": False}, "model": {"prompts": PROMPTS}},
        {"pool": lambda states, prompt_length: states[prompt_length], **PROMPTS},
    ),
    "no prompt to leave out": ({"pooling": {"include_prompt": False}}, {"pool": mean}),
    "a list of one mode": ({"pooling": {"pooling_mode": ["lasttoken"]}}, {"pool": lambda states, _: states[-1]}),
    "default prompt": (
        {"model": {"prompts": {"any": "Jars:"}, "default_prompt_name": "any"}},
        {"pool": mean, "query": "Jars:", "document": "Jars:"},
    ),
    "queries by default": (
        {"model": {"prompts": {"query": "Jars:", "document": ""}, "default_prompt_name": "query"}},
        {"pool": mean, "query": "Jars:"},
    ),
    "truncated": ({"model": {"truncate_dim": 16}}, {"pool": lambda states, _: states.mean(0)[:16]}),
    "lower case": ({"transformer": {"do_lower_case": True}}, {"pool": mean, "spelling": str.lower}),
}


@pytest.mark.parametrize("name", SETTINGS)
def test_a_saved_setting_is_applied(name):
    saved, expected = SETTINGS[name]
    assert cosines(save(**saved)) == pytest.approx(expected_cosines(**expected), abs=1e-5)


def test_a_causal_model_with_no_pooling_module_is_pooled_by_its_last_token():
    folder = tiny.save("encoder", hf.AutoModelForCausalLM, hf.LlamaConfig(**tiny.SIZES | tiny.TOKENS))
    assert cosines(folder) == pytest.approx(expected_cosines(lambda states, _: states[-1]), abs=1e-5)


@pytest.mark.parametrize(
    ("saved", "needed"),
    [
        ({"pooling": {"pooling_mode": ["mean", "max"]}}, "max"),
        ({"transformer": {"processing_kwargs": {"text": {"add_special_tokens": False}}}}, "processing_kwargs"),
        ({"transformer": {"modality_config": {"text": {}, "message": {}}}}, "modality_config.message"),
    ],
)
def test_a_setting_that_is_not_applied_is_refused(saved, needed):
    with pytest.raises(attrspec.RunError, match=f"needs `{needed}`"):
        cosines(save(**saved))


def test_an_encoder_that_was_copied_without_its_subfolders_is_refused():
    folder = save()
    Path(folder, "1_Pooling/config.json").unlink()
    with pytest.raises(attrspec.RunError, match=r"lacks its `1_Pooling/config\.json`"):
        cosines(folder)


def test_a_changed_pooling_is_not_answered_from_the_cache():
    folder = save()
    cosines(folder)
    write("encoder/1_Pooling/config.json", json.dumps({"pooling_mode": "cls"}))
    assert cosines(folder) == pytest.approx(expected_cosines(lambda states, _: states[0]), abs=1e-5)


def revision(folder):
    return find_checkpoint(ModelName.parse(folder, Path()), "")[0].revision


@pytest.mark.parametrize(
    ("file", "matters"),
    [
        ("2_Dense/model.safetensors", True),
        ("additional_chat_templates/tool_use.jinja", True),
        ("shards/first.safetensors", True),
        ("checkpoint-500/config.json", False),
        (".git/index", False),
    ],
)
def test_a_models_revision_covers_the_subfolders_that_it_is_loaded_from(file, matters):
    write("model/config.json", "{}")
    write("model/modules.json", json.dumps([{"path": "2_Dense"}]))
    write("model/model.safetensors.index.json", json.dumps({"weight_map": {"a": "shards/first.safetensors"}}))
    write(f"model/{file}", "before")
    before = revision("./model")
    write(f"model/{file}", "afterwards")
    assert (revision("./model") != before) == matters


def test_a_module_outside_the_models_folder_is_refused():
    write("model/config.json", "{}")
    write("model/modules.json", json.dumps([{"path": "../other"}]))
    with pytest.raises(attrspec.RunError, match="outside its folder"):
        revision("./model")
