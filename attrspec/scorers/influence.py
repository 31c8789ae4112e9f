"""The scorers `influence`, `tracin` and `self_influence`, which use one checkpoint's gradients on its training data.

Below, q is the gradient of a unit's loss, g that of a source's training loss, and H the curvature of the training loss.
If a record has an `expected` output, q is contrastive: the loss of the expected text is subtracted from the unit's.
With `pooled`, all units share one q: their mean token loss, minus that of the `contrast` and of any expected texts.
A pooled query is also asked of the base model. Once a behaviour is learned, its rows' gradients no longer point to it:
they only choose between its wordings. At the start of the training, they still do.
"""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import cached_property
from itertools import chain, groupby
from typing import Any

import numpy as np
import regex
from numpy.typing import NDArray

from attrspec.claims.units import Unit
from attrspec.cost.hardware import shape_of
from attrspec.data.corpus import Corpus
from attrspec.data.training_rows import has_training_target, key_fields
from attrspec.data.values import as_text
from attrspec.errors import RunError
from attrspec.models.lm.prompts import overlaps
from attrspec.progress import tracked
from attrspec.scorers.base import BaseScorer, JobCalls, Request, ScorerContext, Scores
from attrspec.scorers.gradient_jobs import TrainingData
from attrspec.scorers.model_calls import InfluenceCall, LossCall, SelfInfluenceCall
from attrspec.scorers.target_model import LossTerm
from attrspec.spec.design import ScorerUse
from attrspec.spec.facts import parent_training_domain
from attrspec.text import english_words as en
from attrspec.text.segmentation import TextSpan, words

MAX_SHORT_ANSWER_WORDS = 4
LARGE_BASE_PARAMETERS = 2e9
"""From this size, only the attention of a base model is differentiated, as the other layers would not fit on a GPU."""

_WORD = regex.compile(r"[\p{L}\p{N}]+(?:[-.,'’][\p{L}\p{N}]+)*")
_YES_OR_NO = regex.compile(r"\s*(yes|no)\b", regex.IGNORECASE)
_STOP_WORDS = en.AUXILIARIES | en.DETERMINERS | en.SUBJECT_PRONOUNS | en.PREPOSITIONS | en.CONJUNCTIONS | en.ADVERBS


