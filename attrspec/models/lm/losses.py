"""The loss of each token of an output."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch.nn.utils.rnn import pad_sequence

from attrspec.models.lm.kv_cache import in_turn
from attrspec.models.lm.tokenization import Encoded, Tokens


class TokenLosses(NamedTuple):
    losses: torch.Tensor
    """In nats."""
    shortfalls: torch.Tensor
    """By how many nats each token is less likely than the model's first choice."""


def batch_losses(model: Any, batch: Sequence[Tokens]) -> torch.Tensor:
    """The learnt tokens' losses, in order."""
    return torch.nn.functional.cross_entropy(*_batch_logits(model, batch), reduction="none")


@torch.no_grad()
def text_loss(model: Any, sequences: Sequence[Tokens], end_token: int) -> tuple[float, int]:
    """Return the summed loss and the number of the learnt tokens, leaving out the token that ends a text."""
    total, count = 0.0, 0
    for sequence in sequences:
        logits, targets = _batch_logits(model, [sequence])
        total += torch.nn.functional.cross_entropy(logits, targets, ignore_index=end_token, reduction="sum").item()
        count += int((targets != end_token).sum())
    return total, count


def backpropagate(model: Any, batch: Sequence[Tokens], weights: torch.Tensor) -> None:
    """The sum of those losses, each times its weight."""
    logits, targets = _batch_logits(model, batch)
    torch.autograd.backward(logits, as_gradient(logits.data, targets).mul_(weights[:, None]))


def as_gradient(logits: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    """That of the summed loss. It takes the logits' place, where autograd would fill three more tensors as large."""
    for rows in torch.split(logits, 16):
        rows.copy_(rows.softmax(1))
    logits[torch.arange(len(targets)), targets] -= 1
    return logits


def padded(batch: Sequence[Tokens], device: torch.device) -> tuple[torch.Tensor, torch.Tensor]:
    """The ids, and which of them are learnt. Padding follows the text, where a causal model never looks."""
    ids = pad_sequence([torch.tensor(memoryview(own.ids).cast("i").tolist()) for own in batch], batch_first=True)
    learnt = pad_sequence([torch.tensor(list(own.learnt), dtype=torch.bool) for own in batch], batch_first=True)
    return ids.to(device), learnt.to(device)


def _batch_logits(model: Any, batch: Sequence[Tokens]) -> tuple[torch.Tensor, torch.Tensor]:
    ids, learnt = padded(batch, model.device)
    return _logits(model, ids, learnt, attention_mask=torch.ones_like(ids[:, 1:]))


def _logits(model: Any, ids: torch.Tensor, learnt: torch.Tensor, **inputs: Any) -> tuple[torch.Tensor, torch.Tensor]:
    """And their targets, for the tokens that `learnt` marks. No other position's are computed."""
    with model.get_output_embeddings().register_forward_pre_hook(lambda _, args: (args[0][learnt[:, 1:]][None],)):
        logits = model(input_ids=ids[:, :-1], **{"use_cache": False} | inputs).logits
    return logits.squeeze(0).float(), ids[:, 1:][learnt[:, 1:]]


def output_losses(model: Any, encoded: Encoded, skip: int = 0, **inputs: Any) -> TokenLosses:
    """`skip` tokens of the prompt are in the key-value cache already."""
    ids = torch.tensor([encoded.ids[skip:]], device=model.device)
    learnt = torch.arange(skip, len(encoded.ids), device=model.device)[None] >= encoded.output.start
    logits, targets = _logits(model, ids, learnt, **inputs)
    losses, scores = torch.nn.functional.cross_entropy(logits, targets, reduction="none"), logits.detach()
    return TokenLosses(losses, scores.amax(1) - scores.gather(1, targets[:, None])[:, 0])


@torch.no_grad()
def shared_losses(model: Any, sequences: Sequence[Encoded]) -> list[list[list[float]]]:
    """Each output token's loss and shortfall. The ablations of a context pay only for what follows their removal."""
    losses: list[list[list[float]]] = [[] for _ in sequences]
    places = [place for place, own in enumerate(sequences) if own.output]
    read = [sequences[place] for place in places]
    for at, skip, inputs in in_turn(model, [own.ids[:-1] for own in read], [own.output.start - 1 for own in read]):
        losses[places[at]] = torch.stack(output_losses(model, read[at], skip, **inputs), 1).tolist()
    return losses
