"""Rules for `relevance`, the function φ that ranks and filters the sources before the evaluator sees them."""

from collections.abc import Iterator, Mapping
from math import inf

from attrspec.diagnostics import Level
from attrspec.rules.proofs.conditions import is_never_true
from attrspec.rules.registry import ORACLES, REQUIREMENTS, SETS, rule
from attrspec.rules.use_case import contributive_sets, requires_bound, search_everything
from attrspec.spec.design import Design, RankingStage
from attrspec.spec.origin import Violation
from attrspec.syntax.expressions import Expr

_TOLERANCE = 1e-9


@rule("exhaustive-scan", Level.WARNING, relies_on=(*SETS, ("attributions", "*", "relevance")))
def exhaustive_scan(design: Design) -> Iterator[Violation]:
    """A model scores every unit against every source of a corpus. That is slow, and false positives add up: at a false
    positive rate of 1% per pair, 240 unrelated sources appear to support nine claims in ten."""
    for judged in design.judged:
        use = judged.evaluator
        is_corpus = isinstance(judged.scope, str) and design.spec.domains[judged.scope].path
        is_costly = use.declaration.cost in ("model", "intervention") and use.options.get("remove") != "domain"
        # Such a scorer runs the model once for each source, however many units there are.
        is_costly = is_costly and "membership" not in use.traits
        if is_corpus and is_costly and not judged.facts.filtered and "recall" not in design.use_case.requires:
            function = "influence" if use.declaration.needs and design.trained_on(judged.facts) else "bm25"
            why = "each source costs a run of the model" if use.declaration.needs else "false matches add up"
            message = f"`{use.name}` scores every unit against all of `{judged.scope}`\nit is slow, and {why}"
            yield Violation(use.path, message, f"add `relevance: {{function: {function}, top: 5}}`")


@rule("lossy-filter", Level.ERROR, relies_on=SETS + REQUIREMENTS + ORACLES, opt_in=True)
def lossy_filter(design: Design) -> Iterator[Violation]:
    """The use case needs high recall, but a contributive set is filtered by word overlap, in its relevance function or
    through another set. No requirement bounds its recall against an oracle that is not lexical."""
    sets = {expr: design.facts[expr] for expr in contributive_sets(design) if design.facts[expr].word_filter}
    handled_filters = {
        facts.word_filter
        for set_expr, facts in sets.items()
        if requires_bound(design, set_expr, "recall")
        and not (facts.oracle and "lexical" in facts.oracle.declaration.traits)
    }
    for set_expr, facts in sets.items():
        if facts.word_filter and facts.word_filter not in handled_filters:
            handled_filters.add(facts.word_filter)
            message = (
                f"`{set_expr}` is filtered by word overlap, and nothing measures the recall that this loses\n"
                f"{design.use_case.title} must not miss a source that influenced an output without sharing its words"
            )
            help = f"filter by `influence`, or require `recall({set_expr}) >= 0.95` against a contributive oracle"
            if "empty" in design.use_case.requires:
                help = search_everything(design, set_expr)
            yield Violation(facts.word_filter, message, help)


@rule("approximate-search", Level.WARNING, relies_on=SETS + REQUIREMENTS + ORACLES)
def approximate_search(design: Design) -> Iterator[Violation]:
    """A set is filtered by an `approximate` search, which may miss any source. No requirement bounds the recall of that
    set, or of a set that is derived from it."""
    recalled = {measure.set for measure, _ in design.measures if measure.set and measure.property == "recall"}
    bounded = [design.facts[set_expr] for set_expr in recalled if requires_bound(design, set_expr, "recall")]
    for judged in design.judged:
        filters = (use for ranking in judged.rankings if ranking.narrows for use in ranking.scorers.values())
        for use in filters:
            if use.options.get("approximate") and not any(judged.name in facts.reads for facts in bounded):
                message = f"`{judged.name}` is searched approximately\nnothing measures how many sources this misses"
                help = f"require `recall({judged.name}) >= 0.95` against an oracle, or remove `approximate`"
                if requires_bound(design, Expr("name", judged.name), "empty"):
                    help = "remove `approximate`, because a set that must be empty has no recall to measure"
                yield Violation(use.path, message, help)


