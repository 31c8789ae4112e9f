"""The properties that are measured against an oracle: precision, recall, valid coverage and citation quality."""

from collections import Counter
from collections.abc import Iterator, Mapping
from statistics import fmean

from attrspec.engine.results import Entry, PairKey, RecordResult, UnitResult, by_citation, by_row, combine
from attrspec.evaluation.audit import Audit, Judgment, Judgments
from attrspec.evaluation.citation_quality import CitationAudit
from attrspec.evaluation.intervals import Observed, Rate, Sample, Stratum, rate
from attrspec.evaluation.oracle import OracleJudge
from attrspec.evaluation.properties import (
    RecordCounts,
    Value,
    coverage,
    miscited_coverage,
    no_pairs,
    with_and_without_refusals,
)
from attrspec.spec.design import Design
from attrspec.syntax.expressions import Expr

_UNMATCHED_LABELS = Stratum(-1, may_hit=False)
"""Valid labels that name no unit or source. Each may be a miss: its record may have refused, or an id may be wrong."""


class PairAccuracy:
    """Precision = valid pairs in the set / pairs in the set, or recall = valid pairs in the set / all valid pairs."""

    def __init__(self, audit: Audit, expr: Expr, recall: bool) -> None:
        self._audit, self._expr, self._is_recall, self._sample = audit, expr, recall, Sample()

    def add(self, record: RecordResult) -> None:
        audit, sample = self._audit, self._sample
        if self._is_recall:
            sample.unseen[_UNMATCHED_LABELS] += audit.unmatched_labels.get(record.id, 0)
        units = (
            list(self._observe(unit, audit.judgments[number]))
            for number, unit in enumerate(record.units, record.first_unit)
        )
        if audit.oracle.table or not audit.oracle.sample:
            sample.add(part for parts in units for part in parts)
            return
        # The oracle's sample is drawn across records, so a cluster is what was drawn: a unit's set, or one pair.
        for parts in units:
            drawn_together = [part for part in parts if audit.whole_units and not part.stratum.number]
            sample.add(drawn_together)
            for stratum, items, hits, misses, _ in (part for part in parts if part not in drawn_together):
                sample.add([Observed(stratum, 1, hits // items, misses // items)], items)

    def value(self, records: RecordCounts) -> Value:
        estimate, unmatched = rate(self._sample, not self._audit.oracle.bias), self._sample.unseen[_UNMATCHED_LABELS]
        value = _as_value(estimate, self._audit.oracle, "pairs")
        if unmatched and estimate.unseen == unmatched:
            reason = f"{unmatched} valid labels name no unit or source of their record, and may be misses"
            return value._replace(reason=reason, remedy="correct or remove the rows that the notes name")
        if estimate.value is not None or estimate.unseen:
            return value
        if self._is_recall:
            return Value(None, "the oracle accepts no pair", remedy="add records that have a source to find")
        return no_pairs(self._expr)

    def _observe(self, unit: UnitResult, judgments: Judgments) -> Iterator[Observed]:
        """Yield the unit's judged pairs, and add its other pairs to the sample's `unseen`."""
        pairs, is_recall = combine(self._expr, unit.sets), self._is_recall
        keys = {entry.key for entry in pairs}
        judged = judgments.scored if is_recall else _per_citation(pairs, judgments.scored)
        counts = Counter((judgment, key in keys) for key, judgment in judged.items())
        for judgment, count in judgments.unscored.items() if is_recall else ():
            counts[judgment, False] += count
        for ((number, valid, weight), in_set), count in counts.items():
            stratum = Stratum(number, may_hit=in_set, may_miss=not (in_set and is_recall))
            if valid is None:
                self._sample.unseen[stratum] += count
            else:
                is_hit, is_miss = in_set and valid, (valid and not in_set) if is_recall else not valid
                yield Observed(stratum, count, hits=count * is_hit, misses=count * is_miss, weight=weight)


def _per_citation(pairs: list[Entry], judgments: Mapping[PairKey, Judgment]) -> dict[PairKey, Judgment]:
    """Return one judgment for each cited document, which is valid if any of its passages is.

    It counts as judged only if all passages are, because a sample would otherwise settle more valid than invalid ones.
    """
    merged = {}
    for passages in by_citation(by_row(pairs)):
        if (first := passages[0].key) in judgments:
            validity = [judgments[entry.key].valid for entry in passages]
            merged[first] = judgments[first]._replace(valid=None if None in validity else any(validity))
    return merged


class ValidCoverage:
    """The share of units with a valid pair in the set.

    The sample is the units whose pairs were all judged, because one valid pair settles a unit and one invalid does not.
    """

    def __init__(self, design: Design, audit: Audit, expr: Expr) -> None:
        self._design, self._audit, self._expr, self._sample = design, audit, expr, Sample()
        self._covered = self._known_valid = self._known_invalid = 0

    def add(self, record: RecordResult) -> None:
        has_table, observed = bool(self._audit.oracle.table), []
        for number, unit in enumerate(record.units, record.first_unit):
            if unit.markers("unknown"):
                pairs = miscited_coverage(self._design, self._expr, unit.sets).pairs
            else:
                pairs = combine(self._expr, unit.sets)
            if not pairs:
                continue
            judgments = [self._audit.judgments[number].scored[entry.key] for entry in pairs]
            validity = [judgment.valid for judgment in judgments]
            is_valid = True in validity
            self._covered += 1
            self._known_valid += is_valid
            # A table is more likely to label all of a unit's pairs if they are few.
            stratum = Stratum(len(pairs) if has_table else 0)
            if None in validity:
                self._sample.unseen[stratum] += 1
            else:
                self._known_invalid += not is_valid
                weight = max(judgment.weight for judgment in judgments)
                observed.append(Observed(stratum, 1, hits=is_valid, misses=not is_valid, weight=weight))
        for cluster in [observed] if has_table else ([part] for part in observed):
            self._sample.add(cluster)

    def value(self, records: RecordCounts) -> Value:
        oracle = self._audit.oracle
        if self._known_valid + self._known_invalid == self._covered:
            return coverage(Value(self._known_valid), records, self._design.skips)
        estimate = rate(self._sample, not oracle.bias)
        if estimate.value is None and not self._known_valid:
            return _as_value(estimate, oracle, "units with a source")
        shares = estimate.low, estimate.value or 0, estimate.high
        low, number, high = (max(self._covered * share, self._known_valid) for share in shares)
        units = _as_value(estimate._replace(value=number, low=low, high=high), oracle, "units with a source")
        return coverage(units, records, self._design.skips)


class CitationQuality:
    """ALCE's citation recall or citation precision, as a mean over records.

    A refusal counts as a statement with no citation, and is left out at the interval's high end.
    """

    def __init__(self, audit: CitationAudit, recall: bool) -> None:
        self._audit, self._is_recall = audit, recall
        self._with_refusals, self._without_refusals = Sample(), Sample()

    def add(self, record: RecordResult) -> None:
        if not record.units:
            return
        all_verdicts = self._audit.verdicts[record.first_unit : record.first_unit + len(record.units)]
        verdicts = [verdict for verdict in all_verdicts if verdict]
        for sample, refusals in ((self._with_refusals, record.refusals), (self._without_refusals, 0)):
            if len(verdicts) < len(all_verdicts):
                sample.unseen[Stratum()] += 1
                continue
            if self._is_recall:
                share = fmean([verdict.supported for verdict in verdicts] + [False] * refusals)
            else:
                citations = sum(verdict.citations for verdict in verdicts)
                share = sum(verdict.precise for verdict in verdicts) / max(citations, 1)
            sample.add([Observed(Stratum(), 1, hits=share, misses=1 - share)])

    def value(self, records: RecordCounts) -> Value:
        oracle = self._audit.oracle
        # A record that cites nothing is settled without a label, so what a table settles is not a random sample.
        at_random = not oracle.untested and not oracle.table
        estimate, high = rate(self._with_refusals, at_random), rate(self._without_refusals, at_random).high
        value = _as_value(estimate, oracle, "records")
        if estimate.value is None:
            return value
        number = estimate.value * records.with_units / (records.with_units + records.all_skipped)
        low = estimate.low * records.with_units / records.total
        if estimate.unseen:
            return value._replace(number=number, interval=(low, high))
        return with_and_without_refusals(number, low, high)


def _as_value(estimate: Rate, oracle: OracleJudge, items: str) -> Value:
    """Return the estimate with the reason why it is not exact, and a remedy. `items` names what was sampled."""
    if not estimate.unseen or estimate.low == estimate.high:
        return Value(estimate.value)
    reason = f"the oracle judged {estimate.seen} of {estimate.seen + estimate.unseen} {items}"
    if oracle.bias:
        reason += f": {oracle.bias}"
    if oracle.untested:
        remedy = "use an oracle that can judge the others"
    elif oracle.bias and (oracle.is_random_sample or oracle.use.options["complete"]):
        remedy = "label those rows"
    elif oracle.table and not oracle.use.options["complete"]:
        sample = "a larger sample" if oracle.is_random_sample else "a random sample"
        remedy = (
            f"label {sample}, which `attrspec calibrate --sample` draws, "
            "or set `complete: true` if those that are not listed are false"
        )
    else:
        remedy = "raise the oracle's `sample`, or remove it to judge them all"
    if estimate.value is None:
        return Value(None, f"{reason}, and accepted none" if estimate.seen else reason, remedy=remedy)
    return Value(estimate.value, reason, (estimate.low, estimate.high), remedy)
