"""Reads a fine-tune's hyperparameters from the files that its trainer read or left, as keys of `model.training`.

These are PEFT's adapter_config.json, the Trainer's trainer_state.json, and a YAML file of settings. The Trainer's
training_args.bin has them all, but it is a pickle, which can run code, so it is never opened.
"""

import json
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from pydantic import ValidationError

from attrspec.data.chats import CHAT_FIELD
from attrspec.data.sources import Source
from attrspec.diagnostics import format_names
from attrspec.errors import RunError
from attrspec.files.opening import DataFile
from attrspec.init.trainer_config import RECIPE_KEYS, SCHEDULES, defaults_note, hyperparameters, lora_settings
from attrspec.models.checkpoints import find_checkpoint, find_file, first_line
from attrspec.models.lm.command import trainer_checkpoints
from attrspec.models.lm.recipes import schedule_factor
from attrspec.spec.model import Training
from attrspec.spec.values import ModelName, explain_error

_STATE, _ADAPTER = "trainer_state.json", "adapter_config.json"
_PLACEHOLDERS = {"epochs": 3, "learning_rate": 5e-5, "batch_size": 8}
_MAX_SCHEDULE_ERROR = 0.01
"""A schedule fits the log if no logged learning rate is further from it than this share of the peak."""
_MAX_RATE_DIFFERENCE = 0.1
"""A peak that is fitted to a sparse log may be off by this share, as several warm-ups can fit."""
_TEMPLATE_KEYS = ("chat_template_path", "chat_template", "chat_template_jinja", "template")

_IDENTIFYING_KEYS = ("log_history", "peft_type", "base_model_name_or_path", "model_name_or_path", "base_model")

# Settings that change what is learned, and that the built-in trainer lacks, each with the values that it does follow.
_UNSUPPORTED: dict[str, tuple[Any, ...]] = {
    **dict.fromkeys(("packing", "sample_packing", "neftune_noise_alpha", "label_smoothing_factor", "val_set_size"), ()),
    **dict.fromkeys(("load_in_4bit", "load_in_8bit", "rl", "beta", "lr_scheduler_kwargs", "cosine_min_lr_ratio"), ()),
    **dict.fromkeys(
        ("use_dora", "peft_use_dora", "use_rslora", "peft_use_rslora", "rank_pattern", "alpha_pattern"), ()
    ),
    **dict.fromkeys(("modules_to_save", "lora_modules_to_save", "layers_to_transform", "unfrozen_parameters"), ()),
    **dict.fromkeys(("target_parameters", "lora_target_parameters", "exclude_modules", "trainable_token_indices"), ()),
    **dict.fromkeys(("lora_bias", "loraplus_lr_ratio"), ()),
    **dict.fromkeys(("val_size", "neat_packing", "mask_history", "quantization_bit", "additional_target"), ()),
    **dict.fromkeys(("adapter_name_or_path", "pissa_init", "use_galore", "use_apollo", "use_badam"), ()),
    "stage": ("sft",),
    "finetuning_type": ("lora", "full"),
    "init_lora_weights": (True,),
    **dict.fromkeys(("optim", "optimizer"), ("adamw_torch", "adamw_torch_fused", "adamw_hf", "paged_adamw_32bit")),
    "adam_beta1": (0.9,),
    "adam_beta2": (0.999,),
    "loss_type": ("nll", "chunked_nll"),
    "peft_type": ("LORA",),
    "bias": ("none",),
}


class FineTune(NamedTuple):
    """What is known about a training."""

    recipe: dict[str, Any]
    """Keys of `model.training`, without `base` and `data`."""
    notes: list[str]
    """Where the keys come from, and what the user still has to do."""


class _Rows(NamedTuple):
    size: int
    are_chats: bool


def base_in_config(config: str) -> str | None:
    """Return the model that a YAML file trains. A relative folder is tried beside the file too."""
    return _base_in(_load(Path(config)), Path(config))


