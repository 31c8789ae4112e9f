"""What the training data accounts for: authors' shares, suspect sources, and whether erased rows still show."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from attrspec.engine.results import Entry
from attrspec.evaluation.shares import Credits, add_credits
from attrspec.findings.reading import Finding, Run, about, of_run
from attrspec.rules.fit import providers
from attrspec.syntax.expressions import Expr

_ERASURE_EVIDENCE = ("effect", "effect_with_rows", "noise", "effect_relearned", "noise_relearned")


def _doubt(run: Run) -> str:
    """Why the absence of a source shows nothing, if it does not."""
    doubts, scored = Counter[str](), False
    for unit in run.units:
        doubts.update(list(unit.untested.values())[:1])
        scored = scored or any(unit.scored.values()) or any(unit.zeros.values())
    if doubts:
        return f"{doubts.total()} of {len(run.units)} units were not tested: {next(iter(doubts))}"
    return "" if scored else "no pair was scored"


def _removes_domain(run: Run, names: Sequence[str]) -> bool:
    return any(own.name in names and own.evaluator.options.get("remove") == "domain" for own in run.design.judged)


def author_shares(run: Run) -> Iterator[Finding]:
    for name in run.final("contributive"):
        credit: Credits = {}
        whole = sourceless = 0.0
        for outcome in run.outcomes:
            add_credits(credit, Expr("name", name), [outcome])
            whole += outcome.unit.record.weight
            sourceless += outcome.unit.record.weight * (not outcome.sets[name])
        total, unexplained = sum(credit.values()), sourceless / whole if whole else None
        if (doubt := _doubt(run)) or unexplained is None:
            yield of_run("untested", f"The shares are not complete: {doubt or 'no record has a weight'}.", set=name)
        else:
            first = f"{max(credit, key=credit.__getitem__)[1]} has the largest share. " if total else ""
            text = f"{first}No source explains {unexplained:.1%} of the units, by weight."
            yield of_run("credited" if total else "unexplained", text, set=name, unexplained=unexplained)
        for (_, source), own in sorted(credit.items(), key=lambda item: (-item[1], item[0])) if total else ():
            text = f"{source} has {own / total:.1%} of the credit."
            yield of_run(
                "credited" if own else "no credit", text, set=name, source=source, share=own / total, credit=own
            )


def suspect_sources(run: Run) -> Iterator[Finding]:
    """A suspect states a unit and caused it. Each set counts, whichever of them screens for the other."""
    stating, causing = [own.name for own in providers(run.design, "corroborative")], run.final("contributive")
    relative = any(own.name in causing and "relative" in own.evaluator.traits for own in run.design.judged)
    caused_it = "is among the most influential on it" if relative else "caused it"
    found: dict[tuple[bool, str], list[Entry]] = defaultdict(list)
    spans = []
    for unit in run.units:
        stated, caused = unit.sources(stating), {own.source: own for name in causing for own in unit.sets[name]}
        for source, entry in caused.items():
            found[source in stated, source].append(entry)
        suspects = [source for source in caused if source in stated]
        verdict = "traced to a suspect" if suspects else "untested" if unit.untested else "no suspect"
        spans.append(about(unit, verdict, suspects=suspects, stated_by=stated, caused_by=list(caused)))
    ranked = sorted(found, key=lambda key: (not key[0], -sum(own.score for own in found[key]), key[1]))
    if count := sum(states for states, _ in ranked):
        more = f", as {'do' if count > 2 else 'does'} {count - 1} more" * (count > 1)
        yield of_run("suspect", f"The source {ranked[0][1]} both states a unit and {caused_it}{more}.")
    elif doubt := _doubt(run):
        yield of_run("untested", f"No suspect was found, but {doubt}.")
    elif relative:
        yield of_run("ranked only", "None of the most influential sources states its unit.")
    elif ranked:
        yield of_run("caused only", "Some sources caused a unit, and none of them states it.")
    else:
        among = " that the spec lets through" * any(run.design.sets[name].facts.filtered for name in causing)
        yield of_run("not in your data", f"No source{among} caused a unit.")
    company = " with its whole domain" * _removes_domain(run, causing)
    for states, source in ranked:
        entries = found[states, source]
        effect, basis = sum(own.score for own in entries), min(own.basis or "estimated" for own in entries)
        what = f"{source} has a relative influence" if relative else f"Removing {source}{company} has an effect"
        text = f"{what} of {effect:.3g} ({basis}), on {len(entries)} of the units."
        yield of_run(
            "suspect" if states else "caused only", text, source=source, effect=effect, basis=basis, units=len(entries)
        )
    yield from spans


def erasure_verdict(run: Run) -> Iterator[Finding]:
    names, spans = run.final("contributive"), []
    for unit in run.units:
        entries = [entry for name in names for entry in unit.scored[name] if "effect" in entry.details]
        strongest = max(entries, key=lambda entry: (entry.score, entry.details["effect"]), default=None)
        evidence = (
            {key: strongest.details[key] for key in _ERASURE_EVIDENCE if key in strongest.details} if strongest else {}
        )
        verdict = "not erased" if unit.sources(names) else "untested" if unit.untested or not entries else "erased"
        spans.append(about(unit, verdict, remaining=unit.sources(names), **evidence))
    verdicts = [span["verdict"] for span in spans]
    if count := verdicts.count("not erased"):
        text = f"The model knows {count} of {len(spans)} probes better than clean retrainings do."
        if any(span["verdict"] == "not erased" and span["effect"] <= span["noise"] for span in spans):
            text += " Some are only hidden: they come back after a short training on the retained rows."
        together = " Each effect is that of all the erased rows together, and not of one." * _removes_domain(run, names)
        yield of_run("not erased", text + together)
    elif "untested" in verdicts or not spans:
        yield of_run("untested", f"Erasure is not shown: {_doubt(run) or 'a probe has no candidate'}.")
    else:
        text = (
            f"On all {len(spans)} probes the model is like clean retrainings, also after a short training on the "
            "retained rows. A model that is trained with the erased rows is not."
        )
        yield of_run("erased", text)
    yield from spans
