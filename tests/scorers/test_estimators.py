"""The linear estimators of the counterfactual methods, on outcomes whose true effects are known."""

import numpy as np
import pytest

from attrspec.scorers.counterfactual.methods import Datamodels, LeaveOut, Shapley


@pytest.mark.parametrize("method", [LeaveOut, Datamodels, Shapley])
@pytest.mark.parametrize(("candidates", "budget"), [(0, None), (1, None), (4, None), (9, None), (30, 5)])
def test_every_method_recovers_additive_effects(method, candidates, budget):
    effects = np.random.default_rng(0).normal(size=candidates)
    estimator = method.estimator(candidates, budget, seed=0)
    assert estimator.subsets[0] == frozenset()
    outcomes = [7 + effects[list(removed)].sum() for removed in estimator.subsets]
    assert estimator.weights @ outcomes == pytest.approx(effects)


def test_sampled_shapley_splits_the_credit_of_two_sources_that_substitute_for_each_other():
    estimator = Shapley.estimator(12, budget=None, seed=0)
    outcomes = [4.0 * ({0, 1} <= removed) for removed in estimator.subsets]
    assert estimator.weights @ outcomes == pytest.approx([2, 2] + [0] * 10)
