"""The layers whose gradients stand for a model's."""

import re
from typing import Any

import torch
from transformers.pytorch_utils import Conv1D

from attrspec.errors import RunError

_ATTENTION = re.compile(r"att(n|ention)", re.IGNORECASE)
_ADAPTER = re.compile(r"\.lora_[AB]\.")


def gradient_layers(model: Any, which: str | None) -> dict[str, torch.nn.Module]:
    """A LoRA adapter's matrices, or else the linear layers of the blocks: `all`, `attention` or `mlp`.

    Raises RunError if any other matrix was learnt there, as its part of a source's influence would pass for 0.
    """
    adapted, head = hasattr(model, "peft_config"), model.get_output_embeddings()
    in_head = {id(module) for module in head.modules()}
    which, layers = which or ("all" if adapted else "mlp"), {}
    for name, module in model.named_modules():
        if which != "all" and bool(_ATTENTION.search(name)) != (which == "attention"):
            continue
        for key, parameter in module.named_parameters(prefix=name, recurse=False):
            if (adapted and _is_adapters(model, key)) or (not adapted and _is_blocks(module, parameter, in_head)):
                linear = isinstance(module, torch.nn.Linear | Conv1D) and id(module) not in in_head
                if not linear or (adapted and not _ADAPTER.search(key)):
                    raise unsupported(
                        key, "it is no plain LoRA matrix of a block" if adapted else "it is no linear layer"
                    )
                layers[name] = module
    if not layers:
        raise RunError(None, f"the model has no trained layers of the kind `{which}`", "use `layers: all`")
    return layers


def unsupported(name: str, reason: str) -> RunError:
    help = "use `counterfactual_loss`; or merge an adapter, or avoid a mixture's experts by `layers: attention`"
    return RunError(None, f"cannot take gradients through `{name}`: {reason}", help)


def _is_adapters(model: Any, key: str) -> bool:
    """PEFT files each parameter of an adapter under the adapter's name."""
    return any(f".{adapter}." in f"{key}." for adapter in model.peft_config)


def _is_blocks(module: torch.nn.Module, parameter: torch.Tensor, in_head: set[int]) -> bool:
    return parameter.ndim > 1 and not isinstance(module, torch.nn.Embedding) and id(module) not in in_head
