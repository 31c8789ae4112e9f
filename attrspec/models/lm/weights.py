"""Builds the model that a `Variant` describes, by loading its checkpoint and running its recipe.

A base model is in memory once. Each adapter gets its own tree of modules, whose frozen weights are the base's tensors.
"""

import copy
import gc
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cache, partial
from pathlib import Path
from shutil import rmtree
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary, WeakValueDictionary

import torch
from transformers import AutoConfig

from attrspec.installation import require_extra
from attrspec.models.checkpoints import Checkpoint, saved_checkpoint
from attrspec.models.devices import choose_device, seeded
from attrspec.models.lm.command import is_intact
from attrspec.models.lm.multimodal import language_model_class, restrict_to_text
from attrspec.models.lm.precision import compact, expand
from attrspec.models.lm.recipes import LOADED_MODELS, Recipe, Variant, choose_precision, weights_name
from attrspec.models.lm.snapshots import take_shared_steps
from attrspec.models.lm.tokenization import LmTokenizer, load_tokenizer
from attrspec.models.lm.training import Trainer
from attrspec.models.loading import from_pretrained, load_weights, needs_eager_attention
from attrspec.models.onednn import use_onednn
from attrspec.models.tensor_cache import Tensors, cached_tensors

MAX_KEPT_BYTES = 1e9
"""A larger checkpoint from a command is deleted once it is evaluated, unless it is the target model."""

_last_loaded: WeakValueDictionary[str, torch.Tensor] = WeakValueDictionary()
"""It has one weight of the model that was loaded last, for as long as that model is in memory."""


class _Base(NamedTuple):
    """Identifies frozen weights that several models can share."""

    checkpoint: Checkpoint
    precision: str
    device: torch.device

    @classmethod
    def of(cls, variant: Variant, device_name: str | None) -> "_Base":
        device, checkpoint = choose_device(device_name), variant.checkpoint.frozen_weights
        if variant.precision == "nf4":
            require_extra("nf4", "`precision: nf4`")
        return cls(checkpoint, choose_precision(variant.precision, checkpoint, device.type), device)


_bases: WeakValueDictionary[_Base, Any] = WeakValueDictionary()
_base_of: WeakKeyDictionary[Any, Any] = WeakKeyDictionary()
"""It keeps a base in `_bases` for as long as a model uses its weights."""
_last_model: dict[tuple[Variant, str | None, Path | None], Any] = {}


def after_command(variant: Variant, folder: Path | None) -> Variant:
    """Return the checkpoint that the variant's command trains, which stays in `folder`. With no command, do nothing."""
    if not (variant.recipe and variant.recipe.command):
        return variant
    path = (folder or Path(_process_folder().name)).absolute() / weights_name(variant, None)
    if not is_intact(path, variant.checkpoint):
        # The command needs the device's memory.
        _last_model.clear()
        _collect_last_model()
        torch.cuda.empty_cache()
        tokenizer = load_tokenizer(variant.checkpoint).tokenizer
        variant.recipe.command.train(variant.checkpoint, variant.seed, variant.removed, tokenizer, path)
    return Variant(saved_checkpoint(path, variant.checkpoint), precision=variant.precision)


@contextmanager
def after_command_once(variant: Variant, folder: Path | None) -> Iterator[Variant]:
    """Like `after_command`, but afterwards the checkpoint is kept only if it is small and there is a cache."""
    trained = after_command(variant, folder)
    yield trained
    if trained is not variant:
        path = Path(trained.checkpoint.location)
        if folder is None or sum(file.stat().st_size for file in path.iterdir()) > MAX_KEPT_BYTES:
            rmtree(path)


@cache
def _process_folder() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="attrspec-")


def cached_model(variant: Variant, device: str | None, folder: Path | None) -> Any:
    """Return a model that stays in memory for the next job. Its trained weights are cached in `folder`."""
    if (models := LOADED_MODELS.get()) is not None:
        if variant not in models:
            models[variant] = _resident_model(variant, device, folder)
        return models[variant]
    if (model := _last_model.get((variant, device, folder))) is None:
        # The previous model makes room for this one, but a base that they share must survive it.
        shared_base = _bases.get(_Base.of(variant, device))
        _last_model.clear()
        model = _last_model[variant, device, folder] = _resident_model(variant, device, folder)
        del shared_base
    return model


def _resident_model(variant: Variant, device: str | None, folder: Path | None) -> Any:
    if variant.recipe or variant.checkpoint.base:
        return make_model(variant, device, folder)
    return _shared_base(_Base.of(variant, device))


def make_model(variant: Variant, device: str | None, folder: Path | None = None) -> Any:
    """Load or train a model, and freeze it. An adapter stays apart from the base's weights."""
    variant = after_command(variant, folder)
    if variant.recipe is None:
        return _loaded(variant, device).requires_grad_(False).eval()
    with initial_model(variant, device) as model:
        trainable = {name: parameter for name, parameter in model.named_parameters() if parameter.requires_grad}

        def train() -> Tensors:
            make_trainer(model, variant).train(resume=partial(take_shared_steps, variant))
            return trainable

        for name, weights in cached_tensors(folder, weights_name(variant, device), train).items():
            trainable[name].detach().copy_(weights)
    return model.requires_grad_(False).eval()