def _base_in(settings: Mapping[str, Any], config: Path) -> str | None:
    if not isinstance(name := settings.get("model_name_or_path") or settings.get("base_model"), str):
        return None
    if folder := next((folder for folder in (Path(name), config.parent / name) if folder.is_dir()), None):
        return str(folder)
    revision = settings.get("model_revision") or settings.get("revision_of_model")
    return f"{name}@{revision}" if revision else name


def read_fine_tune(
    model: str | None, config: str | None, base: str, sources: Sequence[Source], has_command: bool
) -> FineTune:
    """Return the recipe that `config` and the files of `model` describe. Raise RunError if one is malformed."""
    files = _model_files(model) if model else {}
    given = _load(Path(config)) if config else {}
    if config:
        files[_kind_of(given)] = Path(config)
    recipe: dict[str, Any] = {}
    unsupported, notes = list[str](), list[str]()
    rows = _Rows(len(sources), are_chats=any(source.row.has(CHAT_FIELD) for source in sources))
    # A YAML file is more complete than the log, and the saved adapter is more reliable than either.
    used = [key for key in ("config" if "config" in files else _STATE, _ADAPTER) if key in files]
    for key in used:
        settings = given if config and key == _kind_of(given) else _load(files[key])
        _check_numbers(settings, files[key])
        unsupported += [
            name for name, followed in _UNSUPPORTED.items() if settings.get(name) and settings[name] not in followed
        ]
        try:
            if key == _STATE:
                recipe |= _from_trainer_state(settings, rows, notes)
            elif key == _ADAPTER:
                recipe |= _from_adapter(settings, unsupported)
            else:
                recipe |= hyperparameters(settings, rows.size, rows.are_chats, unsupported)
                notes.append(defaults_note(settings, files[key]))
                if _ADAPTER not in files and (lora := lora_settings(settings, base)):
                    recipe["lora"] = lora
            checked = Training(base=base, data="sources", **recipe)
        except ValidationError as error:
            first = error.errors()[0]
            raise RunError(str(files[key]), *explain_error(first, ".".join(map(str, first["loc"])))) from None
        except (ArithmeticError, LookupError, TypeError, ValueError) as error:
            raise RunError(str(files[key]), f"cannot read the training's settings: {error!r}") from None
        recipe = checked.model_dump(include=set(recipe), exclude_none=True)

    if "config" in files and _STATE in files:
        notes += _compare_with_log(checked, rows, files[_STATE])
    if "config" in files and (named := _base_in(given, files["config"])) and not _is_same_model(named, base):
        notes.append(f"`{config}` trains `{named}`, but the base is `{base}`: is it the file of this training?")
    if "config" in files and not model:
        # The template would have come from the fine-tune's tokenizer.
        unsupported += [key for key in _TEMPLATE_KEYS if given.get(key) not in (None, "tokenizer_default")]
    if used:
        notes.insert(0, f"the recipe comes from {format_names([str(files[key]) for key in used])}")
    if has_command:
        # A made-up learning rate would weaken the relearning of an erasure check.
        return FineTune(recipe, notes)
    known = {"epochs" if key == "max_steps" else key for key in recipe}
    placeholders = {key: value for key, value in _PLACEHOLDERS.items() if key not in known}
    if placeholders:
        notes.append(f"put your own {format_names(placeholders)} under `model.training`: these are placeholders")
    if unsupported:
        names = format_names(list(dict.fromkeys(unsupported)))
        notes.append(
            f"the built-in trainer cannot follow {names}: give your own as `--command`, or as `model.training.command`"
        )
    return FineTune(placeholders | recipe, notes)


def _check_numbers(settings: Mapping[str, Any], path: Path) -> None:
    """Raise RunError for a setting that must be a number and is not. YAML reads `2e-4` as text, which is accepted."""
    for key, value in settings.items():
        if value is not None and (key == "warmup_ratio" or (key in RECIPE_KEYS and "scheduler" not in key)):
            try:
                float(value)
            except (TypeError, ValueError):
                raise RunError(str(path), f"`{key}` must be a number, and is `{value}`") from None


