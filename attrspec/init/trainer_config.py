"""Translates a YAML file of TRL, Axolotl or LLaMA-Factory into keys of `model.training`, with its tool's defaults."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from attrspec.diagnostics import format_names
from attrspec.models.checkpoints import find_checkpoint
from attrspec.spec.model import Training
from attrspec.spec.values import ModelName

SCHEDULES = ("linear", "cosine", "constant")

# The recipe's key for each key of a YAML file. The tools share some names.
RECIPE_KEYS = {
    **{key: key for key in Training.model_fields.keys() - {"base", "data", "command", "lora", "loss_on"}},
    "num_train_epochs": "epochs",
    "num_epochs": "epochs",
    "per_device_train_batch_size": "batch_size",
    "micro_batch_size": "batch_size",
    "lr_scheduler": "lr_scheduler_type",
    "max_seq_length": "max_length",
    "sequence_len": "max_length",
    "cutoff_len": "max_length",
}
_DEFAULTS: dict[str, dict[str, Any]] = {
    "TRL": {"epochs": 3, "learning_rate": 2e-5, "batch_size": 8, "max_length": 1024, "seed": 42},
    "Axolotl": {"epochs": 1, "batch_size": 1, "lr_scheduler_type": "cosine", "max_length": 512, "seed": 42},
    "LLaMA-Factory": {"epochs": 3, "learning_rate": 5e-5, "batch_size": 8, "max_length": 2048, "seed": 42},
}
_LLAMA_FACTORY_KEYS = {"stage", "finetuning_type", "template", "cutoff_len", "lora_rank", "lora_target"}


def _tool_of(settings: Mapping[str, Any]) -> str:
    if "base_model" in settings:
        return "Axolotl"
    return "LLaMA-Factory" if settings.keys() & _LLAMA_FACTORY_KEYS else "TRL"


def defaults_note(settings: Mapping[str, Any], path: Path) -> str:
    """Say which tool's file this is taken for, and what that assumes. It may be the file of a tool that is unknown."""
    tool, given = _tool_of(settings), {RECIPE_KEYS.get(key) for key in settings}
    assumed = [key for key in _DEFAULTS[tool] if key not in given]
    return f"`{path}` is read as a file of {tool}" + (f", with its default {format_names(assumed)}" if assumed else "")


def hyperparameters(settings: Mapping[str, Any], rows: int, has_chats: bool, unsupported: list[str]) -> dict[str, Any]:
    """Return the recipe without `lora`. What the built-in trainer cannot follow is added to `unsupported`."""
    tool = _tool_of(settings)
    is_axolotl = tool == "Axolotl"
    recipe = _DEFAULTS[tool] | {RECIPE_KEYS[key]: value for key, value in settings.items() if key in RECIPE_KEYS}
    if is_axolotl and "batch_size" in settings:
        # Axolotl's `batch_size` is the number of rows in an optimizer step.
        recipe["batch_size"] = int(settings.get("micro_batch_size", 1))
        recipe["gradient_accumulation_steps"] = int(settings["batch_size"]) // recipe["batch_size"]
    if int(recipe.get("max_steps", 0)) <= 0:
        recipe.pop("max_steps", None)
    steps_per_epoch = math.ceil(rows / int(recipe["batch_size"]) / int(recipe.get("gradient_accumulation_steps", 1)))
    epochs = float(recipe.pop("epochs"))
    steps = int(recipe.get("max_steps", math.ceil(epochs * steps_per_epoch)))
    recipe |= {"epochs": int(epochs)} if epochs.is_integer() and "max_steps" not in recipe else {"max_steps": steps}

    if is_axolotl and "warmup_steps" not in recipe:
        ratio = settings.get("warmup_ratio")
        recipe["warmup_steps"] = min(int(0.03 * steps), 100) if ratio is None else int(float(ratio) * steps)
    elif not recipe.get("warmup_steps") and "warmup_ratio" in settings:
        recipe["warmup_steps"] = settings["warmup_ratio"]
    schedule = recipe.get("lr_scheduler_type", "linear")
    if schedule == "constant":
        recipe.pop("warmup_steps", None)
    elif schedule == "constant_with_warmup":
        recipe["lr_scheduler_type"] = "constant"
    elif schedule not in SCHEDULES:
        unsupported.append(recipe.pop("lr_scheduler_type"))

    if is_axolotl:
        trains_on_all = settings.get("train_on_inputs")
        # Its other types of data set wrap each row in a prompt of Axolotl's own.
        types = (str(dataset.get("type")) for dataset in settings.get("datasets", []) if isinstance(dataset, dict))
        unsupported += [f"type: {name}" for name in types if name not in ("chat_template", "completion", "None")]
    elif tool == "LLaMA-Factory":
        trains_on_all = settings.get("train_on_prompt")
        unsupported += ["max_samples"] if int(settings.get("max_samples", rows)) < rows else []
    elif has_chats:
        trains_on_all = not settings.get("assistant_only_loss")
    else:
        trains_on_all = settings.get("completion_only_loss") is False
    return recipe | {"loss_on": "all" if trains_on_all else "completion"}


def lora_settings(settings: Mapping[str, Any], base: str) -> dict[str, Any] | None:
    """Return the recipe's `lora`, or None for a full fine-tuning. An empty list of modules means all linear layers."""
    tool = _tool_of(settings)
    if tool == "LLaMA-Factory":
        if settings.get("finetuning_type", "lora") != "lora":
            return None
        rank, targets = settings.get("lora_rank", 8), settings.get("lora_target", "all")
        modules = [name.strip() for name in targets.split(",")] if isinstance(targets, str) else targets
        alpha = settings.get("lora_alpha", 2 * int(rank))
    elif settings.get("use_peft") or settings.get("adapter"):
        rank, alpha = settings.get("lora_r", 16), settings.get("lora_alpha", 32)
        modules = "all-linear" if settings.get("lora_target_linear") else settings.get("lora_target_modules")
    else:
        return None
    if not modules:
        from peft.utils.constants import TRANSFORMERS_MODELS_TO_LORA_TARGET_MODULES_MAPPING as DEFAULT_MODULES

        modules = DEFAULT_MODULES[find_checkpoint(ModelName.parse(base, Path()), "--base")[1]["model_type"]]
    return {
        "r": rank,
        "alpha": alpha,
        "dropout": settings.get("lora_dropout", 0.05 if tool == "TRL" else 0),
        "target_modules": [] if modules in ("all-linear", ["all-linear"], ["all"]) else modules,
    }
