"""Each metric as a function of plain arrays.

`treatment` is 0/1 or true/false. With a `propensity`, ranking and policy metrics weight the rows by it. `mu0` and `mu1`
predict the outcome without and with treatment, and `weight` holds sampling weights.
"""

from numpy.typing import ArrayLike

from upliftstudy.metrics.arrays import against_truth, evaluate
from upliftstudy.metrics.catalog import checked_percents, column_of
from upliftstudy.metrics.ranking import Ties


def qini(
    score: ArrayLike,
    treatment: ArrayLike,
    outcome: ArrayLike,
    *,
    propensity: ArrayLike | None = None,
    weight: ArrayLike | None = None,
    ties: Ties = "average",
) -> float:
    """The area under the Qini curve T·u, minus the area under its chord.

    >>> score, treatment, outcome = [4, 4, 3, 3, 2, 2, 1, 1], [1, 0, 1, 0, 1, 0, 1, 0], [1, 0, 1, 0, 0, 0, 0, 1]
    >>> round(upliftstudy.metrics.qini(score, treatment, outcome), 3)
    0.875
    """
    return evaluate(column_of("qini"), score, treatment, outcome, ties, propensity=propensity, weight=weight)


def auuc(
    score: ArrayLike,
    treatment: ArrayLike,
    outcome: ArrayLike,
    *,
    propensity: ArrayLike | None = None,
    weight: ArrayLike | None = None,
    ties: Ties = "average",
) -> float:
    """The area under the prefix-mean uplift u, minus half the average effect.

    >>> score, treatment, outcome = [4, 4, 3, 3, 2, 2, 1, 1], [1, 0, 1, 0, 1, 0, 1, 0], [1, 0, 1, 0, 0, 0, 0, 1]
    >>> round(upliftstudy.metrics.auuc(score, treatment, outcome), 3)
    0.628
    """
    return evaluate(column_of("auuc"), score, treatment, outcome, ties, propensity=propensity, weight=weight)


def auuc_gain(
    score: ArrayLike,
    treatment: ArrayLike,
    outcome: ArrayLike,
    *,
    propensity: ArrayLike | None = None,
    weight: ArrayLike | None = None,
    ties: Ties = "average",
) -> float:
    """The area under the cumulative gain k·u, minus the area under its chord.

    >>> score, treatment, outcome = [4, 4, 3, 3, 2, 2, 1, 1], [1, 0, 1, 0, 1, 0, 1, 0], [1, 0, 1, 0, 0, 0, 0, 1]
    >>> round(upliftstudy.metrics.auuc_gain(score, treatment, outcome), 3)
    1.75
    """
    return evaluate(column_of("auuc_gain"), score, treatment, outcome, ties, propensity=propensity, weight=weight)


def qini_centered(
    score: ArrayLike,
    treatment: ArrayLike,
    outcome: ArrayLike,
    *,
    propensity: ArrayLike | None = None,
    weight: ArrayLike | None = None,
    ties: Ties = "average",
) -> float:
    """Qini after the average effect is taken off every treated outcome, so that only differences in effect count.

    >>> score, treatment, outcome = [4, 4, 3, 3, 2, 2, 1, 1], [1, 0, 1, 0, 1, 0, 1, 0], [1, 0, 1, 0, 0, 0, 0, 1]
    >>> round(upliftstudy.metrics.qini_centered(score, treatment, outcome), 3)
    0.875
    """
    return evaluate(column_of("qini_centered"), score, treatment, outcome, ties, propensity=propensity, weight=weight)


def treated_first(
    score: ArrayLike, treatment: ArrayLike, *, weight: ArrayLike | None = None, ties: Ties = "average"
) -> float:
    """How early the score puts the treated. Adding c to every treated outcome adds c times this to Qini.

    >>> upliftstudy.metrics.treated_first([4, 3, 2, 1], [1, 0, 1, 0])
    0.0
    """
    # It reads no outcome, so any will do.
    return evaluate(column_of("treated_first"), score, treatment, treatment, ties, weight=weight)


def puc(
    score: ArrayLike,
    treatment: ArrayLike,
    outcome: ArrayLike,
    *,
    weight: ArrayLike | None = None,
    ties: Ties = "average",
) -> float:
    """The score of the Principled Uplift Curve, for a binary outcome. It suits arms of equal size only.

    >>> score, treatment, outcome = [4, 4, 3, 3, 2, 2, 1, 1], [1, 0, 1, 0, 1, 0, 1, 0], [1, 0, 1, 0, 0, 0, 0, 1]
    >>> round(upliftstudy.metrics.puc(score, treatment, outcome), 3)
    0.933
    """
    return evaluate(column_of("puc"), score, treatment, outcome, ties, weight=weight)


