"""The model under audit, and the models that its recipe would have made."""

import json
import math
import random
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from attrspec.claims.units import Unit
from attrspec.data.corpus import Corpus
from attrspec.data.domains import Domains
from attrspec.data.probes import probes
from attrspec.data.records import Record
from attrspec.data.sources import Source
from attrspec.errors import RunError
from attrspec.models.checkpoints import Checkpoint
from attrspec.models.endpoints.hosts import require_allowed
from attrspec.models.lm.variants import (
    Example,
    Examples,
    LoraSettings,
    Prompt,
    Recipe,
    RefusedPromptError,
    Sampling,
    TooLongError,
    Variant,
)
from attrspec.scorers.gradients.jobs import unpacked
from attrspec.scorers.job import Runner, Task, used_checkpoint
from attrspec.scorers.lm_jobs import ASK, EXAMPLE_LOSSES, LOSSES, RELEARNED_LOSSES, SALIENCY, WRITE
from attrspec.scorers.prompting import Prompter, prompt_for
from attrspec.spec.model import Records, Spec
from attrspec.syntax.tree import KeyPath
from attrspec.text.segmentation import TextSpan

MAX_NEW_TOKENS = 1024
"""The default limit. An output that reaches it is not complete, and no audit of it can pass."""
RELEARNING_STEPS = 20
_PROBE_WORDS = 64
_WRITTEN_AT_ONCE = 32

TokenLosses: TypeAlias = list[tuple[int, int, float, float]]


class Probe(NamedTuple):
    record: Record
    prompt: Prompt

    @property
    def item(self) -> tuple[str, str, str]:
        return self.prompt.dumps(), self.record.output, "written" if self.record.written else ""


class Generated(NamedTuple):
    text: str
    cut_off: bool
    """Whether it stopped at the default limit of tokens. A limit that the spec sets is part of what it audits."""


class ExampleLoss(NamedTuple):
    """A model's loss on the learnt tokens of a training example."""

    total: float
    tokens: int


class LossTerm(NamedTuple):
    """The loss of a span of an output, as part of a sum."""

    probe: Probe
    start: int
    end: int
    sign: int = 1


