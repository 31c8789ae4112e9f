"""Streams records through a plan's stages.

Each record is segmented into units. The units of several records form a batch, every stage runs on the whole batch, and
a record's result is yielded once all of its units are computed.
"""

import math
import re
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby, islice, pairwise

import numpy as np

from attrspec.claims.citations.resolving import CitableNames, catalogue_of, citable_in, resolve_citations
from attrspec.claims.skips import Skipped
from attrspec.claims.units import Unit, split_into_units
from attrspec.data.domains import View
from attrspec.data.records import Record
from attrspec.data.values import as_text
from attrspec.documents.document import page_numbers
from attrspec.engine.candidates import Candidates, top_candidates, unranked
from attrspec.engine.citation_verdicts import CitationJudge, checking_sets, with_shared_citations
from attrspec.engine.context import RunContext
from attrspec.engine.plan import GENERATION_WORK, Combine, Evaluate, Gather, Rank, Stage, Within, stage_work
from attrspec.engine.result_store import unit_spool
from attrspec.engine.results import Entry, RecordNote, RecordResult, RecordStatus, UnitResult, by_row, by_score, combine
from attrspec.models.lm.prompts import CACHED_CONTEXTS
from attrspec.scorers.base import Request, SparseScorer
from attrspec.scorers.labels import Label
from attrspec.store.spool import Spool
from attrspec.text.citation_markers import markers_in
from attrspec.text.segmentation import TextSpan

# A batch ends at any of these limits. The first is enough to fill a model's batches, and the others bound memory.
BATCH_UNITS = 256
BATCH_PAIRS = 4_000_000
BATCH_RECORDS = 1024
LARGE_RECORD = 100_000
"""From this many units and scored pairs, a record's finished units wait on disk for its remaining ones."""

_GENERATION_BATCH = 32
_WORD_CHARACTER = re.compile(r"[^\W_]")
_SPECIAL_TOKEN = re.compile(r"<[\w|｜▁/]+>|\[/?(?:PAD|UNK|CLS|SEP|MASK|INST)\]")


@dataclass(slots=True)
class _PendingUnit:
    """A unit in a batch. The stages fill in its `result`."""

    unit: Unit
    result: UnitResult
    record: RecordResult
    views: Mapping[str, View]
    candidates: list[Candidates]
    """The candidates for the set that is being computed, one item per domain."""
    evaluated: dict[str, list[Candidates]]
    """If the unit has citations, the candidates that each set's evaluator was given."""
    share: float
    """Its share of the work on its record."""


