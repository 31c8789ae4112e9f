"""Loads tokenizers, configurations and weights through transformers, without running a checkpoint's remote code."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from transformers import AutoConfig
from transformers.utils import logging

from attrspec.errors import RunError
from attrspec.models.checkpoints import Checkpoint, loading_errors

# transformers dequantizes these while it reads them, if asked. It dequantizes bitsandbytes only afterwards.
_DEQUANTIZED_ON_LOAD = ("fp8", "mxfp4", "compressed-tensors")


def from_pretrained(auto_class: Any, checkpoint: Checkpoint, **options: Any) -> Any:
    """Load a checkpoint's tokenizer, configuration or model with one of transformers' Auto classes."""
    with quiet_loading(checkpoint):
        return auto_class.from_pretrained(
            checkpoint.location, **checkpoint.loading_options, trust_remote_code=False, **options
        )


def load_weights(
    auto_class: Any, checkpoint: Checkpoint, dtype: torch.dtype, purpose: str, attention: str | None = None
) -> Any:
    """Load a model whose weights are all plain tensors of `dtype`, even if the checkpoint is quantized.

    Merging an adapter into quantized layers would round it away, and they can be neither trained nor differentiated
    like plain ones. `purpose` names the task in the error for a checkpoint that lacks its head.
    """
    # transformers would fetch and run kernels from the hub: those that it prefers, and any that a configuration names.
    options: dict[str, Any] = {"use_kernels": False, "attn_implementation": attention, "experts_implementation": None}
    config = from_pretrained(AutoConfig, checkpoint)
    quantization = getattr(config, "quantization_config", None) or getattr(
        config.get_text_config(decoder=True), "quantization_config", None
    )
    if quantization:
        if quantization.get("load_in_4bit") or quantization.get("load_in_8bit"):
            options["device_map"] = "cpu"
        elif quantization.get("quant_method") in _DEQUANTIZED_ON_LOAD:
            quantization["dequantize"] = True
            options["config"] = config
        else:
            method = quantization.get("quant_method") or "an unnamed method"
            message = f"the model `{checkpoint.location}` is quantized with `{method}`, which cannot be dequantized"
            help = f"use the original checkpoint, or one in bitsandbytes, {', '.join(_DEQUANTIZED_ON_LOAD)}"
            raise RunError(None, message, help)
    model, report = from_pretrained(auto_class, checkpoint, dtype=dtype, output_loading_info=True, **options)
    # transformers fills missing weights with random ones.
    if report["missing_keys"]:
        message = f"the model `{checkpoint.location}` has no weights for `{min(report['missing_keys'])}`"
        raise RunError(None, message, f"use a checkpoint that was trained for {purpose}")
    if getattr(model, "quantization_method", None) == "bitsandbytes":
        with quiet_loading(checkpoint):
            model.dequantize(dtype)
        # PEFT chooses its layers by these flags, which outlast the dequantization.
        model.is_loaded_in_4bit = model.is_loaded_in_8bit = False
    return model


def needs_eager_attention(model: Any) -> bool:
    """Return whether the model soft-caps its attention logits, which the fused kernel does not implement."""
    return bool(getattr(model.config.get_text_config(), "attn_logit_softcapping", None))


@contextmanager
def quiet_loading(checkpoint: Checkpoint) -> Iterator[None]:
    """Hide transformers' progress bars, except for downloads, and report any failure as a RunError."""
    hook = logging.set_tqdm_hook(lambda bar, args, kwargs: bar(*args, **kwargs | {"disable": True}))
    try:
        with loading_errors(checkpoint):
            yield
    finally:
        logging.set_tqdm_hook(hook)
