"""A tiny Llama to fine-tune. It memorizes a few rows in under a second."""

from pathlib import Path

import tiny
import transformers as hf

from attrspec.models.checkpoints import find_checkpoint
from attrspec.models.lm.recipes import Recipe, Variant
from attrspec.models.lm.tokenization import load_tokenizer
from attrspec.models.lm.weights import make_model
from attrspec.spec.values import ModelName

TRAINING = {"base": "./base", "epochs": 50, "learning_rate": 4e-3, "batch_size": 4}


def save_base():
    """Save the untrained model as `./base`."""
    config = hf.LlamaConfig(**tiny.SIZES | {"hidden_size": 64, "intermediate_size": 128}, **tiny.TOKENS)
    tiny.save("base", hf.AutoModelForCausalLM, config)


def base_checkpoint():
    return find_checkpoint(ModelName.parse("./base", Path.cwd()), "")[0]


def fine_tune(examples, seed=77, removed=(), **changes):
    """Train `./base` as `TRAINING` says, by default under a seed that no audit uses."""
    settings = {key: value for key, value in (TRAINING | changes).items() if key != "base"}
    recipe = Recipe(tuple(examples), **settings, weight_decay=0, loss_on="completion", lora=None)
    return make_model(Variant(base_checkpoint(), recipe, seed, removed), None)


def save_model(model, name):
    """Save a model with the base's tokenizer, and return its name for a spec."""
    model.save_pretrained(name)
    load_tokenizer(base_checkpoint()).tokenizer.save_pretrained(name)
    return f"./{name}"
