"""YAML text to a tree."""

import re
from bisect import bisect
from typing import Any

import yaml

from attrspec.syntax.tree import MAX_DEPTH, Document, Node, Span, SpecFile

_CORE = "tag:yaml.org,2002:"
_TAGS = {_CORE + name for name in ("str", "int", "float", "bool", "null", "seq", "map", "timestamp", "merge", "value")}
_WIDE_SPACE = re.compile(r"^(?: *|[ \w-]+:)([\xa0\u202f\u3000])", re.MULTILINE)
_QUOTE_IT = "put the whole value in quotes"
_MENDS = {
    "mapping values are not allowed": f"check this line's indentation; if the value holds `: `, {_QUOTE_IT}",
    "cannot start any token": f"indent with spaces, not tabs; if the value starts with a symbol, {_QUOTE_IT}",
    "tab character": "indent with spaces, not tabs",
    "expected ',' or": f"close the bracket, or if the value holds brackets or commas, {_QUOTE_IT}",
    "unknown escape": "use single quotes, or forward slashes in a path",
    "another document": "keep one spec in a file",
    "end of stream": "close the quotes",
}


def read_yaml(file: SpecFile) -> Document:
    document = Document(file)
    try:
        require_small(file.text)
        composed = yaml.compose(file.text, Loader=yaml.CSafeLoader)
        root = _Builder(document).node(composed, 0) if composed else None
    except yaml.MarkedYAMLError as error:
        _explain(document, error)
    except yaml.reader.ReaderError as error:
        offset = max(0, file.text.find(chr(int(error.character))))
        message = f"the control character U+{int(error.character):04X} is not allowed in YAML"
        document.fail(Span(file, offset, offset + 1), message, "remove it", lost=())
    except TooLargeError as error:
        document.fail(Span(file, error.offset, error.offset + 1), f"the spec {error.fault}", error.help, lost=())
    else:
        if root and isinstance(root.value, dict):
            document.entries.update(root.value)
        else:
            message = "a spec is a mapping of keys to values" if root else "the spec is empty"
            help = "start with `use_case: question_answering`; the DSL goes in a file that ends in .attr"
            document.fail(root.span if root else document.root.span, message, help, lost=())
    document.comments = _comments(document)
    return document


def _explain(document: Document, error: yaml.MarkedYAMLError) -> None:
    problem = error.problem or "it cannot be read"
    # What was left open is a better place than where the parser gave up, which may be the end of the file.
    left_open = error.context_mark and re.search("flow|quoted scalar|simple key", error.context or "")
    mark = error.context_mark if left_open else error.problem_mark
    offset = min(mark.index if mark else 0, len(document.file.text))
    help = next((mend for sign, mend in _MENDS.items() if sign in problem), "check the indentation and quotes here")
    wide = _WIDE_SPACE.search(document.file.text)
    if wide and mark and abs(Span(document.file, *wide.span()).line - 1 - mark.line) <= 1:
        offset, help = wide.start(1), f"YAML does not take U+{ord(wide[1]):04X} for a space; type a plain one"
    message = f"not valid YAML: {problem}" + (f" ({error.context})" if error.context else "")
    document.fail(Span(document.file, offset, offset + 1), message, help, lost=())


def _comments(document: Document) -> list[Span]:
    text = document.file.text
    if "#" not in text:
        return []
    nodes = list(document.root.walk())
    spans = [node.span for node in nodes if isinstance(node.value, str)]
    spans += [node.key for node in nodes if node.key is not node.span]
    edges = sorted(edge for span in {(span.start, span.end) for span in spans} for edge in span)
    comments: list[Span] = []
    for match in re.finditer(r"(?<!\S)#", text):
        in_scalar = bisect(edges, match.start()) % 2
        if not in_scalar and not (comments and match.start() < comments[-1].end):
            end = text.find("\n", match.start())
            comments.append(Span(document.file, match.start(), end if end >= 0 else len(text)))
    return comments


