"""Fits the weights of `entailment` and `contradiction`, and reports how they do on groups that they were not fitted to.

It needs scipy.
"""

import argparse
import json
import zlib
from pathlib import Path
from typing import NamedTuple

import numpy as np
from labelled import FILES, SETS, balanced_accuracy, short_answers
from scipy.optimize import minimize
from scipy.special import expit, logsumexp

import attrspec
from attrspec.claims.units import split_into_units
from attrspec.data.records import Record
from attrspec.engine.job_runner import JobRunner
from attrspec.engine.progress import Progress
from attrspec.scorers.base import ScorerContext
from attrspec.scorers.nli import weighing
from attrspec.scorers.nli.entailment import Entailment, NliInput
from attrspec.store.job_cache import default_cache_folder

FOLDS = 5
RIDGE = 0.3
SHARES = {
    "support": {
        "WiCE": 5,
        "HealthVer": 3,
        "ExpertQA": 2,
        "everyday": 3,
        "altered": 2,
        "altered WiCE": 1,
        "added": 0.5,
        "elsewhere": 0.5,
    },
    "contradiction": {"WiCE": 1, "HealthVer": 2, "ExpertQA": 1, "everyday": 2, "altered": 1, "elsewhere": 1},
    "answer": {"XQuAD": 1},
}
"""The weight of each dataset. Within one, both labels have equal weight."""

UP, DOWN, FREE, ONE = (0, None), (None, 0), (None, None), (1, 1)
BOUNDS = {
    "support": {
        "evidence": {"entails": UP, "sure": UP, "similarity": UP, "concentration": UP}
        | {"absent names": DOWN, "absent numbers": DOWN},
        "doubt": {"entails": ONE, "reworded": UP, "coverage": DOWN, "name changed": DOWN},
    },
    "contradiction": {
        "conflict": {
            "contradicts": UP,
            "entails": DOWN,
            "similarity": UP,
            "negated": UP,
            "absent names": UP,
            "number changed": UP,
            "detailed": DOWN,
        }
    },
    "answer": {"both": {"support": UP, "answers": UP}},
}


class Row(NamedTuple):
    set: str
    case: object
    predictions: list


def read_all(sets):
    """Yield the default models' predictions for each case. The jobs stay in the cache."""
    domains, found = {"d": {"kind": "context", "field": "d"}}, {"found": {"domain": "d", "evaluator": "entailment"}}
    design = attrspec.compile(attrspec.Spec(use_case="custom", domains=domains, attributions=found)).plan.design
    jobs = JobRunner(None, default_cache_folder(), (), Progress(False, None))
    scorer = Entailment(design.scorers[0], ScorerContext(design.spec.origin, jobs, None))
    for name, cases in sets.items():
        pairs = []
        for case in cases:
            record = Record("", case.question, case.claim, 1, None)
            units = split_into_units(record, design.spec.units.model_copy(update={"kind": "output"}), skips=False).units
            pairs.append(NliInput.of(units[0], case.source))
        predictions = scorer.predictions(pairs, scorer.checker(english=True), exact=False)
        yield from (Row(name, case, predictions[pair]) for case, pair in zip(cases, pairs, strict=True))


def fitted(terms, truths, shares, bounds):
    """Logistic regression, on a soft minimum of the forms."""
    names = [(form, name) for form, form_terms in terms[0].items() for name in form_terms]
    values = np.array([[case_terms[form][name] for form, name in names] for case_terms in terms], float)
    member = np.array([[form == column for column in terms[0]] for form, _ in names], float)
    penalized = np.array([name != "constant" for _, name in names])

    def loss(weights):
        forms = (values * weights) @ member
        odds = -logsumexp(-4 * forms, 1) / 4
        slopes = (shares * (expit(odds) - truths))[:, None] * np.exp(4 * (odds[:, None] - forms))
        total = shares @ np.logaddexp(0, np.where(truths, -odds, odds)) + RIDGE * (penalized * weights) @ weights / 2
        return total, (values * (slopes @ member.T)).sum(0) + RIDGE * penalized * weights

    limits = [bounds[form].get(name, FREE) for form, name in names]
    start = [{UP: 0.5, DOWN: -0.5}.get(limit, 1) for limit in limits]
    found = dict(zip(names, minimize(loss, start, jac=True, bounds=limits).x.round(3).tolist(), strict=True))
    return {form: {name: found[form, name] for name in form_terms} for form, form_terms in terms[0].items()}


