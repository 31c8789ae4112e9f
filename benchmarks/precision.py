"""How far half precision moves log odds and cosines from fp32: what the margins have to cover."""

import argparse
from pathlib import Path

import numpy as np
from labelled import FILES, expertqa, healthver, short_answers
from scipy.special import log_softmax

from attrspec.models.checkpoints import find_checkpoint
from attrspec.models.encoders.heads import Embedder, ExtractiveQaModel, PairClassifier
from attrspec.scorers.nli.entailment import MARGIN
from attrspec.scorers.nli.jobs import SIMILARITY_ERROR
from attrspec.spec.registry import all_scorers
from attrspec.spec.values import ModelName
from attrspec.text.content_words import phrase_spans

OPTIONS = all_scorers()["entailment"].options


def compare(kind, name, outcome, margin):
    model = kind.load_cached(find_checkpoint(ModelName.parse(name, Path()), name)[0], None)
    errors = abs(np.array(outcome(model, False)) - np.array(outcome(model, True)))
    print(f"{name.partition('@')[0]}, {model.fast_dtype}, {errors.size} values")
    print(f"  median {np.median(errors):.4f}, largest {errors.max():.4f}, margin {margin}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help=f"a folder with {FILES}")
    data = parser.parse_args().data
    cases = [case for case in [*list(healthver(data))[::10], *list(expertqa(data))[::10]] if len(case.source) < 1000]
    answer_cases = [case for case in list(short_answers(data))[::5] if len(case.source) < 1200]

    def log_odds(model, exact):
        logs = log_softmax(model.logits([(case.source, case.claim) for case in cases], exact), 1)
        return logs - np.log(-np.expm1(logs))

    def cosines(model, exact):
        return (
            model.vectors([case.source for case in cases], exact)
            @ model.vectors([case.claim for case in cases], True).T
        )

    def answers(model, exact):
        return model.answer_log_odds(
            [(case.question, case.source) for case in answer_cases],
            [phrase_spans(*case[:2]) for case in answer_cases],
            exact,
        )

    for name in (OPTIONS["model"].default, OPTIONS["model"].multilingual):
        compare(PairClassifier, name, log_odds, MARGIN)
    compare(ExtractiveQaModel, OPTIONS["reader"].default, answers, MARGIN)
    for name in (OPTIONS["encoder"].default, OPTIONS["encoder"].multilingual):
        compare(Embedder, name, cosines, SIMILARITY_ERROR)


if __name__ == "__main__":
    main()
