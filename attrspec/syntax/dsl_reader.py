"""Reads the DSL into the same tree as the equivalent YAML."""

import re
from collections.abc import Iterator
from typing import Any

from lark import Token, Tree

from attrspec.diagnostics import closest_match
from attrspec.syntax.expressions import QUOTED, Expr, build_expr, collapse_spaces, field_steps, operands, token_text
from attrspec.syntax.grammar import ParseError, parse
from attrspec.syntax.tree import MAX_DEPTH, Document, KeyPath, Node, Span, SpecFile

CLAUSE_ALIASES = {"over": "domain", "at": "cutoff"}
"""The DSL clauses whose YAML key has another name."""

EXAMPLES = {
    "spec": "spec support_bot for question_answering",
    "records": 'records "answers.jsonl" with input = question, output = answer',
    "model": 'model "org/name" generation {max_new_tokens = 16}',
    "domain": 'domain manuals: external "manuals.jsonl" trusted',
    "units": "units window(size = 8)",
    "require": "require coverage(supported) >= 0.8",
    "waive": 'waive short-units: "the reason"',
}
"""An example of each kind of statement, by its keyword."""
DOMAIN_KINDS = (
    "`context` if the sources are in the model's prompt, `training` or `finetuning` if it was trained on them, "
    "or else `external`"
)
_MAX_ERRORS = 100
# Mistakes that the parser notices only at a later token: a pattern whose group `at` is the place, a message and a help.
_MISTAKES = (
    (
        rf"^domain\s+(?:[\w-]+\s*[:=]?\s*)?(?P<at>{QUOTED}|(?<![\w.-])\w*[./][^\s:]*)(?!\S*\s*:)",
        "the domain has no kind",
        f"write `domain NAME: KIND {{}}`, where KIND is {DOMAIN_KINDS}",
    ),
    (r"^domain\s.*\strusted\s+=?\s*(?P<at>true|false)\b", "`trusted` takes no value", "write it alone, or omit it"),
    (r"^(?P<at>\w+-[\w-]*)\s*=", "a set's name cannot contain `-`", "write `_`"),
    (r"^(?P<at>set)\s+\w+\s*=.*\sover\s", "`set` overrides a key, and does not define a set", "remove it"),
    (
        r"^(?!require)(?P<at>\w+)\(.*\)\s*[<>=!]",
        "a comparison is not a statement",
        "start a requirement with `require`",
    ),
    (r"^waive\s+[\w-]+:\s*(?P<at>\w+\s+\w.*)", "the reason has several words", "put it in quotes"),
    (r"\w\s*=\s*(?P<at>[^\W\d]\w*[-/][\w./@-]+)\s*[,)}]", "`{}` is not a plain word", "put it in quotes"),
)
_SETTINGS = ("name", "use_case", "description", "extends", "records", "model", "units")
_FIRST_KEYS = ("domain", "within", "evaluator")
_CLAUSE_KEYWORDS = {"ranked", "with", "where", "within", "trusted", "over", "at", "min", "top", "oracle"}


def read_dsl(file: SpecFile) -> Document:
    """Parse DSL text. Each statement is parsed separately, so that one error does not hide the next."""
    document = Document(file)

    def blank_comment(match: re.Match[str]) -> str:
        if match["string"]:
            return match["string"]
        document.comments.append(Span(file, *match.span()))
        return " " * len(match[0])

    # An unclosed quote consumes the rest of its line, so that the line is scanned only once.
    code = re.sub(rf"(?P<string>{QUOTED}|[\"'].*)|#.*", blank_comment, file.text)
    if section := re.search(r"^(domains|attributions):[^\S\n]*$", code, re.MULTILINE):
        document.add_error(Span(file, *section.span()), "this is YAML, not the DSL", "end the file's name in .yaml")
        return document
    for start, end in statement_ranges(code):
        reader = _StatementReader(document, Span(file, start, end), code[start:end])
        try:
            reader.read()
        except ParseError as error:
            reader.report(error)
        if len(document.errors) >= _MAX_ERRORS:
            message = f"after {_MAX_ERRORS} errors, the rest of the file was not read"
            document.add_error(Span(file, end, end), message, "is it a spec in the DSL?")
            break
    if not code.strip():
        document.add_error(document.root.span, "the spec is empty", f"start with `{EXAMPLES['spec']}`")
    return document


def statement_ranges(code: str) -> Iterator[tuple[int, int]]:
    """Return each statement's offsets. A line continues one if it is indented or starts with a closing bracket."""
    lines = list(re.finditer(r"^(?P<indent>[^\S\n]*)(?P<first>\S)", code, re.MULTILINE))
    starts = [
        line.start("first")
        for line in lines
        if line is lines[0] or (len(line["indent"]) <= len(lines[0]["indent"]) and line["first"] not in ")]}")
    ]
    return zip(starts, [*starts[1:], len(code)], strict=False)


