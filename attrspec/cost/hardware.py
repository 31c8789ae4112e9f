"""The two inputs of the cost model: the speed of this machine, and the size of a model."""

import json
import math
import os
import platform
import re
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from attrspec.models.budgets import host_memory
from attrspec.models.checkpoints import Checkpoint, find_file, is_saved_in_16_bits
from attrspec.models.lm.recipes import LoraSettings, Variant

# The names that architectures give the matrices of a block. A fused matrix is priced as its parts.
_MATRIX_NAMES = {
    "query": "q_proj|qkv_proj|query_key_value|c_attn",
    "key": "k_proj|qkv_proj|query_key_value|c_attn",
    "value": "v_proj|qkv_proj|query_key_value|c_attn",
    "output": "o_proj|out_proj|dense|c_proj",
    "gate": "gate_proj|gate_up_proj",
    "up": "up_proj|gate_up_proj|dense_h_to_4h|c_fc|fc1",
    "down": "down_proj|dense_4h_to_h|c_proj|fc2",
}
_ATTENTION = ("query", "key", "value", "output")
# Each block of 64 weights in 4 bits has a scale in fp32.
_BYTES_PER_WEIGHT = {"fp32": 4, "bf16": 2, "nf4": 0.5 + 4 / 64}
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
    memory: float | None = None
    """The device's memory in bytes, if it is known."""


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
        return _GPUS[kind]._replace(memory=_cuda_memory(device) if kind == "cuda" else host_memory()[0])
    flops, bandwidth = _measure_flops(), _BANDWIDTH_PER_THREAD * math.sqrt(_thread_count())
    return Machine("cpu", flops, 2 * flops if _has_bf16() else None, bandwidth, True, host_memory()[0])


def _cuda_memory(device: str | None) -> float | None:
    """Ask the driver's tool for the size of the GPU, because torch takes seconds to import."""
    with suppress(OSError, ValueError, IndexError, subprocess.SubprocessError):
        number = int(str(device).partition(":")[2] or 0)
        visible = os.environ.get("CUDA_VISIBLE_DEVICES")
        gpu = visible.split(",")[number] if visible else number
        command = ["nvidia-smi", f"--id={gpu}", "--query-gpu=memory.total", "--format=csv,noheader,nounits"]
        return float(subprocess.run(command, capture_output=True, check=True, timeout=10).stdout) * 2**20
    return None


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


class Matrix(NamedTuple):
    role: str
    """A key of `_MATRIX_NAMES`."""
    inputs: int
    outputs: int

    @property
    def kind(self) -> str:
        return "attention" if self.role in _ATTENTION else "mlp"


def _block_matrices(width: int, queries: int, keys: int, inner: int, is_gated: bool) -> tuple[Matrix, ...]:
    sizes = (
        (width, queries),
        (width, keys),
        (width, keys),
        (queries, width),
        (width, inner),
        (width, inner),
        (inner, width),
    )
    return tuple(
        Matrix(role, *size) for role, size in zip(_MATRIX_NAMES, sizes, strict=True) if is_gated or role != "gate"
    )


def weight_count(matrices: Sequence[Matrix]) -> int:
    return sum(matrix.inputs * matrix.outputs for matrix in matrices)


def dimensions(matrices: Sequence[Matrix]) -> list[int]:
    return [size for matrix in matrices for size in (matrix.inputs, matrix.outputs)]


