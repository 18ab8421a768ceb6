"""A holdout with any number of arms, reduced to what values a policy.

A policy's *totals* are the means, over all people, of each of some *summands* at the arm that it gives them. Its
*amounts* follow from its totals: the cost, the gain, the worth, and the change in each guardrail.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from upliftstudy.holdout.bootstrap import Bootstrap, refuse_few_units
from upliftstudy.holdout.floors import ArmNoise, Floor
from upliftstudy.holdout.moments import BootstrapMoments, Kept
from upliftstudy.holdout.terms import Terms
from upliftstudy.inference.arrays import Floats, Indices
from upliftstudy.inference.interval import Estimate, Settings
from upliftstudy.metrics.robust import arm_score
from upliftstudy.predictions.predictions import Outcome, Predictions, rows_by_group

COST, GAIN, WORTH, FIRST_GUARDRAIL = range(4)
"""The places of a policy's amounts. Its worth is its profit if the outcome has a value, and else its gain."""
ROUNDING_ERROR = 1e-9


@dataclass(frozen=True)
class Participants:
    arm: Indices
    """The arm received, with 0 for the control."""
    weight: Floats
    row: Indices
    """Its number in the holdout, and so in a resample."""
    place: Indices
    """Where the row stands when all the trial's rows are in the order of their arms."""
    summands: list[Floats]
    """Each is people × treated arms. The first is the cost. With one arm, the last is 1, which counts heads."""

    @cached_property
    def mass(self) -> Floats:
        return np.asarray(self.weight / self.weight.sum())

    @cached_property
    def means(self) -> Floats:
        """Summands × arms: the totals of giving an arm to everyone."""
        return np.array([np.einsum("i,ik->k", self.mass, summand) for summand in self.summands])

    def take(self, rows: Indices) -> "Participants":
        summands = [summand[rows] for summand in self.summands]
        return Participants(self.arm[rows], self.weight[rows], self.row[rows], self.place[rows], summands)


@dataclass(frozen=True)
class Policy:
    """What a policy brings, or what it brings beyond another."""

    exact: Floats
    """Its amounts on the holdout."""
    changes: Floats
    """Amounts × replicates: how far each replicate lies from them."""
    shares: Floats
    """Of the people, for each treated arm."""
    exposure: NDArray[np.floating]
    """By `place`: for a treated row the policy's chance of its arm, and for a control row minus that of any arm."""
    by_score: bool = True
    """Whether a model enters it. Only then do out-of-fold scores add to its variance."""
    floors: dict[int, Floor] = field(default_factory=dict, init=False)

    def __sub__(self, other: "Policy") -> "Policy":
        # Policies that agree must differ by exactly 0, or their rounding errors would be given an interval.
        size = np.abs(self.exact) + np.abs(self.exact[COST]) * (np.arange(len(self.exact)) == WORTH)
        noise = ROUNDING_ERROR * (size + np.abs(np.nan_to_num(self.changes)).mean(axis=1))
        exact, changes = self.exact - other.exact, self.changes - other.changes
        return Policy(
            exact * ~(np.abs(exact) <= noise),
            changes * ~(np.abs(changes) <= noise[:, None]),
            self.shares - other.shares,
            np.subtract(self.exposure, other.exposure, dtype=np.float32),
            self.by_score or other.by_score,
        )


def block_sums(values: Floats, row: NDArray[np.integer], cuts: Indices, rows: int) -> Any:
    """The matrix that `Counts.sum` turns into the sums of the values between each cut and the next."""
    from scipy.sparse import csr_array

    parts = values[: cuts[-1]], row[: cuts[-1]].astype(np.int32, copy=False), cuts.astype(np.int32)
    return csr_array(parts, shape=(len(cuts) - 1, rows))


