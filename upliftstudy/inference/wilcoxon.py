"""Wilcoxon's signed-rank test, of many paired samples at once.

W is the sum of the ranks of the positive differences, ranked by size. If the differences are symmetric about 0,
each rank joins the sum with probability 1/2. SciPy has this test too, but scipy.stats is slow to import.
"""

import math

import numpy as np

from upliftstudy.inference.arrays import Floats
from upliftstudy.inference.signed_rank import signed_rank_cdf

MOST_FOR_EXACT_TEST = 50
FEW_SIZES = 13
SAME_SIZE = 1e-9
"""Differences whose sizes agree to this share are tied, as 0.3 − 0.2 and 0.2 − 0.1 are."""


def signed_rank_tests(differences: Floats) -> tuple[Floats, Floats]:
    """For each row, the two-sided p-value, and the side that W falls on: 1, −1 or 0. NaN is a missing pair.

    As in SciPy's `wilcoxon`, zeros are dropped and tied sizes share their ranks. The law is exact for up to 13
    pairs, or 50 with no zero and no tie, and otherwise normal. That approximation rejects too often where the
    differences take few sizes, so there the exact p-value is a floor.
    """
    sizes = np.where(differences == 0, np.nan, np.abs(differences))
    order = np.argsort(sizes, axis=1)  # Zeros and missing pairs come last.
    sizes, positive = np.take_along_axis(sizes, order, 1), np.take_along_axis(differences > 0, order, 1)
    doubled, distinct = _doubled_ranks(sizes)
    pairs, counts = np.sum(~np.isnan(differences), axis=1), np.sum(doubled > 0, axis=1)

    # With ranks r, W has mean Σr / 2 and variance Σr² / 4, whatever the ties.
    above, total = np.sum(doubled * positive, axis=1), doubled.sum(axis=1)
    z = (2 * above - total) / np.sqrt(np.maximum(np.sum(doubled**2, axis=1), 1))
    chances = np.array([math.erfc(abs(value) / math.sqrt(2)) for value in z])

    exact = (pairs <= FEW_SIZES) | (distinct == pairs)
    for row in np.flatnonzero((counts <= MOST_FOR_EXACT_TEST) & (exact | (distinct <= FEW_SIZES))):
        law = signed_rank_cdf(tuple(doubled[row, : counts[row]].astype(int).tolist()))
        chance = min(2 * law[int(min(above[row], total[row] - above[row]))], 1)
        chances[row] = chance if exact[row] else max(chance, chances[row])
    return chances, np.sign(z)


def _doubled_ranks(sizes: Floats) -> tuple[Floats, Floats]:
    """Of rows in rising order: twice each shared rank, which is whole, or 0 for NaN; and the distinct sizes of each."""
    places, known = np.arange(1.0, sizes.shape[1] + 1), ~np.isnan(sizes)
    starts, ends = np.ones((2, *sizes.shape), dtype=bool)
    starts[:, 1:] = ends[:, :-1] = ~(sizes[:, :-1] >= sizes[:, 1:] * (1 - SAME_SIZE))
    first = np.maximum.accumulate(np.where(starts, places, 0), axis=1)
    last = np.minimum.accumulate(np.where(ends, places, np.inf)[:, ::-1], axis=1)[:, ::-1]
    return (first + last) * known, np.sum(starts & known, axis=1)
