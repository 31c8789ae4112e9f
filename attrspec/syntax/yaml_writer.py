"""A tree to YAML text."""

from typing import Any

import yaml

from attrspec.syntax.entries import entries_of, is_number_or_flag
from attrspec.syntax.tree import Document

_HEADER = ("attrspec", "name", "use_case", "description", "extends")
_INLINE_WIDTH = 80


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def represent_str(self, data: str) -> yaml.ScalarNode:
        if is_number_or_flag(data):
            return self.represent_scalar(self.resolve(yaml.ScalarNode, data, (True, False)), data)
        # What resembles a CI command is escaped when it is printed, and only double quotes allow escapes.
        needs_escapes = not data.isprintable() or "##" in data or data.startswith("::")
        return self.represent_scalar("tag:yaml.org,2002:str", data, '"' if needs_escapes else None)

    def represent_dict(self, data: Any) -> yaml.MappingNode:
        flat = all(isinstance(value, str) and "(" not in value for value in data.values())
        return self.represent_mapping("tag:yaml.org,2002:map", data, flat and len(str(data)) <= _INLINE_WIDTH)


_Dumper.add_representer(str, _Dumper.represent_str)
_Dumper.add_representer(dict, _Dumper.represent_dict)
# An entry's own line is a block mapping, however short it is.
_Dumper.add_representer(tuple, lambda dumper, pair: dumper.represent_mapping("tag:yaml.org,2002:map", [pair], False))


def write_yaml(document: Document) -> str:
    lines: list[str] = [] if "attrspec" in document.entries else ["attrspec: 1"]
    previous: str | int = "attrspec"
    for path, value, comments in entries_of(document):
        key = path[0] if path else ""
        if key != previous and not (key in _HEADER and previous in _HEADER):
            lines += ["", f"{key}:"] if len(path) == 2 else [""]
        indent = "  " * (len(path) == 2)
        lines += [indent + comment for comment in comments]
        if path:
            data = [value] if isinstance(path[-1], int) else (path[-1], value)
            dumped = yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=10**6)
            lines += [indent + line for line in dumped.rstrip("\n").split("\n")]
        previous = key
    return "\n".join(lines).strip("\n") + "\n"
