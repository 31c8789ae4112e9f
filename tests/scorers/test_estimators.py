import numpy as np
import pytest

from attrspec.scorers.counterfactual.estimators import estimator


@pytest.mark.parametrize("method", ["leave_out", "datamodels", "shapley"])
@pytest.mark.parametrize(("players", "budget"), [(0, None), (1, None), (4, None), (9, None), (30, 5)])
def test_every_method_recovers_effects_that_add_up(method, players, budget):
    effects = np.random.default_rng(0).normal(size=players)
    subsets, weights = estimator(method, players, budget)
    assert subsets[0] == frozenset()
    assert weights @ [7 + effects[list(gone)].sum() for gone in subsets] == pytest.approx(effects)


def test_sampled_shapley_splits_the_credit_of_two_sources_that_stand_in_for_each_other():
    subsets, weights = estimator("shapley", 12, None)
    assert weights @ [4.0 * ({0, 1} <= gone) for gone in subsets] == pytest.approx([2, 2] + [0] * 10)
