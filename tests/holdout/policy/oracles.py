"""Slow, plain ways to allocate."""

import numpy as np
from scipy.optimize import linprog
from scipy.sparse import eye, kron, vstack

from upliftstudy.holdout.policy import trial
from upliftstudy.metrics.sample import Sample
from upliftstudy.predictions.predictions import OtherColumns, Predictions, SeveralArms, Wording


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


def trial_of(arm, outcome, costs, weight=None, unit=None, fold=None):
    """The product's own trial, from arrays."""
    labels, costs = Wording(arms=["none", *"abcdefghij"[: arm.max()]]), np.asarray(costs, float)
    other = OtherColumns(costs=costs if costs.ndim > 1 else None)
    sample = Sample(arm > 0, outcome, weight=weight)
    holdout = Predictions({}, sample, clusters=unit, folds=fold, labels=labels, several=SeveralArms(arm), other=other)
    return trial.trial_of(holdout, costs, [])
