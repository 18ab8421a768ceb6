"""One sorted path of steps, which holds a model's policy at every budget, and its resamples without solving again."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_FLOOR, Context
from typing import Self

import numpy as np

from upliftstudy.holdout.draws import Counts
from upliftstudy.holdout.policy.hull import Steps, best_first
from upliftstudy.holdout.policy.trial import ROUNDING_ERROR, Participants, block_sums
from upliftstudy.inference.arrays import Floats, Indices
from upliftstudy.metrics.ranking import Ranking

AROUND_A_BUDGET = (0.8, 1, 1.25, 2)
"""Blocks end at these multiples of a budget, so a replicate's margin moves among steps that are near it."""


@dataclass(frozen=True)
class Margin:
    """A policy as a rule for anyone: take each step above `highest`, and a fraction of those from `cutoff` to it."""

    cutoff: float
    highest: float
    fraction: float

    @classmethod
    def at(cls, rate: float, fraction: float) -> Self:
        return cls(rate, rate, fraction)


NO_ONE = Margin.at(np.inf, 0.0)


@dataclass(frozen=True)
class Stop:
    """Where a policy ends: the steps before `first` are taken whole, and those from there to `last` in part."""

    first: int
    last: int
    fraction: float = 0.0
    budget: float | None = None
    """If one set it. A replicate then finds where its own budget runs out."""


def _running(values: Floats) -> Floats:
    """Running totals along the first axis, from 0."""
    totals = np.zeros((len(values) + 1, *values.shape[1:]))
    np.cumsum(values, axis=0, out=totals[1:])
    return totals


def _at_stops(running: Floats, stops: Sequence[Stop], cuts: Indices | None = None) -> Floats:
    """Running totals, which are known at every step or only at the `cuts`, read at each stop along the first axis."""
    ends = np.array([(stop.first, stop.last) for stop in stops]).T
    first, last = running[ends if cuts is None else cuts.searchsorted(ends)]
    fractions = np.array([stop.fraction for stop in stops]).reshape(-1, *[1] * (running.ndim - 1))
    return np.asarray(first + fractions * (last - first))


