"""Slow, plain ways to allocate."""

import numpy as np
from scipy.optimize import linprog
from scipy.sparse import eye, kron, vstack

from upliftstudy.holdout.allocation import trial
from upliftstudy.predictions.predictions import Wording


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
    labels = Wording(arms=["none", *"abcdefghij"[: arm.max()]])
    return trial.trial_of(trial.Observed(arm, outcome, np.asarray(costs, float), weight, unit, fold), labels, [])
