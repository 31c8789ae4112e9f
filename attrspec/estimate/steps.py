"""A dry run's counts, stage by stage."""

from collections.abc import Hashable, Iterable, Iterator
from typing import Literal, NamedTuple

from attrspec.engine.plan import Combine, Evaluate, Gather, Rank, Within
from attrspec.estimate.dry_run import DryRun
from attrspec.estimate.meter import Work
from attrspec.spec.design import Ranking, ScorerUse
from attrspec.syntax.expressions import Expr


class Step(NamedTuple):
    kind: Literal["outputs", "claims", "gather", "within", "combine", "rank", "judge", "oracle", "reruns"]
    set: str | None
    """None for a step of the whole run."""
    what: str
    """The domain, expression or scorer, as the spec has it."""
    reads: tuple[str, ...]
    """The domain or the sets that it starts from."""
    pairs: int | None
    """Those that it gives. For an oracle, those that a model is asked about."""
    exact: bool
    """Whether `pairs` depends on nothing that was guessed."""
    work: Work


def steps_of(run: DryRun) -> Iterator[Step]:
    design, accounts = run.plan.design, run.jobs.accounts
    guessed = {own.use.path for own in run.stand_ins if own.guessed}
    exact, doubtful = True, set[str]()

    def work(accounted: Iterable[Hashable]) -> Work:
        return sum((accounts[key] for key in set(accounted)), Work())

    if accounts["outputs"] != Work():
        yield Step("outputs", None, "the model writes", (), None, True, accounts["outputs"])
    if run.decontextualizer:
        yield Step("claims", None, "a model rewords", (), None, True, accounts["claims"])
    known_units = not (accounts["outputs"].calls or accounts["claims"].calls)
    for stage in run.plan.stages:
        match stage:
            case Gather(name, domain):
                exact = known_units
                yield Step("gather", name, domain, (domain,), run.gathered[domain], exact, Work())
            case Within(name, expression) | Combine(name, expression):
                reads, within = _names(expression), isinstance(stage, Within)
                exact = known_units and doubtful.isdisjoint(reads)
                pairs = run.within[name] if within else run.kept[name]
                yield Step("within" if within else "combine", name, str(expression), reads, pairs, exact, Work())
            case Rank(name, ranking):
                paths = [use.path for use in ranking.scorers.values()]
                # The top k are k, whichever they are.
                counted = exact and (guessed.isdisjoint(paths) or not ranking.min)
                yield Step("rank", name, _ranking(ranking), (), run.ranked[ranking.path], counted, work(paths))
                exact = exact and guessed.isdisjoint(paths)
            case Evaluate(name, use):
                exact = exact and use.path not in guessed
                yield Step("judge", name, _scorer(use), (), run.kept[name], exact, work([use.path]))
        doubtful |= set() if exact else {stage.set}
    for use in run.plan.oracles:
        name, asked = str(use.path[1]), next((own.pairs for own in run.stand_ins if own.use.path == use.path), None)
        sure = name not in doubtful and use.path not in guessed
        yield Step("oracle", name, _scorer(use), (), asked, sure, work([use.path]))
    if unstable := run.plan.sets_with("instability", "share_instability"):
        reads = tuple(name for name in design.sets if any(name in _names(expr) for expr in unstable))
        yield Step("reruns", None, ", ".join(map(str, unstable)), reads, None, True, accounts["reruns"])


def _names(expr: Expr) -> tuple[str, ...]:
    return tuple(dict.fromkeys(node.text for node in expr.walk() if node.kind == "name"))


def _ranking(ranking: Ranking) -> str:
    return (
        str(ranking.function) + f", min {ranking.min}" * bool(ranking.min) + f", top {ranking.top}" * bool(ranking.top)
    )


def _scorer(use: ScorerUse) -> str:
    method = use.options.get("method", "leave_out")
    return f"{use.name}{f' by {method}' * (method != 'leave_out')} at {use.cutoff:.3g}"
