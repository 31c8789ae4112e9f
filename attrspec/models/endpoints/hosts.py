"""Which hosts may be sent data."""

from collections.abc import Collection
from urllib.parse import urlsplit

from attrspec.errors import RunError


def require_allowed(url: str, allowed: Collection[str], place: str) -> None:
    """A spec may come from a stranger, so only the person who runs it can allow a host: `name` or `name:port`."""
    parts = urlsplit(url)
    port = parts.port or (443 if parts.scheme == "https" else 80)
    names = {parts.hostname, f"{parts.hostname}:{port}", parts.netloc.lower()}
    if not names & {host.strip().lower() for host in allowed}:
        message = f"the spec sends your records to `{parts.netloc}`, which is not allowed"
        help = f"if you trust that host, run with `--allow-host {parts.netloc}`, or add it to ATTRSPEC_ALLOW_HOSTS"
        raise RunError(place, message, help)
