"""Judges a difference in a set."""

import re
from collections.abc import Sequence
from typing import Any

from attrspec.review.diff.changes import Judgement, Mark, neutral, stronger, weaker
from attrspec.review.diff.containment import Within
from attrspec.review.diff.demands import Demands, SetBound
from attrspec.review.diff.movement import ANY, GAINS, LOSES, Move, judged
from attrspec.review.diff.outline import Difference, HubName
from attrspec.spec.design import JudgedSet, Requirement, comparisons
from attrspec.spec.properties import PROPERTIES
from attrspec.syntax.expressions import Expr

_REMOVALS = ("source", "copies", "domain")
_MEASURED = "a measured score becomes an estimate, or a model's opinion"


class Sets:
    def __init__(self, demands: Demands, subset: Within, lost: Sequence[Requirement]) -> None:
        self.demands, self.old, self.new, self.subset, self.lost = demands, demands.old, demands.new, subset, lost

    def judge(self, difference: Difference) -> Judgement:
        (_, key, *rest), old, new = difference
        name = str(key)
        if not rest and old is None:
            return neutral("a set counts only through what reads it")
        if not rest and new is None:
            return self._removed(name)
        if rest[:1] == ["oracle"]:
            return self._oracle(name, difference)
        if not rest and old["oracle"] != new["oracle"] and old["oracle"]:
            return weaker("the set is defined anew, and loses its oracle")
        if rest[:1] == ["evaluator"] and (rigour := self._rigour(name, difference)):
            return rigour
        move = self._move(name, difference)
        judgement = self.demands.judge({name: move})
        if judgement.mark is Mark.NEUTRAL and rest in (["set"], ["over"]) and not move.shifts:
            return neutral("it holds the same pairs, each with the score of the leftmost set that has it")
        return judgement

    def _removed(self, name: str) -> Judgement:
        sets = (own.measure.set for line in self.lost for own in comparisons(line.condition))
        if any(name in self.old.facts[pairs].reads for pairs in sets if pairs and pairs in self.old.facts):
            return weaker("a requirement that is lost read this set")
        if any(not demand.text and demand.pairs.text == name for demand in self.demands.on(name)):
            return weaker(f"the finding of {self.old.use_case.title} was read from this set")
        return neutral("nothing that is required needs it any more")

    def _move(self, name: str, difference: Difference) -> Move:
        path, old, new = difference
        found, later = self.old.sets[name], self.new.sets[name]
        if path[2:] == ("set",):
            return self._between(old, new)
        if not (isinstance(found, JudgedSet) and isinstance(later, JudgedSet)):
            return ANY
        match path[2:]:
            case ("over",):
                return judged(self._between(old, new), found, found.rankings)
            case ("cutoff",) if found.evaluator.name == later.evaluator.name:
                return GAINS if new < old else LOSES
            case ("relevance",):
                return _stages(found, later, old, new)
            case ("relevance", int(index), "min" | "top" as key):
                wider = (new or 0) < (old or 0) if key == "min" else new is None or (old is not None and new > old)
                return judged(GAINS if wider else LOSES, found, found.rankings[index + 1 :])
            case ("relevance", int(index), "function"):
                narrows = found.rankings[index].narrows or later.rankings[index].narrows
                return judged(ANY if narrows else Move(reranks=True), found, found.rankings[index + 1 :])
            case ("evaluator", str(key)) if not found.evaluator.declaration.plugin:
                if found.evaluator.declaration.options[key].admits:
                    return GAINS if new else LOSES
                if key == "remove" or (key == "control" and new is None):
                    return GAINS | Move(rescores=True)
                if key == "control" and old is None:
                    return LOSES | Move(rescores=True)
        return ANY

    def _between(self, old: Expr, new: Expr) -> Move:
        return Move(
            gains=not self.subset(new, old), loses=not self.subset(old, new), filters=True, reranks=True, rescores=True
        )

    def _rigour(self, name: str, difference: Difference) -> Judgement | None:
        """A change in how well the evaluator measures, whichever way the set moves."""
        before, after = self.old.sets[name], self.new.sets[name]
        assert isinstance(before, JudgedSet) and isinstance(after, JudgedSet)
        if len(difference.path) == 3:
            return weaker(_MEASURED) if before.evaluator.measured and not after.evaluator.measured else None
        return None if before.evaluator.declaration.plugin else option_rigour(difference)

    def _oracle(self, name: str, difference: Difference) -> Judgement:
        path, old, new = difference
        match path[3:]:
            case () if old is None:
                return stronger("an oracle now says which pairs are right")
            case () if new is None:
                return weaker("no oracle says which pairs are right any more")
            case ("seed",):
                return neutral("it draws another sample of the same size")
            case ("sample",) if new is None or (old is not None and new > old):
                return stronger("the oracle judges more of the pairs")
            case ("sample",):
                return weaker("the oracle judges fewer of the pairs")
            case ("cutoff",) if new < old:
                return weaker("the oracle accepts pairs that it rejected")
            case ("cutoff",):
                if any(own.property == "recall" or not own.floor for own in self._judged_by(name)):
                    return weaker("the oracle accepts fewer pairs, so the set has fewer to recall")
                return stronger("the oracle rejects pairs that it accepted")
        oracle = self.old.sets[name].facts.oracle
        rigour = option_rigour(difference) if oracle and not oracle.declaration.plugin else None
        return rigour or weaker("another oracle has another idea of which pairs are right")

    def _judged_by(self, name: str) -> list[SetBound]:
        asking = (own for own in self.demands.all if PROPERTIES[own.property].oracle)
        return [own for own in asking if (oracle := self.old.facts[own.pairs].oracle) and oracle.path[1] == name]


def option_rigour(difference: Difference) -> Judgement | None:
    path, old, new = difference
    match path[-1]:
        case "method" if "leave_out" in (old, new):
            return weaker("a measured score becomes an estimate") if old == "leave_out" else stronger("it is measured")
        case "together":
            if new > old:
                return weaker("more removals share a retraining, so their effects are estimated")
            return stronger("fewer removals share a retraining")
        case "runs" | "subsets" if old and new:
            more = f"the score rests on {'more' if new > old else 'fewer'} {path[-1]}"
            return stronger(more) if new > old else weaker(f"{more}, and chance decides more of it")
        case "remove" if _REMOVALS.index(new) < _REMOVALS.index(old):
            return weaker("less leaves with a source, and what stays can hide its effect")
        case _ if isinstance(old, HubName) and isinstance(new, HubName):
            if re.fullmatch(rf"{re.escape(old)}@[0-9a-f]{{7,40}}", new):
                return stronger("the model is pinned to a commit, which is taken to be the one in use")
            if old.startswith(f"{new}@"):
                return weaker("the model is no longer pinned, so its weights can change unseen")
    return None


def _stages(found: JudgedSet, later: JudgedSet, old: list[Any], new: list[Any]) -> Move:
    """Stages were added or taken away."""
    shorter, longer, holder = (old, new, later) if len(old) < len(new) else (new, old, found)
    rest, move = list(shorter), Move(reranks=True)
    for index, stage in enumerate(longer):
        if rest[:1] == [stage]:
            rest.pop(0)
        elif holder.rankings[index].narrows:
            move |= judged(LOSES if holder is later else GAINS, found, holder.rankings[index + 1 :] if rest else ())
    return ANY._replace(filters=True) if rest else move
