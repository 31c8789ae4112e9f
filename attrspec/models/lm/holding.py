"""Lets a server keep both the model under audit and its base in memory, where a run keeps one at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from attrspec.models.lm.variants import Variant

HELD: ContextVar[dict[Variant, Any] | None] = ContextVar("held", default=None)


@contextmanager
def holding_models() -> Iterator[None]:
    """For one thread, and one device."""
    token = HELD.set({})
    try:
        yield
    finally:
        HELD.reset(token)