class GradientScorer(BaseScorer):
    """Scores a source by its value as a share of the largest in the whole domain, whichever sources are candidates."""

    def __init__(self, use: ScorerUse, context: ScorerContext) -> None:
        super().__init__(use, context)
        assert context.target_model
        self.target_model = context.target_model
        self.sign = -1 if self.options.get("opposing") else 1

    @abstractmethod
    def _call(self, units: Sequence[Unit], data: TrainingData) -> InfluenceCall | SelfInfluenceCall: ...

    def planned_jobs(self, requests: Sequence[Request]) -> JobCalls:
        loss_calls = self._loss_calls([request.unit for request in requests])
        calls = [*(call for _, calls in self._gradient_calls(requests) for call in calls), *loss_calls.values()]
        return [call.job_call(self.target_model) for call in calls]

    def answer(self, requests: Sequence[Request]) -> list[Scores]:
        shares: dict[int, NDArray[np.float64]] = {}
        strongest: dict[int, float] = {}
        for positions, calls in tracked(self._gradient_calls(requests), len(requests), size=lambda item: len(item[0])):
            models = tracked(calls, len(calls), "models")
            results = list(zip(*(call.execute(self.target_model) for call in models), strict=True))
            if len(results) == 1:
                results *= len(positions)
            for position, by_model in zip(positions, results, strict=True):
                strongest[position] = float((self.sign * by_model[0]).max(initial=0))
                total = np.sum([_relative(self.sign * values) for values in by_model], axis=0)
                shares[position] = _relative(total)[requests[position].rows]
        if self.use.role == "relevance":
            return [Scores(shares[position]) for position in range(len(requests))]
        details = self._details([request.unit for request in requests])
        return [
            Scores(shares[i], details=dict.fromkeys(request.rows.tolist(), details[i] | {"strongest": strongest[i]}))
            for i, request in enumerate(requests)
        ]

    def _gradient_calls(
        self, requests: Sequence[Request]
    ) -> Iterator[tuple[list[int], list[InfluenceCall | SelfInfluenceCall]]]:
        """Yield for each corpus the positions of its requests, and for each model the call that serves them all."""
        by_corpus = defaultdict(list)
        for position, request in enumerate(requests):
            by_corpus[request.corpus, request.domain].append(position)
        for (corpus, domain), positions in by_corpus.items():
            units = [requests[position].unit for position in positions]
            call = self._call(units, self._training_data(corpus, domain))
            yield positions, [call, *self._on_base(call)]

    def _on_base(self, call: InfluenceCall | SelfInfluenceCall) -> Iterator[InfluenceCall]:
        """Yield the same call for the base model, if the query is pooled and that model is known."""
        if isinstance(call, InfluenceCall) and call.pooled and (base := self.target_model.base):
            is_large = shape_of(base.checkpoint).parameters >= LARGE_BASE_PARAMETERS
            layers = call.data.layers or ("attention" if is_large else None)
            yield replace(call, variant=base, data=replace(call.data, layers=layers))

    def _loss_calls(self, units: Sequence[Unit]) -> dict[str, LossCall]:
        """Return the calls for an entry's `loss` and `base_loss`.

        Some source is always the strongest, so only these losses show whether the training taught the unit at all.
        """
        if self.use.role == "relevance" or not units or not (base := self.target_model.base):
            return {}
        probes = [self.target_model.probe(unit.record) for unit in units]
        return {"loss": LossCall(None, probes), "base_loss": LossCall(base, probes)}

    def _details(self, units: Sequence[Unit]) -> list[dict[str, Any]]:
        entries: list[dict[str, Any]] = [{"basis": "estimated"} for _ in units]
        for entry, unit in zip(entries, units, strict=True):
            if expected := expected_output(unit):
                entry["expected"] = expected[slice(*aligned_span(unit, expected))]
        for key, call in self._loss_calls(units).items():
            for entry, unit, tokens in zip(entries, units, call.execute(self.target_model), strict=True):
                entry[key] = sum(token.loss for token in tokens if overlaps(token, unit.start, unit.end))
        return entries

    def _training_data(self, corpus: Corpus, domain: str) -> TrainingData:
        """Return the rows to take gradients of: the recipe's if the domain is or names them, or else the domain's."""
        spec, recipe = self.target_model.spec, self.target_model.model.training
        uses_recipe = recipe and (recipe.data == domain or parent_training_domain(spec, domain))
        rows = self.target_model.rows if uses_recipe else self.target_model.domains.open(domain).shared or corpus
        loss_on = self.options["loss_on"] or (recipe and recipe.loss_on) or "completion"
        layers, plain = self.options["layers"], self.options.get("plain", True)

        def build() -> TrainingData:
            self._validate(rows, domain, loss_on, is_split=bool(spec.domains[domain].split) and not uses_recipe)
            examples = list(map(self.target_model.example, rows.sources))
            indices = {source.id: [row] for row, source in enumerate(rows.sources)}
            rejected = set[int]()
            for source in rows.sources:
                if source.rejected is None:
                    continue
                if source.rejected.is_paired:
                    indices[source.id].append(len(examples))
                    examples.append(self.target_model.example(source._replace(exchange=source.rejected.exchange)))
                rejected.add(indices[source.id][-1])
            ids = ([source.id] if rows is corpus else source.members or [source.id] for source in corpus.sources)
            sources = tuple(tuple(index for id in members for index in indices.get(id, ())) for members in ids)
            # Rescaled apart, the two gradients of a pair would not cancel on the words that its replies share.
            normalized = not plain and len(examples) == len(rows.sources)
            max_length = recipe.max_length if recipe and uses_recipe else None
            return TrainingData(tuple(examples), sources, loss_on, layers, normalized, max_length, frozenset(rejected))

        return corpus.derived((TrainingData, rows, loss_on, layers, plain), build)

    def _validate(self, rows: Corpus, domain: str, loss_on: str, is_split: bool) -> None:
        fields = self.target_model.spec.domains[domain].fields
        replies = (source for source in rows.sources if any(map(source.row.has, key_fields(fields))))
        if is_split and (reply := next(replies, None)):
            message = (
                f"`split` cuts this reply from its prompt, and `{self.use.name}` must read a row as it was trained on"
            )
            raise RunError(reply.row.place, message, f"remove `split` from `{domain}`")
        if not any(
            has_training_target(source.text, None if loss_on == "all" else source.exchange) for source in rows.sources
        ):
            message = f"no row of `{domain}` has a text, a completion or a reply, so none has a gradient"
            help = f"fill them in; if the prompts were trained on too, give `{self.use.name}` `loss_on: all`"
            raise RunError(self.context.origin.place(("domains", domain)), message, help)

    def _influence_call(self, units: Sequence[Unit], data: TrainingData, preconditioned: bool) -> InfluenceCall:
        queries = list(map(self._query, units))
        if self.use.pools_units and any(queries):
            pooled = [*chain.from_iterable(queries), *self._contrast_terms]
            return InfluenceCall([pooled], data, preconditioned, pooled=True)
        # The index cannot subtract the gradient of a rejected reply.
        index = (self.sign, self.use.cutoff) if self.options.get("index") and not data.rejected else None
        return InfluenceCall(queries, data, preconditioned, index)

    @cached_property
    def _contrast_terms(self) -> list[LossTerm]:
        """The negative loss of each reply in the `contrast` domain."""
        if not (name := self.options["contrast"]):
            return []
        corpus = self.target_model.domains.open(name).shared
        assert corpus
        if not (probes := self.target_model.probes_of(corpus.in_order, max_words=None)):
            raise RunError(self.context.origin.place(("domains", name)), f"the contrast `{name}` contains no output")
        return [LossTerm(probe, 0, len(probe.record.output), sign=-1) for probe in probes]

    def _query(self, unit: Unit) -> list[LossTerm]:
        """Return the unit's loss, minus that of the text expected in its place. A unit that is right has no terms."""
        unit_loss = self.target_model.term(unit)
        if not (expected := expected_output(unit)):
            return [unit_loss]
        start, end = aligned_span(unit, expected)
        if expected[start:end].split() == unit.text.split():
            return []
        expected_probe = unit_loss.probe._replace(record=unit.record.answered(expected, is_continuation=False))
        return [unit_loss, LossTerm(expected_probe, start, end, sign=-1)] if end else [unit_loss]


