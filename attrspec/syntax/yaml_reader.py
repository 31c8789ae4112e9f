"""Reads YAML into a tree, after checking that its aliases cannot expand it beyond a safe size."""

import re
from bisect import bisect
from typing import Any, NamedTuple

import yaml

from attrspec.syntax.tree import MAX_DEPTH, Document, Node, Span, SpecFile

MAX_NODES = 50_000
MAX_CHARACTERS = 250_000

_CORE = "tag:yaml.org,2002:"
_TAGS = {_CORE + name for name in ("str", "int", "float", "bool", "null", "seq", "map", "timestamp", "merge", "value")}
_UNICODE_SPACE = re.compile(r"^(?: *|[ \w-]+:)([\xa0\u202f\u3000])", re.MULTILINE)
_QUOTE_IT = "put the whole value in quotes"
_HELP_FOR_PROBLEM = {
    "mapping values are not allowed": f"check this line's indentation; if the value contains `: `, {_QUOTE_IT}",
    "cannot start any token": f"indent with spaces, not tabs; if the value starts with a symbol, {_QUOTE_IT}",
    "tab character": "indent with spaces, not tabs",
    "expected ',' or": f"close the bracket, or if the value contains brackets or commas, {_QUOTE_IT}",
    "unknown escape": "use single quotes, or forward slashes in a path",
    "another document": "keep one spec in a file",
    "end of stream": "close the quotes",
}
_HELP_FOR_LINE = {
    r"^(spec \S+ for|domain \S+:|require \w+\()": "this is the DSL, which goes in a file whose name ends in .attr",
    r"^ *\w+ *(=)": "write `key: value`; YAML has no `=`",
    r"^ *\w+(:)\S": "put a space after the `:`",
    r"[:-] +(\*[^\w\s])": "put the glob in quotes, because `*` starts an alias in YAML",
}


def read_yaml(file: SpecFile) -> Document:
    document = Document(file)
    try:
        check_yaml_size(file.text)
        yaml_root = yaml.compose(file.text, Loader=yaml.CSafeLoader)
        root = _TreeBuilder(document).node(yaml_root, 0) if yaml_root else None
    except yaml.MarkedYAMLError as error:
        _report_yaml_error(document, error)
    except yaml.reader.ReaderError as error:
        offset = max(0, file.text.find(chr(int(error.character))))
        message = f"the control character U+{int(error.character):04X} is not allowed in YAML"
        document.add_error(Span(file, offset, offset + 1), message, "remove it")
    except TooLargeError as error:
        document.add_error(Span(file, error.offset, error.offset + 1), f"the spec {error.problem}", error.help)
    else:
        if root and isinstance(root.value, dict):
            document.entries.update(root.value)
        else:
            message = "a spec is a mapping of keys to values" if root else "the spec is empty"
            help = "start with `use_case: question_answering`; the DSL goes in a file that ends in .attr"
            document.add_error(root.span if root else document.root.span, message, help)
    document.comments = _find_comments(document)
    return document


def _report_yaml_error(document: Document, error: yaml.MarkedYAMLError) -> None:
    problem = error.problem or "it cannot be read"
    # Point at an unclosed bracket or quote, and not at where the parser gave up, which may be the end of the file.
    is_unclosed = error.context_mark and re.search("flow|quoted scalar|simple key", error.context or "")
    mark = error.context_mark if is_unclosed else error.problem_mark
    offset = min(mark.index if mark else 0, len(document.file.text))
    advice = (help for phrase, help in _HELP_FOR_PROBLEM.items() if phrase in problem)
    help = next(advice, "check the indentation and quotes here")
    if mistake := _mistaken_line(document.file.text, offset):
        offset, help = mistake
    space = _UNICODE_SPACE.search(document.file.text)
    if space and mark and abs(Span(document.file, *space.span()).line - 1 - mark.line) <= 1:
        offset, help = space.start(1), f"YAML does not treat U+{ord(space[1]):04X} as a space; type a plain one"
    message = f"not valid YAML: {problem}" + (f" ({error.context})" if error.context else "")
    document.add_error(Span(document.file, offset, offset + 1), message, help)


