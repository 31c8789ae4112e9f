"""What the oracles said of single pairs."""

from collections.abc import Iterator, Mapping
from typing import Any

from attrspec.engine.executor import Execution, UnitOutcome
from attrspec.engine.pairs import ScoredPair
from attrspec.evaluation.audit import Audit
from attrspec.evaluation.judgments import Judged
from attrspec.syntax.expressions import Expr


def marked(execution: Execution, audits: Mapping[Expr, Audit], outcome: UnitOutcome) -> UnitOutcome:
    """With `valid` among the details of each pair that its set's oracle judged, also for another set."""
    sets, tables = dict(outcome.sets), dict(outcome.tables)
    for name, found in execution.plan.design.sets.items():
        sheets = (own.sheets[outcome.number] for own in audits.values() if own.oracle.use is found.facts.oracle)
        said = {key: judged for sheet in sheets for key, judged in sheet.front.items() if judged.valid is not None}
        if said:
            sets[name] = {key: _marked(pair, said.get(key)) for key, pair in sets[name].items()}
        if said and name in tables:
            pairs = [_marked(pair, said.get(execution.key(pair))) for pair in tables[name].pairs]
            tables[name] = tables[name]._replace(pairs=pairs)
    return outcome._replace(sets=sets, tables=tables)


def misses(audits: Mapping[Expr, Audit], outcome: UnitOutcome) -> Iterator[dict[str, Any]]:
    record, start, end, *_ = outcome.unit
    for expr, audit in audits.items():
        for domain, id in audit.sheets[outcome.number].misses:
            yield {"set": str(expr), "record": record.id, "start": start, "end": end, "domain": domain, "source": id}


def _marked(pair: ScoredPair, judged: Judged | None) -> ScoredPair:
    return pair._replace(details={**pair.details, "valid": judged.valid}) if judged else pair
