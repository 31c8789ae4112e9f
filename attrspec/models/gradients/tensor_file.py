"""A nameless file for tensors that are quicker to read again than to compute, and too large for memory."""

import shutil
import tempfile
import weakref
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import torch

from attrspec.models.tensor_cache import raw
from attrspec.store.permissions import make_private_folder

SPOOL_BYTES = 4 << 30
"""The most that it takes, and the least that it leaves free on the disk."""


class TensorFile:
    def __init__(self, folder: Path | None, device: torch.device) -> None:
        """A GPU is quicker than a disk, and gets no room."""
        self._folder = folder or Path(tempfile.gettempdir())
        self._room, self.size = SPOOL_BYTES if device.type == "cpu" else 0, 0

    def write(self, offset: int, tensors: Sequence[torch.Tensor]) -> bool:
        """Whether there was room."""
        end = offset + sum(own.nbytes for own in tensors)
        make_private_folder(self._folder)
        if end > min(self._room, self.size + max(0, shutil.disk_usage(self._folder).free - SPOOL_BYTES)):
            return False
        self._file.seek(offset)
        self._file.writelines(raw(own.contiguous()) for own in tensors)
        self.size = max(self.size, end)
        return True

    def read(self, offset: int, tensors: Sequence[torch.Tensor]) -> None:
        """Into tensors like those that were written."""
        self._file.seek(offset)
        for own in tensors:
            self._file.readinto(raw(whole := own.contiguous()))
            own.copy_(whole)

    @cached_property
    def _file(self) -> Any:
        file = tempfile.TemporaryFile(dir=self._folder)  # noqa: SIM115
        weakref.finalize(self, file.close)
        return file
