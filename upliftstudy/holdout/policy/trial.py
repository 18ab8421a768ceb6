"""A holdout with any number of arms, reduced to what values a policy."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from upliftstudy.holdout.bootstrap import OUT_OF_FOLD
from upliftstudy.inference.arrays import Floats, Indices
from upliftstudy.metrics.cautions import degrees_of_freedom
from upliftstudy.metrics.robust import arm_score
from upliftstudy.predictions.nuisances import Fitted
from upliftstudy.predictions.predictions import Predictions, Wording, rows_by_group


@dataclass(frozen=True)
class Participants:
    """Arrays of people × arms have a column for each treated arm."""

    arm: Indices
    """The arm received, with 0 for the control."""
    effects: Floats
    """The doubly robust score of each arm against the control."""
    costs: Floats
    weight: Floats
    unit: Indices
    """What is resampled: the row or its cluster, numbered from 0."""

    @cached_property
    def mass(self) -> Floats:
        return np.asarray(self.weight / self.weight.sum())

    @cached_property
    def mean_effects(self) -> Floats:
        return np.asarray(np.einsum("i,ik->k", self.mass, self.effects))

    @cached_property
    def mean_costs(self) -> Floats:
        return np.asarray(np.einsum("i,ik->k", self.mass, self.costs))

    def take(self, rows: Indices | slice) -> "Participants":
        return replace(
            self,
            arm=self.arm[rows],
            effects=self.effects[rows],
            costs=self.costs[rows],
            weight=self.weight[rows],
            unit=self.unit[rows],
        )


@dataclass(frozen=True)
class Trial:
    labels: Wording
    people: Participants
    residual: Floats
    """The outcome less the outcome model of the arm received."""
    propensity: Floats
    """The chance of the arm received."""
    fold: Indices | None = None
    fitted: Fitted | None = None
    warnings: list[str] = field(default_factory=list)

    @property
    def arms(self) -> list[str]:
        """The treated ones."""
        return list(self.labels.arms[1:])

    @property
    def widening(self) -> float:
        return OUT_OF_FOLD if len(self.folds) > 1 else 1.0

    @cached_property
    def units(self) -> int:
        return int(self.people.unit.max()) + 1

    @cached_property
    def units_in_arm(self) -> list[int]:
        return [int(np.count_nonzero(np.bincount(self.people.unit[rows]))) for rows in self.rows_of_arm]

    @cached_property
    def degrees(self) -> int:
        """Of freedom. A gain may rest on the smallest arm, which matters when whole clusters are given one arm."""
        weights = self.people.weight / self.propensity
        return degrees_of_freedom(min(self.units_in_arm), [weights[rows] for rows in self.rows_of_arm])

    @cached_property
    def folds(self) -> list[tuple[Indices | slice, Participants]]:
        """Each fold's rows and people. Folds are solved apart, and averaged."""
        if self.fold is None:
            return [(slice(None), self.people)]
        return [(rows, self.people.take(rows)) for rows in rows_by_group(self.fold)]

    @cached_property
    def rows_of_arm(self) -> list[Indices]:
        return [np.flatnonzero(self.people.arm == arm) for arm in range(len(self.arms) + 1)]

    @cached_property
    def shortfall(self) -> Floats:
        """The variance that a row would add to a gain with its arm's mean squared residual, less what it does add.

        A slice with few events looks quiet just when its estimate is lucky, so its variance is floored at its arm's.
        """
        leverage, arm = np.empty(len(self.residual)), self.people.arm
        for rows, people in self.folds:
            leverage[rows] = (people.mass / len(self.folds) / self.propensity[rows]) ** 2
        typical = np.bincount(arm, leverage * self.residual**2) / np.bincount(arm, leverage)
        # A few rows may all agree by luck, so an arm that shows no noise is taken to be as all the arms are.
        pooled = np.mean(self.residual**2)
        typical = np.where(typical > 1e-12 * pooled, typical, pooled)
        return np.asarray(leverage * (typical[arm] - self.residual**2))


def trial_of(holdout: Predictions, costs: Sequence[float | str], warnings: list[str]) -> Trial:
    """Where there are no outcome models or chances, each fold's means and shares of the arms stand in."""
    labels, models, chances = holdout.labels, holdout.outcome.expected, holdout.chances
    arm, outcome, size, width = holdout.arm, holdout.sample.outcome, len(holdout.sample), len(labels.arms)
    weight = np.ones(size) if holdout.sample.weight is None else holdout.sample.weight
    fold = np.zeros(size, np.intp) if holdout.folds is None else holdout.folds
    mass, sums = (np.bincount(fold * width + arm, values).reshape(-1, width) for values in (weight, weight * outcome))
    means, shares = sums / mass, mass / mass.sum(axis=1, keepdims=True)
    levels, residual, propensity = np.empty((size, width)), np.empty(size), np.empty(size)
    for one in range(width):
        expected = means[fold, one] if models is None else models[:, one]
        chance = shares[fold, one] if chances is None else chances[:, one]
        levels[:, one] = arm_score(received := arm == one, outcome, expected, chance)
        residual[received], propensity[received] = (outcome - expected)[received], chance[received]
    effects, unit = levels[:, 1:] - levels[:, :1], np.arange(size) if holdout.clusters is None else holdout.clusters
    prices = np.array(costs) if holdout.other.costs is None else holdout.other.costs
    people = Participants(arm, effects, np.broadcast_to(prices, effects.shape), weight, unit)
    return Trial(labels, people, residual, propensity, holdout.folds, holdout.fitted, warnings)