def fit(what, rows, truth, terms, limit, decisive):
    """Fit on each case's decisive prediction by the NLI model's odds, and test on all of its predictions."""
    rows = [row for row in rows if row.set in SHARES[what] and truth(row.case) is not None]
    truths, sets = np.array([truth(row.case) for row in rows]), np.array([row.set for row in rows])
    shares = np.array(
        [200 * SHARES[what][s] / ((sets == s) & (truths == t)).sum() for s, t in zip(sets, truths, strict=True)]
    )
    folds = np.array([zlib.crc32(row.case.group.encode()) % FOLDS for row in rows])

    def overall(row, value):
        parts = {prediction.claim for prediction in row.predictions}
        return decisive(
            (
                max((prediction for prediction in row.predictions if prediction.claim == part), key=value)
                for part in parts
            ),
            key=value,
        )

    chosen = [overall(row, lambda prediction: prediction.odds[what == "contradiction"]) for row in rows]
    # Leave out the cases that a cap decides, except the cap on unknown names, which many claims escape.
    free = np.array(
        [
            limit(prediction._replace(features=prediction.features._replace(unknown_names=0))) > 0
            for prediction in chosen
        ]
    )

    def fit_to(kept):
        indices = np.flatnonzero(kept & free)
        return fitted([terms(chosen[at]) for at in indices], truths[indices], shares[indices], BOUNDS[what])

    predicted = np.zeros(len(rows), bool)
    for fold in range(FOLDS):
        weights = fit_to(folds != fold)

        def value(prediction, weights=weights):
            return min(weighing.weighed(terms(prediction), weights), limit(prediction))

        predicted[folds == fold] = [value(overall(rows[at], value)) >= 0 for at in np.flatnonzero(folds == fold)]
    print(f"{what}, by {FOLDS}-fold cross-validation")
    for name in SHARES[what]:
        in_set, kinds = sets == name, np.array([row.case.kind for row in rows])
        accuracy = f"{balanced_accuracy(truths[in_set], predicted[in_set]):.1%}" if len(set(truths[in_set])) > 1 else ""
        rates = ", ".join(
            f"{kind} {predicted[in_set & (kinds == kind)].mean():.0%}" for kind in sorted(set(kinds[in_set]))
        )
        print(f"  {name:13} {in_set.sum():5} cases, balanced accuracy {accuracy:5}; says yes to: {rates}")
    return fit_to(np.ones(len(rows), bool))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help=f"a folder with {FILES}")
    parser.add_argument("--write", action="store_true", help="replace the weights in the package")
    arguments = parser.parse_args()
    rows = list(
        read_all({name: list(cases(arguments.data)) for name, cases in (SETS | {"XQuAD": short_answers}).items()})
    )

    def on_features(function):
        return lambda prediction: function(prediction.odds, prediction.features)

    support_terms, support_limit = on_features(weighing.support_terms), on_features(weighing.support_limit)
    support = fit("support", rows, lambda case: case.supports, support_terms, support_limit, min)
    conflict = on_features(weighing.contradiction_terms), on_features(weighing.contradiction_limit)
    contradiction = fit("contradiction", rows, lambda case: case.refutes, *conflict, max)

    def answer_terms(prediction):
        return weighing.answer_terms(weighing.weighed(support_terms(prediction), support), prediction.answer_log_odds)

    answered = [
        row._replace(predictions=with_answer)
        for row in rows
        if (with_answer := [prediction for prediction in row.predictions if prediction.answer_log_odds is not None])
    ]
    answer = fit("answer", answered, lambda case: case.supports, answer_terms, support_limit, min)
    weights = json.dumps({"support": support, "contradiction": contradiction, "answer": answer}, indent=2)
    if arguments.write:
        weighing.WEIGHTS.write_text(weights + "\n")
    else:
        print(weights)


if __name__ == "__main__":
    main()