class Trial:
    def __init__(self, holdout: Predictions, terms: Terms, settings: Settings, doubt: str = "") -> None:
        """With a `doubt`, nothing has an interval."""
        if holdout.adjustment.rows == "randomized":
            holdout = holdout.take(np.flatnonzero(np.asarray(holdout.sample.randomized)))
        refuse_few_units(holdout.units, holdout.clusters is not None)
        self.holdout, self.terms, self.settings, self.doubt = holdout, terms, settings, doubt
        self.arms, self.bootstrap = holdout.arm_names[1:], Bootstrap(holdout, settings)
        arm, size = holdout.arm, len(holdout.sample)
        self._weight = np.ones(size) if holdout.sample.weight is None else holdout.sample.weight
        self._fold = np.zeros(size, np.intp) if holdout.folds is None else holdout.folds
        self._by_arm, place = np.argsort(arm.astype(np.int8), kind="stable"), np.empty(size, np.intp)
        place[self._by_arm] = np.arange(size)
        self._chance = self._chance_of_own_arm()
        costs = np.array(terms.costs, np.float64) if holdout.other.costs is None else holdout.other.costs
        self._summands = [np.broadcast_to(costs, (size, len(self.arms)))]
        self._effects: list[Callable[[Floats], Floats]] = []
        self._residuals = [self._add_outcome(outcome) for outcome in self._outcomes()]
        if len(self.arms) == 1:
            self._heads = len(self._summands) + 2
            self._summands += [((arm == one) / self._chance)[:, None] for one in (1, 0)]
            self._summands.append(np.broadcast_to(1.0, (size, 1)))
        self.people = Participants(arm, self._weight, np.arange(size), place, self._summands)
        self._noises: dict[int, ArmNoise] = {}

    def _outcomes(self) -> list[Outcome]:
        """The outcome, each guardrail, and last the outcome times its value, if that is a column."""
        holdout, values, outcome = self.holdout, self.holdout.other.values, self.holdout.outcome
        if holdout.adjustment.response == "residual":
            outcome = Outcome(holdout.sample.response(holdout.adjustment))
        elif not holdout.several and holdout.adjustment.by_arm:
            outcome = replace(outcome, expected=None)
        outcomes = [outcome, *(holdout.other.guardrails[name] for name in self.terms.guardrails)]
        if values is None:
            return outcomes
        expected = None if outcome.expected is None else outcome.expected * values[:, None]
        return [*outcomes, Outcome(outcome.observed * values, expected)]

    def _by_fold_and_arm(self, values: Floats) -> Floats:
        width = len(self.arms) + 1
        cells = self._fold * width + self.holdout.arm
        return np.bincount(cells, values, (self._fold.max() + 1) * width).reshape(-1, width).astype(np.float64)

    def _chance_of_own_arm(self) -> Floats:
        """Where no chances are given, each fold's shares of the arms stand in."""
        arm, chances = self.holdout.arm, self.holdout.chances
        if chances is not None:
            return chances[np.arange(len(arm)), arm]
        mass = self._by_fold_and_arm(self._weight)
        return np.asarray((mass / mass.sum(axis=1, keepdims=True))[self._fold, arm])

    def _add_outcome(self, outcome: Outcome) -> Floats:
        """Add the summands from which a policy's effect on it follows, and return its residuals."""
        arm, observed, at = self.holdout.arm, outcome.observed, len(self._summands)
        if outcome.expected is None and len(self.arms) == 1:
            self._summands += [((arm == one) * observed / self._chance)[:, None] for one in (1, 0)]
            self._effects.append(lambda totals: self._between_arms(totals, at))
            return observed
        # With several arms and no outcome models, each fold's mean of an arm stands in for that arm's model.
        means = self._by_fold_and_arm(self._weight * observed) / self._by_fold_and_arm(self._weight)
        effects, residual = np.empty((len(arm), len(self.arms))), np.empty(len(arm))
        for one in range(len(self.arms) + 1):
            expected = means[self._fold, one] if outcome.expected is None else outcome.expected[:, one]
            level = arm_score(received := arm == one, observed, expected, self._chance)
            np.subtract(observed, expected, out=residual, where=received)
            if one:
                effects[:, one - 1] += level
            else:
                effects[:] = -level[:, None]
        self._summands.append(effects)
        self._effects.append(lambda totals: totals[at])
        return residual

    def _between_arms(self, totals: Floats, at: int) -> Floats:
        """Share chosen × (treated mean − control mean) among the chosen, as `uplift_at_P` has it."""
        treated, control, heads = totals[self._heads - 2 : self._heads + 1]
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.asarray(np.where(heads > 0, heads * (totals[at] / treated - totals[at + 1] / control), 0 * heads))

    def amounts(self, totals: Floats, undefined: float = np.nan) -> Floats:
        """Along the first axis. An effect is `undefined` where the chosen people lack an arm."""
        gain, *others = (np.nan_to_num(effect(totals), nan=undefined) for effect in self._effects)
        revenue = self.terms.unit_value * gain if self.holdout.other.values is None else others.pop()
        return np.stack([totals[0], gain, revenue - totals[0] if self.terms.priced else gain, *others])

    @cached_property
    def folds(self) -> list[tuple[Indices | slice, Participants]]:
        """Each fold's rows and people. Folds are solved apart, and averaged."""
        if not self._fold.any():
            return [(slice(None), self.people)]
        return [(rows, self.people.take(rows)) for rows in rows_by_group(self._fold)]

    def exposure_at_random(self, shares: Floats) -> NDArray[np.float16]:
        return np.repeat(np.array([-shares.sum(), *shares], np.float16), self._rows_in_arm)

    @cached_property
    def _rows_in_arm(self) -> Indices:
        return np.bincount(self.holdout.arm, minlength=len(self.arms) + 1)

    def _noise(self, amount: int) -> ArmNoise:
        if amount not in self._noises:
            valued = self.terms.unit_value * self._residuals[0 if self.holdout.other.values is None else -1]
            outcome = 0 if amount < FIRST_GUARDRAIL else 1 + amount - FIRST_GUARDRAIL  # Its place in `_outcomes`.
            residual = valued if amount == WORTH else self._residuals[outcome]
            lever = self._weight / np.bincount(self._fold, self._weight)[self._fold] / len(self.folds) / self._chance
            columns = self.holdout.arm, residual, lever, self._weight
            self._noises[amount] = ArmNoise(*(column[self._by_arm] for column in columns))  # type: ignore[arg-type]
        return self._noises[amount]

    def moments(self, policies: Iterable[Policy], amount: int, keeps: Kept = "covariance") -> BootstrapMoments:
        """Of one amount across some policies, which are read one at a time."""
        amount = GAIN if amount == WORTH and not self.terms.priced else amount
        read = []
        for policy in policies:
            if amount not in policy.floors:
                policy.floors[amount] = self._noise(amount).floor(policy.exposure)
            read.append((policy.exact[amount], policy.changes[amount], policy.floors[amount], policy.by_score))
        exact, changes, floors, by_score = zip(*read, strict=True)
        floor = Floor.side_by_side(floors)
        return self.doubted(self.bootstrap.moments(np.array(exact), np.array(changes), floor, any(by_score), keeps))

    def doubted(self, moments: BootstrapMoments) -> BootstrapMoments:
        if self.doubt:
            moments.withhold(self.doubt)
        return moments

    def estimate(self, policy: Policy, amount: int, critical: float | None = None) -> Estimate:
        return self.moments([policy], amount).estimate(np.ones(1), self.settings, critical)
