"""A tree to a `Spec`, with every fault of shape reported once.

A part at fault is mended or left out, and the rest is validated again. So the rules can still judge what is left.
"""

from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from attrspec.diagnostics import Diagnostic, nearest, suggestion
from attrspec.spec.model import Spec
from attrspec.spec.origin import Origin, dotted, overlaps
from attrspec.syntax.grammar import ParseError
from attrspec.syntax.tree import KeyPath, Node

_EXPECTED = {
    "string": "a text",
    "int": "a whole number",
    "float": "a number",
    "finite": "a finite number",
    "bool": "`true` or `false`",
    "model": "a mapping of keys to values",
    "dict": "a mapping of names to values",
}
_ABSENT = {
    "use_case": "say what the system is for, such as `use_case: question_answering`",
    "kind": "add it, or check its spelling",
}


def validate(root: Node, faults: list[Diagnostic], lost: list[KeyPath]) -> Spec:
    """Adds to `faults`, and to `lost` the paths that it had to leave out."""
    return _Validation(root, faults, lost).run()


def explain(error: ErrorDetails, name: str) -> tuple[str, str]:
    """A message and a help for pydantic's error about the value of `name`."""
    context: dict[str, Any] = error.get("ctx", {})
    given = _describe(error["input"])
    match error["type"]:
        case "invalid":
            return context["message"], context["help"]
        case "expression":
            return context["error"].message, context["error"].help
        case "missing":
            return f"`{error['loc'][-1]}` is missing", _ABSENT.get(str(error["loc"][-1]), "add it")
        case "literal_error":
            choices = context["expected"].split("'")[1::2]
            return f"`{name}` cannot be {given}", suggestion(str(error["input"]), choices)
    if expected := _EXPECTED.get(error["type"].split("_")[0]):
        quotes = ", in quotes if it starts with a bracket or holds `: `" if expected == "a text" else ""
        return f"`{name}` must be {expected}, not {given}", f"write {expected}{quotes}"
    limit = error["msg"].removeprefix("Input should be ")
    return f"`{name}` cannot be {given}", f"it must be {limit}"


def _describe(value: Any) -> str:
    return {list: "a list", dict: "a mapping", type(None): "empty"}.get(type(value)) or f"`{value}`"


class _Validation:
    def __init__(self, root: Node, faults: list[Diagnostic], lost: list[KeyPath]) -> None:
        self.root, self.faults, self.lost = root, faults, lost
        self.guessed: list[KeyPath] = []
        """Keys that were renamed to their likely spelling."""
        self.dropped: list[tuple[KeyPath, Node]] = []

    def run(self) -> Spec:
        while True:
            try:
                spec = Spec.model_validate(self.root.plain())
            except ValidationError as errors:
                for error in errors.errors():
                    self.mend(error)
                self.sweep()
            else:
                spec._origin = Origin(self.root)
                return spec

    def mend(self, error: ErrorDetails) -> None:
        context: dict[str, Any] = error.get("ctx", {})
        wanted = (*error["loc"], context["key"]) if context.get("key") else error["loc"]
        path, node = self.root.find(wanted)
        if error["type"] == "unknown_keys":
            for key in context["unknown"]:
                self.respell(path, node, key, context["known"])
            return
        absent = error["type"] == "missing" or (error["type"] == "invalid" and isinstance(node.value, dict))
        # What an earlier fault took away is not missing too.
        subject = (*path, wanted[-1]) if error["type"] == "missing" else path
        if not (path in self.guessed or (absent and any(overlaps(subject, gone) for gone in self.lost))):
            self.report(error, path, node)
        if path:
            self.dropped.append((path, node))
        elif isinstance(self.root.value, dict):
            self.root.value["use_case"] = Node("custom", node.span)
            self.lost.append(("use_case",))

    def report(self, error: ErrorDetails, path: KeyPath, node: Node) -> None:
        message, help = explain(error, dotted(path))
        rule, span = "invalid-value", node.span if isinstance(node.value, str) else node.key
        if isinstance(cause := error.get("ctx", {}).get("error"), ParseError):
            rule, offset = "syntax", span.text.find(error["input"])
            span = span.part(offset + cause.start, offset + cause.end) if offset >= 0 else span
        fault = span.diagnose(rule, message, help)
        # The reader has already reported a key that was left blank.
        if node.value is not None or not any(
            (other.line, other.column) == (fault.line, fault.column) for other in self.faults
        ):
            self.faults.append(fault)

    def respell(self, path: KeyPath, parent: Node, key: str, known: list[str]) -> None:
        assert isinstance(parent.value, dict)
        node = parent.value.pop(key)
        where = f" in `{dotted(path)}`" if path else ""
        self.faults.append(node.key.diagnose("unknown-key", f"unknown key `{key}`{where}", suggestion(key, known)))
        guess = nearest(key, known)
        if guess is None:
            self.lost += [(*path, other) for other in known if other not in parent.value]
        elif guess not in parent.value:
            parent.value[guess] = node
            self.guessed.append((*path, guess))

    def sweep(self) -> None:
        """Remove what was dropped. All parents are looked up first, as each removal renumbers a list."""
        for parent, node in [(self.root.find(path[:-1])[1], node) for path, node in self.dropped]:
            if isinstance(parent.value, dict):
                parent.value = {key: child for key, child in parent.value.items() if child is not node}
            elif isinstance(parent.value, list):
                parent.value = [child for child in parent.value if child is not node]
        self.lost += [path for path, _ in self.dropped]
        self.dropped = []
