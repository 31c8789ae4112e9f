"""Builds the model that a `Variant` describes, by loading its checkpoint and running its recipe."""

import gc
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import torch
from transformers import AutoModelForCausalLM

from attrspec.models.checkpoints import Checkpoint
from attrspec.models.devices import choose_device, seeded
from attrspec.models.lm.recipes import LOADED_MODELS, Variant, weights_name
from attrspec.models.lm.tokenization import load_tokenizer
from attrspec.models.lm.training import Trainer
from attrspec.models.loading import load_weights, needs_eager_attention, quiet_loading
from attrspec.models.onednn import use_onednn
from attrspec.models.tensor_cache import Tensors, cached_tensors

_last_loaded: WeakValueDictionary[str, torch.Tensor] = WeakValueDictionary()
"""It has one weight of the model that was loaded last, for as long as that model is in memory."""


def cached_model(variant: Variant, device: str | None, folder: Path | None) -> Any:
    """Return a model that stays in memory for the next job. Its trained weights are cached in `folder`."""
    if (models := LOADED_MODELS.get()) is None:
        return _last_model(variant, device, folder)
    if variant not in models:
        models[variant] = make_model(variant, device, folder)
    return models[variant]


@lru_cache(maxsize=1)
def _last_model(variant: Variant, device: str | None, folder: Path | None) -> Any:
    return make_model(variant, device, folder)


def make_model(variant: Variant, device: str | None, folder: Path | None = None, merged: bool = True) -> Any:
    """Load or train a model, and freeze it. An adapter is merged into the weights unless `merged` is False.

    The model is in fp32, because scorers measure small differences between losses.
    """
    if variant.recipe is None:
        return _loaded(variant.checkpoint, device, merged).requires_grad_(False).eval()
    with initial_model(variant, device) as model:
        trainable = {name: parameter for name, parameter in model.named_parameters() if parameter.requires_grad}

        def train() -> Tensors:
            make_trainer(model, variant).train()
            return trainable

        for name, weights in cached_tensors(folder, weights_name(variant, device), train).items():
            trainable[name].detach().copy_(weights)
    if variant.recipe.lora and merged:
        from attrspec.models.lm import adapters

        model = adapters.merge_adapter(model)
    return model.requires_grad_(False).eval()


def train_further(model: Any, variant: Variant) -> Any:
    """Run the variant's recipe on a model that is already in memory. The model is changed in place."""
    with _trainable(model, variant) as trainable_model:
        trainer = make_trainer(trainable_model, variant)
        for step in range(len(trainer.batches)):
            trainer.step(step)
    return trainable_model.requires_grad_(False).eval()


def initial_model(variant: Variant, device: str | None) -> AbstractContextManager[Any]:
    """Return a context that gives the trainable model before its first step, and seeds the random generators."""
    return _trainable(_loaded(variant.checkpoint, device), variant)


@contextmanager
def _trainable(model: Any, variant: Variant) -> Iterator[Any]:
    assert variant.recipe
    with seeded(variant.seed, model.device, backward=True):
        if variant.recipe.lora:
            from attrspec.models.lm import adapters

            yield adapters.with_new_adapter(model, variant.recipe.lora)
        else:
            yield model.requires_grad_(True)


def make_trainer(model: Any, variant: Variant) -> Trainer:
    assert variant.recipe
    removed = set(variant.removed)
    weights = [float(index not in removed) for index in range(len(variant.recipe.examples))]
    return Trainer(model, load_tokenizer(variant.checkpoint), variant.recipe, weights, variant.seed)


def _loaded(checkpoint: Checkpoint, device_name: str | None, merged: bool = True) -> Any:
    if _last_loaded:
        # A reference cycle may be keeping the previous model in memory. A collection takes 0.2 s or more.
        gc.collect()
    device = choose_device(device_name)
    model = load_weights(AutoModelForCausalLM, checkpoint.base or checkpoint, torch.float32, "text generation")
    if needs_eager_attention(model):
        model.set_attn_implementation("eager")
    if checkpoint.base:
        from attrspec.models.lm import adapters

        model = adapters.with_saved_adapter(model, checkpoint)
        with quiet_loading(checkpoint):
            model = adapters.merge_adapter(model) if merged else model
    use_onednn(model.to(device))
    _last_loaded["weight"] = next(model.parameters())
    return model
