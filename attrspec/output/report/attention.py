"""Decides which units need a reviewer's attention, and in what order."""

from attrspec.engine.results import Entry, UnitResult
from attrspec.findings import TONES
from attrspec.output.offenders import SIZES_WITHOUT_ORACLE
from attrspec.rules.use_case import final_sets
from attrspec.spec.design import Design, iter_comparisons

_URGENCY = {"bad": 2, "doubtful": 1}


def deciding_sets(design: Design, need: str) -> list[str]:
    """Return the sets that decide whether a source `supports` or `refutes` a unit. A citation alone decides neither."""
    return [judged.name for judged in final_sets(design, need) if "cited" not in judged.evaluator.traits]


class Corrections:
    """Reads the sets in which a table of labels corrects another set."""

    def __init__(self, design: Design) -> None:
        self.kinds = {judged.name: kind for judged in design.judged if (kind := judged.evaluator.corrections)}

    def pairs(self, unit: UnitResult, kind: str) -> list[Entry]:
        """Return the unit's pairs that the table has `accepted`, or `rejected`."""
        return [entry for name in self.kinds if self.kinds[name] == kind for entry in unit.sets[name]]

    def kept(self, unit: UnitResult, name: str) -> list[Entry]:
        """Return the unit's pairs in a set, without those that the table has rejected."""
        rejected = {entry.key for entry in self.pairs(unit, "rejected")}
        return [entry for entry in unit.sets[name] if entry.key not in rejected]


def expects_support(design: Design) -> bool:
    """Return whether a unit with no supporting source is a fault. In a search for copied text, it is the goal.

    Unless the use case names its harm, the requirements tell: one that an empty set would not meet asks for support.
    """
    harm = design.use_case.harm
    if harm:
        return "supports" in harm.get("lacks", ())
    bounds = [
        comparison
        for requirement in design.requirements
        for comparison in iter_comparisons(requirement.condition)
        if comparison.measure.property in (*SIZES_WITHOUT_ORACLE, "regressions")
        and comparison.measure.set
        and design.facts[comparison.measure.set].traits & {"supports", "cited"} == {"supports"}
    ]
    if bounds:
        return any(bound.measure.property == "regressions" or bound.is_lower_bound for bound in bounds)
    return bool(deciding_sets(design, "supports")) and design.spec.units.kind != "window"


class Attention:
    """Ranks units for review."""

    def __init__(self, design: Design) -> None:
        self._supporting = deciding_sets(design, "supports") if expects_support(design) else []
        self._refuting = deciding_sets(design, "refutes")
        self._corrections = Corrections(design)
        self._pays_sources = design.use_case.finding == "author_shares"

    def default_verdict(self, unit: UnitResult) -> str:
        """Return the verdict of a unit about which the use case has no finding."""
        if unit.untested:
            return "untested"
        is_supported = bool(self._supporting) and not self._lacks_support(unit)
        if any(unit.sets[name] for name in self._refuting):
            return "disputed" if is_supported else "refuted"
        if self._supporting:
            return "supported" if is_supported else "unsupported"
        return "with a source" if any(unit.sets.values()) else "unexplained" if self._pays_sources else "no source"

    def urgency(self, unit: UnitResult, verdict: str, is_offender: bool) -> float:
        """Return 0 for a unit that needs no attention, and otherwise a number that is higher the more doubtful it is.

        Bad verdicts come before doubtful ones. Among each, contradicted units come first, and then those with the
        lowest score for support. Where having a source is the fault, the highest score comes first.
        """
        lacks_support = self._lacks_support(unit)
        level = _URGENCY.get(TONES.get(verdict, ""), int(is_offender or lacks_support))
        if not level:
            return 0
        supporting = [entry for name in self._supporting for entry in unit.scored[name]]
        is_contradicted = any(unit.sets[name] for name in self._refuting) or (
            lacks_support and any(entry.details.get("reason") == "contradicted" for entry in supporting)
        )
        if self._supporting:
            doubt = 1 - _squashed(max((entry.score for entry in supporting), default=0))
        else:
            doubt = _squashed(max((entry.score for entries in unit.sets.values() for entry in entries), default=0))
        return round(4 * level + 2 * is_contradicted + doubt, 5)

    def _lacks_support(self, unit: UnitResult) -> bool:
        return bool(self._supporting) and not any(self._corrections.kept(unit, name) for name in self._supporting)


def _squashed(score: float) -> float:
    """Map a score of any size into [0, 1), keeping the order of the positive ones."""
    return max(score, 0) / (1 + max(score, 0))
