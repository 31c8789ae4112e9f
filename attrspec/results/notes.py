"""What a reader should know beside a run's numbers."""

from collections.abc import Iterator, Sequence

from attrspec.diagnostics import listed
from attrspec.runtime.execution import Execution
from attrspec.scorers.subject import MAX_NEW_TOKENS

_NAMED = 5


def notes(execution: Execution) -> Iterator[str]:
    if empty := execution.without_units:
        yield f"records with nothing to attribute, which no property counts: {_some(empty)}"
    searched = execution.records - len(empty)
    for name, domain in execution.domains.opened.items():
        if 0 < execution.with_sources[name] < searched:
            yield f"`{name}` has no sources for {searched - execution.with_sources[name]} of {searched} records"
        if domain.listing.images:
            yield f"pictures in `{name}`, which were not read: {_some(domain.listing.images)}"
    for name, ids in execution.domains.strangers.items():
        yield f"sources of `{name}` that the recipe does not train on, and so have no effect: {_some(ids)}"
    if execution.subject and execution.subject.cut_off:
        records = _some(sorted(execution.subject.cut_off))
        yield f"outputs that stop at the default of {MAX_NEW_TOKENS} tokens (`generation.max_new_tokens`): {records}"


def _some(names: Sequence[str]) -> str:
    return listed(names[:_NAMED]) + (f" and {len(names) - _NAMED} more" if len(names) > _NAMED else "")
