"""The parts of the language that can be checked and not yet run."""

from collections.abc import Iterator

from attrspec.errors import NotAvailableError
from attrspec.spec.design import Design
from attrspec.syntax.tree import KeyPath


def require_available(design: Design) -> None:
    missing: dict[str, KeyPath] = {}
    for path, what in _unavailable(design):
        missing.setdefault(what, path)
    if missing:
        place = design.spec.origin.place
        lines = "".join(f"\n  {place(path)}: {what} is not available" for what, path in missing.items())
        help = "the spec is valid, and `attrspec check` reviews it; docs/language.md lists what can be run"
        raise NotAvailableError(None, f"this release cannot run the spec{lines}", help)


def _unavailable(design: Design) -> Iterator[tuple[KeyPath, str]]:
    for use in design.scorers:
        if use.declaration.implementation is None:
            yield use.path, f"`{use.name}`"
        for key, option in use.declaration.options.items():
            if use.options[key] in option.unavailable:
                yield (*use.path, key), f"the option `{key}`" if option.type == "flag" else f"`{use.options[key]}`"
