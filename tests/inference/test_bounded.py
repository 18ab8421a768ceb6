"""Intervals that use the range of the values."""

import numpy as np
import pytest
from pytest import approx
from statsmodels.stats.proportion import proportion_confint

from upliftstudy.errors import InputError
from upliftstudy.inference.bounded import bounded_interval, padded_interval
from upliftstudy.inference.interval import Settings
from upliftstudy.inference.location import mean_interval, median_interval

VALUES = np.random.default_rng(0).beta(5, 2, 12)
BOTH = pytest.mark.parametrize("method", ["bounded", "padded"])


def bounds(values, method, ends=(0, 1), **settings):
    return mean_interval(np.asarray(values, float), Settings(method, range=ends, **settings)).bounds


@pytest.mark.parametrize(("method", "units", "share"), [("bounded", 12, 1), ("padded", 12, 0.25), ("padded", 5, 0.5)])
def test_they_match_their_definitions(method, units, share):
    values = VALUES[:units]
    weights = np.random.default_rng(1).dirichlet([1] * units + [share, 1 - share], 100_000)
    low = np.quantile(weights @ [*values, 0, values.min()], 0.025)
    high = np.quantile(weights @ [*values, 1, values.max()], 0.975)
    assert bounds(values, method, replicates=100_000) == approx((low, high), abs=0.004)


@pytest.mark.parametrize(("method", "drawn"), [("bounded", bounded_interval), ("padded", padded_interval)])
@pytest.mark.parametrize("hits", [0, 3, 10])
def test_on_two_values_they_are_clopper_pearson(method, drawn, hits):
    values, exact = 1.0 * (np.arange(10) < hits), proportion_confint(hits, 10, method="beta")
    assert bounds(values, method) == approx(exact)
    assert drawn(values, Settings(method, replicates=50_000, range=(0, 1))).bounds == approx(exact, abs=0.008)


@BOTH
def test_they_hold_the_mean_stay_in_the_range_and_follow_its_scale(method):
    random = np.random.default_rng(2)
    for units in (3, 4, 10, 40):
        values = random.beta(0.3, 0.1, units)
        low, high = bounds(values, method)
        assert 0 <= low <= values.mean() <= high <= 1
        assert bounds(3 - 4 * values, method, (-1, 3)) == approx((3 - 4 * high, 3 - 4 * low))


@BOTH
def test_values_that_never_vary_get_the_bound_that_is_certain(method):
    unseen = 1 - 0.025 ** (1 / 8)
    assert bounds([0.6] * 8, method) == approx((0.6 * (1 - unseen), 0.6 + 0.4 * unseen), abs=0.01)


@BOTH
def test_a_missing_or_wrong_range_is_refused(method):
    with pytest.raises(InputError, match="needs the range"):
        bounds(VALUES, method, None)
    with pytest.raises(InputError, match="outside the range"):
        bounds([0.2, 0.4, 1.1], method)


@pytest.mark.parametrize("method", ["percentile", "bca"])
def test_a_bootstrap_interval_of_no_width_is_no_interval(method):
    assert median_interval(np.array([1.0] * 19 + [0, 2]), Settings(method)).bounds is None