@rule("joint-relevance", Level.ERROR, waivable=False)
def joint_relevance(design: Design) -> Iterator[Violation]:
    """A relevance function uses `joint`, which makes a source's score depend on the other candidates. A relevance score
    must not depend on them."""
    for use in design.scorers:
        if use.role == "relevance" and use.options.get("joint"):
            message = f"`{use.name}` has `joint` in a relevance function\nrelevance must not depend on other candidates"
            yield Violation(use.path, message, "move `joint` to the evaluator")


@rule("relevance-range", Level.ERROR)
def relevance_range(design: Design) -> Iterator[Violation]:
    """A relevance function can leave the range [0, 1], or its `min` is a value that it cannot reach. A field may
    contain any number, so clamp it with `min()` and `max()`."""
    for ranking in design.rankings:
        path = (*ranking.path, "function")
        low, high = value_range(ranking.function, ranking) if design.intact(path) else (0, 1)
        if low < -_TOLERANCE or high > 1 + _TOLERANCE:
            fields = [node for node in ranking.function.walk() if node.kind == "field" and inf in (-low, high)]
            date_fields = {use.options.get("date") for use in ranking.scorers.values()}
            unbounded = next((node for node in fields if str(node) not in date_fields), ranking.function)
            message = f"this relevance function ranges from {low:g} to {high:g}\nrelevance must lie between 0 and 1"
            yield Violation(path, message, f"rescale it, or clamp it: `min(1, max(0, {unbounded}))`")
        elif ranking.min is not None and not 0 <= ranking.min <= high + _TOLERANCE:
            message = f"`min` is {ranking.min:g}, but the relevance function ranges from {low:g} to {high:g}"
            help = f"use a value from 0 to {high:g}" if high else "correct the function, which is always 0"
            yield Violation((*ranking.path, "min"), message, help)


def value_range(
    expr: Expr, ranking: RankingStage, scores: Mapping[Expr, float | tuple[float, float]] = {}
) -> tuple[float, float]:
    """Bound the expression's value by interval arithmetic. `scores` has the known value or range of some scorers."""
    if expr in scores:
        return known if isinstance(known := scores[expr], tuple) else (known, known)
    if expr.number is not None:
        return expr.number, expr.number
    if expr in ranking.scorers:
        low, high = ranking.scorers[expr].declaration.range
        return low, high
    if expr.kind == "field":
        return -inf, inf
    operator = expr.text if expr.kind == "call" else expr.kind
    if operator not in ("+", "-", "*", "/", "sign", "if", "min", "max"):
        return 0, int(not is_never_true(expr))  # A condition is 0 or 1.
    lows, highs = zip(*(value_range(arg, ranking, scores) for arg in expr.args), strict=True)
    match operator:
        case "+":
            return lows[0] + lows[1], highs[0] + highs[1]
        case "-":
            return lows[0] - highs[1], highs[0] - lows[1]
        case "sign":
            return (-highs[0], -lows[0]) if expr.text == "-" else (lows[0], highs[0])
        case "if":
            is_never = lows[1] == highs[1] == 0
            return (lows[2], highs[2]) if is_never else (min(lows[0], lows[2]), max(highs[0], highs[2]))
        case "min":
            return min(lows), min(highs)
        case "max":
            return max(lows), max(highs)
        case "/" if lows[1] <= 0 <= highs[1]:
            return -inf, inf
    factors = (1 / lows[1], 1 / highs[1]) if operator == "/" else (lows[1], highs[1])
    # Values are finite, so 0 · ∞ counts as 0.
    products = [a * b if a and b else 0 for a in (lows[0], highs[0]) for b in factors]
    return min(products), max(products)
