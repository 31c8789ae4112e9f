"""How far bf16 moves the default checker's log odds from fp32, which is what `MARGIN` has to cover."""

import argparse
from pathlib import Path

import numpy as np
import torch
from labelled import FILES, SETS

from attrspec.models.adapters import LARGE, SMALL
from attrspec.models.encoders.heads import AdaptedClassifier
from attrspec.scorers.nli.jobs import MARGIN, log_odds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help=f"a folder with {FILES}")
    data = parser.parse_args().data
    cases = [case for name in ("HealthVer", "BEGIN", "XQuAD") for case in SETS[name].sample(data, "validation", 10)]
    pairs = [(case.sources[0][:600], case.claim) for case in cases]
    for adapter in (SMALL, LARGE):
        model = AdaptedClassifier(adapter.checkpoint, None)
        model.fast_dtype = torch.bfloat16
        half, exact = (
            [log_odds(row, k) for row in model.logits(pairs, exact) for k in (0, 1)] for exact in (False, True)
        )
        errors = abs(np.subtract(half, exact))
        print(
            f"{adapter.name}: median {np.median(errors):.3f}, largest {errors.max():.3f}, margin {MARGIN}", flush=True
        )


if __name__ == "__main__":
    main()
