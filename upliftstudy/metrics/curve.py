"""Running sums by depth: what every curve metric and every plot is read from."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from upliftstudy.metrics.sample import Flags, Floats


def divide(numerator: Floats, denominator: Floats) -> Floats:
    """The quotient, or 0 where the denominator is 0."""
    return np.asarray(np.divide(numerator, denominator, out=np.zeros_like(numerator), where=denominator != 0))


@dataclass(frozen=True)
class Curve:
    """Counts and outcome sums of each arm among the top rows.

    The last axis runs over depths, from 0 to n. An axis before it holds bootstrap replicates, so one definition of a
    metric serves both its estimate and its interval.
    """

    depth: Floats
    treated: Floats
    control: Floats
    treated_sum: Floats
    control_sum: Floats
    weighted_to: float | None = None
    """The treated share that propensity weights restore, if the rows are weighted."""
    every_row: bool = False
    """Whether the depths are 0, 1, ..., n, which saves searching and differencing them."""
    _tops: dict[float, "Curve"] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of_effects(
        cls, depth: Floats, effect_sum: Floats, untreated: Floats, share: float, every_row: bool = False
    ) -> "Curve":
        """From running sums of each row's own effect score, as if every row were in both arms.

        `untreated` is the mean outcome of treating no one.
        """
        control = depth * (1 - share)
        treated_sum = (effect_sum + depth * untreated[..., None]) * share
        return cls(depth, depth * share, control, treated_sum, control * untreated[..., None], share, every_row)

    @property
    def size(self) -> Floats:
        return self.depth[..., -1]

    @property
    def treated_share(self) -> Floats:
        return self.treated[..., -1] / self.size if self.weighted_to is None else np.asarray(self.weighted_to)

    @cached_property
    def uplift(self) -> Floats:
        """u(k): treated mean minus control mean, or 0 while an arm is absent."""
        with np.errstate(divide="ignore", invalid="ignore"):
            uplift = self.treated_sum / self.treated
            uplift -= self.control_sum / self.control
        uplift[~self.compares_arms] = 0
        return uplift

    @cached_property
    def compares_arms(self) -> Flags:
        """At each depth, whether both arms are present."""
        return np.asarray((self.treated != 0) & (self.control != 0))

    @property
    def has_both_arms(self) -> Flags:
        return np.asarray((self.treated[..., -1] > 0) & (self.control[..., -1] > 0))

    @property
    def uplift_between(self) -> Floats:
        """The uplift among the rows between each depth and the next; NaN where an arm is absent."""
        with np.errstate(divide="ignore", invalid="ignore"):
            treated_mean = np.diff(self.treated_sum) / np.diff(self.treated)
            return treated_mean - np.diff(self.control_sum) / np.diff(self.control)

    @property
    def average_effect(self) -> Floats:
        return self.uplift[..., -1]

    @property
    def qini(self) -> Floats:
        """T(k)·u(k): the Qini curve."""
        return self.treated * self.uplift

    @property
    def gain(self) -> Floats:
        """k·u(k): the cumulative gain curve."""
        return self.depth * self.uplift

    def effect_sum(self, share: Floats | None = None) -> Floats:
        """The running sum of G, the inverse-propensity effect score."""
        share = (self.treated_share if share is None else share)[..., None]
        return self.treated_sum / share - self.control_sum / (1 - share)

    @cached_property
    def toc(self) -> Floats:
        """TOC(k): mean G in the top k minus mean G."""
        means = divide(self.effect_sum(), self.depth)
        means -= means[..., -1:].copy()
        return means

    def policy_value(self, top: "Curve") -> Floats:
        """The mean outcome if the rows of `top`, a cut of this curve, were treated and no others."""
        return top.effect_sum(self.treated_share) / self.size[..., None] + self.treating_no_one[..., None]

    @property
    def treating_no_one(self) -> Floats:
        return self.control_sum[..., -1] / (1 - self.treated_share) / self.size

    @property
    def treating_everyone(self) -> Floats:
        return self.treated_sum[..., -1] / self.treated_share / self.size

    def area(self, values: Floats) -> Floats:
        """The trapezoid rule over k/n = 0..1, for values that are 0 at depth 0."""
        if self.every_row:
            return np.asarray((values.sum(axis=-1) - values[..., -1] / 2) / self.size)
        return np.asarray(self._over_steps(values[..., 1:]) + self._over_steps(values[..., :-1])) / 2

    def mean(self, values: Floats) -> Floats:
        """The mean over depths 1..n."""
        if self.every_row:
            return np.asarray(values[..., 1:].sum(axis=-1) / self.size)
        return self._over_steps(values[..., 1:])

    @cached_property
    def _steps(self) -> Floats:
        return np.diff(self.depth, axis=-1)

    def _over_steps(self, values: Floats) -> Floats:
        return np.asarray(np.einsum("...k,...k->...", values, self._steps) / self.size)

    def top(self, percent: float) -> "Curve":
        """The cut at the top ⌈percent·n/100⌉ rows."""
        if percent not in self._tops:
            depth = np.ceil(np.round(percent * self.size / 100, 7))
            self._tops[percent] = self.cut(np.minimum(np.maximum(depth, 1), self.size)[..., None])
        return self._tops[percent]

    def cut(self, depths: Floats) -> "Curve":
        """The sums at other depths, on straight lines between the known ones."""
        sums = (self.treated, self.control, self.treated_sum, self.control_sum)
        if self.every_row:
            rows = depths.astype(np.intp)
            treated, control, treated_sum, control_sum = (column[rows] for column in sums)
        else:
            treated, control, treated_sum, control_sum = self._interpolate(depths, sums)
        return Curve(depths, treated, control, treated_sum, control_sum, self.weighted_to)

    @cached_property
    def _in_line(self) -> tuple[Floats, Floats]:
        """Shifts that put each replicate past the one before, and the one rising sequence that their depths make."""
        replicates = self.depth.shape[:-1]
        shift = np.arange(math.prod(replicates)).reshape(*replicates, 1) * (self.size.max() + 1)
        return shift, (self.depth + shift).ravel()

    def _interpolate(self, depths: Floats, columns: tuple[Floats, ...]) -> list[Floats]:
        shift, known = self._in_line
        wanted = (depths + shift).clip(known[0], known[-1])
        below = np.searchsorted(known, wanted, side="right") - 1
        past = wanted - known[below]
        above = below + (past > 0)
        part = divide(past, known[above] - known[below])
        return [column.take(below) * (1 - part) + column.take(above) * part for column in columns]
