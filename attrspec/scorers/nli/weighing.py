"""Turns an NLI model's log odds and the cues into the log odds of support, and of contradiction.

Each is the least of some linear forms. `benchmarks/fit.py` fits their weights, and writes weights.json.
"""

import json
import math
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeAlias

from attrspec.scorers.nli.features import Features

WEIGHTS = Path(__file__).with_name("weights.json")

Forms: TypeAlias = Mapping[str, Mapping[str, float]]
"""By the form's name, each term's value or weight."""


class Odds(NamedTuple):
    """An NLI model's log odds of two of its classes."""

    entails: float
    contradicts: float


def support_terms(odds: Odds, cues: Features) -> Forms:
    """The model finds a long claim with many particulars neutral even if the source backs it, so there the words count.

    `doubt` keeps them from overruling the model on a short claim, or on a near copy with one thing changed.
    """
    detailed, long = _detailed(cues), _ramp(cues.contents, 4, 9)
    reworded = long * _ramp(cues.copied, 0.8, 0.5)
    return {
        "evidence": {
            "constant": 1,
            "entails": odds.entails,
            "sure": max(odds.entails, 0) * (1 - detailed),
            "similarity": cues.similarity,
            "long": long,
            "detailed": detailed,
            "concentration": detailed * cues.concentration,
            "absent names": detailed * math.log1p(cues.absent_names),
            "absent numbers": detailed * math.log1p(cues.absent_numbers),
        },
        "doubt": {
            "constant": 1,
            "entails": odds.entails,
            "reworded": reworded,
            "coverage": cues.coverage,
            "name changed": bool(cues.absent_names) * cues.copied,
        },
    }


def contradiction_terms(odds: Odds, cues: Features) -> Forms:
    return {
        "conflict": {
            "constant": 1,
            "contradicts": odds.contradicts,
            "entails": odds.entails,
            "similarity": cues.similarity,
            "negated": cues.negated,
            "coverage": cues.coverage,
            "absent names": math.log1p(cues.absent_names),
            "number changed": bool(cues.absent_numbers) * cues.concentration,
            "detailed": _detailed(cues) * (1 - cues.copied),
        },
    }


def answer_terms(support: float, answers: float) -> Forms:
    """`answers` is a reader's log odds that the evidence gives this answer to the question."""
    return {"both": {"constant": 1, "support": support, "answers": answers}}


def support_limit(odds: Odds, cues: Features, fitted: bool = True) -> float:
    """Return the cap on the log odds of support, which no fitted weight can exceed."""
    mostly_held = cues.coverage >= 0.5
    # Words may overrule the model only where the texts are close, however few sentences there were to choose from.
    leeway = min(max(25 * (_relatedness(cues) - 0.47), 0), max(25 * (_relatedness(cues) - _chance(cues) - 0.35), -3))
    return min(
        -1.5 if cues.negated else math.inf,
        odds.entails - 3.5 if cues.absent_numbers else math.inf,
        odds.entails - 3.5 if mostly_held and cues.lone_denial else math.inf,
        odds.entails - 2 if mostly_held and cues.unknown_names else math.inf,
        odds.entails + 4.5 if mostly_held and cues.absent_run > 1 else math.inf,
        (-1 if cues.absent_names else 1) - odds.contradicts,
        odds.entails + leeway if fitted else math.inf,
    )


def contradiction_limit(odds: Odds, cues: Features) -> float:
    """An NLI model calls many texts contradictions that speak of something else."""
    absent = round((1 - cues.coverage) * cues.contents)
    return min(
        -1.5 if cues.other_subject and absent > min(cues.absent_names, cues.absent_run) else math.inf,
        -1.5 if cues.parallel and not cues.negated else math.inf,
        math.inf if cues.negated else odds.contradicts + min(20 * (_relatedness(cues) - _chance(cues) - 0.45), 1),
        40 * (cues.similarity - 0.25 - 0.8 * _chance(cues)),
    )


def probability(log_odds: float) -> float:
    return 1 / (1 + math.exp(min(-log_odds, 700)))


def weighed(terms: Forms, weights: Forms) -> float:
    return min(sum(weights[form][name] * value for name, value in own.items()) for form, own in terms.items())


@cache
def weights() -> Mapping[str, Forms]:
    found: Mapping[str, Forms] = json.loads(WEIGHTS.read_bytes())
    return found


def _relatedness(cues: Features) -> float:
    return cues.similarity + 0.3 * cues.coverage


def _chance(cues: Features) -> float:
    """The more sentences a source has, the nearer one of them comes to any claim."""
    return 0.025 * math.log(cues.sentences)


def _detailed(cues: Features) -> float:
    return _ramp(cues.particulars, 1, 3) * _ramp(cues.contents, 4, 7)


def _ramp(value: float, none: float, full: float) -> float:
    return min(max((value - none) / (full - none), 0), 1)
