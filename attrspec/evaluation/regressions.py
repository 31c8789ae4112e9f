"""Compares each answer with the same record's answer in a baseline, and measures `regressions`."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, TypeAlias

from attrspec.engine.context import RunContext
from attrspec.engine.results import RecordResult, UnitResult
from attrspec.evaluation.properties import Value, is_covered
from attrspec.rules.use_case import final_sets
from attrspec.spec.design import Design, iter_comparisons
from attrspec.syntax.expressions import Expr

NO_BASELINE = Value(None, "there is no baseline", remedy="name an earlier result with `--baseline`")
_GIVE_IDS = "give the records the same ids in both runs (`records.fields.id`)"


class EarlierRecord(NamedTuple):
    """What a comparison reads from one record of a baseline."""

    id: str
    input_hash: str | None
    """None in the results of releases that did not store it."""
    units: Sequence[UnitResult]
    refusals: int


class EarlierRun(NamedTuple):
    unit_kind: str
    size: int
    """The number of records. The results of older releases do not list those with no text."""
    records: Callable[[], Iterable[EarlierRecord]]


@dataclass(frozen=True, slots=True)
class Sentence:
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class WorseAnswer:
    """A record with more units without a source than it had in the baseline."""

    record: str
    before: int
    now: int
    sentences: list[Sentence]
    """The units without a source, except those that already had none."""


@dataclass(frozen=True)
class UndecidedAnswer:
    """A record that may have got worse."""

    record: str
    reason: str


@dataclass
class AnswerChanges:
    """How the answers differ from those of the baseline, for one set."""

    compared: int = 0
    worse: list[WorseAnswer] = field(default_factory=list)
    better: list[str] = field(default_factory=list)
    undecided: list[UndecidedAnswer] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    """The ids of the baseline's records that this run lacks."""
    new: list[str] = field(default_factory=list)
    """The ids of the records that the baseline lacks. They are not regressions."""


class _Support(NamedTuple):
    """How one set covers the units of one answer."""

    covered: int
    untested: int
    uncovered: list[Sentence]


class _Answer(NamedTuple):
    id: str
    input_hash: str | None
    text_hash: int
    refusals: int
    support: Mapping[Expr, _Support]
    has_own_id: bool = True
    has_claim: bool = True
    cut_off: bool = False


class _Match(NamedTuple):
    before: _Answer
    now: _Answer
    by_position: bool
    """Whether only their position matched the two, so that the earlier answer may be another record's."""


_Key: TypeAlias = Callable[[_Answer], Hashable]


def input_hash(text: str) -> str:
    """Return what identifies a record that has no id of its own. It is empty for a record with no input."""
    words = " ".join(text.split())
    return words and hashlib.sha256(words.encode()).hexdigest()[:16]


def compared_sets(design: Design) -> list[Expr]:
    """Return the sets in which an answer is worse for losing a source: those that are required to cover the units."""
    comparisons = [part for requirement in design.requirements for part in iter_comparisons(requirement.condition)]
    required = [part.measure.set for part in comparisons if part.measure.property == "regressions"] or [
        part.measure.set for part in comparisons if part.measure.property.endswith("coverage") and part.is_lower_bound
    ]
    harm = design.use_case.harm
    if not required and harm and "supports" in harm.get("lacks", ()):
        return [Expr("name", judged.name) for judged in final_sets(design, "supports")]
    return list(dict.fromkeys(expr for expr in required if expr))


