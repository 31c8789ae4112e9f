"""What of a plan can be done for a live request."""

from attrspec.engine.plan import Plan
from attrspec.errors import RunError
from attrspec.spec.design import Measure, ScorerUse


def live_plan(plan: Plan) -> Plan:
    """It measures no more than it takes to have each oracle mark its set's pairs. Raises RunError if it retrains."""
    design = plan.design
    for use in (own for own in plan.retrainers if own.role != "oracle"):
        message = f"`{use.name}` trains the model again without each source, and would do so for every request"
        help = "use `attrspec run` for this spec, or serve one with `influence`, which is fitted once"
        raise RunError(design.spec.origin.place(use.path), message, help)

    def is_asked(use: ScorerUse | None) -> bool:
        """A table is about other records, and a sample is drawn from a whole run."""
        if use is None or "table" in use.traits or use in plan.retrainers:
            return False
        written = design.spec.attributions[str(use.path[1])].oracle
        return bool(written and written.sample is None)

    audited = plan.sets_with("precision", "recall", "valid_coverage")
    return plan._replace(
        measures=tuple(Measure("precision", expr) for expr in audited if is_asked(design.facts[expr].oracle))
    )


def live_scorers(plan: Plan) -> list[ScorerUse]:
    return [*(use for use in plan.design.scorers if use.role != "oracle"), *plan.oracles]


def reads_ids(plan: Plan) -> bool:
    """Whether a score depends on a record's id, so that two requests cannot share a run."""
    return any("table" in use.traits for use in live_scorers(plan))