def _mistaken_line(text: str, offset: int) -> tuple[int, str] | None:
    """Return the offset and the help for a well-known mistake on the line at which the parser failed."""
    start = text.rfind("\n", 0, offset) + 1
    end = start + len(text[start:].partition("\n")[0])
    # Until it has seen a key, the parser takes all lines for one text, and so fails only on a later one.
    if not re.search(r"^[\w-]+:\s", text[:start], re.MULTILINE):
        start = 0
    for pattern, help in _HELP_FOR_LINE.items():
        if match := re.compile(pattern, re.MULTILINE).search(text, start, end):
            return match.start(1), help
    return None


def _find_comments(document: Document) -> list[Span]:
    """Return the comments, which PyYAML discards. One starts at each `#` after white space that is not in a scalar."""
    text = document.file.text
    if "#" not in text:
        return []
    nodes = list(document.root.walk())
    scalars = [node.span for node in nodes if isinstance(node.value, str)]
    scalars += [node.key for node in nodes if node.key is not node.span]
    edges = sorted(edge for offsets in {(span.start, span.end) for span in scalars} for edge in offsets)
    comments: list[Span] = []
    for match in re.finditer(r"(?<!\S)#", text):
        in_scalar = bisect(edges, match.start()) % 2
        if not in_scalar and not (comments and match.start() < comments[-1].end):
            end = text.find("\n", match.start())
            comments.append(Span(document.file, match.start(), end if end >= 0 else len(text)))
    return comments


class _TreeBuilder:
    """Converts PyYAML's nodes to `Node`s, and records errors in the document."""

    def __init__(self, document: Document) -> None:
        self.document = document

    def span(self, first: yaml.Node, last: yaml.Node) -> Span:
        return Span(self.document.file, first.start_mark.index, last.end_mark.index)

    def report(self, span: Span, message: str, help: str) -> None:
        self.document.add_error(span, message, help, unreadable=None)

    def node(self, yaml_node: yaml.Node, depth: int) -> Node:
        span = self.span(yaml_node, yaml_node)
        if yaml_node.tag not in _TAGS:
            self.report(span, f"the YAML tag `{yaml_node.tag}` is not allowed in a spec", "remove the tag")
        if isinstance(yaml_node, yaml.MappingNode):
            return Node(self.mapping(yaml_node, depth + 1), span)
        if isinstance(yaml_node, yaml.SequenceNode):
            remaining, items = yaml_node.value[::-1], []
            while remaining:
                items.append(self.value(remaining.pop(), remaining if yaml_node.flow_style else [], depth + 1))
            return Node(items, span)
        return Node(None if yaml_node.tag == _CORE + "null" else yaml_node.value, span)

    def mapping(self, yaml_node: yaml.MappingNode, depth: int) -> dict[str, Node]:
        entries: dict[str, Node] = {}
        merged: dict[str, Node] = {}
        remaining = yaml_node.value[::-1]
        while remaining:
            key, value = remaining.pop()
            node = self.value(value, remaining if yaml_node.flow_style else [], depth)
            node.key = self.span(key, key)
            if key.tag == _CORE + "merge":
                for mapping in node.value if isinstance(node.value, list) else [node]:
                    if isinstance(mapping.value, dict):
                        merged = mapping.value | merged
                    else:
                        self.report(mapping.span, "`<<` merges mappings", "give it the alias of a mapping")
            elif isinstance(key, yaml.ScalarNode):
                is_blank = node.value is None and not node.span.text
                if is_blank and yaml_node.flow_style and not key.style and ":" in key.value:
                    message = f"YAML reads `{key.value}` as one word"
                    self.document.add_error(node.key, message, "put a space after the `:`")
                    continue
                if depth > 2 and is_blank:
                    # A condition that was left blank must not read as no condition.
                    help = "give it a value, remove the key, or write `null`"
                    self.document.errors.append(node.key.diagnose("invalid-value", f"`{key.value}` is empty", help))
                self.document.add_entry(entries, key.value, node)
            else:
                self.report(node.key, "a key is a name, not a list or mapping", _QUOTE_IT)
        return merged | entries

    def value(self, yaml_node: yaml.Node, siblings: list[Any], depth: int) -> Node:
        """Convert a value, rejoining and reporting an expression such as `f(a, b)` that flow style split at a comma.

        `siblings` is a stack of the items or key-value pairs that follow the value. The rejoined pieces are popped.
        """
        node = self.node(yaml_node, depth)
        span = node.span
        while isinstance(node.value, str) and siblings and span.text.count("(") > span.text.count(")"):
            piece, piece_value = siblings[-1] if isinstance(siblings[-1], tuple) else (siblings[-1], None)
            if getattr(yaml_node, "style", None) or (piece_value and piece_value.value != ""):
                break
            siblings.pop()
            span = self.span(yaml_node, piece)
        if span == node.span:
            return node
        message = "YAML splits this expression at its comma, because it is inside `{…}` or `[…]`"
        self.report(span, message, f"put it in quotes: '{span.text}'")
        return Node(span.text, span)