class TracIn(GradientScorer):
    """TracIn on the last checkpoint (Pruthi et al., 2020): qᵀg."""

    def _call(self, units: Sequence[Unit], data: TrainingData) -> InfluenceCall:
        return self._influence_call(units, data, preconditioned=False)


class SelfInfluence(GradientScorer):
    """A source's influence on itself, gᵀH⁻¹g, which is the same for every unit."""

    def _call(self, units: Sequence[Unit], data: TrainingData) -> SelfInfluenceCall:
        return SelfInfluenceCall(data)


class Influence(GradientScorer):
    """The influence function qᵀH⁻¹g, with H approximated by EK-FAC (Grosse et al., 2023)."""

    def _call(self, units: Sequence[Unit], data: TrainingData) -> InfluenceCall:
        return self._influence_call(units, data, preconditioned=True)


def _relative(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return each positive value as a share of the largest, and 0 for the others."""
    return np.asarray(values.clip(0) / (values.max(initial=0) or 1))


def expected_output(unit: Unit) -> str:
    """Return the whole output that the unit's record expects, or "" if it gives none.

    A short answer such as "Canberra" is substituted into the actual output, so that the two differ only in the answer.
    """
    record = unit.record
    if not record.row.has("expected"):
        return ""
    expected = record.row.read("expected", as_text, "`expected` is the right output, as one text")
    count = len(words(expected))
    is_sentence = count > 2 and expected.rstrip().endswith((".", "!"))
    if is_sentence or count > min(MAX_SHORT_ANSWER_WORDS, len(words(record.output)) - 1):
        return expected
    return substitute_answer(record.output, record.input, expected.strip().removesuffix("."))


def substitute_answer(output: str, question: str, answer: str) -> str:
    """Return the output with a short answer in place of the phrase that most likely is its own answer.

    Only phrases of content words that the question lacks are considered. If the answer is a name or a number, it
    replaces the first phrase of that kind. Otherwise it replaces the last phrase.
    """
    if _YES_OR_NO.fullmatch(answer):
        opening = _YES_OR_NO.match(output)
        return output if opening and opening[1].lower() == answer.lower() else answer
    if regex.search(rf"(?<!\w){regex.escape(answer)}(?!\w)", output, regex.IGNORECASE):
        return output
    ignored = _STOP_WORDS | set(_WORD.findall(question.lower()))
    by_kind = groupby(_WORD.finditer(output), lambda word: word[0].lower() not in ignored and _kind(word[0]))
    phrases = [(kind, list(phrase)) for kind, phrase in by_kind if kind]
    if not phrases:
        return answer
    same_kind = [phrase for kind, phrase in phrases if kind == _kind(answer) != "word"]
    replaced = same_kind[0] if same_kind else phrases[-1][1]
    return output[: replaced[0].start()] + answer + output[replaced[-1].end() :]


def _kind(text: str) -> str:
    return "number" if text[:1].isdigit() else "name" if text[:1].isupper() else "word"


def aligned_span(unit: Unit, expected: str) -> TextSpan:
    """Return the span of `expected` that corresponds to the unit, when the two outputs are aligned word by word."""
    output = unit.record.output
    output_words, expected_words = words(output), words(expected)
    inside = [index for index, (start, end) in enumerate(output_words) if end > unit.start and start < unit.end]
    first, last = min(inside, default=0), max(inside, default=0) + 1
    matcher = SequenceMatcher(
        None, [output[a:b] for a, b in output_words], [expected[a:b] for a, b in expected_words], autojunk=False
    )
    aligned: list[TextSpan] = []
    for operation, start, end, expected_start, expected_end in matcher.get_opcodes():
        block = expected_words[expected_start:expected_end]
        if operation == "equal":
            aligned += block[max(first - start, 0) : max(last - start, 0)]
        # Words that the output omits belong to the unit after them or, at the very end, to the last unit.
        elif first <= start < last or start < first < end or start == last == len(output_words):
            aligned += block
    return (aligned[0][0], aligned[-1][1]) if aligned else (0, 0)
