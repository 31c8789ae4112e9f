"""Gives an old design the new one's names, for the domains and sets that were renamed.

A wrong guess can only make the report longer: what is paired here is then compared key by key.
"""

from collections.abc import Callable, Mapping
from typing import Any

from attrspec.review.diff.outline import differences, outline
from attrspec.spec.design import Design, comparisons
from attrspec.spec.loading import Draft
from attrspec.spec.model import Spec
from attrspec.spec.origin import Origin
from attrspec.spec.resolution import resolve
from attrspec.syntax.expressions import Expr, parse_expression
from attrspec.syntax.tree import KeyPath, Span

Names = Mapping[str, str]


def with_new_names(old: Design, new: Design) -> Design:
    if old.spec.domains.keys() - new.spec.domains.keys():
        old = _renamed(old, "domains", _domain_names(old, new))
    if old.sets.keys() - new.sets.keys():
        old = _renamed(old, "attributions", _set_names(old, new))
    return old


def _paired(old: Mapping[str, Any], new: Mapping[str, Any], cost: Callable[[str, str, Names], float | None]) -> Names:
    """The nearest two of the names that went and came, again and again. A cost of None keeps two apart."""
    gone, come = [name for name in old if name not in new], [name for name in new if name not in old]
    names: dict[str, str] = {}
    while True:
        costs = {}
        for pair in ((before, after) for before in gone for after in come):
            if (own := cost(*pair, names)) is not None:
                costs[pair] = own
            if own == 0:
                break
        if not costs:
            return names
        before, after = min(costs, key=costs.__getitem__)
        names[before] = after
        gone.remove(before)
        come.remove(after)


def _domain_names(old: Design, new: Design) -> Names:
    before, after = outline(old)["domains"], outline(new)["domains"]

    def readers(design: Design, name: str) -> set[str]:
        return {found.name for found in design.judged if found.scope == name}

    def cost(went: str, came: str, _: Names) -> float | None:
        keys = [path[0] for path, *_ in differences(before[went], after[came])]
        return None if {"path", "field"} & {*keys} else len(keys) + (readers(old, went) != readers(new, came)) / 2

    return _paired(before, after, cost)


def _set_names(old: Design, new: Design) -> Names:
    before, after = outline(old)["attributions"], outline(new)["attributions"]
    asked_before, asked_after = _asked(old), _asked(new)

    def cost(went: str, came: str, names: Names) -> float | None:
        entry = {key: _in_set(own, names) if isinstance(own, Expr) else own for key, own in before[went].items()}
        keys = [path for path, *_ in differences(entry, after[came])]
        asked_alike = asked_before[went] == asked_after[came]
        if () in keys or ({("evaluator",), ("set",)} & {*keys} and not (asked_alike and asked_before[went])):
            return None
        return len(keys) + (not asked_alike) / 2

    return _paired(before, after, cost)


def _asked(design: Design) -> dict[str, set[object]]:
    """What is required of each set."""
    asked: dict[str, set[object]] = {name: set() for name in design.sets}
    for measure, *bound in (found for line in design.requirements for found in comparisons(line.condition)):
        for position, node in enumerate(measure.set.walk() if measure.set else ()):
            if node.kind == "name":
                asked[node.text].add((measure.property, position, *bound))
    return asked


def _in_set(expr: Expr, names: Names) -> Expr:
    if expr.kind == "name":
        return expr._replace(text=names.get(expr.text, expr.text))
    return expr._replace(args=tuple(_in_set(arg, names) for arg in expr.args))


def _in_requirement(expr: Expr, names: Names) -> Expr:
    """A name outside a call, such as `seconds`, is a property."""
    rename = _in_set if expr.kind == "call" else _in_requirement
    return expr._replace(args=tuple(rename(arg, names) for arg in expr.args))


class _RenamedOrigin(Origin):
    def __init__(self, design: Design, section: str, names: Names) -> None:
        self.inner, self.use_case = design.spec.origin, design.use_case
        self.root, self.loaded_in = self.inner.root, self.inner.loaded_in
        self.written: dict[KeyPath, KeyPath] = {(section, new): (section, old) for old, new in names.items()}

    def span(self, path: KeyPath, word: str = "", at_key: bool = False) -> Span | None:
        return self.inner.span((*self.written.get(path[:2], path[:2]), *path[2:]), word, at_key)


def _renamed(design: Design, section: str, names: Names) -> Design:
    if not names:
        return design
    data = design.spec.model_dump(exclude_none=True)
    data[section] = {names.get(name, name): entry for name, entry in data[section].items()}
    entries = list(data["attributions"].values())
    if section == "domains":
        holders = [(data.get("records", {}), "from"), (data.get("model", {}).get("training", {}), "data")]
        holders += [(entry, "domain") for entry in entries]
        holders += [(entry.get(role, {}), "control") for entry in entries for role in ("evaluator", "oracle")]
        for holder, key in holders:
            holder |= {key: names[holder[key]]} if holder.get(key) in names else {}
    else:
        for entry in entries:
            entry |= {
                key: str(_in_set(parse_expression(entry[key]), names)) for key in entry.keys() & {"within", "set"}
            }
        data["require"] = [str(_in_requirement(parse_expression(text), names)) for text in data["require"]]
    spec = Spec.model_validate(data)
    spec._origin = _RenamedOrigin(design, section, names)
    renamed, faults = resolve(Draft(spec, [], []))
    return design if faults else renamed
