from itertools import combinations_with_replacement

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from upliftstudy.inference.interval import Settings
from upliftstudy.inference.signed_rank import signed_rank_depth
from upliftstudy.inference.typical import FAR_SHARE, lopsided_depth, typical_interval

EXACT = Settings("exact")


def averages_of(values):
    return sorted((one + other) / 2 for one, other in combinations_with_replacement(values, 2))


@pytest.mark.parametrize("count", [9, 10, 11, 15, 20, 24, 30])
def test_its_bounds_are_where_the_signed_rank_test_begins_to_reject(count):
    values = np.random.default_rng(count).lognormal(size=count)
    found = typical_interval(values, EXACT)
    assert found.value == approx(np.median(averages_of(values)))
    for bound, outward in zip(found.bounds, (-1e-9, 1e-9), strict=True):
        assert stats.wilcoxon(values - bound - outward).pvalue <= 0.05 < stats.wilcoxon(values - bound + outward).pvalue


def test_twelve_units_with_one_far_off_keep_it_in_the_bound():
    assert lopsided_depth(12, 0.025) == 12 < signed_rank_depth(12, 0.025)
    assert typical_interval(np.array([-10, *np.linspace(1, 2, 11)]), EXACT).bounds[0] == approx(-4)


@pytest.mark.parametrize("count", range(9, 60))
def test_on_two_clusters_a_bound_misses_at_most_one_study_in_twenty(count):
    missing = [far for far in range(count) if typical_interval(1.0 * (np.arange(count) >= far), EXACT).bounds[0] == 1]
    assert stats.binom.cdf(max(missing), count, FAR_SHARE) <= 0.05


def test_few_units_get_a_margin_and_fewer_no_interval():
    assert typical_interval(np.arange(10.0, 18), EXACT).bounds == (3, 24)
    few = typical_interval(np.arange(5.0), EXACT)
    assert (few.value, few.bounds) == (2, None)
    assert "too few" in few.reason
