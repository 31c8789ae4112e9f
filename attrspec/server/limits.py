"""How much the server takes. docs/serve.md states these."""

from typing import NamedTuple


class Limits(NamedTuple):
    body: int = 2_000_000
    """In bytes."""
    records: int = 256
    text: int = 100_000
    """In characters, of any one string."""
    requests: int = 64
    """Those that are being received, are waiting or are being answered."""
    seconds: float = 30
    """For a body to arrive."""
