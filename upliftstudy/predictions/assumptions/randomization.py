"""The test that treatment was given at random: no score may predict who got which arm.

With a the indicator of an arm, e its chance and w the sampling weight, the surplus r = w(a − e) has mean 0 whatever the
score. So for any function g of the score, z = Σ g·r / sd(Σ g·r) is near standard normal. We try many g, which between
them see trends, humps, steps and narrow bands, and allow for their number by Bonferroni's bound.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from statistics import NormalDist

import numpy as np

from upliftstudy.metrics.sample import Floats, Indices

LEVEL = 0.002
"""The chance of a false doubt, over all scores, arms and shapes. Half of it goes to the trend."""
BINS = 32
WAVES = 8
MOST_GROUPS = 2000
"""More clusters than this are merged at random, which leaves them independent and bounds the work."""


@dataclass(frozen=True)
class Imbalance:
    """The strongest relation between a score and an arm, with the band of scores in which it shows most."""

    score: str
    arm: int
    band: tuple[float, float]
    """As shares of the rows, from the lowest score."""
    inside: float
    """The arm's share in the band."""
    expected: float


def expected_chances(arm: Indices, weight: Floats | None = None, folds: Indices | None = None) -> Floats:
    """People × arms: where no chances are given, each fold's shares of the arms stand in."""
    arms, fold = int(arm.max()) + 1, np.zeros(1, np.intp) if folds is None else folds
    mass = np.bincount(fold * arms + arm, weight, (int(fold.max()) + 1) * arms).reshape(-1, arms)
    return np.broadcast_to((mass / mass.sum(axis=1, keepdims=True))[fold], (len(arm), arms))


def find_imbalance(
    scores: Mapping[str, Floats],
    arm: Indices,
    chances: Floats,
    weight: Floats | None = None,
    clusters: Indices | None = None,
    tolerance: float = 0.0,
) -> Imbalance | None:
    """`tolerance` is the correlation with the surplus that the error of fitted or rounded chances may explain."""
    arms = range(1, 2) if chances.shape[1] == 2 else range(chances.shape[1])
    surpluses = [_Surplus(arm == one, chances[:, one], weight, clusters) for one in arms]
    shapes, bands = _shapes()
    tail = LEVEL / 4 / (len(scores) * len(arms))
    critical = np.full(len(shapes), -NormalDist().inv_cdf(tail / (len(shapes) - 1)))
    critical[0] = -NormalDist().inv_cdf(tail)
    strongest, found = 1.0, None
    for name in sorted(scores):
        bins = _bins(scores[name])
        for one, surplus in zip(arms, surpluses, strict=True):
            z = surplus.standardised(bins, shapes, tolerance)
            if (strength := float(np.max(z / critical))) > strongest:
                low, high = bands[int(np.argmax(z[-len(bands) :]))]
                band = (bins >= low) & (bins < high)
                mass = None if weight is None else weight[band]
                shares = (float(np.average(values[band], weights=mass)) for values in (arm == one, chances[:, one]))
                ends = float(np.mean(bins < low)), float(np.mean(bins < high))
                strongest, found = strength, Imbalance(name, one, ends, *shares)
    return found


def _bins(score: Floats) -> Indices:
    """Equal shares of the rows, by rank. Tied rows share the bin of their middle rank."""
    ordered = np.sort(score)
    cuts = ordered[len(score) * (2 * np.arange(BINS) + 1) // (2 * BINS)]
    edges = ordered[len(score) * np.arange(1, BINS) // BINS]
    # A value that fills more than a bin would otherwise swallow the rarer values on one side of it.
    edges = np.where(edges == cuts[:-1], np.nextafter(edges, np.inf), edges)
    bins = np.zeros(len(score), np.uint8)
    for edge in edges:
        bins += score >= edge
    return bins.astype(np.intp)


@cache
def _shapes() -> tuple[Floats, list[tuple[int, int]]]:
    """Shapes × bins: the trend, then waves, then bands of bins. The bands' ends are also given."""
    at, place = np.arange(BINS), (np.arange(BINS) + 0.5) / BINS
    bands = [(low, low + wide) for wide in (16, 8, 4, 2, 1) for low in range(0, BINS - wide + 1, max(wide // 2, 1))]
    waves = [wave(np.pi * turns * place) for turns in range(2, 2 * WAVES + 1) for wave in (np.cos, np.sin)]
    return np.array([place, *waves, *((low <= at) & (at < high) for low, high in bands)]), bands


class _Surplus:
    """One arm's r = w(a − e), and what its variance would be under randomization."""

    def __init__(self, received: Floats, chance: Floats, weight: Floats | None, clusters: Indices | None) -> None:
        self._weight = None if weight is None else weight / weight.mean()
        scale = 1.0 if self._weight is None else self._weight
        self._values, coin = scale * (received - chance), chance * (1 - chance)
        self._squares = self._values**2
        # Weights may depend on the arm, as when controls were thinned. The second form is right then.
        self._null = scale**2 * coin
        if weight is not None:
            self._null = np.maximum(self._null, scale * coin * self._squares.sum() / np.sum(scale * coin))
        self._clusters = clusters
        if clusters is not None:
            self._groups, self._spread = clusters % MOST_GROUPS, scale * np.sqrt(coin)
            # The share of a cluster's coins that are one coin: 1 if whole clusters were assigned, and 0 if people were.
            pairs, most = (np.sum(np.bincount(clusters, x) ** 2) - np.sum(x**2) for x in (self._values, self._spread))
            self._shared = float(np.clip(pairs / most, 0, 1)) if most > 1e-9 else 0.0

    def standardised(self, bins: Indices, shapes: Floats, tolerance: float) -> Floats:
        """|z| for each shape, less what the tolerance excuses.

        The variance is the larger of the observed one and the one expected. Either alone is too small just when a rare
        arm is by luck too scarce, or too common, in some band.
        """
        mass = np.bincount(bins, self._weight, BINS)
        centred = shapes - (shapes @ mass / mass.sum())[:, None]
        total = centred @ np.bincount(bins, self._values, BINS)
        null = centred**2 @ np.bincount(bins, self._null, BINS)
        observed = centred**2 @ np.bincount(bins, self._squares, BINS)
        excused = tolerance * np.sqrt(len(bins) * null)
        if self._clusters is not None:
            cells, size = self._groups * BINS + bins, (int(self._groups.max()) + 1) * BINS

            def over_clusters(values: Floats) -> Floats:
                by_bin = np.bincount(cells, values, size).reshape(-1, BINS)
                return np.asarray(np.einsum("sb,bc,sc->s", centred, by_bin.T @ by_bin, centred, optimize=True))

            observed = over_clusters(self._values)
            if self._clusters.max() < MOST_GROUPS:
                null = (1 - self._shared) * null + self._shared * over_clusters(self._spread)
        return np.asarray((np.abs(total) - excused) / np.sqrt(np.maximum(np.maximum(null, observed), 1e-9)))
