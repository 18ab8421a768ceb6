"""The bootstrap of a holdout. It knows nothing of the metrics, and keeps running moments, never the replicates."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from upliftstudy.compare.holdout import Holdout
from upliftstudy.compare.threads import in_threads
from upliftstudy.inference.interval import Estimate, Settings, obstacle
from upliftstudy.metrics.sample import Floats
from upliftstudy.progress import progress

BATCH_VALUES = 8_000_000
"""Poisson counts are drawn a batch at a time, so changing this changes the intervals of large holdouts."""
LARGEST_BATCH = 100
MOST_UNDEFINED = 0.05
QUANTILE_DRAWS = 40_000
POISSON_FROM = 20_000
"""Among this many units, how often one is drawn is Poisson(1) to within rounding, and that is far quicker to draw."""


@dataclass(frozen=True)
class Probe:
    """Named vectors, such as a metric of each model: their exact values, and their values on resamples."""

    exact: dict[str, Floats]
    resampled: Callable[[Floats], dict[str, Floats]]
    """From how often each unit is drawn (units × replicates) to the vectors (replicates × length)."""


class Tally:
    """The sampling distribution of one vector: its covariance, and how often each entry was highest and lowest."""

    def __init__(self, exact: Floats, units: int) -> None:
        self.exact, self.units, self.replicates = exact, units, 0
        self._sums, self._products, self._pairs = (np.zeros((len(exact), len(exact))) for _ in range(3))
        self._extremes = {"higher": np.zeros(len(exact)), "lower": np.zeros(len(exact))}

    def add(self, deviations: Floats) -> None:
        defined = np.isfinite(deviations)
        filled = np.where(defined, deviations, 0)
        self.replicates += len(deviations)
        self._sums += filled.T @ defined
        self._products += filled.T @ filled
        self._pairs += defined.T.astype(np.float64) @ defined
        values = self.exact + deviations
        for direction, sign in (("higher", 1), ("lower", -1)):
            turned = np.where(np.isfinite(values), sign * values, -np.inf)
            highest = turned.max(axis=1, keepdims=True)
            best = turned > highest - 1e-11 * np.abs(highest) - 1e-300
            self._extremes[direction] += (best / np.maximum(best.sum(axis=1, keepdims=True), 1)).sum(axis=0)

    def wins(self, better: str) -> Floats:
        return np.asarray(self._extremes[better] / (self._extremes[better].sum() or 1))

    @property
    def usable(self) -> Floats:
        return np.asarray(np.isfinite(self.exact) & (np.diag(self._pairs) >= (1 - MOST_UNDEFINED) * self.replicates))

    @cached_property
    def covariance(self) -> Floats:
        pairs = np.maximum(self._pairs, 2)
        # The bootstrap understates a variance by (n − 1)/n, which matters with few clusters.
        small_sample = self.units / max(self.units - 1, 1)
        return np.asarray((self._products - self._sums * self._sums.T / pairs) / (pairs - 1) * small_sample)

    @property
    def errors(self) -> Floats:
        return np.where(self.usable, np.sqrt(np.maximum(np.diag(self.covariance), 0)), np.nan)

    def estimate(self, weights: Floats, settings: Settings, critical: float | None = None) -> Estimate:
        """A weighted sum of the entries, give or take a t quantile times its bootstrap standard error."""
        used = weights != 0
        value = float(weights[used] @ self.exact[used])
        if not np.isfinite(value):
            return Estimate(None, reason="an arm is absent from the rows that the metric reads")
        if reason := obstacle(np.empty(min(self.units, 3)), needs_variation=False):
            return Estimate(value, reason=reason)
        if not self.usable[used].all():
            return Estimate(value, reason="an arm is too often absent from the resampled rows that the metric reads")
        error = max(float(weights @ self.covariance @ weights), 0.0) ** 0.5
        if error <= 1e-12 + 1e-7 * self.errors[used].max():
            return Estimate(value, reason="every resample gives the same value")
        half = (critical or settings.quantile(self.units - 1)) * error
        return Estimate.between(value, value - half, value + half)

    def studentized(self, contrasts: Floats, seed: int) -> Floats:
        """Draws of each contrast's error over its standard error, with the contrasts' own correlation."""
        random = np.random.default_rng([seed, 2])
        variances, axes = np.linalg.eigh(self.covariance)
        errors = random.standard_normal((QUANTILE_DRAWS, len(variances))) @ (axes * np.sqrt(np.maximum(variances, 0))).T
        spread = np.sqrt(np.maximum(np.einsum("ij,jk,ik->i", contrasts, self.covariance, contrasts), 0))
        spread[spread <= 1e-12 + 1e-7 * np.sqrt(max(np.diag(self.covariance).max(), 0))] = np.inf
        degrees = max(self.units - 1, 1)
        return np.asarray(
            errors @ contrasts.T / spread / np.sqrt(random.chisquare(degrees, (QUANTILE_DRAWS, 1)) / degrees)
        )


@cache
def _poisson_table() -> Floats:
    """The Poisson(1) count that each 16-bit random number stands for."""
    below = np.cumsum([np.exp(-1) / math.factorial(count) for count in range(12)])
    return np.searchsorted(below, (np.arange(2**16) + 0.5) / 2**16).astype(np.float64)


def _poisson_counts(random: np.random.Generator, units: int, replicates: int) -> Floats:
    counts = np.empty(units * replicates)
    for part in np.array_split(counts, len(counts) // 100_000 + 1):  # In parts that fit the processor's cache.
        numbers = random.bit_generator.random_raw(len(part) // 4 + 1).astype("<u8", copy=False).view("<u2")
        _poisson_table().take(numbers[: len(part)], out=part, mode="clip")
    return counts.reshape(units, replicates)


def draws(units: int, replicates: int, seed: int) -> Iterator[Floats]:
    """How often each unit is drawn, for a batch of replicates at a time. A unit drawn twice counts twice."""
    random = np.random.default_rng([seed, units])
    size = int(np.clip(BATCH_VALUES // units, 1, LARGEST_BATCH))
    for start in range(0, replicates, size):
        if units >= POISSON_FROM:
            yield _poisson_counts(random, units, min(size, replicates - start))
            continue
        counts = np.empty((min(size, replicates - start), units), dtype=np.uint8)  # No count comes near 255.
        for row in counts:
            row[:] = np.bincount(random.integers(units, size=units), minlength=units)
        yield np.ascontiguousarray(counts.T).astype(np.float64)


def resample(holdout: Holdout, probes: Sequence[Probe], replicates: int, seed: int) -> dict[str, Tally]:
    """Every probe sees the same draws, so all differences are paired."""

    def observe(counts: Floats) -> dict[str, Floats]:
        with np.errstate(divide="ignore", invalid="ignore"):
            return {name: values for probe in probes for name, values in probe.resampled(counts).items()}

    tallies = {name: Tally(exact, holdout.units) for probe in probes for name, exact in probe.exact.items()}
    # Resampled curves are known at fewer depths than exact ones. Only their deviations are used, so that cancels.
    centres = observe(np.ones((holdout.units, 1)))
    with progress("Resampling", replicates) as advance:
        for observed in in_threads(observe, draws(holdout.units, replicates, seed), len(holdout.sample)):
            for name, values in observed.items():
                tallies[name].add(values - centres[name])
            advance(len(values))
    return tallies
