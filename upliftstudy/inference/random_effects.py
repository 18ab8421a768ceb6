"""A random-effects summary of several groups' estimates."""

from dataclasses import dataclass

import numpy as np

from upliftstudy.inference.arrays import Floats
from upliftstudy.inference.interval import Estimate, Settings

FEWEST_GROUPS = 3


@dataclass(frozen=True)
class Pooled:
    mean: Estimate
    """Of the true values of all such groups."""
    prediction: Estimate
    """The same estimate, with the bounds of a new group's true value."""
    tau: float
    """The standard deviation of the groups' true values."""
    i2: float
    """The share of the variation between the estimates that sampling error does not explain."""


def random_effects(estimates: Floats, errors: Floats, confidence: float) -> Pooled:
    """With Paule and Mandel's τ², and weights w = 1 / (se² + τ²), for k groups:

    mean = Σwy / Σw ± t(k − 1)·s, where s² = max(1, Σw(y − mean)² / (k − 1)) / Σw is Hartung and Knapp's, floored
    a new group = mean ± t(k − 2)·√(τ² + s²)
    """
    from statsmodels.stats.meta_analysis import combine_effects

    scale, count, student = float(np.median(errors)), len(estimates), Settings("t", confidence)
    with np.errstate(divide="ignore", invalid="ignore"):  # I² is 0/0 where the groups agree exactly.
        fit = combine_effects(estimates / scale, (errors / scale) ** 2, method_re="pm", maxiter=500)
    mean, tau = float(fit.mean_effect_re) * scale, float(np.sqrt(max(fit.tau2, 0))) * scale
    error = float(max(fit.sd_eff_w_re, fit.sd_eff_w_re_hksj)) * scale
    half, reach = student.quantile(count - 1) * error, student.quantile(count - 2) * float(np.hypot(tau, error))
    return Pooled(
        Estimate.between(mean, mean - half, mean + half),
        Estimate.between(mean, mean - reach, mean + reach),
        tau,
        float(np.fmax(fit.i2, 0)),
    )
