"""Running sums by depth: what every curve metric and every plot is read from."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from upliftstudy.metrics.sample import Flags, Floats


def divide(numerator: Floats, denominator: Floats) -> Floats:
    """The quotient, or 0 where the denominator is 0."""
    return np.asarray(np.divide(numerator, denominator, out=np.zeros_like(numerator), where=denominator != 0))


def _sum_of_products(*factors: Floats) -> Floats:
    # Not `@`, which wakes BLAS threads that then spin beside ours.
    return np.asarray(np.einsum(",".join(["...k"] * len(factors)) + "->...", *factors))


class Areas(NamedTuple):
    """Under a curve's four running sums. A metric that is linear in them needs no other pass over the depths."""

    treated: Floats
    control: Floats
    treated_sum: Floats
    control_sum: Floats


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

    def effect_of(self, treated_sum: Floats, control_sum: Floats) -> Floats:
        """What any linear summary of the two arms' sums, such as their area, comes to for the sum of G."""
        return treated_sum / self.treated_share - control_sum / (1 - self.treated_share)

    @cached_property
    def areas(self) -> "Areas":
        return Areas(*map(self.area, (self.treated, self.control, self.treated_sum, self.control_sum)))

    @cached_property
    def qini_area(self) -> Floats:
        return self.area(self.treated, self.uplift)

    @cached_property
    def gain_area(self) -> Floats:
        return self.area(self.depth, self.uplift)

    @cached_property
    def both_arms_area(self) -> Floats:
        """The area under T, where both arms are present. They are absent only from the first few depths."""
        top = np.s_[..., : int(self.compares_arms.argmax(axis=-1).max())]
        widths = 1.0 if self.every_row else self._widths[top]
        absent = np.sum(self.treated[top] * ~self.compares_arms[top] * widths, axis=-1)
        return np.asarray(self.areas.treated - absent / self.size)

    @property
    def mean_effect(self) -> Floats:
        """The mean of G."""
        return self.effect_of(self.treated_sum[..., -1], self.control_sum[..., -1]) / self.size

    def policy_value(self, top: "Curve") -> Floats:
        """The mean outcome if the rows of `top`, a cut of this curve, were treated and no others."""
        return top.effect_sum(self.treated_share) / self.size[..., None] + self.treating_no_one[..., None]

    @property
    def treating_no_one(self) -> Floats:
        return self.control_sum[..., -1] / (1 - self.treated_share) / self.size

    @property
    def treating_everyone(self) -> Floats:
        return self.treated_sum[..., -1] / self.treated_share / self.size

    def area(self, values: Floats, times: Floats | None = None) -> Floats:
        """The trapezoid rule over k/n = 0..1, for values that are 0 at depth 0.

        A product is given as two factors, which on a large holdout saves writing it to memory and reading it back.
        """
        factors = [values] if times is None else [values, times]
        if not self.every_row:
            return _sum_of_products(*factors, self._widths) / self.size
        return np.asarray((_sum_of_products(*factors) - math.prod(one[..., -1] for one in factors) / 2) / self.size)

    def mean(self, values: Floats, times: Floats | None = None) -> Floats:
        """The mean over depths 1..n."""
        factors = [one[..., 1:] for one in (values, times) if one is not None]
        return _sum_of_products(*factors, *([] if self.every_row else [self._steps])) / self.size

    @cached_property
    def _steps(self) -> Floats:
        return np.diff(self.depth, axis=-1)

    @cached_property
    def _widths(self) -> Floats:
        """What each depth counts for in the trapezoid rule: half of the step on either side."""
        widths = np.zeros_like(self.depth)
        widths[..., 1:] = self._steps / 2
        widths[..., :-1] += widths[..., 1:].copy()
        return widths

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
