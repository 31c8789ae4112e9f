"""The optional parts of an installation."""

from importlib import util

from attrspec.errors import NotAvailableError

_MODULES = {
    "lsp": ["pygls"],
    "pandas": ["pandas"],
    "ray": ["ray"],
    "serve": ["fastapi", "fastapi_offline", "uvicorn", "zttp"],
}


def require_extra(extra: str, feature: str) -> None:
    """It imports nothing."""
    if missing := [name for name in _MODULES[extra] if util.find_spec(name) is None]:
        help = f"in a clone of attrspec, run `pip install '.[{extra}]'`"
        raise NotAvailableError(None, f"{feature} needs {' and '.join(missing)}", help)
