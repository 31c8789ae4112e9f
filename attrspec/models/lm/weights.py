"""Makes the weights that a `Variant` describes: loaded, or trained."""

import gc
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM

from attrspec.models.checkpoints import Checkpoint
from attrspec.models.devices import choose_device, seeded
from attrspec.models.lm.holding import HELD
from attrspec.models.lm.tokenization import encoder
from attrspec.models.lm.training import Trainer
from attrspec.models.lm.variants import Variant, weights_name
from attrspec.models.loading import load_weights, loading, needs_eager_attention
from attrspec.models.onednn import use_onednn
from attrspec.models.tensor_cache import Tensors, kept


def audited_model(variant: Variant, device: str | None, folder: Path | None) -> Any:
    """The model under audit is used again and again, so it stays in memory, and what was trained stays in `folder`."""
    if (held := HELD.get()) is None:
        return _last_model(variant, device, folder)
    if variant not in held:
        held[variant] = make_model(variant, device, folder)
    return held[variant]


@lru_cache(maxsize=1)
def _last_model(variant: Variant, device: str | None, folder: Path | None) -> Any:
    return make_model(variant, device, folder)


def make_model(variant: Variant, device: str | None, folder: Path | None = None, merged: bool = True) -> Any:
    """In fp32, as the small difference of two losses is what gets measured. Unless `merged`, an adapter stays apart."""
    if variant.recipe is None:
        return _loaded(variant.checkpoint, device, merged).requires_grad_(False).eval()
    with untrained(variant, device) as model:
        trainable = {name: parameter for name, parameter in model.named_parameters() if parameter.requires_grad}

        def train() -> Tensors:
            trainer_of(model, variant).train()
            return trainable

        for name, weights in kept(folder, weights_name(variant, device), train).items():
            trainable[name].detach().copy_(weights)
    if variant.recipe.lora and merged:
        from attrspec.models.lm import adapters

        model = adapters.merged(model)
    return model.requires_grad_(False).eval()


def train_further(model: Any, variant: Variant) -> Any:
    """Run the variant's recipe on a model that is already in memory. The model is changed in place."""
    with _trainable(model, variant) as learner:
        trainer = trainer_of(learner, variant)
        for step in range(len(trainer.batches)):
            trainer.step(step)
    return learner.requires_grad_(False).eval()


def untrained(variant: Variant, device: str | None) -> AbstractContextManager[Any]:
    """The model that a recipe starts from, with the random numbers that it is trained under."""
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


def trainer_of(model: Any, variant: Variant) -> Trainer:
    assert variant.recipe
    removed = set(variant.removed)
    weights = [float(index not in removed) for index in range(len(variant.recipe.examples))]
    return Trainer(model, encoder(variant.checkpoint), variant.recipe, weights, variant.seed)


def _loaded(checkpoint: Checkpoint, device_name: str | None, merged: bool = True) -> Any:
    # The model before this one may hang in a reference cycle.
    gc.collect()
    device = choose_device(device_name)
    model = load_weights(AutoModelForCausalLM, checkpoint.base or checkpoint, torch.float32, "text generation")
    if needs_eager_attention(model):
        model.set_attn_implementation("eager")
    if checkpoint.base:
        from attrspec.models.lm import adapters

        model = adapters.with_saved_adapter(model, checkpoint)
        with loading(checkpoint):
            model = adapters.merged(model) if merged else model
    use_onednn(model.to(device))
    return model
