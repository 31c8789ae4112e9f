"""Plain data that says which weights to use and what to give them. It makes up the keys of jobs."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from attrspec.data.chats import Extras, Turn
from attrspec.models.checkpoints import Checkpoint

CONTEXTS_KEPT = 4
"""How many records' keys and values stay in memory between screening and measuring."""


class Prompt(NamedTuple):
    text: str
    form: Literal["raw", "template", "auto", "chat"]
    """`auto` is a chat if the model has a chat template. `template` is raw text, except at an endpoint."""
    history: tuple[tuple[str, str], ...] = ()
    """The roles and contents of the messages before it."""
    extras: str = ""
    """The rest of a chat, as an `Exchange` has it."""
    open_role: str = ""
    """If `text` is the start of a message that a local model is to continue, that message's role."""

    def messages(self, reply: str | None = None) -> list[Turn]:
        return Extras.loads(self.extras).around(self.history, self.text, reply)

    def dumps(self) -> str:
        return json.dumps(self)

    @classmethod
    def loads(cls, text: str) -> "Prompt":
        content, form, history, extras, open_role = json.loads(text)
        return cls(content, form, tuple(map(tuple, history)), extras, open_role)


class Example(NamedTuple):
    """A row of training data. Plain text has no prompt."""

    prompt: Prompt | None
    text: str


@dataclass(frozen=True)
class Examples(Sequence[Example]):
    """Examples that are hashed once. From then on their digest stands for them, in every key."""

    digest: str
    rows: tuple[Example, ...] = field(compare=False, repr=False)

    @classmethod
    def of(cls, examples: Iterable[Example]) -> "Examples":
        rows = tuple(examples)
        return cls(key_of(rows), rows)

    def __getitem__(self, index: Any) -> Any:
        return self.rows[index]

    def __len__(self) -> int:
        return len(self.rows)


class LoraSettings(NamedTuple):
    r: int
    alpha: int
    dropout: float
    target_modules: tuple[str, ...]


class Recipe(NamedTuple):
    examples: Sequence[Example]
    epochs: int
    learning_rate: float
    batch_size: int
    weight_decay: float
    loss_on: str
    lora: LoraSettings | None
    adam_epsilon: float = 1e-8


class Variant(NamedTuple):
    """A checkpoint as it is, or as a recipe trains it without some of its examples."""

    checkpoint: Checkpoint
    recipe: Recipe | None = None
    seed: int = 0
    removed: tuple[int, ...] = ()


def key_of(*content: object) -> str:
    return hashlib.sha256(json.dumps(content, default=str).encode()).hexdigest()


def weights_name(variant: Variant, device: str | None) -> str:
    """What the model under audit is kept under, once it has been trained."""
    return f"weights-{key_of(variant, device)}"


class Sampling(NamedTuple):
    max_new_tokens: int
    temperature: float
    top_p: float
    seed: int
    stop: tuple[str, ...]
    fit_window: bool = False
    """Whether `max_new_tokens` is only an upper limit, which is lowered to the room left in a local model's window."""


def overlaps(token: Sequence[float], start: int, end: int) -> bool:
    """Whether a token, which starts with its own span, belongs to a span of the text."""
    return token[1] > start and token[0] < end


class RefusedPromptError(ValueError):
    """The model's chat template, or its endpoint, turns down one prompt."""

    def __init__(self, prompt: Prompt, message: str, help: str) -> None:
        super().__init__(prompt, message, help)
        self.prompt, self.message, self.help = prompt, message, help


class TooLongError(ValueError):
    """A prompt with its output does not fit in the model's window."""

    def __init__(self, prompt: Prompt, tokens: int, window: int) -> None:
        super().__init__(prompt, tokens, window)
        self.prompt, self.tokens, self.window = prompt, tokens, window
