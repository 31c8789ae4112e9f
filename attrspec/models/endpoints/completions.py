"""Has an OpenAI-compatible server write, and tells a reply from what only looks like one."""

import json
import re
from collections import defaultdict

from attrspec.data.chats import Extras
from attrspec.errors import RunError
from attrspec.models.endpoints.client import EndpointError, post, without_key
from attrspec.models.endpoints.credentials import key_advice
from attrspec.models.lm.replies import CUT_OFF, without_reasoning
from attrspec.models.lm.tool_calls import with_json_arguments
from attrspec.models.lm.variants import Prompt, RefusedPromptError, Sampling

_TOO_LONG = re.compile(r"context[_ ](?:length|size|window)|too long|string_above_max_length", re.IGNORECASE)
_FILTERED = re.compile(r"content_filter|content_policy_violation|invalid_prompt")
# Besides OpenAI's values, Together sends `eos`, TGI `eos_token` and `stop_sequence`, and gateways pass on Anthropic's.
_FINISHED = ("stop", "eos", "eos_token", "stop_sequence", "end_turn")
_AT_THE_LIMIT = ("length", "model_length", "max_tokens", "model_context_window_exceeded")
_LESS_TEXT = "nothing is cut off: give the model a longer context, or less text (for `judge`, a lower `window`)"
_SMALLEST_CONTEXT = 512

_lacking: dict[tuple[str, str | None], frozenset[str]] = defaultdict(frozenset)
"""The parameters that each model has turned down."""


def complete(url: str, model: str | None, prompt: Prompt, sampling: Sampling, part: str) -> tuple[str, bool] | str:
    """The output, and whether it ended by itself. A raw prompt goes to `/completions`, and any other to the chat.

    `part` is the part of the spec that asks. `judge` and `units` need a whole text, and can do without one: they are
    then given what became of the reply, such as "was empty". For `model` that is an error.
    """
    raw = prompt.form == "raw"
    try:
        reply = _request(url, model, prompt, sampling, part)
        text, reason, refusal, tokens_read = _read(reply, raw)
    except EndpointError as error:
        if error.status == 413 or (error.status in (400, 422) and _TOO_LONG.search(error.cause)):
            message = f"the prompt is too long for the endpoint: {error}"
            raise RefusedPromptError(prompt, message, _LESS_TEXT) from None
        if not (error.status == 400 and _FILTERED.search(error.cause)):
            raise _failure(url, error, part) from None
        text, reason, refusal, tokens_read = "", "content_filter", "", 0

    # Ollama drops what its context cannot hold, and says nothing. A word is at least a token.
    words = sum(len(own["content"].split()) for own in prompt.messages())
    if _SMALLEST_CONTEXT <= tokens_read < words:
        message = f"the endpoint read {tokens_read} tokens of a prompt of {words} words"
        raise RefusedPromptError(prompt, message, _LESS_TEXT)

    audited, ended = part == "model", reason not in _AT_THE_LIMIT
    # A refusal is what the model under audit says to its users.
    text = without_key((text if raw else without_reasoning(text)) or refusal)
    if not reason:
        fault = "had no `finish_reason`, and so may be incomplete"
    elif reason not in _FINISHED + _AT_THE_LIMIT:
        fault = f"was stopped by `{without_key(reason)[:80]}`"
    elif not ended and not (audited and text):
        fault = CUT_OFF
    elif refusal and not audited:
        fault = "was a refusal"
    elif not (text.strip() or raw or sampling.stop):
        fault = "was empty"
    else:
        return text, ended
    if not audited:
        return fault
    if ended and reason != "content_filter":
        raise _failure(url, EndpointError(f"its reply {fault}"), part)
    help = "" if ended else "reasoning counts too: raise `model.generation.max_new_tokens`"
    raise RefusedPromptError(prompt, f"the endpoint gave no output, as its reply {fault}", help)


def _request(url: str, model: str | None, prompt: Prompt, sampling: Sampling, part: str) -> str:
    """Reasoning models take fewer parameters, and servers differ. Only a refusal tells which."""
    raw = prompt.form == "raw"
    # The model under audit must sample as the spec says. 1 is what a server takes for granted.
    spare = {name for name in ("temperature", "top_p") if part != "model" or getattr(sampling, name) == 1}
    spare |= {"seed", "max_tokens"}
    while True:
        lacking = _lacking[url, model] & spare
        body = {
            "model": model,
            **({"prompt": prompt.text} if raw else {"messages": with_json_arguments(prompt.messages())}),
            "tools": None if raw else Extras.loads(prompt.extras).tools or None,
            # Some servers ignore the newer name.
            "max_completion_tokens" if "max_tokens" in lacking else "max_tokens": sampling.max_new_tokens or None,
            "temperature": sampling.temperature,
            "top_p": sampling.top_p,
            "seed": sampling.seed,
            "stop": sampling.stop or None,
        }
        body = {name: value for name, value in body.items() if value is not None and name not in lacking}
        try:
            return post(url, "/completions" if raw else "/chat/completions", body)
        except EndpointError as error:
            if not (named := set(filter(error.lacks, body.keys() & spare))):
                raise
            _lacking[url, model] |= named


def _read(reply: str, raw: bool) -> tuple[str, str, str, int]:
    """Its text, why it ended, its refusal, and the tokens of the prompt, or 0."""
    try:
        whole = json.loads(reply)
        choice = whole["choices"][0]
        message = {"content": choice["text"]} if raw else choice["message"]
        content = message.get("content") or ""
        parts = [content] if isinstance(content, str) else [own["text"] for own in content if own["type"] == "text"]
        tokens_read = int((whole.get("usage") or {}).get("prompt_tokens") or 0)
        reason = " ".join(str(choice.get("finish_reason") or "").split()).lower()
        return "".join(parts), reason, str(message.get("refusal") or ""), tokens_read
    except (ValueError, LookupError, TypeError, AttributeError):
        raise EndpointError(f"its reply is not a completion: {reply}") from None


def _failure(url: str, error: EndpointError, part: str) -> RunError:
    if error.lacks("temperature") or error.lacks("top_p") or error.lacks("stop"):
        help = "a reasoning model takes only `temperature: 1` in `model.generation`, and no `top_p` or `stop`"
    elif error.status == 429:
        help = "check the account's quota and rate limit"
    elif error.status in (401, 403):
        help = f"check `{part}.endpoint`; {key_advice(url)}"
    else:
        help = f"check `{part}.endpoint`, and the model that it is asked for"
    return RunError(url, f"the endpoint failed: {error}", f"{help}; the next run goes on where this one stopped")