class AnswerComparison:
    """Reads a baseline, and then takes the records of a run one at a time. It keeps only their uncovered units."""

    def __init__(self, context: RunContext, earlier: EarlierRun) -> None:
        self._design, self._id_spaces = context.design, context.id_spaces
        self._sets = compared_sets(context.design)
        self._incomparable: dict[Expr, str] = {}
        """For each set that cannot be compared, the reason."""
        if earlier.unit_kind != context.spec.units.kind:
            self._incomparable = dict.fromkeys(self._sets, f"the baseline has `{earlier.unit_kind}` units")
        self._before = list(map(self._earlier_answer, earlier.records())) if self._sets else []
        self._lists_all_records = len(self._before) >= earlier.size
        self._now: list[_Answer] = []

    def add(self, record: RecordResult) -> None:
        if self._sets:
            # Inputs can identify records only if the baseline has them too.
            has_inputs = bool(self._before) and self._before[0].input_hash is not None
            known_input = input_hash(record.input) if has_inputs else None
            answer = self._answer(EarlierRecord(record.id, known_input, record.units, record.refusals))
            has_claim, cut_off = record.status.has_words, record.status.cut_off
            self._now.append(answer._replace(has_own_id=record.has_own_id, has_claim=has_claim, cut_off=cut_off))

    @cached_property
    def _matched(self) -> tuple[list[_Match], list[_Answer], list[_Answer]]:
        return _match_answers(self._before, self._now)

    @cached_property
    def changes(self) -> dict[Expr, AnswerChanges]:
        """The changes in each set that can be compared. Read it after the last record."""
        return {expr: self._compare(expr, *self._matched) for expr in self._sets if expr not in self._incomparable}

    def new_ids(self) -> dict[str, str]:
        """Return the ids that the baseline's records have in this run, where they differ."""
        return {match.before.id: match.now.id for match in self._matched[0] if match.before.id != match.now.id}

    def notes(self) -> Iterator[str]:
        for expr, reason in self._incomparable.items():
            yield f"the answers were not compared on `{expr}`, as {reason}"

    def regressions(self, expr: Expr) -> Value:
        """Return the number of worse answers. Those that are missing or undecided can make a pass inconclusive."""
        if expr in self._incomparable:
            return Value(None, self._incomparable[expr], remedy="make the baseline again with this spec")
        changes = self.changes[expr]
        if not changes.compared:
            return Value(None, "no record of the baseline is in this run", remedy=_GIVE_IDS)
        if changes.missing:
            reason = f"this run lacks {len(changes.missing)} of the baseline's records, first `{changes.missing[0]}`"
            remedy = f"restore them, {_GIVE_IDS}, or make the baseline again without them"
        elif changes.undecided:
            first = changes.undecided[0]
            reason = (
                f"{len(changes.undecided)} of the answers may have got worse, first `{first.record}`: {first.reason}"
            )
            remedy = "remove that cause, or accept the change by making the baseline again"
        else:
            return Value(len(changes.worse))
        worse = len(changes.worse)
        most = worse + len(changes.missing) + len(changes.undecided)
        return Value(worse, reason, (worse, most), remedy)

    def _earlier_answer(self, record: EarlierRecord) -> _Answer:
        for expr in self._sets:
            if record.units and (lacking := self._design.facts[expr].reads - record.units[0].sets.keys()):
                self._incomparable.setdefault(expr, f"the baseline has no set `{min(lacking)}`")
        return self._answer(record._replace(units=list(map(self._with_id_spaces, record.units))))

    def _with_id_spaces(self, unit: UnitResult) -> UnitResult:
        """Return the unit with this run's id spaces, which set operators need and a result folder does not store."""
        sets = {
            name: [replace(entry, id_space=self._id_spaces.get(entry.domain, -1)) for entry in entries]
            for name, entries in unit.sets.items()
        }
        return replace(unit, sets=sets)

    def _answer(self, record: EarlierRecord) -> _Answer:
        # Releases may split a text differently, so the hash ignores where the units end.
        text = "".join(word for unit in record.units for word in unit.text.split())
        support = {expr: self._support(expr, record.units) for expr in self._sets if expr not in self._incomparable}
        return _Answer(record.id, record.input_hash, hash(text), record.refusals, support)

    def _support(self, expr: Expr, units: Sequence[UnitResult]) -> _Support:
        tested = [unit for unit in units if not unit.untested_reason(self._design.facts[expr].reads)]
        uncovered = [
            Sentence(unit.start, unit.end, unit.text) for unit in tested if not is_covered(self._design, expr, unit)
        ]
        return _Support(len(tested) - len(uncovered), len(units) - len(tested), uncovered)

    def _compare(
        self, expr: Expr, matches: Sequence[_Match], missing: Sequence[_Answer], new: Sequence[_Answer]
    ) -> AnswerChanges:
        changes = AnswerChanges(len(matches), missing=[answer.id for answer in missing])
        fewest_by_position = min(
            (len(match.before.support[expr].uncovered) for match in matches if match.by_position), default=0
        )
        for match in matches:
            id, before, now = match.now.id, match.before.support[expr], match.now.support[expr]
            if len(now.uncovered) > len(before.uncovered) + before.untested:
                # The probes of an erasure check are the erased text, which must not reach a log or a comment.
                sentences = [] if self._design.use_case.erases else _newly_uncovered(before, now)
                changes.worse.append(WorseAnswer(id, len(before.uncovered), len(now.uncovered), sentences))
            elif reason := _doubt(expr, match):
                changes.undecided.append(UndecidedAnswer(id, reason))
            elif match.by_position and len(now.uncovered) > fewest_by_position:
                changes.undecided.append(UndecidedAnswer(id, "it has no id, so only its position could be matched"))
            elif match.now.has_claim and len(now.uncovered) + now.untested < len(before.uncovered):
                changes.better.append(id)
        for answer in new:
            now = answer.support[expr]
            if not self._lists_all_records and (now.uncovered or now.untested):
                reason = "it is either new or was blank, which a baseline from an older release does not tell"
                changes.undecided.append(UndecidedAnswer(answer.id, reason))
            else:
                changes.new.append(answer.id)
        return changes


