import numpy as np
import pytest
from pytest import approx
from scipy.optimize import brentq
from scipy.stats import t

from upliftstudy.inference.random_effects import random_effects


@pytest.mark.parametrize("scale", [1e-7, 1, 1e8])
@pytest.mark.parametrize("spread", [0.01, 1, 1000])
def test_the_summary_is_the_textbooks_at_any_scale(scale, spread):
    values, errors = np.array([0.3, -0.9, 1.4, 0.2, 2.0]) * spread, np.array([0.2, 0.5, 0.3, 0.1, 0.6])

    def fit(tau2):
        weights = 1 / (errors**2 + tau2)
        mean = np.average(values, weights=weights)
        return mean, weights @ (values - mean) ** 2, weights.sum() ** -0.5

    tau2 = brentq(lambda tau2: fit(tau2)[1] - 4, 0, 1e8) if fit(0)[1] > 4 else 0
    mean, _, error = fit(tau2)
    half, reach = t.ppf(0.975, 4) * error, t.ppf(0.975, 3) * np.sqrt(tau2 + error**2)
    found = random_effects(values * scale, errors * scale, 0.95)
    assert np.divide(found.mean.bounds, scale) == approx([mean - half, mean + half], rel=1e-4)
    assert np.divide(found.prediction.bounds, scale) == approx([mean - reach, mean + reach], rel=1e-4)
    assert (found.tau / scale, found.i2) == approx((np.sqrt(tau2), max(0, 1 - 4 / fit(0)[1])), rel=1e-4)


def test_groups_that_agree_exactly_keep_their_sampling_error():
    found = random_effects(np.zeros(4), np.ones(4), 0.95)
    assert (found.tau, found.i2, found.mean.bounds[1]) == approx((0, 0, t.ppf(0.975, 3) / 2))