class _StatementReader:
    """Adds the entries of one statement to a document."""

    def __init__(self, document: Document, span: Span, code: str) -> None:
        self.document, self.statement_span, self.code = document, span, code

    def read(self) -> None:
        tree = parse(self.code, "statement")
        children: list[Any] = tree.children
        keyword_span = self.statement_span.subspan(0, len(re.split(r"\W", self.code, maxsplit=1)[0]))
        match tree.data:
            case "spec":
                self.add(["name"], self.word(children[0]))
                self.add(["use_case"], self.word(children[1]))
            case "records" | "model":
                entries = self.clauses(children, "path" if tree.data == "records" else "name")
                self.add([str(tree.data)], Node(entries, self.span(tree), keyword_span))
            case "domain":
                name, kind = self.word(children[0]), Node(str(children[1]), self.span(children[1]))
                entries = self.clauses(children[2:], "path", {"kind": kind})
                self.add(["domains", str(name.value)], Node(entries, self.span(tree), name.span))
            case "attribution":
                self.require_set_name(children[0], build_expr(operands(children[1])[0], len(self.code)), children[2:])
                node = self.attribution(children[1], children[2:])
                self.add(["attributions", str(children[0])], Node(node.value, node.span, self.span(children[0])))
            case "require":
                requirement = self.formula(children[0])
                section = self.document.entries.get("require")
                if section and isinstance(section.value, list):
                    section.value.append(requirement)
                else:
                    self.add(["require"], Node([requirement], keyword_span))
            case "waive":
                name = self.word(children[0])
                self.add(["waive", str(name.value)], self.value(children[1], name.span))
            case _:
                if tree.data == "setting" and children[0] in _CLAUSE_KEYWORDS:
                    raise ParseError(f"unexpected `{children[0]}`", "", 0, len(children[0]))
                self.add(field_steps(children[0]), self.value(children[1], self.span(children[0])))

    def require_set_name(self, name: Token, formula: Expr, clauses: list[Tree[Token]]) -> None:
        """Raise ParseError for a statement such as `units = sentence`, whose `=` makes it define a set of that name."""
        is_defined = rf"^\s*extends|\b{re.escape(formula.text)}\s*[=.]"
        is_keyword = name in ("units", "use_case") and formula.kind == "name" and not clauses
        is_text = name in _SETTINGS and formula.kind in ("text", "field")
        if is_text or (is_keyword and not re.search(is_defined, self.document.file.text, re.MULTILINE)):
            equals = self.code.index("=")
            raise ParseError(f"`{name} =` would define a set of that name", "remove the `=`", equals, equals + 1)

    def report(self, error: ParseError) -> None:
        """Record a parse error, with advice for the kind of statement that was probably meant."""
        first_word, name = (*re.findall(r"[\w-]+", self.code)[:2], "", "")[:2]
        message, help, offsets = error.message, error.help, (error.start, error.end)
        unknown_statement = f"no statement starts with `{first_word}`"
        unreadable: KeyPath = ()
        if re.match(r"[\w-]+\s*=", self.code):
            unreadable = () if first_word in _SETTINGS else ("attributions", first_word)
        elif first_word in _CLAUSE_KEYWORDS:
            message, help = unknown_statement, "indent this line, to continue the one above"
            offsets = (0, len(first_word))
        elif keyword := closest_match(first_word, EXAMPLES):
            unreadable = {"spec": ("use_case",), "domain": ("domains", name)}.get(keyword, (keyword,))
            help = f"{help}, as in `{EXAMPLES[keyword]}`"
            if keyword != first_word:
                message, help, offsets = unknown_statement, f"did you mean `{keyword}`?", (0, len(first_word))
        if indented := re.search(rf"\n[^\S\n]+({'|'.join(EXAMPLES)}) ", self.code[: error.end + 1]):
            message, help = f"this `{indented[1]}` continues the statement above it", "start it at the left margin"
            offsets, unreadable = indented.span(1), ()
        elif mistake := _known_mistake(self.code):
            message, help, offsets, unreadable = mistake.message, mistake.help, (mistake.start, mistake.end), ()
        elif error.end == len(self.code.rstrip()) and closest_match(self.code.split()[-1], ["trusted"]):
            help = "did you mean `trusted`?"
        self.document.add_error(self.statement_span.subspan(*offsets), message, help, unreadable)

    def add(self, path: list[str], node: Node) -> None:
        """Add a node to the document, creating the mappings along its path."""
        if len(path) > MAX_DEPTH:
            raise ParseError(f"the key nests deeper than {MAX_DEPTH} levels", "shorten it", 0, len(self.code.rstrip()))
        mapping = self.document.entries
        for depth, step in enumerate(path[:-1]):
            parent = mapping.setdefault(step, Node({}, node.key))
            if not isinstance(parent.value, dict):
                # The key already has a scalar or a list, so this reports it as a duplicate.
                self.document.add_entry(mapping, step, Node(path[depth + 1], node.key))
                return
            mapping = parent.value
        self.document.add_entry(mapping, path[-1], node)

    def attribution(self, formula: Tree[Token], clauses: list[Tree[Token]]) -> Node:
        """Read `formula` as an evaluator if it is a call or has a clause other than `oracle`, or else as a set."""
        entries = self.clauses(clauses)
        expression = operands(formula)[0]
        if expression.data == "call" or (expression.data == "name" and entries.keys() - {"oracle"}):
            self.document.add_entry(entries, "evaluator", self.value(expression))
            entries = dict(sorted(entries.items(), key=lambda entry: entry[0] not in _FIRST_KEYS))
        elif entries:
            self.document.add_entry(entries, "set", self.formula(formula))
        else:
            return self.formula(formula)
        return Node(entries, self.span(formula))

    def clauses(
        self, clauses: list[Any], literal_key: str = "", entries: dict[str, Node] | None = None
    ) -> dict[str, Node]:
        """Return `entries` with an entry for each clause. A literal before the clauses becomes `literal_key`."""
        entries = entries or {}
        stages: list[Node] = []
        for clause in clauses:
            if isinstance(clause, Token):
                if clause.type == "BARE_PATH" and self.document.file.text.startswith("#", self.span(clause).end):
                    help = "put the whole path in quotes, or a space before the comment"
                    raise ParseError(f"the `#` after `{clause}` starts a comment", help, *_offsets(clause))
                entries[literal_key] = Node(token_text(clause), self.span(clause))
                continue
            keyword, *arguments = clause.children
            name, key, target = CLAUSE_ALIASES.get(keyword, str(keyword)), self.span(keyword), entries
            match clause.data:
                case "flag":
                    node = Node("true", key)
                case "condition":
                    node = self.formula(arguments[0], key)
                case "fields":
                    name, node = "fields", Node(self.options(arguments), self.span(clause), key)
                case "stage":
                    stages.append(Node({"function": self.formula(arguments[0], key)}, self.span(clause), key))
                    continue
                case _:
                    node = self.value(arguments[0], key)
                    if name in ("min", "top") and stages and isinstance(stages[-1].value, dict):
                        target = stages[-1].value
                    elif name in ("min", "top"):
                        help = f"write `ranked by bm25` before `{name}`"
                        raise ParseError(f"`{name}` needs a relevance function", help, *_offsets(keyword))
            self.document.add_entry(target, name, node)
        if stages:
            relevance = stages[0] if len(stages) == 1 else Node(stages, stages[0].span)
            self.document.add_entry(entries, "relevance", relevance)
        return entries

    def options(self, trees: list[Tree[Token]], entries: dict[str, Node] | None = None) -> dict[str, Node]:
        """Return `entries` with an entry for each `name = value`."""
        entries = entries or {}
        for tree in trees:
            if tree.data not in ("keyword", "field"):
                raise ParseError("an option needs its name", "write `name = value`", *_offsets(tree))
            name: Any = tree.children[0]
            self.document.add_entry(entries, token_text(name), self.value(operands(tree)[0], self.span(name)))
        return entries

    def value(self, tree: Tree[Token], key: Span | None = None) -> Node:
        expr, span = build_expr(tree, len(self.code)), self.span(tree)
        match expr.kind:
            case "call":
                kind = Node(expr.text, span.subspan(0, len(expr.text)))
                return Node(self.options(operands(tree), {"kind": kind}), span, key)
            case "mapping":
                return Node(self.options(operands(tree)), span, key)
            case "sequence":
                return Node([self.value(item) for item in operands(tree)], span, key)
            case "name" | "text" | "number" | "date":
                return Node(None if (expr.kind, expr.text) == ("name", "null") else expr.text, span, key)
            case "field":
                return Node(".".join([expr.text, *expr.steps]), span, key)
        if expr.number is None:
            raise ParseError("a plain value is expected here", "put it in quotes", *_offsets(tree))
        return Node(str(expr), span, key)

    def word(self, tree: Tree[Token]) -> Node:
        token: Any = tree.children[0]
        return Node(token_text(token), self.span(tree))

    def formula(self, tree: Tree[Token], key: Span | None = None) -> Node:
        start, end = _offsets(tree)
        return Node(collapse_spaces(self.code[start:end]), self.span(tree), key)

    def span(self, tree: Tree[Token] | Token) -> Span:
        return self.statement_span.subspan(*_offsets(tree))


def _known_mistake(code: str) -> ParseError | None:
    """Return a better error for a statement that did not parse, if it has one of the known mistakes."""
    for pattern, message, help in _MISTAKES:
        if match := re.search(pattern, code):
            return ParseError(message.format(match["at"]), help.format(match["at"]), *match.span("at"))
    return None


def _offsets(tree: Tree[Token] | Token) -> tuple[int, int]:
    position = tree.meta if isinstance(tree, Tree) else tree
    return position.start_pos or 0, position.end_pos or 0
