"""The jobs behind `entailment` and `contradiction`. Both read the same results, so a pair is paid for once."""

from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from attrspec.scorers.passages import readings
from attrspec.scorers.task import Items, Settings, Task

if TYPE_CHECKING:
    from attrspec.models.classifier import PairClassifier


def _classifier(settings: Settings) -> "PairClassifier":
    # Imported here, so that a run which finds all of its jobs in the store never imports torch.
    from attrspec.models.classifier import pair_classifier

    return pair_classifier(settings["checkpoint"], settings["device"])


def _read(settings: Settings, items: Items, folder: Path | None) -> list[Any]:
    """For each claim and source: its readings with their class probabilities, and whether these are in fp32."""
    model = _classifier(settings)
    planned = [readings(claim, source, model.lengths, model.room) for claim, source in items]
    pairs = [reading.texts(*item) for item, own in zip(items, planned, strict=True) for reading in own]
    probabilities = iter(model.classify(pairs, settings["exact"]))
    exact = settings["exact"] or model.fast_dtype.itemsize == 4
    return [{"readings": own, "classes": list(islice(probabilities, len(own))), "exact": exact} for own in planned]


def _reread(settings: Settings, items: Items, folder: Path | None) -> list[Any]:
    """For each premise and hypothesis: its class probabilities in fp32."""
    return _classifier(settings).classify(items, exact=True)


READ = Task(_read, version=1, libraries=("torch", "transformers", "tokenizers", "sentencex", "pystemmer"))
REREAD = Task(_reread, version=1, libraries=("torch", "transformers", "tokenizers"))
