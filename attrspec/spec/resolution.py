"""Resolves a `Spec` into a `Design`. Every name is looked up, and a part with an error is reported and dropped."""

from collections.abc import Collection, Mapping
from functools import partial
from graphlib import CycleError, TopologicalSorter
from typing import Any

from attrspec.diagnostics import Diagnostic, Level, suggestion
from attrspec.errors import RunError, SpecError
from attrspec.spec.design import (
    CombinedSet,
    Design,
    JudgedSet,
    RankingStage,
    Requirement,
    Role,
    ScorerUse,
    SetFacts,
    iter_comparisons,
)
from attrspec.spec.facts import combined_facts, domain_facts, filtered_facts, judged_facts
from attrspec.spec.formulas import check_formula
from attrspec.spec.loading import Draft
from attrspec.spec.model import Attribution, Relevance, Scorer
from attrspec.spec.origin import Violation, overlaps
from attrspec.spec.properties import PROPERTIES, read_condition
from attrspec.spec.registry import all_scorers, find_scorer
from attrspec.spec.scorers import ScorerDeclaration
from attrspec.spec.use_cases import UseCase, builtin_use_case, is_use_case_path, use_case_names
from attrspec.syntax.expressions import Expr, is_name, parse_expression
from attrspec.syntax.files import DocumentReader, is_dsl
from attrspec.syntax.tree import KeyPath

SET_OPERATORS = ("and", "or", "-", "unless")
_ABOVE_ZERO = 1e-12


def resolve(draft: Draft) -> tuple[Design, list[Diagnostic]]:
    """Return the design, and the draft's errors together with those of name resolution."""
    resolver = _SpecResolver(draft)
    return resolver.design(), resolver.errors


