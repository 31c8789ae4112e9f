"""Translates a design's domains, sets and harm into diagrams over the scores and fields of a pair."""

import math
from collections.abc import Collection, Hashable, Iterator
from functools import cache, cached_property

from attrspec.rules.proofs.conditions import as_diagram, data_of, may_share_files, relative_path, where_of
from attrspec.rules.proofs.diagrams import FALSE, TRUE, Diagrams, Node, Variable
from attrspec.spec.design import CombinedSet, Design, JudgedSet, RankingStage, ScorerUse
from attrspec.spec.facts import id_space
from attrspec.syntax.expressions import Expr

HARM = Expr("harm", "clear")
"""The set that covers exactly the units that clearly show the use case's harm."""
SLIGHT_HARM = Expr("harm", "slight")
"""The same for cases that are less clear, as `clear_scores` defines them."""

CLEAR_EFFECT = 20.0
"""The effect, in nats, of a source that clearly caused a unit: it makes the unit 500 million times as likely."""
_CLEAR_MARGIN = 0.01
_TYPICAL_MARGIN = 0.1
"""The default checker gives half of the false claims less than 0.1, and most of the true ones more than 0.9."""


def harm_missed_by(names: Collection[str]) -> Expr:
    """Return `HARM` without the assumption that the filters and evaluators of these sets find the harmful source."""
    return HARM._replace(args=tuple(Expr("name", name) for name in names))


def clear_scores(use: ScorerUse, is_slight: bool = False) -> tuple[float, float]:
    """Return the score that a clear no stays below, and the score that a clear yes reaches.

    With `is_slight`, an effect needs to reach only the default cutoff, and a claim gets a model's typical scores.
    """
    declaration = use.declaration
    (low, high), default = declaration.range, declaration.default_cutoff
    if is_slight and declaration.family == "contributive":
        # A spec may write out the default, rounded to one decimal.
        return clear_scores(use)[0], max(default, round(default, 1))
    if math.isinf(high - low):
        return (_CLEAR_MARGIN, CLEAR_EFFECT) if declaration.family == "contributive" else (default, default)
    is_judged = bool(use.traits & {"supports", "refutes"}) and not (declaration.binary or "table" in use.traits)
    margin = (_TYPICAL_MARGIN if is_slight and is_judged else _CLEAR_MARGIN) * (high - low)
    reaches_top = "table" in use.traits or "relative" in use.traits
    return min(low + margin, default), high if reaches_top else max(high - margin, default)