def _kind_of(settings: Mapping[str, Any]) -> str:
    """Return which of a training's files has these settings. Its name does not tell, as a copy may have any."""
    if "log_history" in settings:
        return _STATE
    return _ADAPTER if "peft_type" in settings else "config"


def _is_same_model(first: str, second: str) -> bool:
    """Return whether two names are the same folder, or the same repository at any revision."""
    names = (ModelName.parse(name, Path()) for name in (first, second))
    return len({name.folder.resolve() if name.folder else name.repository.lower() for name in names}) == 1


def _compare_with_log(training: Training, rows: _Rows, path: Path) -> list[str]:
    """Return notes on where the log shows another training than the recipe. A YAML file does not count the GPUs."""
    state, notes = _load(path), []
    steps = training.max_steps or training.epochs * math.ceil(
        rows.size / training.batch_size / training.gradient_accumulation_steps
    )
    try:
        logged_steps = int(state.get("max_steps", steps))
        schedule = _fit_schedule(_logged_rates(state), logged_steps) or {}
    except (ArithmeticError, LookupError, TypeError, ValueError) as error:
        raise RunError(str(path), f"cannot read the training's log: {error!r}") from None
    question = "are these the settings and the rows of this training?"
    if logged_steps != steps:
        gpus = "if it ran on several GPUs, multiply `gradient_accumulation_steps` by their number"
        advice = gpus if logged_steps < steps else question
        notes.append(f"the recipe takes {steps} steps, but `{path}` has {logged_steps}: {advice}")
    rate, logged_rate = training.learning_rate, schedule.get("learning_rate")
    if rate and logged_rate and not math.isclose(rate, logged_rate, rel_tol=_MAX_RATE_DIFFERENCE):
        notes.append(f"the recipe's learning rate is {rate:g}, but `{path}` shows {logged_rate:g}: {question}")
    return notes


def _logged_rates(state: Mapping[str, Any]) -> dict[int, float]:
    return {entry["step"]: entry["learning_rate"] for entry in state["log_history"] if "learning_rate" in entry}


def _model_files(model: str) -> dict[str, Path]:
    checkpoint = find_checkpoint(ModelName.parse(model, Path()), "--model")[0]
    files = {_ADAPTER: checkpoint.base and find_file(checkpoint, _ADAPTER), _STATE: find_file(checkpoint, _STATE)}
    if checkpoint.is_local and not files[_STATE]:
        states = (folder / _STATE for folder in trainer_checkpoints(Path(checkpoint.location)))
        files[_STATE] = next(filter(Path.is_file, states), None)
    return {
        name: Path(model, file.relative_to(checkpoint.location)) if checkpoint.is_local else file
        for name, file in files.items()
        if file
    }


def _load(path: Path) -> dict[str, Any]:
    help = f"give a YAML file of TRL, Axolotl or LLaMA-Factory, or a {_STATE}"
    if path.suffix.lower() not in (".yaml", ".yml", ".json"):
        raise RunError(str(path), "this is not a YAML or JSON file, and attrspec never opens a pickle", help)
    try:
        text = DataFile.at(path, path.name, None).text()
        settings = json.loads(text) if path.suffix.lower() == ".json" else yaml.safe_load(text)
    except OSError as error:
        raise RunError(str(path), f"cannot read the file: {error.strerror}") from None
    except (ValueError, yaml.YAMLError) as error:
        mark = getattr(error, "problem_mark", None)
        place, problem = f"{path}:{mark.line + 1}" if mark else str(path), getattr(error, "problem", first_line(error))
        raise RunError(place, f"cannot parse the file: {problem}", help) from None
    if not isinstance(settings, dict) or not settings.keys() & {*RECIPE_KEYS, *_IDENTIFYING_KEYS}:
        raise RunError(str(path), "the file has no settings of a training", help)
    # A null means the default, except that it turns off TRL's truncation.
    return {key: value for key, value in settings.items() if value is not None or key == "max_length"}


