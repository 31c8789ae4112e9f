"""A `Spec` to a `Design`: every name is looked up, and what cannot be is reported and left out."""

from collections.abc import Collection, Mapping
from functools import partial
from graphlib import CycleError, TopologicalSorter
from typing import Any

from attrspec.diagnostics import Diagnostic, Level, suggestion
from attrspec.errors import RunError, SpecError
from attrspec.spec import facts as derive
from attrspec.spec.design import (
    CombinedSet,
    Design,
    Facts,
    JudgedSet,
    Ranking,
    Requirement,
    Role,
    ScorerUse,
    comparisons,
)
from attrspec.spec.formulas import Formula
from attrspec.spec.loading import Draft
from attrspec.spec.model import Attribution, Relevance, Scorer
from attrspec.spec.origin import Finding, overlaps
from attrspec.spec.properties import PROPERTIES, read_condition
from attrspec.spec.registry import declarations, declared
from attrspec.spec.scorers import Declaration
from attrspec.spec.use_cases import UseCase, is_file_name, use_case, use_case_names
from attrspec.syntax.expressions import Expr, is_name, parse_expression
from attrspec.syntax.files import Reader
from attrspec.syntax.tree import KeyPath

SET_OPERATORS = ("and", "or", "-", "unless")
_ABOVE_ZERO = 1e-12


def resolve(draft: Draft) -> tuple[Design, list[Diagnostic]]:
    resolution = _Resolution(draft)
    return resolution.design(), resolution.faults


