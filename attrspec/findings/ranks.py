"""What a set that `influence` judges can and cannot show."""

from collections.abc import Iterator

from attrspec.findings.reading import Finding, Run, of_run


def ranked_only(run: Run) -> Iterator[Finding]:
    for found in (own for own in run.design.judged if "relative" in own.evaluator.traits):
        text = (
            f"`{found.name}` ranks sources by {found.evaluator.name}. "
            "It cannot say how much they matter, or that none does."
        )
        known = [own.details for unit in run.units for own in unit.scored[found.name][:1] if "base_loss" in own.details]
        losses = {key: sum(own[key] for own in known) / len(known) for key in ("loss", "base_loss") if known}
        if losses:
            text += " A unit's mean loss is {loss:.3g} nats, and {base_loss:.3g} in the base model.".format(**losses)
        yield of_run("ranked only", text, set=found.name, **losses)
