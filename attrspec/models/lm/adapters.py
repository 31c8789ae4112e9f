"""PEFT adapters: one that was saved, a recipe's new one, and merging either into its base."""

import warnings
from typing import Any

import torch
from peft import LoraConfig, PeftConfig, PeftModel, get_peft_model, load_peft_weights

from attrspec.errors import RunError
from attrspec.models.checkpoints import Checkpoint
from attrspec.models.lm.variants import LoraSettings
from attrspec.models.loading import loading


def with_saved_adapter(model: Any, checkpoint: Checkpoint) -> Any:
    """PEFT would only warn of weights that are missing, and leave their layers as they were."""
    location, options = checkpoint.location, checkpoint.loading_options
    with loading(checkpoint), warnings.catch_warnings():
        # It also finds keys `unexpected` that it has saved itself, so its own strict check refuses sound adapters.
        warnings.simplefilter("ignore", UserWarning)
        warnings.filterwarnings("error", ".*missing adapter keys")
        if PeftConfig.from_pretrained(location, **options).is_prompt_learning:
            raise ValueError("it is a learnt prompt, and only adapters of the weights can be read")
        _fit_vocabulary(model, load_peft_weights(location, "cpu", **options))
        return PeftModel.from_pretrained(model, location, torch_device="cpu", **options)


def _fit_vocabulary(model: Any, saved: dict[str, torch.Tensor]) -> None:
    """An adapter that was trained with new tokens holds the embeddings, which may be padded beyond its tokenizer."""
    embeddings = model.get_input_embeddings()
    name = next(name for name, module in model.named_modules() if module is embeddings)
    for key, weights in saved.items():
        if key.replace(".base_layer", "").endswith(f".{name}.weight") and len(weights) != len(embeddings.weight):
            model.resize_token_embeddings(len(weights), mean_resizing=False)


def with_new_adapter(model: Any, lora: LoraSettings) -> Any:
    config = LoraConfig(
        r=lora.r,
        lora_alpha=lora.alpha,
        lora_dropout=lora.dropout,
        target_modules=list(lora.target_modules) or "all-linear",
        fan_in_fan_out=any(type(module).__name__ == "Conv1D" for module in model.modules()),
    )
    try:
        return get_peft_model(model, config)
    except ValueError as error:
        raise RunError(None, f"cannot add LoRA to the model: {error}", "correct `lora.target_modules`") from None


def merged(model: Any) -> Any:
    """Tied embeddings are parted first, or what was learnt for one of them would be added to both."""
    ends = model.get_input_embeddings(), model.get_output_embeddings()
    for layer in (own.get_base_layer() for own in ends if hasattr(own, "get_base_layer")):
        layer.weight = torch.nn.Parameter(layer.weight.detach().clone())
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*tie_word_embeddings")
        return model.merge_and_unload()
