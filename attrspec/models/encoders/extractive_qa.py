"""A model that marks the answer to a question in a text."""

from collections.abc import Sequence

import torch

from attrspec.models.encoders.encoder import EncoderModel
from attrspec.text.segmentation import TextSpan

_LONGEST_ANSWER = 40
_SURE = 8


class Reader(EncoderModel):
    head = "span"

    def odds(self, asked: Sequence[tuple[str, str]], marked: Sequence[Sequence[TextSpan]], exact: bool) -> list[float]:
        """For each question and text: the log odds that the answer touches one of the marked spans.

        A reader points at the first token to say that the text has no answer.
        """
        encoded, found = self.tokenizer.encode_batch(list(asked)), []
        for own, logits, spans in zip(encoded, self._run(encoded, exact), marked, strict=True):
            positions = [position for position, text in enumerate(own.sequence_ids) if text == 1]
            offsets = map(own.offsets.__getitem__, positions)
            hits = torch.tensor([any(a < end and start < b for start, end in spans) for a, b in offsets])
            starts, ends = logits[positions].double().T
            allowed = torch.ones(len(positions), len(positions), dtype=torch.bool).triu().tril(_LONGEST_ANSWER)
            touches = hits.cumsum(0)[None] > (hits.cumsum(0) - hits.long())[:, None]
            scores = starts[:, None] + ends[None]
            otherwise = scores[allowed & ~touches].logsumexp(0).logaddexp(logits[0].sum())
            found.append((scores[allowed & touches].logsumexp(0) - otherwise).clamp(-_SURE, _SURE).item())
        return found