class Path:
    def __init__(self, people: Participants, steps: Steps, by_heads: bool = False, ties: bool = True) -> None:
        """A budget limits the *load*: the cost, or `by_heads` the share treated. Without `ties`, it may split one."""
        self.people, self.steps, self.arms = people, steps, people.summands[0].shape[1]
        self._mass, self._rising, self._ties = people.mass[steps.row], -steps.rate, ties
        self._totals = [_running(self._change(term)) for term in people.summands]
        self._limited = len(people.summands) - 1 if by_heads else 0
        self.load = self._totals[self._limited]

    @classmethod
    def by_return(cls, people: Participants, scores: Floats, only: int | None = None) -> Self:
        """Along the hulls of the costs. `only` holds the model to that treated arm, counted from 0."""
        if only is None:
            return cls(people, best_first(scores, people.summands[0]))
        steps = best_first(scores[:, only, None], people.summands[0][:, only, None])
        return cls(people, replace(steps, end=steps.end + np.int8(only)))

    @classmethod
    def by_score(cls, people: Participants, scores: Floats, by_heads: bool, ties: bool = True) -> Self:
        """Everyone takes one step, to the arm of their highest score."""
        ranking = Ranking.of(scores.max(axis=1))
        end = (scores.argmax(axis=1) + 1).astype(np.int8)[ranking.order]
        steps = Steps(ranking.order.astype(np.int32), np.zeros_like(end), end, ranking.scores)
        return cls(people, steps, by_heads, ties)

    def _change(self, term: Floats) -> Floats:
        """What each step adds to the mean of a term, which is 0 in the control arm."""
        steps = self.steps
        change = term[steps.row, steps.end - 1]
        later = np.flatnonzero(steps.start)
        change[later] -= term[steps.row[later], steps.start[later] - 1]
        return np.asarray(change * self._mass)

    def at_margin(self, margin: Margin) -> Stop:
        first, last = self._rising.searchsorted(-margin.highest), self._rising.searchsorted(-margin.cutoff, "right")
        return Stop(int(first), int(last), margin.fraction)

    def at_budget(self, budget: float) -> Stop:
        if budget >= self.load[-1]:
            return Stop(len(self._rising), len(self._rising), 0.0, budget)
        step = int(self.load.searchsorted(budget, "right")) - 1
        tie = self.at_margin(Margin.at(self.steps.rate[step], 0)) if self._ties else Stop(step, step + 1)
        return replace(tie, fraction=self._fraction(tie, budget), budget=budget)

    def _fraction(self, tie: Stop, budget: float) -> float:
        return float((budget - self.load[tie.first]) / (self.load[tie.last] - self.load[tie.first]))

    def rate_margin(self, budget: float) -> Margin:
        """With money to spare, every step that raises the score is taken."""
        stop = self.at_budget(budget)
        if stop.first == len(self._rising):
            return Margin.at(0.0, 0.0)
        return Margin.at(float(self.steps.rate[stop.first]), stop.fraction)

    def score_margin(self, budget: float) -> Margin:
        """From the lowest score that is treated. Only a tie there is split."""
        step = int(self.load.searchsorted(budget * (1 - ROUNDING_ERROR)).clip(1, len(self._rising))) - 1
        score = float(self.steps.rate[step])
        tie = self.at_margin(Margin.at(score, 0))
        fraction = self._fraction(tie, budget) if tie.last > tie.first + 1 and self.load[tie.last] > budget else 1.0
        return Margin(self.shortened(score), score, 1.0 if fraction > 1 - 1e-6 else fraction)

    def shortened(self, score: float) -> float:
        """With as few digits, from four, as still treat the same rows. Rounding up could lose a whole tie."""
        shorter = (float(Context(digits, ROUND_FLOOR).create_decimal(str(score))) for digits in range(4, 18))
        rows = self._rising.searchsorted(-score, "right")
        return next(cutoff for cutoff in shorter if self._rising.searchsorted(-cutoff, "right") == rows)

    def totals(self, stops: Sequence[Stop]) -> Floats:
        """Terms × stops."""
        return np.array([_at_stops(running, stops) for running in self._totals])

    def load_at(self, stops: Sequence[Stop]) -> Floats:
        return _at_stops(self.load, stops)

    def shares(self, stops: Sequence[Stop]) -> Floats:
        """Stops × treated arms: the mass that has stepped into each arm, less the mass that has stepped out."""
        cuts, width = _cuts([*stops, Stop(len(self._rising), 0)]), self.arms + 1
        block, cells = np.repeat(np.arange(len(cuts) - 1) * width, np.diff(cuts)), (len(cuts) - 1) * width
        into, out_of = (np.bincount(block + arm, self._mass, cells) for arm in (self.steps.end, self.steps.start))
        return np.clip(
            _at_stops(_running(np.asarray(into - out_of, np.float64).reshape(-1, width)), stops, cuts)[:, 1:], 0, 1
        )

    def exposure(self, stop: Stop) -> Floats:
        """For each of these people, as in `Policy`."""
        row, start, end = (part[: stop.last] for part in (self.steps.row, self.steps.start, self.steps.end))
        # A step adds 1 for a row of the arm that it enters, and −1 for one of the arm that it leaves.
        received = self.people.arm[row]
        moved = (end == received) * 1.0 - (start == received)
        moved[stop.first :] *= stop.fraction
        return np.asarray(np.bincount(row, moved, len(self.people.arm)), np.float64)

    def resampler(
        self, rows: int, stops: Sequence[Stop], around: Sequence[float] = AROUND_A_BUDGET, shares: bool = False
    ) -> Callable[[Counts, Floats], Floats]:
        """From draws, and the mass that each replicate drew, to terms × stops × replicates; then any arms' `shares`.

        The order of the steps does not depend on who is drawn, so a replicate only adds up blocks of them.
        """
        budgeted = [place for place, stop in enumerate(stops) if stop.budget is not None]
        budgets = np.array([stops[place].budget for place in budgeted], np.float64)
        cuts = _cuts([*stops, *map(self.at_budget, np.outer(budgets, around).ravel())])
        row = self.people.row[self.steps.row[: cuts[-1]]]
        blocks = [block_sums(np.diff(running[: cuts[-1] + 1]), row, cuts, rows) for running in self._totals]
        start, end = self.steps.start[: cuts[-1]], self.steps.end[: cuts[-1]]
        for arm in range(1, self.arms + 1) if shares else ():
            moves = np.flatnonzero((end == arm) | (start == arm))
            mass = np.where(end[moves] == arm, self._mass[moves], -self._mass[moves])
            blocks.append(block_sums(mass, row[moves], moves.searchsorted(cuts), rows))

        def resampled(counts: Counts, drawn: Floats) -> Floats:
            if len(cuts) == 1:
                return np.zeros((len(blocks), len(stops), len(drawn)))
            # Cuts × terms × replicates.
            running = _running(np.stack([counts.sum(block) for block in blocks], axis=1)) / drawn
            found = _at_stops(running, stops, cuts)
            found[budgeted] = _at_loads(running, running[:, self._limited], budgets)
            return found.transpose(1, 0, 2)

        return resampled


def _cuts(stops: Sequence[Stop]) -> Indices:
    return np.unique([0, *(end for stop in stops for end in (stop.first, stop.last))])


def _at_loads(running: Floats, load: Floats, budgets: Floats) -> Floats:
    """Cuts × terms × replicates, read on a straight line to where each replicate's load reaches each budget."""
    above = np.clip((load <= budgets[:, None, None]).sum(axis=1), 1, len(load) - 1)
    low, high = (np.take_along_axis(running, cut[:, None], axis=0) for cut in (above - 1, above))
    before, after = (np.take_along_axis(load, cut, axis=0) for cut in (above - 1, above))
    fraction = np.divide(budgets[:, None] - before, after - before, out=np.ones_like(before), where=after > before)
    return np.asarray(low + np.clip(fraction, 0, 1)[:, None] * (high - low))
