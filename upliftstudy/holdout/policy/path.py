"""One sorted path of steps, which holds the best policy at every budget, and its resamples without solving again."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from upliftstudy.holdout.draws import Counts
from upliftstudy.holdout.policy.hull import best_first, rounded
from upliftstudy.holdout.policy.trial import Participants
from upliftstudy.inference.arrays import Floats, Indices

MARGIN = (0.8, 1.25)
"""Blocks end at these multiples of a budget, so a replicate's margin moves among steps that are near it."""


@dataclass(frozen=True)
class Margin:
    """A policy as a rule for anyone: take each step above a rate, and a fraction of those at it."""

    rate: float
    fraction: float

    @classmethod
    def breaking_even(cls, value: float) -> Self:
        return cls(float(rounded(np.array([1 / value]))[0]), 0.0)


@dataclass(frozen=True)
class Stop:
    """Where a policy ends: the steps before `first` are taken whole, and those from there to `last` in part."""

    first: int
    last: int
    fraction: float

    def total(self, running: Floats) -> float:
        return float(running[self.first] + self.fraction * (running[self.last] - running[self.first]))


def _running(values: Floats) -> Floats:
    """Running totals along the first axis, from 0."""
    totals = np.zeros((len(values) + 1, *values.shape[1:]))
    np.cumsum(values, axis=0, out=totals[1:])
    return totals


class Path:
    def __init__(self, people: Participants, scores: Floats, only: int | None = None) -> None:
        """`only` holds the model to that treated arm, counted from 0."""
        self.people, self.arms = people, scores.shape[1]
        if only is None:
            self.steps = best_first(scores, people.costs)
        else:
            steps = best_first(scores[:, only, None], people.costs[:, only, None])
            self.steps = replace(steps, end=steps.end + np.int8(only))
        self._mass = people.mass[self.steps.row]
        self.spend, self.gain = _running(self._change(people.costs)), _running(self._change(people.effects))
        self._rising = -self.steps.rate

    def _change(self, by_arm: Floats) -> Floats:
        """What each step adds to the mean of something that is 0 in the control arm."""
        steps, by_arm = self.steps, np.broadcast_to(by_arm, self.people.effects.shape)
        change = by_arm[steps.row, steps.end - 1]
        later = np.flatnonzero(steps.start)
        change[later] -= by_arm[steps.row[later], steps.start[later] - 1]
        return np.asarray(change * self._mass)

    def _tied(self, rate: float) -> tuple[int, int]:
        return int(self._rising.searchsorted(-rate, "left")), int(self._rising.searchsorted(-rate, "right"))

    def at_budget(self, budget: float) -> Stop:
        size = len(self._rising)
        if budget >= self.spend[-1]:
            return Stop(size, size, 0.0)
        first, last = self._tied(self.steps.rate[self.spend.searchsorted(budget, "right") - 1])
        return Stop(first, last, float((budget - self.spend[first]) / (self.spend[last] - self.spend[first])))

    def at_margin(self, margin: Margin) -> Stop:
        return Stop(*self._tied(margin.rate), margin.fraction)

    def margin(self, stop: Stop) -> Margin:
        """With money to spare, every step that raises the score is taken."""
        if stop.first == len(self._rising):
            return Margin(0.0, 0.0)
        return Margin(float(self.steps.rate[stop.first]), stop.fraction)

    def totals_by_arm(self, stops: list[Stop], entries: list[tuple[Indices, Floats]]) -> Floats:
        """Stops × arms, control first: totals of values that each step adds to some arm."""
        cuts = np.unique([0, len(self._rising), *(end for stop in stops for end in (stop.first, stop.last))])
        width = self.arms + 1
        offset = np.repeat(np.arange(len(cuts) - 1) * width, np.diff(cuts))
        sums = np.sum([np.bincount(offset + arm, values, (len(cuts) - 1) * width) for arm, values in entries], axis=0)
        totals = _running(sums.reshape(-1, width))
        first, last = (totals[cuts.searchsorted(ends)] for ends in np.transpose([(s.first, s.last) for s in stops]))
        return np.asarray(first + np.array([[stop.fraction] for stop in stops]) * (last - first))

    def shares(self, stops: list[Stop]) -> Floats:
        """Stops × treated arms."""
        start, end = self.steps.start.astype(np.intp), self.steps.end.astype(np.intp)
        return np.clip(self.totals_by_arm(stops, [(end, self._mass), (start, -self._mass)])[:, 1:], 0, 1)

    def exposing(self) -> Floats:
        """What each step adds to its row's exposure: the part of the row's outcome that the policy's gain reads."""
        steps, received = self.steps, self.people.arm[self.steps.row]
        moved = (steps.end == received) * 1.0 - (steps.start == received)
        return np.asarray(np.where(received == 0, steps.start == 0, moved))

    def exposures(self, stops: list[Stop]) -> list[Floats]:
        row, exposing, size = self.steps.row, self.exposing(), len(self.people.arm)
        return [
            np.bincount(row[: stop.first], exposing[: stop.first], size)
            + stop.fraction * np.bincount(row[stop.first : stop.last], exposing[stop.first : stop.last], size)
            for stop in stops
        ]

    def resampler(
        self, units: int, budgets: Floats, refined: Floats, fixed: list[Stop], at_means: bool
    ) -> Callable[[Counts, Floats], Floats]:
        """From draws, and the mass that each replicate drew, to quantities × stops × replicates.

        The stops are the budgets, then the fixed ones. The quantities are the spend and the gain, and with `at_means`
        both again with everyone at the arms' mean costs and effects. The order of the steps does not depend on who is
        drawn, so a replicate only adds up blocks of them, and finds where its own money runs out.
        """
        from scipy.sparse import csr_array

        knots = [self.at_budget(knot) for knot in (*budgets, *np.outer(refined, MARGIN).ravel(), np.inf)]
        # Tied steps stay in one block. A lone step needs no block of its own.
        ends = [end for stop in knots for end in (stop.first, stop.last) if end == stop.last or stop.last > end + 1]
        cuts = np.unique([0, *ends, *(stop.first for stop in fixed)]).astype(np.int32)
        terms = [np.diff(self.spend), np.diff(self.gain)]
        if at_means:
            terms += [self._change(self.people.mean_costs), self._change(self.people.mean_effects)]
        unit = self.people.unit[self.steps.row[: cuts[-1]]].astype(np.int32)
        blocks = [csr_array((term[: cuts[-1]], unit, cuts), shape=(len(cuts) - 1, units)) for term in terms]
        places = cuts.searchsorted([stop.first for stop in fixed])

        def resampled(counts: Counts, drawn: Floats) -> Floats:
            if len(cuts) == 1:
                return np.zeros((len(blocks), len(budgets) + len(fixed), len(drawn)))
            totals = np.stack([_running(counts.sum(block)) for block in blocks]) / drawn
            return np.concatenate([_within(totals, budgets), totals[:, places]], axis=1)

        return resampled


def _within(totals: Floats, budgets: Floats) -> Floats:
    """Quantities × cuts × replicates, read where each replicate's spend, the first quantity, reaches each budget."""
    above = np.clip((totals[0] < budgets[:, None, None]).sum(axis=1), 1, totals.shape[1] - 1)[None]
    low, high = np.take_along_axis(totals, above - 1, axis=1), np.take_along_axis(totals, above, axis=1)
    width = high[0] - low[0]
    fraction = np.divide(budgets[:, None] - low[0], width, out=np.zeros_like(width), where=width > 0)
    return np.asarray(low + np.clip(fraction, 0, 1) * (high - low))
