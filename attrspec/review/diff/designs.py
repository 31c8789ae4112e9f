"""Finds the differences between two designs, and has each one judged."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from attrspec.diagnostics import Level
from attrspec.review.diff.changes import Change, FileEdit, Judgement, Mark, in_order, weaker
from attrspec.review.diff.containment import subset_test
from attrspec.review.diff.demands import Demands
from attrspec.review.diff.outline import Difference, brief, differences, outline
from attrspec.review.diff.renames import with_new_names
from attrspec.review.diff.requirements import Requirements
from attrspec.review.diff.sets import Sets
from attrspec.review.diff.settings import judge_setting, judge_use_case
from attrspec.rules import review
from attrspec.spec.design import Design
from attrspec.spec.origin import dotted
from attrspec.spec.properties import PROPERTIES
from attrspec.syntax.tree import KeyPath


def compare(old: Design, new: Design, edits: Sequence[FileEdit] = ()) -> list[Change]:
    """The weaker changes first. An edit to a file that both read counts as another file would."""
    old = with_new_names(old, new)
    changes = list(_changes(old, new, list(_judged(old, new, edits))))
    changes += _new_faults(old, new) if changes else ()
    return in_order(changes)


def _judged(old: Design, new: Design, edits: Sequence[FileEdit]) -> Iterator[tuple[Difference, Judgement]]:
    """The new requirements must imply the old ones, and no other change may make an old one easier."""
    if old.use_case != new.use_case:
        names = old.use_case.name, new.use_case.name
        yield Difference(("use_case",), *names), judge_use_case(old.use_case, new.use_case)
    subset, demands = subset_test(old, new), Demands(old, new)
    requirements = Requirements(old, new, subset)
    sets = Sets(demands, subset, requirements.lost)
    outlines = outline(old), outline(new)
    found = list(differences(*outlines))
    if edits:
        from attrspec.review.diff.files import edited_files

        found += edited_files(*outlines, edits)
    recut = any(difference.path == ("units", "kind") for difference in found)
    for difference in found:
        if difference.path[0] == "attributions":
            yield difference, sets.judge(difference)
        elif not (recut and difference.path in {("units", key) for key in ("size", "stride", "field", "skip")}):
            yield difference, judge_setting(difference, demands)
    yield from requirements.changes()
    yield from _other_oracles(old, new, requirements)


def _other_oracles(old: Design, new: Design, requirements: Requirements) -> Iterator[tuple[Difference, Judgement]]:
    """A set expression takes its oracle from one of its sets, and that may now be another."""
    oracles = {requirements.spelt(own): new.facts[own.set].oracle for own, _ in new.measures if own.set}
    for measure, line in old.measures:
        if measure.set and PROPERTIES[measure.property].oracle:
            before, after = old.facts[measure.set].oracle, oracles.get(requirements.spelt(measure))
            if before and after and before.path != after.path:
                owners = (f"the oracle of {use.path[1]}" for use in (before, after))
                yield Difference(after.path, *owners), weaker(f"`{line.text}` is judged by another oracle")


def _changes(old: Design, new: Design, judged: list[tuple[Difference, Judgement]]) -> Iterator[Change]:
    """In the specs' own words. A default that moved is left out where a weaker key beside it explains that."""
    specs = [design.spec.model_dump(mode="json", exclude_defaults=True) for design in (old, new)] if judged else []
    written = {path: [_at(spec, path) for spec in specs] for (path, _, _), _ in judged}
    unset = {path for path, own in written.items() if own == [None, None]}
    implied = {path for path in unset if path[0] != "require" and path[-1] not in ("over", "oracle")}
    explained = {path[:-1] for (path, _, _), (mark, _) in judged if mark is Mark.WEAKER and path not in implied}
    for (path, before, after), (mark, reason) in judged:
        if path in implied and path[:-1] in explained:
            continue
        if path in implied:
            reason += "; neither spec sets this, and another change has moved its default"
        if len(path) == 2 and path[0] in ("domains", "attributions"):
            before, after = written[path]
        elif path[-1] == "runs":
            before, after = written[path][0] or before, written[path][1] or after
        yield _change(new, Difference(path, before, after), Judgement(mark, reason))


def _at(value: Any, path: KeyPath) -> Any:
    for step in path:
        entries = dict(enumerate(value)) if isinstance(value, list) else value
        value = entries.get(step) if isinstance(entries, dict) else None
    return value


def _change(new: Design, difference: Difference, judgement: Judgement) -> Change:
    path, before, after = difference
    if path[0] == "attributions" and path[2:] == ("over",):
        path = (*path[:2], "domain" if after.kind == "domain" else "within")
    span = new.spec.origin.span(path)
    if path[0] == "require":
        path = path[:1]
    elif path[2:4] == ("relevance", 0) and len(new.spec.attributions[str(path[1])].relevance) == 1:
        path = (*path[:3], *path[4:])
    place = (str(span.file.path), span.line) if span else ()
    return Change(judgement.mark, dotted(path), brief(before), brief(after), judgement.reason, *place)


def _new_faults(old: Design, new: Design) -> Iterator[Change]:
    """Errors that `check` did not find before. A waiver that was there already would hide one from a reviewer."""
    faults = [found for found in review(new, []) if found.level is not Level.WARNING]
    if not faults:
        return
    more = Counter(own.rule for own in faults) - Counter(own.rule for own in review(old, []))
    for fault in faults:
        if fault.rule in more and (fault.level is Level.ERROR or fault.rule in old.spec.waive):
            what = "a new error" if fault.level is Level.ERROR else "an old waiver now covers a new error"
            reason = f"{what}: {fault.message.splitlines()[0]}"
            yield Change(Mark.WEAKER, "check", None, fault.rule, reason, fault.file, fault.line)
