"""How far half precision moves an NLI score from fp32, in logits: what the margin around the cutoff has to cover."""

import argparse
import csv
from pathlib import Path

import numpy as np

from attrspec.models.checkpoints import find_checkpoint
from attrspec.models.classifier import pair_classifier
from attrspec.scorers.entailment import MARGIN
from attrspec.spec.declarations import declarations
from attrspec.spec.model_names import ModelName

MODELS = [declarations()["entailment"].options["model"].default, "cross-encoder/nli-MiniLM2-L6-H768"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="a folder with healthver/healthver_dev.csv")
    with (parser.parse_args().data / "healthver" / "healthver_dev.csv").open(encoding="utf-8") as file:
        pairs = [(row["evidence"], row["claim"]) for row in csv.DictReader(file)][::3]
    for name in MODELS:
        model = pair_classifier(find_checkpoint(ModelName.parse(name, Path()), name)[0], None)
        fast, exact = (np.array(model.classify(pairs, exact)) for exact in (False, True))
        errors = abs(np.log(fast / (1 - fast)) - np.log(exact / (1 - exact)))
        print(f"{name}, {model.fast_dtype}, {len(pairs)} pairs, all classes")
        print(f"  logits: median {np.median(errors):.3f}, largest {errors.max():.3f}, margin {MARGIN}")
        print(f"  probability: largest {abs(fast - exact).max():.3f}")


if __name__ == "__main__":
    main()
