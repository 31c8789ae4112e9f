"""Asks a language model that the spec names, on this machine or at an endpoint."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from attrspec.errors import RunError
from attrspec.models.endpoints.hosts import require_allowed
from attrspec.models.lm.replies import CUT_OFF, without_reasoning
from attrspec.models.lm.variants import Prompt, RefusedPromptError, Sampling, TooLongError
from attrspec.scorers.job import Runner, Task, used_checkpoint
from attrspec.scorers.lm_jobs import ASK, REPLY, YES_OR_NO
from attrspec.spec.origin import Origin
from attrspec.syntax.tree import KeyPath

# A server tokenizes the prompt itself, so the usual spellings of control tokens are broken before it sees them.
_CONTROL = re.compile(r"<(?=[|｜]|/?s>|(?:start|end)_of_turn>|[be]os>|</?SYS>>)|\[(?=/?(?:INST|SYSTEM_PROMPT)\])")
_VERDICT = re.compile(
    r"""[\s*_"'`#]*(?:(?:the |final )?answer(?: is)?[\s:*_"'`]*)?"""
    r"""(yes|no)(?=[.,:;!*_"'`\n]| [-–—(]| (?:the|it)\b|\s*$)""",
    re.IGNORECASE,
)


class Reply(NamedTuple):
    text: str
    fault: str = ""
    """Why there is no text, as in "was cut off"."""


class AssistantPrompt(NamedTuple):
    prompt: str
    place: str
    """The user's data that it is about."""


def filled(template: str, values: Mapping[str, str]) -> str:
    """Each `{name}` is replaced once. No value can close the tag that it stands in, or act as a control token."""
    names = "|".join(values)
    tag = re.compile(rf"<(?=/?(?:{names})>)", re.IGNORECASE)
    return re.sub(rf"\{{({names})\}}", lambda own: tag.sub("< ", _CONTROL.sub(r"\g<0> ", values[own[1]])), template)


class Asker:
    """Each question is a job. Decoding is greedy."""

    def __init__(self, model: str | None, endpoint: str | None, at: KeyPath, origin: Origin, jobs: Runner) -> None:
        """`at` is the mapping of the spec that holds `model` and `endpoint`."""
        self.endpoint, self.jobs = endpoint, jobs
        self.settings: dict[str, Any]
        if endpoint:
            require_allowed(endpoint, jobs.allow_hosts, origin.place((*at, "endpoint")))
            jobs.models[f"{model} at {endpoint}" if model else endpoint] = model or ""
            self.settings = {"url": endpoint, "model": model, "part": "units" if at == ("units",) else "judge"}
        else:
            assert model
            checkpoint, _ = used_checkpoint(model, (*at, "model"), origin, jobs)
            self.settings = {"checkpoint": checkpoint, "device": jobs.device}

    def write(self, questions: Sequence[AssistantPrompt], max_new_tokens: int) -> list[Reply]:
        """A reply is without the reasoning that some models write first. A limit of 0 is the endpoint's own."""
        sampling = Sampling(max_new_tokens, temperature=0, top_p=1, seed=0, stop=())
        if self.endpoint:
            results = self._run(ASK, questions, sampling=sampling)
            return [Reply("", own) if isinstance(own, str) else Reply(own[0].strip()) for own in results]
        results = self._run(REPLY, questions, sampling=sampling)
        return [Reply(without_reasoning(text).strip()) if ended else Reply("", CUT_OFF) for text, ended in results]

    def agree(self, questions: Sequence[AssistantPrompt], max_new_tokens: int) -> list[float | Reply]:
        """A local model's probability of yes against no, or an endpoint's 1 or 0. A `Reply` is neither yes nor no."""
        if not self.endpoint:
            results = self._run(YES_OR_NO, questions)
            return [Reply("", result) if isinstance(result, str) else result for result in results]
        # In an output, a stray closing tag may be a mention. Before a verdict, it can only end a thought.
        replies = self.write(questions, max_new_tokens)
        verdicts = ((_VERDICT.match(reply.text.rpartition("</think>")[2]), reply) for reply in replies)
        return [float(verdict[1].lower() == "yes") if verdict else reply for verdict, reply in verdicts]

    def _run(self, task: Task, questions: Sequence[AssistantPrompt], **settings: Any) -> list[Any]:
        items = [(Prompt(question.prompt, "auto").dumps(),) for question in questions]
        try:
            return self.jobs.run(task, self.settings | settings, items)
        except RefusedPromptError as error:
            prompt, message, help = error.prompt, error.message, error.help
        except TooLongError as error:
            prompt, name = error.prompt, self.settings["checkpoint"].location
            message = f"a question about this needs {error.tokens} tokens, and `{name}` reads {error.window}"
            help = "nothing is cut off: use a model that reads more, shorter units, or for `judge` a lower `window`"
        raise RunError(next((own.place for own in questions if own.prompt == prompt.text), None), message, help)
