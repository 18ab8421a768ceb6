"""Slow, plain ways to allocate."""

import numpy as np
from scipy.optimize import linprog
from scipy.sparse import eye, kron, vstack

from upliftstudy.holdout.policy.trial import Trial
from upliftstudy.holdout.terms import Terms
from upliftstudy.inference.interval import Settings
from upliftstudy.metrics.sample import Sample
from upliftstudy.predictions.predictions import OtherColumns, Predictions, SeveralArms, Wording

SETTINGS = Settings("bootstrap", replicates=200)


def linear_program(scores, costs, budget, mass=None):
    """People × arms: the chance of each arm that maximises the mean score within the budget."""
    rows, arms = scores.shape
    mass = np.full(rows, 1 / rows) if mass is None else mass
    limits = vstack([kron(eye(rows), np.ones((1, arms))), (mass[:, None] * costs).reshape(1, -1)])
    solved = linprog(-(mass[:, None] * scores).ravel(), limits, [*np.ones(rows), budget], bounds=(0, 1))
    return solved.x.reshape(rows, arms)


def effects(arm, outcome, weight=None):
    """Doubly robust scores against the control, from the arms' shares and means."""
    weight = np.ones(len(arm)) if weight is None else weight
    total = np.bincount(arm, weight)
    share, mean = total / weight.sum(), np.bincount(arm, weight * outcome) / total
    levels = mean + (arm[:, None] == np.arange(len(share))) * (outcome[:, None] - mean) / share
    return levels[:, 1:] - levels[:, :1], outcome - mean[arm], share[arm]


def holdout_of(arm, outcome, costs, scores=None, weight=None, unit=None):
    """The product's own holdout, from arrays."""
    labels, costs = Wording(arms=["none", *"abcdefghij"[: arm.max()]]), np.asarray(costs, float)
    other, sample = OtherColumns(costs=costs if costs.ndim > 1 else None), Sample(arm > 0, outcome, weight=weight)
    return Predictions(scores or {}, sample, clusters=unit, labels=labels, several=SeveralArms(arm), other=other)


def terms_of(costs, budgets=(), value=None):
    columns = ("column",) * np.shape(costs)[-1]
    return Terms((), tuple(budgets), value, columns if np.ndim(costs) > 1 else tuple(costs), allocates=True)


def trial_of(arm, outcome, costs, scores=None, weight=None, unit=None):
    return Trial(holdout_of(arm, outcome, costs, scores, weight, unit), terms_of(costs), SETTINGS)