def qini_interleaving(
    score: ArrayLike,
    treatment: ArrayLike,
    outcome: ArrayLike,
    *,
    propensity: ArrayLike | None = None,
    weight: ArrayLike | None = None,
    ties: Ties = "average",
) -> float:
    """The part of Qini that is owed to how the arms interleave.

    >>> score, treatment, outcome = [4, 4, 3, 3, 2, 2, 1, 1], [1, 0, 1, 0, 1, 0, 1, 0], [1, 0, 1, 0, 0, 0, 0, 1]
    >>> round(upliftstudy.metrics.qini_interleaving(score, treatment, outcome), 3)
    0.0
    """
    return evaluate(
        column_of("qini_interleaving"), score, treatment, outcome, ties, propensity=propensity, weight=weight
    )


def rate_autoc(
    score: ArrayLike,
    treatment: ArrayLike,
    outcome: ArrayLike,
    *,
    propensity: ArrayLike | None = None,
    mu0: ArrayLike | None = None,
    mu1: ArrayLike | None = None,
    weight: ArrayLike | None = None,
    ties: Ties = "average",
) -> float:
    """The mean over depths of the targeting operator characteristic. With `mu0` and `mu1` it is doubly robust.

    >>> score, treatment, outcome = [4, 4, 3, 3, 2, 2, 1, 1], [1, 0, 1, 0, 1, 0, 1, 0], [1, 0, 1, 0, 0, 0, 0, 1]
    >>> round(upliftstudy.metrics.rate_autoc(score, treatment, outcome), 3)
    0.518
    """
    return evaluate(
        column_of("rate_autoc"), score, treatment, outcome, ties, propensity=propensity, mu0=mu0, mu1=mu1, weight=weight
    )


def rate_qini(
    score: ArrayLike,
    treatment: ArrayLike,
    outcome: ArrayLike,
    *,
    propensity: ArrayLike | None = None,
    mu0: ArrayLike | None = None,
    mu1: ArrayLike | None = None,
    weight: ArrayLike | None = None,
    ties: Ties = "average",
) -> float:
    """The same mean as `rate_autoc`, weighted by depth. With `mu0` and `mu1` it is doubly robust.

    >>> score, treatment, outcome = [4, 4, 3, 3, 2, 2, 1, 1], [1, 0, 1, 0, 1, 0, 1, 0], [1, 0, 1, 0, 0, 0, 0, 1]
    >>> round(upliftstudy.metrics.rate_qini(score, treatment, outcome), 3)
    0.219
    """
    return evaluate(
        column_of("rate_qini"), score, treatment, outcome, ties, propensity=propensity, mu0=mu0, mu1=mu1, weight=weight
    )


def uplift_at(
    score: ArrayLike,
    treatment: ArrayLike,
    outcome: ArrayLike,
    percent: float = 30,
    *,
    propensity: ArrayLike | None = None,
    mu0: ArrayLike | None = None,
    mu1: ArrayLike | None = None,
    weight: ArrayLike | None = None,
    ties: Ties = "average",
) -> float:
    """The effect among the top `percent` by score. With `mu0` and `mu1` it is doubly robust.

    >>> score, treatment, outcome = [4, 4, 3, 3, 2, 2, 1, 1], [1, 0, 1, 0, 1, 0, 1, 0], [1, 0, 1, 0, 0, 0, 0, 1]
    >>> round(upliftstudy.metrics.uplift_at(score, treatment, outcome, 50), 3)
    1.0
    """
    return evaluate(
        column_of("uplift_at_P", percent=checked_percents([percent])[0]),
        score,
        treatment,
        outcome,
        ties,
        propensity=propensity,
        mu0=mu0,
        mu1=mu1,
        weight=weight,
    )


def policy_value_at(
    score: ArrayLike,
    treatment: ArrayLike,
    outcome: ArrayLike,
    percent: float = 30,
    *,
    propensity: ArrayLike | None = None,
    mu0: ArrayLike | None = None,
    mu1: ArrayLike | None = None,
    weight: ArrayLike | None = None,
    ties: Ties = "average",
) -> float:
    """The mean outcome of treating the top `percent` by score. With `mu0` and `mu1` it is doubly robust.

    >>> score, treatment, outcome = [4, 4, 3, 3, 2, 2, 1, 1], [1, 0, 1, 0, 1, 0, 1, 0], [1, 0, 1, 0, 0, 0, 0, 1]
    >>> round(upliftstudy.metrics.policy_value_at(score, treatment, outcome, 50), 3)
    0.75
    """
    return evaluate(
        column_of("policy_value_at_P", percent=checked_percents([percent])[0]),
        score,
        treatment,
        outcome,
        ties,
        propensity=propensity,
        mu0=mu0,
        mu1=mu1,
        weight=weight,
    )


