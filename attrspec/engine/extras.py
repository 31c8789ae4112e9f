"""Checks that the optional dependencies of a feature are installed."""

from importlib import util

from attrspec.errors import NotAvailableError

_MODULES = {
    "lsp": ["pygls"],
    "pandas": ["pandas"],
    "ray": ["ray"],
    "serve": ["fastapi", "fastapi_offline", "uvicorn", "zttp"],
}


def require_extra(extra: str, feature: str) -> None:
    """Raise NotAvailableError if a package of this extra is missing. No package is imported."""
    if missing := [name for name in _MODULES[extra] if util.find_spec(name) is None]:
        help = f"in a clone of attrspec, run `pip install '.[{extra}]'`"
        raise NotAvailableError(None, f"{feature} needs {' and '.join(missing)}", help)
