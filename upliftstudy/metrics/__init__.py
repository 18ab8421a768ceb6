"""Uplift metrics on plain arrays. The manual's metrics page has each formula and chance level."""

from upliftstudy.metrics.arrays import array_metric, ate_error, budget_metric, sqrt_pehe
from upliftstudy.metrics.scikit import scorer

# The numbers are what each docstring's example prints; the tests run those examples.
qini = array_metric("qini", 0.875)
auuc = array_metric("auuc", 0.611)
auuc_gain = array_metric("auuc_gain", 1.75)
qini_interleaving = array_metric("qini_interleaving", 0.0)
rate_autoc = array_metric("rate_autoc", 0.519)
rate_qini = array_metric("rate_qini", 0.219)
policy_risk = array_metric("policy_risk", 0.5)
ece = array_metric("ece", 2.25)
uplift_at = budget_metric("uplift_at", 1.0)
policy_value_at = budget_metric("policy_value_at", 0.75)

__all__ = [
    "ate_error",
    "auuc",
    "auuc_gain",
    "ece",
    "policy_risk",
    "policy_value_at",
    "qini",
    "qini_interleaving",
    "rate_autoc",
    "rate_qini",
    "scorer",
    "sqrt_pehe",
    "uplift_at",
]
