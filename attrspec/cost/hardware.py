"""The two inputs of the cost model: the speed of this machine, and the size of a model."""

import json
import math
import os
import platform
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from attrspec.models.checkpoints import Checkpoint

ATTENTION_DIMENSIONS = 8
"""How many of `ModelShape.dimensions` belong to the attention: two for each of its four matrices."""

_BENCHMARK_SIZE, _BENCHMARK_REPEATS = 512, 5
_BANDWIDTH_PER_THREAD = 15e9


class Machine(NamedTuple):
    device: str
    flops: float
    """Floating-point operations per second, in fp32 matrix products."""
    half_flops: float | None
    """The rate in half precision, or None if the hardware does not support it."""
    bandwidth: float
    """Memory bandwidth, in bytes per second."""
    measured: bool = False


# These are the figures of a mid-range card and of a laptop.
_GPUS = {
    "cuda": Machine("cuda", flops=15e12, half_flops=60e12, bandwidth=500e9),
    "mps": Machine("mps", flops=2.5e12, half_flops=3e12, bandwidth=100e9),
}


@cache
def machine_for(device: str | None) -> Machine:
    """Return the speed of a device. A CPU's is measured, and a GPU's is assumed."""
    kind = _likely_device() if device in (None, "auto") else str(device).partition(":")[0]
    if kind in _GPUS:
        return _GPUS[kind]
    flops, bandwidth = _measure_flops(), _BANDWIDTH_PER_THREAD * math.sqrt(_thread_count())
    return Machine("cpu", flops, 2 * flops if _has_bf16() else None, bandwidth, measured=True)


def _likely_device() -> str:
    if (platform.system(), platform.machine()) == ("Darwin", "arm64"):
        return "mps"
    hidden = os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")
    return "cuda" if Path("/dev/nvidiactl").exists() and not hidden and "+cpu" not in version("torch") else "cpu"


def _measure_flops() -> float:
    """Time the fastest of a few matrix products. numpy uses the same threads as torch would."""
    square, best = np.ones((_BENCHMARK_SIZE, _BENCHMARK_SIZE), np.float32), math.inf
    product = square.copy()
    for _ in range(_BENCHMARK_REPEATS):
        started = time.perf_counter()
        np.matmul(square, square, out=product)
        best = min(best, time.perf_counter() - started)
    return 2 * _BENCHMARK_SIZE**3 / best


def _has_bf16() -> bool:
    with suppress(OSError):
        return not {"avx512_bf16", "amx_bf16"}.isdisjoint(Path("/proc/cpuinfo").read_text().split())
    return False


def _thread_count() -> int:
    setting = os.environ.get("OMP_NUM_THREADS", "")
    return (setting.isdecimal() and int(setting)) or os.cpu_count() or 1


class ModelShape(NamedTuple):
    """A transformer's size. The defaults are BERT-base's, and fill in what a configuration leaves out."""

    layers: int = 12
    width: int = 768
    vocabulary: int = 30_522
    active_parameters: int = 85_000_000
    """The weights that each token is multiplied with, without the output layer."""
    parameters: int = 110_000_000
    dimensions: tuple[int, ...] = (768,) * 10 + (3072,) * 2
    """The input and output dimensions of one layer's matrices, starting with the attention's."""
    download_bytes: int = 0


def shape_of(checkpoint: Checkpoint) -> ModelShape:
    """Read a model's size from its configuration alone. An adapter has the shape of its base model."""
    folder = _config_folder(checkpoint.base or checkpoint)
    config, default = json.loads((folder / "config.json").read_bytes()), ModelShape()
    text_config: Mapping[str, Any] = config.get("text_config") or config

    def size(*keys: str) -> int:
        return next((text_config[key] for key in keys if isinstance(text_config.get(key), int)), 0)

    width = size("hidden_size", "n_embd", "d_model", "dim") or default.width
    layers = size("num_hidden_layers", "n_layer", "n_layers", "num_layers") or default.layers
    if text_config.get("is_encoder_decoder"):
        layers += size("decoder_layers", "num_decoder_layers")
    inner = size("moe_intermediate_size", "intermediate_size", "n_inner", "hidden_dim", "ffn_dim", "d_ff") or 4 * width
    is_gated = text_config.get("hidden_act") == "silu" or "num_key_value_heads" in text_config
    mlp_matrices, heads = 3 if is_gated else 2, size("num_attention_heads") or 1
    mlp = mlp_matrices * width * inner
    attention = 2 * width * width * (heads + (size("num_key_value_heads") or heads)) // heads
    experts = size("num_local_experts", "num_experts", "n_routed_experts") or 1
    vocabulary = size("vocab_size") or default.vocabulary
    embedding_tables = 1 if text_config.get("tie_word_embeddings", True) else 2
    parameters = layers * (attention + experts * mlp) + embedding_tables * vocabulary * width
    has_weights = any(file.exists() for pattern in ("*.safetensors", "*.bin") for file in folder.glob(pattern))
    bytes_per_weight = 2 if "16" in str(config.get("dtype") or config.get("torch_dtype")) else 4
    return ModelShape(
        layers=layers,
        width=width,
        vocabulary=vocabulary,
        active_parameters=layers * (attention + (size("num_experts_per_tok") or 1) * mlp),
        parameters=parameters,
        dimensions=(width,) * (ATTENTION_DIMENSIONS + mlp_matrices) + (inner,) * mlp_matrices,
        download_bytes=0 if has_weights else bytes_per_weight * parameters,
    )


def _config_folder(checkpoint: Checkpoint) -> Path:
    """Return the folder with a checkpoint's configuration, which was downloaded when the checkpoint was found."""
    if checkpoint.is_local:
        return Path(checkpoint.location)
    from huggingface_hub import try_to_load_from_cache

    return Path(str(try_to_load_from_cache(checkpoint.location, "config.json", revision=checkpoint.revision))).parent
