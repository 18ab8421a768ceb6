import numpy as np
import pytest
from pytest import approx
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from tests.helpers import mean_of
from upliftstudy.inference.correlation import correlation_interval
from upliftstudy.inference.dependence import breakdown_rho, stretched
from upliftstudy.inference.interval import Settings
from upliftstudy.inference.location import mean_interval, median_interval
from upliftstudy.inference.two_samples import ratio_interval, welch_interval

VALUES = np.random.default_rng(0).gamma(2, size=25)
OTHERS = np.random.default_rng(1).gamma(9, size=25)


def test_closed_forms_match_other_libraries():
    assert mean_interval(VALUES, Settings("t", 0.9)).bounds == approx(
        stats.ttest_1samp(VALUES, 0).confidence_interval(0.9)
    )
    assert mean_interval(VALUES, Settings("normal")).bounds == approx(
        stats.norm.interval(0.95, VALUES.mean(), stats.sem(VALUES))
    )
    welch = stats.ttest_ind(VALUES, OTHERS[:7], equal_var=False).confidence_interval()
    assert welch_interval(VALUES, OTHERS[:7], Settings("t")).bounds == approx(welch)
    assert median_interval(VALUES, Settings("exact")).bounds == approx(
        stats.quantile_test(VALUES).confidence_interval()
    )
    assert correlation_interval(VALUES.round(), OTHERS, Settings("normal")).value == approx(
        stats.spearmanr(VALUES.round(), OTHERS)[0]
    )
    for hits in (0, 3, 10):
        found = mean_interval(1.0 * (np.arange(10) < hits), Settings("exact")).bounds
        assert found == approx(proportion_confint(hits, 10, method="beta"))


@pytest.mark.parametrize("method", ["percentile", "bca"])
def test_bootstraps_match_scipy(method):
    theirs = stats.bootstrap([VALUES], np.mean, method=method, n_resamples=100_000, rng=0).confidence_interval
    assert mean_interval(VALUES, Settings(method, replicates=100_000)).bounds == approx(theirs, abs=0.015)


def test_the_studentized_interval_matches_its_definition():
    weights = np.random.default_rng(5).beta(0.5, 1.5, (200_000, len(VALUES)))
    weights /= weights.sum(axis=1, keepdims=True)
    means = weights @ VALUES
    pivots = (means - VALUES.mean()) / np.sqrt((weights * (VALUES - means[:, None]) ** 2).sum(axis=1))
    expected = VALUES.mean() - VALUES.std() * np.quantile(pivots, [0.975, 0.025])
    assert mean_interval(VALUES, Settings("studentized", replicates=200_000)).bounds == approx(expected, abs=0.012)


@pytest.mark.parametrize("method", ["studentized", "t", "percentile"])
def test_a_ratio_over_a_constant_is_a_scaled_mean(method):
    expected = np.divide(mean_interval(VALUES, Settings(method)).bounds, -2)[::-1]
    assert ratio_interval(VALUES, np.full(25, -2.0), Settings(method)).bounds == approx(expected)
    assert "holds 0" in ratio_interval(VALUES, OTHERS - OTHERS.mean() + 0.1, Settings(method)).reason


def test_fiellers_bounds_are_where_the_t_test_just_rejects():
    for bound in ratio_interval(VALUES, OTHERS, Settings("t")).bounds:
        assert stats.ttest_1samp(VALUES - bound * OTHERS, 0).pvalue == approx(0.05)


@pytest.mark.parametrize("paper", [False, True])
def test_at_the_breakdown_rho_the_interval_touches_the_bound(paper):
    estimate = mean_interval(VALUES, Settings("studentized"))
    assert stretched(estimate, breakdown_rho(estimate, 1, None, 25, paper), 25, paper).bounds[0] == approx(1)
    assert stretched(estimate, breakdown_rho(estimate, None, 4, 25, paper), 25, paper).bounds[1] == approx(4)
    assert breakdown_rho(estimate, 3, None, 25, paper) == 0
    assert 0.9 < breakdown_rho(estimate, -1e6, None, 25, paper) <= 1


@pytest.mark.parametrize(
    ("expect", "evidence"),
    [
        ({"above": 1}, "supported"),
        ({"above": 2}, "inconclusive"),
        ({"above": 5}, "contradicted"),
        ({"below": 5}, "supported"),
        ({"below": 1}, "contradicted"),
        ({"within": [1, 5]}, "supported"),
        ({"within": [2, 5]}, "inconclusive"),
        ({"within": [5, 6]}, "contradicted"),
        ({"covers": 2, "max_width": 4}, "supported"),
        ({"covers": 2, "max_width": 3}, "inconclusive"),
        ({"covers": 0, "max_width": 9}, "contradicted"),
    ],
)
def test_verdicts_on_an_interval_from_1_04_to_4_96(expect, evidence):
    result = mean_of([1, 2, 3, 4, 5], interval={"method": "t"}, expect=expect, reported={"estimate": 99})
    assert (result.evidence, result.verdict) == (evidence, "pass" if evidence == "supported" else "fail")
    assert any("absence of evidence" in note for note in result.notes) == ("covers" in expect)
    assert result.details["reported"]["in_our_interval"] is False


@pytest.mark.parametrize("values", [[0.25] * 6, [0.2, 0.3]])
def test_constant_or_too_few_units_are_not_evaluable(values):
    result = mean_of(values, expect={"above": 0})
    assert (result.estimate, result.conf_low, result.evidence) == (approx(0.25), None, "not_evaluable")


def test_few_units_earn_notes():
    assert "too narrow" in mean_of([1, 2, 3, 4], interval={"method": "bca"}).notes[0]
    assert "skewed" in mean_of([1, 1, 2, 1, 2, 30], interval={"method": "t"}).notes[0]
    assert not mean_of([1, 1, 2, 1, 2, 30]).notes
