"""The LoRA adapters of the default checker, and the public checkpoints that they adapt. README.md is the model card."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from attrspec.models.checkpoints import Checkpoint
from attrspec.store.checksums import checksum

CLASSES = ("entailment", "contradiction", "neutral")
"""The classes of an adapter's head, in order."""


class Adapter(NamedTuple):
    name: str
    checkpoint: Checkpoint

    @property
    def file(self) -> Path:
        return Path(__file__).with_name(f"{self.name}.safetensors")


SMALL = Adapter(
    "small",
    Checkpoint("MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33", "262ae02f29173eec1c250f90804dc7edc677dcff"),
)
LARGE = Adapter(
    "large", Checkpoint("MoritzLaurer/deberta-v3-base-zeroshot-v2.0", "8e7e5af5983a0ddb1a5b45a38b129ab69e2258e8")
)


@cache
def adapters_checksum() -> str:
    return checksum(adapter.file.read_bytes() for adapter in (SMALL, LARGE)).hex()
