"""A floor under the variance of an estimate that rests on few events.

When the top rows of the smaller arm hold few events by chance, the uplift looks large and the bootstrap finds little
variance, both at once. So the variance is raised toward what those rows would give if they were as noisy as their whole
arm, but no further than a score interval (Wilson 1927) would raise it, and only where the estimate is skewed.
An estimate that rests on a handful of rows is always floored.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from upliftstudy.holdout.skew import LARGEST_EVENT
from upliftstudy.metrics.adjustment import Adjustment
from upliftstudy.metrics.curve import Curve, divide
from upliftstudy.metrics.sample import Floats, Indices, Sample

SKEW_RAMP = (0.03, 0.06)
"""Below the first skewness nothing is added, and above the second all is. Balanced arms cancel each other's skew."""
FEW_ROWS = (30, 60)
"""An estimate that rests on fewer rows than the first is floored, skewed or not. Two models that nearly agree differ by
such an estimate."""


@dataclass(frozen=True)
class Floor:
    """What some estimates' sampling moments would be if each row were as noisy as its arm."""

    shortfall: Floats
    """By arm: that variance, minus the one that the rows themselves show."""
    variance: Floats
    third: Floats
    concentration: Floats
    """Σv², where v is each row's part of the variance. So variance² / this is about how many rows matter."""

    @classmethod
    def of_mean(cls, floors: Sequence["Floor"]) -> "Floor":
        """Of the mean of independent estimates."""
        parts = zip(*map(_fields, floors), strict=True)
        shortfall, variance, third, concentration = (np.sum(part, axis=0) for part in parts)
        count = len(floors)
        return cls(shortfall / count**2, variance / count**2, third / count**3, concentration / count**4)

    @classmethod
    def side_by_side(cls, floors: Sequence["Floor"]) -> "Floor":
        return cls(*(np.stack(one, axis=-1) for one in zip(*map(_fields, floors), strict=True)))

    def raised(self, variance: Floats) -> Floats:
        """A bootstrap variance, with the floor under it."""
        with np.errstate(divide="ignore", invalid="ignore"):
            event = np.abs(self.third) / self.variance  # About how far one event moves the estimate.
            ramp = np.interp(event / np.sqrt(self.variance), SKEW_RAMP, (0, 1))
            most = (event + np.sqrt(event**2 + variance)) ** 2 - variance
            shortfall = np.maximum(self.shortfall, 0).sum(axis=0)
            few = np.interp(self.variance**2 / self.concentration, FEW_ROWS, (1, 0))
            added = np.fmax(ramp * np.minimum(shortfall, most), few * shortfall)
        return np.asarray(variance + np.nan_to_num(added))


def _fields(floor: Floor) -> tuple[Floats, ...]:
    return floor.shortfall, floor.variance, floor.third, floor.concentration


