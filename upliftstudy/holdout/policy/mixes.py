"""The policies that need no model: one arm at random, and the best random mix of arms."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from upliftstudy.holdout.bootstrap import changes_of, dealt
from upliftstudy.holdout.policy.trial import COST, WORTH, Participants, Policy, Trial, block_sums
from upliftstudy.inference.arrays import Floats, Indices

CHOICE_FOLDS = 5
"""Whatever is chosen by its outcomes is chosen on four folds of the units, and judged on the fifth."""
CELLS_AT_ONCE = 4_000_000


def choice_folds(trial: Trial) -> Indices:
    return dealt(trial.bootstrap.units, CHOICE_FOLDS)[trial.holdout.unit_of_row].astype(np.intp)


def on_other_folds(totals: Floats, axis: int) -> Floats:
    """For each fold along an axis, the sum of the others."""
    others: Floats = np.einsum("f...,fg->g...", np.moveaxis(totals, axis, 0), 1 - np.eye(CHOICE_FOLDS))
    return np.moveaxis(others, 0, axis)


def mean_over_folds(changes: Sequence[Floats], drawn: Sequence[Floats]) -> Floats:
    """A fold that a replicate did not draw stays as it was."""
    return np.asarray(np.mean([np.where(mass[1:] > 0, own, 0) for own, mass in zip(changes, drawn, strict=True)], 0))


class Mixes:
    def __init__(self, trial: Trial) -> None:
        self._trial, self._arms = trial, len(trial.arms)
        self.drawn_by_batch: list[list[Floats]] = []
        """For each fold and batch, the mass that each replicate drew."""
        self.everyone: list[Floats] = []
        """For each fold, amounts × arms × replicates: what giving an arm to everyone brings."""
        for _, people in trial.folds:
            batches = self._sums(people, np.zeros(len(people.arm), np.intp), 1)
            self.drawn_by_batch.append([drawn[0] for drawn, _ in batches])
            with np.errstate(divide="ignore", invalid="ignore"):
                self.everyone.append(
                    trial.amounts(np.concatenate([sums[:, :, 0] / drawn for drawn, sums in batches], -1))
                )
        self.drawn = [np.concatenate(batches) for batches in self.drawn_by_batch]
        self.means = np.mean([amounts[..., 0] for amounts in self.everyone], axis=0)
        """Amounts × arms, on the holdout itself."""

    def _sums(self, people: Participants, group: Indices, groups: int) -> list[tuple[Floats, Floats]]:
        """For each batch, the mass (groups × replicates) and the sums (summands × arms × groups × replicates)."""
        order = np.argsort(group.astype(np.int8), kind="stable") if groups > 1 else slice(None)
        cuts, row = group[order].searchsorted(np.arange(groups + 1)), people.row[order].astype(np.int32)
        bootstrap = self._trial.bootstrap

        def by_batch(columns: Iterable[Floats | float]) -> list[Floats]:
            blocks = [block_sums((people.mass * column)[order], row, cuts, bootstrap.rows) for column in columns]
            return [np.array([counts.sum(block) for block in blocks]) for counts in bootstrap.batches()]

        # One summand at a time, since each holds a value for every person and arm.
        drawn, sums = by_batch([1.0]), zip(*(by_batch(summand.T) for summand in people.summands), strict=True)
        return [(mass[0], np.array(own)) for mass, own in zip(drawn, sums, strict=True)]

    def _policy(self, exact: Floats, changes: Floats, shares: Floats) -> Policy:
        return Policy(exact, changes, shares, self._trial.exposure_at_random(shares), by_score=False)

    def at_shares(self, shares: Floats) -> Policy:
        """Each arm at random, to a fixed share of the people."""
        changes = [changes_of(np.einsum("k,akr->ar", shares, amounts)) for amounts in self.everyone]
        return self._policy(self.means @ shares, mean_over_folds(changes, self.drawn), shares)

    def _reach(self, costs: Floats, budget: float | None) -> Floats:
        """The share of the people for whom the budget pays."""
        loads = costs if self._trial.terms.allocates else np.ones_like(costs)
        with np.errstate(divide="ignore"):
            return np.asarray(np.minimum(1, (budget or np.inf) / loads))

    def alone(self, arm: int, budget: float | None) -> Policy:
        """One arm at random, as far as the budget goes."""
        reached = [self._reach(amounts[COST, arm], budget) for amounts in self.everyone]
        values = [share * amounts[:, arm] for share, amounts in zip(reached, self.everyone, strict=True)]
        shares = np.eye(self._arms)[arm] * np.mean([share[0] for share in reached])
        changes = mean_over_folds(list(map(changes_of, values)), self.drawn)
        return self._policy(np.mean([amounts[:, 0] for amounts in values], axis=0), changes, shares)

    @cached_property
    def _by_choice_fold(self) -> Floats:
        """Amounts × arms × folds × replicates: each fold's part of what giving an arm to everyone brings."""
        batches = self._sums(self._trial.people, choice_folds(self._trial), CHOICE_FOLDS)
        return self._trial.amounts(np.concatenate([sums / drawn.sum(axis=0) for drawn, sums in batches], axis=-1))

    def _corners(self, budget: float | None) -> Floats:
        """Mixes × arms. The best is one arm as far as the money goes, or two that use up both people and money."""
        costs, each = self.means[COST], np.eye(self._arms)
        cheap, dear = np.nonzero((costs[:, None] < (budget or np.inf)) & (costs > (budget or np.inf)))
        # (1 − s)·cheap + s·dear = budget
        share = (((budget or 0) - costs[cheap]) / (costs[dear] - costs[cheap]))[:, None]
        return np.vstack([each * self._reach(costs, budget), (1 - share) * each[cheap] + share * each[dear]])

    def best(self, budget: float | None) -> Policy:
        """Its shares are the best on all the people. Its amounts are cross-fitted, and each replicate chooses again."""
        if self._arms == 1:
            return self.alone(0, budget)
        corners, amounts = self._corners(budget), self._by_choice_fold
        others = on_other_folds(amounts[WORTH], 1)
        parts = np.array_split(others, len(corners) * others[0].size // CELLS_AT_ONCE + 1, axis=-1)
        chosen = np.concatenate([np.einsum("mk,kfr->mfr", corners, part).argmax(axis=0) for part in parts], axis=-1)
        values = np.einsum("frk,akfr->ar", corners[chosen], amounts)
        return self._policy(values[:, 0], changes_of(values), corners[(corners @ self.means[WORTH]).argmax()])
