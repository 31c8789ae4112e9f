"""A model that classifies pairs of texts, as NLI checkpoints and rerankers do."""

from collections.abc import Sequence

from attrspec.models.encoders.encoder import EncoderModel


class PairClassifier(EncoderModel):
    head = "classes"

    def logits(self, pairs: Sequence[Sequence[str]], exact: bool) -> list[list[float]]:
        """In fp32 if `exact`, or else in the device's fastest dtype."""
        encoded = self.tokenizer.encode_batch_fast(list(map(tuple, pairs)))
        return [row.tolist() for row in self._run(encoded, exact)]

    def is_name(self, word: str) -> bool:
        """Whether it is more common with its capital. A vocabulary gives common words few tokens, and early ones."""
        capital, small = ((len(own), max(own, default=0)) for own in self.tokens([f" {word}", f" {word.lower()}"]))
        return capital < small
