"""Findings about which training data caused the outputs: authors' shares, and suspect sources."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator

from attrspec.engine.results import Entry
from attrspec.evaluation.shares import Credits, add_credits
from attrspec.findings.base import Finding, FinishedRun, run_finding, span_finding
from attrspec.rules.use_case import sets_for_need
from attrspec.syntax.expressions import Expr

_RECORDS_PER_SHARE = 5
_LARGE_NUMBERS = ((1e12, " trillion"), (1e9, " billion"), (1e6, " million"), (1, ""))


def author_shares(run: FinishedRun) -> Iterator[Finding]:
    """Yield, for each contributive set, a summary and then each source's share of the credit."""
    for name in run.final_sets("contributive"):
        credits: Credits = {}
        contributions: dict[tuple[str, str], list[tuple[float, str, float]]] = defaultdict(list)
        total_weight = unexplained_weight = 0.0
        for record in run.store:
            earned: Credits = {}
            add_credits(earned, Expr("name", name), record)
            for key, credit in earned.items():
                credits[key] = credits.get(key, 0) + credit
                if credit:
                    candidates = [*contributions[key], (credit, record.id, record.weight)]
                    contributions[key] = heapq.nlargest(_RECORDS_PER_SHARE, candidates)
            for unit in record.units:
                total_weight += record.weight
                unexplained_weight += 0 if unit.sets[name] else record.weight
        total = sum(credits.values())
        if (reason := run.untested_reason()) or not total_weight:
            text = f"The shares are not complete: {reason or 'no record has a weight'}."
            yield run_finding("untested", text, set=name)
        else:
            unexplained = unexplained_weight / total_weight
            text = "Every statement was traced to a source."
            if unexplained:
                text = f"{unexplained:.1%} of the statements, by weight, were traced to no source."
            if total:
                _, largest = max(credits, key=credits.__getitem__)
                text = f"{largest} has the largest share. {text}"
            yield run_finding("credited" if total else "unexplained", text, set=name, unexplained=unexplained)
        for (domain, source), credit in sorted(credits.items(), key=lambda item: (-item[1], item[0])) if total else ():
            verdict, share = "credited" if credit else "no credit", credit / total
            text = f"{source} has {share:.1%} of the credit."
            top_records = [
                {"record": id, "weight": weight, "score": part / weight, "credit": part}
                for part, id, weight in contributions[domain, source]
            ]
            yield run_finding(
                verdict, text, set=name, source=source, share=share, credit=credit, top_records=top_records
            )


