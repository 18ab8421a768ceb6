import itertools

import numpy as np
import pytest
from pytest import approx
from scipy.stats import studentized_range, wilcoxon
from statsmodels.stats.multitest import multipletests

from upliftstudy.inference.pairwise import compare_pairs, critical_difference, instances_needed


@pytest.mark.parametrize("instances", [9, 24, 70])
def test_pairs_are_those_of_scipy_and_statsmodels(instances):
    values = np.random.default_rng(instances).normal(size=(5, instances)) - np.arange(5)[:, None] ** 2 / 4
    values[2, 0] = np.nan
    pairs = list(itertools.combinations(range(5), 2))
    raw = [wilcoxon(values[a], values[b], nan_policy="omit").pvalue for a, b in pairs]
    apart, adjusted, *_ = multipletests(raw, method="holm")
    found = compare_pairs(values)
    assert [found.p_values[pair] for pair in pairs] == approx(adjusted)
    assert [bool(found.beats[pair]) for pair in pairs] == apart.tolist()
    assert found.wins[0, 2] + found.wins[2, 0] == instances - 1


def test_the_tests_sign_says_which_is_better_though_the_other_wins_more_often():
    lead = np.concatenate([-np.linspace(0.01, 0.1, 110), np.linspace(1, 2, 90)])
    found = compare_pairs(np.array([np.zeros(200), lead]))
    assert (found.wins[0, 1], found.rank_low.tolist(), found.rank_high.tolist()) == (110, [2, 1], [2, 1])


@pytest.mark.parametrize("models", [2, 3, 6, 100])
def test_the_instances_needed_are_just_enough_and_nemenyis_figure_is_scipys(models):
    needed = instances_needed(models)
    for count in (needed - 1, needed):
        values = np.arange(models)[:, None] * np.arange(1.0, count + 1)
        assert compare_pairs(values).beats.any() == (count == needed)
    expected = studentized_range.ppf(0.95, models, np.inf) * np.sqrt(models * (models + 1) / 120)
    assert critical_difference(models, 10) == approx(expected, rel=1e-6)