class ModelShape(NamedTuple):
    """A transformer's size. The defaults are BERT-base's, and fill in what a configuration leaves out."""

    layers: int = 12
    width: int = 768
    vocabulary: int = 30_522
    active_parameters: int = 85_000_000
    """The weights that each token is multiplied with, without the output layer."""
    parameters: int = 110_000_000
    matrices: tuple[Matrix, ...] = _block_matrices(768, 768, 768, 3072, is_gated=False)
    """The matrices of one layer, with one expert."""
    has_experts: bool = False
    file_bytes: int = 440_000_000
    download_bytes: int = 0

    def weight_bytes(self, precision: str) -> float:
        """Return the size of the loaded model. Embeddings and experts are in fp32 in every precision."""
        linear = [matrix for matrix in self.matrices if matrix.kind == "attention" or not self.has_experts]
        return 4 * self.parameters - (4 - _BYTES_PER_WEIGHT[precision]) * self.layers * weight_count(linear)

    def trained_parameters(self, lora: LoraSettings | None) -> int:
        return self.layers * weight_count(self.lora_matrices(lora)) if lora else self.parameters

    def lora_matrices(self, lora: LoraSettings) -> tuple[Matrix, ...]:
        """Return the adapter's matrices in one layer. If its targets are not known, it is priced on all matrices."""
        names = {target.rpartition(".")[2] for target in lora.target_modules}
        targets = [matrix for matrix in self.matrices if names.intersection(_MATRIX_NAMES[matrix.role].split("|"))]
        return tuple(
            part
            for matrix in targets or self.matrices
            for part in (matrix._replace(outputs=lora.r), matrix._replace(inputs=lora.r))
        )


def lora_of(variant: Variant) -> LoraSettings | None:
    """Return the LoRA that the variant's recipe trains, or that its checkpoint is."""
    if variant.recipe or not variant.checkpoint.base:
        return variant.recipe.lora if variant.recipe else None
    config = json.loads(_config_file(variant.checkpoint, "adapter_config.json").read_bytes())
    rank, targets = config.get("r"), config.get("target_modules")
    # The targets are a list of names, or else a regular expression.
    names = map(str, targets) if isinstance(targets, list) else re.findall(r"\w+", str(targets))
    return LoraSettings(rank if isinstance(rank, int) and rank > 0 else 8, 0, 0, tuple(names))


def shape_of(checkpoint: Checkpoint) -> ModelShape:
    """Read a model's size from its configuration alone. An adapter has the shape of its base model."""
    file = _config_file(checkpoint.base or checkpoint, "config.json")
    config, folder, default = json.loads(file.read_bytes()), file.parent, ModelShape()
    text_config: Mapping[str, Any] = config.get("text_config") or config

    def size(*keys: str) -> int:
        return next((text_config[key] for key in keys if isinstance(text_config.get(key), int)), 0)

    width = size("hidden_size", "n_embd", "d_model", "dim") or default.width
    layers = size("num_hidden_layers", "n_layer", "n_layers", "num_layers") or default.layers
    if text_config.get("is_encoder_decoder"):
        layers += size("decoder_layers", "num_decoder_layers")
    inner = size("moe_intermediate_size", "intermediate_size", "n_inner", "hidden_dim", "ffn_dim", "d_ff") or 4 * width
    is_gated = text_config.get("hidden_act") == "silu" or "num_key_value_heads" in text_config
    heads = size("num_attention_heads") or 1
    head_size = size("head_dim") or width // heads
    keys = (size("num_key_value_heads") or heads) * head_size
    matrices = _block_matrices(width, heads * head_size, keys, inner, is_gated)
    attention, mlp = weight_count(matrices[: len(_ATTENTION)]), weight_count(matrices[len(_ATTENTION) :])
    experts = size("num_local_experts", "num_experts", "n_routed_experts") or 1
    vocabulary = size("vocab_size") or default.vocabulary
    embedding_tables = 1 if text_config.get("tie_word_embeddings", True) else 2
    parameters = layers * (attention + experts * mlp) + embedding_tables * vocabulary * width
    has_weights = any(file.exists() for pattern in ("*.safetensors", "*.bin") for file in folder.glob(pattern))
    bytes_per_weight = 2 if is_saved_in_16_bits(checkpoint) else 4
    return ModelShape(
        layers=layers,
        width=width,
        vocabulary=vocabulary,
        active_parameters=layers * (attention + (size("num_experts_per_tok") or 1) * mlp),
        parameters=parameters,
        matrices=matrices,
        has_experts=experts > 1,
        file_bytes=bytes_per_weight * parameters,
        download_bytes=0 if has_weights else bytes_per_weight * parameters,
    )


def _config_file(checkpoint: Checkpoint, name: str) -> Path:
    """Return a checkpoint's configuration, which was downloaded when the checkpoint was found."""
    file = find_file(checkpoint, name, download=False)
    assert file
    return file