def _newly_uncovered(before: _Support, now: _Support) -> list[Sentence]:
    unmatched, sentences = Counter(sentence.text for sentence in before.uncovered), []
    for sentence in now.uncovered:
        unmatched[sentence.text] -= 1
        if unmatched[sentence.text] < 0:
            sentences.append(sentence)
    return sentences


def _doubt(expr: Expr, match: _Match) -> str:
    """Return why an answer that is not known to be worse may be, or an empty string."""
    before, now = match.before.support[expr], match.now.support[expr]
    if not match.now.has_claim and (before.covered or (before.uncovered and not match.now.refusals)):
        return "it is now a refusal" if match.now.refusals else "it no longer makes a claim"
    if match.now.cut_off:
        return "its output was cut off at the token limit"
    if len(now.uncovered) + now.untested > len(before.uncovered):
        return "some of its units were not tested" if now.untested else "some of its units were not tested before"
    if len(now.uncovered) + match.now.refusals > len(before.uncovered) + match.before.refusals:
        return "it now refuses a part of the question"
    return ""


def _match_answers(before: list[_Answer], now: list[_Answer]) -> tuple[list[_Match], list[_Answer], list[_Answer]]:
    """Return the matches in the order of this run, the earlier answers with no match, and the later ones.

    A record without an id of its own has its position as its id, which changes when a row is inserted. It is
    therefore matched by its input and its text, then by its input alone, and only then by its position. So are all
    records if the runs share no id, as when each request gets a new one.
    """
    earlier, later = {answer.id: answer for answer in before}, {answer.id: answer for answer in now}
    if earlier.keys().isdisjoint(later):
        later = {id: answer._replace(has_own_id=False) for id, answer in later.items()}
    matches: dict[str, _Match] = {}

    def match_by(key: _Key, has_own_id: bool, by_position: bool = False) -> None:
        """Match in order the answers that share a key, if both runs have equally many."""
        earlier_groups = _grouped(earlier.values(), key)
        candidates = (answer for answer in later.values() if answer.has_own_id == has_own_id)
        for value, group in _grouped(candidates, key).items():
            if value and len(group) == len(earlier_groups[value]):
                for old, new in zip(earlier_groups[value], group, strict=True):
                    matches[new.id] = _Match(earlier.pop(old.id), later.pop(new.id), by_position)

    match_by(lambda answer: answer.id, has_own_id=True)
    match_by(lambda answer: (answer.input_hash, answer.text_hash, answer.id), has_own_id=False)
    match_by(lambda answer: (answer.input_hash, answer.text_hash), has_own_id=False)
    match_by(lambda answer: answer.input_hash, has_own_id=False)
    if earlier.keys() == later.keys():
        match_by(lambda answer: (answer.input_hash, answer.id), has_own_id=False, by_position=True)
    return [matches[answer.id] for answer in now if answer.id in matches], [*earlier.values()], [*later.values()]


def _grouped(answers: Iterable[_Answer], key: _Key) -> dict[Hashable, list[_Answer]]:
    groups = defaultdict(list)
    for answer in answers:
        groups[key(answer)].append(answer)
    return groups