class TargetModel:
    """Nothing is looked up or read until it is needed. `None` for a variant is the model under audit."""

    def __init__(self, spec: Spec, domains: Domains, jobs: Runner, shift: int = 0) -> None:
        assert spec.model
        self.spec, self.model, self.domains, self.jobs = spec, spec.model, domains, jobs
        self.shift = shift
        """What a rerun adds to every seed."""
        self.seeds: dict[str, set[int]] = {}
        self.retrained: set[tuple[int, tuple[int, ...]]] = set()
        """Each training that a result rests on, besides the recipe's own."""
        self._prompter: Prompter | None = None
        self._row_places: dict[Prompt, str] = {}

    def prompter(self, record: Record) -> Prompter:
        """A record's units come in a row, and share it."""
        own = self._prompter
        if own is None or own.record is not record:
            own = self._prompter = Prompter(self.spec, self.domains, record)
        return own

    def probe(self, record: Record) -> Probe:
        return Probe(record, self.prompter(record).whole)

    def probes_of(self, sources: Iterable[Source]) -> list[Probe]:
        """Return the starts of these sources as texts to measure a loss on."""
        records = probes(sources, Records.model_construct(continuation=_PROBE_WORDS), generate=False)
        return [Probe(record, self.bare_prompt(record)) for record in records if record.output]

    @cached_property
    def rows(self) -> Corpus:
        """The recipe's data."""
        assert self.model.training
        corpus = self.domains.open(self.model.training.data).shared
        assert corpus
        if not corpus.has_text.any():
            raise RunError(self.spec.origin.place(("model", "training", "data")), "the recipe has no rows to train on")
        return corpus

    @cached_property
    def every_row(self) -> frozenset[int]:
        return frozenset(self.rows.rows.tolist())

    def trained(self, removed: Collection[int] = (), run: int = 0) -> Variant:
        """What the recipe trains without these of `rows`, under its seed plus `run`."""
        assert self.model.training
        if len(removed) == len(self.every_row):
            return Variant(self._recipe.checkpoint)
        seed = self.model.training.seed + self.shift + run
        self.seeds.setdefault("training", set()).add(seed)
        return self._recipe._replace(seed=seed, removed=tuple(sorted(removed)))

    def losses(self, variant: Variant | None, probes: Sequence[Probe]) -> list[TokenLosses]:
        with self._naming_records(probes):
            return self._run(LOSSES, variant, [probe.item for probe in probes])

    def losses_around_relearning(
        self, variant: Variant | None, probes: Sequence[Probe], retained: Collection[int]
    ) -> tuple[list[TokenLosses], list[TokenLosses]]:
        """Return a model's losses before and after about 20 more steps of the recipe on the `retained` rows."""
        if not retained:
            losses = self.losses(variant, probes)
            return losses, losses
        recipe, seed = self._recipe.recipe, self._recipe.seed
        assert recipe
        rows = random.Random(seed).sample(sorted(retained), min(len(retained), RELEARNING_STEPS * recipe.batch_size))
        epochs = math.ceil(RELEARNING_STEPS / math.ceil(len(rows) / recipe.batch_size))
        recipe = recipe._replace(examples=Examples.of(recipe.examples[row] for row in rows), epochs=epochs)
        relearning = Variant((variant or self.audited).checkpoint, recipe, seed)
        with self._naming_records(probes):
            results = self._run(RELEARNED_LOSSES, variant, [probe.item for probe in probes], relearning=relearning)
        return [before for before, _ in results], [after for _, after in results]

    def example_losses(self, variant: Variant | None, examples: Sequence[Example], loss_on: str) -> list[ExampleLoss]:
        items = [(example.prompt.dumps() if example.prompt else "", example.text) for example in examples]
        with self._naming_records([]):
            return [ExampleLoss(*result) for result in self._run(EXAMPLE_LOSSES, variant, items, loss_on=loss_on)]

    def saliency(
        self, probe: Probe, units: Sequence[TextSpan], sources: Sequence[Sequence[TextSpan]]
    ) -> list[list[float]]:
        with self._naming_records([probe]):
            item = (*probe.item, json.dumps(units), json.dumps(sources))
            gradients: list[list[float]] = self._run(SALIENCY, None, [item])[0]
            return gradients

    def term(self, unit: Unit) -> LossTerm:
        return LossTerm(self.probe(unit.record), unit.start, unit.end)

    def derivatives(
        self, task: Task, variant: Variant | None, queries: Sequence[Sequence[LossTerm]], **settings: Any
    ) -> list[NDArray[np.float64]]:
        """For each sum of losses, a number for each row or source of the training data."""
        items = [[json.dumps([*term.probe.item, *term[1:]]) for term in query] for query in queries]
        with self._naming_records([term.probe for query in queries for term in query]):
            return list(map(unpacked, self._run(task, variant, items, **settings)))

    @property
    def base(self) -> Variant | None:
        """What the model under audit was trained from, if a recipe or an adapter says."""
        checkpoint = self._recipe.checkpoint if self.model.training else self.audited.checkpoint.base
        return checkpoint and Variant(checkpoint)

    def write(self, variant: Variant | None, probes: Sequence[Probe], run: int = 0) -> list[Generated]:
        given, endpoint = self.model.generation, None if variant else self.model.endpoint
        seed = given.seed + self.shift + run if given.temperature else given.seed
        if given.temperature:
            self.seeds.setdefault("generation", set()).add(seed)
        limit, is_default = given.max_new_tokens or MAX_NEW_TOKENS, given.max_new_tokens is None
        sampling = Sampling(limit, given.temperature, given.top_p, seed, tuple(given.stop), fit_window=is_default)
        items = [(probe.prompt.dumps(),) for probe in probes]
        # A retraining is made once for all of them. Otherwise each few are stored as they come.
        step = len(items) if variant or endpoint else _WRITTEN_AT_ONCE

        def written(start: int) -> list[Any]:
            own = items[start : start + step]
            if endpoint:
                require_allowed(endpoint.url, self.jobs.allow_hosts, self.spec.origin.place(("model", "endpoint")))
                settings = {"url": endpoint.url, "model": endpoint.model or self.model.name, "sampling": sampling}
                self.jobs.models[endpoint.url] = endpoint.model or self.model.name or ""
                return self.jobs.run(ASK, settings, own)
            return self._run(WRITE, variant, own, sampling=sampling)

        with self._naming_records(probes):
            results = [result for own in self.jobs.map(written, range(0, len(items), step or 1)) for result in own]
        return [Generated(text, cut_off=is_default and not ended) for text, ended in results]

    def bare_prompt(self, record: Record) -> Prompt:
        """The prompt for an input with no context."""
        return prompt_for(self.spec, record, "")[0]

    def _run(self, task: Task, variant: Variant | None, items: Sequence[Sequence[str]], **settings: Any) -> list[Any]:
        variant = variant or self.audited
        kept = variant.recipe is None or variant == self._recipe
        if not kept:
            self.retrained.add((variant.seed, variant.removed))
        return self.jobs.run(task, {"variant": variant, "kept": kept, "device": self.jobs.device, **settings}, items)

    @cached_property
    def audited(self) -> Variant:
        if self.model.name and self.model.has_named_weights:
            return Variant(self._checkpoint(("model", "name"), self.model.name))
        return self.trained()

    @cached_property
    def _recipe(self) -> Variant:
        training = self.model.training
        assert training
        lora = training.lora
        recipe = Recipe(
            Examples.of(map(self.example, self.rows.sources)),
            training.epochs,
            training.learning_rate,
            training.batch_size,
            training.weight_decay,
            training.loss_on or "completion",
            LoraSettings(lora.r, lora.alpha, lora.dropout, tuple(lora.target_modules)) if lora else None,
            training.adam_epsilon,
        )
        return Variant(
            self._checkpoint(("model", "training", "base"), training.base), recipe, training.seed + self.shift
        )

    def example(self, source: Source) -> Example:
        exchange = source.exchange
        if exchange is None:
            return Example(None, source.text)
        if exchange.chat:
            prompt = Prompt(exchange.prompt, "chat", exchange.history, exchange.extras)
        else:
            # A prompt is put to the model as a record's input is.
            prompt = self.bare_prompt(Record(source.id, exchange.prompt, "", 1, source.row))
        self._row_places.setdefault(prompt, source.row.place)
        return Example(prompt, exchange.reply or "")

    def _checkpoint(self, at: KeyPath, name: str) -> Checkpoint:
        return used_checkpoint(name, at, self.spec.origin, self.jobs)[0]

    @contextmanager
    def _naming_records(self, probes: Sequence[Probe]) -> Iterator[None]:
        try:
            yield
        except TooLongError as error:
            place = next(probe.record.row.place for probe in probes if probe.prompt == error.prompt)
            message = f"the prompt and its output need {error.tokens} tokens, and the model reads {error.window}"
            help = "nothing is cut off: use a model with a longer window, less text, or a lower `max_new_tokens`"
            raise RunError(place, message, help) from None
        except RefusedPromptError as error:
            places = self._row_places | {probe.prompt: probe.record.row.place for probe in reversed(probes)}
            raise RunError(places.get(error.prompt), error.message, error.help) from None
