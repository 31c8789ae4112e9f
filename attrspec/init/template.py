"""The text of a spec for the user's own files."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from jinja2 import Environment, StrictUndefined

from attrspec.spec.use_cases import UseCase


def render(use_case: UseCase, columns: Mapping[str, str], **values: Any) -> str:
    def fields(*roles: str) -> dict[str, str]:
        """A source's usual names are left out, as naming them would make them a must for every row."""
        keys = ((role, role.rpartition(".")[2]) for role in roles if role in columns)
        return {key: columns[role] for role, key in keys if role == key or columns[role] != key}

    def why(need: str) -> str:
        reason = _one_line(use_case.needs.get(need, ""))
        return reason and f"{reason[0].upper()}{reason[1:]}."

    environment = Environment(trim_blocks=True, keep_trailing_newline=True, undefined=StrictUndefined)
    environment.filters |= {"text": scalar, "flow": _flow, "line": _one_line}
    template = environment.from_string(Path(__file__).with_name("spec.yaml.jinja").read_text("utf-8"))
    return template.render(values, use_case=use_case, needs=use_case.needs, columns=columns, fields=fields, why=why)


def scalar(text: str) -> str:
    """YAML that stands for exactly this text, wherever it is put."""
    if re.fullmatch(r"[./]*[^\W\d_][\w./@-]*", text) and isinstance(yaml.safe_load(text), str):
        return text
    return yaml.dump(text, default_style="'" if text.isprintable() else '"', allow_unicode=True, width=10**9).strip()


def _one_line(text: str) -> str:
    """A team's words must stay within their comment."""
    return " ".join("".join(own if own.isprintable() else " " for own in text).split())


def _flow(mapping: Mapping[str, str]) -> str:
    return "{" + ", ".join(f"{key}: {scalar(value)}" for key, value in mapping.items()) + "}"