def suspect_sources(run: FinishedRun) -> Iterator[Finding]:
    """Yield a summary, the sources that caused a unit, and then each unit's suspects.

    A suspect both states a unit and caused it. Every corroborative set counts, even one that only screens for another.
    """
    design, causing = run.design, run.final_sets("contributive")
    stating = [judged.name for judged in sets_for_need(design, "corroborative")]
    is_relative = any(judged.name in causing and "relative" in judged.evaluator.traits for judged in design.judged)
    causes: dict[tuple[bool, str], list[Entry]] = defaultdict(list)  # By whether it states the unit, and by source.
    spans, tested = [], set[str]()
    for unit in run.store.units:
        tested.update(entry.source for name in causing for entry in unit.scored[name])
        stated_by = unit.sources(stating)
        caused_by = {entry.source: entry for name in causing for entry in unit.sets[name]}
        for source, entry in caused_by.items():
            causes[source in stated_by, source].append(entry)
        suspects = [source for source in caused_by if source in stated_by]
        verdict = "traced to a suspect" if suspects else "untested" if unit.untested else "no suspect"
        spans.append(span_finding(unit, verdict, suspects=suspects, stated_by=stated_by, caused_by=list(caused_by)))
    effects = {key: sum(entry.score for entry in entries) for key, entries in causes.items()}
    ranked = sorted(causes, key=lambda key: (not key[0], -effects[key], key[1]))

    how_many = "" if is_relative else f" {len(tested)} {'row was' if len(tested) == 1 else 'rows were'} tested."
    if suspects := [source for is_suspect, source in ranked if is_suspect]:
        caused_it = "is among the most influential on it" if is_relative else "caused it"
        text = f"The source {suspects[0]} both contains a statement and {caused_it}"
        if more := len(suspects) - 1:
            text += f", as {'do' if more > 1 else 'does'} {more} more"
        yield run_finding("suspect", f"{text}.{how_many}")
    elif reason := run.untested_reason():
        yield run_finding("untested", f"No suspect was found, but {reason}.")
    elif is_relative:
        yield run_finding("ranked only", "None of the most influential sources contains its statement.")
    elif ranked:
        yield run_finding("caused only", f"Some sources caused a statement, and none of them contains it.{how_many}")
    else:
        among = " that the spec lets through" if any(design.sets[name].facts.filtered for name in causing) else ""
        text = f"No source{among} caused a statement.{how_many}"
        yield run.absence("not in your data", text, "No suspect was found, but")

    in_nats = all(judged.evaluator.name == "counterfactual_loss" for judged in design.judged if judged.name in causing)
    along = " and the rest of its domain" if run.removes(causing, "domain") else ""
    along = " and all other candidates" if run.removes(causing, "candidates") else along
    for is_suspect, source in ranked:
        entries, effect = causes[is_suspect, source], effects[is_suspect, source]
        basis = min(entry.basis or "estimated" for entry in entries)
        statements = "1 statement" if len(entries) == 1 else f"{len(entries)} statements"
        if in_nats:
            verb = "is" if len(entries) == 1 else "together are"
            text = f"{statements} {verb} {likelihood_ratio(effect)} without the source {source}{along} ({basis})."
        else:
            subject = f"{source} has a relative influence" if is_relative else f"Removing {source}{along} has an effect"
            text = f"{subject} of {effect:.3g} ({basis}), on {statements}."
        verdict = "suspect" if is_suspect else "caused only"
        yield run_finding(verdict, text, source=source, effect=effect, basis=basis, units=len(entries))
    yield from spans


def likelihood_ratio(nats: float) -> str:
    """Say what an increase in loss does to a text's probability, which it divides by exp(nats).

    >>> likelihood_ratio(3.61), likelihood_ratio(-0.4), likelihood_ratio(0.01)
    ('37 times less likely', '1.5 times more likely', 'about as likely')
    >>> likelihood_ratio(9), likelihood_ratio(15), likelihood_ratio(900)
    ('8,100 times less likely', '3.3 million times less likely', 'over 10^390 times less likely')
    """
    direction, digits = "less" if nats > 0 else "more", abs(nats) / math.log(10)
    if digits >= 15:
        return f"over 10^{math.floor(digits)} times {direction} likely"
    ratio = float(f"{10**digits:.2g}")
    size, name = next((size, name) for size, name in _LARGE_NUMBERS if ratio >= size)
    return "about as likely" if ratio == 1 else f"{ratio / size:,g}{name} times {direction} likely"


def ranked_only(run: FinishedRun) -> Iterator[Finding]:
    """Yield a warning for each set whose evaluator, such as `influence`, gives only relative scores.

    A set needs none if a retraining without all of its sources measures how much they matter.
    """
    retrained = (judged for judged in run.design.judged if judged.evaluator.options.get("remove") == "candidates")
    confirmed = {str(judged.scope) for judged in retrained if not (judged.rankings or isinstance(judged.scope, str))}
    for judged in run.design.judged:
        if "relative" not in judged.evaluator.traits or judged.name in confirmed:
            continue
        text = (
            f"`{judged.name}` ranks sources by {judged.evaluator.name}. "
            "It cannot say how much they matter, or that none does."
        )
        best_entries = (entry for unit in run.store.units for entry in unit.scored[judged.name][:1])
        losses = {}
        if with_losses := [entry.details for entry in best_entries if "base_loss" in entry.details]:
            losses = {key: sum(row[key] for row in with_losses) / len(with_losses) for key in ("loss", "base_loss")}
            text += " A unit's mean loss is {loss:.3g} nats, and {base_loss:.3g} in the base model.".format(**losses)
        yield run_finding("ranked only", text, set=judged.name, **losses)