def _from_adapter(config: Mapping[str, Any], unsupported: list[str]) -> dict[str, Any]:
    if config.get("peft_type") != "LORA":
        return {}
    modules = config.get("target_modules", [])
    if isinstance(modules, str):
        # This is a regular expression, or the name for all linear layers.
        unsupported += [] if modules == "all-linear" else ["target_modules"]
        modules = []
    lora = {"r": config["r"], "alpha": config["lora_alpha"], "dropout": config.get("lora_dropout", 0)}
    return {"lora": lora | {"target_modules": sorted(modules)}}


def _from_trainer_state(state: Mapping[str, Any], rows: _Rows, notes: list[str]) -> dict[str, Any]:
    steps, batch_size, log = state["max_steps"], state.get("train_batch_size"), state["log_history"]
    steps_per_epoch = round(state["global_step"] / state["epoch"])
    recipe: dict[str, Any] = {"max_steps": steps} if steps % steps_per_epoch else {"epochs": steps // steps_per_epoch}
    # Several GPUs have the same effect as accumulation. Of the numbers that fit, a power of 2 is the most likely.
    batches = math.ceil(rows.size / (batch_size or 1))
    fitting = [count for count in range(1, batches + 1) if math.ceil(batches / count) == steps_per_epoch]
    if batch_size and fitting:
        accumulation = min(fitting, key=lambda count: (count.bit_count() > 1, count))
        recipe |= {"batch_size": batch_size, "gradient_accumulation_steps": accumulation}
    elif batch_size:
        notes.append(
            f"{rows.size:,} rows do not make its {steps_per_epoch:,} steps an epoch: was it packed, or other data?"
        )
    if schedule := _fit_schedule(_logged_rates(state), steps):
        recipe |= schedule
    else:
        notes.append("its log does not show the learning rate's schedule")
    # Only TRL's SFTTrainer logs this, and by default it trains on all turns of a chat.
    if rows.are_chats and any("mean_token_accuracy" in entry for entry in log):
        recipe["loss_on"] = "all"
    notes.append("the log has no `weight_decay`, `max_length` or `loss_on`: check them, or give `--recipe YOUR.yaml`")
    return recipe


def _fit_schedule(rates: Mapping[int, float], steps: int) -> dict[str, Any] | None:
    """Return the schedule that best explains the logged learning rates, if it does so and they are at least three."""
    logged = sorted(rates)
    if len(logged) < 3 or not max(rates.values()):
        return None
    # The warm-up ends between the neighbours of the highest rate.
    top = logged.index(max(logged, key=rates.__getitem__))
    bounds = [0, *logged, steps]
    sample = sorted({*logged[:: math.ceil(len(logged) / 32)], *logged[max(top - 2, 0) : top + 3]})
    fits = [
        (
            *_fit_peak(
                [rates[step] for step in sample], [schedule_factor(name, warmup, step - lag, steps) for step in sample]
            ),
            name,
            warmup,
        )
        # The Trainer logs the rate of the step that has just ended. Its older releases log that of the next one.
        for lag in (1, 0)
        for name in SCHEDULES
        for warmup in range(max(bounds[top] - 1, 0), bounds[top + 2] + 1)
    ]
    error, peak, name, warmup = min(fits, key=lambda fit: round(fit[0], 6))
    if error > _MAX_SCHEDULE_ERROR:
        return None
    return {"learning_rate": float(f"{peak:.3g}"), "lr_scheduler_type": name, "warmup_steps": warmup}


def _fit_peak(rates: Sequence[float], factors: Sequence[float]) -> tuple[float, float]:
    """Fit rates ≈ peak · factors. Return the largest error, as a share of the highest rate, and the peak."""
    peak = sum(rates) / (sum(factors) or 1)
    return max(abs(rate - peak * factor) for rate, factor in zip(rates, factors, strict=True)) / max(rates), peak
