"""The target model, which is the model under audit, and the variants that its training recipe can make."""

import shlex
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from attrspec.claims.units import Unit
from attrspec.data.corpus import Corpus
from attrspec.data.domains import Domains
from attrspec.data.probes import probes
from attrspec.data.records import Record
from attrspec.data.sources import Source
from attrspec.data.training_file import TrainingFile
from attrspec.errors import RunError
from attrspec.models.checkpoints import Checkpoint, with_template_of
from attrspec.models.endpoints.access import require_allowed_host
from attrspec.models.lm.command import TrainingCommand, code_hashes
from attrspec.models.lm.prompts import Prompt, RefusedPromptError, Sampling, TooLongError
from attrspec.models.lm.recipes import Example, Examples, LoraSettings, Recipe, Variant
from attrspec.scorers.job import CacheMissError, Item, JobCall, Result, Runner, resolve_checkpoint
from attrspec.scorers.lm_jobs import (
    EndpointRequest,
    Inference,
    ModelEvaluation,
    PromptedOutput,
    RelearningTest,
    Retraining,
    SavedChatTemplate,
    TextGeneration,
)
from attrspec.scorers.prompting import PromptBuilder, prompt_for
from attrspec.spec.model import LEARNING_RATE, MAX_NEW_TOKENS, Records, Spec
from attrspec.syntax.tree import KeyPath

_PROBE_WORDS = 64
_GENERATION_BATCH = 32
_COMMAND_KEY = ("model", "training", "command")


class Probe(NamedTuple):
    """A record with the prompt that a model is given for it."""

    record: Record
    prompt: Prompt

    @property
    def item(self) -> PromptedOutput:
        return PromptedOutput(self.prompt, self.record.output, self.record.is_continuation)


class Generated(NamedTuple):
    text: str
    cut_off: bool
    """Whether it stopped at the default token limit. A limit that the spec sets is part of what is audited."""


class LossTerm(NamedTuple):
    """The loss of a span of a probe's output, as a term of a sum."""

    probe: Probe
    start: int
    end: int
    sign: int = 1


