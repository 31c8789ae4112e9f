"""Calls a function of PDFium for many characters or objects at once.

Most of a call's time goes to ctypes' check of the arguments, which is skipped here. So each argument must be an `int`
where PDFium takes one, and a ctypes pointer otherwise. Like PDFium, these functions are not safe for threads.
"""

import ctypes
from collections import deque
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pypdfium2 import raw

_BATCH = 512


def returned(function: Any, *arguments: Iterable[Any]) -> list[Any]:
    """Return `list(map(function, *arguments))`."""
    return list(map(_unchecked(function.__name__), *arguments))


def addresses(function: Any, *arguments: Iterable[Any]) -> list[int]:
    """Like `returned`, for a function that returns a handle. Unlike handles, their addresses can be compared."""
    return list(map(_unchecked(function.__name__, ctypes.c_size_t), *arguments))


def written(function: Any, *arguments: Sequence[Any]) -> NDArray[np.float64]:
    """Call a function whose other parameters are outputs, and return a row of those or their fields for each call."""
    buffer, pointers = _outputs(function.__name__, len(arguments))
    result = np.empty((len(arguments[0]), buffer.shape[1]))
    for start in range(0, len(result), _BATCH):
        buffer.fill(0)
        deque(map(_unchecked(function.__name__), *(each[start : start + _BATCH] for each in arguments), *pointers), 0)
        result[start : start + _BATCH] = buffer[: len(result) - start]
    return result


@cache
def _unchecked(name: str, result_type: Any = None) -> Any:
    checked = getattr(raw, name)
    function = ctypes.cast(checked, ctypes.PYFUNCTYPE(result_type or checked.restype))
    function.argtypes = None  # type: ignore[assignment]
    return function


@cache
def _outputs(name: str, input_count: int) -> tuple[NDArray[Any], list[list[Any]]]:
    """Return a buffer with a row for each call of a batch, and for each output parameter the pointers into it."""
    types = [pointer._type_ for pointer in getattr(raw, name).argtypes[input_count:]]
    fields = [kind for _, kind in types[0]._fields_] if issubclass(types[0], ctypes.Structure) else types
    buffer = np.zeros((_BATCH, len(fields)), fields[0])
    memory, (row_size, field_size) = ctypes.c_char.from_buffer(buffer.data), buffer.strides
    offsets = (range(index * field_size, buffer.nbytes, row_size) for index in range(len(types)))
    return buffer, [[ctypes.byref(memory, offset) for offset in column] for column in offsets]
