"""Turns an NLI model's log odds and the cues into the log odds of support, and of contradiction.

Each is the least of some linear forms. `benchmarks/fit.py` fits their weights, and writes weights.json.
"""

import json
import math
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeAlias

from attrspec.scorers.cues import Cues

WEIGHTS = Path(__file__).with_name("weights.json")

Forms: TypeAlias = Mapping[str, Mapping[str, float]]
"""By the form's name, each term's value or weight."""

_CONFLICT = 1.0
_NEGATED = -1.5
_ABSENT_NUMBER = 3.5
_UNRELATED, _UNRELATED_SLOPE = 0.3, 40


class Odds(NamedTuple):
    """An NLI model's log odds of two of its classes."""

    entails: float
    contradicts: float


def support_terms(odds: Odds, cues: Cues) -> Forms:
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


def contradiction_terms(odds: Odds, cues: Cues) -> Forms:
    return {
        "conflict": {
            "constant": 1,
            "contradicts": odds.contradicts,
            "entails": odds.entails,
            "similarity": cues.similarity,
            "negated": cues.negated,
            "number changed": bool(cues.absent_numbers) * cues.concentration,
            "detailed": _detailed(cues) * (1 - cues.copied),
        },
    }


def answer_terms(support: float, answers: float) -> Forms:
    """`answers` is a reader's log odds that the evidence gives this answer to the question."""
    return {
        "both": {"constant": 1, "support": support, "answers": answers},
        "reader": {"constant": 1, "answers": answers},
    }


def support_limit(odds: Odds, cues: Cues) -> float:
    """No fitted weight outweighs these: a contradiction, all the more beside another name, a negation, an absent
    number unless the model is sure, and evidence that has neither the claim's words nor its topic."""
    return min(
        math.inf if cues.coverage else (cues.similarity - _UNRELATED / 2) * _UNRELATED_SLOPE,
        (-_CONFLICT if cues.absent_names else _CONFLICT) - odds.contradicts,
        _NEGATED if cues.negated else math.inf,
        odds.entails - _ABSENT_NUMBER if cues.absent_numbers else math.inf,
    )


def contradiction_limit(odds: Odds, cues: Cues) -> float:
    """An NLI model calls many unrelated texts contradictions. Without a negation, it has to lean that way at least."""
    leaning = math.inf if cues.negated else odds.contradicts + _CONFLICT
    return min((cues.similarity - _UNRELATED) * _UNRELATED_SLOPE, leaning)


def weighed(terms: Forms, weights: Forms) -> float:
    return min(sum(weights[form][name] * value for name, value in own.items()) for form, own in terms.items())


@cache
def weights() -> Mapping[str, Forms]:
    found: Mapping[str, Forms] = json.loads(WEIGHTS.read_bytes())
    return found


def _detailed(cues: Cues) -> float:
    return _ramp(cues.particulars, 1, 3) * _ramp(cues.contents, 4, 7)


def _ramp(value: float, none: float, full: float) -> float:
    return min(max((value - none) / (full - none), 0), 1)