class ArmNoise:
    """How much each row's outcome moves its arm's sum, and how far it lies from what was expected."""

    def __init__(self, arm: Indices, noise: Floats, lever: Floats | None, read: Floats) -> None:
        """A row moves an estimate by its `lever` times its `noise`, and counts for `read` in its arm's moments."""
        self._arm, self._arms = arm, max(int(arm.max()) + 1, 2)
        sizes = np.bincount(arm, read, self._arms)

        def by_arm(values: Floats) -> Floats:
            return np.asarray(np.bincount(arm, values * read, self._arms) / sizes.clip(1e-300))

        noise = noise - by_arm(noise)[arm]
        squares = noise * noise
        # One huge value would otherwise raise the floor so far that no effect could be shown.
        counts = np.bincount(arm, read > 0, self._arms)
        cap = LARGEST_EVENT * np.sqrt(
            counts[counts > 0].min(initial=len(arm)) * np.sum(squares * read) / (sizes.sum() or 1)
        )
        capped = np.clip(noise, -cap, cap)
        variances, events = by_arm(squares), divide(by_arm(capped * capped * capped), by_arm(capped * capped))
        moments = np.array([variances, variances * events])
        # A small arm may itself hold few events by chance, or none, so a quiet arm is taken to be as all the arms are.
        pooled = moments @ sizes[:, None] / (sizes.sum() or 1)
        self._variance, self._third = np.where(moments[0] < pooled[0], pooled, moments)
        self._powers = None if lever is None else (lever * lever, lever * lever * lever)
        self._own = squares if self._powers is None else squares * self._powers[0]

    @classmethod
    def of(cls, sample: Sample, adjustment: Adjustment) -> "ArmNoise":
        """For a curve, whose first arm is the treated one."""
        noise, lever = sample.response(adjustment), sample.weights(adjustment)
        if not adjustment.by_arm:
            noise = sample.outcome - np.where(sample.treated, np.asarray(sample.mu1), np.asarray(sample.mu0))
        read = np.ones(len(sample)) if sample.row_weight is None else sample.row_weight
        read = read * np.asarray(sample.randomized) if adjustment.rows == "randomized" else read
        return cls(~sample.treated * 1, noise, lever, read)

    def floor(self, slopes: NDArray[np.floating]) -> Floor:
        """For the estimate Σ slope × lever × noise. The rows must be in the order of their arms."""
        assert self._powers is not None
        squares, cubes, fourths, own = np.zeros((4, self._arms))
        for arm, rows in enumerate(self._rows_of_arm):
            squared = np.square(slopes[rows], dtype=np.float64)
            parts = squared * self._powers[0][rows]
            squares[arm], fourths[arm] = parts.sum(), np.einsum("i,i->", parts, parts)
            own[arm] = np.einsum("i,i->", squared, self._own[rows])
            cubes[arm] = np.einsum("i,i->", squared * slopes[rows], self._powers[1][rows])
        variances = squares * self._variance
        return Floor(variances - own, variances.sum(), cubes @ self._third, fourths @ self._variance**2)

    @cached_property
    def _rows_of_arm(self) -> list[slice]:
        return [slice(*ends) for ends in pairwise(self._arm.searchsorted(np.arange(self._arms + 1)))]

    def floors(
        self, rows: Indices, blocks: Indices, curve: Curve, read: Callable[[Curve], dict[Hashable, Floats]]
    ) -> dict[Hashable, Floor]:
        """For what is `read` from a curve that is known at the ends of the rows' blocks."""
        count = curve.depth.shape[-1] - 1
        cells = blocks + self._arm[rows] * count

        def by_cell(values: Floats | None) -> Floats:
            sums = np.bincount(cells, None if values is None else values[rows], 2 * count)
            return sums.reshape(2, count).astype(np.float64)

        powers = self._powers and (*self._powers, self._powers[0] ** 2)
        squares, cubes, fourths = map(by_cell, powers) if powers else (by_cell(None),) * 3
        variances, thirds = squares * self._variance[:, None], cubes * self._third[:, None]
        shortfalls, step = variances - by_cell(self._own), float(np.sqrt(self._variance.max())) or 1.0
        floors = {}
        for name, values in read(_nudged(curve, step)).items():
            slopes = ((values[1:] - values[0]) / step).reshape(2, count, *values.shape[1:])
            floors[name] = Floor(
                np.einsum("ab...,ab->a...", slopes**2, shortfalls),
                np.einsum("ab...,ab->...", slopes**2, variances),
                np.einsum("ab...,ab->...", slopes**3, thirds),
                np.einsum("ab...,ab->...", np.square(slopes**2), fourths * self._variance[:, None] ** 2),
            )
        return floors


def _nudged(curve: Curve, step: float) -> Curve:
    """The curve itself, and then a replicate for each arm and block, in which that cell's outcome is a step higher."""
    count = curve.depth.shape[-1] - 1
    rises, flat = step * np.triu(np.ones((count, count + 1)), 1), np.zeros((count, count + 1))
    same = np.zeros((2 * count + 1, 1))
    return replace(
        curve,
        depth=curve.depth + same,
        treated=curve.treated + same,
        control=curve.control + same,
        treated_sum=curve.treated_sum + np.vstack([flat[:1], rises, flat]),
        control_sum=curve.control_sum + np.vstack([flat[:1], flat, rises]),
    )
