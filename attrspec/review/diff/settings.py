"""Judges a difference outside the sets and the requirements."""

from attrspec.diagnostics import listed
from attrspec.review.diff.changes import Judgement, neutral, stronger, weaker
from attrspec.review.diff.containment import condition_implies
from attrspec.review.diff.demands import Demands
from attrspec.review.diff.movement import ANY, GAINS, LOSES, Move, judged
from attrspec.review.diff.outline import Difference
from attrspec.review.diff.sets import option_rigour
from attrspec.rules.fit import providers
from attrspec.spec.design import Design, JudgedSet
from attrspec.spec.use_cases import UseCase

_SIZES = ("count", "coverage")
_SUBJECTS = {"records": "other records", "units": "other units", "model": "another model, or other outputs of it"}


def judge_setting(difference: Difference, demands: Demands) -> Judgement:
    path, old, new = difference
    match path:
        case ("name" | "description",):
            return neutral("it is for the reader")
        case ("waive", rule):
            if old and new:
                return neutral("the waiver has another reason")
            return weaker(f"`{rule}` no longer stops this design") if new else stronger(f"`{rule}` is enforced again")
        case ("domains", _):
            return neutral("a domain counts only through what reads it")
        case ("domains", str(name), "trusted"):
            return _trust(demands.old, name, new)
        case ("domains", str(name), *_):
            return _domain(name, difference, demands)
        case ("units", _) if judgement := _more_units(difference, demands):
            return judgement
        case ("model" | "units", *_) if judgement := option_rigour(difference):
            return judgement
    return _other_subject(demands, _SUBJECTS.get(str(path[0]), "another design"))


def _other_subject(demands: Demands, subject: str) -> Judgement:
    if demands.all or demands.old.requirements:
        return weaker(f"a pass is now about {subject}, and says nothing of the old")
    return neutral("nothing is required")


def _trust(old: Design, name: str, trusted: bool) -> Judgement:
    if not trusted:
        return weaker("nobody vouches for its sources any more")
    needed = [providers(old, need) for need in old.use_case.needs] if old.use_case.trusted else []
    for sets in needed:
        if any(name in own.facts.domains for own in sets) and any(old.trusted(own.facts) for own in sets):
            return weaker("its sources are now taken for true, beside those that were")
    return stronger("its sources are vouched for")


def _domain(name: str, difference: Difference, demands: Demands) -> Judgement:
    (_, _, key, *_), old, new = difference
    design, spec = demands.old, demands.old.spec
    if spec.model and spec.model.training and spec.model.training.data == name:
        return _other_subject(demands, "a model that is trained on other data")
    # The erased rows are also the probes, and are judged as the domain of their set.
    is_erased = design.use_case.erases and any(name in own.facts.domains for own in design.judged)
    if spec.records and spec.records.from_ == name and not is_erased:
        return _other_subject(demands, _SUBJECTS["records"])
    # A record's own sources are all in the prompt, whatever is left as candidates.
    if (
        spec.model
        and spec.domains[name].kind == "context"
        and (spec.domains[name].path or key not in ("where", "as_of"))
    ):
        return _other_subject(demands, "a model that is shown another context")
    move = ANY
    if key == "as_of" and None in (old, new):
        if new is None and (design.use_case.trusted or "future-evidence" in design.use_case.rules):
            return weaker("a later source may now decide an earlier claim")
        if "future-evidence" in design.use_case.rules:
            return stronger("no later source can decide an earlier claim")
        move = LOSES if new else GAINS
    elif key == "where":
        gains = bool(old) and not (new and condition_implies(new.form, old.form))
        move = Move(gains, loses=bool(new) and not (old and condition_implies(old.form, new.form)))
        if not move.shifts:
            return neutral("the two conditions admit the same sources")
    moves = {found.name: _candidates(move, found) for found in design.judged if found.scope == name}
    moves |= {str(use.path[1]): ANY for use in design.scorers if use.options.get("control") == name}
    return demands.judge(moves)


def _candidates(move: Move, found: JudgedSet) -> Move:
    """A φ that reads the whole domain, as BM25 does, changes with it."""
    whole = [own for own in found.rankings if any(use.declaration.scope == "domain" for use in own.scorers.values())]
    relative = found.evaluator.declaration.scope == "domain" and found.evaluator.declaration.family == "contributive"
    if relative or any(ranking.narrows for ranking in whole):
        move = ANY
    return judged(move, found, found.rankings) | Move(reranks=bool(whole))


def _more_units(difference: Difference, demands: Demands) -> Judgement | None:
    """None unless the new units hold all that the old ones did, and no bound is helped by their number."""
    (_, key), old, new = difference
    matching = all(
        {"exact_match", "measured"} <= own.evaluator.traits and not own.rankings for own in demands.old.judged
    )
    strides = {design.spec.units.window_stride for design in (demands.old, demands.new)}
    if key == "skip" and not new:
        # Further units add to a count, and thin a share out.
        helped = [own for own in demands.all if own.floor == (own.property == "count") and own.property in _SIZES]
        return None if any(own.text for own in helped) else stronger("text that is no claim has to pass too")
    if not (old and new and key in ("size", "stride") and new < old):
        return None
    finer = old % new == 0 if key == "stride" else matching and strides == {1} and not demands.old.joins
    if finer and demands.all and all(own.property == "count" and not own.floor for own in demands.all):
        return stronger("whatever the old windows found, the new ones find too")
    return None


def judge_use_case(old: UseCase, new: UseCase) -> Judgement:
    before, after = _asks(old), _asks(new)
    if lost := [own for own in before if own not in after]:
        return weaker(f"the spec is no longer held to {listed(lost)}")
    if gained := [own for own in after if own not in before]:
        return stronger(f"the spec is now also held to {listed(gained)}")
    if old.finding != new.finding:
        return neutral(f"it asks the same of the spec, and its finding is `{new.finding}`")
    return neutral("it asks the same of the spec")


def _asks(case: UseCase) -> list[str]:
    """Its `defaults` and `skips` show in the keys that they fill."""
    flags = {"training": case.training, "trusted": case.trusted, "joined": case.joined, "erasure": case.erases}
    return [
        *(f"needs: {need}" for need in case.needs),
        *(f"requires: {demand}" for demand in case.requires),
        *(flag for flag, holds in flags.items() if holds),
        *case.rules,
    ]
