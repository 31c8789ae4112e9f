"""A design as nested plain values that are equal when their meanings are, and the places where two of them differ."""

import json
import os
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from attrspec.spec.design import Design, JudgedSet, Ranking, ScorerUse
from attrspec.spec.model import Records
from attrspec.spec.model_names import ModelName
from attrspec.syntax.expressions import Expr, parse_expression, quote
from attrspec.syntax.tree import KeyPath

# What the runtime takes for a key that is left out.
PASSAGE_WORDS, MAX_NEW_TOKENS, CLEAN_RUNS = 200, 1024, 3

_OWN_NAMES = ("id", "input", "output", "time", "text")

_MIRRORED = {">": "<", ">=": "<="}
_CHAINS = ("+", "*", "and", "or")


class File:
    """Two paths are the same if they lead to one place, or are alike from their specs' folders."""

    def __init__(self, design: Design, at: KeyPath, text: str) -> None:
        origin = design.spec.origin
        self.folder, self.written = origin.folder(at), os.path.expanduser(text)  # noqa: PTH111
        self.whole = os.path.abspath(self.folder / self.written)  # noqa: PTH100
        self.text = text if text.startswith(("/", "~")) else os.path.relpath(self.whole, origin.folder(()))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, File) and (self.text == other.text or self.whole == other.whole)

    def __str__(self) -> str:
        return self.text


class HubName(str):
    """A model that is no folder."""


class CanonicalFormula:
    """A relevance function or a condition, whatever its spelling and the order of its terms."""

    def __init__(self, expr: Expr, scorers: Mapping[Expr, Mapping[str, Any]]) -> None:
        self.expr, self.scorers = expr, scorers
        self.form = self._form(expr)

    def _form(self, expr: Expr) -> Expr:
        if expr in self.scorers:
            return Expr("scorer", shown(self.scorers[expr]) or "")
        if expr.number is not None:
            return Expr("number", repr(expr.number))
        kind, args = expr.kind, [self._form(arg) for arg in expr.args]
        if kind in _MIRRORED:
            kind, args = _MIRRORED[kind], args[::-1]
        if kind in _CHAINS:
            args = [part for arg in args for part in (arg.args if arg.kind == kind else [arg])]
        unordered = kind in (*_CHAINS, "==", "!=", "sequence", "call")
        return Expr(kind, expr.text, tuple(sorted(args) if unordered else args))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CanonicalFormula) and self.form == other.form

    def __str__(self) -> str:
        return str(self.expr)


class Difference(NamedTuple):
    path: KeyPath
    old: Any
    new: Any


def differences(old: Any, new: Any, path: KeyPath = ()) -> Iterator[Difference]:
    """Something of another kind has other keys, and is one difference."""
    if old == new:
        return
    if isinstance(old, dict) and isinstance(new, dict) and old.keys() == new.keys() and not _other_scorer(old, new):
        for key in new:
            yield from differences(old[key], new[key], (*path, key))
    elif isinstance(old, dict) and isinstance(new, dict) and len(path) == 1:
        for key in {**new, **old}:
            yield from differences(old.get(key), new.get(key), (*path, key))
    elif path[-1:] == ("relevance",) and isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, stages in enumerate(zip(old, new, strict=True)):
            yield from differences(*stages, (*path, index))
    else:
        yield Difference(path, old, new)


class _Scorer(dict[str, Any]):
    written: str
    """Without the options that have their defaults."""


def _other_scorer(old: dict[str, Any], new: dict[str, Any]) -> bool:
    return isinstance(old, _Scorer) and old["kind"] != new["kind"]


def shown(value: Any) -> str | None:
    match value:
        case None | []:
            return None
        case bool() | int() | float():
            return json.dumps(value)
        case str() if value != " ".join(value.split()):
            return quote(value)
        case dict():
            return f"{{{', '.join(f'{key}: {text}' for key, own in value.items() if (text := brief(own)))}}}"
        case list():
            return f"[{', '.join(brief(own) or '' for own in value)}]"
    return value.text if isinstance(value, Expr) and value.kind == "domain" else str(value)


def brief(value: Any) -> str | None:
    return value.written if isinstance(value, _Scorer) else shown(value)