class SetDiagrams:
    """The diagrams of one design. With `newer`, a name that the newer design has means that design's set."""

    def __init__(self, design: Design, diagrams: Diagrams, newer: "SetDiagrams | None" = None) -> None:
        self.design, self._diagrams, self._newer = design, diagrams, newer
        self._named: dict[str, Node] = {}
        self._candidates: dict[str, Node] = {}
        self._scores: dict[Hashable, tuple[Variable, ...]] = {}
        self._filters: dict[str, list[Node]] = {}
        """For each set with an evaluator, the pairs that each `min` and `top` keeps."""
        self.pairs, self.domain, self._text_of = cache(self._pairs), cache(self._domain), cache(self._text)

    def _pairs(self, expr: Expr) -> Node:
        """Return the diagram of a set expression, of `HARM`, or of a `domain` node, which means all of its pairs."""
        diagrams = self._diagrams
        if expr.kind == "name":
            if self._newer and expr.text in self._newer.design.sets:
                return self._newer.pairs(expr)
            if expr.text not in self._named:
                self._translate_sets(until=expr.text)
            return self._named[expr.text]
        if expr.kind == "domain":
            is_shared = self._newer and expr.text in self._newer.design.spec.domains
            return (self._newer if self._newer and is_shared else self).domain(expr.text)
        if expr.kind == "harm":
            return self._harm(expr == SLIGHT_HARM, missed_by={arg.text for arg in expr.args})
        left, right = map(self.pairs, expr.args)
        if expr.kind == "unless":
            return self._unless(left, right)
        if expr.kind == "or":
            return diagrams.any_of([left, right])
        return diagrams.both(left, right) if expr.kind == "and" else diagrams.without(left, right)

    def _unless(self, left: Node, right: Node) -> Node:
        has_right = FALSE if right == FALSE else self._diagrams.at_least(Variable("any", right))
        return self._diagrams.without(self._diagrams.without(left, right), has_right)

    def _translate_sets(self, until: str | None = None) -> None:
        """Translate the named sets in topological order, so that a long chain of them needs no deep recursion."""
        for name, definition in self.design.sets.items():
            if name in self._named or (self._newer and name in self._newer.design.sets):
                continue
            if isinstance(definition, CombinedSet):
                self._named[name] = self.pairs(definition.expression)
            else:
                self._named[name] = self._judged(definition)
            if name == until:
                break

    def _domain(self, name: str) -> Node:
        spec, diagrams = self.design.spec, self._diagrams
        domain, data, (path, reading) = spec.domains[name], data_of(spec, name), id_space(spec, name)
        parts = [diagrams.equals(Variable("field", "id space"), repr((relative_path(spec, path), reading)))]
        if domain.group_by:
            # A group is in the domain if any of its members is, so two conditions tell nothing about each other.
            parts.append(diagrams.at_least(Variable("field", self._text_of(name))))
        else:
            parts.append(diagrams.at_least(Variable("field", data)))
            parts.append(as_diagram(diagrams, where_of(spec, name), data))
            parts.append(diagrams.at_least(Variable("field", (data, domain.as_of))) if domain.as_of else TRUE)
        return diagrams.all_of(parts)

    def _text(self, name: str) -> Hashable:
        """Return a key that is equal for two domains if a source that is in both has the same text in both."""
        domain = self.design.spec.domains[name]
        members = (domain.group_by, domain.where, domain.as_of) if domain.group_by else None
        return data_of(self.design.spec, name), domain.encoding, members

    def _judged(self, judged: JudgedSet) -> Node:
        diagrams, scope = self._diagrams, judged.scope
        candidates = self.domain(scope) if isinstance(scope, str) else self.pairs(scope)
        filters = self._filters[judged.name] = []
        for ranking in judged.rankings:
            if ranking.min:
                filters.append(self._relevance_reaches(judged, ranking, ranking.min))
                candidates = diagrams.both(candidates, filters[-1])
            if ranking.top:
                rank = Variable("rank", (self.relevance_variables(judged, ranking), candidates))
                filters.append(diagrams.without(TRUE, diagrams.at_least(rank, ranking.top, strictly=True)))
                candidates = diagrams.both(candidates, filters[-1])
        self._candidates[judged.name] = candidates
        return diagrams.both(candidates, self.accepts(judged.evaluator))

    def _candidates_of(self, name: str) -> Node:
        if name not in self._candidates:
            self._translate_sets(until=name)
        return self._candidates[name]

    def accepts(self, use: ScorerUse, cutoff: float | None = None, jointly: bool = False) -> Node:
        """Return the pairs whose score reaches a cutoff. With `jointly`, also those that do with the unit's others."""
        cutoff = use.cutoff if cutoff is None else cutoff
        low, high = use.declaration.range
        assert cutoff is not None
        if not low < cutoff <= high:
            return TRUE if cutoff <= low else FALSE
        variables = self.score_variables(use)
        variables += (Variable("score", ("jointly", variables)),) if jointly else ()
        threshold = 1 if use.declaration.binary else cutoff
        return self._diagrams.any_of(self._diagrams.at_least(variable, threshold) for variable in variables)

    def score_variables(self, use: ScorerUse) -> tuple[Variable, ...]:
        """Return the variables whose maximum is a pair's score. Two uses share one only if they must score alike."""
        if (key := (use.path, use.name, repr(use.options))) not in self._scores:
            self._scores[key] = self._find_score_variables(use)
        return self._scores[key]

    def _find_score_variables(self, use: ScorerUse) -> tuple[Variable, ...]:
        spec, declaration = self.design.spec, use.declaration
        options = {**use.options, "joint": use.reads_jointly} if "joint" in use.options else use.options
        context: list[Hashable] = [frozenset(map(self._text_of, use.domains))]
        removes_domain = options.get("remove") == "domain" and not declaration.plugin
        if "table" in use.traits:
            context.append(use.domains)
        elif removes_domain or (declaration.scope == "domain" and not use.measured):
            context += [use.domains, *map(self.domain, use.domains)]
        interacts = options.get("joint") or (declaration.scope == "candidates" and not use.measured)
        # A probe tests only its own row for membership, unless something else has chosen the candidates.
        if interacts or "membership" in use.traits or len(set(map(self._text_of, use.domains))) > 1:
            context.append(self._candidates_of(str(use.path[1])) if use.role == "evaluator" else use.path)
        if declaration.needs:
            context += [spec.domains[name].kind for name in use.domains]
        if options.get("path") or ("model" in options and not use.is_default("model")):
            context.append(relative_path(spec, spec.origin.folder(use.path)))
        if use.role == "oracle" and (oracle := spec.attributions[str(use.path[1])].oracle) and oracle.sample:
            context.append(oracle.sample)
        key = use.name, repr(options), *context
        is_relevance = declaration.family == "relevance" and use.role == "relevance"
        score = Variable("relevance" if is_relevance else "unit score" if removes_domain else "score", key)
        score = score._replace(kind="joint score") if options.get("joint") else score
        widening = [name for name, option in declaration.options.items() if option.widens and options[name]]
        narrower = (use._replace(options={**options, name: False}) for name in widening)
        return score, *(variable for other in narrower for variable in self.score_variables(other))

    def relevance_variables(self, judged: JudgedSet, ranking: RankingStage) -> tuple[Variable, ...]:
        if use := ranking.scorers.get(ranking.function):
            return self.score_variables(use)
        return (Variable("relevance", (ranking.function, *map(self.domain, judged.facts.domains))),)

    def _relevance_reaches(self, judged: JudgedSet, ranking: RankingStage, minimum: float) -> Node:
        if use := ranking.scorers.get(ranking.function):
            return self.accepts(use, minimum)
        (variable,) = self.relevance_variables(judged, ranking)
        return self._diagrams.at_least(variable, minimum) if minimum > 0 else TRUE

    def relevant(self, expr: Expr, minimum: float) -> Node:
        """Return a diagram that, within the set, is met by the pairs whose relevance φ is at least `minimum`."""
        if expr.kind == "or":
            return self._diagrams.choose(self.pairs(expr.args[0]), *(self.relevant(arg, minimum) for arg in expr.args))
        if expr.kind != "name":
            return self.relevant(expr.args[0], minimum)
        if self._newer and expr.text in self._newer.design.sets:
            return self._newer.relevant(expr, minimum)
        definition = self.design.sets[expr.text]
        if isinstance(definition, CombinedSet):
            return self.relevant(definition.expression, minimum)
        if definition.rankings:
            return self._relevance_reaches(definition, definition.rankings[-1], minimum)
        return TRUE if isinstance(definition.scope, str) else self.relevant(definition.scope, minimum)

    def _harm(self, is_slight: bool, missed_by: set[str]) -> Node:
        """Return the pairs that show all of the harm's `has`, in a unit where no pair shows all of its `lacks`.

        Evaluators and oracles are taken to be right about a clear case, and a relevance filter to keep its source.
        A unit that a control contains too is a common phrase, and no harm.
        """
        diagrams, harm = self._diagrams, self.design.use_case.harm
        assert harm
        self._translate_sets()
        has, lacks = harm.get("has", ()), harm.get("lacks", ())
        shown = []
        for kind in has:
            for use in self._judges_of(kind):
                if use.role == "evaluator" and use.path[1] in missed_by:
                    continue
                shown.append(self.accepts(use, clear_scores(use, is_slight)[1]))
            if domains := self.domains_for(kind):
                shown.append(diagrams.any_of(map(self.domain, domains)))
        shown += [kept for name in sorted(self.harm_searches - missed_by) for kept in self._filters.get(name, ())]
        hinted = [
            diagrams.any_of(self.accepts(use, clear_scores(use, is_slight)[0], use.role == "oracle") for use in judges)
            for kind in lacks
            if (judges := list(self._judges_of(kind))) or kind == "supports"
        ]
        excuses = [diagrams.all_of(hinted)] if hinted else []
        for judged in self.controls:
            is_copy = self.accepts(judged.evaluator, clear_scores(judged.evaluator)[1])
            excuses.append(diagrams.both(self.domain(judged.facts.domains[0]), is_copy))
        return self._unless(diagrams.all_of(shown), diagrams.any_of(excuses))

    @cached_property
    def controls(self) -> list[JudgedSet]:
        """The sets that look for a copied unit in external files, which are neither the records nor audited."""
        spec, harm = self.design.spec, self.design.use_case.harm
        if not (harm and "exact_match" in harm.get("has", ())):
            return []
        audited = [("records",), *(("domains", name) for name in self.domains_for("exact_match"))]
        return [
            judged
            for judged in self.design.judged
            if "exact_match" in judged.evaluator.traits and isinstance(judged.scope, str)
            if spec.domains[judged.scope].kind == "external" and spec.domains[judged.scope].path
            if not any(may_share_files(spec, ("domains", judged.scope), other) for other in audited)
        ]

    @cached_property
    def harm_searches(self) -> set[str]:
        """The sets whose relevance filters are assumed to keep a harmful source."""
        kinds = set(self.design.use_case.harm.get("has", ())) if self.design.use_case.harm else set()
        return {name for judged in self.design.judged if judged.evaluator.traits & kinds for name in judged.facts.reads}

    def _judges_of(self, kind: str) -> Iterator[ScorerUse]:
        """Yield the scorers that test for one kind of relation. A citation only claims support, so it tests nothing."""
        for use in self.design.scorers:
            definition = self.design.sets.get(str(use.path[1]))
            if definition and "cited" not in use.traits:
                # A table of labels judges whatever its set is about.
                is_labels = use.role == "oracle" and "table" in use.traits
                if kind in (definition.facts.traits if is_labels else use.traits):
                    yield use

    def domains_for(self, kind: str) -> list[str]:
        """Return the domains that a harmful source may be in. The others are controls, or cannot be relied on."""
        case, domains = self.design.use_case, self.design.spec.domains
        names = [name for use in self._judges_of(kind) if use.role == "evaluator" for name in use.domains]
        if case.training:
            names = [name for name in names if domains[name].trained_on] or names
        if case.trusted:
            names = [name for name in names if domains[name].trusted] or names
        if kind == "exact_match":
            names = [name for name in names if domains[name].kind != "external"] or names
        return names