class TooLargeError(Exception):
    """YAML that is nested too deeply or expands too far. `line` counts from 0."""

    help = "look for an alias that repeats or contains itself, and for brackets that are left open"

    def __init__(self, problem: str, mark: Any) -> None:
        super().__init__(problem)
        self.problem = problem
        self.offset: int = mark.index
        self.line: int = mark.line


class _YamlSize(NamedTuple):
    nodes: int = 1
    characters: int = 0
    height: int = 0


def check_yaml_size(text: str) -> None:
    """Guard against a "billion laughs" attack, by measuring the text as if its aliases were expanded.

    Raises TooLargeError at the first place that exceeds a limit, and YAMLError if the text is not YAML.
    """
    nodes = characters = 0
    # For each open list or mapping: its anchor, and the size of the text before it.
    open_collections: list[tuple[str | None, _YamlSize]] = []
    # The greatest depth so far in the whole text, and then within each open collection.
    max_depths = [0]
    anchor_sizes: dict[str | None, _YamlSize] = {}
    for event in yaml.parse(text, Loader=yaml.CBaseLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            open_collections.append((event.anchor, _YamlSize(nodes, characters)))
            max_depths.append(len(open_collections))
            # An alias of a collection that is still open would expand forever.
            anchor_sizes[event.anchor] = _YamlSize(nodes=0, height=MAX_DEPTH + 1)
            nodes += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            (anchor, before), depth = open_collections.pop(), max_depths.pop()
            height = depth - len(open_collections)
            anchor_sizes[anchor] = _YamlSize(nodes - before.nodes, characters - before.characters, height)
            max_depths[-1] = max(max_depths[-1], depth)
        elif isinstance(event, yaml.NodeEvent):
            if isinstance(event, yaml.ScalarEvent):
                anchor_sizes[event.anchor] = _YamlSize(characters=len(event.value))
            size = anchor_sizes.get(event.anchor) or _YamlSize()
            nodes, characters = nodes + size.nodes, characters + size.characters
            max_depths[-1] = max(max_depths[-1], len(open_collections) + size.height)
        if max_depths[-1] > MAX_DEPTH:
            raise TooLargeError(f"nests deeper than {MAX_DEPTH} levels", event.start_mark)
        if nodes > MAX_NODES or characters > MAX_CHARACTERS:
            limit = f"{MAX_NODES:,} values" if nodes > MAX_NODES else f"{MAX_CHARACTERS:,} characters"
            raise TooLargeError(f"expands to more than {limit}", event.start_mark)
