"""Loads tokenizers, configurations and weights, with none of a model's own code."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from transformers.utils import logging

from attrspec.errors import RunError
from attrspec.models.checkpoints import Checkpoint, first_line


def load(kind: Any, checkpoint: Checkpoint, **options: Any) -> Any:
    with loading(checkpoint):
        return kind.from_pretrained(
            checkpoint.location, **checkpoint.loading_options, trust_remote_code=False, **options
        )


def load_weights(
    kind: Any, checkpoint: Checkpoint, dtype: torch.dtype, purpose: str, attention: str | None = None
) -> Any:
    """transformers would fill missing weights with random ones."""
    # It would also fetch and run kernels from the hub: those that it prefers, and any that a configuration names.
    own_code = {"use_kernels": False, "attn_implementation": attention, "experts_implementation": None}
    model, report = load(kind, checkpoint, dtype=dtype, output_loading_info=True, **own_code)
    if report["missing_keys"]:
        message = f"the model `{checkpoint.location}` has no weights for `{min(report['missing_keys'])}`"
        raise RunError(None, message, f"use a checkpoint that was trained for {purpose}")
    return model


@contextmanager
def loading(checkpoint: Checkpoint) -> Iterator[None]:
    # Downloads keep their progress bars, which the hub's client draws.
    hook = logging.set_tqdm_hook(lambda bar, args, kwargs: bar(*args, **kwargs | {"disable": True}))
    try:
        yield
    except Exception as error:  # Files, the network and the model's own code each raise their own kinds.
        raise RunError(None, f"cannot load the model `{checkpoint.location}`: {first_line(error)}") from None
    finally:
        logging.set_tqdm_hook(hook)