class _Resolution:
    def __init__(self, draft: Draft) -> None:
        self.spec = draft.spec
        self.faults, self.lost = list(draft.faults), list(draft.lost)
        self.sets: dict[str, JudgedSet | CombinedSet] = {}
        self.facts: dict[Expr, Facts] = {}
        self.joins: dict[Expr, KeyPath] = {}
        self.scorers: list[ScorerUse] = []
        self.rankings: list[Ranking] = []
        self.use_case = self.spec.origin.use_case or self.find_use_case(draft.read) or use_case("custom")

    def find_use_case(self, read: Reader) -> UseCase | None:
        path, name = ("use_case",), self.spec.use_case
        if not is_file_name(name):
            return use_case(name) if self.known(path, "use case", name, use_case_names()) else None
        from attrspec.spec.use_cases.team import read_use_case

        file = self.spec.origin.folder(path) / name
        try:
            self.spec.origin.boundary_at(path).require(file)
            return read_use_case(name, read(file))
        except OSError as error:
            help = "the path is relative to this file"
            self.report(path, "invalid-value", f"cannot read `{file}`: {error.strerror}", help)
        except SpecError as error:
            self.faults += error.diagnostics
            self.lost.append(path)
        return None

    def design(self) -> Design:
        self.check_domains()
        for name in self.set_order():
            self.add_set(name, self.spec.attributions[name])
        if not (
            self.spec.attributions or self.use_case.needs or self.is_lost("attributions") or self.is_lost("use_case")
        ):
            self.report(("use_case",), "invalid-value", "the spec has no sets", "define one under `attributions`")
        found = [self.requirement(("require", index), text) for index, text in enumerate(self.spec.require)]
        return Design(
            self.spec,
            self.use_case,
            self.sets,
            tuple(filter(None, found)),
            self.facts,
            self.joins,
            tuple(self.scorers),
            tuple(self.rankings),
            tuple(self.lost),
        )

    def report(self, path: KeyPath, rule: str, message: str, help: str, word: str = "") -> None:
        self.faults.append(self.spec.origin.diagnose(rule, Level.ERROR, Finding(path, message, help, word)))
        self.lost.append(path)

    def is_lost(self, *path: str) -> bool:
        return any(overlaps(gone, path) for gone in self.lost)

    def known(self, path: KeyPath, what: str, name: str, choices: Collection[str], section: str = "") -> bool:
        """Whether `name` is defined. It is reported if not, unless a fault may have cost its definition."""
        if name not in choices and not (section and self.is_lost(section, name)):
            self.report(path, "unknown-name", f"unknown {what} `{name}`", suggestion(name, choices), name)
        return name in choices

    def known_domain(self, path: KeyPath, name: str) -> bool:
        return self.known(path, "domain", name, self.spec.domains, "domains")

    def shared_domain(self, path: KeyPath, name: str) -> bool:
        """Whether `name` is a domain that is the same for all records."""
        if not self.known_domain(path, name):
            return False
        domain = self.spec.domains[name]
        if not domain.path or domain.as_of or domain.reads_record:
            message = f"`{name}` differs from record to record, and this needs one fixed collection"
            self.report(path, "invalid-value", message, "name a domain with a `path`, and no condition on the record")
        return True

    def check_domains(self) -> None:
        spec = self.spec
        for name, domain in spec.domains.items():
            if domain.where:
                Formula(parse_expression(domain.where), "condition", partial(self.report, ("domains", name, "where")))
        if spec.records and spec.records.from_:
            self.shared_domain(("records", "from"), spec.records.from_)
        if spec.model and spec.model.training:
            path, data = ("model", "training", "data"), spec.model.training.data
            if self.shared_domain(path, data) and not spec.domains[data].trained_on:
                message = f"the recipe trains on `{data}`, whose kind is `{spec.domains[data].kind}`"
                self.report(path, "invalid-value", message, "give that domain the kind `finetuning` or `training`")

    def set_order(self) -> list[str]:
        """The sets, each after those that it reads. A cycle is reported and cut."""
        attributions = self.spec.attributions
        reads = {name: _names(entry.within or entry.set) & attributions.keys() for name, entry in attributions.items()}
        while True:
            try:
                return list(TopologicalSorter({name: sorted(read) for name, read in reads.items()}).static_order())
            except CycleError as error:
                cycle = error.args[1][::-1]
                path = ("attributions", cycle[0], "within" if attributions[cycle[0]].within else "set")
                message = f"`{cycle[0]}` is defined by itself: {' → '.join(cycle)}"
                self.report(path, "cyclic-set", message, "give one of these sets a `domain` of its own", cycle[1])
                reads[cycle[0]] = set()

    def add_set(self, name: str, entry: Attribution) -> None:
        path = ("attributions", name)
        if not is_name(name):
            help = "use letters, digits and `_`, and no word of the language such as `and`"
            self.report(path, "invalid-value", f"`{name}` cannot name a set, as no expression could refer to it", help)
        if entry.domain is not None:
            known = self.known_domain((*path, "domain"), entry.domain)
            scope = derive.of_domain(self.spec, entry.domain) if known else None
        else:
            scope_path = (*path, "within" if entry.within else "set")
            scope = self.set_facts(parse_expression(entry.within or entry.set or ""), scope_path)
            scope = derive.narrowed(scope, scope, scope_path) if scope and entry.within else scope

        domains = scope.domains if scope else ()
        rankings = tuple(
            self.ranking((*path, "relevance", i), stage, domains) for i, stage in enumerate(entry.relevance)
        )
        evaluator = entry.evaluator and self.judge(path, "evaluator", entry.evaluator, entry.cutoff, domains)
        oracle = self.judge(path, "oracle", entry.oracle, entry.oracle.cutoff, domains) if entry.oracle else None
        if scope is None or (entry.evaluator and not evaluator):
            self.lost.append(path)
            return

        scope = scope._replace(reads=scope.reads | {name})
        if evaluator:
            facts = derive.judged(scope, rankings, evaluator, oracle)
            over = parse_expression(entry.within) if entry.within else domains[0]
            self.sets[name] = JudgedSet(name, over, rankings, evaluator, facts)
        else:
            facts = scope._replace(oracle=oracle or scope.oracle)
            self.sets[name] = CombinedSet(name, parse_expression(entry.set or ""), facts)
        self.facts[Expr("name", name)] = facts

    def set_facts(self, expr: Expr, path: KeyPath) -> Facts | None:
        if expr.kind == "name":
            if expr.text in self.spec.domains and expr.text not in self.spec.attributions:
                help = f"name a set, such as one with `domain: {expr.text}` and an `evaluator`"
                self.report(path, "unknown-name", f"`{expr.text}` is a domain, not a set", help, expr.text)
            else:
                self.known(path, "set", expr.text, self.spec.attributions, "attributions")
            return self.facts.get(expr)
        if expr.kind not in SET_OPERATORS:
            help = "name a set, or join sets with `and`, `or`, `-` and `unless`"
            self.report(path, "invalid-value", f"`{expr}` is not a set", help, str(expr))
            return None
        left, right = (self.set_facts(arg, path) for arg in expr.args)
        if left and right:
            self.joins.setdefault(expr, path)
            return self.facts.setdefault(expr, derive.combined(expr.kind, left, right, path))
        return None

    def judge(
        self, set_path: KeyPath, role: Role, scorer: Scorer, cutoff: float | None, domains: tuple[str, ...]
    ) -> ScorerUse | None:
        path = (*set_path, role)
        try:
            declaration = declared(scorer.kind)
        except RunError as error:
            self.report((*path, "kind"), "invalid-value", error.message, error.help)
            return None
        if declaration is None:
            evaluators = [name for name, found in declarations().items() if found.family != "relevance"]
            help = suggestion(scorer.kind, evaluators)
            help += ", or install the package that adds it" * help.startswith("use")
            self.report((*path, "kind"), "unknown-name", f"unknown evaluator `{scorer.kind}`", help, scorer.kind)
            return None
        cutoff = declaration.default_cutoff if cutoff is None else cutoff
        return self.use(declaration, scorer.model_extra or {}, role, path, domains, cutoff)

    def ranking(self, path: KeyPath, stage: Relevance, domains: tuple[str, ...]) -> Ranking:
        function, at = parse_expression(stage.function), (*path, "function")
        named = Formula(function, "number", partial(self.report, at)).scorers
        scorers = {node: self.use(*found, "relevance", at, domains) for node, found in named.items()}
        floor = _ABOVE_ZERO if stage.min is None and _needs_citation(function, scorers) else stage.min
        self.rankings.append(Ranking(function, scorers, floor, stage.top, path))
        return self.rankings[-1]

    def use(
        self,
        declaration: Declaration,
        given: Mapping[str, Any],
        role: Role,
        path: KeyPath,
        domains: tuple[str, ...],
        cutoff: float | None = None,
    ) -> ScorerUse:
        options, defaults = {}, {} if declaration.plugin else self.use_case.defaults
        for key, option in declaration.options.items():
            options[key] = given.get(key, defaults.get(key, option.default))
            if option.type == "domain" and options[key]:
                self.shared_domain((*path, key), options[key])
        if options.get("together", 1) > 1 and options["method"] != "leave_out":
            message = f"`together` applies only to `leave_out`; `{options['method']}` chooses its own subsets"
            self.report((*path, "together"), "invalid-value", message, "remove `together`")
        self.scorers.append(ScorerUse(declaration, options, role, path, domains, cutoff, self.use_case.erases))
        return self.scorers[-1]

    def requirement(self, path: KeyPath, text: str) -> Requirement | None:
        condition = read_condition(parse_expression(text), partial(self.report, path))
        if condition is None:
            return None
        whole = True
        for name, pairs, _ in (found.measure for found in comparisons(condition)):
            facts, trait = pairs and self.set_facts(pairs, path), PROPERTIES[name].trait
            whole = whole and bool(facts or not pairs)
            if facts and trait and trait not in facts.traits:
                help = f"measure it on a set with `evaluator: {trait}`"
                self.report(path, "invalid-value", f"`{name}` needs a `{trait}` set, and `{pairs}` is none", help, name)
        if not whole:
            self.lost.append(path)
        return Requirement(text, condition, path) if whole else None


def _needs_citation(function: Expr, scorers: Mapping[Expr, ScorerUse]) -> bool:
    """As φ, or as a factor of it, `cited` keeps only cited sources."""
    if function.kind in ("*", "and"):
        return any(_needs_citation(arg, scorers) for arg in function.args)
    return function in scorers and "cited" in scorers[function].traits


def _names(text: str | None) -> set[str]:
    return {node.text for node in parse_expression(text).walk() if node.kind == "name"} if text else set()