class _Builder:
    def __init__(self, document: Document) -> None:
        self.document = document

    def span(self, first: yaml.Node, last: yaml.Node) -> Span:
        return Span(self.document.file, first.start_mark.index, last.end_mark.index)

    def node(self, composed: yaml.Node, depth: int) -> Node:
        span = self.span(composed, composed)
        if composed.tag not in _TAGS:
            self.document.fail(span, f"a spec has no use for the YAML tag `{composed.tag}`", "remove the tag")
        if isinstance(composed, yaml.MappingNode):
            return Node(self.mapping(composed, depth + 1), span)
        if isinstance(composed, yaml.SequenceNode):
            rest, items = composed.value[::-1], []
            while rest:
                items.append(self.value(rest.pop(), rest if composed.flow_style else [], depth + 1))
            return Node(items, span)
        return Node(None if composed.tag == _CORE + "null" else composed.value, span)

    def mapping(self, composed: yaml.MappingNode, depth: int) -> dict[str, Node]:
        entries: dict[str, Node] = {}
        merged: dict[str, Node] = {}
        rest = composed.value[::-1]
        while rest:
            key, value = rest.pop()
            node = self.value(value, rest if composed.flow_style else [], depth)
            node.key = self.span(key, key)
            if key.tag == _CORE + "merge":
                for part in node.value if isinstance(node.value, list) else [node]:
                    if isinstance(part.value, dict):
                        merged = part.value | merged
                    else:
                        self.document.fail(part.span, "`<<` merges mappings", "give it the alias of a mapping")
            elif isinstance(key, yaml.ScalarNode):
                if depth > 2 and node.value is None and not node.span.text:
                    # A condition that was left blank must not read as no condition.
                    help = "give it a value, remove the key, or write `null`"
                    self.document.faults.append(node.key.diagnose("invalid-value", f"`{key.value}` is empty", help))
                self.document.put(entries, key.value, node)
            else:
                self.document.fail(node.key, "a key is a name, not a list or mapping", _QUOTE_IT)
        return merged | entries

    def value(self, composed: yaml.Node, rest: list[yaml.Node] | list[tuple[yaml.Node, yaml.Node]], depth: int) -> Node:
        """A value. If YAML's `{…}` or `[…]` cut it at a comma, it takes its other pieces from the end of `rest`."""
        node = self.node(composed, depth)
        whole = node.span
        while isinstance(node.value, str) and rest and whole.text.count("(") > whole.text.count(")"):
            piece, after = rest[-1] if isinstance(rest[-1], tuple) else (rest[-1], None)
            if getattr(composed, "style", None) or (after and after.value != ""):
                break
            rest.pop()
            whole = self.span(composed, piece)
        if whole == node.span:
            return node
        message = "YAML splits this expression at its comma, because it stands inside `{…}` or `[…]`"
        self.document.fail(whole, message, f"put it in quotes: '{whole.text}'")
        return Node(whole.text, whole)


MAX_NODES = 50_000
MAX_CHARACTERS = 250_000


class TooLargeError(Exception):
    help = "look for an alias that repeats or contains itself, and for brackets that are left open"

    def __init__(self, fault: str, mark: Any) -> None:
        super().__init__(fault)
        self.fault = fault
        self.offset: int = mark.index
        self.line: int = mark.line
        """From 0."""


def require_small(text: str) -> None:
    """Raises TooLargeError at the first place that is past a limit, and YAMLError for what is no YAML."""
    nodes = characters = 0
    opened: list[tuple[str | None, int, int]] = []
    """Each list or mapping that is open: its anchor, and the two counts before it."""
    deepest = [0]
    """The deepest level that was reached in the text, and within each of those."""
    anchored: dict[str | None, tuple[int, int, int]] = {}
    for event in yaml.parse(text, Loader=yaml.CBaseLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, nodes, characters))
            deepest.append(len(opened))
            # An alias within it would never stop expanding.
            anchored[event.anchor] = (0, 0, MAX_DEPTH + 1)
            nodes += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            (anchor, nodes_before, characters_before), depth = opened.pop(), deepest.pop()
            anchored[anchor] = (nodes - nodes_before, characters - characters_before, depth - len(opened))
            deepest[-1] = max(deepest[-1], depth)
        elif isinstance(event, yaml.NodeEvent):
            if isinstance(event, yaml.ScalarEvent):
                anchored[event.anchor] = (1, len(event.value), 0)
            own_nodes, own_characters, height = anchored.get(event.anchor, (1, 0, 0))
            nodes, characters = nodes + own_nodes, characters + own_characters
            deepest[-1] = max(deepest[-1], len(opened) + height)
        if deepest[-1] > MAX_DEPTH:
            raise TooLargeError(f"nests deeper than {MAX_DEPTH} levels", event.start_mark)
        if nodes > MAX_NODES or characters > MAX_CHARACTERS:
            size = f"{MAX_NODES:,} values" if nodes > MAX_NODES else f"{MAX_CHARACTERS:,} characters"
            raise TooLargeError(f"expands to more than {size}", event.start_mark)
