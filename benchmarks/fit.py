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
"""How much each set counts. Within one, both labels count alike."""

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
    """What the default models make of each case. The jobs stay in the cache."""
    domains, found = {"d": {"kind": "context", "field": "d"}}, {"found": {"domain": "d", "evaluator": "entailment"}}
    design = attrspec.compile(attrspec.Spec(use_case="custom", domains=domains, attributions=found)).plan.design
    jobs = JobRunner(None, default_cache_folder(), (), Progress(False, None))
    scorer = Entailment(design.scorers[0], ScorerContext(design.spec.origin, jobs, None))
    for name, cases in sets.items():
        asked = []
        for case in cases:
            record = Record("", case.question, case.claim, 1, None)
            units = split_into_units(record, design.spec.units.model_copy(update={"kind": "output"}), skips=False).units
            asked.append(NliInput.of(units[0], case.source))
        reads = scorer.predictions(asked, scorer.checker(english=True), exact=False)
        yield from (Row(name, case, reads[own]) for case, own in zip(cases, asked, strict=True))


def fitted(terms, truths, shares, bounds):
    """Logistic regression, on a soft minimum of the forms."""
    names = [(form, name) for form, own in terms[0].items() for name in own]
    values = np.array([[own[form][name] for form, name in names] for own in terms], float)
    member = np.array([[form == own for own in terms[0]] for form, _ in names], float)
    penalised = np.array([name != "constant" for _, name in names])

    def loss(weights):
        forms = (values * weights) @ member
        odds = -logsumexp(-4 * forms, 1) / 4
        slopes = (shares * (expit(odds) - truths))[:, None] * np.exp(4 * (odds[:, None] - forms))
        total = shares @ np.logaddexp(0, np.where(truths, -odds, odds)) + RIDGE * (penalised * weights) @ weights / 2
        return total, (values * (slopes @ member.T)).sum(0) + RIDGE * penalised * weights

    limits = [bounds[form].get(name, FREE) for form, name in names]
    start = [{UP: 0.5, DOWN: -0.5}.get(limit, 1) for limit in limits]
    found = dict(zip(names, minimize(loss, start, jac=True, bounds=limits).x.round(3).tolist(), strict=True))
    return {form: {name: found[form, name] for name in own} for form, own in terms[0].items()}


def fit(what, rows, truth, terms, limit, decisive):
    """Each case is fitted by the reading that the NLI model finds decisive, and tested by all of its readings."""
    rows = [row for row in rows if row.set in SHARES[what] and truth(row.case) is not None]
    truths, sets = np.array([truth(row.case) for row in rows]), np.array([row.set for row in rows])
    shares = np.array(
        [200 * SHARES[what][s] / ((sets == s) & (truths == t)).sum() for s, t in zip(sets, truths, strict=True)]
    )
    folds = np.array([zlib.crc32(row.case.group.encode()) % FOLDS for row in rows])

    def overall(row, value):
        parts = {read.claim for read in row.predictions}
        return decisive(
            (max((read for read in row.predictions if read.claim == part), key=value) for part in parts), key=value
        )

    chosen = [overall(row, lambda read: read.odds[what == "contradiction"]) for row in rows]
    # What a limit decides is not the weights' to learn. But absent names are, as their limit spares many claims.
    free = np.array([limit(read._replace(features=read.features._replace(unknown_names=0))) > 0 for read in chosen])

    def fit_to(kept):
        own = np.flatnonzero(kept & free)
        return fitted([terms(chosen[at]) for at in own], truths[own], shares[own], BOUNDS[what])

    said = np.zeros(len(rows), bool)
    for fold in range(FOLDS):
        weights = fit_to(folds != fold)

        def value(read, weights=weights):
            return min(weighing.weighed(terms(read), weights), limit(read))

        said[folds == fold] = [value(overall(rows[at], value)) >= 0 for at in np.flatnonzero(folds == fold)]
    print(f"{what}, by {FOLDS}-fold cross-validation")
    for name in SHARES[what]:
        own, kinds = sets == name, np.array([row.case.kind for row in rows])
        accuracy = f"{balanced_accuracy(truths[own], said[own]):.1%}" if len(set(truths[own])) > 1 else ""
        rates = ", ".join(f"{kind} {said[own & (kinds == kind)].mean():.0%}" for kind in sorted(set(kinds[own])))
        print(f"  {name:13} {own.sum():5} cases, balanced accuracy {accuracy:5}; says yes to: {rates}")
    return fit_to(np.ones(len(rows), bool))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help=f"a folder with {FILES}")
    parser.add_argument("--write", action="store_true", help="replace the weights in the package")
    arguments = parser.parse_args()
    rows = list(
        read_all({name: list(cases(arguments.data)) for name, cases in (SETS | {"XQuAD": short_answers}).items()})
    )

    def on_cues(function):
        return lambda read: function(read.odds, read.features)

    support_terms, support_limit = on_cues(weighing.support_terms), on_cues(weighing.support_limit)
    support = fit("support", rows, lambda case: case.supports, support_terms, support_limit, min)
    conflict = on_cues(weighing.contradiction_terms), on_cues(weighing.contradiction_limit)
    contradiction = fit("contradiction", rows, lambda case: case.refutes, *conflict, max)

    def answer_terms(read):
        return weighing.answer_terms(weighing.weighed(support_terms(read), support), read.answer_log_odds)

    answered = [
        row._replace(predictions=own)
        for row in rows
        if (own := [r for r in row.predictions if r.answer_log_odds is not None])
    ]
    answer = fit("answer", answered, lambda case: case.supports, answer_terms, support_limit, min)
    weights = json.dumps({"support": support, "contradiction": contradiction, "answer": answer}, indent=2)
    if arguments.write:
        weighing.WEIGHTS.write_text(weights + "\n")
    else:
        print(weights)


if __name__ == "__main__":
    main()