class _SpecResolver:
    def __init__(self, draft: Draft) -> None:
        self.spec = draft.spec
        self.errors, self.dropped_paths = list(draft.errors), list(draft.dropped_paths)
        self.sets: dict[str, JudgedSet | CombinedSet] = {}
        self.facts: dict[Expr, SetFacts] = {}
        self.joins: dict[Expr, KeyPath] = {}
        self.scorers: list[ScorerUse] = []
        self.rankings: list[RankingStage] = []
        self.use_case = self.spec.origin.use_case or self.find_use_case(draft.read) or builtin_use_case("custom")

    def find_use_case(self, read: DocumentReader) -> UseCase | None:
        path, name = ("use_case",), self.spec.use_case
        if not is_use_case_path(name):
            return builtin_use_case(name) if self.check_name(path, "use case", name, use_case_names()) else None
        from attrspec.spec.team_use_case import read_use_case

        file = self.spec.origin.folder(path) / name
        try:
            self.spec.origin.boundary_at(path).require(file)
            return read_use_case(name, read(file))
        except OSError as error:
            help = "the path is relative to this file"
            self.report(path, "invalid-value", f"cannot read `{file}`: {error.strerror}", help)
        except SpecError as error:
            self.errors += error.diagnostics
            self.dropped_paths.append(path)
        return None

    def design(self) -> Design:
        if self.spec.records and self.spec.records.where:
            self.check_record_filter(parse_expression(self.spec.records.where))
        self.check_domains()
        for name in self.set_order():
            self.add_set(name, self.spec.attributions[name])
        is_reported_elsewhere = self.use_case.needs or self.is_dropped("attributions") or self.is_dropped("use_case")
        if not self.spec.attributions and not is_reported_elsewhere:
            self.report(("use_case",), "invalid-value", "the spec has no sets", "define one under `attributions`")
        requirements = [self.requirement(("require", index), text) for index, text in enumerate(self.spec.require)]
        return Design(
            spec=self.spec,
            use_case=self.use_case,
            sets=self.sets,
            requirements=tuple(filter(None, requirements)),
            facts=self.facts,
            joins=self.joins,
            scorers=tuple(self.scorers),
            rankings=tuple(self.rankings),
            dropped_paths=tuple(self.dropped_paths),
        )

    def report(self, path: KeyPath, rule: str, message: str, help: str, word: str = "") -> None:
        self.errors.append(self.spec.origin.diagnose(rule, Level.ERROR, Violation(path, message, help, word)))
        self.dropped_paths.append(path)

    def is_dropped(self, *path: str) -> bool:
        return any(overlaps(dropped, path) for dropped in self.dropped_paths)

    def is_dsl(self, path: KeyPath) -> bool:
        span = self.spec.origin.span(path)
        return bool(span and is_dsl(span.file.path))

    def check_name(self, path: KeyPath, noun: str, name: str, choices: Collection[str], section: str = "") -> bool:
        """Return whether `name` is defined. If not, report it, unless its entry in `section` may have been dropped."""
        if name not in choices and not (section and self.is_dropped(section, name)):
            self.report(path, "unknown-name", f"unknown {noun} `{name}`", suggestion(name, choices), name)
        return name in choices

    def check_shared_domain(self, path: KeyPath, name: str) -> bool:
        """Return whether the domain is defined, and report an error unless it is the same for all records."""
        if not self.check_name(path, "domain", name, self.spec.domains, "domains"):
            return False
        domain = self.spec.domains[name]
        if not domain.path or domain.as_of or domain.reads_record:
            message = f"`{name}` differs from record to record, and this needs one fixed collection"
            self.report(path, "invalid-value", message, "name a domain with a `path`, and no condition on the record")
        return True

    def check_record_filter(self, where: Expr) -> None:
        report = partial(self.report, ("records", "where"))
        check_formula(where, "condition", report)
        if field := next((node for node in where.walk() if node[:2] == ("field", "source")), None):
            help = "read `record.*`, or move the condition to a domain's `where`"
            report("invalid-value", "a filter on records cannot read a source", help, str(field))

    def check_domains(self) -> None:
        spec = self.spec
        path: KeyPath
        for name, domain in spec.domains.items():
            if domain.where:
                report = partial(self.report, ("domains", name, "where"))
                check_formula(parse_expression(domain.where), "condition", report)
        if spec.records and spec.records.from_:
            path, name = ("records", "from"), spec.records.from_
            if name not in spec.domains and ("." in name or "/" in name):
                help = f'write `records "{name}"`' if self.is_dsl(path) else f"write `path: {name}`"
                self.report(path, "unknown-name", f"`from` names a domain, and `{name}` is a path", help, name)
            else:
                self.check_shared_domain(path, name)
        if spec.model and spec.model.training:
            path, data = ("model", "training", "data"), spec.model.training.data
            if self.check_shared_domain(path, data) and not spec.domains[data].trained_on:
                message = f"the recipe trains on `{data}`, whose kind is `{spec.domains[data].kind}`"
                self.report(path, "invalid-value", message, "give that domain the kind `finetuning` or `training`")

    def set_order(self) -> list[str]:
        """Return the names of the sets in topological order. A cycle is reported and broken."""
        entries = self.spec.attributions
        graph = {name: sorted(_names(entry.within or entry.set) & entries.keys()) for name, entry in entries.items()}
        while True:
            try:
                return list(TopologicalSorter(graph).static_order())
            except CycleError as error:
                cycle = error.args[1][::-1]
                path = ("attributions", cycle[0], "within" if entries[cycle[0]].within else "set")
                message = f"`{cycle[0]}` is defined by itself: {' → '.join(cycle)}"
                self.report(path, "cyclic-set", message, "give one of these sets a `domain` of its own", cycle[1])
                graph[cycle[0]] = []

    def add_set(self, name: str, entry: Attribution) -> None:
        path = ("attributions", name)
        if not is_name(name):
            help = "use letters, digits and `_`, and avoid keywords such as `and`"
            self.report(path, "invalid-value", f"`{name}` cannot name a set, as no expression could refer to it", help)
        if entry.domain is not None:
            is_defined = self.check_name((*path, "domain"), "domain", entry.domain, self.spec.domains, "domains")
            scope = domain_facts(self.spec, entry.domain) if is_defined else None
        else:
            scope_path = (*path, "within" if entry.within else "set")
            scope = self.set_facts(parse_expression(entry.within or entry.set or ""), scope_path)
            scope = filtered_facts(scope, scope, scope_path) if scope and entry.within else scope

        domains = scope.domains if scope else ()
        stages = tuple(self.stage((*path, "relevance", i), stage, domains) for i, stage in enumerate(entry.relevance))
        evaluator = entry.evaluator and self.evaluator(path, "evaluator", entry.evaluator, entry.cutoff, domains)
        oracle = self.evaluator(path, "oracle", entry.oracle, entry.oracle.cutoff, domains) if entry.oracle else None
        if scope is None or (entry.evaluator and not evaluator):
            self.dropped_paths.append(path)
            return

        scope = scope._replace(reads=scope.reads | {name})
        if evaluator:
            facts = judged_facts(scope, stages, evaluator, oracle)
            domain_or_set = parse_expression(entry.within) if entry.within else domains[0]
            self.sets[name] = JudgedSet(name, domain_or_set, stages, evaluator, facts)
        else:
            facts = scope._replace(oracle=oracle or scope.oracle)
            self.sets[name] = CombinedSet(name, parse_expression(entry.set or ""), facts)
        self.facts[Expr("name", name)] = facts

    def set_facts(self, expr: Expr, path: KeyPath) -> SetFacts | None:
        """Check a set expression and return its facts, or None if it has an error."""
        if expr.kind == "name":
            if expr.text in self.spec.domains and expr.text not in self.spec.attributions:
                help = f"name a set, such as one with `domain: {expr.text}` and an `evaluator`"
                self.report(path, "unknown-name", f"`{expr.text}` is a domain, not a set", help, expr.text)
            elif expr.text not in self.spec.attributions and path[-1] == "set" and expr.text in all_scorers():
                message = f"`{expr.text}` is an evaluator, and needs a domain"
                scorer, domain = expr.text, next(iter(self.spec.domains), "DOMAIN")
                form = f"{scorer} over {domain}" if self.is_dsl(path) else f"{{domain: {domain}, evaluator: {scorer}}}"
                self.report(path, "unknown-name", message, f"define the set as `{form}`", scorer)
            else:
                self.check_name(path, "set", expr.text, self.spec.attributions, "attributions")
            return self.facts.get(expr)
        if expr.kind not in SET_OPERATORS:
            help = "name a set, or join sets with `and`, `or`, `-` and `unless`"
            self.report(path, "invalid-value", f"`{expr}` is not a set", help, str(expr))
            return None
        left, right = (self.set_facts(arg, path) for arg in expr.args)
        if left and right:
            self.joins.setdefault(expr, path)
            return self.facts.setdefault(expr, combined_facts(expr.kind, left, right, path))
        return None

    def evaluator(
        self, set_path: KeyPath, role: Role, scorer: Scorer, cutoff: float | None, domains: tuple[str, ...]
    ) -> ScorerUse | None:
        """Resolve a set's evaluator or its oracle."""
        path = (*set_path, role)
        try:
            declaration = find_scorer(scorer.kind)
        except RunError as error:
            self.report((*path, "kind"), "invalid-value", error.message, error.help)
            return None
        if declaration is None:
            from attrspec.spec.hints import help_for_evaluator

            help = help_for_evaluator(scorer.kind, self.is_dsl(path))
            self.report((*path, "kind"), "unknown-name", f"unknown evaluator `{scorer.kind}`", help, scorer.kind)
            return None
        cutoff = declaration.default_cutoff if cutoff is None else cutoff
        return self.add_scorer(declaration, scorer.model_extra or {}, role, path, domains, cutoff)

    def stage(self, path: KeyPath, stage: Relevance, domains: tuple[str, ...]) -> RankingStage:
        function, function_path = parse_expression(stage.function), (*path, "function")
        calls = check_formula(function, "number", partial(self.report, function_path))
        scorers = {node: self.add_scorer(*call, "relevance", function_path, domains) for node, call in calls.items()}
        minimum = _ABOVE_ZERO if stage.min is None and _needs_citation(function, scorers) else stage.min
        self.rankings.append(RankingStage(function, scorers, min=minimum, top=stage.top, path=path))
        return self.rankings[-1]

    def add_scorer(
        self,
        declaration: ScorerDeclaration,
        explicit_options: Mapping[str, Any],
        role: Role,
        path: KeyPath,
        domains: tuple[str, ...],
        cutoff: float | None = None,
    ) -> ScorerUse:
        """Record a use of a scorer. An option's value comes from the spec, else the use case, else the scorer."""
        options, use_case_defaults = {}, {} if declaration.plugin else self.use_case.defaults
        for key, option in declaration.options.items():
            options[key] = explicit_options.get(key, use_case_defaults.get(key, option.default))
            if option.type == "domain" and options[key]:
                self.check_shared_domain((*path, key), options[key])
        contrast = None if declaration.plugin else self.spec.domains.get(options.get("contrast") or "")
        if contrast and contrast.path and (contrast.trained_on or not contrast.has_training_format):
            message = f"the contrast `{options['contrast']}` must be an `external` domain of prompts and outputs"
            help = "give it `kind: external` and `fields: {prompt: input, completion: output}`, with your fields' names"
            self.report((*path, "contrast"), "invalid-value", message, help)
        if options.get("remove") == "candidates" and options["method"] != "leave_out":
            message = f"`remove: candidates` makes one removal, so `{options['method']}` has no subsets to compare"
            self.report((*path, "method"), "invalid-value", message, "remove `method`")
        if role == "relevance" and options.get("joint"):
            message = f"`{declaration.name}` has `joint` in a relevance function, which scores each source on its own"
            self.report(path, "invalid-value", message, "move `joint` to the evaluator")
        if options.get("together", 1) > 1 and options["method"] != "leave_out":
            message = f"`together` applies only to `leave_out`; `{options['method']}` chooses its own subsets"
            self.report((*path, "together"), "invalid-value", message, "remove `together`")
        self.scorers.append(ScorerUse(declaration, options, role, path, domains, cutoff, self.use_case.erases))
        return self.scorers[-1]

    def requirement(self, path: KeyPath, text: str) -> Requirement | None:
        condition = read_condition(parse_expression(text), partial(self.report, path), self.spec.attributions)
        if condition is None:
            return None
        sets_resolved = True
        for name, pairs, _ in (comparison.measure for comparison in iter_comparisons(condition)):
            facts, trait = pairs and self.set_facts(pairs, path), PROPERTIES[name].trait
            if pairs and not facts:
                sets_resolved = False
            if facts and trait and trait not in facts.traits:
                message = f"`{name}` needs a `{trait}` set, and `{pairs}` is not one"
                self.report(path, "invalid-value", message, f"measure it on a set with `evaluator: {trait}`", name)
        if not sets_resolved:
            self.dropped_paths.append(path)
        return Requirement(text, condition, path) if sets_resolved else None


def _needs_citation(function: Expr, scorers: Mapping[Expr, ScorerUse]) -> bool:
    """Return whether a relevance function is `cited` or has it as a factor, and so keeps only the cited sources."""
    if function.kind in ("*", "and"):
        return any(_needs_citation(arg, scorers) for arg in function.args)
    return function in scorers and "cited" in scorers[function].traits


def _names(text: str | None) -> set[str]:
    return {node.text for node in parse_expression(text).walk() if node.kind == "name"} if text else set()
