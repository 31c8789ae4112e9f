"""The jobs that call a language model, or train it again. They import torch only when they are computed."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from attrspec.models.lm.variants import Example, Prompt
from attrspec.scorers.job import Items, Settings, Task

if TYPE_CHECKING:
    from attrspec.models.lm.tokenization import Encoded


def _model(settings: Settings, folder: Path | None) -> Any:
    from attrspec.models.lm.weights import audited_model, make_model

    variant, device = settings["variant"], settings["device"]
    return audited_model(variant, device, folder) if settings["kept"] else make_model(variant, device)


def _encoded(settings: Settings, items: Items) -> "list[Encoded]":
    from attrspec.models.lm.tokenization import encoder

    encode = encoder(settings["variant"].checkpoint).encode
    return [encode(Prompt.loads(prompt), output, bool(written)) for prompt, output, written, *_ in items]


def _losses(settings: Settings, items: Items, folder: Path | None) -> list[Any]:
    """For each prompt and output: the start, end, loss and shortfall of each of the output's tokens."""
    sequences = _encoded(settings, items)
    return _token_losses(_model(settings, folder), sequences)


def _relearned_losses(settings: Settings, items: Items, folder: Path | None) -> list[Any]:
    """Return the same before and after the training `relearning`. One job does both, to make the model only once."""
    from attrspec.models.lm.weights import make_model, train_further

    sequences, model = _encoded(settings, items), make_model(settings["variant"], settings["device"])
    before = _token_losses(model, sequences)
    return list(zip(before, _token_losses(train_further(model, settings["relearning"]), sequences), strict=True))


def _token_losses(model: Any, sequences: "list[Encoded]") -> list[Any]:
    from attrspec.models.lm.losses import shared_losses

    return [
        [(*encoded.offsets[position], *loss) for position, loss in zip(encoded.output, losses, strict=True)]
        for encoded, losses in zip(sequences, shared_losses(model, sequences), strict=True)
    ]


def _example_losses(settings: Settings, items: Items, folder: Path | None) -> list[Any]:
    """For each training example: the summed loss of its learnt tokens, and their number."""
    from attrspec.models.lm.losses import text_loss
    from attrspec.models.lm.tokenization import encoder

    model, tokenizer = _model(settings, folder), encoder(settings["variant"].checkpoint)
    examples = (Example(Prompt.loads(prompt) if prompt else None, text) for prompt, text in items)
    return [text_loss(model, tokenizer.learnt([example], settings["loss_on"]), tokenizer.end) for example in examples]


def _saliency(settings: Settings, items: Items, folder: Path | None) -> list[Any]:
    """For each prompt, output, units and sources: the size of each unit's gradient in each source's spans."""
    from attrspec.models.lm.saliency import gate_gradients

    results = []
    for encoded, (*_, units, sources) in zip(_encoded(settings, items), items, strict=True):
        shift, last = encoded.prompt_start, len(encoded.ids) - 1
        # Every head rests on the first token, whatever it is.
        tokens = [
            [at for start, end in spans for at in encoded.within(shift + start, shift + end) if 0 < at < last]
            for spans in json.loads(sources)
        ]
        positions = [encoded.within(*span) for span in json.loads(units)]
        after_context = 1 + max((at for own in tokens for at in own), default=0)
        gradients = gate_gradients(_model(settings, folder), encoded, positions, after_context)
        results.append([[gradient[own].abs().sum().item() for own in tokens] for gradient in gradients])
    return results


def _write(settings: Settings, items: Items, folder: Path | None) -> list[Any]:
    """For each prompt: the output, and whether it ended by itself."""
    from attrspec.models.lm.generation import generate
    from attrspec.models.lm.tokenization import encoder

    model_encoder, sampling = encoder(settings["variant"].checkpoint), settings["sampling"]
    prompts = [Prompt.loads(prompt) for (prompt,) in items]
    room = 1 if sampling.fit_window else sampling.max_new_tokens
    encoded = [model_encoder.encode(prompt, room=room).ids for prompt in prompts]
    outputs = generate(_model(settings, folder), model_encoder, encoded, sampling)
    return [
        (model_encoder.template.with_opening_tag(prompt, text, ended and not sampling.stop), ended)
        for prompt, (text, ended) in zip(prompts, outputs, strict=True)
    ]


def _ask(settings: Settings, items: Items, folder: Path | None) -> list[Any]:
    """The same, from an endpoint, or why there is none."""
    from attrspec.models.endpoints.completions import complete

    url, model, sampling, part = settings["url"], settings["model"], settings["sampling"], settings.get("part", "model")
    return [complete(url, model, Prompt.loads(prompt), sampling, part) for (prompt,) in items]


def _reply(settings: Settings, items: Items, folder: Path | None) -> list[Any]:
    """The same, from a local model that is not under audit."""
    from attrspec.models.lm.answering import replies

    prompts = [Prompt.loads(prompt) for (prompt,) in items]
    return replies(settings["checkpoint"], settings["device"], prompts, settings["sampling"])


def _yes_or_no(settings: Settings, items: Items, folder: Path | None) -> list[Any]:
    """For each prompt: such a model's probability of yes against no, or why its answer is neither."""
    from attrspec.models.lm.answering import yes_probabilities

    return yes_probabilities(settings["checkpoint"], settings["device"], [Prompt.loads(prompt) for (prompt,) in items])


LIBRARIES = ("torch", "transformers", "tokenizers", "peft")
VERSION = 4
"""One for all tasks of the model under audit. It names their folder, in which they share the trained weights."""
LOSSES = Task(_losses, version=VERSION, libraries=LIBRARIES, whole=True)
RELEARNED_LOSSES = Task(_relearned_losses, version=VERSION, libraries=LIBRARIES, whole=True)
EXAMPLE_LOSSES = Task(_example_losses, version=VERSION, libraries=LIBRARIES, whole=True)
SALIENCY = Task(_saliency, version=VERSION, libraries=LIBRARIES, whole=True)
WRITE = Task(_write, version=VERSION, libraries=LIBRARIES, whole=True)
REPLY = Task(_reply, version=3, libraries=LIBRARIES, overhead=1_000)
YES_OR_NO = Task(_yes_or_no, version=3, libraries=LIBRARIES, overhead=1_000)
ASK = Task(_ask, version=3, libraries=(), batch=1, at_driver=True, lasts=lambda result: not isinstance(result, str))
