"""Curves of resampled people without sorting again: a replicate is one sparse product and a short running sum."""

import hashlib
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property

import numpy as np

from upliftstudy.holdout.draws import Counts
from upliftstudy.metrics.adjustment import PLAIN, Adjustment
from upliftstudy.metrics.curve import Curve
from upliftstudy.metrics.ranking import Ranking
from upliftstudy.metrics.sample import Floats, Indices
from upliftstudy.predictions.predictions import Predictions

EVEN_STEPS = 200
TOP_GROWTH = 1.04


class BlockSums:
    """The sums in each block that some adjustments' curves need, as linear functions of how often each row is drawn.

    The adjustments read the same `rows`, and a series that several of them need is summed once.
    """

    def __init__(
        self, predictions: Predictions, adjustments: Sequence[Adjustment], rows: Indices, blocks: Indices, count: int
    ) -> None:
        from scipy.sparse import csc_array

        sample, entries = predictions.sample, []
        in_arm = blocks + ~sample.treated[rows] * count
        places: dict[Hashable, int] = {}
        self._series, self._blocks, self._share = 0, count, sample.treated_share

        def series(key: Hashable, by_arm: bool, weights: Floats | None, response: Callable[[], Floats] | None) -> int:
            if key not in places:
                values = np.ones(len(rows)) if response is None else response()[rows]
                at = (in_arm if by_arm else blocks) + self._series * count
                entries.append((at, values if weights is None else values * weights[rows]))
                places[key], self._series = self._series, self._series + 1 + by_arm
            return places[key]

        series(PLAIN.weights, True, sample.row_weight, None)  # The first two series add up to the depth.
        self._places = {}
        for one in adjustments:
            weights = sample.weights(one) if one.by_arm else sample.row_weight
            arms = series(one.weights, True, weights, None)
            self._places[one] = arms, series(one, one.by_arm, weights, lambda one=one: sample.response(one))  # type: ignore[misc]
        at, values = (np.concatenate(part) for part in zip(*entries, strict=True))
        columns = np.tile(predictions.places[rows].astype(np.int32), len(entries))
        # By columns first, which are short and so quick to sort.
        shape = (self._series * count, int(columns.max(initial=0)) + 1)
        self._matrix = csc_array((values, (at.astype(np.int32), columns)), shape=shape).tocsr()
        self._matrix.eliminate_zeros()
        self._size = float(entries[0][1].sum())

    def __call__(self, counts: Counts) -> Floats:
        """An array of series × replicates × blocks, scaled to the holdout's own size."""
        sums = counts.sum(self._matrix).reshape(self._series, self._blocks, -1)
        # Clusters differ in size, and Qini grows with the rows, which is not uncertainty about the model.
        sums *= self._size / np.maximum(sums[:2].sum(axis=(0, 1)), 1e-9 * self._size)
        return np.asarray(sums.transpose(0, 2, 1))

    def curve(self, totals: Floats, adjustment: Adjustment, untreated: Floats | None = None) -> Curve:
        """From running totals of the series. Policy values from effect scores need the mean `untreated` outcome."""
        (arms, sums), depth = self._places[adjustment], totals[0] + totals[1]
        if not adjustment.by_arm:
            level = np.zeros(depth.shape[:-1]) if untreated is None else untreated
            return Curve.of_effects(depth, totals[sums], level, self._share)
        weighted_to = self._share if adjustment.weights == "propensity" else None
        return Curve(depth, totals[arms], totals[arms + 1], totals[sums], totals[sums + 1], weighted_to)


class RowMeans:
    """Resampled means of terms that are given for each row. Models share many terms, and each is summed once."""

    def __init__(self, predictions: Predictions) -> None:
        self._predictions = predictions
        self._places: dict[bytes, int] = {}
        self._terms: list[Floats] = []
        self.add(np.ones(len(predictions.sample)))

    def add(self, term: Floats) -> int:
        """The term's place among the means."""
        place = self._places.setdefault(hashlib.sha1(term.data, usedforsecurity=False).digest(), len(self._terms))
        if place == len(self._terms):
            weights = self._predictions.sample.row_weight
            self._terms.append(term if weights is None else term * weights)
        return place

    @cached_property
    def _by_row(self) -> Floats:
        """Rows × terms, so that one pass over the rows pools them all."""
        return np.column_stack(self._terms)

    def __call__(self, counts: Counts) -> Floats:
        from scipy.sparse import csc_array

        groups = counts.group_of_row.take(self._predictions.places)
        starts, shape = np.arange(len(groups) + 1, dtype=np.int32), (len(counts.of_group), len(groups))
        pooled = csc_array((np.ones(len(groups)), groups, starts), shape=shape) @ self._by_row
        sums = np.einsum("gt,gr->tr", pooled, counts.of_group)
        return np.asarray(sums / sums[0])


def running(sums: Floats) -> Floats:
    """Running totals along the last axis, from 0."""
    totals = np.zeros((*sums.shape[:-1], sums.shape[-1] + 1))
    np.cumsum(sums, axis=-1, out=totals[..., 1:])
    return totals


def around_ties(ranking: Ranking, depths: Indices) -> Indices:
    """The depths, with any that would split a tie moved to both its ends."""
    if (ends := ranking.block_ends) is None:
        return depths
    return np.union1d(ends[np.searchsorted(ends, depths, side="right") - 1], ends[np.searchsorted(ends, depths)])


def block_of_row(cuts: Indices) -> Indices:
    return np.repeat(np.arange(len(cuts) - 1), np.diff(cuts))


class ResampledCurves:
    """A ranking's curves at a few hundred depths, dense at the top, where prefix means move fastest."""

    def __init__(self, predictions: Predictions, ranking: Ranking, adjustments: Sequence[Adjustment]) -> None:
        size = len(ranking)
        top = np.geomspace(1, size, int(np.log(size) / np.log(TOP_GROWTH)) + 2)
        top = top[top * (TOP_GROWTH - 1) < size / EVEN_STEPS]
        depths = np.unique(np.concatenate([top, np.linspace(0, size, EVEN_STEPS + 1)]).round().astype(np.intp))
        # Tied rows stay in one block, and depths inside it lie on the straight line across it.
        cuts = around_ties(ranking, depths)
        depths = np.union1d(cuts, depths)
        self._adjustments = adjustments
        self._sums = BlockSums(predictions, adjustments, ranking.order, block_of_row(cuts), len(cuts) - 1)
        self._between = None if len(cuts) == len(depths) else np.interp(depths, cuts, np.arange(len(cuts)))

    def __call__(self, counts: Counts, untreated: Floats | None) -> dict[Adjustment, Curve]:
        totals = running(self._sums(counts))
        if self._between is not None:
            below, above = (totals[..., side(self._between).astype(np.intp)] for side in (np.floor, np.ceil))
            totals = below + (above - below) * (self._between % 1)
        return {one: self._sums.curve(totals, one, untreated) for one in self._adjustments}
