"""The server's limits. They are apart so that the command can show the defaults without importing FastAPI."""

from typing import NamedTuple


class Limits(NamedTuple):
    body: int = 2_000_000
    """The bytes in a request."""
    records: int = 256
    """The records in a request."""
    text: int = 100_000
    """The characters in any one string."""
    requests: int = 64
    """The requests that are being received, are waiting or are being answered."""
    seconds: float = 30
    """The time that a body may take to arrive."""
