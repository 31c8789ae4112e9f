"""The jobs that run the target model or a retrained variant of it, and the one that calls an endpoint.

`Inference` and `Retraining` differ in where the weights come from. A `ModelEvaluation` says what to compute with them.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from os.path import commonprefix
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeAlias, cast

from attrspec.cost.hardware import ModelShape
from attrspec.cost.meter import BATCH_TOKENS, CostMeter, example_tokens, prompt_text, token_count
from attrspec.models.lm.prompts import EndpointReply, GeneratedText, Prompt, Sampling
from attrspec.models.lm.recipes import Example, Recipe, Variant, snapshot_interval, weights_name
from attrspec.scorers.job import REQUESTS_AT_ONCE, Item, Job, Result

if TYPE_CHECKING:
    from attrspec.models.lm.tokenization import LmTokenizer, TokenizedText

LM_LIBRARIES = ("torch", "transformers", "tokenizers", "peft")

_REQUEST_SECONDS = 2
_TYPICAL_OUTPUT_TOKENS = 256
_MAX_GENERATION_BATCH = 64
_LENGTH_SAMPLE = 64


class PromptedOutput(NamedTuple):
    prompt: Prompt
    output: str
    is_generated: bool
    """Whether the model generated the output in this run, which decides how it is tokenized after the prompt."""

    def encoded(self, tokenizer: "LmTokenizer") -> "TokenizedText":
        return tokenizer.encode(self.prompt, self.output, self.is_generated)

    @property
    def token_count(self) -> float:
        return token_count(prompt_text(self.prompt), self.output)


class TokenLoss(NamedTuple):
    start_offset: int
    end_offset: int
    loss: float
    """−log p(token), in nats."""
    shortfall: float
    """log p(the model's first choice) − log p(token)."""


TokenLosses: TypeAlias = list[TokenLoss]


class ExampleLoss(NamedTuple):
    """A model's loss on those tokens of a training example that it is trained to predict."""

    total: float
    tokens: int


class ModelEvaluation(ABC, Generic[Item, Result]):
    """Something to compute with a language model. A subclass is a frozen dataclass of its settings."""

    @abstractmethod
    def run(self, items: Sequence[Item], tokenizer: "LmTokenizer", load_model: Callable[[], Any]) -> Sequence[Result]:
        """Tokenize first and call `load_model` once, so that a prompt that is too long fails before any training."""

    @abstractmethod
    def cost(self, items: Sequence[Item], shape: ModelShape, meter: CostMeter) -> None: ...

    def from_json(self, value: Any) -> Result:
        return cast(Result, value)


class TargetModelJob(Job[Item, Result]):
    """These jobs have one version, because it names the folder in which they share the target model's weights."""

    version = 7
    libraries = LM_LIBRARIES
    batch_characters = None


@dataclass(frozen=True)
class _EvaluationJob(TargetModelJob[Item, Result]):
    variant: Variant
    device: str | None
    evaluation: ModelEvaluation[Item, Result]

    def from_json(self, value: Any) -> Result:
        return self.evaluation.from_json(value)

    def _evaluate(self, items: Sequence[Item], variant: Variant, load: Callable[[Variant], Any]) -> Sequence[Result]:
        from attrspec.models.lm.tokenization import load_tokenizer

        return self.evaluation.run(items, load_tokenizer(variant.checkpoint), partial(load, variant))


class Inference(_EvaluationJob[Item, Result]):
    """Evaluates a checkpoint or the target model, which stays in memory.

    If only a recipe defines the target model, it is trained on first use and its weights are cached in the folder.
    """

    def run(self, items: Sequence[Item], folder: Path | None) -> Sequence[Result]:
        from attrspec.models.lm.weights import after_command, cached_model

        variant = after_command(self.variant, folder)
        return self._evaluate(items, variant, partial(cached_model, device=self.device, folder=folder))

    def cost(self, items: Sequence[Item], folder: Path | None, meter: CostMeter) -> None:
        self.evaluation.cost(items, meter.load_target(self.variant, folder), meter)


class Retraining(_EvaluationJob[Item, Result]):
    """Trains a variant once on a fresh copy of its checkpoint, evaluates it on all items, and discards the weights.

    A small checkpoint from the user's command stays in the folder, so that other items need no new training.
    """

    def run(self, items: Sequence[Item], folder: Path | None) -> Sequence[Result]:
        from attrspec.models.lm.weights import after_command_once, make_model

        with after_command_once(self.variant, folder) as variant:
            return self._evaluate(items, variant, partial(make_model, device=self.device))

    def cost(self, items: Sequence[Item], folder: Path | None, meter: CostMeter) -> None:
        shape = meter.load_for_training(self.variant)
        if self.variant.recipe and not (folder and (folder / weights_name(self.variant, self.device)).is_dir()):
            # A seed's first retraining finds no snapshot to resume from.
            resumes = bool(self.variant.removed) and not meter.is_first(("snapshots", self.variant.seed))
            share = retraining_share(self.variant.recipe, shape, len(self.variant.removed), resumes)
            meter.train(shape, self.variant.recipe, share)
            meter.work.retrainings += 1
        self.evaluation.cost(items, shape, meter)


def retraining_share(recipe: Recipe, shape: ModelShape, removed: int, resumes: bool = True) -> float:
    """Return the expected cost of a retraining without this many rows, as a share of a training on all rows."""
    if recipe.command:
        return 1
    rows, resumed_steps = len(recipe.examples), 0.0
    steps, steps_per_epoch = recipe.steps(rows), math.ceil(rows / recipe.rows_per_step)
    if resumes:
        sample = recipe.examples[:: math.ceil(rows / _LENGTH_SAMPLE)]
        trained = shape.trained_parameters(recipe.lora)
        tokens_per_step = recipe.rows_per_step * fmean(map(example_tokens, sample))
        interval = snapshot_interval(steps_per_epoch, tokens_per_step, trained, shape.parameters)
        # A snapshot serves if no removed row comes before it.
        stops = range(interval, min(steps_per_epoch, steps), interval)
        resumed_steps = interval * sum((1 - stop * recipe.rows_per_step / rows) ** removed for stop in stops)
    return (1 - resumed_steps / steps) * (1 - removed / rows)


@dataclass(frozen=True)
class OutputLosses(ModelEvaluation[PromptedOutput, TokenLosses]):
    """The loss of each token of an output, given its prompt."""

    def run(
        self, items: Sequence[PromptedOutput], tokenizer: "LmTokenizer", load_model: Callable[[], Any]
    ) -> list[TokenLosses]:
        sequences = [item.encoded(tokenizer) for item in items]
        return _token_losses(load_model(), sequences)

    def cost(self, items: Sequence[PromptedOutput], shape: ModelShape, meter: CostMeter) -> None:
        previous = ""
        for prompt, output in sorted((prompt_text(item.prompt), item.output) for item in items):
            # The prefix that a prompt shares with the previous one comes from the KV cache.
            new = prompt[len(commonprefix([previous, prompt])) :]  # noqa: RUF071, these are not paths
            length = token_count(prompt, output)
            meter.forward(shape, token_count(new, output), 1, length=length, logits=token_count(output))
            previous = prompt

    def from_json(self, value: Any) -> TokenLosses:
        return list(map(TokenLoss._make, value))


@dataclass(frozen=True)
class RelearningTest(ModelEvaluation[PromptedOutput, list[TokenLosses]]):
    """The token losses at first, and after further training at each of the learning rates in turn.

    It changes the weights, so it needs a `Retraining`.
    """

    recipe: Recipe
    seed: int
    learning_rates: tuple[float, ...]

    def run(
        self, items: Sequence[PromptedOutput], tokenizer: "LmTokenizer", load_model: Callable[[], Any]
    ) -> list[list[TokenLosses]]:
        from attrspec.models.lm.weights import train_further

        sequences, model = [item.encoded(tokenizer) for item in items], load_model()
        stages = chain([model], train_further(model, tokenizer, self.recipe, self.seed, self.learning_rates))
        return list(map(list, zip(*(_token_losses(stage, sequences) for stage in stages), strict=True)))

    def cost(self, items: Sequence[PromptedOutput], shape: ModelShape, meter: CostMeter) -> None:
        meter.train(shape, self.recipe, len(self.learning_rates), on_own_copy=True)
        with meter.times(1 + len(self.learning_rates)):
            OutputLosses().cost(items, shape, meter)

    def from_json(self, value: Any) -> list[TokenLosses]:
        return list(map(OutputLosses().from_json, value))


def _token_losses(model: Any, sequences: "list[TokenizedText]") -> list[TokenLosses]:
    from attrspec.models.lm.losses import prefix_cached_losses

    return [
        [TokenLoss(*sequence.offsets[position], *loss) for position, loss in zip(sequence.output, losses, strict=True)]
        for sequence, losses in zip(sequences, prefix_cached_losses(model, sequences), strict=True)
    ]


@dataclass(frozen=True)
class ExampleLosses(ModelEvaluation[Example, ExampleLoss]):
    """The training loss of each example."""

    loss_on: str

    def run(
        self, items: Sequence[Example], tokenizer: "LmTokenizer", load_model: Callable[[], Any]
    ) -> list[ExampleLoss]:
        from attrspec.models.lm.losses import text_loss

        model = load_model()
        return [
            ExampleLoss(*text_loss(model, tokenizer.training_sequences([item], self.loss_on), tokenizer.eos_id))
            for item in items
        ]

    def cost(self, items: Sequence[Example], shape: ModelShape, meter: CostMeter) -> None:
        for example in items:
            length = token_count(prompt_text(example.prompt), example.text)
            meter.forward(shape, length, 1, length=length, logits=token_count(example.text))

    def from_json(self, value: Any) -> ExampleLoss:
        return ExampleLoss(*value)


@dataclass(frozen=True)
class TextGeneration(ModelEvaluation[Prompt, GeneratedText]):
    """The model's output for each prompt."""

    sampling: Sampling

    def run(
        self, items: Sequence[Prompt], tokenizer: "LmTokenizer", load_model: Callable[[], Any]
    ) -> list[GeneratedText]:
        from attrspec.models.lm.generation import generate

        sampling = self.sampling
        room = 1 if sampling.fit_window else sampling.max_new_tokens
        ids = [tokenizer.encode(prompt, room=room).ids for prompt in items]
        return [
            GeneratedText(tokenizer.template.with_opening_tag(prompt, text, finished and not sampling.stop), finished)
            for prompt, (text, finished) in zip(items, generate(load_model(), tokenizer, ids, sampling), strict=True)
        ]

    def cost(self, items: Sequence[Prompt], shape: ModelShape, meter: CostMeter) -> None:
        lengths = [token_count(prompt_text(prompt)) for prompt in items]
        longest, new_tokens = max(*lengths, 1), expected_output_tokens(self.sampling)
        batch_size = 1 if self.sampling.temperature else min(max(2 * BATCH_TOKENS // longest, 1), _MAX_GENERATION_BATCH)
        passes, generated = new_tokens * math.ceil(len(items) / batch_size), new_tokens * len(items)
        meter.forward(shape, sum(lengths) + generated, passes, length=longest, logits=generated)
        meter.assume(f"a model writes {new_tokens} tokens for each output")

    def from_json(self, value: Any) -> GeneratedText:
        return GeneratedText(*value)


@dataclass(frozen=True)
class SavedChatTemplate(ModelEvaluation[str, str]):
    """The model's default chat template, or "" if it has none. The item is not read, and no weights are loaded."""

    def run(self, items: Sequence[str], tokenizer: "LmTokenizer", load_model: Callable[[], Any]) -> list[str]:
        return [tokenizer.tokenizer.get_chat_template() if tokenizer.tokenizer.chat_template else "" for _ in items]

    def cost(self, items: Sequence[str], shape: ModelShape, meter: CostMeter) -> None:
        pass


def expected_output_tokens(sampling: Sampling) -> int:
    """Guess an output's length. A model may reach a limit that the spec sets, but seldom the default limit."""
    return _TYPICAL_OUTPUT_TOKENS if sampling.fit_window else sampling.max_new_tokens


@dataclass(frozen=True)
class EndpointRequest(Job[Prompt, EndpointReply]):
    """An endpoint's reply to each prompt. One with a fault is not cached."""

    url: str
    model: str | None
    sampling: Sampling
    spec_part: str
    """The part of the spec that names the endpoint: `model`, `judge` or `units`."""

    version = 4
    libraries = ()
    batch_characters = 1
    is_request = True

    def run(self, items: Sequence[Prompt], folder: Path | None) -> list[EndpointReply]:
        from attrspec.models.endpoints.client import complete

        return [complete(self.url, self.model, item, self.sampling, self.spec_part) for item in items]

    def cost(self, items: Sequence[Prompt], folder: Path | None, meter: CostMeter) -> None:
        meter.wait(_REQUEST_SECONDS * math.ceil(len(items) / REQUESTS_AT_ONCE))
        meter.requests[self.url] += meter.scaled(len(items))
        meter.assume(f"an endpoint answers in {_REQUEST_SECONDS} s")

    def from_json(self, value: Any) -> EndpointReply:
        return EndpointReply(*value)

    def is_cacheable(self, value: Any) -> bool:
        return not self.from_json(value).fault
