"""The term of Qini that reads no outcome, and the Principled Uplift Curve."""

import numpy as np
import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score

from upliftstudy import InputError, metrics
from upliftstudy.claims.identities import IDENTITIES


def people(seed, size=80):
    random = np.random.default_rng(seed)
    return random.standard_normal(size), random.random(size) < 0.3, random.standard_normal(size)


@pytest.mark.parametrize("seed", range(5))
def test_treated_first_follows_its_formula(seed):
    score, treated, _ = people(seed)
    ranked = treated[np.argsort(-score)]
    counts = [ranked[:depth].sum() if 0 < ranked[:depth].sum() < depth else 0 for depth in range(len(ranked) + 1)]
    assert metrics.treated_first(score, treated) == approx(np.trapezoid(counts) / len(ranked) - ranked.sum() / 2)


@pytest.mark.parametrize("seed", range(5))
def test_centred_qini_is_the_qini_of_centred_outcomes(seed):
    score, treated, noise = people(seed)
    outcome = noise + 4 * treated
    centred = outcome - treated * (outcome[treated].mean() - outcome[~treated].mean())
    assert metrics.qini_centered(score, treated, outcome) == approx(metrics.qini(score, treated, centred))
    assert metrics.qini(score, treated, outcome) != approx(metrics.qini(score, treated, centred))


def test_the_identity_holds():
    assert IDENTITIES["effect_shift"].largest_error(seed=0) < 1e-12


@pytest.mark.parametrize("seed", range(5))
def test_puc_is_the_gini_of_telling_who_has_t_equal_to_y(seed):
    score, treated, noise = people(seed)
    score, outcome, weight = score.round(1), noise > 0.4, 1 + np.arange(len(score)) % 3
    for weights in (None, weight):
        gini = 2 * roc_auc_score(treated == outcome, score, sample_weight=weights) - 1
        assert metrics.puc(score, treated, outcome, weight=weights) == approx(gini)


def test_puc_refuses_a_continuous_outcome():
    with pytest.raises(InputError, match="outcome of 0 or 1"):
        metrics.puc(*people(0))
