"""Compares two designs: finds their differences, assesses each one, and reports them in the specs' own terms."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from attrspec.diagnostics import Level
from attrspec.review.diff.canonical import (
    ChangedFiles,
    Difference,
    canonical_form,
    differences,
    file_differences,
    format_value,
)
from attrspec.review.diff.changes import Assessment, Change, Mark, weaker, weaker_first
from attrspec.review.diff.effects import BoundAnalysis
from attrspec.review.diff.renames import with_new_names
from attrspec.review.diff.requirements import RequirementDiff
from attrspec.review.diff.sets import SetAssessor
from attrspec.review.diff.settings import assess_setting, assess_use_case
from attrspec.rules import run_rules
from attrspec.rules.proofs.diagrams import UndecidedError
from attrspec.rules.proofs.examples import describe
from attrspec.rules.proofs.prover import Goal, Prover
from attrspec.rules.use_case import final_sets
from attrspec.spec.design import CompoundCondition, Design, Requirement, iter_comparisons
from attrspec.spec.origin import format_key_path
from attrspec.spec.properties import PROPERTIES
from attrspec.syntax.tree import KeyPath

_MAX_EXAMPLES = 5
_UNIT_OPTIONS = {("units", key) for key in ("size", "stride", "field", "skip")}


def compare(old: Design, new: Design, changed_files: ChangedFiles | None = None) -> list[Change]:
    """Return the changes from `old` to `new`, weaker first. An edit to a file that both read counts as a new path."""
    old = with_new_names(old, new)
    assessed = list(_assess_differences(old, new, changed_files))
    if not assessed:
        return []
    changes = weaker_first([*_as_changes(old, new, assessed), *_new_errors(old, new)])
    return _with_examples(changes, old, new) if _tests_same_pairs(assessed) else changes


def _assess_differences(
    old: Design, new: Design, changed_files: ChangedFiles | None
) -> Iterator[tuple[Difference, Assessment]]:
    """Check that the new requirements imply the old ones, and that no other change makes an old one easier to meet."""
    if old.use_case != new.use_case:
        difference = Difference(("use_case",), old.use_case.name, new.use_case.name)
        yield difference, assess_use_case(old.use_case, new.use_case)
    bounds, requirements = BoundAnalysis(old, new), RequirementDiff(old, new)
    sets = SetAssessor(bounds, requirements)
    forms = canonical_form(old), canonical_form(new)
    all_differences = [*differences(*forms), *(file_differences(*forms, changed_files) if changed_files else ())]
    unit_kind_changed = any(difference.path == ("units", "kind") for difference in all_differences)
    for difference in all_differences:
        if difference.path[0] == "attributions":
            yield difference, sets.assess(difference)
        elif not (unit_kind_changed and difference.path in _UNIT_OPTIONS):
            yield difference, assess_setting(difference, bounds)
    yield from requirements.changes()
    yield from _switched_oracles(old, new)
    yield from _changed_share_tables(old, new)


def _switched_oracles(old: Design, new: Design) -> Iterator[tuple[Difference, Assessment]]:
    """Yield the requirements whose set expression now inherits its oracle from a different set."""
    new_oracles = {measure: new.facts[measure.set].oracle for measure, _ in new.measures if measure.set}
    for measure, requirement in old.measures:
        if measure.set and PROPERTIES[measure.property].oracle:
            old_oracle, new_oracle = old.facts[measure.set].oracle, new_oracles.get(measure)
            if old_oracle and new_oracle and old_oracle.path != new_oracle.path:
                labels = (f"the oracle of {oracle.path[1]}" for oracle in (old_oracle, new_oracle))
                yield Difference(new_oracle.path, *labels), weaker(f"`{requirement.text}` now uses a different oracle")


def _changed_share_tables(old: Design, new: Design) -> Iterator[tuple[Difference, Assessment]]:
    """Yield a change in the sets that `shares.csv` has a table for."""
    if old.use_case.finding == new.use_case.finding == "author_shares":
        before, after = (sorted(judged.name for judged in final_sets(design, "contributive")) for design in (old, new))
        if before and before != after:
            reason = "`shares.csv` has a table for each of these sets, and each table divides the whole credit"
            yield Difference(("attributions",), before, after), weaker(reason)


def _tests_same_pairs(assessed: list[tuple[Difference, Assessment]]) -> bool:
    """Return whether one run can be judged by both designs, because they have the same units, model and sources."""
    for (path, _, _), _ in assessed:
        changes_sources = path[0] == "domains" and path[2:] not in ((), ("where",), ("trusted",))
        if changes_sources or path[0] in ("records", "units", "model"):
            return False
    return True


def _with_examples(changes: list[Change], old: Design, new: Design) -> list[Change]:
    """Give the first weaker changes a run that passes the new spec, and fails an old requirement that they affect."""
    prover, old_parts, results = Prover(new), old.conjuncts, list(changes)
    versions = {"old": prover.sets_of(old), "new": prover.sets}
    for index, change in enumerate(changes[:_MAX_EXAMPLES]):
        affected = [part.condition for part in old_parts if change.mark is Mark.WEAKER and _affects(change, part, old)]
        if affected:
            fails = Goal(versions["old"], CompoundCondition("and", tuple(affected)), "fail")
            with suppress(UndecidedError):
                if example := prover.example(*prover.passing, fails):
                    results[index] = change._replace(example=describe(example, versions))
    return results


def _affects(change: Change, requirement: Requirement, old: Design) -> bool:
    section, name, *_ = *change.key.split("."), ""
    if section == "require":
        return change.old == requirement.text
    sets = (measure.set for measure, _, _ in iter_comparisons(requirement.condition) if measure.set)
    if section == "domains":
        return any(name in old.domains_read(set_expr) for set_expr in sets)
    return section == "attributions" and any(name in old.facts[set_expr].reads for set_expr in sets)


def _as_changes(old: Design, new: Design, assessed: list[tuple[Difference, Assessment]]) -> Iterator[Change]:
    """Yield a change for each difference. A changed default is omitted if a weaker sibling key explains it."""
    specs = [design.spec.model_dump(mode="json", exclude_defaults=True) for design in (old, new)]
    written = {difference.path: [_value_at(spec, difference.path) for spec in specs] for difference, _ in assessed}
    unset = {path for path, values in written.items() if values == [None, None]}
    defaults = {path for path in unset if path[0] != "require" and path[-1] not in ("over", "oracle")}
    explained = {path[:-1] for (path, _, _), (mark, _) in assessed if mark is Mark.WEAKER and path not in defaults}
    for (path, old_value, new_value), (mark, reason) in assessed:
        if path in defaults:
            if path[:-1] in explained:
                continue
            reason += "; neither spec sets this, but another change altered its default"
        if len(path) == 2 and path[0] in ("domains", "attributions"):
            old_value, new_value = written[path]
        elif path[-1] == "runs":
            old_value, new_value = written[path][0] or old_value, written[path][1] or new_value
        if path[0] == "attributions" and path[2:] == ("over",):
            path = (*path[:2], "domain" if new_value.kind == "domain" else "within")
        span = new.spec.origin.span(path)
        file, line = (str(span.file.path), span.line) if span else (None, None)
        yield Change(mark, _key_name(new, path), format_value(old_value), format_value(new_value), reason, file, line)


def _value_at(value: Any, path: KeyPath) -> Any:
    for step in path:
        children = dict(enumerate(value)) if isinstance(value, list) else value
        value = children.get(step) if isinstance(children, dict) else None
    return value


def _key_name(design: Design, path: KeyPath) -> str:
    """Return the dotted path, without the index of a requirement or of a set's only relevance stage."""
    if path[0] == "require":
        return "require"
    if path[2:4] == ("relevance", 0) and len(design.spec.attributions[str(path[1])].relevance) == 1:
        path = (*path[:3], *path[4:])
    return format_key_path(path)


def _new_errors(old: Design, new: Design) -> Iterator[Change]:
    """Yield the errors that `check` finds only in the new spec, including those that an existing waiver would hide."""
    errors = [diagnostic for diagnostic in run_rules(new, []) if diagnostic.level is not Level.WARNING]
    if not errors:
        return
    increased = Counter(error.rule for error in errors) - Counter(diagnostic.rule for diagnostic in run_rules(old, []))
    for error in errors:
        if error.rule in increased and (error.level is Level.ERROR or error.rule in old.spec.waive):
            prefix = "a new error" if error.level is Level.ERROR else "an old waiver now covers a new error"
            reason = f"{prefix}: {error.message.splitlines()[0]}"
            yield Change(Mark.WEAKER, "check", None, error.rule, reason, error.file, error.line)