def train_further(
    model: Any, tokenizer: LmTokenizer, recipe: Recipe, seed: int, learning_rates: Sequence[float]
) -> Iterator[Any]:
    """Run the recipe once for each learning rate, changing the model in place, and yield the model each time."""
    with _trainable(model, recipe, seed) as trainable:
        for rate in learning_rates:
            trainer = Trainer(
                trainable, tokenizer, recipe._replace(learning_rate=rate), [1.0] * len(recipe.examples), seed
            )
            for step in range(len(trainer.batches)):
                trainer.step(step)
            yield trainable.eval()


def initial_model(variant: Variant, device: str | None) -> AbstractContextManager[Any]:
    """Return a context that gives the trainable model before its first step, and seeds the random generators."""
    assert variant.recipe
    if not variant.recipe.lora:
        model = _loaded(variant._replace(precision="fp32"), device)
    elif variant.checkpoint.base:
        model = _loaded(variant, device)
    else:
        model = _sharing_weights(_Base.of(variant, device))
    return _trainable(model, variant.recipe, variant.seed)


@contextmanager
def _trainable(model: Any, recipe: Recipe, seed: int) -> Iterator[Any]:
    if hasattr(model, "peft_config") or not recipe.lora:
        _make_plain(model)
    with seeded(seed, model.device, backward=True):
        if recipe.lora:
            from attrspec.models.lm import adapters

            yield adapters.with_new_adapter(model, recipe.lora)
        else:
            yield model.requires_grad_(True)


def _make_plain(model: Any) -> None:
    """Give a model weights of its own in fp32. Its adapter is merged into them, as a training starts from their sum."""
    if _base_of.pop(model, None) is not None:
        for parameter in model.parameters():
            parameter.data = parameter.data.clone()
    expand(model)
    if hasattr(model, "peft_config"):
        from attrspec.models.lm import adapters

        adapters.merge_adapter(model)
    use_onednn(model)


def make_trainer(model: Any, variant: Variant) -> Trainer:
    assert variant.recipe
    removed = set(variant.removed)
    weights = [float(index not in removed) for index in range(len(variant.recipe.examples))]
    return Trainer(model, load_tokenizer(variant.checkpoint), variant.recipe, weights, variant.seed)


def _collect_last_model() -> None:
    if _last_loaded:
        # A reference cycle may be keeping the previous model in memory. A collection takes 0.2 s or more.
        gc.collect()


def _loaded(variant: Variant, device: str | None) -> Any:
    """Return a new model of the variant's checkpoint. Only an adapter shares weights with other models."""
    base, checkpoint = _Base.of(variant, device), variant.checkpoint
    if not checkpoint.base:
        return _placed(_read(base), base)
    from attrspec.models.lm import adapters

    if adapters.only_adds_weights(checkpoint):
        model = adapters.with_saved_adapter(_sharing_weights(base), checkpoint)
        use_onednn(model)
        return model
    return _placed(adapters.with_saved_adapter(_read(base._replace(precision="fp32")), checkpoint), base)


def _shared_base(base: _Base) -> Any:
    if (model := _bases.get(base)) is None:
        model = _bases[base] = _placed(_read(base), base).requires_grad_(False).eval()
    return model


def _sharing_weights(base: _Base) -> Any:
    """Return a copy of the base's modules that shares its matrices. Biases are copied, as an adapter may set them."""
    original = _shared_base(base)
    shared: dict[int, Any] = {
        id(matrix): torch.nn.Parameter(matrix.data, requires_grad=False)
        for matrix in original.parameters()
        if matrix.ndim > 1
    }
    shared |= {id(scales): scales for layer in original.modules() if (scales := getattr(layer, "quantization", None))}
    model = copy.deepcopy(original, shared)
    _base_of[model] = original
    return model


def _read(base: _Base) -> Any:
    """Read a checkpoint onto the CPU. One that will be compacted is not converted yet, which would take memory."""
    _collect_last_model()
    dtype = torch.float32
    if base.precision != "fp32":
        dtype = from_pretrained(AutoConfig, base.checkpoint).dtype or dtype
    model = load_weights(language_model_class(base.checkpoint), base.checkpoint, dtype, "text generation")
    restrict_to_text(model)
    if needs_eager_attention(model):
        model.set_attn_implementation("eager")
    return model


def _placed(model: Any, base: _Base) -> Any:
    if base.precision == "fp32":
        model.to(base.device)
    else:
        compact(model, base.precision, base.device)
    use_onednn(model)
    _last_loaded["weight"] = next(model.parameters())
    return model