def outline(design: Design) -> dict[str, Any]:
    """Every key but `use_case` and `require`. One that this does not know is compared as it is written."""
    spec = design.spec
    whole = spec.model_dump(exclude={"use_case", "require", "extends"})
    whole["records"] = _records(design)
    for name, domain in whole["domains"].items():
        domain["path"] = domain["path"] and File(design, ("domains", name, "path"), domain["path"])
        domain["where"] = domain["where"] and CanonicalFormula(parse_expression(domain["where"]), {})
        domain["fields"] = _fields(domain["fields"])
        if domain["split"] and domain["split"]["kind"] == "passage":
            domain["split"]["size"] = domain["split"]["size"] or PASSAGE_WORDS
    if model := whole["model"]:
        model["name"] = _model(design, ("model", "name"), model["name"])
        model["context"] = [name for name, domain in spec.domains.items() if domain.kind == "context"]
        model["generation"]["max_new_tokens"] = model["generation"]["max_new_tokens"] or MAX_NEW_TOKENS
        model["generation"]["stop"].sort()
        if training := model["training"]:
            training["base"] = _model(design, ("model", "training", "base"), training["base"])
            training["loss_on"] = training["loss_on"] or "completion"
            if training["lora"]:
                training["lora"]["target_modules"].sort()
    units = whole["units"]
    units |= {"skip": design.skips, "model": _model(design, ("units", "model"), units["model"])}
    if spec.units.kind == "window":
        units |= {"size": spec.units.window_size, "stride": spec.units.window_stride}
    if spec.units.kind == "given":
        units["field"] = units["field"] or "units"
    whole["attributions"] = {name: _set(design, name, whole["attributions"][name]) for name in design.sets}
    return whole


def _fields(fields: Mapping[str, str | None]) -> dict[str, str | None]:
    return {key: field or (key if key in _OWN_NAMES else None) for key, field in fields.items()}


def _records(design: Design) -> dict[str, Any]:
    records = (design.spec.records or Records()).model_dump()
    records["fields"] = _fields(records["fields"])
    if records["path"]:
        records["path"] = File(design, ("records", "path"), records["path"])
    elif design.probed:
        records |= {"from": design.probed, "generate": design.writes_probes}
    return records


def scope_of(found: JudgedSet) -> Expr:
    """A domain stands for all of its pairs."""
    return Expr("domain", found.scope) if isinstance(found.scope, str) else found.scope


def _set(design: Design, name: str, written: dict[str, Any]) -> dict[str, Any]:
    """`over` is its `domain` or `within`."""
    found = design.sets[name]
    oracle = next((use for use in design.scorers if use.path == ("attributions", name, "oracle")), None)
    own = {key: written["oracle"][key] for key in ("sample", "seed")} if oracle else {}
    entry: dict[str, Any] = {"oracle": oracle and _scorer(design, oracle, cutoff=oracle.cutoff, **own)}
    if isinstance(found, JudgedSet):
        stages = [_stage(design, ranking) for ranking in found.rankings]
        evaluator, cutoff = _scorer(design, found.evaluator), found.evaluator.cutoff
        entry = {"over": scope_of(found), "evaluator": evaluator, "cutoff": cutoff, "relevance": stages, **entry}
    else:
        entry = {"set": found.expression, **entry}
    known = ("domain", "within", "set", "evaluator", "cutoff", "relevance", "oracle")
    return entry | {key: value for key, value in written.items() if key not in known}


def _stage(design: Design, ranking: Ranking) -> dict[str, Any]:
    scorers = {node: _scorer(design, use) for node, use in ranking.scorers.items()}
    return {"function": CanonicalFormula(ranking.function, scorers), "min": ranking.min or None, "top": ranking.top}


def _scorer(design: Design, use: ScorerUse, **also: Any) -> _Scorer:
    scorer = _Scorer(kind=use.name, **use.options, **also)
    for key, option in use.declaration.options.items():
        value, at = use.options[key], (*use.path, key)
        if option.type == "model":
            scorer[key] = _model(design, at, value)
        elif option.type in ("duration", "field"):
            scorer[key] = parse_expression(value).number or parse_expression(value)
        elif key == "path":
            scorer[key] = File(design, at, value)
    if "runs" in scorer and not use.declaration.plugin:
        scorer["runs"] = max(scorer["runs"] or CLEAN_RUNS, 2) if _erasing(design, use) else scorer["runs"] or 1
    given = {key: scorer[key] for key in use.options if not use.is_default(key)}
    scorer.written = shown({"kind": use.name, **given}) or "" if given else use.name
    return scorer


def _erasing(design: Design, use: ScorerUse) -> bool:
    return use.erases and use.role != "relevance" and all(design.spec.domains[own].trained_on for own in use.domains)


def _model(design: Design, at: KeyPath, name: str | None) -> File | HubName | None:
    if not name:
        return None
    if ModelName.parse(name, design.spec.origin.folder(at)).folder:
        return File(design, at, name)
    return HubName(name.removesuffix("@main"))