class Executor:
    """Computes the sets of a plan. Everything that outlives a record is in the `RunContext`."""

    def __init__(self, context: RunContext) -> None:
        self._context, self._plan = context, context.plan
        self._set_names, self._group_fields = context.plan.set_names, context.plan.group_fields
        self._date_fields, self._needs_members = context.plan.date_fields, context.plan.computes_shares
        self._cited = {name: context.searched[name] for name in context.plan.cited_domains}
        self._citation_checkers = {
            name: [judged for judged in checking_sets(context.design, name) if judged.name in self._set_names]
            for name in self._cited
        }
        self._generation_share = GENERATION_WORK / (GENERATION_WORK + context.plan.work)
        self._max_candidates: dict[str, float] = defaultdict(float)
        """For each domain, how many of its sources one unit can keep in memory while its batch is computed."""
        for stage, next_stage in pairwise(self._plan.stages):
            if isinstance(stage, Gather):
                limit = self._candidates_in_memory(next_stage)
                self._max_candidates[stage.domain] = max(self._max_candidates[stage.domain], limit)

    def run(self, records: Iterable[Record]) -> Iterator[RecordResult]:
        """Yield one result for each record, in order."""
        stats, progress, has_barrier = self._context.stats, self._context.progress, self._plan.has_barrier
        max_records = CACHED_CONTEXTS if self._plan.keeps_kv_cache else BATCH_RECORDS
        batch: list[_PendingUnit] = []
        waiting: list[RecordResult] = []  # The records whose last unit is in `batch`, or that have none.
        pairs = 0.0

        def is_full() -> bool:
            return not has_barrier and (
                len(batch) >= BATCH_UNITS or pairs >= BATCH_PAIRS or len(waiting) >= max_records
            )

        def flush() -> Iterator[RecordResult]:
            nonlocal pairs
            without_units = sum(not record.status.has_units for record in waiting)
            with progress.part(progress.share_of(without_units + sum(item.share for item in batch))):
                self._compute(batch)
            batch.clear()
            yield from map(self._with_shared_citations, waiting) if self._cited else waiting
            progress.done += len(waiting)
            waiting.clear()
            pairs = 0

        for record in self._with_outputs(records) if self._context.target_model else records:
            result, units, views = self._start_record(record)
            if batch and len(batch) + len(units) > BATCH_UNITS and not has_barrier:
                # A judge reads a record's claims together, so where they are divided must not depend on other records.
                yield from flush()
            listed_before = stats.listed_pairs
            if units:
                # A filtered view is an array of its own, which stays in memory with the batch.
                pairs += sum(len(rows) for corpus, rows in views.values() if rows is not corpus.rows)
            elif is_full():
                yield from flush()
            pairs_per_unit = sum(min(len(view.rows), self._max_candidates[name]) for name, view in views.items())
            share = (1 - self._generation_share if result.generated else 1) / (len(units) or 1)
            for unit in units:
                if is_full():
                    yield from flush()
                    size = len(result.units) + stats.listed_pairs - listed_before
                    if size >= LARGE_RECORD and result.units and isinstance(result.units, list):
                        result.units = unit_spool(self._context.shared_corpora, result.units)
                batch.append(_PendingUnit(unit, self._empty_result(unit), result, views, [], {}, share))
                pairs += pairs_per_unit
            waiting.append(result)
        yield from flush()

    # From a record to its units.

    def _with_outputs(self, records: Iterable[Record]) -> Iterator[Record]:
        """Yield the records, with an output from the target model for each that has none."""
        context, progress, remaining = self._context, self._context.progress, iter(records)
        while batch := list(islice(remaining, _GENERATION_BATCH)):
            pending = [record for record in batch if record.pending]
            with progress.part(progress.share_of(len(pending)) * self._generation_share, "outputs"):
                outputs = iter(context.hooks.generate_outputs(pending, context))
            for record in batch:
                if record.pending:
                    output = next(outputs)
                    record = record.answered(output.text, is_continuation=True)._replace(cut_off=output.cut_off)
                yield record

    def _start_record(self, record: Record) -> tuple[RecordResult, list[Unit], dict[str, View]]:
        """Return the record's result with no units yet, the units to compute, and the sources that they may see."""
        context, stats = self._context, self._context.stats
        stats.records += 1
        is_blank = not record.output.strip() and not split_into_units(record, context.spec.units, skips=False).units
        views = {} if is_blank else context.views(record)
        units, skipped, notes = ([], [], []) if is_blank else self._segment(record, views)
        if not units and (is_blank or not context.design.skips):
            notes.append(RecordNote("empty"))
        status = RecordStatus(
            has_units=bool(units),
            has_words=any(_WORD_CHARACTER.search(_SPECIAL_TOKEN.sub("", unit.claim)) for unit in units),
            cut_off=record.cut_off,
            domains_with_sources=tuple(
                name for name, (corpus, rows) in views.items() if units and corpus.any_text(rows)
            ),
        )
        row = record.row
        result = RecordResult(
            id=record.id,
            input=record.input,
            # Segmentation may put the reply's reasoning before its text.
            output=units[0].record.output if units else record.output,
            units=[],
            first_unit=stats.units,
            skipped=skipped,
            notes=notes,
            status=status,
            weight=record.weight,
            generated=record.is_continuation,
            fields={name: row.read(name, as_text).strip() if row.has(name) else "" for name in self._group_fields},
            scorer_units=[],
            has_own_id=record.has_own_id,
        )
        stats.units += len(units)
        for name, (corpus, _) in views.items() if units else ():
            if context.searched[name].domain.path:
                stats.sources[name] = max(stats.sources[name], len(corpus.rows))
            else:
                stats.sources[name] += len(corpus.rows)
        for name, unseen in context.unseen_fields.items():
            if unseen:
                unseen -= context.searched[name].fields_given(unseen, record, read_sources=not is_blank)
        for table in context.label_tables:
            table.match_record(record.id, units, lambda label: self._has_source(label, record, views))
        return result, units, views

    def _segment(self, record: Record, views: Mapping[str, View]) -> tuple[list[Unit], list[Skipped], list[RecordNote]]:
        """Split the output into units and skipped spans, and resolve its citation markers."""
        design, settings = self._context.design, self._context.spec.units
        # An audit searches all that the model wrote, including its reasoning.
        is_audit = not design.use_case.skips or settings.skip is False or settings.kind == "window"
        citable = {name: citable_in(domain, record, views[name]) for name, domain in self._cited.items()}
        units, skipped = split_into_units(
            record, settings, design.skips, CitableNames(citable), audit=is_audit, cited=bool(citable)
        )
        if not citable:
            return units, skipped, []
        notes = [
            RecordNote("unknown marker", citation.marker)
            for span in skipped
            if span.reason not in ("code", "references", "reasoning")
            for citation in resolve_citations(span.text, markers_in(span.text, CitableNames(citable)), citable)
            if citation.status == "unknown"
        ]
        units = [
            unit._replace(citations=resolve_citations(unit.record.output, (*unit.markers, *unit.cited_spans), citable))
            for unit in units
        ]
        return units, skipped, notes

    def _has_source(self, label: Label, record: Record, views: Mapping[str, View]) -> bool:
        """Return whether the label names a source of this record, including sources that `where` excludes."""
        domains = {name: domain for name, domain in self._context.searched.items() if label.domain in (None, name)}
        if any(label.source in views[name].corpus.row_of for name in domains.keys() & views.keys()):
            return True
        unsplit = (opened for opened in domains.values() if not (opened.domain.split or opened.domain.group_by))
        return bool(views) and any(label.source in catalogue_of(domain, record).ids for domain in unsplit)

    def _empty_result(self, unit: Unit) -> UnitResult:
        return UnitResult(
            record=unit.record.id,
            start=unit.start,
            end=unit.end,
            text=unit.text,
            claim=unit.claim,
            sets={name: [] for name in self._set_names},
            scored={},
            zeros={},
            untested={},
            input=unit.record.input,
            output=unit.record.output,
            citations=unit.citations,
        )

    # From a batch of units to their sets.

    def _compute(self, batch: list[_PendingUnit]) -> None:
        """Run all stages on the batch, and add each unit's result to its record."""
        progress, stats, work = self._context.progress, self._context.stats, self._plan.work
        if self._context.claim_model:
            with progress.part(self._plan.claim_work / work, "claims"):
                self._decontextualize(batch)
        for index, stage in enumerate(self._plan.stages):
            started = time.perf_counter()
            with progress.part(stage_work(stage) / work, stage.set):
                self._run_stage(stage, batch)
            if isinstance(stage, Evaluate | Combine):
                stats.stage_pairs[index] += sum(len(item.result.sets[stage.set]) for item in batch)
            else:
                stats.stage_pairs[index] += sum(len(part.rows) for item in batch for part in item.candidates)
            stats.seconds[stage.set] += time.perf_counter() - started
        for item in batch:
            if item.unit.citations:
                judge = CitationJudge(item.result, item.views, self._citation_checkers, item.evaluated)
                item.result.citations = judge.citations()
            if self._date_fields:
                listed = item.result.sets | item.result.scored
                item.result.dates = {name: self._dates(item, entries) for name, entries in listed.items()}
            assert isinstance(item.record.units, list | Spool) and isinstance(item.record.scorer_units, list)
            item.record.units.append(item.result)
            item.record.scorer_units.append(item.unit)

    def _with_shared_citations(self, record: RecordResult) -> RecordResult:
        units = with_shared_citations(record.units)
        record.units = (
            list(units) if isinstance(record.units, list) else unit_spool(self._context.shared_corpora, units)
        )
        return record

    def _decontextualize(self, batch: list[_PendingUnit]) -> None:
        rewritten = self._context.hooks.decontextualize([item.unit for item in batch], self._context)
        for item, (claim, fault) in zip(batch, rewritten, strict=True):
            item.unit, item.result.claim = item.unit._replace(claim=claim), claim
            if fault:
                item.record.notes.append(RecordNote("claim not rewritten", fault))

    def _run_stage(self, stage: Stage, batch: list[_PendingUnit]) -> None:
        match stage:
            case Gather():
                for item in batch:
                    item.candidates = [unranked(stage.domain, *item.views[stage.domain])]
            case Within():
                for item in batch:
                    item.candidates = _as_candidates(combine(stage.expression, item.result.sets), item.views)
            case Combine():
                for item in batch:
                    item.result.sets[stage.set] = by_score(combine(stage.expression, item.result.sets))
            case Rank():
                ranked = self._context.rankers[stage.ranking.path].contenders(_requests(batch))
                for item in batch:
                    parts = [next(ranked) for part in item.candidates if len(part.rows)]
                    item.candidates = top_candidates(parts, stage.ranking.min, stage.ranking.top)
            case Evaluate():
                self._evaluate(stage, batch)

    def _evaluate(self, stage: Evaluate, batch: list[_PendingUnit]) -> None:
        """Score each unit's candidates, and put those that reach the cutoff into the set."""
        context, name, cutoff = self._context, stage.set, stage.evaluator.cutoff
        assert cutoff is not None
        searcher = self._sparse_scorer(stage)
        answers = iter([] if searcher else context.evaluators[name].answer(_requests(batch)))
        # A search of a whole domain scores nearly everything 0. Those pairs are counted, and not listed.
        omit_zeros = cutoff > 0 and (
            stage.evaluator.declaration.scope == "domain" or not context.hooks.lists_zero_scores
        )
        texts: dict[str, str] = {}  # A corpus on disk makes a new copy of a text each time that it is read.

        def entry(
            part: Candidates,
            row: int,
            score: float,
            phi: float,
            spans: Iterable[TextSpan],
            details: Mapping[str, object],
        ) -> Entry:
            source, evidence = part.corpus.sources[row], list(spans)
            text = texts.setdefault(source.text, source.text)
            pages = []
            if source.pages:
                pages = page_numbers(source.pages, evidence or ([] if source.offset is None else [(0, len(text))]))
            space, members = context.id_spaces[part.domain], source.members if self._needs_members else ()
            return Entry(
                source.id, score, phi, evidence, part.domain, source.offset, details, text, pages, row, space, members
            )

        for item in batch:
            entries: list[Entry] = []
            candidates, untested = 0, ""
            for part in (part for part in item.candidates if len(part.rows)):
                domain, corpus, rows, relevance = part
                candidates += len(rows)
                if searcher:
                    for row, hit in searcher.search(Request(item.unit, corpus, rows, domain)).items():
                        phi = relevance.item(rows.searchsorted(row))
                        entries.append(entry(part, row, hit.value, phi, hit.evidence, {}))
                    continue
                scores = next(answers)
                untested = untested or scores.untested
                listed = np.flatnonzero(scores.values) if omit_zeros else slice(None)
                columns = (column[listed].tolist() for column in (rows, scores.values, relevance))
                for row, score, phi in zip(*columns, strict=True):
                    evidence, details = scores.evidence.get(row, ()), scores.details.get(row, {})
                    entries.append(entry(part, row, score, phi, evidence, details))
            result = item.result
            result.zeros[name] = candidates - len(entries)
            if result.citations:
                item.evaluated[name] = item.candidates
            if untested:
                result.untested[name] = untested
                # A scorer gives NaN for a pair that it could not score.
                entries = [entry for entry in entries if not math.isnan(entry.score)]
            result.scored[name] = entries = by_score(entries) if len(entries) > 1 else entries
            if entries and not untested:
                result.sets[name] = [entry for entry in entries if entry.score >= cutoff]
            context.stats.listed_pairs += len(entries)

    def _sparse_scorer(self, stage: Evaluate) -> SparseScorer | None:
        """Return the stage's evaluator if it can find the pairs that reach the cutoff without scoring the others."""
        scorer = self._context.evaluators[stage.set]
        return scorer if isinstance(scorer, SparseScorer) and (stage.evaluator.cutoff or 0) > 0 else None

    def _candidates_in_memory(self, stage: Stage) -> float:
        """Return how many candidates per unit this stage has in memory at once, when it follows a `Gather`."""
        if isinstance(stage, Rank) and not self._context.rankers[stage.ranking.path].batched:
            return stage.ranking.top or math.inf
        return 0 if isinstance(stage, Evaluate) and self._sparse_scorer(stage) else math.inf

    def _dates(self, item: _PendingUnit, entries: list[Entry]) -> dict[str, str]:
        """Return the date of each of these sources that has one, by source id."""
        dates = {}
        for entry in by_row(entries):
            row, field = item.views[entry.domain].corpus.sources[entry.row].row, self._date_fields[entry.domain]
            if row.has(field):
                dates[entry.source] = row.read(field, as_text)
        return dates


def _as_candidates(entries: list[Entry], views: Mapping[str, View]) -> list[Candidates]:
    parts = []
    for domain, group in groupby(by_row(entries), key=lambda entry: entry.domain):
        rows, relevance = zip(*((entry.row, entry.relevance) for entry in group), strict=True)
        parts.append(Candidates(domain, views[domain].corpus, np.array(rows), np.array(relevance)))
    return parts


def _requests(batch: list[_PendingUnit]) -> list[Request]:
    return [
        Request(item.unit, part.corpus, part.rows, part.domain)
        for item in batch
        for part in item.candidates
        if len(part.rows)
    ]