def policy_risk(
    score: ArrayLike,
    treatment: ArrayLike,
    outcome: ArrayLike,
    *,
    propensity: ArrayLike | None = None,
    weight: ArrayLike | None = None,
    ties: Ties = "average",
) -> float:
    """One minus the mean outcome of "treat if score ≥ 0", for an outcome of 0 or 1.

    >>> score, treatment, outcome = [4, 4, 3, 3, 2, 2, 1, 1], [1, 0, 1, 0, 1, 0, 1, 0], [1, 0, 1, 0, 0, 0, 0, 1]
    >>> round(upliftstudy.metrics.policy_risk(score, treatment, outcome), 3)
    0.5
    """
    return evaluate(column_of("policy_risk"), score, treatment, outcome, ties, propensity=propensity, weight=weight)


def ece(
    score: ArrayLike,
    treatment: ArrayLike,
    outcome: ArrayLike,
    *,
    propensity: ArrayLike | None = None,
    weight: ArrayLike | None = None,
    ties: Ties = "average",
) -> float:
    """The size-weighted gap between mean score and observed uplift, by decile.

    >>> score, treatment, outcome = [4, 4, 3, 3, 2, 2, 1, 1], [1, 0, 1, 0, 1, 0, 1, 0], [1, 0, 1, 0, 0, 0, 0, 1]
    >>> round(upliftstudy.metrics.ece(score, treatment, outcome), 3)
    2.25
    """
    return evaluate(column_of("ece"), score, treatment, outcome, ties, propensity=propensity, weight=weight)


def dr_loss(
    score: ArrayLike,
    treatment: ArrayLike,
    outcome: ArrayLike,
    *,
    propensity: ArrayLike | None = None,
    mu0: ArrayLike,
    mu1: ArrayLike,
    weight: ArrayLike | None = None,
) -> float:
    """The mean squared gap between the score and each row's doubly robust effect.

    >>> score, treatment, outcome = [4, 4, 3, 3, 2, 2, 1, 1], [1, 0, 1, 0, 1, 0, 1, 0], [1, 0, 1, 0, 0, 0, 0, 1]
    >>> round(upliftstudy.metrics.dr_loss(score, treatment, outcome, mu0=[0.25] * 8, mu1=[0.5] * 8), 3)
    5.438
    """
    return evaluate(
        column_of("dr_loss"), score, treatment, outcome, propensity=propensity, mu0=mu0, mu1=mu1, weight=weight
    )


def r_loss(
    score: ArrayLike,
    treatment: ArrayLike,
    outcome: ArrayLike,
    *,
    propensity: ArrayLike | None = None,
    mu0: ArrayLike,
    mu1: ArrayLike,
    weight: ArrayLike | None = None,
) -> float:
    """The mean squared outcome residual that the score leaves unexplained.

    >>> score, treatment, outcome = [4, 4, 3, 3, 2, 2, 1, 1], [1, 0, 1, 0, 1, 0, 1, 0], [1, 0, 1, 0, 0, 0, 0, 1]
    >>> round(upliftstudy.metrics.r_loss(score, treatment, outcome, mu0=[0.25] * 8, mu1=[0.5] * 8), 3)
    1.359
    """
    return evaluate(
        column_of("r_loss"), score, treatment, outcome, propensity=propensity, mu0=mu0, mu1=mu1, weight=weight
    )


def calibration_slope(
    score: ArrayLike,
    treatment: ArrayLike,
    outcome: ArrayLike,
    *,
    propensity: ArrayLike | None = None,
    mu0: ArrayLike,
    mu1: ArrayLike,
    weight: ArrayLike | None = None,
) -> float:
    """The least-squares slope of the doubly robust effect on the score: 1 is right.

    >>> score, treatment, outcome = [4, 4, 3, 3, 2, 2, 1, 1], [1, 0, 1, 0, 1, 0, 1, 0], [1, 0, 1, 0, 0, 0, 0, 1]
    >>> round(upliftstudy.metrics.calibration_slope(score, treatment, outcome, mu0=[0.25] * 8, mu1=[0.5] * 8), 3)
    0.7
    """
    return evaluate(
        column_of("calibration_slope"),
        score,
        treatment,
        outcome,
        propensity=propensity,
        mu0=mu0,
        mu1=mu1,
        weight=weight,
    )


def sqrt_pehe(score: ArrayLike, effect: ArrayLike, *, weight: ArrayLike | None = None) -> float:
    """The root mean squared error of the score against the true effect.

    >>> upliftstudy.metrics.sqrt_pehe([1, 5], [4, 2])
    3.0
    """
    return against_truth(column_of("sqrt_pehe"), score, effect, weight)


def ate_error(score: ArrayLike, effect: ArrayLike, *, weight: ArrayLike | None = None) -> float:
    """The absolute mean error of the score against the true effect.

    >>> upliftstudy.metrics.ate_error([1, 5], [4, 4])
    1.0
    """
    return against_truth(column_of("ate_error"), score, effect, weight)
