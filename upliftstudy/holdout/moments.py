"""The sampling distribution of a vector, kept as running moments, and the intervals that follow from it."""

import math
from functools import cached_property, lru_cache
from typing import Literal, TypeAlias

import numpy as np

from upliftstudy.holdout.floors import Floor
from upliftstudy.holdout.skew import Probes
from upliftstudy.inference.interval import Estimate, Settings, obstacle
from upliftstudy.inference.skew import score_margin
from upliftstudy.metrics.sample import Flags, Floats

MOST_UNDEFINED = 0.05
QUANTILE_DRAWS = 40_000

Kept: TypeAlias = Literal["errors", "covariance", "wins"]
"""How much is kept. Each includes those before it, and costs more."""


def _cross_products(first: Floats, second: Floats) -> Floats:
    # Not `@`, which wakes BLAS threads that then spin beside ours.
    return np.asarray(np.einsum("ri,rj->ij", first, second))


class BootstrapMoments:
    """The covariance of one vector's entries, and how often each was highest and lowest."""

    def __init__(
        self,
        exact: Floats,
        units: int,
        degrees: int,
        floor: Floor | None = None,
        widening: float = 1,
        keeps: Kept = "wins",
    ) -> None:
        self.exact, self.units, self.degrees, self.replicates = exact, units, degrees, 0
        self._floor, self._widening, self._keeps, self._withheld = floor, widening, keeps, ""
        self._sums, self._products, self._pairs = (np.zeros((len(exact), len(exact))) for _ in range(3))
        self._probed: tuple[Probes, Floats] | None = None
        self._extremes = {"higher": np.zeros(len(exact)), "lower": np.zeros(len(exact))}

    def withhold(self, reason: str) -> None:
        """Estimates stand, and nothing has an interval."""
        self._withheld, self.usable = reason, np.zeros(len(self.exact), dtype=bool)

    def add(self, deviations: Floats) -> None:
        defined = np.isfinite(deviations)
        filled = deviations if (whole := defined.all()) else np.where(defined, deviations, 0)
        self.replicates += len(deviations)
        if self._keeps == "errors":
            own = np.diag_indices(len(self.exact))
            self._sums[own] += filled.sum(axis=0)
            self._pairs[own] += len(deviations) if whole else defined.sum(axis=0)
            self._products[own] += np.einsum("rk,rk->k", filled, filled)
            return
        if whole:
            self._sums += filled.sum(axis=0)[:, None]
            self._pairs += len(deviations)
        else:
            self._sums += _cross_products(filled, defined * 1.0)
            self._pairs += _cross_products(defined * 1.0, defined * 1.0)
        self._products += _cross_products(filled, filled)
        if self._keeps == "wins":
            # Entries by replicates, since NumPy is slow along a short last axis.
            self._count_extremes(np.ascontiguousarray((self.exact + deviations * self._widening).T))

    def add_probes(self, probes: Probes, changes: Floats) -> None:
        self._probed = probes, np.where(np.isfinite(changes), changes, 0)

    def _count_extremes(self, values: Floats) -> None:
        for direction, sign in (("higher", 1), ("lower", -1)):
            turned = np.where(np.isfinite(values), sign * values, -np.inf)
            highest = turned.max(axis=0)
            best = turned > highest - 1e-11 * np.abs(highest) - 1e-300
            self._extremes[direction] += (best / np.maximum(best.sum(axis=0), 1)).sum(axis=1)

    def wins(self, better: str) -> Floats:
        return np.asarray(self._extremes[better] / (self._extremes[better].sum() or 1))

    @cached_property
    def usable(self) -> Flags:
        return np.asarray(np.isfinite(self.exact) & (np.diag(self._pairs) >= (1 - MOST_UNDEFINED) * self.replicates))

    @cached_property
    def _unfloored(self) -> Floats:
        # (Σxy − Σx·Σy / r) / (r − 1), over the r replicates in which both entries are defined.
        pairs = np.maximum(self._pairs, 2)
        # The bootstrap understates a variance by (n − 1)/n, which matters with few clusters.
        found = (self._products - self._sums * self._sums.T / pairs) / (pairs - 1)
        return np.asarray(found * self.units / max(self.units - 1, 1))

    @cached_property
    def covariance(self) -> Floats:
        found = self._unfloored
        if self._floor:
            # Scaling keeps the correlations, so that two models which agree still differ by nothing.
            own = np.maximum(np.diag(found), 0)
            varies = own > np.maximum(1e-24, 1e-14 * np.nan_to_num(self._floor.variance))
            scale = np.sqrt(np.divide(self._floor.raised(own), own, out=np.ones_like(own), where=varies))
            found = found * np.outer(scale, scale)
        return np.asarray(found * self._widening**2)

    @cached_property
    def errors(self) -> Floats:
        return np.where(self.usable, np.sqrt(np.maximum(np.diag(self.covariance), 0)), np.nan)

    def errors_of(self, contrasts: Floats) -> Floats:
        """The standard error of each row's weighted sum: 0 if it does not vary, and NaN if it is often undefined."""
        errors = np.sqrt(np.maximum(((contrasts @ self.covariance) * contrasts).sum(axis=1), 0))
        largest = np.where(contrasts != 0, self.errors, 0).max(axis=1)
        return np.asarray(errors * (errors > 1e-12 + 1e-7 * largest) + 0 * largest)

    def estimates(self, contrasts: Floats, settings: Settings, critical: float | None = None) -> list[Estimate]:
        """Weighted sums of the entries, each give or take a t quantile times its standard error, and any skew."""
        values = np.where(contrasts != 0, contrasts * self.exact, 0).sum(axis=1)
        margins = self._margins(contrasts, critical or settings.quantile(self.degrees))
        too_few = self._withheld or obstacle(np.empty(min(self.units, 3)), needs_variation=False)
        figures = np.column_stack([values, *margins]).tolist()
        return [_estimate(value, below, above, too_few) for value, below, above in figures]

    def _margins(self, contrasts: Floats, critical: float) -> list[Floats]:
        """Below and above. The floor and the allowance for skew mend the same fault, so only the wider one counts."""
        half = critical * self.errors_of(contrasts)
        if not self._probed:
            return [half, half]
        probes, changes = self._probed
        errors = np.sqrt(np.maximum(((contrasts @ self._unfloored) * contrasts).sum(axis=1), 0))
        events = probes.events(np.einsum("pk,ck->pc", changes, contrasts), errors)
        skewed = (self._widening * score_margin(critical * errors, event, critical) for event in events)
        return [np.where(half > 0, np.maximum(half, margin), half) for margin in skewed]

    def estimate(self, weights: Floats, settings: Settings, critical: float | None = None) -> Estimate:
        return self.estimates(weights[None], settings, critical)[0]

    @cached_property
    def _root(self) -> Floats:
        variances, axes = np.linalg.eigh(self.covariance)
        return np.asarray((axes * np.sqrt(np.maximum(variances, 0))).T)

    def simulated(self, contrasts: Floats, seed: int, draws: int = QUANTILE_DRAWS) -> Floats:
        """Draws of each contrast's error, with the contrasts' own correlation."""
        return np.asarray(_t_draws(len(self.exact), self.degrees, seed)[:draws] @ (self._root @ contrasts.T))

    def studentized(self, contrasts: Floats, seed: int) -> Floats:
        """Those draws, over their standard errors."""
        spread = np.sqrt(np.maximum(((contrasts @ self.covariance) * contrasts).sum(axis=1), 0))
        spread[spread <= 1e-12 + 1e-7 * np.sqrt(max(np.diag(self.covariance).max(), 0))] = np.inf
        return self.simulated(contrasts / spread[:, None], seed)


def _estimate(value: float, below: float, above: float, too_few: str) -> Estimate:
    if not math.isfinite(value):
        return Estimate(None, reason="an arm is absent from the rows that the metric reads")
    if too_few:
        return Estimate(value, reason=too_few)
    if not math.isfinite(below):
        return Estimate(value, reason="an arm is too often absent from the resampled rows that the metric reads")
    if not below:
        return Estimate(value, reason="every resample gives the same value")
    return Estimate(value, (value - below, value + above))


@lru_cache(maxsize=2)
def _t_draws(length: int, degrees: int, seed: int) -> Floats:
    """Uncorrelated multivariate t vectors. Every model of a comparison asks for the same ones."""
    random = np.random.default_rng([seed, 2])
    normal = random.standard_normal((QUANTILE_DRAWS, length))
    return np.asarray(normal / np.sqrt(random.chisquare(degrees, (QUANTILE_DRAWS, 1)) / degrees))
