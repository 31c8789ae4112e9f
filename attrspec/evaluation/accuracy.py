"""The properties that are measured against an oracle."""

from collections import Counter
from collections.abc import Iterator
from statistics import fmean

from attrspec.engine.executor import UnitOutcome
from attrspec.engine.pairs import combine
from attrspec.evaluation.audit import Audit
from attrspec.evaluation.citation_quality import Citing
from attrspec.evaluation.intervals import Observed, Rate, Sample, Stratum, rate
from attrspec.evaluation.journal import Visited
from attrspec.evaluation.miscitations import as_citations, standing
from attrspec.evaluation.oracle import OracleJudge
from attrspec.evaluation.properties import Census, Value, both_ways, coverage, no_pairs
from attrspec.spec.design import Design
from attrspec.syntax.expressions import Expr

_STRAYS = Stratum(-1, may_hit=False)
"""Valid labels that name no unit or source. Each may be a miss: its record may have refused, or its id be misspelt."""


class PairAccuracy:
    """Precision, or recall. That also reads the pairs outside the set, and an invalid one is neither hit nor miss."""

    def __init__(self, audit: Audit, expr: Expr, recall: bool) -> None:
        self.audit, self.expr, self.recall, self.sample = audit, expr, recall, Sample()

    def add(self, record: Visited) -> None:
        audit, sample = self.audit, self.sample
        if self.recall:
            sample.unseen[_STRAYS] += audit.strays.get(record.visit.id, 0)
        if audit.oracle.table or not audit.oracle.sample:
            sample.add(seen for outcome in record.outcomes for seen in self._seen(outcome))
            return
        # An oracle's own sample is drawn across records, so its clusters are what it draws.
        for outcome in record.outcomes:
            judged = list(self._seen(outcome))
            together = [seen for seen in judged if audit.whole_units and not seen.stratum.number]
            sample.add(together)
            for stratum, items, hits, misses, _ in (seen for seen in judged if seen not in together):
                sample.add([Observed(stratum, 1, hits // items, misses // items)], items)

    def value(self, census: Census) -> Value:
        found, strays = rate(self.sample, not self.audit.oracle.bias), self.sample.unseen[_STRAYS]
        value = _value(found, self.audit.oracle, "pairs")
        if strays and found.unseen == strays:
            reason = f"{strays} valid labels name no unit or source of their record, and may be misses"
            return value._replace(reason=reason, remedy="correct or remove the rows that the notes name")
        if found.value is not None or found.unseen:
            return value
        if self.recall:
            return Value(None, "the oracle accepts no pair", remedy="add records that have a source to find")
        return no_pairs(self.expr)

    def _seen(self, outcome: UnitOutcome) -> Iterator[Observed]:
        """The pairs that were not judged are counted on the way."""
        sheet, pairs, recall = self.audit.sheets[outcome.number], combine(self.expr, outcome.sets), self.recall
        front = sheet.front if recall else as_citations(pairs, sheet.front)
        counts = Counter((judged, key in pairs) for key, judged in front.items())
        for judged, count in sheet.rest.items() if recall else ():
            counts[judged, False] += count
        for ((number, valid, weight), inside), count in counts.items():
            stratum = Stratum(number, inside, not (inside and recall))
            if valid is None:
                self.sample.unseen[stratum] += count
            else:
                hit, miss = inside and valid, (valid and not inside) if recall else not valid
                yield Observed(stratum, count, count * hit, count * miss, weight)


class ValidCoverage:
    """The sample is the units whose pairs were all judged: one valid pair settles a unit, and one invalid does not."""

    def __init__(self, design: Design, audit: Audit, expr: Expr) -> None:
        self.design, self.audit, self.expr, self.sample = design, audit, expr, Sample()
        self.covered = self.surely = self.failed = 0

    def add(self, record: Visited) -> None:
        table, seen = self.audit.oracle.table, []
        for unit, sets, *_, number in record.outcomes:
            miscited = any(citation.status == "unknown" for citation in unit.citations)
            pairs = standing(self.design, self.expr, sets).pairs if miscited else combine(self.expr, sets)
            judged = [self.audit.sheets[number].front[key] for key in pairs]
            if said := [own.valid for own in judged]:
                self.covered += 1
                self.surely += True in said
                # A table is more likely to hold all of a unit's pairs if they are few.
                stratum = Stratum(len(said) if table else 0)
                if None in said:
                    self.sample.unseen[stratum] += 1
                else:
                    self.failed += not any(said)
                    seen.append(Observed(stratum, 1, any(said), not any(said), max(own.weight for own in judged)))
        for cluster in [seen] if table else ([own] for own in seen):
            self.sample.add(cluster)

    def value(self, census: Census) -> Value:
        if self.surely + self.failed == self.covered:
            return coverage(Value(self.surely), census, self.design.skips)
        found = rate(self.sample, not self.audit.oracle.bias)
        if found.value is None and not self.surely:
            return _value(found, self.audit.oracle, "units with a source")
        low, number, high = (max(self.covered * own, self.surely) for own in (found.low, found.value or 0, found.high))
        value = _value(found._replace(value=number, low=low, high=high), self.audit.oracle, "units with a source")
        return coverage(value, census, self.design.skips)


class CitationQuality:
    """The mean over records. A refusal is a statement with no citation, and is left out at the interval's high end."""

    def __init__(self, citing: Citing, recall: bool) -> None:
        self.citing, self.recall = citing, recall
        self.with_refusals, self.without = Sample(), Sample()

    def add(self, record: Visited) -> None:
        if not record.outcomes:
            return
        units = [unit for outcome in record.outcomes if (unit := self.citing.units[outcome.number])]
        for sample, refusals in ((self.with_refusals, record.visit.refusals), (self.without, 0)):
            if len(units) < len(record.outcomes):
                sample.unseen[Stratum()] += 1
                continue
            if self.recall:
                share = fmean([*(unit.supported for unit in units), *[0] * refusals])
            else:
                share = sum(unit.precise for unit in units) / max(sum(unit.citations for unit in units), 1)
            sample.add([Observed(Stratum(), 1, share, 1 - share)])

    def value(self, census: Census) -> Value:
        oracle = self.citing.oracle
        # A table knows a record that cites nothing without a label, so what it knows is no random sample.
        at_random = not oracle.doubt and not oracle.table
        found, high = rate(self.with_refusals, at_random), rate(self.without, at_random).high
        value = _value(found, oracle, "records")
        if found.value is None:
            return value
        number = found.value * census.answered / (census.answered + census.silent)
        low = found.low * census.answered / census.records
        return value._replace(number=number, interval=(low, high)) if found.unseen else both_ways(number, low, high)


def _value(found: Rate, oracle: OracleJudge, what: str) -> Value:
    if not found.unseen or found.low == found.high:
        return Value(found.value)
    reason = f"the oracle judged {found.seen} of {found.seen + found.unseen} {what}"
    reason += f": {oracle.bias}" * bool(oracle.bias)
    if oracle.doubt:
        remedy = "use an oracle that can judge the others"
    elif oracle.bias and (oracle.is_drawn or oracle.use.options["complete"]):
        remedy = "label those rows"
    elif oracle.table and not oracle.use.options["complete"]:
        sample = "a larger sample" if oracle.is_drawn else "a random sample"
        remedy = (
            f"label {sample}, which `attrspec calibrate --sample` draws, "
            "or set `complete: true` if those that are not listed are false"
        )
    else:
        remedy = "raise the oracle's `sample`, or remove it to judge them all"
    if found.value is None:
        return Value(None, reason + ", and accepted none" * bool(found.seen), remedy=remedy)
    return Value(found.value, reason, (found.low, found.high), remedy)
