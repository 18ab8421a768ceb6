import numpy as np
import pytest
from pytest import approx

from upliftstudy.inference.interval import Settings
from upliftstudy.inference.levels import unseen_range
from upliftstudy.inference.location import mean_interval
from upliftstudy.inference.two_samples import Side, guarded_contrast, guarded_ratio, ratio_interval

GUARDED = Settings("guarded")
ERRORS = np.array([1, 1, 1, 1.2, 1.2, 1.5, 1.5, 2, 3, 8])
SHARES = np.array([0.3, 0.2, 0.25, 0.1, 0.2, 0.15, 0.3, 0.1, 0.02, 0.05])
LEADS, LEVELS = SHARES * ERRORS, np.column_stack([ERRORS * (1 - SHARES), ERRORS])


def test_without_a_heavy_tail_it_is_the_outer_bounds_of_t_and_the_studentized_interval():
    values = np.random.default_rng(0).exponential(size=12)
    bounds = np.array([mean_interval(values, Settings(method)).bounds for method in ("t", "studentized")])
    fourfold = np.repeat([[1.0, 1.1], [4, 4.1]], [9, 3], axis=0)
    for levels in (None, fourfold, fourfold**3 - 2, np.full((12, 2), np.nan)):
        assert mean_interval(values, GUARDED, levels).bounds == (bounds.min(), bounds.max())


def test_an_unseen_unit_is_twice_the_largest_of_ten_with_a_share_beyond_those_seen():
    assert unseen_range(LEADS, LEVELS) == approx((16 * (0.02 - 0.14), 16 * (0.3 + 0.14)))
    assert mean_interval(LEADS, GUARDED, LEVELS).bounds[0] < 0 < mean_interval(LEADS, GUARDED).bounds[0]


def test_a_steady_factor_still_passes():
    leads = (0.5 + SHARES / 10) * ERRORS
    assert mean_interval(leads, GUARDED, np.column_stack([ERRORS - leads, ERRORS])).bounds[0] > 0


@pytest.mark.parametrize("scale", [1e-6, 1e9])
def test_the_metrics_unit_and_the_order_of_the_models_do_not_matter(scale):
    low, high = mean_interval(LEADS, GUARDED, LEVELS).bounds
    assert mean_interval(-LEADS * scale, GUARDED, LEVELS * scale).bounds == approx((-high * scale, -low * scale))


@pytest.mark.parametrize("side", [Side(LEADS, LEVELS), Side(SHARES, range=(-1, 1))])
def test_against_a_known_mean_a_contrast_and_a_ratio_are_that_means_own_interval(side):
    own, known = np.array(side.interval(GUARDED).bounds), Side(2 + 1e-9 * np.arange(10))
    assert guarded_contrast(side, known, GUARDED).bounds == approx(own - 2, abs=1e-6)
    assert guarded_contrast(known, side, GUARDED).bounds == approx(2 - own[::-1], abs=1e-6)
    assert guarded_ratio(side, known, GUARDED).bounds == approx(own / 2, abs=0.06)


def test_a_ratio_has_no_bounds_where_its_denominators_own_interval_holds_zero():
    assert ratio_interval(ERRORS, LEADS, Settings("t")).bounds
    assert "denominator" in guarded_ratio(Side(ERRORS), Side(LEADS, LEVELS), GUARDED).reason