class TargetModel:
    """Turns questions about the target model and its variants into jobs. A variant of None is the target model.

    Checkpoints and training data are looked up only when they are needed.
    """

    def __init__(self, spec: Spec, domains: Domains, jobs: Runner, shift: int = 0) -> None:
        assert spec.model
        self.spec, self.model, self.domains, self.jobs = spec, spec.model, domains, jobs
        if self.model.training and self.model.training.command and not jobs.allow_command:
            message = (
                f"the spec trains with the command `{shlex.join(self.model.training.command)}`, which is not allowed"
            )
            help = "if you trust it and the scripts that it runs, add `--allow-command`, or `allow_command=True`"
            raise RunError(spec.origin.place(_COMMAND_KEY), message, help)
        self.seed_shift = shift
        """What a rerun adds to every seed."""
        self.seeds: dict[str, set[int]] = {}
        """The seeds that were used for `training` and for `generation`."""
        self.retrained: set[tuple[int, tuple[int, ...]]] = set()
        """The seed and the removed rows of each retraining that a result depends on."""
        self._prompt_builder: PromptBuilder | None = None
        self._row_places: dict[Prompt, str] = {}

    def prompt_builder(self, record: Record) -> PromptBuilder:
        """Return a record's prompt builder. The last one is reused, since a record's units are consecutive."""
        builder = self._prompt_builder
        if builder is None or builder.record is not record:
            builder = self._prompt_builder = PromptBuilder(self.spec, self.domains, record)
        return builder

    def probe(self, record: Record) -> Probe:
        return Probe(record, self.prompt_builder(record).full_prompt)

    def probes_of(self, sources: Iterable[Source], max_words: int | None = _PROBE_WORDS) -> list[Probe]:
        """Return the starts of these sources as texts to measure a loss on."""
        records = probes(sources, Records.model_construct(continuation=max_words), generate=False)
        return [Probe(record, self._prompt_without_context(record)) for record in records if record.output]

    def term(self, unit: Unit) -> LossTerm:
        return LossTerm(self.probe(unit.record), unit.start, unit.end)

    def example(self, source: Source) -> Example:
        """Return a source as the model is trained on it."""
        exchange = source.exchange
        if exchange is None:
            return Example(None, source.text)
        if exchange.chat:
            prompt = Prompt(exchange.prompt, "chat", exchange.history, exchange.extras)
        else:
            # A row's prompt is formatted as a record's input is.
            prompt = self._prompt_without_context(Record(source.id, exchange.prompt, "", 1, source.row))
        self._row_places.setdefault(prompt, source.row.place)
        return Example(prompt, exchange.reply or "")

    @cached_property
    def rows(self) -> Corpus:
        """The recipe's training data."""
        assert self.model.training
        corpus = self.domains.open(self.model.training.data).shared
        assert corpus
        if not corpus.has_text.any():
            raise RunError(self.spec.origin.place(("model", "training", "data")), "the recipe has no rows to train on")
        return corpus

    @cached_property
    def all_rows(self) -> frozenset[int]:
        return frozenset(self.rows.rows.tolist())

    def variant_of(self, checkpoint: Checkpoint) -> Variant:
        """Return a checkpoint in the spec's precision. Models that are compared must be rounded alike."""
        return Variant(checkpoint, precision="fp32" if self.model.trains_all_weights else self.model.precision)

    def variant_of_base(self, base: Checkpoint) -> Variant:
        """Like `variant_of`, and in the target model's chat template, so that both read and train on the same text."""
        if self.model.name and self.model.has_named_weights:
            base = with_template_of(self.target_variant.checkpoint, base)
        return self.variant_of(base)

    @cached_property
    def target_variant(self) -> Variant:
        """The target model: the weights that the spec names, or else what its recipe trains."""
        if self.model.name and self.model.has_named_weights:
            return self.variant_of(self._checkpoint(("model", "name"), self.model.name))
        return self.trained()

    @cached_property
    def recipe(self) -> Recipe:
        training = self.model.training
        assert training
        lora = training.lora
        return Recipe(
            examples=Examples.of(map(self.example, self.rows.sources)),
            epochs=training.epochs,
            learning_rate=training.learning_rate or LEARNING_RATE,
            batch_size=training.batch_size,
            weight_decay=training.weight_decay,
            loss_on=training.loss_on or "completion",
            lora=LoraSettings(lora.r, lora.alpha, lora.dropout, tuple(lora.target_modules)) if lora else None,
            adam_epsilon=training.adam_epsilon,
            lr_scheduler_type=training.lr_scheduler_type,
            warmup_steps=training.warmup_steps,
            gradient_accumulation_steps=training.gradient_accumulation_steps,
            max_steps=training.max_steps,
            max_length=training.max_length,
            max_grad_norm=training.max_grad_norm,
            command=self._command(training.command, training.data) if training.command else None,
        )

    @cached_property
    def fully_trained(self) -> Variant:
        """The variant that the recipe trains on all rows, under its first seed."""
        assert self.model.training
        seed = self.model.training.seed + self.seed_shift
        return self.variant_of_base(self._base_checkpoint)._replace(recipe=self.recipe, seed=seed)

    @cached_property
    def base(self) -> Variant | None:
        """The model that the target model was trained from, if a recipe or an adapter names it."""
        checkpoint = self._base_checkpoint if self.model.training else self.target_variant.checkpoint.base
        if checkpoint and self.model.training and self.model.training.command and not self.model.has_named_weights:
            checkpoint = self._with_template_of_command(checkpoint)
        return checkpoint and self.variant_of_base(checkpoint)

    @property
    def has_external_trainer(self) -> bool:
        """Whether the clean models of an erasure check come from a trainer that the recipe need not describe."""
        return bool(self.recipe.command or self.model.references)

    def compared_in_erasure(self, removed: Collection[int], run: int = 0) -> Variant:
        """Like `trained`, but return the spec's `original` or one of its `references` where it has them."""
        if not removed and self.model.original:
            return self.variant_of(self._checkpoint(("model", "original"), self.model.original))
        if 0 < len(removed) < len(self.all_rows) and self.model.references:
            return self.variant_of(self._references[run])
        return self.trained(removed, run)

    def trained(self, removed: Collection[int] = (), run: int = 0) -> Variant:
        """Return the variant that the recipe trains without the `removed` rows, under its seed plus `run`."""
        assert self.model.training
        if len(removed) == len(self.all_rows):
            assert self.base
            return self.base
        seed = self.model.training.seed + self.seed_shift + run
        self.seeds.setdefault("training", set()).add(seed)
        return self.fully_trained._replace(seed=seed, removed=tuple(sorted(removed)))

    def run(self, call: JobCall[Item, Result], probes: Sequence[Probe] = ()) -> list[Result]:
        """Run a job. An error about a prompt is reported at the probe or the training row that it came from."""
        variant = getattr(call.job, "variant", None)
        if variant and self._is_retrained(variant):
            self.retrained.add((variant.seed, variant.removed))
        try:
            return self.jobs.run(call)
        except TooLongError as error:
            place = next(probe.record.row.place for probe in probes if probe.prompt == error.prompt)
            message = f"the prompt and its output need {error.tokens} tokens, and the model reads {error.window}"
            help = "nothing is cut off: use a model with a longer window, less text, or a lower `max_new_tokens`"
            raise RunError(place, message, help) from None
        except RefusedPromptError as error:
            places = self._row_places | {probe.prompt: probe.record.row.place for probe in reversed(probes)}
            raise RunError(places.get(error.prompt), error.message, error.help) from None

    def evaluation_call(
        self, variant: Variant | None, evaluation: ModelEvaluation[Item, Result], items: Sequence[Item]
    ) -> JobCall[Item, Result]:
        """Return the job that evaluates a variant: a `Retraining`, unless the variant's weights can be reused."""
        variant = variant or self.target_variant
        if self._is_retrained(variant) or isinstance(evaluation, RelearningTest):
            return JobCall(Retraining(variant, self.jobs.device, evaluation), items)
        return JobCall(Inference(variant, self.jobs.device, evaluation), items)

    def generate(self, variant: Variant | None, probes: Sequence[Probe], run: int = 0) -> list[Generated]:
        """Generate an output for each probe's prompt. `run` is added to the seed, if the model samples."""
        # A retraining has to serve all prompts at once. The target model's outputs are cached a few at a time.
        size = len(probes) if variant or self.model.endpoint else _GENERATION_BATCH
        batches = [probes[start : start + size] for start in range(0, len(probes), size or 1)]
        outputs = self.jobs.map(lambda batch: self.run(self.generation_call(variant, batch, run), batch), batches)
        has_default_limit = self.model.generation.max_new_tokens is None
        return [Generated(reply.text, has_default_limit and not reply.finished) for batch in outputs for reply in batch]

    def generation_call(self, variant: Variant | None, probes: Sequence[Probe], run: int = 0) -> JobCall[Prompt, Any]:
        prompts, endpoint, sampling = [probe.prompt for probe in probes], self.model.endpoint, self.sampling(run)
        if variant or not endpoint:
            return self.evaluation_call(variant, TextGeneration(sampling), prompts)
        require_allowed_host(endpoint.url, self.jobs.allow_hosts, self.spec.origin.place(("model", "endpoint")))
        name = endpoint.model or self.model.name
        self.jobs.models[endpoint.url] = name or ""
        return JobCall(EndpointRequest(endpoint.url, name, sampling, "model"), prompts)

    def sampling(self, run: int = 0) -> Sampling:
        settings = self.model.generation
        seed = settings.seed
        if settings.temperature:
            seed += self.seed_shift + run
            self.seeds.setdefault("generation", set()).add(seed)
        return Sampling(
            max_new_tokens=settings.max_new_tokens or MAX_NEW_TOKENS,
            temperature=settings.temperature,
            top_p=settings.top_p,
            seed=seed,
            stop=tuple(settings.stop),
            fit_window=settings.max_new_tokens is None,
        )

    @cached_property
    def _base_checkpoint(self) -> Checkpoint:
        assert self.model.training
        return self._checkpoint(("model", "training", "base"), self.model.training.base)

    @cached_property
    def _references(self) -> list[Checkpoint]:
        """The clean checkpoints. Copies would hide the noise, and the deployed model is always like itself."""
        names = {self.target_variant.checkpoint.revision: self.model.name} if self.model.has_named_weights else {}
        references = []
        for index, name in enumerate(self.model.references):
            references.append(checkpoint := self._checkpoint(("model", "references", index), name))
            if checkpoint.revision in names:
                message = f"the reference `{name}` is the same model as `{names[checkpoint.revision]}`"
                help = "each reference must be a training of its own, with another seed"
                raise RunError(self.spec.origin.place(("model", "references", index)), message, help)
            names[checkpoint.revision] = name
        return references

    def _command(self, words: Sequence[str], data: str) -> TrainingCommand:
        origin, domain = self.spec.origin, self.domains.open(data)
        folder = origin.folder(_COMMAND_KEY).resolve()
        file = TrainingFile.read(domain.listing.files, list(self.rows.in_order[0].row.data))
        return TrainingCommand(
            words=tuple(words),
            folder=str(folder),
            code=code_hashes(words, folder, origin.boundary_at(_COMMAND_KEY)),
            data_hashes=tuple(domain.hashes.values()),
            data=file,
            positions=tuple(file.positions[source.row.place] for source in self.rows.sources),
            place=origin.place(_COMMAND_KEY),
        )

    def _with_template_of_command(self, base: Checkpoint) -> Checkpoint:
        """Return the base with the chat template that the command saves, which is known only once it has run."""
        with suppress(CacheMissError):  # An estimate runs no command.
            (of_base,), (trained,) = (
                self.run(self.evaluation_call(variant, SavedChatTemplate(), [""]))
                for variant in (self.variant_of(base), self.fully_trained)
            )
            if trained and trained != of_base:
                return base._replace(chat_template=trained)
        return base

    def _is_retrained(self, variant: Variant) -> bool:
        return variant.recipe is not None and variant != self.fully_trained

    def _prompt_without_context(self, record: Record) -> Prompt:
        return prompt_for(self.spec, record, "").prompt

    def _checkpoint(self, key: KeyPath, name: str) -> Checkpoint:
        return resolve_checkpoint(name, key, self.spec.origin, self.jobs)[0]
